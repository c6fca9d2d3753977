import json
import re
import signal
import threading
from collections import Counter

from tests.support.kalshi import kalshi_market
from tests.support.listings import listed
from tests.support.model_server import OUTPUT_TOKENS, refusal
from tests.support.product import CLAUDE, LOCAL, MODEL_KEY, RESEARCH_IF_ASKED, eventually
from tests.support.server import Reply, StandIn
from tests.support.venues import RAIN_LINK, gamma_market, hours_on

SCAN = ("mesh", "markets", "scan", "--venue", "polymarket")


def test_a_scan_of_1000_stops_at_its_budget_and_resumes_without_paying_twice(product):
    product.gamma.markets, product.model.delay_s = listed(1000), 0.2
    options = ("--budget", "0.60", "--limit", "1000")
    first = product.spawn(*SCAN, *options, env=CLAUDE)
    eventually(lambda: len(product.model.calls) > 10)
    first.send_signal(signal.SIGINT)
    assert first.wait() == 130
    assert product.sql("SELECT status FROM jobs") == [("stopped",)]
    assert " of 1000 listed markets pass" in first.output()

    product.model.delay_s, before = 0, len(product.model.calls)
    report = product.json(*SCAN, *options, env=CLAUDE)
    asked = Counter((c.dossier["market"]["question"], c.step) for c in product.model.calls)
    assert (set(asked.values()), len(asked) > before) == ({1}, True)
    ((spent,),) = product.sql("SELECT SUM(cost_micro_usd) FROM model_calls")
    assert 400_000 < spent <= 600_000
    assert (report["stopped_at_budget"], report["measure"]) == (True, "disagreement")
    leads = [row["disagreement"] for row in report["results"]]
    assert leads == sorted(leads, reverse=True)
    assert all(int(row["market_id"].split(":")[1]) > 900 for row in report["results"])
    assert all(0.1 <= row["price"] <= 0.9 for row in report["results"])

    shown = product.run(*SCAN, "--budget", "0.30", env=CLAUDE).stdout
    done = product.sql("SELECT scan_id, market_id FROM duels WHERE status = 'done'")
    assert [len(set(column)) for column in zip(*done, strict=True)] == [2, len(done)]
    assert "stopped at its budget" in shown
    assert "Edge after costs" not in shown


def test_a_new_scan_finishes_the_duel_that_the_last_ones_budget_cut_short(product):
    product.gamma.markets = listed(6)
    price = {"input_usd_per_million": 0, "output_usd_per_million": 100}
    product.env |= CLAUDE | {
        "MESH_MODEL": "anthropic:priced",
        "MESH_PRICES": json.dumps({"anthropic:priced": price}),
        "MESH_MAX_OUTPUT_TOKENS": str(OUTPUT_TOKENS),  # So each call reserves and costs $0.02.
    }
    product.start()
    product.run(*SCAN, "--limit", "1", "--budget", "0.05")
    ((cut_short, code),) = product.sql("SELECT duel_id, failure_code FROM duels")
    assert (code, product.sql("SELECT COUNT(*) FROM turns")) == ("scan_budget_spent", [(2,)])

    report = product.json(*SCAN, "--limit", "1", "--new")
    assert [row["duel_id"] for row in report["results"]] == [cut_short]
    assert len(product.model.calls) == 5


def test_a_killed_terminal_leaves_its_scan_for_the_next_mesh_start_and_no_sooner(product):
    product.gamma.markets, answer = listed(6), threading.Event()
    product.model.script = lambda call: call.step == "verdict" and answer.wait(60) and None
    terminal = product.spawn(*SCAN, "--limit", "2", env=LOCAL)
    eventually(lambda: "verdict" in product.model.steps())
    terminal.kill()
    eventually(lambda: not product.processes())
    answer.set()

    product.json("mesh", "markets", "watch", "polymarket:1", "--every", "1d")
    assert product.sql("SELECT status, done FROM jobs WHERE kind = 'scan'") == [("running", 0)]
    ((job_id,),) = product.sql("SELECT scan_id FROM scans")
    assert "`mesh start` goes on" in product.run("mesh", "jobs", "show", job_id, "--follow").stderr

    product.start(env=LOCAL)
    job = product.json("mesh", "jobs", "show", job_id[:8], "--follow")
    assert (job["status"], len(job["scan"]["results"])) == ("done", 2)
    assert sum(step != "verdict" for step in product.model.steps()) == 2 * 4


def test_a_temporary_mesh_for_one_duel_starts_no_scheduler(product):
    product.json("run-duel", "example")
    assert ("moderator" in product.log(), "scheduler" in product.log()) == (True, False)


def test_a_scan_filters_and_names_a_venue_that_cannot_answer(product):
    product.gamma.markets = listed(40)
    filters = ("--venue", "delphi", "--min-liquidity", "$34", "--closes-within", "1d")
    unpriced = {"MESH_MODEL": "venice:new", "VENICE_API_KEY": MODEL_KEY}
    result = product.run(*SCAN, *filters, "--limit", "2", "--budget", "5", env=unpriced)
    assert "DELPHI_API_ACCESS_KEY" in result.stderr
    assert "$0.20 of that is at an assumed price" in result.stdout
    assert "2 of 5 candidates debated" in result.stdout
    assert product.run(*SCAN, "--budget", "lots").returncode == 2


