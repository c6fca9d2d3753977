"""One duel for a whole event, from its link to its bet, its scores and its export."""

import json
import threading

import pytest

from tests.support.events import LADDER, gamma_event, kalshi_ladder, polymarket_ladder
from tests.support.manifold import manifold_choice
from tests.support.product import LOCAL, RESEARCH_IF_ASKED, Product, eventually
from tests.support.venues import gamma_market, recording

FED = {"Cut 25bps": 0.02, "Hike 25bps": 0.52, "Fed maintains rate": 0.61}
FED |= {"Cut >25bps": 0.01, "Hike >25bps": 0.03, "any other outcome": 0.01}


@pytest.fixture(scope="module")
def warm(tmp_path_factory):
    with Product(tmp_path_factory.mktemp("home")) as mesh:
        mesh.start(env=LOCAL | RESEARCH_IF_ASKED | {"MESH_RESOLVE_EVERY_S": "0.3"})
        yield mesh
        mesh.run("mesh", "record", "export", "all.jsonl")
        assert mesh.json("mesh", "record", "verify", "all.jsonl")["questions_unsigned"] == 0


@pytest.fixture
def mesh(warm):
    warm.model.reset()
    return warm


def duel(mesh, market, chances=None, script=None, **options):
    said = {"probabilities": chances} if chances else {}
    mesh.model.script = script or (lambda call: call.good_answer(**said))
    started = mesh.post("/api/start-duel", market_id=market, **options)
    assert started.is_success, started.text
    path = f"/api/duel?duel_id={started.json()['duel_id']}"
    eventually(lambda: (found := mesh.get(path).json())["recorded"] or found["error"])
    report = mesh.get(path).json()
    assert report["error"] is None
    return report


def forecast(report):
    contracts = report["assessment"]["contracts"]
    return {each["yes"]["outcome"]: each["yes"]["probability"] for each in contracts}


def position(mesh, report):
    return mesh.get(f"/api/bet?duel_id={report['duel_id']}").json()["bet"]["position"]


def scored(mesh, report):
    query = "SELECT outcome, happened FROM scored_forecasts WHERE id = ?"
    return dict(mesh.sql(query, report["duel_id"]))


def test_the_recorded_fed_event_adds_up_and_names_its_best_contract(mesh):
    dates = dict.fromkeys(("close_time", "expected_expiration_time"), "2099-09-16T17:59:00Z")
    rows = [row | dates for row in recording("kalshi/markets-fed-decision.json")["markets"]]
    mesh.kalshi.add(*rows, mutually_exclusive=True, title="Fed decision in September")
    report = duel(mesh, "kalshi:KXFEDDECISION-26SEP", FED, mine=0.8, depth="standard")
    assert sum(forecast(report).values()) == pytest.approx(1.19 / 1.2, abs=1e-5)
    assert report["framing"]["event"]["debated"] == "Fed maintains rate"
    framing, verdict = report["framing"], report["verdict"]
    assert (verdict["outcome"], verdict["recommended_position"]) == (
        "Fed maintains rate",
        "moderate NO",
    )
    assert (framing["bull_outcome"], report["market_price"]) == ("Fed maintains rate", 0.705)
    assert mesh.sql(
        "SELECT COUNT(*), COUNT(DISTINCT event) FROM forecasts WHERE id = ?", report["duel_id"]
    ) == [(5, 1)]

    card = mesh.run("mesh", "duels", "show", report["duel_id"], env={"COLUMNS": "80"}).stdout
    assert max(map(len, card.splitlines())) <= 80
    assert "Worth a look at No on Fed maintains rate. The duel" in " ".join(card.split())
    assert "kalshi:KXFEDDECISION-26SEP-H0" in card


