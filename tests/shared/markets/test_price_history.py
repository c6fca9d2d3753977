from datetime import timedelta
from decimal import Decimal

import pytest

from mesh.errors import MeshError
from shared.clock import now
from tests.support.kalshi import kalshi_market
from tests.support.manifold import manifold_choice, manifold_market
from tests.support.server import Reply
from tests.support.venues import RAIN_LINK, gamma_market

SINCE = (now() - timedelta(days=30)).replace(microsecond=0)
START = int(SINCE.timestamp())


def after(seconds, price):
    return SINCE + timedelta(seconds=seconds), Decimal(price)


def bet(seconds, probability, **changes):
    placed = {"id": f"b{seconds}", "createdTime": (START + seconds) * 1000}
    return placed | {"probAfter": probability} | changes


@pytest.fixture
def history(venues):
    async def history(typed, index):
        market = await venues.find(typed)
        return await venues.history(market, market.outcomes[index], SINCE)

    return history


async def test_polymarket_gives_the_outcomes_own_token_oldest_first(product, history):
    samples = [(20, 0.6), (10, 0.55), (-10, 0.1)]
    product.gamma.histories["22"] = [{"t": START + at, "p": price} for at, price in samples]
    assert await history(RAIN_LINK, 1) == [after(10, "0.55"), after(20, "0.6")]
    product.gamma.histories["22"] = [{"t": START, "p": 55}]
    with pytest.raises(MeshError, match="cannot be read"):
        await history(RAIN_LINK, 1)


async def test_a_version_2_market_is_read_by_position_id_from_the_data_api(
    product, venues, history
):
    product.gamma.markets = [gamma_market(version="v2", positionIds=["71", "72"])]
    product.gamma.books["72"] = [(0.6, 5)]
    market = await venues.find(RAIN_LINK)
    assert (await venues.depth(market, market.outcomes[0], False)).name == "the order book"
    points = [{"timestamp": START + 10, "price": 0.55, "resolution_seconds": 1800}]
    data = Reply({"data": points, "pagination": {"has_more": False, "next_cursor": None}})
    for from_clob in (Reply({"history": []}), Reply({}, 410)):
        product.gamma.upcoming = [Reply(product.gamma.markets[0]), from_clob, data]
        assert await history(RAIN_LINK, 1) == [after(10, "0.55")]
        asked = product.gamma.requests[-1]
        assert (asked.path, asked.query) == (
            "/v2/prices-history",
            {"token_id": "72", "interval": "1m"},
        )


async def test_kalshi_candles_are_priced_as_its_markets_are(product, history):
    product.kalshi.add(kalshi_market())
    closes = [("0.30", "0.34", None), ("0", "1", None), ("0", "1", "0.2")]
    product.kalshi.candles["KXRAIN-99-LIS"] = [
        {
            "end_period_ts": START + 3600 * hour,
            "yes_bid": {"close_dollars": bid},
            "yes_ask": {"close_dollars": ask},
            "price": {"close_dollars": None, "previous_dollars": last},
        }
        for hour, (bid, ask, last) in enumerate(closes)
    ]
    assert await history("kalshi:KXRAIN-99-LIS", 1) == [after(0, "0.68"), after(7200, "0.8")]
    assert product.kalshi.requests[-1].query["period_interval"] == "60"


async def test_manifold_bets_are_paged_and_thinned_keeping_both_ends(product, history):
    product.manifold.markets = [manifold_market()]
    product.manifold.bets = [bet(second, second / 10_000) for second in range(1, 2501)]
    points = await history("manifold:rain1", 1)
    assert (points[0], points[-1]) == (after(1, "0.9999"), after(2500, "0.75"))
    assert (len(points), points) == (200, sorted(points))


async def test_a_manifold_answer_has_only_its_own_bets(product, history):
    product.manifold.markets = [manifold_choice({"Lisbon": 0.5, "Porto": 0.5})]
    product.manifold.bets = [bet(1, 0.7, answerId="a0"), bet(2, 0.3, answerId="a1")]
    assert await history("manifold:city1", 1) == [after(2, "0.3")]


async def test_delphi_and_markets_with_no_venue_have_none(product, history):
    product.delphi.add(address := "0x" + "c8" * 20, "Q?", ["Yes", "No"], [1, 1])
    assert await history(address, 0) == await history("example", 0) == []
