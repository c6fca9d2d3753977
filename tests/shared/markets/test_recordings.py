"""Every recorded response, served from a stand-in and read as the product reads it."""

from datetime import UTC, datetime
from decimal import Decimal

import pytest

from mesh.errors import MeshError
from shared.markets.order_books import Fill
from shared.venues.manifold import records as manifold_records
from tests.support.kalshi import kalshi_market
from tests.support.server import Reply
from tests.support.venues import RAIN_LINK, RECORDINGS, gamma_market, prices, recording

CHECKS = {}


def reads(name):
    return lambda check: CHECKS.setdefault(f"{name}.json", check)


def summary(market):
    return market.status, market.resolution, prices(market)


def yes_no(yes):
    return pytest.approx({"Yes": yes, "No": 1 - yes}, abs=1e-6)


async def from_gamma(product, venues, raw):
    product.gamma.markets = [raw]
    return await venues.find(f"polymarket:{raw['id']}")


async def from_manifold(product, venues, raw):
    product.manifold.markets = [raw]
    return await venues.find(f"manifold:{raw['id']}")


async def kalshi_depth(product, venues, raw, backs):
    product.kalshi.add(row := kalshi_market())
    product.kalshi.books[row["ticker"]] = raw
    market = await venues.find(f"kalshi:{row['ticker']}")
    return await venues.depth(market, market.outcomes[0], backs)


@reads("delphi/demo-markets")
async def _(product, venues, raw):
    """A digest with no prices, so its rows are put in the REST shape and given equal shares."""
    for row in raw["markets"]:
        product.delphi.add(row["id"], row["question"], row["outcomes"], [1] * len(row["outcomes"]))
    listing = (await venues.open_markets(100, ["delphi"]))["delphi"]
    assert (len(listing.markets), listing.skipped) == (41, [])
    assert sum(market.is_binary for market in listing.markets) == 19
    for market, row in zip(listing.markets, raw["markets"], strict=True):
        assert summary(market) == ("open", None, dict.fromkeys(map(str.strip, row["outcomes"])))


@reads("polymarket/gamma-market-open-up-down")
async def _(product, venues, raw):
    market = await from_gamma(product, venues, raw)
    assert summary(market) == ("open", None, {"Up": 0.505, "Down": 0.495})
    assert (market.liquidity_usd, market.volume_usd) == (Decimal("20328.37"), 10)


@reads("polymarket/gamma-market-resolved-no")
async def _(product, venues, raw):
    assert summary(await from_gamma(product, venues, raw)) == ("resolved", "No", yes_no(0))


@reads("polymarket/clob-market-resolved-no")
async def _(product, venues, raw):
    """The product never asks the CLOB for a result, so this confirms what Gamma's record gives."""
    product.gamma.markets = [recording("polymarket/gamma-market-resolved-no.json")]
    market = await venues.find(raw["condition_id"])
    assert [market.resolution] == [each["outcome"] for each in raw["tokens"] if each["winner"]]
    assert market.outcomes[0].books == tuple(each["token_id"] for each in raw["tokens"])


@reads("polymarket/gamma-market-resolved-teams")
async def _(product, venues, raw):
    market = await from_gamma(product, venues, raw)
    assert summary(market) == ("resolved", "FaZe", {"FaZe": 1, "illwill": 0})


@reads("polymarket/gamma-market-closed-zero-zero")
async def _(product, venues, raw):
    market = await from_gamma(product, venues, raw)
    assert summary(market) == ("closed", None, {"Yes": None, "No": None})


@reads("polymarket/gamma-events-negrisk")
async def _(product, venues, raw):
    product.gamma.events = raw
    market = await venues.find("https://polymarket.com/event/democratic-presidential-nominee-2028")
    expected = {"Stephen A. Smith": 0.0105, "Gretchen Whitmer": 0.0145}
    assert (summary(market), market.is_binary) == (("open", None, expected), False)
    assert prices(await venues.requote(market)) == expected
    assert market.volume_usd == Decimal("799823812.49")


@reads("polymarket/gamma-event-mixed")
async def _(product, venues, raw):
    product.gamma.events = [raw]
    event = await venues.find("https://polymarket.com/event/fed-rate-cut-by-629")
    assert event.ladders == [["December Meeting", "October Meeting", "September Meeting"]]
    assert (event.status, event.exclusive, len(event.left_out)) == ("open", False, 5)
    # The event's own description is that of its January contract.
    assert "for October 2026" in event.rules
    assert "for January 2026" not in event.rules
    found = (await venues.search("fed", 10, ["polymarket"]))["polymarket"]
    assert [prices(market)["Yes"] for market in found.markets] == [0.0095, 0.0435, 0.135]


@reads("polymarket/gamma-search")
async def _(product, venues, raw):
    product.gamma.upcoming = [Reply(raw)]
    (market,) = (await venues.search("bitcoin", 10, ["polymarket"]))["polymarket"].markets
    assert (market.id, summary(market)) == ("1500056", ("open", None, yes_no(0.9995)))


@reads("polymarket/clob-book")
async def _(product, venues, raw):
    product.gamma.markets = [gamma_market(clobTokenIds=[raw["asset_id"], "22"])]
    market = await venues.find(RAIN_LINK)
    product.gamma.upcoming = [Reply(raw)]
    book = await venues.depth(market, market.outcomes[0], True)
    assert book.buy(Decimal(500), Decimal("0.2")) == Fill(Decimal("112.7"), 775)


