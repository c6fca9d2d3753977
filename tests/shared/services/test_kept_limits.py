"""A restore raises no limit, and a stop that could not be stored is carried out later."""

import asyncio
import json
import logging
import sqlite3
from contextlib import closing
from types import SimpleNamespace

import pytest

from mesh.errors import MeshError, NoAnswer
from mesh.loop import alongside
from shared.clock import now, stamp
from shared.collider.control import Control
from shared.collider.settings import read_settings
from shared.config.home import Home
from shared.config.loader import load_settings
from shared.services.jobs.autopilot.budget_pace import midnight_before
from shared.services.stop_orders import obey_orders
from shared.store import model_calls
from shared.store.database import Database
from tests.support.command import mesh
from tests.support.record import Scribe
from web.routes import steering


def sql(home, query, *values):
    with closing(sqlite3.connect(home.root / "data.db")) as db, db:
        return db.execute(query, values).fetchall()


def add_job(home, id, kind, spec):
    sql(
        home,
        "INSERT OR REPLACE INTO jobs (job_id, kind, about, spec, request_id, status, started_at,"
        " asked_at) VALUES (?1, ?2, '', ?3, ?1, 'running', ?4, ?4)",
        *(id, kind, json.dumps(spec), stamp(now())),
    )


def statuses(home):
    return dict(sql(home, "SELECT job_id, status FROM jobs"))


@pytest.fixture
def home(tmp_path, monkeypatch):
    """With a backup, loose.zip, in which everything runs and the limits are high."""
    home = Home(tmp_path / "home")
    monkeypatch.setenv("MESH_HOME", str(home.root))
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.chdir(tmp_path)
    with Scribe(home.root) as scribe:
        scribe.history(1)
    home.data.mkdir()
    home.env_file.write_text(
        "MESH_DAILY_BUDGET_USD=50\nMESH_MAX_DAY_USD=3\nCOLLIDER_LIVE=1\n"
        "COLLIDER_MAX_THROWS_PER_GAME=99"
    )
    (home.data / "settings.json").write_text('{"stopLossUsd": null, "maxThrowUsd": 5}')
    add_job(home, "autopilot", "autopilot", {"budget": {"usd": 25, "tokens": 9}, "order": {}})
    add_job(home, "a-scan", "scan", {})
    for chain in ("practice", "outside"):
        sql(
            home,
            "INSERT INTO collider_state (chain, control, sighting, seen_at)"
            " VALUES (?, ?, '{}', '')",
            *(chain, Control().model_dump_json()),
        )
    mesh("backup", "loose.zip")
    return home


def test_a_restore_keeps_the_address_of_a_chain_that_the_backup_never_played(home):
    (file := home.data / "rpc-settings.json").write_text(
        json.dumps({"user": "ab" * 32, "stopLossUsd": 3})
    )
    mesh("restore", "loose.zip", "--force")
    assert (read_settings(file).user, read_settings(file).stop_loss_usd) == ("ab" * 32, 3)


def test_a_restore_keeps_each_limit_of_the_home_that_is_lower(home):
    home.env_file.unlink()
    (home.data / "settings.json").write_text('{"stopLossUsd": 3, "minGameStakeUsd": 7}')
    add_job(home, "autopilot", "autopilot", {"budget": {"usd": 1, "tokens": 99}})
    sql(home, "UPDATE jobs SET status = 'stopped'")
    sql(home, "UPDATE collider_state SET control = ?", Control(state="paused").model_dump_json())
    sql(home, """UPDATE book_settings SET settings = '{"max_event_usd": 2, "auto_bet": false}'""")
    sql(
        home,
        "INSERT INTO model_calls (call_id, agent, model, status, charged_tokens, cost_micro_usd,"
        " reserved_at, ends_by) VALUES ('c', 'bull', 'a:b', 'ok', 1, 4000000, ?1, ?1)",
        stamp(now()),
    )
    assert "MESH_DAILY_BUDGET_USD" in mesh("restore", "loose.zip", "--replace")

    settings, planner = load_settings(home), read_settings(home.data / "settings.json")
    assert (settings.mesh_daily_budget_usd, settings.mesh_max_day_usd) == (5, 3)
    assert (settings.collider_live, settings.collider_max_throws_per_game) == (False, None)
    assert (planner.stop_loss_usd, planner.max_throw_usd, planner.min_game_stake_usd) == (3, 5, 7)
    assert statuses(home) == {"autopilot": "stopping", "a-scan": "stopping"}
    spec = json.loads(sql(home, "SELECT spec FROM jobs WHERE kind = 'autopilot'")[0][0])
    assert spec == {"budget": {"usd": 1, "tokens": 9}, "order": {"budget_usd": 1}}
    assert all('"paused"' in each for (each,) in sql(home, "SELECT control FROM collider_state"))
    books = json.loads(sql(home, "SELECT settings FROM book_settings")[0][0])
    assert (books["max_event_usd"], books["auto_bet"]) == (2, False)
    assert sql(home, "SELECT SUM(cost_micro_usd) FROM model_calls") == [(4_000_000,)]


