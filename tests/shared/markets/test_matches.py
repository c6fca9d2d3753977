"""Matching games across venues, from each venue's own records to the price that is shown."""

import json
import os
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from itertools import groupby, product
from pathlib import Path
from random import Random

import pytest

from shared import clock
from shared.markets.games import same_teams
from shared.markets.matches import game_matches
from shared.markets.other_prices import other_prices
from shared.venues.kalshi.records import Event, EventReader, Series
from shared.venues.polymarket.records import binary
from tests.support.games import Fixture, Side

KICK_OFF = datetime(2026, 9, 15, 0, 15, tzinfo=UTC)
SIDES = [
    Side(*each.split(","))
    for each in (
        *("NYY,New York Y,Yankees", "NYM,New York M,Mets", "LAD,Los Angeles D,Dodgers"),
        *("LAA,Los Angeles A,Angels", "CHC,Chicago C,Cubs", "CWS,Chicago WS,White Sox"),
    )
]
"""Each shares its city with its neighbour."""


@pytest.fixture(autouse=True)
def before_the_games(monkeypatch):
    monkeypatch.setattr(clock, "now_ms", lambda: 1_780_000_000_000)


def on_polymarket(event, **changes):
    return [
        binary({"id": row["slug"], "events": [event]} | row | changes) for row in event["markets"]
    ]


def on_kalshi(event, milestones=()):
    reader = EventReader(Event.model_validate(event | {"milestones": milestones}), Series())
    return [reader.binary(row) for row in event["markets"]]


def look_alike(kind, game, rng):
    """A game that could be taken for this one."""
    hours = {
        "double-header": rng.choice([-5, 3.5, 6]),
        "start not set": 5 / 60,
        "series": rng.choice([-24, -18, 18, 24, 48]),
        "local date": -24,
    }
    if kind in hours:
        number = 2 if kind == "start not set" else None
        return replace(game, starts_at=game.starts_at + timedelta(hours=hours[kind]), number=number)
    if kind == "shared city":
        return replace(game, first=SIDES[SIDES.index(game.first) ^ 1])
    if kind == "return game":
        later = game.starts_at + timedelta(days=1)
        return replace(game, first=game.second, second=game.first, starts_at=later)
    return replace(game, league=rng.choice(["wnba", "nbasummer", "kbo"]))


def test_no_look_alike_is_given_a_price_and_each_true_match_has_the_right_side():
    rng, shown = Random(25), Counter()
    kinds = ["double-header", "start not set", "series", "local date"]
    kinds += ["shared city", "return game", "other league"]
    for number in range(210):
        kind = kinds[number % len(kinds)]
        first, second = (SIDES[2 * city + rng.randrange(2)] for city in rng.sample(range(3), 2))
        start = KICK_OFF + timedelta(days=rng.randrange(120), hours=rng.choice([-7, -1, 0, 2]))
        is_twice_a_day = kind in kinds[:2]
        league = "mlb" if is_twice_a_day else rng.choice(["mlb", "nba", "nhl"])
        game = Fixture(start, first, second, league, price=0.3)
        decoy = replace(look_alike(kind, game, rng), price=0.55)
        # The other venue may name the sides the other way round.
        swapped = replace(game, first=second, second=first, price=0.7)
        twins = [rng.choice([game, swapped])] if rng.random() < 0.5 else []
        is_local, has_milestones = rng.random() < 0.5, rng.random() < 0.5

        def at_kalshi(each, has_milestones=has_milestones):
            return on_kalshi(each.kalshi(), [each.milestone()] * has_milestones)

        def at_polymarket(each, is_local=is_local):
            return on_polymarket(each.polymarket(is_dated_locally=is_local))

        for here, there in ((at_polymarket, at_kalshi), (at_kalshi, at_polymarket)):
            listed = [market for each in (decoy, *twins) for market in there(each)]
            found = other_prices(game_matches(here(game)[0], listed), 0, first.nickname)
            assert [each.price for each in found] == [Decimal("0.3")] * len(twins), (kind, decoy)
            shown[bool(found)] += 1
    assert min(shown[True], shown[False]) > 150


