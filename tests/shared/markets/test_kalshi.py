from decimal import Decimal

import pytest

from mesh.errors import MeshError
from shared.markets.order_books import Fill
from tests.support.kalshi import kalshi_market
from tests.support.server import Reply
from tests.support.venues import prices

LISBON, PORTO, FARO = (f"KXRAIN-99-{city}" for city in ("LIS", "POR", "FAR"))
WON, LOST = ({"status": "finalized", "result": result} for result in ("yes", "no"))
HALF = {"status": "finalized", "result": "scalar", "settlement_value_dollars": "0.5000"}


@pytest.mark.parametrize(
    "typed",
    [
        f"kalshi:{LISBON}",
        "Kalshi:kxrain-99-lis",
        "kalshi:KXRAIN-99",
        "kalshi:KXRAIN",
        "https://kalshi.com/markets/kxrain",
        "www.kalshi.com/markets/kxrain/rain/",
        "https://kalshi.com/markets/kxrain/rain/kxrain-99?utm=x#top",
        "https://kalshi.com/markets/kxrain/rain/kxrain-99-lis",
    ],
)
async def test_every_way_to_name_a_market(product, find, typed):
    product.kalshi.add(kalshi_market())
    market = await find(typed)
    assert (market.ref, prices(market)) == (f"kalshi:{LISBON}", {"Yes": 0.45, "No": 0.55})
    assert market.question == "Where will it rain? (Lis)"
    assert (market.volume_usd, market.liquidity_usd) == (Decimal("1200.5"), 800)


@pytest.mark.parametrize(
    ("typed", "complaint"),
    [
        ("kalshi:", "not a Kalshi ticker"),
        ("kalshi:../series/X", "not a Kalshi ticker"),
        ("kalshi:NOPE", "no market, event or open series NOPE"),
        ("kalsih:X", "did you mean kalshi:X"),
        ("https://kalshi.com/category/economics", "no single market"),
        ("kalshi:KXRAIN", "2 open events.*kalshi:KXRAIN-99 .*kalshi:KXRAIN-98"),
        ("kalshi:KXRAIN-98-MM", "pays along a scale"),
    ],
)
async def test_refusals_name_the_cause(product, find, typed, complaint):
    product.kalshi.add(kalshi_market(), kalshi_market(PORTO), kalshi_market(FARO, **LOST))
    product.kalshi.add(kalshi_market("KXRAIN-98-MM", market_type="scalar"))
    with pytest.raises(MeshError, match=complaint) as error:
        await find(typed)
    assert FARO not in str(error.value)


@pytest.mark.parametrize(
    ("bid", "ask", "last", "price"),
    [
        ("0", "0", "0", None),
        ("0", "1", "0", None),
        ("0.01", "0.99", "0", None),
        ("0.01", "0.99", "0.2", 0.2),
        ("0", "0.03", "0.4", 0.03),
        (None, "", None, None),
    ],
)
async def test_a_thin_quote_gives_the_last_trade_or_no_price(product, find, bid, ask, last, price):
    quote = {"yes_bid_dollars": bid, "yes_ask_dollars": ask, "last_price_dollars": last}
    product.kalshi.add(kalshi_market(**quote))
    assert prices(await find(f"kalshi:{LISBON}"))["Yes"] == price


@pytest.mark.parametrize(
    ("series", "event", "costs"),
    [
        ({}, {}, (Decimal("0.5175"), Decimal("0.6168"))),
        ({"fee_multiplier": 0.5}, {}, (Decimal("0.50875"), Decimal("0.6084"))),
        ({}, {"fee_multiplier_override": 0}, (Decimal("0.5"), Decimal("0.6"))),
        ({"fee_type": "flat"}, {}, (None, None)),
    ],
)
async def test_costs_include_the_series_fee_unless_the_event_overrides_it(
    product, find, series, event, costs
):
    product.kalshi.add(kalshi_market(), **event)
    product.kalshi.series["KXRAIN"] |= series
    yes, no = (await find(f"kalshi:{LISBON}")).outcomes
    assert (yes.cost_to_back, yes.cost_to_oppose) == (no.cost_to_oppose, no.cost_to_back) == costs


