"""The pinned contracts and faucet by which tokens enter and leave the public RC1 network."""

from typing import Self

from pydantic import ConfigDict, Field, ValidationError

from mesh.errors import MeshError, explain
from shared.collider.rc1.intents import in_tokens
from shared.collider.rc1.network import RC1_CLC
from shared.collider.throws import Wire
from shared.collider.units import USDC, Id, Units
from shared.config.settings import Settings
from shared.config.values import Hex20

ENGINE_SOURCE = (
    "https://github.com/cryptocollider/V2-Agent-Beta/raw/"
    "40f495474abe91e9cdfcb4b90604757622004ca8/assets/public-rc1-20261104/sim_core-0.2.1.wasm"
)


class BridgedAsset(Wire):
    asset: Id
    symbol: str
    decimals: int = Field(ge=0, le=38)
    policy_hash: Id
    minimum: Units
    """The least deposit or withdrawal, in base units."""

    def is_named(self, name: str) -> bool:
        return name.lower().removeprefix("0x") in (self.symbol.lower(), self.asset)

    def in_words(self, amount: int) -> str:
        return f"{in_tokens(amount, self.decimals)} {self.symbol}"


_ASSETS = (
    ("CLC", RC1_CLC, 18, 16, "3244ca6db27e852db0deb7c3bd9c919536e9260b5e95ba06a5aa9c3662b27b43"),
    ("USDC", USDC, 6, 5, "852f71c41b6c014d5d77ffb36ebc2f256bdce8126863968f4bbda776a6b8bda8"),
    ("LINK", "0b" * 32, 18, 16, "ed45b48df08ce97d83af7e4eeba9d55984eb607e22f459b6eb05e91ffac10c3d"),
    ("EURC", "0d" * 32, 6, 5, "2f3596749a9a1e04c609d5e63472bd357c8907753ed38381670eb78f6b69332c"),
    (
        "WAVAX",
        "05" * 32,
        18,
        15,
        "19ffac9d0344bf3541a84bbaa7f7c5165d838fe6ab8a160ae557898802df8a33",
    ),
)


class Bridge(Wire):
    """A deployment's pins. The defaults are those in Collider's own client at commit 40f4954."""

    model_config = ConfigDict(extra="forbid")

    chain: str = Field("YMKxfWMq7yHN77o9oPhvcVMu2TST7sV6y4Z6JLUvfDoSUbq7o", pattern=r"^\w+$")
    custody: Hex20 = "5939ca86957e7b49bc550c885dca7d7f694929f7"
    custody_code_sha256: Id = "8630910ee848845a951e27b8cab8e6f55d45958c8a3744ed69d593001f4aa960"
    route: Id = "afeab6a5b9e1c169ba1a2627cb1c85a7ff25e4e24253567bc2ac0d8b8501ff26"
    attestor: Hex20 = "ae4167bfa9bb6097623165dce54fb0d953d209a1"
    deployment: str = "public-rc1-clc-dispenser-20261104-v1"
    grant: Units = 4000 * 10**18
    gas_grant: Units = 5 * 10**15
    grant_policy_sha256: Id = "9d6f12d628b35176524c8692b52739c96e85e40ee519b9a16d248510d7c537cf"
    assets: list[BridgedAsset] = Field(
        [
            BridgedAsset(
                asset=id, symbol=symbol, decimals=decimals, minimum=10**zeros, policy_hash=policy
            )
            for symbol, id, decimals, zeros, policy in _ASSETS
        ],
        min_length=1,
    )
    """The faucet gives the first."""

    @classmethod
    def pinned_by(cls, environment: Settings) -> Self:
        try:
            return cls.model_validate(environment.collider_bridge)
        except ValidationError as error:
            raise MeshError(f"COLLIDER_BRIDGE is invalid ({explain(error)}).") from None

    @property
    def faucet_asset(self) -> BridgedAsset:
        return self.assets[0]

    def asset(self, name: str | None) -> BridgedAsset:
        """Return the asset with this symbol or id, or with None the faucet's."""
        for each in self.assets:
            if name is None or each.is_named(name):
                return each
        symbols = ", ".join(each.symbol for each in self.assets)
        raise MeshError(f"The bridge carries no such asset; choose from {symbols}.")


def public_url(environment: Settings, path: str) -> str:
    return environment.collider_rc1_url.rstrip("/") + path


def node_url(environment: Settings) -> str:
    return public_url(environment, f"/ext/bc/{Bridge.pinned_by(environment).chain}/collider_v2")
