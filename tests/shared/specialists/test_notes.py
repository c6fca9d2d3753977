"""Each specialist's note, and the handling of evidence, with no mesh."""

from datetime import UTC, datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.calendar import agent as calendar
from shared.specialists.evidence import held_by, looks_like_odds, numbered, quotes_odds
from shared.specialists.findings import Item
from tests.support.research import job_about

ITEMS = st.builds(
    Item,
    title=st.sampled_from(["Rain", "RAIN!", "Sun", "Hail", "The odds shorten"]),
    source=st.just("wire"),
    side=st.sampled_from(["both", "bull", "bear"]),
    published_at=st.none() | st.datetimes(datetime(2020, 1, 1), datetime(2022, 1, 1)),  # noqa: DTZ001
)


@given(st.lists(ITEMS, max_size=12))
def test_a_replay_numbers_only_distinct_earlier_items_that_quote_no_odds(items):
    before = datetime(2021, 1, 1, tzinfo=UTC)
    shown = [item for item in numbered(items, before) if item.number]
    earlier = [item for item in items if item.published_at and item.published_at < before]
    topics = {item.title.lower().rstrip("!") for item in earlier} - {"the odds shorten"}
    assert sorted(item.title.lower().rstrip("!") for item in shown) == sorted(topics)
    assert [item.number for item in shown] == list(range(1, len(topics) + 1))


def test_a_debater_holds_the_common_items_its_own_and_those_it_heard_cited():
    sides = ["both", "bull", "bear", "bear"]
    evidence = numbered(
        [Item(title=f"t{n}", source="s", side=s) for n, s in enumerate(sides)], None
    )
    assert [item.number for item in held_by("bull", evidence, ["See [4, 9]."])] == [1, 2, 4]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Kalshi traders expect a cut", True),
        ("Futures markets are pricing in two cuts", True),
        ("Analysts see a 70% chance of a deal", True),
        ("Traders put Lisbon rain at 44 cents", True),
        ("Markets see 44% shot of rain", True),
        ("Lisbon rain is 5/4 with William Hill", True),
        ("Delphi market has Yes at 62%", True),
        ("Chances of a cut jump to 85 percent", True),
        ("Chiefs are -150 favorites", True),
        ("Yes shares trade at 62 cents", True),
        ("Met office: 70% chance of rain in Lisbon", False),
        ("Trump at odds with Powell", False),
        ("Apple raises pricing in China", False),
        ("Inflation fell to 3% in May", False),
    ],
)
def test_odds_are_recognised(text, expected):
    assert quotes_odds(text) is expected


def test_a_bare_share_of_a_hundred_is_odds_and_a_statistic_is_not():
    odds = ["They make it 37.5 in a hundred.", "40 in 100 that he does.", "Gamblers like it."]
    facts = ["It helps 3 in 100 patients.", "It strikes 4 in 100,000.", "Voted 5 to 2 against."]
    assert [text for text in odds + facts if looks_like_odds(text)] == odds


async def test_the_calendar_reads_the_zone_and_the_dates_in_the_rules():
    job = job_about(
        question="Will it pass by Jan 5?",
        rules="Counts from December 20, 2026 until 11:59 PM ET. Not February 30.",
        as_of=datetime(2027, 1, 1, 2, tzinfo=UTC),
        closes_at=datetime(2027, 1, 6, 4, 59, tzinfo=UTC),
    )
    assert (await calendar.write_note(job)).for_models == (
        "The rules keep time in America/New_York. "
        "Trading closes on Tuesday 05 January 2027 at 23:59 EST, in 5.1 days; "
        "a deadline in the rules may differ. "
        '"Jan 5" is Tuesday 05 January 2027, in 5 days. '
        '"December 20, 2026" is Sunday 20 December 2026, 11 days ago.'
    )
