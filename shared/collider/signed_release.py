"""Playing on an RC1 node, where each throw is prepared, checked, signed and submitted."""

import asyncio
from collections import deque
from contextlib import suppress
from functools import partial
from typing import Any, Literal

from pydantic import ValidationError

from mesh.errors import MeshError
from shared.collider.chain import REFUSALS, Chain
from shared.collider.engines import load_engine
from shared.collider.play_mode import PlayMode
from shared.collider.rc1.intent_calls import (
    lifetime_blocks,
    prepare_intent,
    read_user_context,
    sign_and_submit,
)
from shared.collider.rc1.intent_check import checked, unfaithful
from shared.collider.rc1.intents import METHOD, Intent, Terms, decode_op, encode_op
from shared.collider.rc1.network import AuthContext, UserContext
from shared.collider.rc1.wallet import WalletLoader
from shared.collider.release import OTHER_ENGINE, WALLET_BUSY, Draft
from shared.collider.throws import Order, Wire
from shared.collider.units import Id, Units

_GAMES_REMEMBERED = 100


class _Simulator(Wire):
    game_id: Id
    artifact_hash: Id


class _Price(Wire):
    price_e8: Units


class _Feed(Wire):
    asset: Id
    usable: bool
    current: _Price


class _Authenticated(Wire):
    signer: Id
    nonce: int
    payload_hash: Id


class Rc1:
    name = "RC1"

    def __init__(
        self, chain: Chain, mode: PlayMode, address: str, loader: WalletLoader, context: AuthContext
    ) -> None:
        context.require(mode.network)
        self._chain = chain
        self._mode = mode
        self._address = address
        self._loader = loader
        self._seen = context
        self._fitting: deque[str] = deque(maxlen=_GAMES_REMEMBERED)

    @property
    def user(self) -> str:
        """The wallet's user, or with no wallet the address in the settings, for planning."""
        return self._loader.user() or self._address

    async def require_ready(self) -> None:
        await asyncio.to_thread(self._loader.open)

    async def height(self) -> int:
        context = await self._chain.read_as(AuthContext, "getAuthContext")
        context.require(self._mode.network)
        self._seen = context
        return context.last_accepted_height

    async def prices(self) -> dict[str, int]:
        prices = {}
        for listed in await self._chain.read_as(list[Any], "listOracleFeeds"):
            with suppress(ValidationError):  # A feed that has never had a price, for one.
                feed = _Feed.model_validate(listed)
                if feed.usable and feed.current.price_e8:
                    prices[feed.asset] = feed.current.price_e8
        return prices

    async def require_engine(self, game_id: str) -> None:
        if game_id in self._fitting:  # A board is read again and again as its game closes.
            return
        named = await self._chain.read_as(_Simulator, "getGameSimulator", game_id)
        engine = await asyncio.to_thread(load_engine, self._mode.wasm)
        if named.game_id != game_id:
            raise MeshError("The node named the engine of another game.")
        if named.artifact_hash != engine.sha256:
            raise MeshError(
                f"The game runs on the engine with SHA-256 {named.artifact_hash}, "
                f"and yours has {engine.sha256}.",
                OTHER_ENGINE,
            )
        self._fitting.append(game_id)

    async def prepared(self, order: Order, decimals: int) -> dict[str, Any]:
        """Return the node's intent for this throw, checked. It binds nobody until it is signed."""
        before = self._seen
        lifetime = lifetime_blocks(before)
        offered, after = await asyncio.gather(
            prepare_intent(self._chain, order.user, METHOD, [_arguments(order)], lifetime),
            self._context(order.user),
        )
        issued = offered.get("issued_at_height")
        if type(issued) is int and issued > after.last_accepted_height:
            after = await self._context(order.user)  # A block may have come between the two.
        nonce = after.user.accepted_next_nonce
        if after.user.next_available_nonce != nonce:
            raise MeshError("The wallet has another signed action on its way.", WALLET_BUSY)
        if type(issued) is not int or not (
            before.last_accepted_height <= issued <= after.last_accepted_height
        ):
            raise unfaithful("issued_at_height")
        epoch = after.native_intent_signing.epoch
        terms = Terms(self._mode.network, epoch, nonce, issued, issued + lifetime, decimals)
        return checked(offered, order, terms)

    async def draft(self, order: Order, decimals: int) -> Draft:
        wallet = await asyncio.to_thread(self._loader.open)
        if wallet.user != order.user:
            raise MeshError("The wallet changed during the search.", WALLET_BUSY)
        prepared = await self.prepared(order, decimals)
        send = partial(sign_and_submit, self._chain, wallet, prepared)
        return Draft(send, Intent.model_validate(prepared))

    async def nonce_fate(self, intent: Intent) -> Literal["pending", "spent", "expired"]:
        context = await self._context(intent.signer)
        if context.user.accepted_next_nonce > intent.nonce:
            return "spent"
        height = context.last_accepted_height
        # An arena that is lower than it was is a new one. A real node may just be behind.
        is_new_arena = self._mode.rpc is None and height < intent.issued_at_height
        if height <= intent.valid_until_height and not is_new_arena:
            return "pending"
        return "spent" if await self.spent_on(intent) else "expired"

    async def spent_on(self, intent: Intent) -> str | None:
        last = min(self._seen.last_accepted_height, intent.valid_until_height + 1)
        for height in range(intent.issued_at_height + 1, last + 1):
            for event in await self._events(height):
                with suppress(ValidationError, TypeError, KeyError):
                    seen = _Authenticated.model_validate(event["SignedIntentAuthenticated"])
                    if (seen.signer, seen.nonce) == (intent.signer, intent.nonce):
                        return seen.payload_hash
        return None

    async def _events(self, height: int) -> list[Any]:
        try:
            events = await self._chain.read("getBlockEventsAt", height)
        except MeshError as error:
            if error.code not in REFUSALS:
                raise
            return []  # A node may have pruned them, and the nonce tells enough without them.
        return events if isinstance(events, list) else []

    async def _context(self, user: str) -> UserContext:
        self._seen = context = await read_user_context(self._chain, user, self._mode.network)
        return context


def _arguments(order: Order) -> dict[str, Any]:
    """Return the throw's RPC arguments.

    The launch is rounded to 32 bits here, so that the node's rounding cannot differ.
    """
    written = decode_op(encode_op(order)).model_dump(mode="json")
    ids = ("game_id", "user", "asset", "data_commit")
    return written | {name: f"0x{written[name]}" for name in ids if written[name]}
