"""Links as people copy and share them. Each venue has a second market that must not be opened."""

import pytest

from mesh.errors import MeshError
from tests.support.kalshi import kalshi_market
from tests.support.manifold import manifold_choice, manifold_market
from tests.support.venues import gamma_market

ADDRESS = "0x" + "c8" * 20
UUID = "00000000-0000-4000-8000-000000000000"
POLY, KALSHI = "https://polymarket.com", "https://kalshi.com/markets/kxrain"

OPENED = {
    "polymarket:2": [
        f"{POLY}/zh-CN/event/weather/snow",
        f"{POLY}/zh-hant/event/weather?marketSlug=snow&outcomeIndex=1",
        f"{POLY}/pt_BR/market/snow/",
        f"{POLY}/event/weather?tid=1&amp;marketSlug=snow#comments",
        f"{POLY}/event/snow",
        f"{POLY}/sports/nba/games/week/3/match?marketSlug=snow",
        "https://embed.polymarket.com/market.html?market=snow&theme=light",
        "HTTPS://M.Polymarket.com/market/snow",
        f"<{POLY}/event/weather/snow>",
        f"[Snow]({POLY}/event/weather/snow)",
        f"Check out this market on Polymarket: {POLY}/event/weather/snow.",
        f"{POLY}/event/weather/snow what do you think?",
        f"{POLY}/event/weather/snow/ looks cheap - really",
        f"{POLY}/event/weather/snow, please",
        f"{POLY}/event/weather?marketSlug=snow\nvia @Polymarket #snow",
        f"看这个{POLY}/event/weather/snow。",
        f"看这个{POLY}/event/weather/snow很好",
    ],
    "polymarket:event/1": [f"{POLY}/zh-CN/event/weather"],
    "polymarket:3": [f"{POLY}/sports/nba/match", f"{POLY}/event/match"],
    "polymarket:4": [f"{POLY}/market/1", f"{POLY}/event/1"],
    "kalshi:KXRAIN-99-POR": [
        f"{KALSHI}/rain/kxrain-99?op_market_ticker=KXRAIN-99-POR&op_order_side=yes",
        f"{KALSHI}/rain/kxrain-98?marketTicker=kxrain-99-por&orderSide=no",
        f"{KALSHI}/rain/kxrain-99/kxrain-99-por",
        f"{KALSHI}/rain#kxrain-99-por",
        "kalshi.com/markets_by_ticker/KXRAIN-99-POR",
    ],
    "kalshi:event/KXRAIN-99": [
        f"{KALSHI}/KXRAIN-99",
        f"{KALSHI}/rain-tomorrow#kxrain-99",
        "https://kalshi.com/es/markets/kxrain/rain/kxrain-99",
        "https://kalshi.com/events/KXRAIN-99",
    ],
    "kalshi:KXSNOW-99-LIS": ["kalshi.com/markets/kxsnow/snow-fall#rules"],
    "manifold:rain1": [
        "https://manifold.markets/jo/will-it-rain1?r=am8#comment7",
        "manifold.markets/embed/jo/will-it-rain1",
    ],
    "manifold:city1/a1": ["https://manifold.markets/jo/will-it-city1/a1"],
    ADDRESS: [f"app.delphi.fyi/market/{UUID}?ref=x", f"https://app.delphi.fyi/market/{ADDRESS}/"],
}
REFUSED = {
    f"{POLY}/event/weather/rain?marketSlug=snow": "names both snow and rain",
    f"{POLY}/market/rain or {POLY}/market/snow": "give one market",
    f"{POLY}/event/weather?marketSlug=hail": "no market hail",
    f"{POLY}/event/weather/snow\n-fall": "join it up",
    f"{POLY}/event/weather/\nsnow": "join it up",
    f"See {POLY}/event/weather /snow": "join it up",
    f"See {POLY}/event/weather?\nmarketSlug=snow for more": "join it up",
    f"{KALSHI}/rain/kxrain-99?op_market_ticker=KXRAIN-99-FAR": "no market, event or open series",
    "https://kalshi.com/markets/kxsnow/KXSNOW-26": "no market, event or open series KXSNOW-26",
    "https://polymarket.us/event/weather": "not a supported venue",
    f"https://example.com/out?to={POLY}/market/snow": "not a supported venue",
    "https://manifold.markets/topic/rain": "no single market",
}


@pytest.fixture(autouse=True)
def stock(product):
    rain, snow, winner, _ = product.gamma.markets = [
        gamma_market(groupItemTitle="Rain"),
        gamma_market(id="2", slug="snow", groupItemTitle="Snow"),
        gamma_market(id="3", slug="match", sportsMarketType="moneyline", closed=True),
        gamma_market(id="4", slug="1"),
    ]
    product.gamma.events = [
        {"id": "1", "slug": "weather", "title": "W", "negRisk": True, "markets": [rain, snow]},
        {"id": "8", "slug": "match", "title": "A v B", "markets": [snow, winner]},
    ]
    product.kalshi.add(kalshi_market(), kalshi_market("KXRAIN-99-POR"), mutually_exclusive=True)
    product.kalshi.add(kalshi_market("KXRAIN-98-LIS"))
    product.kalshi.add(kalshi_market("KXSNOW-99-LIS"))
    answers = manifold_choice({"Lisbon": 0.5, "Porto": 0.4}, exclusive=False)
    product.manifold.markets = [manifold_market(), answers]
    product.delphi.add(ADDRESS, "Q?", ["Yes", "No"], [1, 2])


@pytest.mark.parametrize("ref", OPENED)
async def test_a_link_opens_the_market_that_it_names(venues, ref):
    found = {link: await venues.find(link) for link in OPENED[ref]}
    assert {link: market.ref for link, market in found.items()} == dict.fromkeys(found, ref)
    if "/a1" not in ref:  # Manifold gives one address for all of a question's answers.
        assert (await venues.find(found[OPENED[ref][0]].url)).ref == ref


async def test_a_link_that_names_nothing_known_opens_nothing_else(venues):
    for link, complaint in REFUSED.items():
        with pytest.raises(MeshError, match=complaint):
            await venues.find(link)
