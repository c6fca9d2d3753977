import asyncio
from decimal import Decimal

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from mesh.errors import MeshError
from shared.markets.costs import order_book_cost
from shared.markets.links import read_link
from shared.markets.order_books import MarketMaker, OrderBook
from shared.markets.venues import CLIENTS
from shared.money import MICRO

CENT = Decimal("0.01")
chances = st.decimals("0.01", "0.99", places=3)
amounts = st.decimals("0.10", "5000", places=2)
rates = st.decimals("0", "0.14", places=3)
slugs = st.from_regex(r"[a-z0-9][a-z0-9-]{0,30}", fullmatch=True)


@given(chances, rates)
def test_a_fee_is_never_negative_and_is_the_same_on_both_sides(ask, rate):
    fee = order_book_cost(ask, rate) - ask
    assert fee == order_book_cost(1 - ask, rate) - (1 - ask)
    assert 0 <= fee <= rate / 4


@given(st.lists(st.tuples(chances, amounts), max_size=6), rates, amounts, chances)
def test_a_rounded_fee_stays_in_budget_and_within_a_cent_of_the_limit(asks, rate, budget, limit):
    fill = OrderBook(asks, rate, fee_step=CENT).buy(budget, limit)
    assert 0 <= fill.cost <= min(budget, fill.payout * limit + CENT + 2 * MICRO)
    assert fill.payout <= OrderBook(asks, rate).buy(budget, limit).payout


@given(chances, st.integers(1, 1000), rates)
def test_the_fee_on_an_order_is_the_formula_rounded_up_to_a_cent(ask, count, rate):
    fill = OrderBook([(ask, Decimal(count))], rate, fee_step=CENT).buy(Decimal(2000), Decimal(2))
    fee = fill.cost - ask * count
    assert fee % CENT == 0
    assert 0 <= fee - rate * count * ask * (1 - ask) < CENT


@given(amounts, amounts, chances, amounts, chances)
def test_the_makers_fill_follows_manifolds_formula_and_stops_at_the_limit(y, n, p, budget, limit):
    maker = MarketMaker(y, n, p)
    fill = maker.buy(budget, limit)
    assert 0 <= fill.cost <= min(budget, fill.payout * limit + 2 * MICRO)
    assert fill.cost >= fill.payout * maker.probability
    y, n, p, stake = map(float, (y, n, p, fill.cost))
    shares = y + stake - (y**p * n ** (1 - p) / (n + stake) ** (1 - p)) ** (1 / p)
    rounding = float(2 * MICRO / maker.probability)
    assert float(fill.payout) == pytest.approx(shares, abs=rounding)


@given(slugs, slugs, slugs)
def test_the_decoration_in_a_link_does_not_change_its_id(first, second, id):
    for link in (
        f"kalshi.com/markets/{first}/{second}/{id}",
        f"kalshi.com/markets/{id}/about.{second}",
        f"kalshi.com/zh-CN/markets/{first}/{second}/other?op_market_ticker={id}",
        f"manifold.markets/User{first}/{id}?r={second}",
        f"manifold.markets/embed/{first}/{id}",
    ):
        parts = read_link(link)
        assert CLIENTS[parts.venue].id_in(None, parts).lower() == id


@settings(max_examples=60, suppress_health_check=list(HealthCheck))
@given(
    st.sampled_from(
        ["https://kalshi.com/markets/", "manifold.markets/ana/", "kalshi:", "manifold:"]
    ),
    st.text("aZ0-_./?#%:[\\\x00\u00df", max_size=12),
)
def test_any_link_is_refused_cleanly_and_stays_on_the_apis_paths(product, find, start, rest):
    with pytest.raises(MeshError):
        asyncio.run(find(start + rest))
    allowed = [f"/trade-api/v2/{kind}" for kind in ("markets/", "events", "historical/markets/")]
    for request in product.kalshi.requests + product.manifold.requests:
        assert request.path.startswith((*allowed, "/v0/market/", "/v0/slug/"))
