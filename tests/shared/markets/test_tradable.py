"""What each venue says against trading a market, and when it says that the market ends."""

from datetime import datetime, timedelta
from decimal import Decimal

import pytest

from shared.clock import now, stamp
from shared.duel.terms import Brief, Choice, frame
from shared.markets.market import Market
from shared.markets.paging import ListingQuery
from shared.markets.tradable import REASONS
from tests.support.kalshi import kalshi_game, kalshi_market
from tests.support.manifold import manifold_choice, manifold_market
from tests.support.venues import RAIN_LINK, gamma_market, hours_on, prices, recording

ADDRESS = "0x" + "c8" * 20
NO_BOOK = {"bestBid": 0.01, "bestAsk": 0.99, "outcomePrices": [0.5, 0.5]}


@pytest.mark.parametrize(
    ("changes", "hours", "halt"),
    [
        ({"acceptingOrders": True}, {"gameStartTime": 2, "endDate": 2}, None),
        ({}, {"gameStartTime": -1}, "in_play"),
        ({}, {"gameStartTime": -1, "endDate": -1}, "in_play"),
        ({}, {"eventStartTime": -0.05, "endDate": 0.5}, "in_play"),
        ({}, {"gameStartTime": -6, "endDate": -3}, "over"),
        ({}, {"gameStartTime": 24, "endDate": -3}, None),
        ({}, {"endDate": -3}, "over"),
        ({}, {"endDate": -24 * 198}, None),
        ({"events": [{"id": "9", "live": True}]}, {}, "in_play"),
        ({"events": [{"id": "9", "live": False, "ended": True}]}, {}, "over"),
        ({"events": [{"id": "9", "startTime": "2020-01-01T00:00:00Z"}]}, {}, None),
        ({"umaResolutionStatus": "disputed", "acceptingOrders": False}, {}, "disputed"),
        ({"umaResolutionStatus": "proposed"}, {}, "proposed"),
        ({"version": "v2", "resolutionStatus": "resolved"}, {}, "over"),
        ({"version": "v2", "resolutionStatus": "active"}, {}, None),
        ({"acceptingOrders": False}, {}, "paused"),
        ({"enableOrderBook": False}, {}, "paused"),
        ({"archived": True}, {}, "paused"),
        (NO_BOOK, {}, "wide"),
        ({"bestBid": None}, {}, "one_sided"),
        ({"bestBid": 0.999, "bestAsk": 1}, {}, "one_sided"),
        ({"closed": True}, {}, "closed"),
        ({"closed": True, "umaResolutionStatus": "disputed"}, {}, "disputed"),
    ],
)
async def test_polymarket(product, find, changes, hours, halt):
    moment = now()
    # Gamma's own spelling of a game's start.
    times = {name: f"{moment + timedelta(hours=h):%F %T}+00" for name, h in hours.items()}
    if "endDate" in times:
        times["endDate"] += ":00"
    product.gamma.markets = [gamma_market(**changes, **times)]
    market = await find(RAIN_LINK)
    assert (market.tradable, market.untradable_reason) == (halt is None, REASONS.get(halt))


@pytest.mark.parametrize(
    ("traded", "price"), [({}, None), ({"volume": "40", "lastTradePrice": 0.2}, 0.2)]
)
async def test_the_middle_of_an_empty_book_is_not_a_price(product, find, traded, price):
    product.gamma.markets = [gamma_market(**NO_BOOK, **traded)]
    assert prices(await find(RAIN_LINK)) == {"Yes": price, "No": price and 0.8}


async def test_only_the_outcomes_in_a_duel_need_be_tradable(product, find):
    parts = [
        gamma_market(id="1", groupItemTitle="A"),
        gamma_market(id="2", groupItemTitle="B", outcomePrices=[0.1, 0.9], acceptingOrders=False),
    ]
    event = {"id": "9", "title": "Cup", "negRisk": True, "markets": parts}
    product.gamma.events = [event]
    market = await find("polymarket:event/9")
    choices = [Choice(), Choice(champion="B"), Choice(bull="A", bear="B")]
    reasons = [frame(market, choice).why_untradable(market) for choice in choices]
    assert reasons == [None, REASONS["paused"], REASONS["paused"]]
    event |= {"gameId": 7, "startTime": hours_on(-1)}
    assert (await find("polymarket:event/9")).untradable_reason == REASONS["in_play"]


@pytest.mark.parametrize("days_allowed", [7, -2])
async def test_a_polymarket_game_ends_on_the_day_that_it_is_played(product, find, days_allowed):
    times = {"gameStartTime": hours_on(5), "endDate": hours_on(24 * days_allowed)}
    product.gamma.markets = [gamma_market(sportsMarketType="moneyline", **times)]
    market = await find(RAIN_LINK)
    assert (market.tradable, market.closes_at - market.starts_at) == (True, timedelta(hours=6))


