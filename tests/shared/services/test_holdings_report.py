"""The advice on a holding, from a real store."""

from dataclasses import replace
from decimal import Decimal

from shared.clock import now
from shared.duel.assessment import assess
from shared.duel.lineup import Lineup
from shared.duel.model_answers import Ruling
from shared.duel.terms import Choice, frame
from shared.markets.positions import Bid, HeldQuote
from shared.services.holdings.report import held_in
from shared.store import holdings
from shared.store.database import Database
from shared.store.duels import Duel
from tests.shared.duel.test_holding_advice import MARGINS, MARKET, PROVEN, SAID
from tests.support.record import MODEL, Scribe, unrelated_question


async def test_a_forecaster_that_has_lost_its_proof_orders_no_sale(tmp_path, monkeypatch):
    framing, lineup = frame(MARKET, Choice()), Lineup(bull=MODEL, bear=MODEL, judge=MODEL)
    about = {"duel_id": "d", "request_id": "r", "market_id": MARKET.ref, "turns": 4}
    duel = Duel(
        **about, market=MARKET, framing=framing, models=lineup, asked_at=now(), started_at=now()
    )
    assessment = assess(Ruling(probability=0.2, **SAID), framing, MARKET, MARGINS, PROVEN)
    unset = dict.fromkeys(("priced_by", "untradable_reason", "paid"))
    bids = [Bid(price=0.49, shares=10)]
    held = holdings.Holding(
        source="by hand",
        market=MARKET,
        market_id=MARKET.ref,
        outcome="Yes",
        backs=True,
        contract=MARKET.ref,
        is_first_side=True,
        shares=Decimal(10),
        book=None,
        cost=None,
        quote=HeldQuote(price=0.5, cost_to_add=0.51, bids=bids, read_at=now(), **unset),
        margins=replace(MARGINS, proven_markets=20),
    )

    async def in_markets(tx, ids):
        return [held]

    monkeypatch.setattr(holdings, "in_markets", in_markets)
    found, scribe = [], Scribe(tmp_path)
    async with Database.open(tmp_path / "data.db") as database:
        for start, winner in ((0, "Yes"), (40, "No")):
            with scribe:
                for n in range(start, start + 40):
                    scribe.forecast(f"m{n}", 0.9, 0.5, question=unrelated_question(n))
                    scribe.resolve(f"m{n}", winner)
            async with database.reading() as tx:
                (line,) = await held_in(tx, duel, assessment)
            found.append((line.advice.action, line.advice.proven))
    assert found == [("sell", True), ("hold", False)]
