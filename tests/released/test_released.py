"""What each release stored opens whole. A release adds its folder here with `make.py`."""

import gzip
import json
import re
import sqlite3
import struct
import subprocess
import sys
import time
import zipfile
from contextlib import closing
from datetime import datetime
from pathlib import Path

import pytest

from shared.notices.old_wording import without_unproven_orders
from tests.released.make import ENV, list_markets
from tests.support.manager import NO_BLOCKS
from tests.support.product import eventually

HERE = Path(__file__).parent
RELEASES = sorted(each.parent for each in HERE.glob("*/home.zip"))
AFRESH = {"/api/record", "/api/manager/llm.state.config", "/api/manager/llm.state.lastUpdatedAt"}
AFRESH |= {"/api/autopilot", "/api/league"}
"""Worked out by today's rules or from the environment. All else is what was stored."""
REPRICED = (".priced_at", ".holdings[0].advice", ".advice.side")
"""A running mesh prices each holding again, and today's rules say what an answer is about."""
WITHDRAWN = (".buy_up_to", ".advice.position")
"""Nothing tells a trader what to buy or pay on the word of an unproven forecaster."""
RECOUNTED = re.compile(r"/api/manager/games\.(games\[\d+]\.(throws|stakeUsd)|totals\.liveStakeUsd)")
ORDER = re.compile(r"moderate: buy|(?:now|was|Advice:) moderate|(?:Sell|Add to) your")
"""How releases worded an order. None of their forecasters was proven."""


@pytest.fixture(scope="module", params=RELEASES, ids=lambda folder: folder.name)
def release(request):
    return request.param


def shown_by(release):
    return json.loads(gzip.decompress((release / "shown.json.gz").read_bytes()))


def lost(then, today, path=""):
    """Where `today` lacks or alters something in `then`. It may hold more."""
    if path in AFRESH or path.endswith(REPRICED) or (path.endswith(WITHDRAWN) and today is None):
        return []
    # Those releases went on calling a game live if it closed while the planner was paused.
    if path.startswith("/api/manager/games.") and (then, today) == ("live", "closed"):
        return []
    # Nor did they count the throws made in it since their last cycle.
    if RECOUNTED.fullmatch(path) and today > then:
        return []
    if isinstance(then, dict) and isinstance(today, dict):
        return [at for key in then for at in lost(then[key], today.get(key), f"{path}.{key}")]
    if isinstance(then, list) and isinstance(today, list) and len(then) == len(today):
        return [at for n in range(len(then)) for at in lost(then[n], today[n], f"{path}[{n}]")]
    if isinstance(then, str) and today == without_unproven_orders(then):
        return []
    same = today == (pytest.approx(then) if isinstance(then, float) else then)
    return [] if same else [f"{path}: {then!r} became {today!r}"]


def unpack(release, home):
    with zipfile.ZipFile(release / "home.zip") as archive:
        archive.extractall(home)
    for each in home.rglob("*"):
        each.chmod(0o700 if each.is_dir() else 0o600)


def as_it_was_left(release, folder):
    """Sets the clock back, so that the mail has not expired and no watch has fallen due."""
    with zipfile.ZipFile(release / "backup.zip") as archive:
        left = datetime.fromisoformat(json.loads(archive.read("oddsmesh-backup.json"))["made_at"])
    (folder / "clock").write_bytes(struct.pack("q", round(left.timestamp() - time.time()) + 1))
    return {"PYTHONPATH": str(HERE.parent / "faults" / "clock"), "FAULT_CLOCK": f"{folder}/clock"}


def test_a_home_shows_all_that_it_did_and_finishes_its_duel(release, product, tmp_path):
    unpack(release, product.home)
    chain = product.sql("SELECT * FROM record ORDER BY seq")
    product.env |= ENV | as_it_was_left(release, tmp_path) | NO_BLOCKS
    list_markets(product)
    product.start(only=None)

    eventually(lambda: product.get("/api/duel?duel_id=unfinished").json()["recorded"])
    assert {0, 1}.isdisjoint(product.model.steps())
    status = product.json("mesh", "status")
    assert (status["refused"], status["dead_letter_count"]) == ({}, 0)
    assert [each["name"] for each in status["agents"] if each["restarts"]] == []
    for path, then in shown_by(release).items():
        if path.startswith("/api/"):
            today = product.get(path).raise_for_status().json()
            if "bets" in then:
                today["bets"] = [bet for bet in today["bets"] if bet["duel_id"] != "unfinished"]
            assert "\n".join(lost(then, today, path)) == ""
            assert not ORDER.findall(json.dumps(today)), path
    books = product.json("mesh", "record", "show")["books"]
    then = shown_by(release)["/api/record"]["books"]
    assert books["shadow"]["realised_usd"] == then["shadow"]["realised_usd"] > 0

    notes = product.json("run-duel", "polymarket:3")["notes"]
    assert [n["status"] for n in notes if n["specialist"] == "fine-print"] == ["done"]
    product.run("mesh", "record", "export", "all.jsonl").check_returncode()
    assert product.json("mesh", "record", "verify", "all.jsonl")["entries"] >= len(chain) + 2
    kept = product.sql("SELECT * FROM record ORDER BY seq LIMIT ?", len(chain))
    assert [row[: len(chain[0])] for row in kept] == chain


