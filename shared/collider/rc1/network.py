"""Which network a signature is for. A node says which it is on; only the pinned one is believed."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Literal, Self

from pydantic import Field

from mesh.errors import MeshError
from shared.collider.rc1.ethereum import keccak
from shared.collider.throws import Wire
from shared.collider.units import USDC, Id
from shared.config.settings import Settings

Counter = Annotated[int, Field(ge=0, lt=2**63)]
"""A nonce, a height or an epoch."""

WRONG_NETWORK = "wrong_network"
RC1_CLC = "3e0e0f0eedd306b23b0f386df33a36fac07cbd9e45a7ad02d1c40adedbee2e16"


@dataclass(frozen=True)
class Network:
    domain: str
    evm_chain_id: int
    tokens: Mapping[str, str] = field(default_factory=dict)
    """The ERC-20 contract behind each asset that has one."""

    @classmethod
    def pinned_by(cls, environment: Settings) -> Self:
        domain = environment.collider_network_domain or RC1.domain
        tokens = RC1.tokens if domain == RC1.domain else {}
        evm_chain_id = environment.collider_evm_chain_id or RC1.evm_chain_id
        return cls(domain, evm_chain_id, {**tokens, **environment.collider_tokens})


RC1 = Network(
    domain="33b848fb090b5558d6dd420513f6c8070737faebe58f5408897a2e862d084672",
    evm_chain_id=43113,
    tokens={
        RC1_CLC: "af4b602794c385e9e50b14abe284d93e1a0b971e",
        USDC: "5425890298aed601595a70ab815c96711a31bc65",
        "0b" * 32: "0b9d5d9136855f6fec3c0993fee6e9ce8a297846",  # LINK
        "0d" * 32: "5e44db7996c682e92a960b65ac713a54ad815c6b",  # EURC
        "05" * 32: "d00ae08403b9bbb9124bb305c09058e32c39a48c",  # WAVAX
    },
)


class NetworkIds(Wire):
    network_id: int = Field(ge=0, lt=2**32)
    l1_id: Id
    chain_id: Id

    def domain(self) -> str:
        ids = self.network_id.to_bytes(4, "big") + bytes.fromhex(self.l1_id + self.chain_id)
        return keccak(b"ColliderV2/AuthDomain/V1" + ids).hex()


ARENA_IDS = NetworkIds(
    network_id=12345,
    l1_id=hashlib.sha256(b"Oddsmesh").hexdigest(),
    chain_id=hashlib.sha256(b"practice arena").hexdigest(),
)
ARENA = Network("faf6ce151c2c03a0c3c00791b2fd6fe8180881753314188bc1c9a8af859c90be", 31337)
"""The arena's network. A signature made in practice is good on no other network."""


class SigningPolicy(Wire):
    evm_chain_id: Counter
    epoch: Counter


class Nonces(Wire):
    user_id: Id
    canonical_wallet_user: Literal[True]
    accepted_next_nonce: Counter
    next_available_nonce: Counter
    """The next free nonce.

    It is further on than the accepted one while the node holds an intent for its next block.
    """


class AuthContext(NetworkIds):
    network_domain: Id
    domain_configured: Literal[True]
    last_accepted_height: Counter
    max_intent_lifetime_blocks: Counter = Field(ge=1)
    native_intent_signing: SigningPolicy

    def require(self, pinned: Network) -> None:
        if self.network_domain != self.domain():
            raise MeshError(
                "The node's network domain does not follow from its own ids.", WRONG_NETWORK
            )
        evm_chain_id = self.native_intent_signing.evm_chain_id
        if (self.network_domain, evm_chain_id) != (pinned.domain, pinned.evm_chain_id):
            raise MeshError(
                f"The node is on network 0x{self.network_domain}, EVM chain {evm_chain_id}, which "
                "is not the pinned one, so nothing will be signed; see docs/rc1.md.",
                WRONG_NETWORK,
            )


class UserContext(AuthContext):
    user: Nonces
