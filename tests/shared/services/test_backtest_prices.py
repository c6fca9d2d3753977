from decimal import Decimal
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shared.config.settings import Settings
from shared.markets.price_scale import PriceScale
from shared.services.jobs.backtests.order import BacktestOptions, estimate
from shared.services.jobs.backtests.rows import parse_dataset

SPELLINGS = ["{}", "{}.0", "{},00", "{:.2E}", "{}¢", "{} cents", "{}%", "${}"]


@given(st.lists(st.integers(0, 100), max_size=6), st.sampled_from(SPELLINGS))
def test_a_column_of_cents_is_read_rightly_or_not_at_all(cents, spelling):
    cents = [35, 1, *cents]
    column = [spelling.format(each) for each in cents]
    scale = PriceScale.of(column)
    for written, meant in zip(column, cents, strict=True):
        if spelling == "${}" and meant:
            with pytest.raises(ValueError, match="cents"):
                scale.read(written)
        else:
            assert scale.read(written) == Decimal(meant) / 100


@pytest.mark.parametrize(("model", "in_dollars"), [("openai:unheard-of", True), ("local:a", False)])
def test_the_estimate_is_in_dollars_wherever_the_dollar_budget_binds(model, in_dollars):
    text = "question,price,date,outcome,resolution_date\nRain?,0.3,2026-01-01,no,2026-02-01"
    setup = BacktestOptions(model=model).settled(Settings())
    likely = estimate(parse_dataset(Path("rows.csv"), text).rows, setup, Settings())
    assert bool(likely.cost_usd) == in_dollars