@reads("kalshi/market-open")
async def _(product, venues, raw):
    product.kalshi.markets = [raw["market"]]
    market = await venues.find("kalshi:KXNCAAFGAME-26SEP19MSUND-ND")
    assert summary(market) == ("open", None, yes_no(0.915))
    assert market.outcomes[0].cost_to_back == Decimal("0.943948")
    assert (market.volume_usd, market.liquidity_usd) == (Decimal("2985.5"), Decimal("2422.48"))


@reads("kalshi/markets-fed-decision")
async def _(product, venues, raw):
    product.kalshi.add(*raw["markets"], mutually_exclusive=True, title="Fed decision")
    market = await venues.find("https://kalshi.com/markets/kxfeddecision/fed/kxfeddecision-26sep")
    unlikely = dict.fromkeys(["Cut 25bps", "Cut >25bps", "Hike >25bps"], 0.01)
    likely = {"Hike 25bps": 0.285, "Fed maintains rate": 0.705}
    assert summary(market) == ("open", None, unlikely | likely)
    assert market.named("Cut 25bps").cost_to_oppose is None


@reads("kalshi/markets-settled")
async def _(product, venues, raw):
    for pair in (raw["markets"][:2], raw["markets"][2:]):
        product.kalshi.add(*pair, mutually_exclusive=True)
    assert [summary(await venues.find(f"kalshi:{row['ticker']}")) for row in raw["markets"]] == [
        ("resolved", "Yes", yes_no(1)),
        ("resolved", "No", yes_no(0)),
        ("closed", None, {"Yes": None, "No": None}),
        ("closed", None, yes_no(0.84)),
    ]
    played, stuck = [await venues.find(f"kalshi:{ticker}") for ticker in product.kalshi.events]
    assert summary(played) == ("resolved", "Miami", {"Miami": 1, "Los Angeles A": 0})
    assert (stuck.status, stuck.resolution) == ("closed", None)


@reads("kalshi/event-2026-01-both-units")
async def _(product, venues, raw):
    product.kalshi.upcoming = [Reply(raw)]
    market = await venues.find("kalshi:event/KXELONMARS-99")
    assert (market.id, summary(market)) == ("KXELONMARS-99", ("open", None, yes_no(0.065)))
    assert market.question == "Will Elon Musk visit Mars before Aug 1, 2099?"
    assert market.liquidity_usd is None


@reads("kalshi/series")
async def _(product, venues, raw):
    product.kalshi.series["CO2"] = raw["series"]
    product.kalshi.add(kalshi_market("CO2-99-HIGH"))
    market = await venues.find("kalshi:CO2-99-HIGH")
    assert (market.fee_rate, market.category) == (Decimal("0.07"), "Climate and Weather")


@reads("kalshi/orderbook")
async def _(product, venues, raw):
    backing, opposing = [await kalshi_depth(product, venues, raw, side) for side in (True, False)]
    assert backing.buy(Decimal(1000), Decimal("0.945")) == Fill(Decimal("605.08"), 641)
    assert min(opposing.asks) == (Decimal("0.11"), Decimal("343.49"))


@reads("kalshi/orderbook-2026-01-empty")
async def _(product, venues, raw):
    book = await kalshi_depth(product, venues, raw, True)
    assert book.buy(Decimal(10), Decimal(1)) == Fill(0, 0)


@reads("kalshi/search-v1")
async def _(product, venues, raw):
    product.kalshi.site_search = Reply(raw)
    product.kalshi.add(kalshi_market())
    product.kalshi.add(kalshi_market("KXRATECUT-26DEC31", volume_fp="990288.00"))
    (market,) = (await venues.search("fed", 10, ["kalshi"]))["kalshi"].markets
    assert (market.id, market.volume_usd) == ("KXRATECUT-26DEC31", 990288)


@reads("manifold/market-2022-open")
async def _(product, venues, raw):
    market = await from_manifold(product, venues, raw)
    assert summary(market) == ("open", None, yes_no(0.1))
    curve = await venues.depth(market, market.outcomes[0], False)
    assert float(curve.probability) == pytest.approx(0.9)


@reads("manifold/market-2022-resolved-yes")
async def _(product, venues, raw):
    assert summary(await from_manifold(product, venues, raw)) == ("resolved", "Yes", yes_no(1))


@reads("manifold/market-2022-multi-resolved-mkt")
async def _(product, venues, raw):
    unpriced = dict.fromkeys(answer["text"] for answer in raw["answers"])
    assert summary(await from_manifold(product, venues, raw)) == ("split", None, unpriced)


@reads("manifold/market-2022-numeric")
async def _(product, venues, raw):
    with pytest.raises(MeshError, match="type PSEUDO_NUMERIC; only Yes-or-No"):
        await from_manifold(product, venues, raw)


@reads("manifold/search-markets")
async def _(product, venues, raw):
    product.manifold.upcoming = [Reply(raw)]
    found = (await venues.search("fed", 10, ["manifold"]))["manifold"]
    assert [summary(market) for market in found.markets] == [
        ("open", None, yes_no(price)) for price in (0.029391, 0.011657, 0.081732)
    ]


@pytest.mark.parametrize("name", CHECKS)
async def test_a_recording_is_read_rightly(product, venues, monkeypatch, name):
    # Manifold's markets close by the clock, which is put back to before any open one did.
    monkeypatch.setattr(manifold_records, "now", lambda: datetime(2022, 10, 6, tzinfo=UTC))
    await CHECKS[name](product, venues, recording(name))


def test_every_recording_has_a_check():
    if not RECORDINGS.is_dir():
        pytest.skip("there are no recordings in ../shared/data/venues")
    present = {path.relative_to(RECORDINGS).as_posix() for path in RECORDINGS.glob("*/**/*.*")}
    assert present == set(CHECKS)
