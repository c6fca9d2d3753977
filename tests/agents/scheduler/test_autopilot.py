"""The autopilot's parts over a real store and loopback venues, with the moderator played here."""

import asyncio
from datetime import timedelta
from decimal import Decimal
from types import SimpleNamespace
from unittest.mock import AsyncMock

import pytest

from agents.bookkeeper.holding_prices import HoldingPricer
from agents.bookkeeper.reservations import Reservations
from agents.scheduler.autopilot import own_markets
from agents.scheduler.autopilot.circuit_breaker import CircuitBreaker
from agents.scheduler.autopilot.duel_runner import DuelRunner
from agents.scheduler.autopilot.event_picker import EventPicker
from agents.scheduler.autopilot.job import AutopilotRunner
from agents.scheduler.autopilot.listings import VenueListings
from agents.scheduler.autopilot.own_markets import MyMarket
from agents.scheduler.scan_job import ScanRunner
from mesh.envelope import new_id
from mesh.errors import MeshError
from mesh.message import Done
from shared import clock
from shared.clock import now, stamp
from shared.config.home import Home
from shared.config.settings import Settings
from shared.context import Context
from shared.duel.assessment import Margins, assess
from shared.duel.model_answers import Ruling
from shared.duel.terms import frame
from shared.llm import error_codes
from shared.llm.usage import Step, Usage
from shared.markets.positions import Lot
from shared.markets.venues import Venues
from shared.names import MANAGER, OPERATOR
from shared.protocol.budget import AUTOPILOT_BUDGET_SPENT, BUDGET_BUSY, BUDGET_SPENT, Reserve
from shared.protocol.duel import CANCELLED, NO_RESEARCH, ResumeDuel
from shared.protocol.jobs import AUTOPILOT, AUTOPILOT_CHANGED, StartJob
from shared.scoring.trust import Trust
from shared.services.digest.builder import read_digest
from shared.services.jobs.autopilot import order as ordering
from shared.services.jobs.autopilot.order import AutopilotOrder
from shared.services.jobs.autopilot.status import autopilot_status
from shared.services.jobs.scans import ScanOrder
from shared.services.upkeep import doctor
from shared.store import alerts, autopilot, duels, holdings, jobs
from shared.store.database import Database
from tests.shared.duel.test_holding_advice import MARGINS, SAID
from tests.support.games import Fixture
from tests.support.record import Scribe, unrelated_question
from tests.support.server import NOT_FOUND, Reply
from tests.support.venues import Gamma, gamma_market

MODEL = "anthropic:priced"
PRICE = {"input_usd_per_million": 1, "output_usd_per_million": 1}
NAMES = [f"{first}{second}" for first in ("Ada", "Bo", "Cy", "Di") for second in "klmnpr"]


