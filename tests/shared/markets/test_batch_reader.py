"""Following many markets without flooding a venue."""

import asyncio
import time

import pytest

from mesh.errors import MeshError
from shared.rate_limit import RateLimiter
from shared.venues.kalshi.records import Event, EventReader
from shared.venues.polymarket import client as polymarket
from shared.venues.polymarket.records import binary
from tests.support.kalshi import kalshi_market
from tests.support.manifold import manifold_choice, manifold_market
from tests.support.server import Reply
from tests.support.venues import RAIN_LINK, gamma_market


def follow(product, count):
    versions = ["v1", "v2"]
    product.gamma.markets = [gamma_market(id=str(n), version=versions[n % 2]) for n in range(count)]
    return [binary(row) for row in product.gamma.markets]


async def test_two_thousand_markets_take_a_request_for_each_fifty(product, venues):
    markets = follow(product, 2000)
    product.gamma.markets[7] |= {"closed": True, "outcomePrices": [1, 0]}
    del product.gamma.markets[9]
    quotes = await venues.requote_many(markets)
    assert quotes.pop("polymarket:7").resolution == "Yes"
    assert "no market 9" in str(quotes.pop("polymarket:9"))
    assert (len(quotes), {each.status for each in quotes.values()}) == (1998, {"open"})
    assert len(product.gamma.requests) == 40 + 2


async def test_a_batch_that_is_refused_is_read_one_by_one(product, venues):
    markets = follow(product, 3)
    product.gamma.upcoming = [Reply({"error": "invalid id"}, 400)]
    assert [each.status for each in (await venues.requote_many(markets)).values()] == ["open"] * 3


async def test_a_venue_that_asks_for_a_pause_is_sent_nothing_more(product, venues):
    product.manifold.markets = [manifold_market()]
    markets = [*follow(product, 2000), await venues.find("manifold:rain1")]
    product.gamma.upcoming = [Reply({}, 429, {"retry-after": "60"})]
    for _ in range(2):
        quotes = await venues.requote_many(markets)
        assert quotes.pop("manifold:rain1").status == "open"
        assert sum("HTTP 429" in str(each) for each in quotes.values()) == 2000
    with pytest.raises(MeshError, match=r"try again in \d+ s"):
        await venues.find(RAIN_LINK)
    assert len(product.gamma.requests) == 1


async def test_a_pause_outlives_the_job_that_was_asked_for_it(product, find):
    """The quant opens the venues for each job, and MCP for each call."""
    product.gamma.upcoming = [Reply({}, 429, {"retry-after": "60"})]
    for _ in range(3):
        with pytest.raises(MeshError, match=r"try again in \d+ s"):
            await find(RAIN_LINK)
    assert len(product.gamma.requests) == 1


async def test_a_429_that_names_no_wait_is_backed_away_from(product, venues):
    product.kalshi.upcoming = [Reply({"error": "too many requests"}, 429)] * 9
    for _ in range(2):
        with pytest.raises(MeshError, match="HTTP 429"):
            await venues.find("kalshi:KXRAIN")
    assert len(product.kalshi.requests) == 4


async def test_a_venue_that_keeps_failing_is_not_asked_about_every_market(product, venues):
    product.manifold.markets = [manifold_market()]
    market = await venues.find("manifold:rain1")
    product.manifold.upcoming = [Reply(b"<html>")] * 200
    markets = [market.model_copy(update={"id": f"m{n}"}) for n in range(200)]
    quotes = await venues.requote_many(markets)
    assert sum("did not answer with JSON" in str(each) for each in quotes.values()) == 200
    assert len(product.manifold.requests) < 10


async def test_kalshi_is_asked_for_fifty_events_at_once_and_for_each_fee_once(product, venues):
    rows = [kalshi_market(f"KXRAIN-{n}-LIS") for n in range(120)]
    for row in rows:
        product.kalshi.add(row)
    markets = [EventReader(Event(event_ticker=row["event_ticker"])).binary(row) for row in rows]
    quotes = await venues.requote_many(markets)
    assert [float(each.fee_rate) for each in quotes.values()] == [0.07] * 120
    assert len(product.kalshi.requests) == 3 + 1


async def test_a_batch_reads_what_a_look_up_does_on_every_venue(product, venues):
    parts = [gamma_market(groupItemTitle=name) for name in "AB"]
    product.gamma.events = [{"id": "9", "title": "Who?", "negRisk": True, "markets": parts}]
    product.kalshi.add(kalshi_market(), kalshi_market("KXRAIN-99-POR"), mutually_exclusive=True)
    product.manifold.markets = [manifold_choice({"A": 0.5, "B": 0.5}, exclusive=False)]
    product.delphi.add(address := "0x" + "c8" * 20, "Q?", ["Yes", "No"], [1, 2])
    typed = ["polymarket:1", "polymarket:event/9", "kalshi:KXRAIN-99", "kalshi:KXRAIN-99-POR"]
    typed += ["manifold:city1/a0", "manifold:city1/a1", address, "example"]
    markets = [await venues.find(each) for each in typed]
    product.manifold.requests.clear()
    quotes = await venues.requote_many(markets)
    for market in markets:
        assert quotes[market.ref].model_copy(update={"fetched_at": market.fetched_at}) == market
    assert len(product.manifold.requests) == 1


async def test_tasks_share_one_pace_and_one_pause():
    pace, began = RateLimiter(per_s=100), time.monotonic()
    pace.pause(0.1, "It asked")
    assert all(await asyncio.gather(*(pace.take_turn(patience_s=1) for _ in range(25))))
    assert time.monotonic() - began >= 0.1 + 20 / 100


async def test_a_burst_goes_at_once_and_the_next_request_waits():
    pace = RateLimiter(per_s=0.001, burst=polymarket.BURST)
    assert all([await pace.take_turn(patience_s=1) for _ in range(polymarket.BURST)])
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(pace.take_turn(patience_s=1), 0.05)
    assert polymarket.BURST + 10 * polymarket.PER_S < 300, "Polymarket's limit for ten seconds"
