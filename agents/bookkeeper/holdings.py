"""Stores and prices what the trader really holds. Nothing here trades."""

import asyncio
from collections.abc import Collection, Sequence
from contextlib import suppress

from agents.bookkeeper.held_events import read_event_shapes
from agents.bookkeeper.holding_prices import HoldingPricer, PricedHoldings
from mesh.errors import BAD_REQUEST, NOT_FOUND, MeshError, TryAgain
from mesh.node import Delivery
from mesh.text import quoted
from shared.clock import now
from shared.config.settings import Settings
from shared.duel.assessment import Margins
from shared.json_service import SERVICE_FAILED
from shared.markets.market import Market
from shared.markets.positions import Account, contracts_of
from shared.markets.venues import Venues
from shared.protocol.holdings import (
    BY_HAND,
    FollowAccount,
    HoldingsChanged,
    RefreshHoldings,
    RemoveHoldings,
    RepriceHoldings,
    SetHoldings,
    in_brief,
)
from shared.store import holdings, later_prices, paper_bets
from shared.store.database import Database, Transaction
from shared.store.holdings import Holding, HoldingSource

_CARD_S = 8.0
_FIRST_PAUSE_S = 15.0


class Holdings:
    def __init__(self, settings: Settings, database: Database, venues: Venues) -> None:
        self._settings = settings
        self._database = database
        self._venues = venues
        self._round = asyncio.Lock()
        self._moved = set[str]()

    async def set(self, delivery: Delivery[SetHoldings]) -> HoldingsChanged:
        order = delivery.message
        async with self._database.reading() as tx:
            known = await holdings.sources(tx)
        # Or the same file under "Main" and "main" would be held twice.
        name = next((e for e in known if e.casefold() == order.source.casefold()), order.source)
        source = HoldingSource(name=name, read_at=now(), notes=order.notes)
        found = await (await self._pricer()).price_lots(name, order.lots)
        # A lot that failed may be any earlier holding, mistyped.
        in_doubt = None if found.skipped else order.in_doubt
        found.skipped += order.skipped
        found.purchases = order.purchases
        async with self._database.writing() as tx:
            changed = await _store(tx, source, found, in_doubt)
            is_scored = order.purchases and not found.is_partial
            if found.skipped and not (changed.stored or changed.removed or is_scored):
                why = "\n".join([*changed.skipped, *order.notes])
                said = why if name == BY_HAND else f"No row can be used.\n{why}"
                raise MeshError(said, SERVICE_FAILED if found.is_partial else BAD_REQUEST)
        await read_event_shapes(self._database, self._venues)
        return changed

    async def follow(self, delivery: Delivery[FollowAccount]) -> HoldingsChanged:
        account = await self._venues.account(delivery.message.account)
        async with self._database.reading() as tx:
            known = (await holdings.sources(tx)).values()
        # A user may have changed their name.
        name = next((e.name for e in known if e.account and e.account.id == account.id), None)
        source = HoldingSource(name=name or account.ref, account=account, read_at=now())
        found = await self._read_account(source, account)
        async with self._database.writing() as tx:
            changed = await _store(tx, source, found)
        await read_event_shapes(self._database, self._venues)
        return changed

    async def remove(self, delivery: Delivery[RemoveHoldings]) -> HoldingsChanged:
        order = delivery.message
        async with self._database.writing() as tx:
            sources, held = await holdings.sources(tx), await holdings.every(tx, order.source)
            if order.market_ids is None:
                await holdings.remove_source(tx, order.source or "")
                return HoldingsChanged(source=order.source, removed=len(held))
            held = [
                each
                for each in held
                if each.market_id in order.market_ids
                and each.side.casefold() == (order.side or each.side).casefold()
            ]
            own = [each for each in held if not sources[each.source].account]
            if held and not own:
                raise MeshError(
                    f"That is read from {held[0].source}, and goes when it is sold there or you "
                    "stop following the account.",
                    BAD_REQUEST,
                )
            if not own:
                raise MeshError("You have no such holding.", NOT_FOUND, hint="See `mesh holdings`.")
            await holdings.replace(tx, own)
        return HoldingsChanged(source=order.source, removed=len(own))

    async def refresh(self, _: Delivery[RefreshHoldings]) -> HoldingsChanged:
        await self.poll_once()
        return HoldingsChanged()

    async def reprice(self, delivery: Delivery[RepriceHoldings]) -> None:
        """Price moved markets, one job at a time, since books that queue for a venue time out.

        A move is told again until its price is stored, so those that wait join in one job.
        """
        is_waiting = bool(self._moved)
        self._moved.update(delivery.message.market_ids)
        if is_waiting:
            return
        async with self._round:
            moved, self._moved = self._moved, set()
            async with self._database.reading() as tx:
                held = await holdings.in_markets(tx, moved)
            await self._reprice(held, earlier=held)

    async def keep_fresh(self) -> None:
        """Refresh the holdings for ever. A first pause spares a one-command mesh the requests."""
        round_s = self._settings.mesh_resolve_every_s
        await asyncio.sleep(min(round_s, _FIRST_PAUSE_S))
        while True:
            with suppress(TryAgain):
                await self.poll_once(spares_books=True)
            await asyncio.sleep(round_s)

    async def poll_once(self, *, spares_books: bool = False) -> None:
        """Read every account and price. A book is a request of its own, so a round spares some."""
        async with self._round:
            async with self._database.reading() as tx:
                sources = await holdings.sources(tx)
                earlier = await holdings.every(tx) if spares_books else []
            for source in sources.values():
                if not (source.account and await self._sync(source, source.account, earlier)):
                    async with self._database.reading() as tx:
                        held = await holdings.every(tx, source.name)
                    await self._reprice(held, earlier)
            await read_event_shapes(self._database, self._venues)

    async def price_for_card(self, market: Market) -> None:
        async with self._database.reading() as tx:
            held = await holdings.in_markets(tx, contracts_of(market))
        with suppress(TimeoutError):
            async with asyncio.timeout(_CARD_S):
                await self._reprice(held)

    async def _pricer(self, earlier: Sequence[Holding] = ()) -> HoldingPricer:
        async with self._database.reading() as tx:
            bankroll_usd = (await paper_bets.rules(tx, self._settings)).bankroll_usd
        return HoldingPricer(self._venues, Margins.of(self._settings, bankroll_usd), earlier)

    async def _reprice(self, held: Sequence[Holding], earlier: Sequence[Holding] = ()) -> None:
        # What has paid out is read no more.
        if unpaid := [each for each in held if not each.quote.paid]:
            priced = await (await self._pricer(earlier)).reprice(unpaid)
            async with self._database.writing() as tx:
                stored = await holdings.in_markets(tx, {each.market_id for each in priced})
                for holding in _at_latest_prices(priced, stored):
                    await holdings.reprice(tx, holding)

    async def _sync(
        self, source: HoldingSource, account: Account, earlier: Sequence[Holding]
    ) -> bool:
        """Read an account again, and return whether that priced all that it holds."""
        found = None
        try:
            found = await self._read_account(source, account, earlier)
        except MeshError as error:
            source.trouble = str(error)
        async with self._database.writing() as tx:
            if source.name not in await holdings.sources(tx):
                return True  # It was removed meanwhile.
            if found is None:
                await holdings.save_source(tx, source)
            else:
                await _store(tx, source, found)
        return found is not None and not (found.is_partial or found.unread)

    async def _read_account(
        self, source: HoldingSource, account: Account, earlier: Sequence[Holding] = ()
    ) -> PricedHoldings:
        """Read and price an account's positions, and bring `source` up to date."""
        statement = await self._venues.statement(account)
        async with self._database.reading() as tx:
            known = await holdings.every(tx, source.name)
        found = await (await self._pricer(earlier)).price_lots(source.name, statement.lots, known)
        found.skipped += statement.skipped
        found.unread = {
            each.market_id
            for each in known
            if any(line.startswith(quoted(each.market.question)) for line in found.skipped)
        }
        found.purchases = statement.purchases
        source.read_at, source.trouble, source.notes = now(), None, statement.notes
        return found