class Desk:
    """Its clock stands at 06:00 UTC until it is moved."""

    def __init__(self, home, settings, database, venues, gamma, monkeypatch):
        self.settings, self.database, self.venues, self.gamma = settings, database, venues, gamma
        self.home, self.scribe = home, Scribe(home.root)
        self.runner = AutopilotRunner(Context(home, settings, self), database, venues)
        self.at, self.asked = now().replace(hour=6, minute=0, second=0, microsecond=0), []
        monkeypatch.setattr(clock, "now_ms", lambda: round(self.at.timestamp() * 1000))
        gamma.markets = [
            gamma_market(
                id=str(number),
                question=f"Will {name} sing?",
                liquidity=str(9000 - number),
                endDate=stamp(self.at + timedelta(days=5)),
            )
            for number, name in enumerate(NAMES, 1)
        ]

    async def switch_on(self, asker=OPERATOR, **options):
        order = AutopilotOrder(**{"model": MODEL, "venues": ["polymarket"]} | options)
        await self.start(await order.plan(self.database, self.settings, None), asker)

    async def start(self, plan, asker=OPERATOR):
        self.spec = plan.spec
        async with self.database.writing() as tx:
            await self.runner.open(tx, AUTOPILOT, self.spec, asker)
            await jobs.start(tx, AUTOPILOT, "", StartJob(job_id=AUTOPILOT, spec=self.spec), "a")
        self.since = self.at
        await self.restart()

    async def restart(self):
        common, pauses = (
            (self.settings, self.database),
            CircuitBreaker(self.settings, self.database),
        )
        await pauses.restore()
        self.listings = VenueListings(*common, self.venues, self.spec.filters, pauses)
        picker = EventPicker(*common, self.spec, self.since, self.listings, pauses)
        entrants = {each.id: each for each in self.spec.forecasters}
        self.duel_runner = DuelRunner(
            self.runner, entrants, self.since, picker, self.listings, pauses
        )

    async def request(self, agent, message, expect, **options):
        self.asked.append(message)
        async with self.database.writing() as tx:
            if isinstance(message, ResumeDuel):
                duel = await duels.get(tx, message.duel_id)
                await duels.update(tx, duel, status="running", attempt=duel.attempt + 1)
                return Done()
            duel = duels.Duel(
                **message.model_dump(include={"duel_id", "market", "models", "turns", "depth"}),
                request_id=new_id(),
                market_id=message.market.ref,
                framing=frame(message.market, message.choice),
                asked_at=now(),
                started_at=now(),
            )
            await duels.add(tx, duel)
        return Done()

    async def tick(self, **later):
        """The duel that is then running, if one is."""
        self.at += timedelta(**later)
        await self.listings.refresh()
        await self.duel_runner.step()
        async with self.database.reading() as tx:
            return next(iter(await duels.running(tx)), None)

    async def running(self):
        async with self.database.reading() as tx:
            return await duels.running(tx)

    async def reserve(self, duel, usd, step="0"):
        request = Reserve(
            call_id=new_id(),
            model=MODEL,
            step=Step(duel_id=duel.duel_id, attempt=duel.attempt, name=step),
            worst_case=Usage(input_tokens=round(usd * 10**6), output_tokens=0),
            ends_by=now() + timedelta(minutes=5),
        )
        delivery = SimpleNamespace(message=request, envelope=SimpleNamespace(signer="bull"))
        await Reservations(self.settings, self.database, set()).reserve(delivery)

    async def end(self, duel, code=None, usd=0):
        if usd:
            await self.reserve(duel, usd)
        status = {None: "done", CANCELLED: "cancelled"}.get(code, "failed")
        async with self.database.writing() as tx:
            await tx.rows("UPDATE model_calls SET status = 'ok'")
            await duels.update(tx, duel, is_recorded=True)
            await duels.end(tx, duel, status, code and f"It met {code}.", code)

    def score(self, events, winner):
        """Put on the record that the model gave Yes 90% against a price of 50%."""
        with self.scribe as scribe:
            for n in events:
                scribe.forecast(f"m{n}", 0.9, 0.5, model=MODEL, question=unrelated_question(n))
                scribe.resolve(f"m{n}", winner)

    async def finish_round(self, code=None, **later):
        """End the duels that are then running, and return their forecasters."""
        await self.tick(**later)
        async with self.database.reading() as tx:
            running = await duels.running(tx)
        for duel in running:
            await self.end(duel, code)
        return {duel.forecaster.id for duel in running}

    async def status(self):
        async with self.database.reading() as tx:
            return await autopilot_status(tx, self.settings, None)

    async def pauses(self):
        async with self.database.reading() as tx:
            return {part: each.code for part, each in (await autopilot.pauses(tx)).items()}

    async def told(self):
        async with self.database.reading() as tx:
            return [notice.message for notice, _ in await alerts.newest(tx, ("paused",), 99)]


@pytest.fixture
async def desk(tmp_path, monkeypatch):
    with Gamma() as gamma:
        addresses = {f"polymarket_{api}_url": gamma.url for api in ("gamma", "clob", "data")}
        settings = Settings(mesh_prices={MODEL: PRICE}, mesh_depth="quick", **addresses)
        async with Database.open(tmp_path / "data.db") as database, Venues.open(settings) as venues:
            yield Desk(Home(tmp_path), settings, database, venues, gamma, monkeypatch)


async def test_it_starts_at_once_and_spreads_its_budget_over_each_day(desk):
    await desk.switch_on(budget_usd=2)
    hours = []
    for hour in range(6, 48):
        while duel := await desk.tick():
            hours.append(hour)
            await desk.end(duel, usd=0.25)
        desk.at += timedelta(hours=1)
    assert hours == [*range(6, 24, 3), *range(24, 45, 3)]
    assert len({each.market.ref for each in desk.asked}) == len(hours)
    assert await desk.told() == []


