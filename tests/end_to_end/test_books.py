"""Every kind of ending on every venue, from a duel to what its bet was paid. One mesh runs all."""

import math
from datetime import timedelta
from itertools import count

import pytest

from shared.clock import now, stamp
from tests.support.kalshi import kalshi_market
from tests.support.manifold import manifold_choice, manifold_market
from tests.support.product import LOCAL, Product, eventually
from tests.support.venues import CURRENT_GATEWAY, DELPHI_KEY, gamma_market, recording

SOON = now() + timedelta(days=1)
SOON_MS = int(SOON.timestamp() * 1000)
FINAL = {"closed": True, "umaResolutionStatus": "resolved"}
PAID_IN_V2 = {"closed": True, "resolutionStatus": "resolved"}
numbers = count(100)


class Desk:
    def __init__(self, mesh):
        self.mesh = mesh

    def duel(self, market, probability=0.9, **options):
        mesh, duel_id = self.mesh, f"duel-{next(numbers)}"
        mesh.model.script = lambda call: call.good_answer(probability=probability)
        started = mesh.post("/api/start-duel", market_id=market, duel_id=duel_id, **options)
        assert started.is_success, started.text
        eventually(lambda: mesh.get(f"/api/duel?duel_id={duel_id}").json()["recorded"])
        return duel_id

    def bet(self, duel_id):
        return self.mesh.get(f"/api/bet?duel_id={duel_id}").json()["bet"]

    def position(self, duel_id):
        return self.bet(duel_id)["position"]

    def once(self, duel_id, status):
        eventually(lambda: self.position(duel_id)["status"] == status)
        return self.position(duel_id)

    def happened(self, duel_id):
        rows = self.mesh.sql("SELECT happened FROM scored_forecasts WHERE id = ?", duel_id)
        return rows[0][0] if rows else None

    def overview(self):
        return self.mesh.get("/api/record").json()

    def polymarket(self, **changes):
        id = str(next(numbers))
        about = {"id": id, "slug": id, "clobTokenIds": [f"{id}1", f"{id}2"], "endDate": stamp(SOON)}
        self.mesh.gamma.markets.append(row := gamma_market(**about | changes))
        return f"polymarket:{id}", row

    def cup(self, venue):
        """An event of three teams: its id, the first team's own, and each team's row."""
        id, names = str(next(numbers)), ("Ajax", "Bari", "Como")
        if venue == "kalshi":
            tickers = [f"KXCUP-{id}-{name.upper()}" for name in names]
            rows = [kalshi_market(each, close_time=stamp(SOON)) for each in tickers]
            self.mesh.kalshi.add(*rows, mutually_exclusive=True)
            return f"kalshi:event/KXCUP-{id}", f"kalshi:{tickers[0]}", rows
        rows = [self.polymarket(groupItemTitle=name, events=[{"id": id}])[1] for name in names]
        about = {"id": id, "slug": id, "title": "Cup", "negRisk": True, "endDate": stamp(SOON)}
        self.mesh.gamma.events.append(about | {"markets": rows})
        return f"polymarket:event/{id}", f"polymarket:{rows[0]['id']}", rows

    def binary(self, venue):
        if venue == "manifold":
            row = manifold_market(f"m{next(numbers)}", closeTime=SOON_MS)
            self.mesh.manifold.markets.append(row)
            return f"manifold:{row['id']}", row
        _, own, (row, *_) = self.cup(venue)
        return own, row

    def choice(self, chances):
        row = manifold_choice(chances, id=f"c{next(numbers)}", closeTime=SOON_MS)
        self.mesh.manifold.markets.append(row)
        return f"manifold:{row['id']}", row


@pytest.fixture(scope="module")
def desk(tmp_path_factory):
    with Product(tmp_path_factory.mktemp("home")) as mesh:
        mesh.start(env=LOCAL | {"MESH_RESOLVE_EVERY_S": "0.3", "DELPHI_API_ACCESS_KEY": DELPHI_KEY})
        yield Desk(mesh)
        mesh.run("mesh", "record", "export", "all.jsonl")
        found = mesh.json("mesh", "record", "verify", "all.jsonl")
        assert found["questions_unsigned"] == 0


def finalized(result, value=None):
    return {"status": "finalized", "result": result, "settlement_value_dollars": value}


def resolved(resolution, **more):
    return {"isResolved": True, "resolution": resolution} | more


