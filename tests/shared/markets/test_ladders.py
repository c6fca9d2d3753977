"""Events whose contracts can happen together: when they are ordered, and how they end."""

import random
from datetime import UTC, datetime
from decimal import Decimal

import pytest

from shared.markets.ladders import Strike, ladders_in
from shared.markets.market import Outcome
from tests.support.events import LADDER, gamma_event, kalshi_ladder, polymarket_ladder
from tests.support.kalshi import kalshi_market
from tests.support.levels import compared, random_levels
from tests.support.manifold import manifold_choice

YES = {"closed": True, "outcomePrices": [1, 0]}
NO = {"closed": True, "outcomePrices": [0, 1]}


def ladders(question, labels, **fields):
    """`{}` in the question is each label. They are read in a shuffled order."""
    contracts = [Outcome(name=each, question=question.format(each), **fields) for each in labels]
    random.Random(1).shuffle(contracts)
    return ladders_in(contracts)


@pytest.mark.parametrize(
    ("question", "likeliest_first"),
    [
        ("Will Bitcoin be above ${} on March 11?", ["9,500", "64,000", "100,000"]),
        ("Bitcoin above ___ on March 11?", ["$950", "64k", "1.2m"]),
        ("Will inflation be below {}% in 2027?", ["3", "2.5", "0", "-0.5"]),
        ("Will it dip to ${} in March?", ["60,000", "55,000"]),
        ("How many launches in 2027?", ["100+", "120+", "140+"]),
        ("How many launches?", ["At least 5", "At least 10"]),
        ("Highest temperature?", ["70° or above", "72° or above"]),
        ("How low will it get?", ["$90 or below", "$80 or below"]),
        ("Market cap one day after launch?", [">$500M", ">$1B", ">$2B"]),
        ("Ceasefire by {}?", ["March 31, 2028", "December 31, 2027", "2 May 2027"]),
        ("When will it launch?", ["Before 2028", "Before July 2027", "Before Mar 1, 2027"]),
        ("Will it pass by {}?", ["the end of 2028", "June 2027"]),
        ("Will it dip below $50,000 by {}?", ["June 2028", "June 2027"]),
        ("Above 100k by {}?", ["June 2028", "June 2027"]),
        ("Will it be above {} on June 30?", ["9.5", "10", "30", "31"]),
        ("Will the Fed make {} in 2027?", ["one or more cut", "2+ cuts", "three cuts or more"]),
        ("Market cap?", ["Over $900 million", "$1.5B+", "≥ 2bn USD", "at least $1 trillion"]),
        ("Lowest temperature?", ["2°F or below", "under 0 °F", "≤ \u22125°", "minus 9 or lower"]),
        ("Will it move by more than {}?", ["-$5", "$-2", "50¢", "$1"]),
        ("Rate rise above {}?", ["25 bps", ".5%", "75 basis points", "1 percent"]),
        ("Snow in Boston?", ["Above 1 inch", 'Above 6"', "Above 1 foot", "13 inches or more"]),
        ("Goals?", ["O/U 1.5: Over", "Over/Under 2.5: Over"]),
        ("Seats?", ["No fewer than 5", "greater than or equal to 6", "at or above 7", "8 and up"]),
    ],
)
def test_wording_that_makes_the_order_certain(question, likeliest_first):
    assert ladders(question, likeliest_first) == [likeliest_first]


