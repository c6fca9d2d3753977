from datetime import timedelta
from decimal import Decimal

import pytest

from shared.clock import now
from shared.config.settings import Settings
from shared.protocol.budget import Settle
from shared.record import forecaster_trust
from shared.services import league
from shared.services.overview import overview, score_timeline
from shared.store import model_calls, record, stamps
from shared.store.database import Database
from tests.support.record import MODEL, Scribe


@pytest.fixture
def scribe(tmp_path):
    with Scribe(tmp_path) as scribe:
        scribe.history(40)
        scribe.forecast("overdue", 0.9)
        scribe.forecast("early", 0.9, ends_at=now() + timedelta(days=3))
        scribe.resolve("early", "Yes")
    return scribe


async def shown(database):
    found = await overview(database, Settings())
    async with database.reading() as tx:
        return found, await league.league(tx, Settings()), await score_timeline(tx, Settings())


async def shown_afresh(scribe):
    async with Database.open(scribe.path) as database:
        return await shown(database)


async def test_a_cache_outlasts_its_connection_and_spares_reading_the_forecasts(scribe):
    cache = {}
    async with Database.open(scribe.path, cache) as database:
        first = await shown(database)
        async with database.writing() as tx:
            await tx.rows("UPDATE forecasts SET final = 1 - final")
    async with Database.open(scribe.path, cache) as database:
        assert await shown(database) == first != await shown_afresh(scribe)


async def change(what, scribe, database, monkeypatch):
    with scribe:
        if what == "forecast":
            scribe.forecast("another", 0.7, ends_at=now() + timedelta(days=3))
        elif what in ("bot", "rival"):
            scribe.outside(what, "another", 0.7, ends_at=now() + timedelta(days=3))
        elif what == "result":
            scribe.resolve("overdue", "No")
    async with database.writing() as tx:
        if what == "mark":
            await record.mark(tx, "overdue", "yes", Decimal("0.1"), Decimal("0.8"))
        elif what == "stamp":
            await stamps.add(tx, 83, b"", now(), "An authority", is_trusted=True)
    if what == "clock":
        for module in (forecaster_trust, league):
            monkeypatch.setattr(module, "now", lambda: now() + timedelta(days=4))


@pytest.mark.parametrize("what", ["forecast", "bot", "rival", "result", "mark", "stamp", "clock"])
async def test_no_cached_figure_outlives_what_it_rests_on(scribe, monkeypatch, what):
    with scribe:
        scribe.outside("bot", "overdue", 0.7)
    async with Database.open(scribe.path) as database:
        before = await shown(database)
        await change(what, scribe, database, monkeypatch)
        after = await shown(database)
        assert before != after == await shown_afresh(scribe)


async def test_a_bots_forecast_has_nobody_elses_figures_worked_out_again(scribe, monkeypatch):
    async def of_the_model(database):
        async with database.reading() as tx:
            bar = await forecaster_trust.bar_on_record(tx, Settings())
            found = await league.league(tx, Settings())
            return await forecaster_trust.trust_of(tx, MODEL, bar), found.steps

    with scribe:
        scribe.outside("bot", "overdue", 0.7)
    async with Database.open(scribe.path) as database:
        before = await of_the_model(database)
        await change("bot", scribe, database, monkeypatch)
        after = await of_the_model(database)
    assert all(old and old is new for old, new in zip(before, after, strict=True))


@pytest.mark.parametrize(
    ("duel_id", "status"), [("duel-0", "reserved"), ("duel-0", "lost"), ("lender", "reserved")]
)
async def test_a_call_that_is_settled_late_changes_the_cached_league(scribe, duel_id, status):
    async with Database.open(scribe.path) as database:
        await database._connection.execute("PRAGMA foreign_keys = OFF")
        async with database.writing() as tx:
            await tx.insert("shared_research", duel_id="duel-2", lender_id="lender")
            call = {"call_id": "late", "agent": "researcher", "step": "note-researcher"}
            terms = {"model": "m", "reserved_at": "", "ends_by": "", "charged_tokens": 42_000}
            await tx.insert("model_calls", **call, **terms, duel_id=duel_id, status=status)
        async with database.writing() as tx:
            (before,) = (await league.league(tx, Settings())).members
            result = Settle(call_id="late", status="ok", usage=None)
            await model_calls.settle(tx, result, model_calls.Charge(420, None))
            (after,) = (await league.league(tx, Settings())).members
    assert [each.cost_alone.unpriced_tokens for each in (before, after)] == [0, 10]


async def test_a_price_read_just_before_its_markets_end_is_not_missed(scribe):
    """A reader may see the end pass before the price's transaction has been committed."""
    ends_at = now() + timedelta(seconds=50)
    with scribe:
        scribe.forecast("ending", 0.9, ends_at=ends_at)
    async with Database.open(scribe.path) as database, database.writing() as tx:
        before = await record.wealth_revision(tx, ends_at)
        await record.mark(tx, "ending", "yes", Decimal("0.1"), Decimal("0.8"))
        assert await record.wealth_revision(tx, ends_at) != before
