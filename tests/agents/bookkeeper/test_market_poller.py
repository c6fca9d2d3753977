"""The follower against a real store and the venues' stand-ins, one round at a time."""

import sqlite3
from contextlib import asynccontextmanager, closing
from datetime import timedelta
from importlib.resources import files

import pytest

from agents.bookkeeper import results
from agents.bookkeeper.market_poller import MarketPoller
from mesh.node import Node
from shared.clock import now, stamp
from shared.config.home import Home
from shared.config.settings import Settings
from shared.context import Context
from shared.markets.venues import Venues
from shared.protocol import CATALOGUE
from shared.store import followed_markets, paper_bets, record
from shared.store.database import Database
from shared.store.schema import migrate
from shared.venues.manifold import client as manifold
from shared.venues.polymarket.records import binary
from tests.support.kalshi import kalshi_market
from tests.support.manifold import manifold_choice
from tests.support.record import Scribe
from tests.support.server import Reply
from tests.support.venues import gamma_market


class Bench:
    def __init__(self, gamma, database, venues, poller):
        self.gamma, self.database, self.venues, self.poller = gamma, database, venues, poller

    async def follow(self, *days_left):
        async with self.database.writing() as tx:
            for days in days_left:
                end = stamp(now() + timedelta(days=days))
                row = gamma_market(id=str(len(self.gamma.markets) + 1), endDate=end)
                self.gamma.markets.append(row)
                await followed_markets.follow(tx, binary(row), {})

    async def after(self, **time):
        """Lets time pass, and gives the ids that one round then asks for."""
        shift = f"-{timedelta(**time).total_seconds()} seconds"
        async with self.database.writing() as tx:
            for column in ("checked_at", "closed_seen_at", "ended_seen_at"):
                earlier = f"strftime('%Y-%m-%dT%H:%M:%fZ', {column}, ?)"
                await tx.rows(f"UPDATE followed_markets SET {column} = {earlier}", shift)
        self.gamma.requests.clear()
        await self.poller.poll_once("polymarket")
        return {int(id) for request in self.gamma.requests for id in request.all("id")}

    async def result(self):
        async with self.database.reading() as tx:
            latest = await record.latest_resolution(tx, "polymarket:1")
        return latest and (latest.revision, latest.result, latest.winner)


@asynccontextmanager
async def open_bench(product):
    scribe = Scribe(product.home)
    urls = {name.lower(): url for name, url in product.env.items() if name.endswith("_URL")}
    known = {name: url for name, url in urls.items() if name in Settings.model_fields}
    settings = Settings(**known, kalshi_requests_per_s=1000)
    node = Node(scribe.keys["bookkeeper"], scribe.roster, CATALOGUE, lambda: None)
    context = Context(Home(product.home), settings, node)
    async with Database.open(scribe.path) as database, Venues.open(settings) as venues:
        yield Bench(product.gamma, database, venues, MarketPoller(context, database, venues))


@pytest.fixture
async def bench(product, monkeypatch):
    monkeypatch.setattr(manifold, "PER_S", 1000)
    product.gamma.markets = []
    async with open_bench(product) as bench:
        yield bench


async def test_two_thousand_markets_take_forty_requests_and_a_pause_is_kept(bench):
    await bench.follow(*[1] * 2000)
    assert (len(await bench.after(minutes=10)), len(bench.gamma.requests)) == (2000, 40)
    bench.gamma.upcoming = [Reply({}, 429, {"retry-after": "60"})]
    await bench.after(minutes=10)
    assert len(bench.gamma.requests) == 1
    assert await bench.after(seconds=1) == set()


async def test_far_off_markets_are_read_less_often(bench):
    await bench.follow(1, 10, 300)
    assert await bench.after(minutes=10) == {1, 2, 3}
    assert await bench.after(minutes=10) == {1}
    assert await bench.after(minutes=50) == {1, 2}
    assert await bench.after(hours=5) == {1, 2, 3}


async def test_a_market_checked_in_the_future_is_due(bench):
    await bench.follow(300)
    await bench.after(minutes=10)
    async with bench.database.writing() as tx:
        await tx.rows("UPDATE followed_markets SET checked_at = '2099-01-01T00:00:00.000Z'")
    assert await bench.after(seconds=1) == {1}


