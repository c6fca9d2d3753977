"""Digests and alerts over a real store, with a clock that the test moves."""

import asyncio
import logging
from datetime import UTC, date, datetime, timedelta
from decimal import Decimal
from types import SimpleNamespace

import pytest

from agents.scheduler import alert_triggers
from agents.scheduler.alert_triggers import AlertTriggers
from agents.scheduler.daily_digest import DailyDigest
from mesh.errors import MeshError
from shared import clock
from shared.config.settings import Settings
from shared.duel.holding_advice import HoldingAdvice
from shared.notices.notice import Notice
from shared.protocol.jobs import AUTOPILOT, StartJob
from shared.services.digest import builder
from shared.services.digest.builder import read_digest
from shared.services.holdings.report import HoldingLine
from shared.services.jobs.autopilot.order import AutopilotOrder
from shared.services.jobs.watches import watchlist
from shared.store import alerts, digests, jobs
from shared.store.database import Database
from tests.support.command import mesh
from tests.support.record import MODEL, Scribe, unrelated_question

START, HOUR = datetime(2027, 3, 26, 12, tzinfo=UTC), timedelta(hours=1)
"""Paris puts its clocks forward on the 28th."""


class Desk:
    def __init__(self, home, database):
        self.scribe, self.database, self.at = Scribe(home), database, START
        self.settings = Settings(mesh_timezone="Europe/Paris", mesh_proven_markets=20)

    async def switch_on(self, **options):
        spec = AutopilotOrder(**options).spec(self.settings, None)
        async with self.database.writing() as tx:
            await jobs.start(tx, AUTOPILOT, "", StartJob(job_id=AUTOPILOT, spec=spec), "1")

    async def look(self, hours=0):
        """As a scheduler that has only just started."""
        self.at += hours * HOUR
        await DailyDigest(self.settings, self.database, None).make_if_due()
        await AlertTriggers(self.settings, self.database).check()

    async def digest(self, day=None):
        async with self.database.reading() as tx:
            return await read_digest(tx, self.settings, None, day)

    async def told(self, column, where):
        async with self.database.reading() as tx:
            rows = await tx.tuples(f"SELECT {column} FROM alerts WHERE {where} ORDER BY rowid")
        return [value for (value,) in rows]


@pytest.fixture
async def desk(tmp_path, monkeypatch):
    async with Database.open(tmp_path / "data.db") as database:
        desk = Desk(tmp_path, database)
        monkeypatch.setattr(clock, "now_ms", lambda: int(desk.at.timestamp() * 1000))
        yield desk


async def test_each_local_day_has_one_digest_through_restarts_sleep_and_a_clock_change(desk):
    await desk.switch_on()
    for hours in [0] + [1] * 50 + [-3, 1, 3] + [50] + [1] * 20:
        await desk.look(hours)
    made = [each[:13] for each in await desk.told("made_at", "event = 'digest'")]
    assert made == [
        "2027-03-26T13",  # After the autopilot's first hour.
        "2027-03-27T06",
        "2027-03-28T05",
        "2027-03-30T17",  # On waking.
        "2027-03-31T05",
    ]
    assert "in the last 60 hours" in (await desk.digest(date(2027, 3, 30))).text
    with pytest.raises(MeshError, match="No daily summary was made on 2027-03-29"):
        await desk.digest(date(2027, 3, 29))


async def test_a_desk_that_is_idle_or_has_it_off_sends_none(desk):
    await desk.look(24)
    desk.settings = Settings(mesh_digest_at="off")
    await desk.switch_on()
    await desk.look(24)
    assert await desk.told("id", "1") == []
    assert "0 forecasts and 0 results" in (await desk.digest()).text


async def test_it_tells_of_each_forecast_and_result_once(desk):
    ahead = {"ends_at": START + 30 * HOUR}
    with desk.scribe as scribe:
        scribe.forecast("a", 0.2, 0.6, question="Will it rain?\nSpend\x1b[2J", **ahead)
        scribe.forecast("b", 0.7, 0.5, question="Will it snow?", **ahead)
        scribe.forecast("near", 0.52, 0.5, **ahead)
        scribe.forecast("halted", 0.9, 0.1, untradable="it is in play", **ahead)
    await desk.look()
    first = await desk.digest(START.date())
    found = [(e.market_id, e.side, e.probability, e.price) for e in first.disagreements]
    assert found == [("a", "No", 0.8, pytest.approx(0.41)), ("b", "Yes", 0.7, 0.51)]
    assert (first.forecasts, first.progress[0].waiting) == (4, 3)
    assert '"Will it rain? Spend\N{REPLACEMENT CHARACTER}[2J"' in first.text
    with desk.scribe as scribe:
        scribe.resolve("a", "No")
    await desk.look(24)
    second = await desk.digest(desk.at.date())
    assert (second.forecasts, second.markets_ended, second.disagreements) == (0, 1, [])
    assert [(each.side, each.happened) for each in second.results] == [("No", True)]
    assert "was 89% better than the price, over 1 market" in second.text
    await desk.look(24)
    assert len(await desk.told("id", "event = 'digest'")) == 2


async def test_a_gain_and_a_loss_of_trust_are_each_told_once(desk):
    for start, winner in ((0, "Yes"), (40, "No")):
        with desk.scribe as scribe:
            for n in range(start, start + 40):
                scribe.forecast(f"m{n}", 0.9, 0.5, question=unrelated_question(n))
                scribe.resolve(f"m{n}", winner)
        await desk.look(1)
        await desk.look(1)
    assert await desk.told("event", "event != 'digest'") == ["proven", "worse", "suspended"]