async def test_the_first_days_pace_is_what_the_budget_buys_at_what_duels_really_cost(desk):
    await desk.switch_on(budget_usd=2)
    await desk.end(await desk.tick(), usd=0.25)
    await desk.tick(hours=1)
    async with desk.database.reading() as tx:
        status = await autopilot_status(tx, desk.settings, None)
    paid = status.forecasters[0]
    assert (status.state, status.next_at) == ("waiting_for_a_mesh", desk.since + timedelta(hours=3))
    assert (paid.events_per_day, paid.spent_today.priced_usd) == (8, Decimal("0.25"))
    assert paid.provable_at is None


async def test_a_call_in_flight_is_not_shown_as_spent(desk):
    async def shown():
        home = doctor.CheckedHome(desk.home, desk.settings, desk.home.root / "data.db", None)
        ((_, said),) = await asyncio.to_thread(list, doctor._budget(home))
        status = await desk.status()
        return said.split()[2], *(e.spent_today.priced_usd for e in (status, *status.forecasters))

    await desk.switch_on(budget_usd=2)
    await desk.reserve(duel := await desk.tick(), 0.5)
    assert await shown() == ("$0.00", 0, 0)
    await desk.end(duel)
    assert await shown() == ("$0.50", 0.5, 0.5)


async def test_a_duel_with_no_final_quote_is_said_not_to_count(desk):
    await desk.switch_on()
    for has_quote in (True, False):
        duel, ruling = await desk.tick(hours=1), Ruling(probability=0.2, **SAID)
        found = assess(ruling, duel.framing, duel.market, MARGINS, Trust())
        async with desk.database.writing() as tx:
            await duels.add_verdict(
                tx, duel, ruling, now(), found, duel.market if has_quote else None
            )
        await desk.end(duel)
    await desk.tick()
    why = "That duel does not count toward being proven: no fresh price could be read."
    assert [e.trouble for e in (await desk.status()).picks if e.status == "done"] == [why, None]
    async with desk.database.reading() as tx:
        digest = await read_digest(tx, desk.settings, None)
    assert digest.attention == [f'The autopilot debated "{duel.market.question}". {why}']


async def test_a_leagues_forecasters_go_at_one_pace_whatever_each_costs(desk):
    await desk.switch_on(budget_usd=2, forecasters=[{"depth": "quick"}, {"depth": "standard"}])
    await desk.tick()
    async with desk.database.reading() as tx:
        running = await duels.running(tx)
    for duel, usd in zip(running, (0.1, 0.4), strict=True):
        await desk.end(duel, usd=usd)
    await desk.tick(hours=1)
    async with desk.database.reading() as tx:
        status = await autopilot_status(tx, desk.settings, None)
    assert [each.events_per_day for each in status.forecasters[:2]] == [4, 4]


async def test_what_was_spent_while_the_clock_was_ahead_does_not_hold_it_up(desk):
    await desk.switch_on(budget_usd=1)
    await desk.end(await desk.tick(days=2), usd=0.9)
    assert not await desk.tick()
    assert await desk.tick(days=-2)


async def test_the_bookkeeper_holds_it_to_its_budget_and_leaves_the_rest(desk):
    await desk.switch_on(budget_usd=1)
    duel = await desk.tick()
    await desk.reserve(duel, 0.7)
    for usd, code in ((0.4, BUDGET_BUSY), (1.1, AUTOPILOT_BUDGET_SPENT)):
        with pytest.raises(MeshError) as refusal:
            await desk.reserve(duel, usd, "1")
        assert refusal.value.code == code
    await desk.end(duel, AUTOPILOT_BUDGET_SPENT)
    assert not await desk.tick()
    assert not await desk.tick(hours=17)
    resumed = await desk.tick(hours=1)
    assert (resumed.duel_id, resumed.attempt) == (duel.duel_id, 2)
    await desk.reserve(resumed, 1)


async def test_a_cap_that_the_traders_own_duels_have_spent_pauses_it_until_midnight(desk):
    await desk.switch_on()
    own = await desk.tick()
    async with desk.database.writing() as tx:
        await tx.rows("DELETE FROM autopilot_picks")
    await desk.end(own, usd=5)
    desk.gamma.markets.pop(0)
    assert not any([await desk.tick(hours=4) for _ in range(4)])
    (message,) = await desk.told()
    assert "spending cap" in message
    assert await desk.tick(hours=2)