async def test_a_result_is_read_again_for_thirty_days_after_it_last_changed(bench):
    await bench.follow(1)
    bench.gamma.markets[0] |= {"closed": True, "outcomePrices": [1, 0]}
    await bench.after(minutes=10)
    assert (await bench.after(days=29), await bench.result()) == ({1}, (0, "resolved", "Yes"))
    bench.gamma.markets[0]["outcomePrices"] = [0, 1]
    assert (await bench.after(days=2), await bench.result()) == ({1}, (1, "resolved", "No"))
    assert [await bench.after(days=days) for days in (29, 2, 2)] == [{1}, {1}, set()]


async def test_an_old_copy_of_a_paid_market_takes_no_result_back(bench):
    await bench.follow(1)
    for is_closed in (True, False):
        bench.gamma.markets[0] |= {"closed": is_closed, "outcomePrices": [1, 0]}
        assert (await bench.after(minutes=10), await bench.result()) == (
            {1},
            (0, "resolved", "Yes"),
        )


async def test_a_store_of_version_5_gets_back_no_stake_that_the_venue_kept(product):
    """It had given up on this market, and returned the stake."""
    market = binary(gamma_market()).model_dump_json()
    with closing(sqlite3.connect(product.home / "data.db")) as db, db:
        for step in sorted(files("shared.store").joinpath("migrations").iterdir())[:5]:
            db.executescript(step.read_text("utf-8"))
        required = (
            "SELECT name FROM pragma_table_info('duels') WHERE \"notnull\" AND dflt_value IS NULL"
        )
        duel = {name: "0" for (name,) in db.execute(required)}
        duel |= {"market_id": "polymarket:1", "market": market, "status": "done"}
        db.execute(
            f"INSERT INTO duels ({','.join(duel)}) VALUES ({','.join('?' * len(duel))})",
            [*duel.values()],
        )
        db.executescript(
            """
            INSERT INTO record VALUES (1, 'resolution', 'polymarket:1', NULL, 'ab', x'00', CAST(
                printf('%96s{"payload":{"market_id":"polymarket:1","result":"unreadable"}}', '')
                AS BLOB));
            INSERT INTO resolutions VALUES ('polymarket:1', 1, 'unreadable', NULL, NULL, 0);
            INSERT INTO positions VALUES ('0', 'shadow', 'polymarket:1', 'e', 'Yes', 1,
                10000000, 20000000, 10000000, 'void', 'the order book', '2026-01-01T00:00:00Z');
            PRAGMA user_version = 5
            """
        )
    migrate(product.home / "data.db")
    product.gamma.markets = [gamma_market(closed=True, outcomePrices=[0, 1])]
    async with open_bench(product) as bench:
        await bench.after(seconds=1)
        assert await bench.result() == (1, "resolved", "No")
        async with bench.database.reading() as tx:
            assert (await paper_bets.totals(tx, "shadow")).realised_usd == -10


async def test_an_overdue_forecast_stands_at_the_last_price_it_could_be_sold_at(product, bench):
    with Scribe(product.home) as scribe:
        scribe.forecast("polymarket:1", 0.9)
    await bench.follow(1)

    async def worth_after(**changes):
        bench.gamma.markets[0] |= changes
        await bench.after(minutes=10)
        async with bench.database.reading() as tx:
            (call,) = await tx.rows(record.CALLS)
        return call["backed_worth"], call["opposed_worth"]

    sinking = {"outcomePrices": [0.1, 0.9], "bestBid": 0.09, "bestAsk": 0.11}
    assert await worth_after(**sinking) == (0.09, 0.89)
    assert await worth_after(bestBid=None) == (0, 0.89)
    assert await worth_after(closed=True, umaResolutionStatus="disputed") == (0, 0.89)
    assert await worth_after(umaResolutionStatus="resolved", outcomePrices=[1, 0]) == (1, 0)
    assert await worth_after(outcomePrices=[0.64, 0.36]) == pytest.approx((0.64, 0.36))