@pytest.mark.parametrize(
    ("began", "nominal_end", "halt"),
    [(-9, -1, None), (-23, 2, None), (3, 11, None), (-25, -17, "over"), (-25, 1, "over")],
    ids=["9 am in New York", "11 pm in Auckland", "the day before", "next day", "next day, east"],
)
async def test_a_days_temperature_trades_until_its_midnight(
    product, find, began, nominal_end, halt
):
    times = {"gameStartTime": hours_on(began), "endDate": hours_on(nominal_end)}
    asked = "Will the highest temperature in New York City be {}°F on May 9?".format
    rows = [gamma_market(id=str(n), question=asked(n), **times) for n in (70, 71)]
    product.gamma.markets = rows
    product.gamma.events = [{"id": "9", "title": "High?", "negRisk": True, "markets": rows} | times]
    midnight = datetime.fromisoformat(times["gameStartTime"]) + timedelta(days=1)
    for typed in ("polymarket:70", "polymarket:event/9"):
        market = await find(typed)
        assert market.untradable_reason == REASONS.get(halt)
        assert (market.starts_at, market.closes_at) == (None, None if halt else midnight)


async def test_a_date_that_has_passed_is_unknown(product, find):
    rows = recording("polymarket/gamma-event-mixed.json")
    product.gamma.markets = (rows[0] if isinstance(rows, list) else rows)["markets"]
    market = await find("polymarket:1439555")
    assert (market.closes_at, market.tradable) == (None, True)
    stored = market.model_copy(update={"closes_at": now() - timedelta(days=198)})
    assert Brief.of(stored, frame(stored, Choice()), now()).days_left is None


@pytest.mark.parametrize(
    ("starts_in", "ends_in", "halt"),
    [
        (0.5, 3.5, None),
        (-1, 2, "in_play"),
        (-24, 48, "in_play"),
        (-6, -3, "over"),
        (24, -3, None),
        (-24 * 90, 48, None),
        (None, 8, None),
        (None, 2, "in_play"),
        (None, -24 * 9, "over"),
    ],
)
async def test_a_kalshi_game_alone_and_in_a_listing(product, venues, starts_in, ends_in, halt):
    game = kalshi_game(ends_in)
    product.kalshi.add(game)
    if starts_in is not None:
        tied = {"related_event_tickers": [game["event_ticker"]]}
        product.kalshi.milestones = [{"start_date": hours_on(starts_in)} | tied]
    market = await venues.find(f"kalshi:{game['ticker']}")
    assert market.untradable_reason == REASONS.get(halt)
    expected = game["expected_expiration_time"] if ends_in > 0 else None
    assert (market.closes_at and stamp(market.closes_at)) == expected
    listing = (await venues.open_markets(5, ["kalshi"]))["kalshi"]
    assert (len(listing.markets), listing.untradable) == (
        (0, {REASONS[halt]: 1}) if halt else (1, {})
    )


@pytest.mark.parametrize(
    ("changes", "halt"),
    [
        ({"yes_bid_dollars": "0.0100", "yes_ask_dollars": "0.9900"}, "wide"),
        ({"yes_bid_dollars": "0.0000"}, "one_sided"),
        ({"status": "inactive"}, "paused"),
        ({"status": "disputed"}, "disputed"),
    ],
)
async def test_kalshi(product, find, changes, halt):
    product.kalshi.add(kalshi_market(**changes))
    assert (await find("kalshi:KXRAIN-99-LIS")).untradable_reason == REASONS[halt]


async def test_manifold(product, find):
    eliminated = manifold_choice({"A": 0.9, "B": 0.1})
    eliminated["answers"][1]["resolution"] = "NO"
    product.manifold.markets = [
        manifold_market("new", volume=0),
        manifold_market("game", sportsStartTimestamp=hours_on(-1)),
        manifold_market("later", sportsStartTimestamp=hours_on(1)),
        eliminated,
    ]
    reasons = [(await find(f"manifold:{id}")).untradable_reason for id in ("new", "game", "later")]
    assert reasons == [REASONS["untraded"], REASONS["in_play"], None]
    choice = await find("manifold:city1")
    assert (choice.tradable, choice.why_untradable("B")) == (True, REASONS["closed"])


@pytest.mark.parametrize(("terms", "halt"), [({}, None), ({7: 0}, "untraded"), ({3: 1}, "over")])
async def test_delphi_by_its_chain(product, venues, terms, halt):
    product.delphi.add(ADDRESS, "Rain?", ["Yes", "No"], [1, 1])
    product.delphi.terms[ADDRESS] = terms
    (found,) = (await venues.search("rain", 5, ["delphi"]))["delphi"].markets
    assert found.untradable_reason == REASONS.get(halt)
    scanned = await venues.listing("delphi", ListingQuery(), lambda each: each.liquidity_usd).read()
    assert len(scanned.markets) == (halt is None)
    (listed,) = (await venues.open_markets(5, ["delphi"]))["delphi"].markets
    assert listed.untradable_reason == REASONS["unread"]


@pytest.mark.parametrize(("spread", "is_tradable"), [("0.02", True), ("0.98", False)])
def test_a_market_stored_without_halts_is_judged_by_its_spread(spread, is_tradable):
    outcomes = [{"name": name, "price": 0.5, "spread": Decimal(spread)} for name in "AB"]
    market = Market(venue="polymarket", id="1", question="Q?", outcomes=outcomes)
    assert (
        market.tradable
        == Market.model_validate_json(market.model_dump_json()).tradable
        == is_tradable
    )
