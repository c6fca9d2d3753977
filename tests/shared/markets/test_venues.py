from decimal import Decimal

import pytest

from mesh.errors import MeshError
from tests.support.server import HANG_UP, Reply
from tests.support.venues import (
    LEGACY_GATEWAY,
    RAIN_LINK,
    RPC_TOKEN,
    gamma_market,
    prices,
)

ADDRESS = "0x" + "c8" * 20


@pytest.mark.parametrize(
    "typed",
    [
        RAIN_LINK,
        " www.polymarket.com/market/rain/?tid=1#chart ",
        "https://polymarket.com/es/event/weather/rain",
        "https://polymarket.com/event/weather",
        "Polymarket:1",
        "polymarket:rain",
        "0x" + "AB" * 32,
    ],
)
async def test_every_way_to_name_a_polymarket_market(product, find, typed):
    product.gamma.events = [{"id": 9, "slug": "weather", "title": "W", "markets": [gamma_market()]}]
    market = await find(typed)
    assert (market.ref, prices(market)) == ("polymarket:1", {"Yes": 0.437, "No": 0.563})


async def test_the_payable_price_is_the_ask_plus_the_markets_own_fee(product, find):
    fees = {"rate": "0.05", "exponent": 1}
    product.gamma.markets = [gamma_market(bestBid="0.13", bestAsk=0.14, feeSchedule=fees)]
    yes, no = (await find(RAIN_LINK)).outcomes
    assert yes.cost_to_back == no.cost_to_oppose == Decimal("0.14602")
    assert yes.cost_to_oppose == no.cost_to_back == Decimal("0.875655")


async def test_an_event_charges_the_fees_of_its_contracts(product, venues):
    fees = {"rate": "0.25", "exponent": 2}
    parts = product.gamma.markets = [
        gamma_market(id=id, groupItemTitle=id, feeSchedule=fees) for id in "12"
    ]
    product.gamma.events = [{"id": "9", "title": "Who?", "negRisk": True, "markets": parts}]
    event, alone = [await venues.find(f"polymarket:{id}") for id in ("event/9", "1")]
    assert {(each.fee_rate, each.fee_exponent) for each in (event, alone)} == {(Decimal("0.25"), 2)}


@pytest.mark.parametrize("missing", [None, "", "[]", '["0", "0"]', ["0.5"]])
async def test_a_missing_price_is_unknown(product, find, missing):
    product.gamma.markets = [gamma_market(outcomePrices=missing, bestBid=0, bestAsk=1)]
    yes, no = (await find(RAIN_LINK)).outcomes
    assert (yes.price, no.price, yes.cost_to_back, no.cost_to_back, yes.spread) == (None,) * 5


PAID = {"closed": True, "umaResolutionStatus": "resolved"}


@pytest.mark.parametrize(
    ("changes", "status"),
    [
        ({"outcomePrices": [0.9995, 0.0005]}, "open"),
        ({"outcomePrices": ["1", "0"]}, "open"),
        ({"outcomePrices": ["0.5", "0.5"], "closed": True}, "split"),
        ({"outcomePrices": ["0.99", "0.01"], "closed": True}, "closed"),
        ({"outcomePrices": ["0.64", "0.36"]} | PAID, "split"),
        ({"outcomePrices": ["0.333333", "0.666666"]} | PAID, "split"),
        (
            {"outcomePrices": ["0.64", "0.36"]} | PAID | {"umaResolutionStatus": "proposed"},
            "closed",
        ),
        ({"outcomePrices": ["0.64", "0.30"]} | PAID, "closed"),
        ({"outcomePrices": ["0.9995", "0.0005"]} | PAID, "closed"),
        ({"outcomePrices": ["0", "0"]} | PAID, "closed"),
    ],
)
async def test_only_a_closed_market_at_one_and_zero_has_a_winner(product, find, changes, status):
    product.gamma.markets = [gamma_market(**changes)]
    market = await find(RAIN_LINK)
    assert (market.status, market.resolution) == (status, None)


async def test_a_listing_skips_malformed_markets_with_reasons(product, open_venues):
    broken = [{"outcomes": "[oops"}, {"outcomePrices": '["7", "NaN"]'}, {"outcomes": ["A", "a"]}]
    product.gamma.markets = [*(gamma_market(**each) for each in broken), None, gamma_market()]
    async with open_venues(delphi_api_access_key=None) as venues:
        listings = await venues.open_markets(10)
    assert [market.id for market in listings["polymarket"].markets] == ["1"]
    assert len(listings["polymarket"].skipped) == 4
    assert "set DELPHI_API_ACCESS_KEY" in str(listings["delphi"])


async def test_passing_faults_are_retried_and_lasting_ones_named(product, find):
    product.gamma.upcoming = [Reply({}, 429, {"retry-after": "0.1"}), HANG_UP, Reply({}, 503)]
    assert (await find(RAIN_LINK)).id == "1"
    for replies, complaint in [
        ([Reply({}, 500)] * 4, "HTTP 500"),
        ([Reply(b"<html>")], "did not answer with JSON"),
        ([Reply(b"[" * 100_000)], "did not answer with JSON"),
        ([Reply({}, 429, {"retry-after": "3600"})], "HTTP 429"),
    ]:
        product.gamma.upcoming = replies
        with pytest.raises(MeshError, match=complaint):
            await find(RAIN_LINK)
        assert product.gamma.upcoming == []


async def test_delphi_probabilities_come_from_whichever_gateway_owns_the_market(product, find):
    product.delphi.add(ADDRESS, "Odd or even?", ["Odd", "Even"], [60, 80], LEGACY_GATEWAY)
    market = await find(ADDRESS.upper())
    assert (market.ref, prices(market)) == (ADDRESS, {"Odd": 0.36, "Even": 0.64})
    assert market.outcomes[0].cost_to_back == Decimal("0.367347")
    assert market.rules == "Settle by the book.\n\nData sources: a public ledger"