@pytest.mark.parametrize(
    ("venue", "probability", "ending", "status", "per_share"),
    [
        ("polymarket", 0.9, FINAL | {"outcomePrices": [0.5, 0.5]}, "split", 0.5),
        ("polymarket", 0.9, FINAL | {"outcomePrices": ["0.64", "0.36"]}, "split", 0.64),
        ("polymarket", 0.1, PAID_IN_V2 | {"outcomePrices": ["0.64", "0.36"]}, "split", 0.36),
        ("kalshi", 0.9, finalized("scalar", "0.3500"), "split", 0.35),
        ("kalshi", 0.1, finalized("scalar", "0.3500"), "split", 0.65),
        ("kalshi", 0.9, finalized("void"), "void", None),
        ("manifold", 0.9, resolved("MKT", resolutionProbability=0.7), "split", 0.7),
        ("manifold", 0.05, resolved("MKT", resolutionProbability=0.7), "split", 0.3),
        ("manifold", 0.9, resolved("CANCEL"), "void", None),
    ],
)
def test_an_ending_with_no_winner_pays_what_the_venue_paid(
    desk, venue, probability, ending, status, per_share
):
    market, row = desk.binary(venue)
    duel_id = desk.duel(market, probability)
    row |= ending
    held = desk.once(duel_id, status)
    paid = held["cost"] if per_share is None else held["payout"] * per_share
    assert held["worth"] == pytest.approx(paid, abs=2e-6)
    assert desk.happened(duel_id) is None


def test_a_cancelled_game_pays_bets_holdings_and_the_wealth_test_at_the_last_fair_price(desk):
    event, first, rows = desk.cup("polymarket")
    duel_id = desk.duel(event, champion_outcome="Ajax")
    held = desk.mesh.post("/api/holdings", market_id=first, outcome="No", shares=100, price=0.5)
    assert held.is_success, held.text
    for row, price in zip(rows, (0.64, 0.25, 0.11), strict=True):
        row |= FINAL | {"outcomePrices": [str(price), f"{1 - price:.2f}"]}
    bet = desk.once(duel_id, "split")
    assert bet["worth"] == pytest.approx(0.64 * bet["payout"], abs=2e-6)
    assert desk.mesh.sql("SELECT backed_worth FROM calls WHERE id = ?", duel_id) == [(0.64,)]
    eventually(lambda: desk.mesh.get("/api/holdings").json()["holdings"][0]["status"] == "split")
    assert desk.mesh.get("/api/holdings").json()["holdings"][0]["worth"] == 36


@pytest.mark.parametrize(
    ("venue", "no_bids", "out", "won"),
    [
        (
            "polymarket",
            {"bestBid": None, "bestAsk": 0.001, "outcomePrices": [0.0005, 0.9995]},
            FINAL | {"outcomePrices": [0, 1]},
            FINAL | {"outcomePrices": [1, 0]},
        ),
        (
            "kalshi",
            {"yes_bid_dollars": "0.0000", "yes_ask_dollars": "0.0100"},
            finalized("no"),
            finalized("yes"),
        ),
    ],
)
def test_a_team_that_goes_out_loses_the_stake_while_its_cup_goes_on(desk, venue, no_bids, out, won):
    event, _, (team, rival, _) = desk.cup(venue)
    duel_id = desk.duel(event)
    assert desk.position(duel_id)["outcome"] == "Ajax"
    team |= no_bids
    eventually(lambda: desk.position(duel_id)["worth"] == 0)
    assert desk.position(duel_id)["status"] == "open"
    team |= out
    assert (desk.once(duel_id, "lost")["worth"], desk.happened(duel_id)) == (0, 0)

    second = desk.duel(event)
    rival |= won
    held = desk.once(second, "won")
    assert (held["outcome"], held["worth"]) == ("Bari", held["payout"])
    assert (desk.position(duel_id)["status"], desk.happened(duel_id)) == ("lost", 0)


