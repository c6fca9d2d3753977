"""What differs between releases of the chain, behind one interface. Reads are in `chain.py`."""

from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import partial
from typing import Protocol

from shared.collider.chain import Chain, Receipt
from shared.collider.rc1.intents import Intent
from shared.collider.throws import Order

# The `code` of a `MeshError`.
OTHER_ENGINE = "other_engine"
WALLET_BUSY = "wallet_busy"


@dataclass(frozen=True)
class Draft:
    """A throw that is ready to go. Until it is sent, nothing is signed or at stake."""

    send: Callable[[], Awaitable[Receipt]]
    """Sends the throw. Call it once, and never again whatever happens."""
    intent: Intent | None = None


class Release(Protocol):
    name: str

    @property
    def user(self) -> str:
        """Who the planner is on this chain."""

    async def require_ready(self) -> None:
        """Raise unless the planner would be able to stake."""

    async def height(self) -> int | None:
        """Return the chain's height, or None if it does not say."""

    async def prices(self) -> dict[str, int] | None:
        """Return USD e8 for a whole token of each asset. None if the chain has no oracle."""

    async def require_engine(self, game_id: str) -> None:
        """Raise if the game names an engine other than the planner's."""

    async def draft(self, order: Order, decimals: int) -> Draft: ...


@dataclass
class Beta:
    """The beta release, where anybody may throw as anybody, and nothing is signed."""

    chain: Chain
    user: str
    name: str = "the beta protocol"

    async def require_ready(self) -> None:
        pass

    async def height(self) -> None:
        return None

    async def prices(self) -> None:
        return None

    async def require_engine(self, game_id: str) -> None:
        pass

    async def draft(self, order: Order, decimals: int) -> Draft:
        return Draft(partial(self.chain.write, "placeThrow", order.model_dump(mode="json")))
