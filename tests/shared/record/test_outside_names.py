"""What outside names do to the bar, their limits, and how the league and digest speak of them."""

from datetime import timedelta
from decimal import Decimal

import pytest
from hypothesis import given, strategies

from mesh.errors import MeshError
from shared.clock import now
from shared.config.settings import Settings
from shared.duel.forecaster import Forecaster
from shared.markets.costs import break_even_price, order_book_cost, parimutuel_cost
from shared.scoring.trust import Bar
from shared.services.digest.builder import read_digest
from shared.services.league import league
from shared.store import outside_forecasts
from shared.store.database import Database
from tests.shared.record.test_forecaster_trust import shown, verified
from tests.support.record import MODEL, Scribe


async def test_each_name_has_its_own_bar_and_together_they_raise_a_models_once(tmp_path):
    with Scribe(tmp_path) as scribe:
        scribe.outside("playful", "polymarket:1", 0.7, play_money=True)
        for name in ("zed", "abe", "zed", "me"):
            scribe.outside(name, "polymarket:1", 0.7)
        scribe.forecast("polymarket:1", 0.7)
    bars = {MODEL: 40, "zed (outside)": 80, "abe (outside)": 240, "me (outside)": 480}
    panels = (await shown(scribe.path)).by_model
    assert {id: each.trust.bar.wealth for id, each in panels.items()} == bars
    assert {id: each.bar.wealth for id, each in (await verified(scribe)).trust.items()} == bars


def test_names_tried_one_after_another_share_one_chance_in_twenty():
    names = [str(number) for number in range(500)]
    bars = [Bar().for_forecaster(name, names[: at + 1]) for at, name in enumerate(names)]
    assert 0.049 < sum(1 / each.wealth for each in bars) < 0.05


async def test_an_outside_forecast_cannot_be_credited_to_a_model(tmp_path):
    with Scribe(tmp_path) as scribe:
        scribe.outside("bot", "polymarket:1", 0.7, forecaster=Forecaster(models=["bot"]))
    with pytest.raises(MeshError, match="mixes up an outside forecaster"):
        await verified(scribe)


async def test_names_and_rate_are_limited(tmp_path):
    with Scribe(tmp_path) as scribe:
        for number in range(18):
            scribe.outside(f"bot{number}", "polymarket:1", 0.7)
        for _ in range(300):
            scribe.outside("rested", "polymarket:1", 0.7, at=now() - timedelta(minutes=2))
            scribe.outside("busy", "polymarket:1", 0.7, at=now())
    async with Database.open(scribe.path) as database, database.reading() as tx:
        for name in ("me", "rested"):
            await outside_forecasts.require_room(tx, Forecaster.outside(name))
        for name, code in (("new", "bad_request"), ("busy", "too_many_forecasts")):
            with pytest.raises(MeshError) as refused:
                await outside_forecasts.require_room(tx, Forecaster.outside(name))
            assert refused.value.code == code


async def test_the_league_and_the_digest_take_no_name_for_a_paid_duel(tmp_path):
    with Scribe(tmp_path) as scribe:
        scribe.outside("me", "polymarket:1", 0.7)
        scribe.outside("bot", "polymarket:1", 0.2)
        scribe.resolve("polymarket:1", "Yes", read_at=now())
    async with Database.open(scribe.path) as database, database.reading() as tx:
        table, digest = await league(tx, Settings()), await read_digest(tx, Settings(), None)
    assert table.sentence.startswith("No forecaster here has been shown")
    assert table.pairs[0].sentence.startswith("bot (a person or bot) cannot be told from me (own")
    assert [each.duel_id for each in digest.results] == [None]
    assert "me (own forecasts) was 64% better than the price" in digest.text


@given(
    strategies.decimals("0.01", "0.99", places=4),
    strategies.decimals("0", "0.25", places=3),
    strategies.sampled_from([Decimal(1), Decimal(2)]),
)
def test_the_break_even_price_costs_the_belief(belief, rate, exponent):
    in_a_book = break_even_price(belief, rate, exponent, is_pool=False)
    assert 0 <= belief - order_book_cost(in_a_book, rate, exponent) < Decimal("1e-7")
    assert parimutuel_cost(break_even_price(belief, rate, exponent, is_pool=True), rate) == belief
