from decimal import Decimal

import pytest

from mesh.errors import MeshError
from shared.markets.order_books import Fill
from shared.markets.positions import Account
from tests.support.manifold import manifold_choice, manifold_market, manifold_metric
from tests.support.venues import prices

CITIES = {"Lisbon": 0.5, "Porto": 0.25, "Faro": 0.25}
ANA = Account(venue="manifold", name="ana", id="u1")


@pytest.mark.parametrize(
    "typed",
    [
        "manifold:rain1",
        "Manifold:will-it-rain1",
        "https://manifold.markets/anyone/will-it-rain1?r=abc#comment",
        "manifold.markets/embed/ana/will-it-rain1",
    ],
)
async def test_every_way_to_name_a_market(product, find, typed):
    product.manifold.markets = [manifold_market()]
    market = await find(typed)
    assert (market.ref, prices(market)) == ("manifold:rain1", {"Yes": 0.25, "No": 0.75})
    assert (market.play_money, market.volume_usd, market.liquidity_usd) == (True, None, None)
    yes = market.outcomes[0]
    assert (yes.cost_to_back, yes.cost_to_oppose) == (0.25, 0.75)


@pytest.mark.parametrize(
    ("typed", "complaint"),
    [
        ("manifold:../me", "not a Manifold id or slug"),
        ("manifold:nope", "Manifold has no market nope"),
        ("https://manifold.markets/ana", "no single market"),
        ("https://manifold.markets/topic/politics", "no single market"),
        ("manifold:poll1", "of type POLL"),
        ("manifold:set1/a9", "has no answer a9"),
        ("manifold:city1/a0", "is one market; give manifold:city1"),
        ("manifold:odd1", "cannot be read .probability"),
    ],
)
async def test_refusals_name_the_cause(product, find, typed, complaint):
    product.manifold.markets = [
        manifold_market("poll1", outcomeType="POLL"),
        manifold_market("odd1", probability=7),
        manifold_choice(CITIES),
        manifold_choice(CITIES, exclusive=False, id="set1"),
    ]
    with pytest.raises(MeshError, match=complaint):
        await find(typed)


@pytest.mark.parametrize(
    ("resolution", "expected"),
    [
        ("YES", ("resolved", "Yes", 1)),
        ("NO", ("resolved", "No", 0)),
        ("MKT", ("split", None, 0.5)),
        ("CANCEL", ("void", None, None)),
        ("SOMETHING_NEW", ("closed", None, None)),
    ],
)
async def test_only_mkt_pays_at_the_resolution_probability(product, find, resolution, expected):
    ending = {"resolution": resolution, "resolutionProbability": 0.5, "probability": 0.5}
    product.manifold.markets = [manifold_market(isResolved=True, **ending)]
    market = await find("manifold:rain1")
    assert (market.status, market.resolution, prices(market)["Yes"]) == expected


@pytest.mark.parametrize(
    ("resolution", "expected"),
    [
        (None, ("open", None, [0.5, 0.25, 0.25])),
        ("a1", ("resolved", "Porto", [0, 1, 0])),
        ("CHOOSE_MULTIPLE", ("split", None, [0, 0.75, 0.25])),
        ("CANCEL", ("void", None, [None] * 3)),
    ],
)
async def test_exclusive_answers_are_one_market(product, find, resolution, expected):
    ending = {"resolution": resolution, "isResolved": bool(resolution)}
    product.manifold.markets = [manifold_choice(CITIES, **ending)]
    product.manifold.shares = {"a0": 0, "a1": 0.75, "a2": 0.25}
    market = await find("manifold:city1")
    assert (market.status, market.resolution, list(prices(market).values())) == expected


async def test_a_separate_answer_resolves_by_itself(product, venues):
    product.manifold.markets = [raw := manifold_choice(CITIES, exclusive=False)]
    market = await venues.find("manifold:will-it-city1/a1")
    assert (market.ref, market.question) == ("manifold:city1/a1", "Where will it rain? (Porto)")
    raw["answers"][1]["resolution"] = "NO"
    assert (await venues.requote(market)).resolution == "No"
    assert (await venues.find("manifold:city1/a0")).status == "open"


@pytest.mark.parametrize(
    ("close_time", "status"), [(1700000000000, "closed"), (None, "open"), (10**19, "open")]
)
async def test_a_market_closes_at_its_time_if_it_has_one(product, find, close_time, status):
    product.manifold.markets = [manifold_market(closeTime=close_time)]
    assert (await find("manifold:rain1")).status == status


@pytest.mark.parametrize("typed", ["manifold:rain1", "manifold:city1/a1"])
async def test_a_fill_moves_along_the_curve(product, venues, typed):
    product.manifold.markets = [manifold_market(), manifold_choice(CITIES, exclusive=False)]
    market = await venues.find(typed)
    backing, opposing = [await venues.depth(market, market.outcomes[0], b) for b in (True, False)]
    # The pool of 300 and 100 keeps its product: it goes to 150 and 200, or to 400 and 75.
    assert backing.buy(Decimal(100), Decimal(1)) == Fill(100, 250)
    assert float(opposing.buy(Decimal(100), Decimal(1)).payout) == pytest.approx(125)


@pytest.mark.parametrize("raw", [manifold_choice(CITIES), manifold_market(probability=0.6)])
async def test_a_curve_that_cannot_be_computed_gives_way_to_the_quote(product, venues, raw):
    product.manifold.markets = [raw]
    market = await venues.find(f"manifold:{raw['id']}")
    assert "quote alone" in (await venues.depth(market, market.outcomes[0], True)).name


@pytest.mark.parametrize(("matched", "cost"), [(None, 75), ("rival", 60)])
async def test_a_limit_order_that_moved_the_price_gets_no_credit(product, venues, matched, cost):
    bought = {"amount": 60, "shares": 100}
    bet = {"id": "b", "userId": "u1", "contractId": "rain1", "outcome": "YES", "probAfter": 0.75}
    fill = bought | {"timestamp": 1700000000000, "matchedBetId": matched}
    order = {"createdTime": 1700000000000, "limitProb": 0.8, "fills": [fill]}
    product.manifold.bets = [bet | bought | order]
    (purchase,) = (await venues.statement(ANA)).purchases
    assert (purchase.shares, purchase.cost) == (100, cost)


async def test_an_open_perpetual_is_named_as_left_out(product, venues):
    product.manifold.markets = [
        manifold_market(id, question=id, outcomeType="PERP") for id in ("Gold", "Oil")
    ]
    held = {"Gold": [manifold_metric(LONG=0, SHORT=40)], "Oil": [manifold_metric(LONG=0, SHORT=0)]}
    product.manifold.metrics = {"u1": held}
    statement = await venues.statement(ANA)
    assert statement.lots == []
    assert statement.skipped == ['"Gold": it is a perpetual, which has no outcome to hold']


async def test_a_separate_answer_that_nobody_has_bet_on_is_untraded(product, find):
    chances = {"New": 0.5, "Even": 0.5, "Old": 0.25}
    product.manifold.markets = [raw := manifold_choice(chances, exclusive=False)]
    for answer, volume in zip(raw["answers"], (0, 80, 0), strict=True):
        answer["volume"] = volume
    event = await find("manifold:city1")
    assert [each.halt for each in event.outcomes] == ["untraded", None, None]
    assert event.favourite.name == "Even"
    assert not (await find("manifold:city1/a0")).tradable
