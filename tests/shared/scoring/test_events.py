import random
import re

import pytest

from shared.scoring.events import NEVER, Call, Events, events_of
from shared.scoring.topics import topics_of
from tests.support.judges import forecastbench
from tests.support.levels import compared, random_levels
from tests.support.real_forecasts import questions

DAY = 86_400


def join(calls):
    return tuple(map(list, zip(*map(Events().place, calls), strict=True)))


def call(question, contract=None, event=None, made=0, ends=9 * DAY, settled=NEVER):
    contract = contract or question
    figures = (made, ends, 0.7, 0.5, 0.5, 0.5, settled)
    return Call(contract, event or contract, topics_of(question), *figures)


@pytest.mark.parametrize(
    "family",
    [
        (
            "Will the price of Bitcoin be above $68,000 on January 3?",
            "Will BTC dip to $50k by Dec. 31, 2027?",
            "Bitcoin Up or Down - January 1, 5:20AM-5:25AM ET",
            "Bitcoin price on Jan 3, 2027 at 5pm EST? $68,250 or above",
        ),
        ("US strikes Iran by March 31?", "Will the U.S. strike Iran before Q3 2027?"),
        (
            "Fed decreases interest rates by 50+ bps after January 2027 meeting?",
            "Will the Federal Reserve hike rates by 25bps at their March meeting?",
        ),
        (
            "Will the highest temperature in New York City be between 40-41°F on January 2?",
            "Highest temperature in NYC today?",
        ),
        (
            "Lakers vs. Celtics",
            "Will the Celtics beat the Lakers?",
            "Lakers vs. Celtics: O/U 220.5",
        ),
        ("Will Arsenal vs. Leeds end in a draw?", "Arsenal vs. Leeds: Both Teams to Score"),
        ("Will Arsenal win on 2027-01-03?", "Spread: Arsenal (-1.5)"),
        (
            "XRP Up or Down on January 3?",
            "Will Ethereum hit a new all-time high?",
            "BTC price range",
        ),
        ("S&P 500 Up or Down?", "Nasdaq-100 above 25000?", "Will Apple (AAPL) close above $300?"),
        ("Will Gold (GC) settle over $5,000?", "Will Silver (SI) hit $100?"),
        ("Will the Democrats win the Ohio Senate race?", "Will a Republican win TX-15?"),
        ("Will Curaçao win the 2026 World Cup?", "Who will win the World Cup?"),
        ("Will Zohran Mamdani resign?", "WILL ZOHRÁN MAMDANI RESIGN BEFORE 2028"),
        ("Snow in Boston above 6 inches?", 'Snow in Boston: 8"+?', "Snow in Boston over 1 ft?"),
        ("Fed cuts by 25 basis points?", "Fed cuts by 50bps?", "Fed cuts by 0.75%?"),
        ("NYC temperature 70°F?", "NYC temperature 72 °F?", "NYC temperature minus 5 Celsius?"),
        ("Bitcoin 100k or more?", "Ethereum ↑ 4,000", "Solana above $300?"),
        ("比特币突破10万美元吗", "比特币突破120000美元吗"),
        ("比特币会在2027年突破100000美元吗", "比特币会在2028年突破120000美元吗"),
    ],
)
def test_questions_that_one_fact_decides_are_joined(family):
    assert set(events_of(map(call, family))) == {0}


@pytest.mark.parametrize("seed", range(40))
def test_a_ladder_is_one_event_however_each_rung_is_written(seed):
    draw = random.Random(seed)
    levels = [compared(draw, level, draw.random() < 0.5) for level in random_levels(draw)]
    assert {topics_of(f"Will Acme's profit be {each}?") for each in levels} == {("acme profit",)}


def test_an_earlier_rule_keeps_its_own_topics():
    assert topics_of("Snow above 6 inches?", rule=2) == ("inche snow",)


def test_unrelated_questions_stay_apart():
    unrelated = [
        *("Bitcoin above $68,000?", "Gold above $68,000?", "Will China unban Bitcoin?"),
        *("Highest temperature in London today?", "Highest temperature in NYC today?"),
        *("Lakers vs. Celtics", "Lakers vs. Suns", "US strikes Iran?", "US strikes Cuba?"),
        *("Will Arsenal win on 2027-01-03?", "Will Leeds win on 2027-01-03?"),
        *("Will Ledecky win 3 or more gold medals?", "Nakamura draw 3+ Crypto Cup games?"),
        *("Will Sinner win the match?", "Will Gauff win the match?"),
    ]
    assert events_of(map(call, unrelated)) == list(range(len(unrelated)))


def test_a_venues_event_and_a_contract_join_whatever_the_wording():
    calls = [call("Rain?", "a", "e"), call("Snow?", "b", "e"), call("Hail?", "a", "other")]
    assert join(calls) == ([0, 0, 0], [True, True, False])


@pytest.mark.parametrize(
    ("first", "made", "event", "has_share"),
    [
        ({}, 0, 0, True),
        ({}, 1, 0, False),
        ({"settled": 100}, 101, 0, False),
        ({"ends": 100}, 101, 0, False),
        ({"ends": 100, "settled": 200}, 201, 1, True),
    ],
    ids=["at once", "later", "after an early result", "while overdue", "once it is over"],
)
def test_when_a_related_call_shares_in_the_bet(first, made, event, has_share):
    calls = [call("Gold above 1?", **first), call("Gold above 2?", made=made)]
    assert join(calls) == ([0, event], [True, has_share])


def test_markets_that_overlap_for_ever_still_make_events_that_end():
    days = [
        call(f"Gold above 5 on day {day}?", made=day * DAY, ends=end, settled=end)
        for day in range(6)
        for end in [(day + 1.5) * DAY]
    ]
    assert join(days) == ([0, 0, 1, 1, 2, 2], [True, False] * 3)


FAMILIES = [
    r"win the 2026 FIFA World Cup\?",
    r"at the 98th Academy Awards",
    r"National Heads-Up Poker",
    r"have the (best|top) AI model (at|on)",
    r"^Will Bitcoin (reach|dip|hit) ",
    r"^Will Gold .*(hit|close)",
    r"Fed (de|in)creases interest|no change in Fed interest|Fed rate cuts? (by|happen)",
    r"Life of a Showgirl' be #1",
    r"top Spotify artist",
    r"largest company in the world",
    r"as the next Fed chair",
    r"Israel x Iran ceasefire broken",
    r"win Super Bowl",
    r"win Eurovision",
    r"named storms during Atlantic",
    r"win the 2025.2026 NBA MVP",
    r"win the 2025.26 La Liga",
    r"win the 2025.26 Champions League",
]


def test_real_questions_are_joined_by_family_and_no_further():
    """The families are model-labelled."""
    forecastbench("resolved-markets.jsonl")
    asked = [row["question"] for row in questions()]
    events = events_of(call(question, str(number)) for number, question in enumerate(asked))
    seen = set()
    for family in FAMILIES:
        found = [
            event for event, text in zip(events, asked, strict=True) if re.search(family, text)
        ]
        assert len(found) >= 3, family
        assert len(set(found)) == 1, family
        seen.add(found[0])
    assert len(seen) == len(FAMILIES)
    assert len(set(events)) == 433
