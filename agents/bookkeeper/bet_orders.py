"""Places paper bets: a proven forecaster's in the paper book, the rest in the shadow book."""

import asyncio
import logging
from dataclasses import dataclass
from datetime import timedelta
from decimal import Decimal

from agents.bookkeeper import pool_shares, position_values
from mesh.errors import MeshError
from shared.clock import now, stamp
from shared.config.settings import Settings
from shared.config.venues import is_pool
from shared.duel.assessment import PLAY_MONEY_STAKE, Assessment
from shared.markets.market import Market, Outcome
from shared.markets.order_books import Depth, Fill
from shared.markets.venues import Venues
from shared.store import duels, followed_markets, paper_bets, record
from shared.store.database import Database, Transaction
from shared.store.duels import Duel, VerdictRecord
from shared.store.paper_bets import BookRules, Position

log = logging.getLogger(__name__)

_SMALLEST_BET = Decimal("0.10")
_STALE_AFTER = timedelta(minutes=10)
_QUOTE_S = 8.0


class _NoBet(MeshError):
    """Raised with the reason that a duel places no bet."""


@dataclass(frozen=True)
class _Ticket:
    duel: Duel
    assessment: Assessment
    quote: Market
    outcome: Outcome
    backs: bool
    depth: Depth
    limit: Decimal


async def consider(database: Database, venues: Venues, settings: Settings, duel: Duel) -> None:
    """Place a duel's bet or store why not, once however often the duel is delivered."""
    async with database.reading() as tx:
        if await paper_bets.has_bet(tx, duel.duel_id):
            return
        rules = await paper_bets.rules(tx, settings)
        verdict, assessment = await duels.verdict_of(tx, duel.duel_id)
    if verdict is None or assessment is None:
        return
    ticket, reason = None, "the venue was too slow to quote"
    try:
        _require_bettable(duel, verdict, assessment, rules)
        async with asyncio.timeout(_QUOTE_S):
            ticket = await _ticket(venues, duel, assessment, settings)
    except MeshError as error:
        reason = str(error)
    except TimeoutError:
        pass
    async with database.writing() as tx:
        if await paper_bets.has_bet(tx, duel.duel_id):
            return
        try:
            if ticket is None:
                raise _NoBet(reason)
            async with tx.all_or_nothing():
                await _place(tx, ticket, rules)
        except _NoBet as no_bet:
            await paper_bets.skip(tx, duel.duel_id, duel.market_id, str(no_bet))


def _require_bettable(
    duel: Duel, verdict: VerdictRecord, assessment: Assessment, rules: BookRules
) -> None:
    if assessment.untradable_reason:
        raise _NoBet(assessment.untradable_reason)
    is_timid = verdict.confidence < (rules.min_confidence or 0)
    objections = {
        "the position is neutral": not assessment.has_a_bet,
        PLAY_MONEY_STAKE: assessment.stake_reason == PLAY_MONEY_STAKE,
        "the example market is made up": duel.market.venue == "example",
        "automatic betting is off": not rules.auto_bet,
        "the verdict is less confident than the betting settings ask": is_timid,
        "the verdict is too old to act on": now() - (duel.ended_at or now()) > _STALE_AFTER,
    }
    if objection := next((why for why, applies in objections.items() if applies), None):
        raise _NoBet(objection)


async def _ticket(
    venues: Venues, duel: Duel, assessment: Assessment, settings: Settings
) -> _Ticket:
    quote = await venues.requote(duel.market)
    framing = duel.framing.about(assessment.yes.outcome, duel.market)
    if reason := framing.why_untradable(quote):
        raise _NoBet(reason)
    is_yes = (assessment.shadow_side or assessment.recommended_position).endswith("YES")
    backs = is_yes or framing.has_a_rival
    name = framing.bear_outcome if backs and not is_yes else framing.bull_outcome
    outcome = quote.outcomes[quote.index_of(name)]
    depth = await venues.depth(quote, outcome, backs)
    probability = (assessment.yes if is_yes else assessment.no).probability
    limit = assessment.buy_up_to or probability - settings.mesh_unproven_margin
    return _Ticket(duel, assessment, quote, outcome, backs, depth, limit)


