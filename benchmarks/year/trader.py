"""What a trader's own markets leave in a home, day after day."""

import random
from datetime import datetime, timedelta
from decimal import Decimal
from pathlib import Path

from shared.clock import now
from shared.markets.market import Market
from shared.markets.matches import Match
from shared.markets.purchases import Purchase
from shared.notices.notice import Notice
from shared.store import alerts, duel_questions, holdings, later_prices, matches, moves
from shared.store.database import Database, Transaction
from shared.store.holdings import Holding
from tests.support.record import unrelated_question

_A_DAY = {"moves": 20, "purchases": 10, "matches": 3, "questions": 3}


async def trade(folder: Path, days: float, duel_ids: list[str]) -> None:
    """Add moves with their alerts, purchases, matches, and questions about the newest duels."""

    def times(kind: str) -> list[datetime]:
        count, today = int(days * _A_DAY[kind]), now()
        return [today - timedelta(days=days * (1 - n / count)) for n in range(count)]

    async with Database.open(folder / "data.db") as database, database.writing() as tx:
        held = await holdings.every(tx)
        for number, at in enumerate(times("moves")):
            await _move(tx, f"move {number}", held[number % len(held)], at)
        await _purchase(tx, held[0].source, times("purchases"))
        await _match(tx, [each.market for each in held], len(times("matches")))
        for at, duel_id in zip(times("questions")[::-1], duel_ids[::-1], strict=False):
            asked = {"id": f"ask-{duel_id}", "duel_id": duel_id, "asked_at": at, "text": "Why?"}
            await duel_questions.save(tx, duel_questions.StoredQuestion(**asked, answer="So."))


async def _move(tx: Transaction, id: str, held: Holding, at: datetime) -> None:
    side = moves.SideMove(
        from_price=Decimal("0.4"),
        to_price=Decimal("0.5"),
        began_at=at - timedelta(hours=1),
        ended_at=at,
        key=" ".join(held.side_id),
        market_id=held.market_id,
        side=held.side,
        question=held.market.question,
        shares=held.shares,
        play_money=False,
    )
    await moves.save(tx, moves.EventMove(id=id, event_id=held.market_id, at=at, sides=[side]))
    notice = Notice(id=id, event="move", market_id=held.market_id, message="It rose.", at=at)
    await alerts.add(tx, notice, None)
    # As in a home with no channel, where none is ever tried.
    await alerts.hold_back(tx, id)


async def _purchase(tx: Transaction, source: str, times: list[datetime]) -> None:
    rng = random.Random(0)
    bought = [
        Purchase(
            venue="polymarket",
            market=f"polymarket:{2 * 10**6 + number}",
            question=unrelated_question(number),
            outcome="Yes",
            at=at,
            shares=Decimal(10),
            cost=Decimal(4),
        )
        for number, at in enumerate(times)
    ]
    await later_prices.add_purchases(tx, source, bought)
    for call in await later_prices.due(tx, "polymarket", len(bought)):
        if call.source:
            await later_prices.note(tx, call.id, "history", rng.uniform(0.3, 0.5))


async def _match(tx: Transaction, held: list[Market], of_the_past: int) -> None:
    past = (held[0].model_copy(update={"id": str(2 * 10**6 + n)}) for n in range(of_the_past))
    for number, market in enumerate([*past, *held]):
        other = market.model_copy(update={"venue": "kalshi", "id": f"KX-{market.id}"})
        state = "proposed" if number % 2 else "confirmed"
        await matches.save(tx, Match(market=market, other=other, state=state))
