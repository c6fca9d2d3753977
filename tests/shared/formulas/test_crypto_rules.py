import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shared.formulas.crypto.model import Touch
from shared.formulas.crypto.rules import coin_in, read
from shared.formulas.formula import Declined, Span
from tests.support import rule_texts as texts
from tests.support.rule_texts import at, brief, kalshi_price, touch
from tests.support.venues import RECORDINGS, recording

ABOVE = "Will the price of Bitcoin be above $68,000 on October 6?"
UP_DOWN = ("Up", "Down")
QUARTER = (
    f"If {texts.INDEX}BRTI before 1:30 AM EDT on Oct 6, 2026 is at least {texts.INDEX}BRTI before "
    "1:15 AM EDT on October 6, 2026, then the market resolves to Yes."
)
READABLE = [
    (brief(ABOVE, texts.ABOVE), None, "10-06T16:01", [Span(low=68_000)]),
    (
        brief("Bitcoin above ___ on November 8?", texts.ABOVE, ["64,000", "66k", "$68,000"]),
        *(None, "11-08T17:01", [Span(low=64_000), Span(low=66_000), Span(low=68_000)]),
    ),
    (
        brief(ABOVE.replace("above", "between $66,000 and"), texts.RANGE),
        *(None, "10-06T16:00", [Span(66_000, 68_000)]),
    ),
    (
        brief(
            "Bitcoin price on October 6?", texts.RANGE, ["<64,000", "64,000\u201366,000", ">66k"]
        ),
        *(None, "10-06T16:00", [Span(high=64_000), Span(64_000, 66_000), Span(low=66_000)]),
    ),
    (
        brief("Bitcoin Up or Down - October 6, 11PM ET", texts.HOURLY, UP_DOWN),
        *("10-07T03:00", "10-07T04:00", [Span(low=1)]),
    ),
    (
        brief("Bitcoin Up or Down on October 6?", texts.DAILY, UP_DOWN),
        *("10-05T16:00", "10-06T16:00", [Span(low=1)]),
    ),
    (
        brief("Will Bitcoin reach $71k on October 6?", touch(texts.ON_THE_DAY)),
        *("10-06T04:00", "10-07T04:00", [Touch(71_000, True)]),
    ),
    (
        brief(
            "Will Bitcoin dip to $60,000 October 26-November 1?", touch(texts.IN_THE_WEEK, "Low")
        ),
        *("10-26T04:00", "11-02T05:00", [Touch(60_000, False)]),
    ),
    (
        brief(
            "What price will Bitcoin hit October 5-11?", touch(texts.IN_THE_WEEK), ["↑ 70k", "↓ 6"]
        ),
        *("10-05T04:00", "10-12T04:00", [Touch(70_000, True), Touch(6, False)]),
    ),
    (
        brief("Bitcoin price on Oct 6? ($78,100 or above)", kalshi_price("above 78099.99")),
        *(None, "10-06T21:00", [Span(low=78_099.99)]),
    ),
    (
        brief(
            "SOL price range on Oct 6?",
            kalshi_price("below 80", "between 80-80.9999", index="SOLUSD_RTI"),
            ["$79.9999 or below", "$80 to 80.9999"],
        ),
        *(None, "10-06T21:00", [Span(high=79.9999), Span(80, 80.9999)]),
    ),
    (brief("BTC price up in next 15 mins?", QUARTER), "10-06T05:15", "10-06T05:30", [Span(low=1)]),
]


@pytest.mark.parametrize(("market", "begins", "ends", "contracts"), READABLE)
def test_the_standard_wordings_are_read(market, begins, ends, contracts):
    terms = read(market)
    assert (terms.compared_with or terms.opens_at) == (begins and at(f"2026-{begins}"))
    assert (terms.ends_at, list(terms.contracts.values())) == (at(f"2026-{ends}"), contracts)


