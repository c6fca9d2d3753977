"""Paper bets. A proven judge's go in the paper book, and an unproven one's in the shadow book."""

import asyncio
import logging
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from mesh.errors import MeshError
from shared.clock import now, stamp
from shared.config.settings import Settings
from shared.duel.assessment import Assessment
from shared.markets.depth import Depth, Fill
from shared.markets.market import Market
from shared.markets.venues import Venues
from shared.protocol.record import Resolution
from shared.store import duels, paper, record
from shared.store.database import Database, Transaction
from shared.store.duels import Duel, VerdictRecord
from shared.store.paper import BookRules, Position

log = logging.getLogger(__name__)

_SMALLEST_BET = Decimal("0.10")
_STALE_AFTER = timedelta(minutes=10)
_QUOTE_S = 8.0


class _NoBet(MeshError):
    """The text is why."""


@dataclass(frozen=True)
class _Ticket:
    duel: Duel
    assessment: Assessment
    quote: Market
    outcome: str
    backs: bool
    depth: Depth


async def consider(database: Database, venues: Venues, settings: Settings, duel: Duel) -> None:
    """Each duel gets one row in `bets`, however often it is delivered."""
    async with database.reading() as tx:
        if await paper.has_bet(tx, duel.duel_id):
            return
        rules = await paper.rules(tx, settings)
        verdict, assessment = await duels.verdict_of(tx, duel.duel_id)
    if verdict is None or assessment is None:
        return
    ticket, reason = None, "the venue was too slow to quote"
    try:
        _require_a_case(duel, verdict, assessment, rules)
        async with asyncio.timeout(_QUOTE_S):
            ticket = await _ticket(venues, duel, assessment)
    except MeshError as error:
        reason = str(error)
    except TimeoutError:
        pass
    async with database.writing() as tx:
        if await paper.has_bet(tx, duel.duel_id):
            return
        try:
            if ticket is None:
                raise _NoBet(reason)
            async with tx.all_or_nothing():
                await _place(tx, ticket, rules)
        except _NoBet as no_bet:
            await paper.skip(tx, duel.duel_id, duel.market_id, str(no_bet))


def _require_a_case(
    duel: Duel, verdict: VerdictRecord, assessment: Assessment, rules: BookRules
) -> None:
    objections = {
        "the position is neutral": assessment.buy_up_to is None,
        "the example market is made up": duel.market.venue == "example",
        "auto_bet is off": not rules.auto_bet,
        "the verdict's confidence is under min_confidence": verdict.confidence
        < (rules.min_confidence or 0),
        "the verdict is too old to act on": now() - (duel.ended_at or now()) > _STALE_AFTER,
    }
    if objection := next((why for why, applies in objections.items() if applies), None):
        raise _NoBet(objection)


async def _ticket(venues: Venues, duel: Duel, assessment: Assessment) -> _Ticket:
    quote, framing = await venues.requote(duel.market), duel.framing
    quote.require_open()
    is_yes = assessment.recommended_position.endswith("YES")
    backs = is_yes or framing.mode != "champion"
    outcome = framing.bear_outcome if backs and not is_yes else framing.bull_outcome
    depth = await venues.depth(quote, quote.outcomes[quote.index_of(outcome)], backs)
    return _Ticket(duel, assessment, quote, outcome, backs, depth)


async def _place(tx: Transaction, ticket: _Ticket, rules: BookRules) -> None:
    """A book has one target in a market. A new duel moves it there, and never adds to it."""
    duel, assessment, quote = ticket.duel, ticket.assessment, ticket.quote
    if await record.has(tx, "resolution", duel.market_id):
        raise _NoBet("the market has resolved")
    book: paper.Book = "paper" if assessment.proven else "shadow"
    held = [each for each in await paper.open_in(tx, duel.market_id) if each.book == book]
    side = (ticket.outcome.casefold(), ticket.backs)
    same = [each for each in held if (each.outcome.casefold(), each.backs) == side]
    for other in held if not same else []:
        worth = _exit_worth(other, quote)
        if worth is None:
            raise _NoBet("the book holds another side, and there is no price to sell it at")
        await paper.revalue(tx, other, worth, "sold")

    event_id, stake = quote.event_id or duel.market_id, sum((e.cost for e in same), Decimal(0))
    room = {"the book already holds its target here": rules.bet_size_usdc - stake}
    if book == "paper":
        in_event, today, outlay = await paper.committed(tx, event_id)
        room = dict.fromkeys(room, assessment.stake_usd - stake) | {
            "the cap for this market is reached": rules.max_market_usd - stake,
            "the cap for this event is reached": rules.max_event_usd - in_event,
            "the cap for today is reached": rules.max_day_usd - today,
            "the bankroll is all staked": rules.bankroll_usd - outlay,
        }
    tightest = min(room, key=room.__getitem__)
    if room[tightest] < _SMALLEST_BET:
        raise _NoBet(tightest)
    # The venue never saw the earlier bets, so what they took is left out of this one.
    limit = assessment.buy_up_to or Decimal(0)
    taken, whole = ticket.depth.buy(stake, limit), ticket.depth.buy(stake + room[tightest], limit)
    fill = Fill(min(whole.cost - taken.cost, room[tightest]), whole.payout - taken.payout)
    if fill.cost < _SMALLEST_BET:
        raise _NoBet("nothing is on offer at or under the price to buy up to")
    position = Position(
        duel_id=duel.duel_id,
        book=book,
        market_id=duel.market_id,
        event_id=event_id,
        outcome=ticket.outcome,
        backs=ticket.backs,
        cost=fill.cost,
        payout=fill.payout,
        worth=fill.cost,
        priced_by=ticket.depth.name,
        opened_at=stamp(now()),
    )
    await paper.place(tx, position, quote.index_of(ticket.outcome) if ticket.backs else -1)
    await mark(tx, duel.market_id, quote)
    log.info(
        "%s book: $%.2f %s %s", book, fill.cost, "on" if ticket.backs else "against", ticket.outcome
    )


def _exit_worth(position: Position, quote: Market) -> Decimal | None:
    """Selling one side costs what buying the other does."""
    outcome = quote.named(position.outcome)
    other = outcome and (outcome.cost_to_oppose if position.backs else outcome.cost_to_back)
    return position.payout * max(1 - other, Decimal(0)) if isinstance(other, Decimal) else None


async def mark(tx: Transaction, market_id: str, quote: Market) -> None:
    for position in await paper.open_in(tx, market_id):
        if (worth := _exit_worth(position, quote)) is not None:
            await paper.revalue(tx, position, worth, "open")


async def settle(tx: Transaction, resolution: Resolution) -> None:
    for position in await paper.open_in(tx, resolution.market_id):
        if resolution.result != "resolved":
            worth = position.payout / 2 if resolution.result == "split" else position.cost
            await paper.revalue(tx, position, worth, "void")
        elif (
            position.outcome.casefold() == (resolution.winner or "").casefold()
        ) == position.backs:
            await paper.revalue(tx, position, position.payout, "won")
        else:
            await paper.revalue(tx, position, Decimal(0), "lost")