@pytest.mark.parametrize(
    ("venue", "contested", "final"),
    [
        (
            "polymarket",
            {"closed": True, "outcomePrices": [1, 0], "umaResolutionStatus": "disputed"},
            FINAL | {"outcomePrices": [0, 1]},
        ),
        (
            "polymarket",
            {"closed": True, "outcomePrices": [1, 0], "resolutionStatus": "active"},
            {"outcomePrices": [0, 1], "resolutionStatus": "resolved"},
        ),
        ("kalshi", {"status": "determined", "result": "yes"}, finalized("no")),
    ],
)
def test_nothing_is_booked_until_a_result_is_final(desk, venue, contested, final):
    market, row = desk.binary(venue)
    duel_id = desk.duel(market)
    before = desk.position(duel_id)
    row |= contested
    eventually(lambda: "no final result" in desk.overview()["unread_markets"].get(market, ""))
    assert (desk.position(duel_id), desk.happened(duel_id)) == (before, None)
    row |= final
    assert (desk.once(duel_id, "lost")["worth"], desk.happened(duel_id)) == (0, 0)


def test_a_corrected_result_is_a_new_entry_that_books_and_scores_follow(desk):
    market, row = desk.binary("manifold")
    duel_id = desk.duel(market)
    row |= resolved("YES")
    desk.once(duel_id, "won")
    right = desk.overview()["duels"]["overall"]["scores"]["judge"]
    row |= {"isResolved": False, "resolution": None, "closeTime": int(now().timestamp() * 1000)}
    assert (desk.once(duel_id, "open")["worth"], desk.happened(duel_id)) == (10, None)
    row |= resolved("NO")
    assert (desk.once(duel_id, "lost")["worth"], desk.happened(duel_id)) == (0, 0)
    wrong = desk.overview()["duels"]["overall"]["scores"]["judge"]
    assert (wrong["brier"] - right["brier"]) * right["n"] == pytest.approx(0.9**2 - 0.1**2)
    assert desk.mesh.sql("SELECT COUNT(*) FROM record WHERE subject LIKE ?", f"%{market}") == [(3,)]


def test_cancelling_a_manifold_market_undoes_a_sale_too(desk):
    market, row = desk.binary("manifold")
    first = desk.duel(market)
    second = desk.duel(market, 0.05)
    sold = desk.once(first, "sold")["worth"]
    row |= resolved("CANCEL")
    assert [desk.once(each, "void")["worth"] for each in (first, second)] == [10, 10]
    row |= resolved("YES")
    assert desk.once(first, "sold")["worth"] == sold < 10


def test_a_split_among_answers_pays_each_its_share_under_any_name(desk):
    market, row = desk.choice({"Porto": 0.5, "Faro": 0.3, "Braga": 0.2})
    duel_id = desk.duel(market)
    for answer, text, share in zip(row["answers"], "ABC", (0.25, 0.75, 0), strict=True):
        answer |= {"text": text, "probability": share}
    row |= resolved("CHOOSE_MULTIPLE")
    assert desk.once(duel_id, "split")["worth"] == 5


def test_other_wins_if_an_answer_that_was_carved_out_of_it_does(desk):
    market, row = desk.choice({"Other": 0.5, "Faro": 0.3, "Braga": 0.2})
    row["answers"][0]["isOther"] = True
    duel_id = desk.duel(market, champion_outcome="Other")
    added_ms = int(now().timestamp() * 1000) + 1
    row["answers"].append({"id": "a9", "text": "Beja", "probability": 1, "createdTime": added_ms})
    row |= resolved("a9")
    assert (desk.once(duel_id, "won")["worth"], desk.happened(duel_id)) == (20, 1)


@pytest.mark.parametrize("ending", [{"status": "expired"}, {"winningOutcomeIdx": "0"}])
def test_delphi_pays_by_its_pool_at_the_close(desk, ending):
    """By the contracts' own formulas, with k = 1."""
    delphi, address = desk.mesh.delphi, f"0x{next(numbers):040x}"
    delphi.add(address, "Will it?", ["Yes", "No"], [60, 80], resolvesAt=stamp(SOON))
    duel_id = desk.duel(address)
    mine = math.sqrt((100 + 10 * 0.98) ** 2 - 80**2) - 60
    delphi.pools[address][1][0] = 150
    # Others have been paid, which leaves little of the pool's $170.
    delphi.terms[address] = {1: 10**18, 6: 5 * 10**6, 9: 170**2 * 10**36}
    delphi.markets[address] |= {"status": "settled"} | ending
    pool, supply = math.hypot(150 + mine, 80), 150 + mine
    status, each = ("split", supply / pool) if "status" in ending else ("won", pool / supply)
    assert desk.once(duel_id, status)["worth"] == pytest.approx(mine * each, abs=1e-4)
    ((backed_worth,),) = desk.mesh.sql("SELECT backed_worth FROM calls WHERE id = ?", duel_id)
    assert backed_worth == pytest.approx(150**2 / 170**2 if "status" in ending else 1, abs=1e-6)


