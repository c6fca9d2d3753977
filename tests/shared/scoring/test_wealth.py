import math
from dataclasses import replace
from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from shared.scoring.events import NEVER, Call
from shared.scoring.trust import Bar, Trust
from shared.scoring.trust_fit import fit_trust, passes_and_falls
from tests.support import worlds
from tests.support.judges import forecastbench
from tests.support.real_forecasts import set_ups
from tests.support.worlds import LAST_DAY, WORLDS, first, proven_after, runs, skilled

PRICES = np.linspace(0.1, 0.9, 81)
ANY_TIME = Bar(markets=1)


def call(number, happened=1, probability=0.7, **changes):
    """At 50 cents, where either side costs 52. It is made at `number`, and ends a moment later."""
    name, end = f"m{number}", number + 0.5
    figures = (number, end, probability, 0.5, 0.52, 0.52, end, happened, 1 - happened)
    return Call(name, name, (), *figures)._replace(**changes)


def trust_in(*calls, bar=ANY_TIME, now=LAST_DAY):
    return fit_trust(calls, bar, now)


def test_the_worked_example_in_the_docs():
    beliefs = [1 / (1 + (3 / 7) ** weight) for weight in (0.1, 0.2, 0.4, 0.7, 1)]
    stake = sum((belief - 0.52) / 0.48 for belief in beliefs) / 5
    won, lost = trust_in(call(0)).wealth, trust_in(call(0, happened=0)).wealth
    assert (won, lost) == pytest.approx((1 + stake * (1 / 0.52 - 1), 1 - stake))
    assert (round(won, 3), round(lost, 3)) == (1.151, 0.837)
    assert trust_in(call(0, happened=0, probability=0.3)).wealth == pytest.approx(won)


def test_four_lucky_ladders_are_four_events():
    rungs = [
        call(0, probability=0.95, contract=f"m{rung}", event=f"ladder {rung // 30}")
        for rung in range(120)
    ]
    trust, alone = trust_in(*rungs), trust_in(*(call(n, probability=0.95) for n in range(4)))
    assert (trust.counted, trust.status) == (4, "unproven")
    assert (trust.wealth, trust.weight) == pytest.approx((alone.wealth, alone.weight))


def test_an_early_result_waits_and_an_overdue_market_stands_at_its_selling_price():
    early, running = call(0, ends_at=100), call(1, ends_at=100, settled_at=NEVER)
    trust = trust_in(early, running, now=99)
    assert (trust.counted, trust.waiting, trust.open, trust.wealth) == (0, 1, 1, 1)
    sinking = running._replace(backed_worth=0.13, opposed_worth=0.85)
    trust = trust_in(sinking, now=100)
    assert (trust.counted, trust.overdue, trust.weight) == (1, 1, 0)
    assert 1 - trust.wealth == pytest.approx(0.75 * (1 - trust_in(call(0, happened=0)).wealth))


@pytest.mark.parametrize(
    "flaw",
    [
        {"ends_at": None},
        {"ends_at": -1},
        {"price": None},
        {"cost_to_back": None, "cost_to_oppose": None},
        {"backed_worth": None, "opposed_worth": None},
    ],
    ids=["no end", "an end in the past", "no price", "not tradable", "stake returned"],
)
def test_what_earns_nothing(flaw):
    assert trust_in(call(0, **flaw)) == Trust(bar=ANY_TIME)


def test_it_takes_both_the_wealth_and_the_events_and_each_forecaster_raises_the_bar():
    right = [call(number) for number in range(100)]
    assert trust_in(*right, bar=Bar()).is_proven
    assert trust_in(*right, bar=Bar()).weight == pytest.approx(0.5)
    assert trust_in(*right[:99], bar=Bar()).shortfall.endswith("; 99 of 100 events counted")
    assert trust_in(*right[:16]).is_proven
    assert trust_in(*right[:16], bar=ANY_TIME.among(2)).shortfall.endswith("and needs $40")


def test_trust_is_suspended_under_a_twentieth_of_the_peak_and_comes_back():
    def after(results):
        return trust_in(*(call(number, happened) for number, happened in enumerate(results)))

    results = [1] * 100 + [0] * 6
    assert after(results).is_proven
    assert after([*results, 0]).status == "suspended"
    assert "under a twentieth of its peak" in after([*results, 0]).shortfall
    assert after([*results, 0, 1]).is_proven


def test_a_long_flawless_record_stays_finite_and_its_curve_short():
    trust = trust_in(*(call(number, probability=1) for number in range(5000)))
    assert trust.is_proven
    assert math.isfinite(trust.wealth)
    assert (len(trust.curve) <= 201, trust.curve[0], trust.curve[-1][0]) == (True, (0, 1), 5000)


