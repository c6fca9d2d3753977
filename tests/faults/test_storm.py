import sqlite3
from contextlib import closing
from random import Random

import pytest

from tests.faults import invariants
from tests.faults.injections import fill_disk, freeze, jump_clock, kill, lock
from tests.faults.storm import at_work, calm, strike, totals, work
from tests.support.server import Request

pytestmark = pytest.mark.timeout(500)
SCANS = invariants.scans_ended_with_their_work_done_and_within_budget
PILOT = invariants.the_autopilot_debated_each_event_once
STAMPS = invariants.each_forecast_was_stamped_once
NOTICES = invariants.notices_were_made_once_and_delivered
OUTSIDE = invariants.outside_forecasts_were_recorded_once
AT_WORK = (
    "outside forecasts",
    "messages",
    "verdicts",
    "throws",
    "scans",
    "autopilot's events",
    "searches",
    "stamps",
    "notices",
)
SHORT_STORM = [
    (kill, "researcher"),
    (kill, "scheduler"),
    (kill, "router"),
    (kill, "planner"),
    (lock, "data.db"),
    (kill, "moderator"),
    (freeze, "supervisor"),
    (fill_disk, None),
    (kill, "bookkeeper"),
    (jump_clock, None),
    (kill, "supervisor"),
    (freeze, "router"),
    (kill, "receiver"),
    (kill, "arena"),
]


@pytest.fixture(scope="module")
def world(tmp_path_factory):
    with at_work(tmp_path_factory.mktemp("home"), 1, "4") as world:
        while not all(totals(world)[name] for name in AT_WORK):
            work(world, 1)
        world.woken_before_the_faults = world.wakings().total()
        for number, (fault, name) in enumerate(SHORT_STORM):
            strike(world, Random(number), fault, 1.8, name)
        calm(world)
        yield world


def test_a_storm_loses_nothing_and_doubles_nothing(world):
    assert invariants.broken(world) == {}
    assert world.wakings().total() > world.woken_before_the_faults


@pytest.mark.parametrize(
    ("check", "damage"),
    [
        (invariants.messages_took_effect_once, "INSERT INTO numbers VALUES (0)"),
        (invariants.messages_took_effect_once, "DELETE FROM numbers WHERE n = 0"),
        (invariants.duels_have_a_verdict_or_a_stated_failure, "DELETE FROM verdicts"),
        (SCANS, "UPDATE jobs SET ended_at = NULL"),
        (SCANS, "UPDATE jobs SET done = 99"),
        (SCANS, "UPDATE scans SET budget_tokens = -1"),
        (SCANS, "UPDATE scans SET budget_micro_usd = -1"),
        (SCANS, "DELETE FROM jobs"),
        (PILOT, "DELETE FROM autopilot_picks"),
        (PILOT, "UPDATE duels SET market_id = '', market = json_object('category', 'piloted')"),
        (PILOT, "UPDATE autopilot_picks SET status = 'done'; DELETE FROM forecasts"),
        (PILOT, "UPDATE jobs SET status = 'failed'"),
        (invariants.no_search_was_made_twice, "UPDATE duels SET market = '{}'"),
        (OUTSIDE, "DELETE FROM forecasts"),
        (OUTSIDE, "UPDATE forecasts SET forecaster = 'bot (outside)'"),
        (STAMPS, "DELETE FROM stamps WHERE seq = (SELECT MAX(seq) FROM stamps)"),
        (STAMPS, "UPDATE stamps SET reply = substr(reply, 2)"),
        (STAMPS, "DELETE FROM forecasts"),
        (NOTICES, "UPDATE alerts SET id = id || '-lost', due_at = NULL"),
        (
            NOTICES,
            "INSERT INTO alerts (id, event, market_id, body, made_at)"
            " SELECT id || '-again', event, market_id, body, made_at FROM alerts",
        ),
        (invariants.stakes_were_made_and_counted_once, "UPDATE collider_throws SET fate = 'void'"),
        (invariants.balances_add_up, "UPDATE collider_games SET pnl_e8 = pnl_e8 + 1"),
        (invariants.the_budget_held, "UPDATE model_calls SET cost_micro_usd = 0"),
        (invariants.the_budget_held, "UPDATE model_calls SET cost_micro_usd = 5000000"),
        (invariants.the_record_verifies, "DROP TRIGGER record_is_not_cut; DELETE FROM record"),
    ],
)
def test_each_check_notices_its_own_damage(world, check, damage, tmp_path):
    path = world.product.home / ("receiver.db" if "numbers" in damage else "data.db")
    with (
        closing(sqlite3.connect(path)) as db,
        closing(sqlite3.connect(tmp_path / "whole.db")) as whole,
    ):
        db.backup(whole)
        db.executescript(damage)
        found = check(world)
        whole.backup(db)
    assert found


def test_a_storm_in_which_an_agent_never_idled_is_noticed(world, monkeypatch):
    log = "".join(line for line in world.log().splitlines(True) if " judge " not in line)
    monkeypatch.setattr(world, "log", lambda: log)
    assert invariants.agents_went_idle_and_were_woken(world) == ["judge"]


def test_a_search_or_a_notice_that_is_repeated_needlessly_is_noticed(world):
    """Last, since it leaves its damage in what the services saw."""
    ((id,), *_) = world.product.sql("SELECT id FROM alerts WHERE due_at ISNULL")
    world.webhook.answer(Request("/", {}, {}, {"id": id}))
    searches = [call for call in world.product.model.calls if "look_for" in call.dossier]
    for call in searches:
        world.searches(call)
    assert NOTICES(world)
    assert not all(each.was_needed for each in invariants.no_search_was_made_twice(world))