@pytest.mark.parametrize(
    ("question", "labels"),
    [
        ("Will Bitcoin hit ${} in March?", ["60,000", "80,000"]),
        ("Will Bitcoin be above $70,000 on March {}?", ["11", "12"]),
        ("Will it launch in {}?", ["June 2027", "July 2027"]),
        ("Will it not launch by {}?", ["June 2027", "July 2027"]),
        ("Won't it be above {}?", ["5", "6"]),
        ("Will he still be in office by {}?", ["June 2027", "July 2027"]),
        ("Will fewer than 3 teams score above {}?", ["50", "60"]),
        ("Will fewer than three teams score above {}?", ["50", "60"]),
        ("Will there be fewer than 3 launches by {}?", ["June 2027", "July 2027"]),
        ("Will exactly two be above {}?", ["50", "60"]),
        ("Ceasefire by {}?", ["December 31", "March 31"]),
        ("Ceasefire by {}?", ["2027", "June 2027"]),
        ("Ceasefire by {}?", ["February 30, 2027", "March 3, 2027"]),
        ("What will the price be?", ["60-62k", "62-64k"]),
        ("Who scores?", ["Ann: 20+", "Bob: 25+"]),
        ("Above {}?", ["1k", "1,000"]),
        ("Kills?", ["O/U 50.5 in Game 1: Over", "O/U 50.5 in Game 2: Over"]),
        ("Above {}?", ["$100", "€105"]),
        ("Above {}?", ["25°C", "70°F"]),
        ("Above {}?", ["25 bps", "1"]),
        ("Above {}?", ["5 km", "4 miles"]),
        ("Who wins {}?", ["5+ games", "6+ sets"]),
        ("What will he say?", ["Tariff", "Border"]),
    ],
)
def test_any_other_wording_is_left_unordered(question, labels):
    assert ladders(question, labels) == []


@pytest.mark.parametrize("seed", range(40))
def test_a_ladder_is_the_same_however_each_rung_is_written(seed):
    draw = random.Random(seed)
    rises, levels = seed % 2 == 0, random_levels(draw)
    names = [compared(draw, level, rises) for level in levels]
    contracts = [
        Outcome(
            name=name,
            question=f"Will the profit be {compared(draw, level, rises)} on June 30?",
            rules=f"It resolves to Yes if the audit shows {compared(draw, level, rises)}.",
        )
        for name, level in zip(names, levels, strict=True)
    ]
    draw.shuffle(contracts)
    assert ladders_in(contracts) == [names if rises else names[::-1]]


def test_rises_and_falls_are_two_ladders():
    asks = {"↑": "Will Bitcoin reach ${} in March?", "↓": "Will Bitcoin dip to ${} in March?"}
    labels = ["↑ 90,000", "↑ 80,000", "↓ 60,000", "↓ 50,000"]
    contracts = [Outcome(name=n, question=asks[n[0]].format(n[2:])) for n in labels]
    assert sorted(ladders_in(contracts)) == [["↑ 80,000", "↑ 90,000"], ["↓ 60,000", "↓ 50,000"]]


def test_a_deadline_with_no_year_takes_it_from_its_own_close():
    closes = {"December 31": (2027, 12, 31), "March 31": (2028, 4, 1)}
    contracts = [
        Outcome(name=name, question=f"Ceasefire by {name}?", closes_at=datetime(*day, tzinfo=UTC))
        for name, day in closes.items()
    ]
    assert ladders_in(contracts) == [["March 31", "December 31"]]


def test_rungs_that_are_settled_by_different_sources_are_not_ordered():
    sources = {"5": "Binance", "6": "Coinbase", "7": "Binance"}
    contracts = [Outcome(name=n, question=f"Above {n}?", rules=by) for n, by in sources.items()]
    assert ladders_in(contracts) == [["5", "7"]]


def test_the_venues_strikes_order_each_team_apart():
    lines = {"a": ("Ajax", "2.5"), "b": ("Ajax", "1.5"), "c": ("Bari", "3.5"), "d": ("Bari", "4.5")}
    strikes = {
        name: Strike(Decimal(by), True, f"If {team} clears {by} goals, it resolves to Yes.")
        for name, (team, by) in lines.items()
    }
    assert ladders_in([Outcome(name=name) for name in lines], strikes) == [["b", "a"], ["c", "d"]]