@pytest.mark.parametrize(
    ("theirs", "is_matched"),
    [
        ({"sportradar": "a", "starts_at": KICK_OFF + timedelta(hours=4)}, True),
        ({"sportradar": "a", "second": Side("KAN", "Kansas City", "")}, True),
        ({"sportradar": "b"}, False),
        ({"second": Side("KAN", "Kansas City", "")}, False),
    ],
)
def test_a_shared_id_decides(theirs, is_matched):
    ours = Fixture(KICK_OFF, sportradar="a")
    other = replace(Fixture(KICK_OFF), **theirs)
    (market,), listed = (
        on_polymarket(ours.polymarket()),
        on_kalshi(other.kalshi(), [other.milestone()]),
    )
    assert [each.is_opposite for each in game_matches(market, listed)] == [False, True] * is_matched
    # The wealth test joins them either way.
    assert set(market.game.topics) & set(listed[0].game.topics)


def test_two_games_that_both_fit_match_neither():
    game = Fixture(KICK_OFF, league="mlb")
    both = (game, replace(game, starts_at=KICK_OFF + timedelta(minutes=5)))
    listed = [market for each in both for market in on_kalshi(each.kalshi())]
    assert game_matches(on_polymarket(game.polymarket())[0], listed) == []


@pytest.mark.parametrize(
    ("changes", "series", "suffix", "floor", "is_opposite"),
    [
        ({"sportsMarketType": "spreads", "line": 1.5}, "SPREAD", "KC2", 1.5, True),
        ({"sportsMarketType": "spreads", "line": -1.5}, "SPREAD", "DEN2", 1.5, False),
        ({"sportsMarketType": "spreads", "line": -1.5}, "SPREAD", "KC2", 1.5, None),
        ({"sportsMarketType": "spreads", "line": -3}, "SPREAD", "DEN3", 3, None),
        (
            {"sportsMarketType": "totals", "line": 41.5, "outcomes": ["Over", "Under"]},
            "TOTAL",
            "42",
            41.5,
            False,
        ),
        (
            {"sportsMarketType": "totals", "line": 41.5, "outcomes": ["Over", "Under"]},
            "1HTOTAL",
            "42",
            41.5,
            None,
        ),
        ({"sportsMarketType": "q1_moneyline"}, "GAME", "DEN", None, None),
    ],
)
def test_a_line_matches_only_the_same_line_of_the_whole_game(
    changes, series, suffix, floor, is_opposite
):
    game, ticker = Fixture(KICK_OFF), f"KXNFL{series}-26SEP14DENKC"
    event = game.kalshi() | {"event_ticker": ticker, "sub_title": "DEN vs KC (Sep 14)"}
    strike = {"strike_type": "greater", "floor_strike": floor, "ticker": f"{ticker}-{suffix}"}
    event["markets"] = [event["markets"][0] | strike]
    found = game_matches(on_polymarket(game.polymarket(), **changes)[0], on_kalshi(event))
    assert [each.is_opposite for each in found] == [is_opposite] * (is_opposite is not None)


def test_a_win_in_regular_time_is_not_a_win_after_overtime():
    game = Fixture(KICK_OFF, league="mls")
    two_way, three_way = game.polymarket(), game.kalshi()
    three_way["markets"].append(three_way["markets"][0] | {"ticker": "KXMLSGAME-26SEP14DENKC-TIE"})
    listed = on_kalshi(three_way)
    assert game_matches(on_polymarket(two_way)[0], listed) == []
    for result, contract in (("kc", "KC"), ("draw", "TIE")):
        (market,) = on_polymarket(
            two_way, slug=f"{two_way['slug']}-{result}", outcomes=["Yes", "No"]
        )
        (match,) = game_matches(market, listed)
        assert (match.other.id.rpartition("-")[2], match.is_opposite) == (contract, False)


def test_costs_include_fees_and_crossed_prices_are_not_called_a_profit():
    def price_against(**changes):
        listed = [
            each.model_copy(update=changes)
            for each in on_kalshi(Fixture(KICK_OFF, price=0.36).kalshi())
        ]
        return other_prices(game_matches(market, listed), 0, "Broncos")

    (market,) = on_polymarket(Fixture(KICK_OFF).polymarket())
    (price,) = price_against()
    assert (price.cost, price.cost_here) == (
        Decimal("0.37") + Decimal("0.07") * Decimal("0.2331"),
        Decimal("0.45"),
    )
    assert (price.cheaper, price.crosses) == ("there", True)
    assert "cross by 4.4¢. That is no sure profit" in price.sentence
    assert "cancelled, Polymarket pays 50-50; Kalshi pays a fair price" in price.differences[1]
    assert price_against(fetched_at=market.fetched_at - timedelta(minutes=10)) == []
    assert price_against(status="closed") == price_against(play_money=True) == []