def test_a_scan_reads_past_a_break_to_what_ends_soonest_and_says_what_it_missed(product):
    for number in range(1200):
        product.kalshi.add(kalshi_market(f"KXFAR-{number}-LIS"))
    product.kalshi.add(kalshi_market("KXSOON-1-LIS", close_time=hours_on(5)))
    answer, breaks = product.kalshi.answer, [Reply({}, 400)]
    product.kalshi.answer = lambda asked: (
        breaks.pop() if breaks and asked.query.get("cursor") == "400" else answer(asked)
    )
    product.gamma.upcoming = [Reply({"markets": [gamma_market()], "next_cursor": "again"})] * 2
    report = product.json(*SCAN, "--venue", "kalshi", "--limit", "1")
    assert [row["market_id"] for row in report["results"]] == ["kalshi:KXSOON-1-LIS"]
    assert (breaks, list(report["partial"])) == ([], ["polymarket"])
    shown = product.run("mesh", "jobs", "show", report["scan_id"]).stdout
    assert "Polymarket's listing is partial, after 1 market" in shown


def test_a_scan_names_failures_and_gets_past_them_when_run_again(product):
    product.gamma.markets = [
        each | {"tags": [{"label": "All"}, {"label": "Crypto"}]} for each in listed(9)
    ]
    is_cursed = re.compile("Will [789] ").search
    product.model.script = lambda call: is_cursed(call.user) and refusal(400, "Cursed")
    options = ("--category", "crypto", "--limit", "3")
    first = product.run(*SCAN, *options, env=LOCAL)
    assert (first.returncode, "Cursed" in first.stderr, "3 failed" in first.stdout) == (
        1,
        True,
        True,
    )
    assert len(product.json(*SCAN, *options, env=LOCAL)["results"]) == 3


def test_a_watch_debates_after_a_move_and_tells_the_webhook(product):
    class Hook(StandIn):
        def answer(self, request):
            return Reply({})

    env = LOCAL | RESEARCH_IF_ASKED | {"MESH_WATCH_EVERY_S": "0.1"}
    product.start(env=env)
    with Hook() as hook:
        hook.upcoming = [Reply({}, 500)]
        url = f"{hook.url}/a-secret-path-0123456789\r"
        refusals = [refusal(400, "Not the first time")]
        product.model.script = lambda call: call.step == 0 and refusals and refusals.pop()
        watched = product.json(
            "mesh", "markets", "watch", RAIN_LINK, "--webhook", url, "--depth", "standard", env=env
        )
        assert [each["market_id"] for each in watched["watches"]] == ["polymarket:1"]
        eventually(lambda: len(hook.requests) == 2)
        job = product.get(f"/api/job?job_id={watched['watches'][0]['job_id']}")
        assert job.json()["status"] == "running"
        assert "secret-path" not in job.text + str(watched) + str(product.sql("SELECT * FROM jobs"))
        for option in (("--every", "12h"), ("--move", "2")):
            (terms,) = product.json("mesh", "markets", "watch", RAIN_LINK, *option)["watches"]
        assert (terms["every_s"], terms["move"]) == (12 * 3600, 0.02)
        moved = {"outcomePrices": ["0.7", "0.3"], "bestBid": 0.69, "bestAsk": 0.71}
        product.gamma.markets = [gamma_market(**moved)]
        eventually(lambda: len(hook.requests) == 4)
        product.gamma.markets = [gamma_market(closed=True, outcomePrices=["1", "0"])]
        eventually(lambda: len(hook.requests) == 5)
    refused, opened, *between, ended = (request.body for request in hook.requests)
    move, closed = sorted(between, key=lambda each: each["event"])
    assert (move["event"], move["from_price"], move["to_price"]) == ("move", 0.437, 0.7)
    assert closed["message"].startswith("Yes rose from 43.7 to 70 cents in ")
    assert refused == opened
    assert (opened["position"], closed["position"]) == ("moderate YES", "neutral")
    assert "unproven" in opened["message"]
    assert (ended["event"], ended["resolution"]) == ("resolved", "Yes")
    assert product.sql("SELECT status FROM duels ORDER BY rowid") == [("failed",), *[("done",)] * 2]
    listing = product.get("/api/watches")
    assert listing.json()["watches"] == []
    assert "secret-path" not in listing.text + product.log()


def test_a_new_watch_does_not_repeat_the_duel_just_run(product):
    product.start(env=LOCAL | {"MESH_WATCH_EVERY_S": "0.1", "MESH_RESEARCH": "on"})
    duel_id = product.json("run-duel", RAIN_LINK, env=LOCAL | {"MESH_RESEARCH": "on"})["duel_id"]
    product.post("/api/watches", market_id=RAIN_LINK).raise_for_status()
    eventually(lambda: product.get("/api/watches").json()["watches"][0]["advice"])
    assert product.sql("SELECT duel_id FROM duels") == [(duel_id,)]