def test_a_restore_does_not_renew_the_budget_of_the_autopilot_or_of_a_scan(home):
    at = stamp(now())
    sql(
        home,
        "INSERT INTO autopilot_picks (duel_id, forecaster, event, markets, question, reason,"
        " picked_at, status) VALUES ('picked', 'a:b', 'e', '[]', '', '', ?, 'done')",
        at,
    )
    required = [row[1] for row in sql(home, "PRAGMA table_info(duels)") if row[3] and not row[4]]
    duel = dict.fromkeys(required, 1) | {"duel_id": "d", "scan_id": "a-scan", "status": "done"}
    sql(
        home,
        f"INSERT INTO duels ({','.join(duel)}) VALUES ({','.join('?' * len(duel))})",
        *duel.values(),
    )
    for duel_id, micro_usd in (("picked", 2_000_000), ("d", 500_000)):
        sql(
            home,
            "INSERT INTO model_calls (call_id, duel_id, agent, model, status, charged_tokens,"
            " cost_micro_usd, reserved_at, ends_by)"
            " VALUES (?1, ?1, 'bull', 'a:b', 'ok', 1, ?2, ?3, ?3)",
            *(duel_id, micro_usd, at),
        )
    mesh("restore", "loose.zip", "--replace")

    async def spent_by_the_autopilot():
        async with Database.open(home.root / "data.db") as database, database.reading() as tx:
            return await model_calls.spent_by_autopilot(tx, midnight_before(now()))

    assert asyncio.run(spent_by_the_autopilot()).priced_usd == 2
    assert statuses(home) == {"autopilot": "running", "a-scan": "stopping"}


def test_a_new_home_takes_the_backups_limits_and_spends_nothing_unasked(home, tmp_path):
    new = Home(tmp_path / "new")
    assert "MESH_DAILY_BUDGET_USD" in mesh("restore", "loose.zip", "--home", new.root)
    assert load_settings(new).mesh_daily_budget_usd == 50
    assert statuses(new)["autopilot"] == "stopping"
    playing = sql(new, """SELECT chain FROM collider_state WHERE control LIKE '%"live"%'""")
    assert playing == [("practice",)]


def test_a_job_is_stopped_once_a_mistyped_setting_is_mended(home):
    home.settings_file.write_text("budget = 1")
    mesh("jobs", "stop", "a-sc")
    mesh("duels", "cancel", "no/such")
    home.settings_file.unlink()
    mesh("jobs", "list")
    assert (statuses(home), home.stop_orders()) == (
        {"autopilot": "running", "a-scan": "stopping"},
        [],
    )


def test_a_pause_that_the_planner_could_not_be_told_of_is_not_lost(home):
    async def unanswered(order):
        raise NoAnswer("The planner did not answer.")

    async def press_stop():
        services = SimpleNamespace(home=home, steering=SimpleNamespace(act=unanswered))
        with pytest.raises(NoAnswer):
            await steering.act(services, steering.ControlAction(action="start"))
        assert not home.stop_orders()
        with pytest.raises(MeshError, match="The stop is noted"):
            await steering.act(services, steering.ControlAction(action="stop"))
        async with (
            Database.open(home.root / "data.db") as database,
            alongside(obey_orders(home, database, "planner")),
            asyncio.timeout(30),
        ):
            while home.stop_orders():  # noqa: ASYNC110
                await asyncio.sleep(0.01)

    asyncio.run(press_stop())
    assert all('"paused"' in each for (each,) in sql(home, "SELECT control FROM collider_state"))