def _at_latest_prices(priced: Sequence[Holding], stored: Sequence[Holding]) -> list[Holding]:
    """Return the holdings, each with its stored price if that was read later.

    Otherwise a slow round would undo the price read for a verdict, and so withdraw its advice.
    """
    known, at, latest = {(each.key, each.shares): each for each in stored}, now(), []
    for each in priced:
        other = known.get((each.key, each.shares))
        # One that is dated ahead was read before the clock was put back.
        if other and each.quote.read_at < other.quote.read_at <= at:
            each = each.model_copy(update={"market": other.market, "quote": other.quote})
        latest.append(each)
    return latest


async def _store(
    tx: Transaction,
    source: HoldingSource,
    found: PricedHoldings,
    in_doubt: Collection[str] | None = (),
) -> HoldingsChanged:
    """Replace a source's holdings, except in the markets `in_doubt`. None means all of them."""
    every = await holdings.every(tx)
    keys, notes = {each.key for each in found.holdings}, list(source.notes)
    sides = {each.side_id for each in found.holdings}
    old, missing = list[Holding](), list[Holding]()
    for each in every:
        if each.source == source.name:
            (old if each.key in keys or each.side_id in sides else missing).append(each)
    for each in [] if source.name == BY_HAND else missing:
        named = f"{each.shares.normalize():,f} {each.side} in {quoted(each.market.question)}"
        if found.is_partial:
            notes.append(f"Kept {named}, since a venue did not answer.")
        elif each.market_id in found.unread:
            notes.append(f"Kept {named}, which the account lists in a form that cannot be read.")
        elif in_doubt is None or each.market_id in in_doubt:
            notes.append(f"Kept {named} from the last import: this file cannot show it is gone.")
        else:
            old.append(each)
            notes += [] if source.account else [f"Removed {named}."]
    skipped = in_brief(found.skipped)
    await holdings.save_source(tx, source.model_copy(update={"skipped": skipped, "notes": notes}))
    await holdings.replace(tx, old, _at_latest_prices(found.holdings, old))
    if not source.account:
        await later_prices.forget_source(tx, source.name)
    await later_prices.add_purchases(tx, source.name, found.purchases)
    others = {each.source for each in every if each.source != source.name and each.side_id in sides}
    notes += (
        f'"{name}" has some of the same positions. If they are the same shares, remove one.'
        for name in sorted(others)
    )
    return HoldingsChanged(
        source=source.name, stored=len(keys), removed=len(old), skipped=skipped, notes=notes
    )