async def _place(tx: Transaction, ticket: _Ticket, rules: BookRules) -> None:
    """Move the book's stake in the market to this duel's target. Duels never add up."""
    duel, assessment, quote = ticket.duel, ticket.assessment, ticket.quote
    latest = await record.latest_resolution(tx, duel.market_id)
    if latest and latest.result != "pending":
        raise _NoBet("the market has resolved")
    book: paper_bets.Book = "paper" if assessment.proven else "shadow"
    event_id, stake = quote.event_id or duel.market_id, await _sell_other_sides(tx, book, ticket)
    room = {"the book already holds its target here": rules.bet_size_usdc - stake}
    if book == "paper":
        in_event, today, outlay = await paper_bets.committed(tx, event_id)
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
    limit = ticket.limit
    taken, whole = ticket.depth.buy(stake, limit), ticket.depth.buy(stake + room[tightest], limit)
    fill = Fill(min(whole.cost - taken.cost, room[tightest]), whole.payout - taken.payout)
    if fill.cost < _SMALLEST_BET:
        raise _NoBet("nothing is on offer at a price that leaves the margin")
    name = ticket.outcome.name
    position = Position(
        duel_id=duel.duel_id,
        book=book,
        market_id=duel.market_id,
        event_id=event_id,
        outcome=name,
        backs=ticket.backs,
        cost=fill.cost,
        payout=fill.payout,
        worth=fill.cost,
        priced_by=ticket.depth.name,
        opened_at=stamp(now()),
        pool_shares=_pool_shares(ticket, taken, whole),
    )
    await paper_bets.place(tx, position, quote.index_of(name) if ticket.backs else -1)
    await position_values.revalue(tx, quote, await followed_markets.outcome_ids(tx, quote.ref))
    side = "on" if ticket.backs else "against"
    log.info("paper bet, with no real money: $%.2f %s %s", fill.cost, side, name)


def _is_same_side(position: Position, ticket: _Ticket, outcome: Outcome | None) -> bool:
    side = position_values.contract_side(ticket.quote, ticket.outcome, ticket.backs)
    if position.contract and position.contract == side["contract"]:
        return position.is_first_side == side["is_first_side"]
    return outcome is not None and (outcome.name, position.backs) == (
        ticket.outcome.name,
        ticket.backs,
    )


async def _sell_other_sides(tx: Transaction, book: paper_bets.Book, ticket: _Ticket) -> Decimal:
    """Sell the book's other sides, and return its stake on the ticket's own side."""
    quote, stake = ticket.quote, Decimal(0)
    ids = await followed_markets.outcome_ids(tx, quote.ref)
    for position in await paper_bets.held(
        tx, book, quote.ref, ticket.outcome.contract or quote.ref
    ):
        is_here = position.market_id == quote.ref
        outcome = position_values.outcome_of(position, quote, ids) if is_here else None
        if _is_same_side(position, ticket, outcome):
            stake += position.cost
            continue
        if not is_here:
            # It is the other side of the very contract that is being bought.
            cost = position_values.cost_of(ticket.outcome, ticket.backs)
            worth = cost and position_values.sale(position, cost)
        elif outcome is None or position_values.has_stopped(quote, outcome):
            continue  # It waits for its result.
        else:
            every = await paper_bets.positions_in(tx, quote.ref)
            has_bid = position_values.cost_of(outcome, not position.backs)
            worth = has_bid and position_values.value(position, quote, outcome, every)[0]
        if worth is None:
            raise _NoBet("the book holds another side, and there is no price to sell it at")
        await paper_bets.update(
            tx, position, worth=worth, sold_for=worth, sold_by=ticket.duel.duel_id, status="sold"
        )
    return stake


def _pool_shares(ticket: _Ticket, earlier: Fill, whole: Fill) -> dict[str, Decimal] | None:
    quote = ticket.quote
    shares = pool_shares.shares_in(quote) if is_pool(quote.venue) else None
    if shares is None:
        return None
    names = [name for name in shares if (name == ticket.outcome.name) == ticket.backs]
    before, after = (
        pool_shares.bought(shares, names, fill.cost * (1 - (quote.fee_rate or 0)))
        for fill in (earlier, whole)
    )
    return {name: after[name] - before[name] for name in names}
