"""Watches over a real store, on a market of three outcomes."""

from datetime import timedelta
from decimal import Decimal
from types import SimpleNamespace

import pytest

from agents.scheduler.watch_job import WatchRunner
from mesh.envelope import new_id
from mesh.errors import MeshError
from shared.clock import now, stamp
from shared.config.home import Home
from shared.config.settings import Settings
from shared.context import Context
from shared.duel.lineup import BASELINE_LINEUP
from shared.duel.model_answers import Ruling
from shared.duel.terms import frame
from shared.names import MANAGER, OPERATOR
from shared.services.jobs.watches import WatchOrder, watches_on, watchlist
from shared.store import duels
from shared.store.database import Database
from tests.shared.duel import test_advice
from tests.shared.duel.test_assessment import PROVEN, UNPROVEN, WORDS

CUP = test_advice.CUP.model_copy(update={"venue": "polymarket"})


class Desk:
    def __init__(self, home, database):
        async def find(typed):
            return CUP

        self.database, self.venues = database, SimpleNamespace(find=find)
        context = Context(home, Settings(mesh_watch_every_s=0.1), None)
        self.watching = WatchRunner(context, database, self.venues)

    async def watch(self, asker=OPERATOR, **terms):
        order = WatchOrder(market_id=CUP.ref, **terms)
        plan = await order.plan(self.database, self.venues, Settings())
        async with self.database.writing() as tx:
            return (await self.watching.open(tx, plan.job_id, plan.spec, asker)).job_id

    async def listed(self):
        async with self.database.reading() as tx:
            return await watchlist(tx)

    async def check(self, job_id):
        """Return the request for the duel that the watch would buy, if any."""
        async with self.database.writing() as tx:
            return await self.watching._review(tx, job_id, CUP)

    async def debate(self, job_id, chance=None, trust=UNPROVEN, quote=CUP):
        """Check a watch whose next duel is due, and end that duel. With no chance, it fails."""
        async with self.database.writing() as tx:
            await tx.rows("UPDATE watches SET watch = json_set(watch, '$.debated_at', ?)", LONG_AGO)
            request = await self.watching._review(tx, job_id, quote)
            duel = duels.Duel(
                **request.model_dump(include={"duel_id", "market", "turns"}),
                models=BASELINE_LINEUP,
                request_id=new_id(),
                market_id=CUP.ref,
                framing=frame(CUP, request.choice),
                asked_at=now(),
                started_at=now(),
            )
            await duels.add(tx, duel)
            if chance:
                advice = test_advice.assessed(CUP, request.choice, chance, trust=trust)
                ruling = Ruling(**WORDS, probability=chance)
                await duels.add_verdict(tx, duel, ruling, now(), advice, CUP)
            await duels.end(tx, duel, "done" if chance else "failed")
        return request


LONG_AGO = "2020-01-01T00:00:00Z"


@pytest.fixture
async def desk(tmp_path):
    async with Database.open(tmp_path / "data.db") as database:
        yield Desk(Home(tmp_path), database)


async def test_each_outcome_has_a_watch_of_its_own(desk):
    lions = await desk.watch()
    assert await desk.watch(move=0.1) == lions
    tigers = await desk.watch(champion_outcome="tigers")
    assert await desk.watch(champion_outcome="TIGERS ", move=0.2) == tigers
    listed = [(each.outcome, float(each.move)) for each in (await desk.listed()).watches]
    assert listed == [("Lions", 0.1), ("Tigers", 0.2)]
    with pytest.raises(MeshError, match="watches on Lions and Tigers; name the outcome"):
        await desk.watch(move=0.3)

    assert await watches_on(desk.database, desk.venues, CUP.ref, "tigers") == [tigers]
    assert await watches_on(desk.database, desk.venues, "a link") == [lions, tigers]
    with pytest.raises(MeshError, match="That outcome is not being watched"):
        await watches_on(desk.database, desk.venues, CUP.ref, "Bears")


@pytest.mark.parametrize(
    ("hours_ago", "terms", "buys"),
    [
        (0.1, {}, False),
        (23, {}, False),
        (25, {}, True),
        (3, {"every_s": 7200}, True),
        (0.1, {"champion_outcome": "Tigers"}, True),
        (0.1, {"model": "local:other"}, True),
        (0.1, {"note": "Their striker is fit."}, True),
    ],
)
async def test_a_new_watch_takes_a_recent_duel_that_it_would_repeat(desk, hours_ago, terms, buys):
    earlier = await desk.debate(await desk.watch(), 0.6)
    async with desk.database.writing() as tx:
        await tx.rows("DELETE FROM watches")
        await tx.rows("UPDATE duels SET started_at = ?", stamp(now() - timedelta(hours=hours_ago)))
    job_id = await desk.watch(**terms)
    assert bool(await desk.check(job_id)) == buys
    (line,) = (await desk.listed()).watches
    assert (line.duel_id == earlier.duel_id) != buys


async def test_the_traders_forecast_and_note_reach_one_verdict(desk):
    with pytest.raises(MeshError, match="Name the outcome that your own forecast is for"):
        await desk.watch(mine=0.55)
    job_id = await desk.watch(champion_outcome="Tigers", mine=0.55, note="Their striker is fit.")
    await desk.watch(every_s=7200)
    asked = [await desk.debate(job_id, chance) for chance in (None, 0.1, 0.1)]
    told = [(0.55, "Their striker is fit.")] * 2 + [(None, None)]
    assert [(request.mine, request.note) for request in asked] == told
    with pytest.raises(MeshError, match="Only the operator"):
        await desk.watch(MANAGER, champion_outcome="Tigers", note="He is not.")
    with pytest.raises(MeshError, match="their own forecast"):
        await desk.watch(MANAGER, champion_outcome="Tigers", mine=0.9)

    (alert,) = (await desk.listed()).alerts
    assert alert.message.startswith(
        'Worth a look at No on Tigers ("Q?"). The duel gives No on Tigers a 90% chance, '
        "and the market charges 66"
    )
    assert (alert.action, alert.position, alert.outcome) == ("look", "moderate NO", "No on Tigers")


async def test_a_watch_alerts_once_when_a_look_becomes_a_buy_at_the_same_position(desk):
    job_id = await desk.watch(champion_outcome="Lions")
    for trust in (UNPROVEN, UNPROVEN, PROVEN, PROVEN):
        await desk.debate(job_id, 0.57, trust)
    await desk.check(job_id)
    alerts = sorted((await desk.listed()).alerts, key=lambda alert: alert.stake_usd)
    assert [(alert.action, alert.position, alert.stake_usd) for alert in alerts] == [
        ("look", "moderate YES", 0),
        ("buy", "moderate YES", 20),
    ]
    assert alerts[1].message.startswith("Buy Lions: $20.00 at up to ")


async def test_advice_that_follows_a_fall_opens_with_the_fall(desk):
    job_id = await desk.watch(champion_outcome="Lions")
    lions, *others = CUP.outcomes
    higher = lions.model_copy(update={"price": lions.price + Decimal("0.17")})
    await desk.debate(job_id, 0.45, quote=CUP.model_copy(update={"outcomes": [higher, *others]}))
    await desk.debate(job_id, 0.62)
    await desk.check(job_id)
    (alert,) = (await desk.listed()).alerts
    fall = f"Lions fell from {higher.price * 100:.0f} to {lions.price * 100:.0f} cents in "
    assert alert.message.startswith(fall)
    assert ". Worth a look" in alert.message
