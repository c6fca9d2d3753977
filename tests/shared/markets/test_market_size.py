from decimal import Decimal

import pytest

from shared.markets.file import file_market
from shared.markets.market import Market
from shared.markets.offline import example_market
from tests.support.kalshi import kalshi_market
from tests.support.manifold import manifold_market
from tests.support.venues import RAIN_LINK, gamma_market


@pytest.mark.parametrize(
    ("volume", "expected"),
    [("3686335059.291", Decimal("3686335059.29")), (None, None), ("lots", None), (-1, None)],
)
async def test_no_volume_however_large_or_odd_loses_the_market(product, find, volume, expected):
    product.gamma.markets = [gamma_market(volume=volume, liquidity="12.5")]
    market = await find(RAIN_LINK)
    assert (market.volume_usd, market.liquidity_usd) == (expected, 12.5)
    assert Market.model_validate_json(market.model_dump_json()) == market


async def test_delphis_liquidity_is_its_pool(product, find):
    product.delphi.add(address := "0x" + "c8" * 20, "Q?", ["Yes", "No"], [60, 80])
    market = await find(address)
    assert (market.liquidity_usd, market.volume_usd) == (100, None)


def test_a_market_stored_without_these_fields_loads():
    market = example_market()
    stored = market.model_dump_json(exclude={"liquidity_usd", "volume_usd", "play_money"})
    assert Market.model_validate_json(stored) == market


@pytest.mark.parametrize("typed", ["kalshi:KXRAIN-99-LIS", "manifold:rain1"])
async def test_a_shown_market_is_still_a_valid_file(product, find, tmp_path, typed):
    product.kalshi.add(kalshi_market())
    product.manifold.markets = [manifold_market()]
    market, path = await find(typed), tmp_path / "shown.json"
    path.write_text(market.model_dump_json())
    assert file_market(path).outcomes[0].cost_to_back == market.outcomes[0].cost_to_back