async def test_a_refused_key_is_reported_once_and_the_same_duel_goes_on(desk):
    await desk.switch_on()
    first = duel = await desk.tick()
    for minutes in (5, 10, 20):
        await desk.end(duel, error_codes.NEEDS_KEY)
        assert not await desk.tick()
        assert not await desk.tick(minutes=minutes - 1)
        duel = await desk.tick(minutes=1)
    await desk.end(duel, error_codes.NEEDS_KEY)
    assert not await desk.tick()
    await desk.restart()
    duel = await desk.tick()
    assert duel.duel_id == first.duel_id
    assert (len(await desk.told()), await desk.pauses()) == (1, {MODEL: error_codes.NEEDS_KEY})
    await desk.end(duel)
    await desk.tick()
    assert await desk.pauses() == {}


@pytest.mark.parametrize(
    ("code", "reports"), [(error_codes.NEEDS_KEY, 2), (BUDGET_SPENT, 1), (error_codes.NOT_FOUND, 3)]
)
async def test_a_league_is_told_once_of_each_cause(desk, code, reports):
    league = [{"model": name} for name in (MODEL, "anthropic:other", "openai:other")]
    await desk.switch_on(forecasters=league)
    for _ in range(2):
        await desk.tick(minutes=10)
        async with desk.database.reading() as tx:
            running = await duels.running(tx)
        for duel in running:
            await desk.end(duel, code)
            await desk.tick(seconds=1)
    assert (len(await desk.pauses()), len(await desk.told())) == (3, reports)


async def test_a_league_with_no_search_is_told_once_and_goes_on_by_itself(desk):
    await desk.switch_on(depth="standard", forecasters=[{}, {"model": "openai:other"}])
    for _ in range(2):
        assert len(await desk.finish_round(NO_RESEARCH, minutes=5)) == 2
        assert not await desk.tick()
    assert [*(await desk.pauses()).values()] == [NO_RESEARCH] * 2
    assert len(await desk.finish_round(minutes=10)) == 2
    await desk.tick()
    assert (await desk.pauses(), len(await desk.told())) == ({}, 1)


async def test_an_outage_is_not_told_again_when_one_of_its_forecasters_is_found_worse(desk):
    await desk.switch_on(forecasters=[{"model": MODEL}, {"model": "anthropic:other"}])
    await desk.tick()
    async with desk.database.reading() as tx:
        running = await duels.running(tx)
    for duel in sorted(running, key=lambda duel: duel.forecaster.id != MODEL):
        await desk.end(duel, error_codes.NEEDS_KEY)
        await desk.tick(seconds=1)
    desk.score(range(30), "No")
    assert await desk.finish_round(error_codes.NEEDS_KEY, minutes=5) == {"anthropic:other"}
    await desk.tick()
    assert len(await desk.told()) == 2


@pytest.mark.parametrize("code", ["no_answer", "try_again", "expired", "full"])
async def test_a_duel_that_the_mesh_itself_failed_goes_on(desk, code):
    await desk.switch_on()
    await desk.end(duel := await desk.tick(), code)
    assert not await desk.tick()
    assert (await desk.tick(minutes=5)).duel_id == duel.duel_id


async def test_a_market_that_defeats_the_model_is_dropped_and_three_in_a_row_pause_it(desk):
    await desk.switch_on()
    for _ in range(3):
        assert await desk.pauses() == {}
        await desk.end(await desk.tick(minutes=15), error_codes.BAD_ANSWER)
    assert not await desk.tick(minutes=15)
    assert await desk.pauses() == {MODEL: error_codes.BAD_ANSWER}
    assert (await desk.tick(minutes=5)).market_id == "polymarket:4"


async def test_a_duel_that_the_trader_cancels_stays_so_and_one_cut_off_by_off_resumes(desk):
    await desk.switch_on()
    await desk.end(await desk.tick(), CANCELLED)
    second = await desk.tick(minutes=15)
    assert second.market_id == "polymarket:2"
    await desk.end(second, CANCELLED)
    desk.at += timedelta(minutes=1)
    await desk.switch_on()
    assert (await desk.tick()).duel_id == second.duel_id