def polymarket_event(product, is_exclusive):
    """Give an event's id, its rows, and the changes that make one win, lose or be unreadable."""
    rows = [gamma_market(id=str(n), groupItemTitle=name) for n, name in enumerate("ABC", 1)]
    product.gamma.markets = rows
    product.gamma.events = [{"id": "9", "title": "Who?", "negRisk": is_exclusive, "markets": rows}]
    won, lost = ({"closed": True, "outcomePrices": prices} for prices in ([1, 0], [0, 1]))
    return "polymarket:event/9", rows, won, lost, {"bestBid": 7}


def kalshi_event(product, is_exclusive):
    rows = [kalshi_market(f"KXRAIN-99-{name}") for name in "ABC"]
    product.kalshi.add(*rows, mutually_exclusive=is_exclusive)
    won, lost = ({"status": "finalized", "result": result} for result in ("yes", "no"))
    return "kalshi:event/KXRAIN-99", rows, won, lost, {"yes_bid_dollars": "7"}


def manifold_event(product, is_exclusive):
    product.manifold.markets = [manifold_choice(dict.fromkeys("ABC", 1 / 3), is_exclusive)]
    rows = product.manifold.markets[0]["answers"]
    return "manifold:city1", rows, {"resolution": "YES"}, {"resolution": "NO"}, {"probability": 7}


async def forecast_all(product, bench, ref):
    """Forecast each outcome. Give a call that polls, and gives the result, payouts and trouble."""
    market = await bench.venues.named(ref)
    with Scribe(product.home) as scribe:
        for name in "ABC":
            scribe.forecast(ref, 0.9, outcome=name)
    async with bench.database.writing() as tx:
        await followed_markets.follow(tx, market, results.ids_of(market, "ABC"))

    async def poll():
        async with bench.database.writing() as tx:
            await tx.rows("UPDATE followed_markets SET checked_at = '2020-01-01T00:00:00.000Z'")
        await bench.poller.poll_once(market.venue)
        async with bench.database.reading() as tx:
            latest = await record.latest_resolution(tx, ref)
            is_told = ref in await record.unreadable_markets(tx)
        paid = {name: each.per_share for name, each in latest.payouts.items()} if latest else {}
        return latest and latest.result, paid, is_told

    return poll


@pytest.mark.parametrize("event", [polymarket_event, kalshi_event, manifold_event])
async def test_an_unreadable_contract_holds_up_only_its_own_forecast(product, bench, event):
    ref, (a, b, c), won, lost, broken = event(product, is_exclusive=False)
    poll, sound = await forecast_all(product, bench, ref), {key: c[key] for key in broken}
    c |= broken
    assert await poll() == (None, {}, True)
    a |= won
    assert await poll() == ("pending", {"a": 1}, True)
    b |= lost
    assert await poll() == ("pending", {"a": 1, "b": 0}, True)
    c |= sound | won
    assert await poll() == ("resolved", {"a": 1, "b": 0, "c": 1}, False)
    c |= broken
    assert await poll() == ("resolved", {"a": 1, "b": 0, "c": 1}, True)


@pytest.mark.parametrize("event", [polymarket_event, kalshi_event])
async def test_a_sole_winner_settles_an_unreadable_rival_and_can_be_corrected(
    product, bench, event
):
    ref, (a, b, c), won, lost, broken = event(product, is_exclusive=True)
    poll = await forecast_all(product, bench, ref)
    c |= broken
    a |= lost
    b |= lost
    assert await poll() == ("pending", {"a": 0, "b": 0}, True)
    a |= won
    assert await poll() == ("resolved", {"a": 1, "b": 0, "c": 0}, False)
    a |= lost | broken
    b |= won
    assert await poll() == ("resolved", {"a": 0, "b": 1, "c": 0}, False)


async def test_a_question_with_an_unreadable_answer_is_read_once_it_has_a_winner(product, bench):
    ref, (_, _, c), *_, broken = manifold_event(product, is_exclusive=True)
    poll = await forecast_all(product, bench, ref)
    product.manifold.markets[0]["answers"].append(c | broken | {"id": "late", "text": "D"})
    assert await poll() == (None, {}, True)
    product.manifold.markets[0] |= {"isResolved": True, "resolution": "a0"}
    assert await poll() == ("resolved", {"a": 1, "b": 0, "c": 0}, False)