async def test_a_delphi_link_is_found_by_paging(product, find):
    for number in range(120):
        product.delphi.add(f"0x{number:040x}", f"Market {number}?", ["Yes", "No"], [1, 1])
    market = await find("https://app.delphi.fyi/market/00000000-0000-4000-8000-000000000117")
    assert market.question == "Market 117?"


async def test_a_chain_that_fails_leaves_the_price_unknown(product, find, caplog):
    product.delphi.add(ADDRESS, "Q?", ["Yes", "No"], [1, 2], gateway="elsewhere")
    assert prices(await find(ADDRESS)) == {"Yes": None, "No": None}
    assert "price is unknown" in caplog.text
    assert RPC_TOKEN not in caplog.text


@pytest.mark.parametrize(
    ("status", "winner", "expected"),
    [
        ("settled", "0", ("resolved", "Yes")),
        ("settled", "7", ("closed", None)),
        ("awaiting_settlement", None, ("closed", None)),
        ("expired", "0", ("split", None)),
    ],
)
async def test_delphi_statuses(product, find, status, winner, expected):
    product.delphi.add(
        ADDRESS, "Q?", ["Yes", "No"], [1, 1], status=status, winningOutcomeIdx=winner
    )
    market = await find(ADDRESS)
    assert (market.status, market.resolution) == expected


async def test_a_mesh_with_no_delphi_key_still_sees_a_market_close(product, find, open_venues):
    product.delphi.add(ADDRESS, "Q?", ["Yes", "No"], [1, 1])
    market = await find(ADDRESS)
    async with open_venues(delphi_api_access_key=None) as venues:
        assert (await venues.requote(market)).status == "open"
        product.delphi.markets[ADDRESS]["status"] = "settled"
        assert (await venues.requote(market)).status == "closed"


async def test_a_fee_with_no_schedule_is_not_taken_for_no_fee(product, find):
    product.gamma.markets = [gamma_market(bestAsk=0.5, feesEnabled=True)]
    assert (await find(RAIN_LINK)).outcomes[0].cost_to_back == Decimal("0.518")


@pytest.mark.parametrize("is_exclusive", [True, False])
async def test_an_event_is_not_priced_without_an_unreadable_contract(product, find, is_exclusive):
    broken = gamma_market(groupItemTitle="C", outcomes="[")
    parts = [*(gamma_market(id=name, groupItemTitle=name) for name in "12"), broken]
    product.gamma.events = [{"id": "9", "title": "Who?", "negRisk": is_exclusive, "markets": parts}]
    with pytest.raises(MeshError, match=r'"Who\?" cannot be priced without "C"'):
        await find("polymarket:event/9")
    broken["active"] = False
    event = await find("polymarket:event/9")
    assert (len(event.outcomes), event.rules) == (2, "Resolves Yes on 1 mm or more.")


async def test_a_games_winner_is_read_whatever_is_wrong_with_its_spreads(product, find):
    parts = [gamma_market(id="2", outcomes="["), gamma_market(sportsMarketType="moneyline")]
    product.gamma.events = [{"id": "9", "title": "A vs. B", "markets": parts}]
    assert (await find("polymarket:event/9")).ref == "polymarket:1"


async def test_an_event_that_every_listed_outcome_lost_has_resolved(product, find):
    parts = [gamma_market(groupItemTitle=n, closed=True, outcomePrices=[0, 1]) for n in "AB"]
    product.gamma.events = [{"id": "9", "title": "Who?", "negRisk": True, "markets": parts}]
    market = await find("polymarket:event/9")
    assert (market.status, market.resolution) == ("resolved", "none of those listed")


async def test_a_wrong_delphi_key_is_named(find):
    with pytest.raises(MeshError, match="refused the key in DELPHI_API_ACCESS_KEY"):
        await find(ADDRESS, delphi_api_access_key="wrong")


@pytest.mark.parametrize(
    ("typed", "complaint"),
    [
        ("", "is not a market"),
        ("exmaple", "did you mean example"),
        ("12345", "did you mean polymarket:12345"),
        ("polymarkt:1", "did you mean polymarket:1"),
        ("polymarket:../events/1", "not a Polymarket id"),
        ("polymarket:404", "no market 404"),
        ("0x" + "cd" * 32, "no market 0xcdcd"),
        ("0x123", "0x and 40 hex digits"),
        (ADDRESS, "Delphi has no market"),
        ("https://polymarket.com/", "no single market"),
        ("https://polymarket.com.invalid/event/rain", "not a supported venue"),
        ("https://[", "malformed"),
        ("https://testnet.delphi.fyi/market/x", "DELPHI_NETWORK=testnet"),
        ("https://polymarket.com/event/a -b", "join it up"),
        ("polymarket: 12 3", "is not a market"),
        ("my market.jsn", "is not a market"),
        ("example.com/markets/x?", "is not a market"),
        ("market.json", "only to a command"),
        ("Will " + "x" * 2000, "at most 1000"),
    ],
)
async def test_what_is_not_a_market_is_refused_with_the_cause(find, typed, complaint):
    with pytest.raises(MeshError, match=complaint):
        await find(typed)


async def test_a_question_has_no_price_and_a_stable_id(find):
    first, second = (
        await find("Will it snow: s\u00ed o no?"),
        await find("will  it snow: si\u0301 o no?"),
    )
    assert first.ref == second.ref
    assert prices(first) == {"Yes": None, "No": None}