CHANCES = st.floats(0, 1)
COSTS = st.none() | st.floats(0, 1.1)


@given(st.lists(st.tuples(CHANCES, st.floats(0.001, 0.999), COSTS, COSTS), min_size=1, max_size=3))
def test_if_prices_are_right_no_forecast_and_no_quote_expects_a_gain(markets):
    expected = 0
    for results in product((0, 1), repeat=len(markets)):
        calls, likelihood = [], 1
        for happened, (said, price, back, oppose) in zip(results, markets, strict=True):
            quote = {"price": price, "cost_to_back": back, "cost_to_oppose": oppose}
            calls.append(call(len(calls), happened, said, **quote))
            likelihood *= price if happened else 1 - price
        expected += likelihood * trust_in(*calls).wealth
    assert expected <= 1 + 1e-9


@given(st.lists(st.tuples(CHANCES, CHANCES, st.integers(0, 1)), min_size=1, max_size=40))
def test_the_fitted_weight_is_bounded_and_never_does_worse_than_the_price(rows):
    trust = trust_in(*(call(n, y, said, price=price) for n, (price, said, y) in enumerate(rows)))
    assert 0 <= trust.weight <= len(rows) / (len(rows) + 100)

    def loss(weight):
        blends = [(Trust(weight=weight).blend(price, said), y) for price, said, y in rows]
        return -sum(math.log(chance if y else 1 - chance) for chance, y in blends)

    assert loss(trust.weight + 1e-12) <= loss(1e-12) + 1e-6


@given(CHANCES, CHANCES, CHANCES)
def test_the_fair_probability_lies_between_the_price_and_the_forecast(weight, price, said):
    fair = Trust(weight=weight).blend(price, said)
    assert min(price, said) - 1.1e-4 <= fair <= max(price, said) + 1.1e-4


@pytest.mark.parametrize("world", WORLDS)
def test_one_curve_at_the_end_is_what_a_look_after_each_result_would_have_shown(world):
    ((rng, price),) = runs(1, PRICES, 400)
    made_up = world(rng, price, 1)
    calls = made_up.calls(worlds.chance(worlds.logit(made_up.price) + made_up.judges[0]))
    (logs,) = made_up.curves()
    for now in (calls[150].made_at, calls[-1].made_at):
        known = [
            each if each.settled_at <= now else each._replace(settled_at=NEVER)
            for each in calls
            if each.made_at <= now
        ]
        trust = trust_in(*known, now=now)
        assert math.log(trust.wealth) == pytest.approx(logs[trust.counted - 1])


@pytest.mark.parametrize("world", WORLDS)
def test_judges_that_know_nothing_are_seldom_proven(world):
    """A short form of `benchmarks.proof`."""
    curves = [world(rng, price, 10).curves() for rng, price in runs(40, PRICES, 500)]
    alone = [proven_after(logs, ANY_TIME) < np.inf for ten in curves for logs in ten]
    together = [
        any(proven_after(logs, ANY_TIME.among(10)) < np.inf for logs in ten) for ten in curves
    ]
    assert np.mean(alone) <= 0.05
    assert np.mean(together) <= 0.05


@pytest.mark.parametrize("world", [worlds.rolling_deadlines, worlds.averaging_down])
def test_a_share_for_late_calls_would_prove_luck(world):
    for rng, price in runs(5, PRICES):
        made_up = world(rng, price, 1)
        (logs,) = replace(made_up, made=48.0 * made_up.topic).curves()
        assert proven_after(logs, Bar()) < np.inf


def test_an_overdue_long_shot_that_nobody_bids_for_earns_no_weight():
    quote = {"price": 0.05, "cost_to_back": 0.06, "backed_worth": 0, "opposed_worth": 0}
    assert trust_in(call(0, settled_at=NEVER, **quote)).weight == 0


def test_skill_is_proven_soon_and_suspended_soon_after_it_ends():
    curves = [skilled(rng, price, 0.8, until=500).curves()[0] for rng, price in runs(40, PRICES)]
    assert np.median([proven_after(logs, Bar()) for logs in curves]) <= 120
    assert np.median([first(passes_and_falls(logs, Bar())[1][500:]) for logs in curves]) <= 100


def test_no_real_model_without_search_makes_money():
    forecastbench("resolved-markets.jsonl")
    blind = [trust_in(*calls) for (_, search, _), calls in set_ups().items() if search == "0"]
    assert len(blind) == 4
    assert all(each.counted > 100 and each.wealth < 1 and each.peak < 3 for each in blind)
