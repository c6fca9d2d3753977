"""Listing and searching, across the venues."""

import threading

import pytest

from mesh.errors import MeshError
from shared.markets import venues as venues_module
from tests.support.kalshi import kalshi_market
from tests.support.manifold import manifold_choice, manifold_market
from tests.support.server import Reply
from tests.support.venues import gamma_market


def stock(product, count):
    product.gamma.markets = [gamma_market(id=str(number)) for number in range(count)]
    product.gamma.events = [
        {"id": row["id"], "title": "Rain", "markets": [row]} for row in product.gamma.markets
    ]
    product.manifold.markets = [manifold_market(f"m{number}") for number in range(count)]
    for number in range(count):
        product.kalshi.add(kalshi_market(f"KXRAIN-{number}-LIS"))
        product.delphi.add(f"0x{number:040x}", f"Rain on day {number}?", ["Yes", "No"], [1, 1])


def ids(listing):
    return [market.id for market in listing.markets]


async def test_every_venue_pages_past_a_thousand(product, venues):
    stock(product, 1100)
    listings = await venues.open_markets(1050)
    counts = {name: (len(set(ids(each))), each.skipped) for name, each in listings.items()}
    assert counts == dict.fromkeys(["polymarket", "kalshi", "manifold", "delphi"], (1050, []))


async def test_only_the_chosen_venue_is_asked(product, venues):
    stock(product, 450)
    listings = await venues.open_markets(1000, ["Kalshi"])
    assert (list(listings), len(ids(listings["kalshi"]))) == (["kalshi"], 450)
    assert product.gamma.requests == product.manifold.requests == []


async def test_both_versions_of_polymarket_are_listed_and_found_by_condition(product, venues):
    second = gamma_market(id="2", version="v2", conditionId="0x" + "cd" * 32)
    product.gamma.markets = [gamma_market(version="v1"), second]
    assert ids((await venues.open_markets(10, ["polymarket"]))["polymarket"]) == ["1", "2"]
    assert (await venues.find(second["conditionId"])).id == "2"


async def test_paging_goes_on_until_enough_markets_pass(product, venues):
    stock(product, 1250)
    for row in product.kalshi.markets[1100:]:
        row["open_interest_fp"] = "5000.00"
    product.kalshi.markets[1100]["yes_bid_dollars"] = "0.0000"
    listings = await venues.open_markets(2, ["kalshi"], lambda each: each.liquidity_usd >= 1000)
    listing = listings["kalshi"]
    assert ids(listing) == ["KXRAIN-1101-LIS", "KXRAIN-1102-LIS"]
    assert (listing.unwanted, sum(listing.untradable.values())) == (1100, 1)
    assert len(product.kalshi.requests) == 6


async def test_a_page_that_fails_or_repeats_keeps_what_was_read(product, venues):
    page = Reply({"markets": [gamma_market()], "next_cursor": "again"})
    for second, skipped in [(page, 0), (Reply(b"<html>"), 1)]:
        product.gamma.upcoming = [page, second]
        listing = (await venues.open_markets(10, ["polymarket"]))["polymarket"]
        assert (ids(listing), len(listing.skipped)) == (["1"], skipped)
    assert "rest of Polymarket's markets were not read" in listing.skipped[0]


async def test_a_kalshi_listing_joins_exclusive_markets_and_skips_bad_rows(product, venues):
    product.kalshi.add(kalshi_market("A-1-X"), kalshi_market("A-1-Y"), mutually_exclusive=True)
    product.kalshi.add(kalshi_market("B-1-X"), kalshi_market("B-1-Y", yes_ask_dollars="dear"))
    product.kalshi.add(kalshi_market("C-1-X"), title=[])
    listing = (await venues.open_markets(10, ["kalshi"]))["kalshi"]
    assert (ids(listing), len(listing.skipped)) == (["event/A-1", "B-1-X"], 2)
    assert listing.markets[1].outcomes[0].cost_to_back is None


async def test_search_finds_only_what_matches_up_to_the_limit(product, venues):
    stock(product, 40)
    found = await venues.search("  RAIN ", 30)
    assert [len(ids(listing)) for listing in found.values()] == [30] * 4
    assert [ids(listing) for listing in (await venues.search("snow", 30)).values()] == [[]] * 4
    assert ids((await venues.search("39 rain", 30))["delphi"]) == [f"0x{39:040x}"]


async def test_kalshis_own_search_sets_the_order(product, venues):
    stock(product, 3)
    hits = [{"event_ticker": "KXRAIN-2"}, None, {"event_ticker": "KXRAIN-0"}]
    product.kalshi.site_search = Reply({"current_page": hits})
    assert ids((await venues.search("wet", 5))["kalshi"]) == ["KXRAIN-2-LIS", "KXRAIN-0-LIS"]


async def test_a_manifold_search_fetches_answers_and_leaves_out_polls(product, venues):
    chances = {"Lisbon": 0.5, "Porto": 0.5}
    product.manifold.markets = [
        manifold_market("poll1", outcomeType="POLL"),
        manifold_choice(chances),
        manifold_choice(chances, exclusive=False, id="set1"),
    ]
    listing = (await venues.search("rain", 5))["manifold"]
    assert (ids(listing), listing.skipped) == (["city1", "set1/a0", "set1/a1"], [])


async def test_a_venue_that_is_down_slow_or_keyless_is_named(product, open_venues, monkeypatch):
    stock(product, 1)
    released = threading.Event()
    monkeypatch.setattr(venues_module, "SEARCH_S", 2)
    monkeypatch.setattr(product.manifold, "answer", lambda _: released.wait(30) and Reply([]))
    product.gamma.upcoming = [Reply({}, 503, {"retry-after": "3600"})]
    async with open_venues(delphi_api_access_key=None) as venues:
        found = await venues.search("rain", 5)
    released.set()
    assert "Polymarket answered HTTP 503" in str(found["polymarket"])
    assert "Manifold took over 2 s" in str(found["manifold"])
    assert "Delphi needs a key" in str(found["delphi"])
    assert ids(found["kalshi"]) == ["KXRAIN-0-LIS"]


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        ((" ", 5), "from 1 to 200 characters"),
        (("x" * 201, 5), "from 1 to 200 characters"),
        (("rain", 0), "at least one market"),
        (("rain", 5, ["kalsi"]), "did you mean kalshi"),
    ],
)
async def test_a_bad_search_is_refused(venues, arguments, complaint):
    with pytest.raises(MeshError, match=complaint):
        await venues.search(*arguments)