def test_a_ladder_is_monotone_bet_once_and_scored_rung_by_rung(mesh):
    _, rows = polymarket_ladder(mesh)
    chances = dict(zip(LADDER, (0.9, 0.6, 0.7, 0.55, 0.15), strict=True))
    report = duel(mesh, "https://polymarket.com/event/event-70", chances, depth="standard")
    assert [*forecast(report).values()] == [0.9, 0.65, 0.65, 0.55, 0.15]
    framing, verdict = report["framing"], report["verdict"]
    assert framing["event"]["debated"] == "68,000"
    # A program that knows nothing of whole events reads one contract from every older field.
    assert (framing["bull_outcome"], framing["bull_index"]) == ("72,000", 3)
    assert (verdict["probability"], report["market_price"]) == (0.55, 0.2)
    line = mesh.get("/api/duels").json()["duels"][0]
    assert (line["outcome"], line["recommended_position"]) == ("72,000", "moderate YES")
    held = position(mesh, report)
    assert (held["outcome"], held["backs"], held["contract"]) == (
        "72,000",
        True,
        "polymarket:70003",
    )

    rows[0] |= {"closed": True, "outcomePrices": [1, 0]}
    eventually(lambda: scored(mesh, report) == {"60,000": 1})
    assert position(mesh, report)["status"] == "open"
    for row, paid in zip(rows, (1, 1, 1, 1, 0), strict=True):
        row |= {"closed": True, "outcomePrices": [paid, 1 - paid]}
    eventually(lambda: [*map(scored(mesh, report).get, LADDER)] == [1, 1, 1, 1, 0])
    assert position(mesh, report)["worth"] == held["payout"]

    again = mesh.json("mesh", "duels", "rejudge", report["duel_id"], env=LOCAL)
    assert (again["cases"][0]["probability"], again["brier"]["change"]) == (0.65, 0)


def test_no_on_a_kalshi_rung_wins_though_a_lower_rung_pays_too(mesh):
    id, rows = kalshi_ladder(mesh, {60_000: 0.8, 70_000: 0.45, 80_000: 0.3})
    chances = {"$60,000 or above": 0.8, "$70,000 or above": 0.2, "$80,000 or above": 0.15}
    report = duel(mesh, id, chances)
    held = position(mesh, report)
    assert (held["outcome"], held["backs"]) == ("$70,000 or above", False)
    for row, result in zip(rows, ("yes", "no", "no"), strict=True):
        row |= {"status": "finalized", "result": result}
    eventually(lambda: position(mesh, report)["status"] == "won")


def test_separate_answers_are_priced_as_given_and_a_cancelled_one_is_not_scored(mesh):
    row = manifold_choice({"Porto": 0.5, "Faro": 0.3, "Beja": 0.6}, exclusive=False)
    mesh.manifold.markets.append(row)
    refused = mesh.post("/api/start-duel", market_id="manifold:city1", mine=0.4)
    assert "name the one" in refused.text
    chances = {"Porto": 0.55, "Faro": 0.9, "Beja": 0.6}
    report = duel(mesh, "manifold:city1", chances)
    assert (report["framing"]["event"]["kind"], forecast(report)) == ("separate", chances)
    for answer, result in zip(row["answers"], ("YES", "NO", "CANCEL"), strict=True):
        answer["resolution"] = result
    eventually(lambda: position(mesh, report)["status"] == "lost")
    assert scored(mesh, report) == {"porto": 1, "faro": 0}


def test_the_recorded_polymarket_events(mesh):
    (nominees,) = recording("polymarket/gamma-events-negrisk.json")
    mesh.gamma.events += [nominees, cuts := recording("polymarket/gamma-event-mixed.json")]
    report = duel(mesh, f"polymarket:event/{nominees['id']}", model="baseline")
    assert forecast(report) == {"Stephen A. Smith": 0.0105, "Gretchen Whitmer": 0.0145}
    chances = {"September Meeting": 0.1, "October Meeting": 0.06, "December Meeting": 0.4}
    report = duel(mesh, f"https://polymarket.com/event/{cuts['slug']}", chances)
    assert [*forecast(report).values()] == [0.4, 0.08, 0.08]
    assert report["verdict"]["outcome"] == "December Meeting"


def test_128_outcomes_take_the_same_calls_and_small_prompts(mesh):
    parts = [(f"Team {n}", f"Will Team {n} win?", 0.2 if n == 99 else 0.006) for n in range(128)]
    id, _ = gamma_event(mesh, 72, "Who wins the cup?", parts, negRisk=True)
    report = duel(mesh, id)
    assert (len(forecast(report)), len(mesh.model.calls)) == (12, 5)
    assert max(len(call.user) for call in mesh.model.calls) < 4000


def test_a_scan_debates_an_event_once_and_only_its_contracts_that_pass(mesh):
    mesh.gamma.markets = []
    id, _ = polymarket_ladder(mesh, 73, LADDER | {"90,000": 0.02})
    scan = mesh.json("mesh", "markets", "scan", "--venue", "polymarket", env=LOCAL)
    assert [each["market_id"] for each in scan["results"]] == [id]
    assert mesh.model.calls[0].dossier["give_a_probability_for"] == [*LADDER]