async def test_a_ladder_settles_rung_by_rung_and_stays_one_market(product, venues):
    id, rows = polymarket_ladder(product)
    market = await venues.find("https://polymarket.com/event/event-70")
    assert (market.ref, market.ladders, market.favourite.name) == (id, [[*LADDER]], "68,000")
    rows[0] |= YES
    market = await venues.requote(market)
    assert (market.status, market.resolution) == ("open", None)
    assert [(each.name, each.payout.per_share) for each in market.left_out] == [("60,000", 1)]
    assert all(each.payout is None for each in market.outcomes)

    for row, ending in zip(rows[1:4], (YES, NO, NO), strict=True):
        row |= ending
    assert (await venues.find(id)).ref == "polymarket:70004"
    assert (await venues.requote_many([market]))[id].ref == id
    rows[4] |= NO
    ended = await venues.requote(market)
    assert (ended.status, ended.resolution) == ("resolved", "60,000; 64,000")
    assert [each.payout.per_share for each in ended.outcomes] == [1, 1, 0, 0, 0]


async def test_a_venues_ladder_is_found_across_thousands_and_millions(product, find):
    labels = ["↑ 950k", "↑ $1,000,000", "↑ 1.5M"]
    asked = ["$950,000", "$1 million", "$1.5m"]
    parts = [(n, f"Will it reach {level}?", 0.5) for n, level in zip(labels, asked, strict=True)]
    id, _ = gamma_event(product, 72, "What price will it hit?", parts[::-1])
    assert (await find(id)).ladders == [labels]


async def test_a_kalshi_ladder_stays_one_market_when_rungs_are_archived(product, venues):
    id, rows = kalshi_ladder(product, {70_000: 0.3, 60_000: 0.8})
    market = await venues.find("https://kalshi.com/markets/kxbtcd/bitcoin/kxbtcd-99")
    assert (market.ref, market.ladders) == (id, [["$60,000 or above", "$70,000 or above"]])
    product.kalshi.markets.remove(rows[1])
    product.kalshi.archive.append(rows[1] | {"status": "finalized", "result": "yes"})
    again = (await venues.requote_many([market]))[id]
    assert (again.ref, again.status) == (id, "open")
    assert again.named("$60,000 or above").payout.per_share == 1


async def test_contracts_in_no_order_are_an_event_too(product, find):
    product.kalshi.add(kalshi_market(), kalshi_market("KXRAIN-99-OPO"))
    market = await find("kalshi:KXRAIN-99")
    assert (market.exclusive, market.ladders, market.is_binary) == (False, [], False)
    assert [each.contract for each in market.outcomes] == [
        "kalshi:KXRAIN-99-LIS",
        "kalshi:KXRAIN-99-OPO",
    ]


async def test_a_contract_with_named_sides_says_which_is_priced(product, find):
    id, rows = gamma_event(product, 71, "More markets", [("O/U 2.5", "Goals?", 0.5)] * 2)
    rows[0]["outcomes"] = ["Over", "Under"]
    assert [each.name for each in (await find(id)).outcomes] == ["O/U 2.5: Over", "O/U 2.5"]


@pytest.mark.parametrize("kind", ["MULTIPLE_CHOICE", "DATE"])
async def test_manifolds_independent_answers(product, venues, kind):
    chances = {"Before 2028": 0.3, "Before 2029": 0.5, "Before 2030": 0.6}
    row = manifold_choice(chances, exclusive=False, question="When?", outcomeType=kind)
    product.manifold.markets = [row]
    market = await venues.find("https://manifold.markets/ana/will-it-city1")
    assert (market.ref, market.ladders) == ("manifold:city1", [[*reversed(chances)]])
    for answer, result in zip(row["answers"], ("NO", "CANCEL", "YES"), strict=True):
        answer["resolution"] = result
    ended = await venues.requote(market)
    assert (ended.status, ended.resolution) == ("resolved", "Before 2030")
    assert [each.payout.per_share for each in ended.outcomes] == [0, None, 1]
