"""The crypto formula against its sources' stand-in."""

from datetime import timedelta

import pytest

from shared.formulas.catalogue import run_formula
from shared.specialists.evidence import numbered
from shared.specialists.findings import Findings
from tests.support import rule_texts as texts
from tests.support.data_sources import ms
from tests.support.rule_texts import at, brief, kalshi_price, touch
from tests.support.server import Reply

ABOVE = brief("Will the price of Bitcoin be above $68,000 on October 12?", texts.ABOVE)
WEEK = brief("Will Bitcoin reach $70k October 1-7?", touch(texts.IN_THE_WEEK))


async def chance(sources, market, **options):
    forecast = (await sources.run_formula(market, **options)).forecast
    return forecast.declined or forecast.probabilities[market.outcomes[0]]


async def test_a_threshold_gets_dated_evidence_that_the_models_may_read(sources):
    findings = await sources.run_formula(ABOVE)
    evidence = numbered(findings.evidence, None)
    assert [(each.number, each.source[:8], each.title) for each in evidence] == [
        (1, "Binance", "BTC/USDT was 66,000.00 at 2026-10-05 16:00 UTC"),
        (2, "Binance", "BTC/USDT realised volatility is 47% a year lately"),
        (3, "Deribit", "Options imply 48% volatility a year for BTC over 30 days"),
        (4, "Computed", "What the crypto formula gives"),
    ]
    assert all(ABOVE.as_of - each.published_at < timedelta(hours=1) for each in evidence)
    # 3% away, with a week's deviation of 6.6%: 31% on one normal curve, less on a peaked one.
    assert findings.forecast.probabilities == pytest.approx({"Yes": 0.26, "No": 0.74}, abs=0.01)
    assert "at 2026-10-12 16:01 UTC, by the price on Binance" in evidence[3].text


async def test_a_range_event_adds_up_and_a_ladder_falls(sources):
    edges = range(50_000, 80_001, 250)
    ranges = ["<50,000", *(f"{low:,}-{low + 250:,}" for low in edges[:-1]), ">80,000"]
    findings = await sources.run_formula(brief("Bitcoin price on October 7?", texts.RANGE, ranges))
    found = findings.forecast.probabilities
    assert (list(found), sum(found.values())) == (ranges, pytest.approx(1))
    assert max(found, key=found.get) == "65,750-66,000"
    assert findings.evidence[-1].text.endswith("It knows no news.")

    ladder = brief("Bitcoin above ___ on October 7?", texts.ABOVE, [f"{n:,}" for n in edges])
    rungs = list((await sources.run_formula(ladder)).forecast.probabilities.values())
    assert (rungs, rungs[0] > 0.99, rungs[-1] < 0.01) == (sorted(rungs, reverse=True), True, True)


async def test_a_dollar_index_is_priced_in_dollars(sources):
    market = brief("Bitcoin price?", kalshi_price("above 66000"), as_of="2026-10-06T20:30")
    assert await chance(sources, market) == pytest.approx(0.5, abs=0.01)
    sources.prices["USDCUSDT"] = 1.002
    assert 0.15 < await chance(sources, market) < 0.3


async def test_up_or_down_is_even_before_it_starts_and_then_follows_the_move(sources):
    title = "Bitcoin Up or Down - October 5, 1PM ET"
    sources.moves = [(at("2026-10-05T16:59:30"), 67_000), (at("2026-10-05T17:10"), 66_800)]
    early, late = (
        brief(title, texts.HOURLY, ("Up", "Down"), as_of=f"2026-10-05T{clock}")
        for clock in ("16:30", "17:50")
    )
    assert await chance(sources, early) == pytest.approx(0.5, abs=0.005)
    assert 0.01 < await chance(sources, late) < 0.15


@pytest.mark.parametrize(
    ("when", "expected"),
    [
        ("2026-10-01T03:59:30", None),
        ("2026-10-01T04:00:30", "yet the market is open"),
        ("2026-10-04T12:00:00", 0.999),
        ("2026-10-05T16:07:10", 0.999),
    ],
)
async def test_a_touch_counts_from_the_very_minute_that_its_window_opens(sources, when, expected):
    sources.wicks = [(at(when), 70_000)]
    found = await chance(sources, WEEK.model_copy(update={"as_of": at("2026-10-05T16:07:20")}))
    if isinstance(expected, str):
        assert expected in found
    else:
        assert found == pytest.approx(expected or 0.13, abs=0.0001 if expected else 0.04)


async def test_a_touch_that_may_predate_the_market_is_declined(sources):
    market = brief("Will Bitcoin reach $70k by October 9?", touch(texts.FROM_CREATION))
    assert 0.1 < await chance(sources, market) < 0.4
    sources.wicks = [(at("2026-10-05T10:00"), 70_001)]
    assert "do not say if it counted" in await chance(sources, market)


@pytest.mark.parametrize("market", [ABOVE, WEEK])
async def test_a_replay_reads_nothing_later_even_if_the_source_sends_it(sources, market):
    market = market.model_copy(update={"as_of": at("2026-10-05T16:07:20")})
    before = await sources.run_formula(market, is_replay=True)
    sources.moves, sources.ignores_the_end = [(market.as_of, 90_000)], True
    after = await sources.run_formula(market, is_replay=True)
    assert (after.forecast, after.forecast.declined) == (before.forecast, None)
    assert len(numbered(after.evidence, market.as_of)) == len(after.evidence) > 3
    asked = (each.query.get("endTime") or each.query["end_timestamp"] for each in sources.requests)
    assert max(map(int, asked)) < ms(market.as_of)


async def test_a_stale_price_is_not_shown(sources):
    sources.clock = lambda: ABOVE.as_of - timedelta(minutes=5)
    findings = await sources.run_formula(ABOVE, is_replay=True)
    assert (findings.evidence, findings.forecast.probabilities) == ([], {})
    assert findings.forecast.declined == "Binance has no current price for BTC."


@pytest.mark.parametrize(
    "reply",
    [
        Reply({"code": 0, "msg": "Service unavailable from a restricted location"}, 451),
        Reply(b"<html>"),
        Reply([[1, "0", "NaN", "0", "0"]]),
        Reply({"result": {"data": []}}),
        Reply({}, 404),
    ],
)
async def test_a_broken_source_costs_only_what_rests_on_it(sources, reply):
    sources.broken = {"deribit": reply}
    findings = await sources.run_formula(ABOVE)
    assert "Deribit" in findings.figures["Implied volatility"]
    assert findings.forecast.probabilities["Yes"] == pytest.approx(0.26, abs=0.01)
    sources.broken = {"binance": reply}
    assert (await chance(sources, ABOVE)).startswith("Binance ")


async def test_a_question_with_no_rules_still_gets_the_data(sources):
    market = brief("Will Bitcoin be above $68,000 on Friday?", "")
    findings = await sources.run_formula(market)
    assert (len(findings.evidence), findings.forecast.probabilities) == (3, {})
    assert "no rules" in findings.for_models


async def test_other_markets_and_a_formula_that_is_off_call_nobody(sources):
    for question in ("Will China unban Bitcoin?", "Will DOGE cut $250b?", "Will it rain?"):
        assert await sources.run_formula(brief(question, "")) == Findings()
    off = sources.settings.model_copy(update={"mesh_formulas": ["temperature"]})
    assert (await run_formula(ABOVE, off, None), sources.requests) == (Findings(), [])