def test_quantiles_price_every_rung_for_the_judge_and_the_reviewer(mesh):
    def script(call):
        shift = {"judge": 0, "reviewer": 4000}.get(call.role)
        if shift is None:
            return None
        points = [(60_000, 0.1), (68_000, 0.5), (76_000, 0.9)]
        quantiles = [{"value": value + shift, "chance_at_or_below": p} for value, p in points]
        curve = {"scale": 1, "step": 0, "quantiles": quantiles}
        return json.dumps(
            json.loads(call.good_answer()) | {"distributions": [curve], "probabilities": []}
        )

    market, rows = polymarket_ladder(mesh, id=91)
    for row, day in zip(rows, "11112", strict=True):
        row["createdAt"] = f"2026-03-0{day}T17:00:00.123Z"
    report = duel(mesh, market, script=script, depth="standard")
    blind = report["deliberation"]["blind"]["probabilities"]
    assert [*blind.values()] == pytest.approx([0.9, 0.739, 0.5, 0.261, 0.1], abs=0.001)
    assert [*forecast(report).values()][1:] == pytest.approx([0.9, 0.739, 0.5, 0.261], abs=0.001)
    told = mesh.model.calls[-1].dossier
    assert told["scales"][0]["happens_if"]["64,000"] == "x > 64000"
    openings = [each.get("opened") for each in (told["market"], *told["market"]["contracts"][-2:])]
    assert openings == ["2026-03-01 17:00 UTC", None, "2026-03-02 17:00 UTC"]


def test_an_event_is_found_by_search_and_from_any_of_its_markets(mesh):
    mesh.reset()
    first, rungs = polymarket_ladder(mesh, 91)
    second, _ = polymarket_ladder(mesh, 92)
    mesh.gamma.events[-1]["markets"][0]["closed"] = True
    kalshi, strikes = kalshi_ladder(mesh, {60_000: 0.8, 70_000: 0.3}, "KXBTCD-91")
    answers = {"Porto": 0.5, "Faro": 0.3}
    mesh.manifold.markets = [manifold_choice(answers, False, "coin", question="Bitcoin where?")]
    found = mesh.get("/api/markets/search?q=bitcoin&limit=2").json()["markets"]
    events = [first, second, kalshi, "manifold:coin"]
    assert [each["id"] for each in found] == events
    listed = mesh.json("mesh", "markets", "search", "bitcoin")["markets"]
    assert [each["ref"] for each in listed] == events

    rung = f"polymarket:{rungs[0]['id']}"
    parts = {rung: first, f"kalshi:{strikes[0]['ticker']}": kalshi, "manifold:coin/a0": events[3]}
    for part, event in parts.items():
        assert mesh.get(f"/api/market/{part}").json()["market"]["event"]["id"] == event
        whole = mesh.get(f"/api/market/{event}").json()["market"]
        assert (whole["event"], whole["outcomes_list"][0]["market_id"]) == (None, part)
    assert mesh.get("/api/market/polymarket:1").json()["market"]["event"] is None
    assert first in mesh.run("mesh", "markets", "show", rung).stdout


@pytest.mark.usefixtures("one_day")
def test_a_scan_shows_only_what_it_spent_and_says_why_it_debated_nothing(mesh):
    def ended(job_id):
        eventually(lambda: mesh.get(f"/api/job?job_id={job_id}").json()["ended_at"])
        return mesh.get(f"/api/job?job_id={job_id}").json()

    def scan(**order):
        return mesh.post("/api/scan", venues=["polymarket"], new=True, **order).json()["job_id"]

    mesh.reset()
    mesh.gamma.markets = [gamma_market(id="93", question="Will it snow in Braga?")]
    empty = ended(scan(category="chess"))
    assert "no new market" in empty["scan"]["why_nothing"]
    assert "Left out 1 market: not in that category." in empty["notices"]
    assert "too small" in ended(scan(budget_tokens=1))["scan"]["why_nothing"]

    release, before = threading.Event(), mesh.get("/api/spend").json()
    mesh.model.script = lambda call: release.wait(60) and None
    job_id = scan()
    eventually(lambda: mesh.model.calls)
    ((duel_id,),) = mesh.sql("SELECT duel_id FROM duels WHERE status = 'running'")
    assert mesh.get(f"/api/job?job_id={job_id}").json()["scan"]["spend"]["tokens"] == 0
    assert mesh.get(f"/api/duel?duel_id={duel_id}").json()["spend"]["tokens"] == 0
    assert mesh.get("/api/spend").json() == before
    mesh.post("/api/stop-job", job_id=job_id)
    eventually(lambda: "paid for" in mesh.get(f"/api/job?job_id={job_id}").text)
    release.set()
    stopped = ended(job_id)
    assert (stopped["status"], stopped["scan"]["spend"]["tokens"] > 0) == ("stopped", True)
    assert "Waiting" not in str(stopped["notices"])