async def test_a_paused_duel_is_dropped_once_the_trader_has_taken_up_its_event(desk):
    await desk.switch_on()
    paused = await desk.tick()
    await desk.end(paused, error_codes.UNAVAILABLE)
    assert not await desk.tick()
    (asked,) = desk.asked
    await desk.request(None, asked.model_copy(update={"duel_id": new_id()}), Done)
    await desk.tick(minutes=5)
    async with desk.database.reading() as tx:
        assert (await autopilot.pick_of(tx, paused.duel_id)).status == "dropped"
    assert not any(isinstance(each, ResumeDuel) for each in desk.asked)


async def test_a_pick_is_made_good_after_a_crash_before_its_duel(desk):
    await desk.switch_on()
    await desk.listings.refresh()
    (pick,) = (await desk.duel_runner.picker.next_round(desk.spec.forecasters)).picks
    await desk.restart()
    assert (await desk.tick()).duel_id == pick.duel_id


async def test_a_venue_that_is_down_is_reported_once_and_mends(desk):
    await desk.switch_on()
    desk.gamma.upcoming = [Reply({}, 400)] * 3
    assert not any([await desk.tick(minutes=20) for _ in range(3)])
    assert (len(await desk.told()), [*await desk.pauses()]) == (1, ["polymarket"])
    assert await desk.tick(minutes=20)
    assert await desk.pauses() == {}


async def test_a_listing_that_broke_off_is_called_partial_and_finished_soon(desk, monkeypatch):
    row, answer, broken = desk.gamma.markets[0], desk.gamma.answer, {"200"}
    desk.gamma.markets = [row | {"id": str(number)} for number in range(450)]

    def breaking(request):
        return Reply({}, 400) if request.query.get("after_cursor") in broken else answer(request)

    async def listing_after(**later):
        desk.at += timedelta(**later)
        desk.gamma.requests.clear()
        await desk.listings.refresh()
        async with desk.database.reading() as tx:
            (listing,) = await autopilot.listings(tx)
        cursors = [each.query.get("after_cursor") for each in desk.gamma.requests]
        return listing.listed, bool(listing.partial), [*filter(None, cursors)]

    monkeypatch.setattr(desk.gamma, "answer", breaking)
    await desk.switch_on()
    assert await listing_after() == (200, True, ["100", "200"])
    assert await listing_after(minutes=1) == (200, True, [])
    assert await listing_after(minutes=5) == (200, True, ["200"])
    # The cursor may have expired, so the next try begins again.
    assert await listing_after(minutes=5) == (200, True, ["100", "200"])
    broken.clear()
    assert await listing_after(minutes=5) == (450, False, ["200", "300", "400"])
    assert await listing_after(hours=5) == (450, False, [])


async def test_a_market_that_has_changed_since_it_was_listed_is_passed_over(desk):
    await desk.switch_on()
    await desk.listings.refresh()
    desk.gamma.upcoming = [NOT_FOUND]
    desk.gamma.markets[1] |= {"closed": True}
    desk.gamma.markets[2] |= {"outcomePrices": ["0.98", "0.02"], "bestBid": 0.97, "bestAsk": 0.99}
    assert (await desk.tick()).market_id == "polymarket:4"


async def hold(desk, *lots):
    pricer = HoldingPricer(desk.venues, Margins.of(desk.settings, Decimal(1000)))
    priced = await pricer.price_lots(
        "mine", [Lot(market=m, outcome=o, shares=n) for m, o, n in lots]
    )
    async with desk.database.writing() as tx:
        await holdings.save_source(tx, holdings.HoldingSource(name="mine", read_at=desk.at))
        await holdings.replace(tx, [], priced.holdings)


async def test_held_markets_come_first_by_stake_and_games_and_prices_only_if_held(desk, caplog):
    games = [
        Fixture(desk.at + timedelta(days=days)).list_on_polymarket(desk.gamma) for days in (3, 4)
    ]
    song, far, closed, *others = desk.gamma.markets[:7]
    song |= {"endDate": stamp(desk.at + timedelta(days=13))}
    far |= {"endDate": "2099-01-01T00:00:00Z", "liquidity": "5"}
    traps = [
        {"question": "Will Bitcoin be above $90,000 on Friday?"},
        {"question": "Highest temperature in Oslo on Friday?"},
        {"category": "Sports"},
        {"bestBid": 0.40, "bestAsk": 0.47},
    ]
    desk.gamma.markets = [song, far, closed, *games, *map(dict.__or__, others, traps)]
    caplog.set_level("INFO")
    await desk.switch_on()
    game = f"polymarket:{games[0]['id']}"
    await hold(desk, ("polymarket:2", "No", 10), (game, "Chiefs", 100), ("polymarket:3", "No", 999))
    closed |= {"closed": True}
    while duel := await desk.tick(minutes=15):
        await desk.end(duel)
    assert [each.market.ref for each in desk.asked] == [game, "polymarket:2", "polymarket:1"]
    status = await desk.status()
    assert status.picks[-1].reason == "You have $55 on it, and it has no forecast."
    assert "chose" in caplog.text
    assert "$55" not in caplog.text
    assert "nothing is being spent" in status.pauses[0].reason
    await desk.switch_on(category="sports")
    assert (await desk.tick(minutes=15)).market.category == "Sports"