@pytest.mark.parametrize(
    ("changes", "expected"),
    [
        (WON, ("resolved", "Yes", 1)),
        (LOST, ("resolved", "No", 0)),
        (HALF, ("split", None, 0.5)),
        (HALF | {"result": "yes"}, ("split", None, 0.5)),
        ({"status": "finalized", "result": "void"}, ("void", None, None)),
        ({"status": "determined", "result": "yes"}, ("closed", None, 0.42)),
        ({"status": "inactive"}, ("closed", None, 0.42)),
    ],
)
async def test_a_result_counts_only_once_it_is_final(product, find, changes, expected):
    product.kalshi.add(kalshi_market(**changes))
    market = await find(f"kalshi:{LISBON}")
    assert (market.status, market.resolution, prices(market)["Yes"]) == expected


@pytest.mark.parametrize(
    ("endings", "expected"),
    [
        ((LOST, WON), ("resolved", "Por")),
        ((LOST, LOST), ("resolved", "none of those listed")),
        ((HALF, HALF), ("split", None)),
        ((LOST, {"status": "closed"}), ("closed", None)),
        ((LOST, {}), ("open", None)),
    ],
)
async def test_an_exclusive_event_is_followed_to_its_end(product, venues, endings, expected):
    rows = [kalshi_market(), kalshi_market(PORTO)]
    product.kalshi.add(*rows, mutually_exclusive=True)
    market = await venues.find("kalshi:KXRAIN-99")
    assert (market.ref, market.is_binary) == ("kalshi:event/KXRAIN-99", False)
    for row, ending in zip(rows, endings, strict=True):
        row |= ending
    quote = await venues.requote(market)
    assert (quote.status, quote.resolution) == expected
    assert list(prices(quote)) == ["Lis", "Por"]


async def test_markets_that_settled_long_ago_are_found_in_the_archive(product, find):
    product.kalshi.add(kalshi_market(**WON), mutually_exclusive=True)
    product.kalshi.archive = [kalshi_market(PORTO, **LOST)]
    assert (await find(f"kalshi:{PORTO}")).resolution == "No"
    assert prices(await find("kalshi:event/KXRAIN-99")) == {"Lis": 1, "Por": 0}


async def test_missing_and_repeated_wording_is_made_good(product, find):
    bare = {"title": None, "yes_sub_title": "Wet\x1b", "rules_primary": "If || Count || is"}
    rows = [kalshi_market(ticker, **bare) for ticker in (LISBON, PORTO)]
    product.kalshi.add(*rows, mutually_exclusive=True)
    single = await find(f"kalshi:{LISBON}")
    assert (single.question, single.rules) == ("Rain in 2099 (Wet\ufffd)", "")
    assert list(prices(await find("kalshi:KXRAIN-99"))) == [
        f"Wet\ufffd ({LISBON})",
        f"Wet\ufffd ({PORTO})",
    ]


async def test_a_fill_takes_the_other_sides_bids_and_rounds_the_fee_up(product, venues):
    product.kalshi.add(kalshi_market())
    bids = {"no_dollars": [["0.10", "999"], ["0.50", "100"]], "yes_dollars": [["0.40", "1"]]}
    product.kalshi.books[LISBON] = {"orderbook_fp": bids}
    market = await venues.find(f"kalshi:{LISBON}")
    yes, no = market.outcomes

    async def fill(outcome, backs):
        return (await venues.depth(market, outcome, backs)).buy(Decimal(500), Decimal("0.7"))

    assert await fill(yes, True) == await fill(no, False) == Fill(Decimal("51.75"), 100)
    assert await fill(yes, False) == await fill(no, True) == Fill(Decimal("0.62"), 1)
    product.kalshi.upcoming = [Reply({}, 401)]
    assert "quote alone" in (await venues.depth(market, yes, True)).name


async def test_a_429_with_no_retry_after_is_backed_off_from(product, find):
    product.kalshi.add(kalshi_market())
    product.kalshi.upcoming = [Reply({"error": "too many requests"}, 429)] * 2
    assert (await find(f"kalshi:{LISBON}")).status == "open"
    product.kalshi.upcoming = [Reply({}, 429, {"retry-after": "3600"})]
    with pytest.raises(MeshError, match="Kalshi answered HTTP 429"):
        await find(f"kalshi:{LISBON}")