@pytest.fixture
def recorded():
    """Read venues' real replies from the folder in `GAME_RECORDINGS`.

    The files are under `tests/fixtures/` in these GitHub repositories:

    - EdgeCash/Velocity: polymarket_nfl_events.json, kalshi_nfl.json
    - josephsapinoso/kalshi-cockpit: events_sports_nested.json, odds_mlb_h2h_spreads_totals.json
    - ostepan8/wnba-analytics-engine: kalshi_markets.json, odds_api_current_odds.json
    """
    if not (folder := os.environ.get("GAME_RECORDINGS")):
        pytest.skip("GAME_RECORDINGS names no folder of recorded games")
    return lambda name: json.loads((Path(folder) / f"{name}.json").read_text("utf-8"))


def recorded_at_kalshi(recorded):
    """Two files have markets without their events, so a subtitle comes from the game's own."""
    events = recorded("events_sports_nested")
    subtitles = {e["event_ticker"].partition("-")[2]: e["sub_title"] for e in events}
    rows = recorded("kalshi_nfl")["markets"] + recorded("kalshi_markets")["markets"]
    for ticker, markets in groupby(rows, lambda row: row["event_ticker"]):
        subtitle = subtitles.get(ticker.partition("-")[2])
        event = {"event_ticker": ticker, "sub_title": subtitle, "markets": [*markets]}
        events.append(event | {"title": event["markets"][0]["title"]})
    return [market for event in events for market in on_kalshi(event)]


def test_the_recorded_games_that_both_venues_list_are_matched_and_no_others(recorded):
    ours = [each for event in recorded("polymarket_nfl_events") for each in on_polymarket(event)]
    theirs = recorded_at_kalshi(recorded)
    assert all(each.game for each in ours)
    pairs = [(a, b) for a, b in product(ours, theirs) if b.game]
    assert {
        (a.game.id, b.event_id.rpartition("/")[2]) for a, b in pairs if same_teams(a.game, b.game)
    } == {
        *(
            ("nfl-den-kc-2026-09-15", f"KXNFL{kind}-26SEP14DENKC")
            for kind in ("GAME", "SPREAD", "TOTAL")
        ),
        ("nfl-was-phi-2026-09-13", "KXNFLGAME-26SEP13WASPHI"),
    }
    assert all(bool(same_teams(a.game, b.game)) == a.game.may_be(b.game) for a, b in pairs)
    matches = [match for each in ours for match in game_matches(each, theirs)]
    assert {(a.name, match.other.id, b.name) for match in matches for a, b in match.sides} == {
        ("Broncos", "KXNFLGAME-26SEP14DENKC-DEN", "Yes"),
        ("Chiefs", "KXNFLGAME-26SEP14DENKC-DEN", "No"),
        ("Chiefs", "KXNFLGAME-26SEP14DENKC-KC", "Yes"),
        ("Broncos", "KXNFLGAME-26SEP14DENKC-KC", "No"),
    }
    assert len([match for each in theirs for match in game_matches(each, ours)]) == len(matches)


def test_recorded_games_have_the_start_and_sides_that_bookmakers_give(recorded):
    offered = recorded("odds_mlb_h2h_spreads_totals")["events"] + recorded("odds_api_current_odds")
    games = {each.game.id: each.game for each in recorded_at_kalshi(recorded) if each.game}
    shared = {
        id
        for (id, game), row in product(games.items(), offered)
        if abs(game.starts_at - datetime.fromisoformat(row["commence_time"]))
        <= timedelta(minutes=2)
        and all(
            team.names and row[side].startswith(team.names[0])
            for team, side in zip(game.teams, ("away_team", "home_team"), strict=True)
        )
    }
    assert shared == {"26AUG072145TBSEA", "26AUG072140HOUSD", "26AUG072015COLSTL", "26JUL09LVPDX"}