@pytest.mark.parametrize(
    ("days_old", "ends_in_days", "changes", "is_due"),
    [
        (2, 5, {}, False),
        (4, 5, {}, True),
        (4, 300, {}, False),
        (15, 300, {}, True),
        (2, 300, {"has_moved": True}, True),
        (2, 300, {"has_moved": True, "is_watched": True}, False),
    ],
)
async def test_a_market_of_mine_is_debated_again_once_outdated(
    desk, monkeypatch, days_old, ends_in_days, changes, is_due
):
    desk.gamma.markets = desk.gamma.markets[:1]
    await desk.switch_on()
    await desk.end(first := await desk.tick())
    desk.gamma.markets[0]["endDate"] = stamp(desk.at + timedelta(days=days_old + ends_in_days))
    terms = {"at_stake_usd": Decimal(5), "is_watched": False, "has_moved": False}
    mine = MyMarket(await desk.venues.find("polymarket:1"), forecast_at=desk.at, **terms | changes)
    monkeypatch.setattr(own_markets, "my_markets", AsyncMock(return_value=[mine]))
    assert not await desk.tick(hours=20)
    again = await desk.tick(days=days_old, hours=-20)
    assert bool(again and again.duel_id != first.duel_id) == is_due


async def test_with_nothing_to_choose_it_says_so_once(desk):
    await desk.switch_on(category="opera")
    assert not any([await desk.tick(hours=5) for _ in range(3)])
    (message,) = await desk.told()
    assert "nothing is being spent" in message


async def test_only_the_forecaster_worse_than_the_price_stops_until_it_is_kept_on(desk):
    other = "anthropic:other"
    league = {"forecasters": [{"model": MODEL}, {"model": other}]}
    await desk.switch_on(**league)
    desk.score(range(29), "No")
    assert await desk.finish_round() == {MODEL, other}
    desk.score([29], "No")
    assert await desk.finish_round(hours=1) == {other}
    (pause,) = (await desk.status()).pauses
    assert (pause.part, pause.code, pause.retry_at) == (MODEL, "worse_than_the_price", None)

    await desk.restart()
    assert await desk.finish_round(days=1) == {other}
    await desk.switch_on(budget_usd=2, **league)
    assert await desk.finish_round(hours=1) == {other}
    (message,) = await desk.told()
    assert "keep paying for this one" in message

    await desk.switch_on(keep_paying=[f"{MODEL} (quick)"], **league)
    await desk.switch_on(keep_paying=[other], **league)
    await desk.switch_on(**league)
    assert await desk.finish_round(hours=1) == {MODEL, other}
    assert await desk.pauses() == {}
    await desk.switch_on(keep_paying=[], **league)
    assert await desk.finish_round(hours=1) == {other}


async def test_a_lucky_run_does_not_end_the_pause_of_one_found_worse(desk):
    await desk.switch_on()
    await desk.tick()
    desk.score(range(30), "No")
    await desk.finish_round()
    assert not await desk.tick(hours=1)
    desk.score(range(30, 90), "Yes")
    (recovering,) = (await desk.status()).forecasters
    assert (recovering.outlook, recovering.provable_at) == ("worse_than_the_price", None)
    assert "stays paused" in recovering.advice
    desk.score(range(90, 130), "Yes")
    await desk.restart()
    assert not await desk.tick(hours=1)
    status = await desk.status()
    assert status.forecasters[0].outlook != "worse_than_the_price"
    assert (status.next_at, status.forecasters[0].events_per_day) == (None, 0)


