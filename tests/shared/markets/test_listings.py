"""Listing and searching, across the venues."""

import asyncio
import threading
from datetime import timedelta
from types import SimpleNamespace

import pytest

from mesh.errors import MeshError
from shared import rate_limit
from shared.clock import now
from shared.config.home import Home
from shared.config.loader import load_settings
from shared.config.settings import Settings
from shared.markets import listing as listing_module
from shared.markets.paging import ListingQuery
from shared.markets.venues import Venues
from tests.support.kalshi import kalshi_market
from tests.support.manifold import manifold_choice, manifold_market
from tests.support.server import Reply
from tests.support.venues import gamma_market, hours_on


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
    reader = venues.listing("kalshi", ListingQuery(), lambda each: each.liquidity_usd >= 1000)
    listing = await reader.read(2)
    assert ids(listing) == ["KXRAIN-1101-LIS", "KXRAIN-1102-LIS"]
    assert (listing.unwanted, sum(listing.untradable.values())) == (1100, 1)
    assert len(product.kalshi.requests) == 6


async def test_a_page_that_fails_or_repeats_keeps_what_was_read(product, venues):
    page = Reply({"markets": [gamma_market()], "next_cursor": "again"})
    for second, why in [(page, "the same page twice"), (Reply(b"<html>"), "not answer with JSON")]:
        product.gamma.upcoming = [page, second]
        listing = (await venues.open_markets(10, ["polymarket"]))["polymarket"]
        assert (ids(listing), listing.skipped) == (["1"], [])
        assert why in listing.partial


async def test_a_listing_goes_on_from_the_page_at_which_it_broke_off(product, venues, monkeypatch):
    stock(product, 450)
    answer, broken = product.gamma.answer, {"200"}
    monkeypatch.setattr(
        product.gamma,
        "answer",
        lambda asked: (
            Reply({}, 400) if asked.query.get("after_cursor") in broken else answer(asked)
        ),
    )
    reader = venues.listing("polymarket", ListingQuery(), lambda _: True)
    listing = await reader.read()
    assert (len(listing.markets), bool(listing.partial), reader.has_more) == (200, True, True)
    broken.clear()
    listing = await reader.read()
    assert (listing.read, listing.partial, reader.has_more) == (450, None, False)
    assert len(product.gamma.requests) == 5 + 1


async def test_polymarket_is_asked_for_the_wanted_dates_each_with_its_own_pages(
    product, venues, monkeypatch
):
    monkeypatch.setattr(listing_module, "MOST_PAGES", 2)
    far = [gamma_market(id=f"far{n}") for n in range(300)]
    busy = [gamma_market(id=f"busy{n}", endDate=hours_on(9)) for n in range(300)]
    game = {"sportsMarketType": "moneyline", "gameStartTime": hours_on(100)}
    product.gamma.markets = [
        *(*far, *busy),
        gamma_market(id="week", endDate=hours_on(100)),
        gamma_market(id="dated-late", endDate=hours_on(100 + 7 * 24), **game),
        gamma_market(id="postponed", endDate=hours_on(-50), **game),
    ][::-1]
    query = ListingQuery(ends_by=now() + timedelta(days=5))
    reader = venues.listing("polymarket", query, lambda each: not each.id.startswith("busy"))
    listing = await reader.read()
    assert ids(listing) == ["postponed", "week", "dated-late"]
    assert "over 2 pages" in listing.partial
    assert not reader.has_more


async def test_manifold_is_read_in_order_of_closing_and_says_what_is_out_of_reach(product, venues):
    product.manifold.markets = [manifold_market(f"m{number}") for number in range(2100)]
    soon = ListingQuery(ends_by=now() + timedelta(days=5))
    assert not (await venues.listing("manifold", soon, bool).read()).partial
    assert [each.query["sort"] for each in product.manifold.requests] == ["close-date"]
    whole = await venues.listing("manifold", ListingQuery(), bool).read()
    assert (whole.read, "only its first 2,000" in whole.partial) == (2000, True)


async def test_kalshi_is_paced_for_a_caller_with_no_key(product, open_venues):
    usual = Settings.model_fields["kalshi_requests_per_s"].default
    async with open_venues(kalshi_requests_per_s=usual) as venues:
        assert venues._clients["kalshi"]._api.pace._gap_s > 1 / 4


def test_a_homes_processes_share_kalshis_pace(product, tmp_path, monkeypatch):
    monkeypatch.setenv("KALSHI_API_URL", product.env["KALSHI_API_URL"])
    monkeypatch.setenv("KALSHI_REQUESTS_PER_S", "0.5")
    home, waits = Home(tmp_path), []

    async def note_wait(seconds):
        waits.append(seconds)

    async def list_kalshi():
        async with Venues.open(load_settings(home)) as venues:
            assert not (await venues.listing("kalshi", ListingQuery(), bool).read()).partial

    asyncio.run(list_kalshi())
    assert not home.data.exists()
    home.runtime.folder.mkdir(parents=True)
    (home.runtime.folder / "kalshi.pace").write_text("damaged")
    monkeypatch.setattr(rate_limit, "asyncio", SimpleNamespace(**vars(asyncio)))
    monkeypatch.setattr(rate_limit.asyncio, "sleep", note_wait)
    monkeypatch.setattr(rate_limit, "time", SimpleNamespace(time=lambda: 9, monotonic=lambda: 9))
    for _ in range(6):
        asyncio.run(list_kalshi())  # Like a process, each event loop has limiters of its own.
    assert waits == [2, 4]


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
    released, search = threading.Event(), listing_module.Collector.search

    def hurrying_manifold(collector, batches, most, within_s):
        haste = 50 if collector.title == "Manifold" else 1
        return search(collector, batches, most, within_s / haste)

    monkeypatch.setattr(listing_module.Collector, "search", hurrying_manifold)
    monkeypatch.setattr(product.manifold, "answer", lambda _: released.wait(30) and Reply([]))
    product.gamma.upcoming = [Reply({}, 503, {"retry-after": "3600"})]
    async with open_venues(delphi_api_access_key=None) as venues:
        found = await venues.search("rain", 5)
    released.set()
    assert "Polymarket answered HTTP 503" in str(found["polymarket"])
    assert "Manifold took over 0.2 s" in str(found["manifold"])
    assert "Delphi is optional" in str(found["delphi"])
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