async def test_one_that_the_autopilot_will_pause_gets_no_second_alert(desk):
    await desk.switch_on(model=MODEL, depth="quick")
    with desk.scribe as scribe:
        for n in range(30):
            scribe.forecast(f"m{n}", 0.9, 0.5, question=unrelated_question(n))
            scribe.resolve(f"m{n}", "No")
    await desk.look(1)
    assert await desk.told("event", "event != 'digest'") == []


async def test_a_holding_is_told_of_when_its_advice_turns(desk, monkeypatch):
    about = {"key": "hand a Yes", "market_id": "a", "question": "Rain?", "side": "Yes"}
    watcher = AlertTriggers(desk.settings, desk.database)

    async def see(duel_id, action, status="open", is_against=True, **staleness):
        advice = HoldingAdvice(
            action=action,
            headline=action.capitalize(),
            reason="Why.",
            duel_id=duel_id,
            forecast_at=START,
            proven=False,
            probability=Decimal("0.5"),
            is_against=is_against,
            **staleness,
        )
        advice = advice if status == "open" else None
        line = HoldingLine.model_construct(
            **about, status=status, advice=advice, worth=None, trouble=None, is_price_old=False
        )

        async def report(*_):
            return SimpleNamespace(holdings=[line], sources=[])

        monkeypatch.setattr(alert_triggers, "holdings_report", report)
        monkeypatch.setattr(builder, "holdings_report", report)
        await watcher.check()

    await see("1", "hold")
    await see("2", "look")
    await see("2", "hold", is_outdated=True)
    await see("3", "hold", awaits_price=True)
    assert await desk.told("event", "1") == ["holding"]
    for action in ("look", "hold", "look", "hold"):
        await see("3", action)
    assert (await desk.digest()).changes == ['Hold (your Yes on "Rain?"). Why.']
    for is_against in (True, False):
        await see("4", "look", is_against=is_against)
    digest = await desk.digest()
    assert (digest.attention, digest.changes) == (['Look (your Yes on "Rain?"). Why.'], [])
    await see("3", "hold", "lost")
    assert (await desk.digest()).changes == ['Your Yes on "Rain?" has lost.']
    told = await desk.told("json_extract(body, '$.action')", "1")
    assert told == ["look", "hold", "look", "look", "look", "lost"]


async def test_a_digest_drops_advice_on_a_watched_market_that_has_turned_or_ended(desk):
    told = [("position", "a"), ("position", "b"), ("position", "b"), ("resolved", "a")]
    async with desk.database.writing() as tx:
        for number, (event, market) in enumerate(told):
            text = f"{event} {market} {number}"
            notice = Notice(id=text, event=event, market_id=market, message=text, at=START)
            await alerts.add(tx, notice, None)
    assert (await desk.digest()).changes == ["resolved a 3", "position b 2"]


async def test_a_result_is_of_the_forecast_that_was_scored(desk, tmp_path, monkeypatch):
    with desk.scribe as scribe:
        scribe.forecast("a", 0.6, 0.5, question="Rain?")
        scribe.forecast("a", 0.6, 0.9, question="Rain?")
    await desk.look()
    with desk.scribe as scribe:
        scribe.resolve("a", "Yes")
    await desk.look(24)
    monkeypatch.setattr(logging.root, "handlers", [])
    said = await asyncio.to_thread(mesh, "digest", "--day", desk.at.date(), "--home", tmp_path)
    results = " ".join(said.partition("Results\n")[2].split())
    assert "(quick) was 36% better than the price, over 1 market" in results
    assert "(quick) gave Yes 60%, at a price of 50%. It happened." in results


@pytest.mark.parametrize(
    ("stored", "shown"),
    [
        (
            'Sell your No on "Rain?" (unproven advice): why.',
            'Worth a look at your No on "Rain?" (unproven): why.',
        ),
        (
            'Add to your Not Bo on "Who?" (unproven advice): why.',
            'Worth a look at your Not Bo on "Who?" (unproven): why.',
        ),
        (
            '"Who?" is now moderate: buy Bo, unproven (was moderate NO on Ann): why.',
            '"Who?" is now worth a look at Bo, unproven: why.',
        ),
        ('"Rain?" is now neutral (was moderate YES): why.', '"Rain?" is now neutral: why.'),
        ("Advice: moderate YES, unproven. a", "Advice: worth a look at YES, unproven. a"),
        ('Sell your Yes on "Rain?": why.', 'Sell your Yes on "Rain?": why.'),
    ],
)
async def test_what_a_release_stored_gives_no_unproven_order(desk, stored, shown):
    digest = (await desk.digest()).model_copy(update={"text": stored, "attention": [stored]})
    async with desk.database.writing() as tx:
        await digests.add(tx, digest.day, digest.model_dump_json())
        notice = Notice(id="1", event="position", market_id="a", message=stored, at=START)
        await alerts.add(tx, notice, None)
        (unsent,), (listed,) = await alerts.due(tx, HOUR), (await watchlist(tx)).alerts
    kept = await desk.digest(digest.day)
    assert {kept.text, *kept.attention, listed.message, unsent.notice.message} == {shown}
