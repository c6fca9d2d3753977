from datetime import timedelta
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.scheduler.candidates import Candidate, Candidates, is_in_scope, is_worth_a_duel
from agents.scheduler.event_ranking import (
    Covered,
    each_game_once,
    for_a_scan,
    for_proof,
    why_chosen,
)
from shared.clock import now
from shared.config.settings import Settings
from shared.markets.market import Market, Outcome
from shared.protocol.jobs import ScanFilters
from shared.venues.kalshi.records import Event, EventReader
from shared.venues.polymarket.records import binary
from tests.support.games import Fixture

FILTERS = ScanFilters(venues=["polymarket"], min_liquidity_usd=1000, closes_within=timedelta(7))


def market(question="Will Peru win?", price="0.4", hours=30, **changes):
    outcomes = [Outcome(name="Yes", price=price), Outcome(name="No", price=1 - Decimal(price))]
    usual = {"id": "1", "liquidity_usd": 5000, "closes_at": now() + timedelta(hours=hours)}
    return Market(venue="polymarket", question=question, outcomes=outcomes, **usual | changes)


def event(name, hours=30, subject="Sport", liquidity=5000, question=None, is_play_money=False):
    ends_at = now() + timedelta(hours=hours)
    about = (question or f"Will {name} sing?", subject, is_play_money)
    return Candidate(name, "polymarket", *about, [f"{name}-1"], ends_at, Decimal(liquidity))


def names(events):
    return [each.event for each in events]


@pytest.mark.parametrize(
    ("changes", "for_a_formula", "for_a_duel"),
    [
        ({}, True, True),
        ({"question": "Bitcoin Up or Down on October 6?"}, True, True),
        ({"price": "0.09"}, True, False),
        ({"price": "0.91"}, True, False),
        ({"liquidity_usd": 999}, True, False),
        ({"liquidity_usd": None}, True, False),
        ({"hours": 0.9}, False, False),
        ({"hours": 7 * 24 + 1}, False, False),
        ({"closes_at": None}, False, False),
        ({"question": "Bitcoin Up or Down - March 12, 5:20AM-5:25AM ET"}, False, False),
        ({"question": "Bitcoin Up or Down - October 6, 11PM ET"}, False, False),
        ({"question": "BTC Up or Down 5m"}, False, False),
        ({"question": "BTC price up in next 15 mins?"}, False, False),
    ],
)
def test_what_is_worth_a_forecast(changes, for_a_formula, for_a_duel):
    assert is_in_scope(market(**changes), FILTERS) == for_a_formula
    assert is_worth_a_duel(market(**changes), FILTERS, Settings()) == for_a_duel


def test_a_game_that_is_about_to_begin_is_left_out():
    assert not is_in_scope(market(starts_at=now() + timedelta(minutes=20)), FILTERS)


def test_an_events_markets_are_one_candidate_that_ends_with_the_last():
    found, late = Candidates(), market(id="2", event_id="cup", hours=50)
    for each in (market(event_id="cup"), late, market(id="3")):
        found.add(each)
    cup = found["cup"]
    assert list(found) == ["cup", "polymarket:3"]
    assert (cup.markets, cup.liquidity_usd) == (["polymarket:1", "polymarket:2"], 10_000)
    assert cup.ends_at == late.closes_at


def test_the_soonest_come_first_then_the_liquid_and_play_money_last():
    events = [
        event("play", 2, is_play_money=True),
        event("late", 100, liquidity=10**6),
        event("thin", 3),
        event("deep", 9, liquidity=9000),
    ]
    assert names(for_proof(events, Covered())) == ["deep", "thin", "late", "play"]


def test_a_crowded_subject_gives_way():
    games = [event(f"game{n}", 5, liquidity=9000 - n) for n in range(6)]
    events, covered = [*games, event("vote", 17, "Politics", 1000)], Covered()
    assert names(for_proof(events, covered)).index("vote") == 3
    covered.subjects["Sport"] |= {"a", "b", "c"}
    assert names(for_proof(events, covered))[0] == "vote"


@given(st.lists(st.tuples(st.integers(2, 200), st.sampled_from([None, "a", "b"])), max_size=20))
def test_every_event_is_ranked_once(terms):
    events = [event(str(number), *each) for number, each in enumerate(terms)]
    assert sorted(names(for_proof(events, Covered()))) == sorted(names(events))


def test_a_scan_puts_last_what_would_not_count_until_its_model_is_proven():
    events = [
        event("btc", 3, question="Will Bitcoin close above $90,000?"),
        event("eth", 15, question="Will Ethereum close above $3,000?"),
        event("open", 27, liquidity=9000),
        event("new", 90),
    ]
    covered = Covered(topics={*events[2].topics})
    assert names(for_a_scan(events, covered, is_proven=False)) == ["btc", "new", "eth", "open"]
    assert names(for_a_scan(events, covered, is_proven=True))[0] == "open"


def test_a_scan_takes_a_game_on_one_venue_and_the_next_days_game_too():
    start = now().replace(hour=23, minute=30) + timedelta(days=1)
    listed = []
    for game in (Fixture(start + timedelta(days), league="mlb") for days in (0, 1)):
        record = Event.model_validate(game.kalshi())
        listed += [
            binary(game.polymarket()["markets"][0]),
            EventReader(record).whole(record.markets),
        ]
    events = [*map(Candidates.alone, listed)]
    assert each_game_once(events) == events[::2]
    assert [*map(Covered(games=[events[0].game]).has, events)] == [True, True, False, False]


def test_it_says_why():
    covered = Covered()
    covered.subjects["Sport"].add("another")
    assert why_chosen(event("cup", 30.1), covered) == (
        "Ends in 30 h, has $5,000 of liquidity, and is a new event. Others open in Sport: 1."
    )
    assert "earns no trust" in why_chosen(event("cup", is_play_money=True), covered)
