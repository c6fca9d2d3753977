"""RC1's faucet, which gives each wallet one grant of tokens and gas on the EVM chain."""

from dataclasses import dataclass, replace

from pydantic import Field, TypeAdapter, ValidationError

from mesh.errors import MeshError, explain
from shared.collider.rc1.bridge import Bridge
from shared.collider.rc1.intent_check import UNFAITHFUL
from shared.collider.rc1.network import Counter, Network
from shared.collider.throws import Wire
from shared.json_service import JsonService

COMPLETE = "COMPLETE"
_CHALLENGE_LIFETIME_S = 600


class Challenge(Wire):
    nonce: str = Field(pattern=r"^[0-9a-f]{32}$")
    expires_at: Counter
    message: str


@dataclass(frozen=True)
class Faucet:
    service: JsonService
    network: Network
    bridge: Bridge
    address: str

    async def stage(self) -> str | None:
        """Return how far the wallet's claim has come, or None if it has made none."""
        match await self.service.get(f"/v1/claims/0x{self.address}"):
            case None:
                return None
            case {"stage": str(stage)}:
                return stage
        raise MeshError("The faucet's answer cannot be read.")

    async def challenge(self) -> Challenge:
        """Return the message to sign, if it is word for word the pinned faucet's."""
        offered = await self.service.get("/v1/challenge", address=f"0x{self.address}")
        try:
            challenge = TypeAdapter(Challenge).validate_python(offered)
        except ValidationError as error:
            raise MeshError(f"The faucet's challenge cannot be read ({explain(error)}).") from None
        if challenge.message != self._message(challenge):
            raise MeshError(
                "The faucet's message is not the pinned one, so nothing was signed.", UNFAITHFUL
            )
        return challenge

    async def claim(self, challenge: Challenge, signature: str) -> None:
        claims = replace(self.service, base_url=f"{self.service.base_url}/v1/claim")
        body = {"address": f"0x{self.address}", "nonce": challenge.nonce, "signature": signature}
        refusal = MeshError("The faucet did not take the claim; try again later.")
        try:
            if await claims.post(body) is not None:
                return
        except MeshError as error:
            refusal = error
        # A retry is refused when the first try arrived and its answer was lost.
        if await self.stage() is None:
            raise refusal

    def _message(self, challenge: Challenge) -> str:
        bridge, asset = self.bridge, self.bridge.faucet_asset.asset
        fields = {
            "Network": f"Fuji C-Chain {self.network.evm_chain_id}",
            "Collider chain": bridge.chain,
            "Wallet": f"0x{self.address}",
            "Nonce": challenge.nonce,
            "Issued": challenge.expires_at - _CHALLENGE_LIFETIME_S,
            "Expires": challenge.expires_at,
            "Deployment": bridge.deployment,
            "Network domain": f"0x{self.network.domain}",
            "Route": f"0x{bridge.route}",
            "Custody": f"0x{bridge.custody}",
            "Asset": f"0x{asset}",
            "Token": f"0x{self.network.tokens[asset]}",
            "Grant policy": bridge.grant_policy_sha256,
            "CLC base units": bridge.grant,
            "AVAX gas wei": bridge.gas_grant,
        }
        return "\n".join(
            [
                "Collider Fuji RC1 test-token faucet",
                *(f"{name}: {value}" for name, value in fields.items()),
                "One test-only claim; no transfer or custody approval is authorized.",
            ]
        )