async def test_a_scan_leaves_out_an_event_that_the_autopilot_took_after_its_listing(desk):
    desk.gamma.markets = desk.gamma.markets[:2]
    scanner = ScanRunner(desk.runner.context, desk.database, desk.venues)
    plan = ScanOrder(model=MODEL, venues=["polymarket"]).plan(desk.settings)
    async with desk.database.writing() as tx:
        await scanner.open(tx, plan.job_id, plan.spec, OPERATOR)
        await jobs.start(tx, plan.job_id, "", StartJob(job_id=plan.job_id, spec=plan.spec), "b")
    scanning = asyncio.create_task(scanner.run(plan.job_id))
    async with asyncio.timeout(30):
        while not await desk.running():  # noqa: ASYNC110
            await asyncio.sleep(0.01)
        (first,) = await desk.running()
        await desk.switch_on()
        await desk.tick()
        await desk.end(first)
        await scanning
    assert sorted(each.market.ref for each in desk.asked) == ["polymarket:1", "polymarket:2"]


async def test_a_change_of_terms_buys_no_duel_early(desk):
    await desk.switch_on(budget_usd=2)
    await desk.end(await desk.tick(), usd=0.25)
    for budget_usd, wait_h in ((2, 3), (1, 6), (3, 2)):
        desk.at += timedelta(minutes=1)
        await desk.switch_on(budget_usd=budget_usd)
        assert not await desk.tick()
        assert (await desk.status()).next_at == desk.at.replace(hour=6 + wait_h, minute=0)
    desk.at += timedelta(hours=12)
    await desk.switch_on()
    await desk.end(await desk.tick(), usd=0.25)
    assert not await desk.tick()


@pytest.mark.parametrize(
    ("late", "budget_usd"),
    [({"category": "sport"}, 1), ({"budget_usd": "0.5"}, 0.5), ({"budget_usd": 2}, None)],
)
async def test_of_two_racing_orders_the_lower_budget_stands(desk, monkeypatch, late, budget_usd):
    monkeypatch.setattr(ordering, "start_job", lambda operator, database, plan: desk.start(plan))
    order = AutopilotOrder(**late)
    plan = await order.plan(desk.database, desk.settings, None)
    await desk.switch_on(budget_usd=1)
    starting = order.start(plan, None, desk.database, desk.settings, None)
    if budget_usd:
        await starting
    else:
        with pytest.raises(MeshError) as refusal:
            await starting
        assert refusal.value.code == AUTOPILOT_CHANGED
    status = await desk.status()
    assert (status.budget.usd, status.filters.category) == (budget_usd or 1, late.get("category"))


async def test_beside_a_model_the_formulas_run_only_if_asked(desk):
    async def free():
        return len([each for each in (await desk.status()).forecasters if not each.budget])

    for options, count in (({}, 0), ({"formulas": True}, 2), ({}, 2)):
        await desk.switch_on(**options)
        assert await free() == count
    async with desk.database.writing() as tx:
        as_released = "json_remove(spec, '$.formulas', '$.replaces', '$.order.formulas')"
        await tx.rows(f"UPDATE jobs SET spec = {as_released}")
    assert await free() == 0
    await desk.switch_on(model="baseline")
    assert await free() == 2


async def test_options_hold_until_others_are_given(desk):
    await desk.switch_on(budget_usd=1, category="sport")
    await desk.switch_on(category="")
    assert (desk.spec.budget.usd, desk.spec.filters.category) == (1, None)
    await desk.switch_on(reset=True)
    assert desk.spec.budget.usd == Decimal("2.5")
    await desk.switch_on(model="baseline")
    assert desk.spec.forecasters == []


@pytest.mark.parametrize(
    ("options", "complaint"),
    [
        ({"budget_usd": "5.01"}, r"over the daily cap of \$5.00"),
        ({"budget_tokens": 10**7}, "MESH_DAILY_BUDGET_TOKENS"),
        ({"budget_usd": 0}, "One event takes about"),
        ({"venues": ["kalshee"]}, "did you mean kalshi"),
        ({"keep_paying": ["openai"]}, r'no forecaster "openai".*"anthropic:priced \(quick\)"'),
        ({"asker": MANAGER}, "Only the operator"),
    ],
)
async def test_what_is_refused(desk, options, complaint):
    with pytest.raises(MeshError, match=complaint):
        await desk.switch_on(**options)