def test_delphis_testnet_is_signed_as_play_money_and_earns_no_trust(product):
    product.env |= LOCAL | {
        "DELPHI_API_ACCESS_KEY": DELPHI_KEY,
        "DELPHI_GATEWAY_CONTRACT": CURRENT_GATEWAY,
    }
    for number, network in enumerate(("testnet", "mainnet")):
        address = f"0x{number:040x}"
        product.delphi.add(address, network, ["Yes", "No"], [60, 80], resolvesAt=stamp(SOON))
        report = product.json("run-duel", address, env={"DELPHI_NETWORK": network})
        assert report["market"]["play_money"] == (network == "testnet")
    product.run("mesh", "record", "export", "all.jsonl")
    (trust,) = product.json("mesh", "record", "verify", "all.jsonl")["trust"].values()
    assert trust["open"] == 1
    assert product.sql("SELECT play_money FROM forecasts ORDER BY seq") == [(1,), (0,)]


@pytest.mark.parametrize(("venue", "is_event_first"), [("polymarket", True), ("kalshi", False)])
def test_one_contract_under_two_names_is_bet_once_and_scored_once(desk, venue, is_event_first):
    event, own, (team, *_) = desk.cup(venue)
    names = (event, own) if is_event_first else (own, event)
    scored = desk.overview()["duels"]["overall"]["n"]
    first, second = map(desk.duel, names)
    assert "already holds its target" in desk.bet(second)["error"]
    turned = desk.duel(names[1], 0.1)
    assert desk.position(first)["status"] == "sold"
    team |= finalized("yes") | FINAL | {"outcomePrices": [1, 0]}
    desk.once(turned, "lost")
    eventually(lambda: desk.happened(first) == desk.happened(second) == 1)
    eventually(lambda: desk.overview()["duels"]["overall"]["n"] == scored + 3)  # Each team, once.


@pytest.mark.parametrize(
    ("state", "reason"),
    [
        ({"gameStartTime": stamp(now() - timedelta(hours=1))}, "in play"),
        ({"acceptingOrders": False, "umaResolutionStatus": "disputed"}, "disputed"),
        ({"bestBid": 0.01, "bestAsk": 0.99, "outcomePrices": [0.5, 0.5]}, "no real price"),
    ],
)
def test_a_market_that_is_not_tradable_gets_no_bet_and_no_trust(desk, state, reason):
    market, row = desk.polymarket(**state)
    before = desk.overview()
    bet = desk.bet(desk.duel(market))
    assert (bet["status"], reason in bet["error"]) == ("skipped", True)
    row |= FINAL | {"outcomePrices": [1, 0]}
    untradable = before["forecasts"].get("not tradable", 0)
    eventually(lambda: desk.overview()["forecasts"].get("not tradable") == untradable + 1)
    assert desk.overview()["duels"] == before["duels"]


def test_a_pasted_link_to_a_recorded_market_ends_in_a_verdict_and_a_settled_bet(desk):
    """The recording is of the market once resolved. Before that, it is given an open book."""
    ended = recording("polymarket/gamma-market-resolved-no.json")
    row = {name: value for name, value in ended.items() if name != "events"} | {
        "closed": False,
        "acceptingOrders": True,
        "umaResolutionStatus": None,
        "outcomePrices": [0.4, 0.6],
        "bestBid": 0.39,
        "bestAsk": 0.41,
        "endDate": stamp(SOON),
        "gameStartTime": None,
        "eventStartTime": None,
    }
    desk.mesh.gamma.markets.append(row)
    desk.mesh.model.script = lambda call: call.good_answer(winner="bear", probability=0.1)
    report = desk.mesh.json("run-duel", f"https://polymarket.com/market/{ended['slug']}?tid=1")
    assert report["assessment"]["shadow_side"] == "NO"
    row |= ended | {"closedTime": stamp(now())}
    held = desk.once(report["duel_id"], "won")
    assert (held["cost"], held["worth"]) == (10, held["payout"])
    assert desk.happened(report["duel_id"]) == 0