def test_a_half_done_duel_keeps_its_second_search_and_owns_up_to_a_lost_sifting(product):
    unpack(HERE / "c44b40d", product.home)
    product.sql("UPDATE duels SET depth = 'deep' WHERE duel_id = 'unfinished'")
    product.sql(
        "INSERT INTO notes SELECT duel_id, 'researcher.2', 'due',"
        " json_set(note, '$.fires', 'after_openings', '$.status', 'due', '$.findings', NULL), NULL"
        " FROM notes WHERE duel_id = 'unfinished' AND specialist = 'researcher'"
    )
    product.sql(
        "UPDATE notes SET note = json_set(note, '$.findings.for_trader', 'No model sifted it.')"
        " WHERE duel_id = 'unfinished' AND specialist = 'researcher'"
    )
    duel = product.json("mesh", "duels", "show", "unfinished")
    (first,) = (note for note in duel["notes"] if note["step"] == "researcher")
    assert "cut short" in first["findings"]["incomplete"]
    names = [step["name"] for step in duel["steps"]]
    assert names[-6:-3] == ["openings", "second_search", "rebuttals"]
    assert [n["fires"] for n in duel["notes"] if n["step"] == "second_search"] == ["after_openings"]


def test_its_scan_and_its_watch_are_jobs(release, product):
    unpack(release, product.home)
    jobs = {job["kind"]: job for job in product.json("mesh", "jobs", "list")["jobs"]}
    scan = product.json("mesh", "jobs", "show", jobs["scan"]["job_id"])
    assert (scan["status"], scan["done"], jobs["watch"]["status"]) == ("done", 2, "running")
    assert lost(shown_by(release)["/api/scan"]["scan"], scan["scan"]) == []
    assert lost(shown_by(release)["/api/watches"], product.json("mesh", "markets", "watch")) == []
    assert product.json("mesh", "markets", "watch", "polymarket:2", "--remove")["watches"] == []


def test_an_autopilot_that_was_left_on_keeps_its_order_and_its_picks(product):
    unpack(HERE / "c44b40d", product.home)
    then = shown_by(HERE / "c44b40d")["/api/autopilot"]
    today = product.json("mesh", "autopilot", "status")
    assert today["state"] == "waiting_for_a_mesh"
    assert len(then["picks"]) == 1
    assert lost({key: then[key] for key in ("filters", "picks")}, today) == []


def test_an_export_verifies_to_the_same_figures(release, product):
    found = product.json("mesh", "record", "verify", str(release / "export.jsonl"))
    then = shown_by(release)["verify"]
    # The one forecast on Delphi does not say whether its money was play, so it earns no trust.
    if standing := then.get("trust", {}).get("anthropic:claude-sonnet-5-6 (standard)"):
        standing["open"] -= 1
    assert lost(then, found) == []


def test_a_backup_restores_with_every_duel(release, product):
    product.run("mesh", "restore", str(release / "backup.zip")).check_returncode()
    then = [report for path, report in shown_by(release).items() if path.startswith("/api/duel?")]
    done = product.sql("SELECT duel_id FROM duels WHERE status = 'done'")
    assert {id for (id,) in done} == {report["duel_id"] for report in then}
    assert lost(then[0], product.json("mesh", "duels", "show", then[0]["duel_id"])) == []
    with closing(sqlite3.connect(product.home / "data" / "mailbox.db")) as db:
        assert db.execute("SELECT 1 FROM mail WHERE state = 'waiting'").fetchall()


def test_no_card_from_before_the_wealth_test_gives_a_stake_or_a_price_to_pay(product):
    unpack(HERE / "83d9132", product.home)
    with closing(sqlite3.connect(product.home / "data.db")) as db, db:
        ((duel_id,),) = db.execute(
            "UPDATE assessments SET assessment = json_set(assessment, '$.proven', json('true'),"
            " '$.stake_usd', 20, '$.recommended_position', 'strong YES')"
            " WHERE duel_id GLOB 'b7030db6*' RETURNING duel_id"
        )
    card = product.json("mesh", "duels", "show", duel_id)["assessment"]
    assert (card["proven"], card["stake_usd"], card["buy_up_to"]) == (False, 0, None)
    assert card["recommended_position"] == "moderate YES"
    limits = "SELECT DISTINCT json_extract(assessment, '$.buy_up_to') FROM assessments"
    assert product.sql(limits) == [(None,)]
    kept = "SELECT SUM(json_extract(assessment, '$.as_first_advised.stake_usd')) FROM assessments"
    assert product.sql(kept) == [(20,)]


def test_a_scaffolded_specialist_passes_its_own_test(release, product):
    unpack(release, product.home)
    test = product.home / "specialists" / "fine-print" / "test_agent.py"
    subprocess.run([sys.executable, test], check=True, env=product.env)


def test_a_loss_is_noticed():
    assert lost({"a": [1, {"b": 2}]}, {"a": [1, {"b": 2, "c": 3}], "d": 4}) == []
    assert lost({"a": [1, {"b": 2}]}, {"a": [1, {}]}) == [".a[1].b: 2 became None"]