@pytest.mark.parametrize(
    ("market", "reason"),
    [
        (brief(ABOVE, ""), "no rules"),
        (brief(ABOVE, "Resolves Yes if it is above that."), "standard wording"),
        (brief(ABOVE, texts.ABOVE.replace("higher than", "lower than")), "standard wording"),
        (brief(ABOVE, f"{texts.ABOVE} It must also stay there all day."), "add a condition"),
        (brief(ABOVE, f"{texts.ABOVE} If Binance is down it resolves to No."), "add a condition"),
        (brief(ABOVE.replace("Bitcoin", "Ethereum"), texts.ABOVE), "same coin"),
        (brief(ABOVE.replace("Bitcoin", "Bitcoin Cash"), texts.ABOVE), "same coin"),
        (brief(ABOVE, texts.ABOVE, closes_at="2026-10-20T16:00"), "closes on 2026-10-20"),
        (brief(ABOVE.replace("October 6", "February 30"), texts.ABOVE), "not a date"),
        (brief(ABOVE.replace("68,000", "68 thousand"), texts.ABOVE), "one price"),
        (brief("Bitcoin price on October 6?", texts.RANGE, ["60-62k", "Other"]), "not a range"),
        (
            brief("Will Bitcoin hit $60k or $80k on October 6?", touch(texts.ON_THE_DAY)),
            "one price",
        ),
        (brief("Will Bitcoin hit $1.5b on October 6?", touch(texts.ON_THE_DAY)), "one price"),
        (brief("Will Bitcoin hit $1 million on October 6?", touch(texts.ON_THE_DAY)), "one price"),
        (brief("Will Bitcoin hit $80k on October 6?", touch("on a weekend")), "when a touch"),
        (brief("Bitcoin Up or Down - November 1, 1AM ET", texts.HOURLY, UP_DOWN), "clocks change"),
        (brief("Bitcoin price?", kalshi_price("above 1", clock="5 PM EST")), "time zone"),
        (brief("Bitcoin price?", kalshi_price("above 1", "below 9")), "more than one way"),
    ],
)
def test_anything_uncertain_is_declined(market, reason):
    with pytest.raises(Declined, match=reason):
        read(market)


@given(st.sampled_from([each[0] for each in READABLE]), st.data())
def test_damaged_text_is_read_or_declined_and_never_crashes(market, data):
    field = data.draw(st.sampled_from(["question", "rules"]))
    text = getattr(market, field)
    start = data.draw(st.integers(0, len(text)))
    patch = data.draw(st.text("0123456789:-$,.k ", max_size=4))
    damaged = text[:start] + patch + text[start + data.draw(st.integers(0, 2)) :]
    with suppress(Declined):
        assert read(market.model_copy(update={field: damaged})).contracts


def test_a_recorded_five_minute_market_is_read():
    row = recording("polymarket/gamma-market-open-up-down.json")
    terms = read(brief(row["question"], row["description"], UP_DOWN, closes_at=row["endDate"]))
    assert (terms.source, terms.coin) == ("Chainlink", "BTC")
    assert (terms.compared_with, terms.ends_at) == (at("2026-03-12T09:20"), at("2026-03-12T09:25"))


FORECASTBENCH = {
    "0xa76a7eca": "BTC ↓99999.99 2025-07-14T18 2026-01-01T05",
    "0xbadc6cd0": "BTC ↓90000 2025-10-01T04 2025-11-01T04",
    "0xfb6717be": "SOL ↑350 2025-10-01T04 2025-11-01T04",
    "0x0c23ad7a": "BTC ↑170000 2024-12-31T01 2026-01-01T05",
    "0x5e8e585d": "BTC ↓50000 2024-12-31T01 2026-01-01T05",
    "0x9322e033": "BTC ↑140000 2024-12-31T01 2026-01-01T05",
    "0xfb0c98ef": "BTC ↓90000 2025-10-02T15 2026-01-01T05",
    "0xb5f6d7f3": "BNB ↑1600 2025-11-01T04 2025-12-01T05",
    "0xbc19b7de": "BTC ↑145000 2025-11-01T04 2025-12-01T05",
    "0xb7f9d3f6": "ETH ↑7000 2024-12-31T02 2026-01-01T05",
    "0xcb8af0c2": "BNB ↑1500 2025-10-16T17 2026-01-01T05",
    "0x0cd467df": "BTC ↑150000 - 2026-01-01T05",
    "0xec80d091": "ETH ↓2400 2025-12-01T05 2026-01-01T05",
    "0x8cd80bf8": "SOL ↓80 2025-11-24T19 2027-01-01T05",
    "0xf2591ada": "BTC ↓75000 2025-11-24T19 2027-01-01T05",
    "0xb08e5d3c": "BTC ↓45000 2026-02-01T05 2026-03-01T05",
    "0xee97e9ed": "BTC ↑120000 2026-02-01T05 2026-03-01T05",
}
"""Model-labelled from each question's rules, and keyed by the start of its id."""


def test_every_forecastbench_question_is_read_rightly_or_declined():
    path = RECORDINGS.parent / "forecastbench" / "resolved-markets.jsonl"
    if not path.exists():
        pytest.skip("ForecastBench is not in ../shared/data/forecastbench")
    found, concerned = {}, 0
    for row in map(json.loads, path.read_text("utf-8").splitlines()):
        closes_at = row["market_info_close_datetime"].replace("N/A", "") or None
        market = brief(row["question"], row["background"], closes_at=closes_at)
        concerned += bool(coin_in(market))
        with suppress(Declined):
            terms = read(market)
            level, rises = terms.contracts["Yes"]
            start = f"{terms.opens_at:%Y-%m-%dT%H}" if terms.opens_at else "-"
            rung = f"{'↑' if rises else '↓'}{level:.10g}"
            found[row["id"][:10]] = f"{terms.coin} {rung} {start} {terms.ends_at:%Y-%m-%dT%H}"
    assert (found, concerned) == (FORECASTBENCH, 23)
