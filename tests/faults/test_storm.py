import sqlite3
from contextlib import closing
from random import Random

import pytest

from tests.faults import invariants
from tests.faults.injections import fill_disk, freeze, jump_clock, kill, lock
from tests.faults.storm import at_work, calm, strike, totals, work

pytestmark = pytest.mark.timeout(500)
JOBS = invariants.jobs_ended_with_their_work_done_and_within_budget
SHORT_STORM = [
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
    with at_work(tmp_path_factory.mktemp("home"), 1, "0.4") as world:
        work(world, 4)
        while not all(totals(world)[name] for name in ("messages", "verdicts", "throws", "scans")):
            work(world, 1)
        for number, (fault, name) in enumerate(SHORT_STORM):
            strike(world, Random(number), fault, 2, name)
        calm(world)
        yield world


def test_a_storm_loses_nothing_and_doubles_nothing(world):
    assert invariants.broken(world) == {}


@pytest.mark.parametrize(
    ("check", "damage"),
    [
        (invariants.messages_took_effect_once, "INSERT INTO numbers VALUES (0)"),
        (invariants.messages_took_effect_once, "DELETE FROM numbers WHERE n = 0"),
        (invariants.duels_have_a_verdict_or_a_stated_failure, "DELETE FROM verdicts"),
        (JOBS, "UPDATE jobs SET ended_at = NULL"),
        (JOBS, "UPDATE jobs SET done = 99"),
        (JOBS, "UPDATE scans SET budget_tokens = -1"),
        (JOBS, "DELETE FROM jobs"),
        (invariants.stakes_were_made_and_counted_once, "UPDATE collider_throws SET fate = 'void'"),
        (invariants.balances_add_up, "UPDATE collider_games SET pnl_e8 = pnl_e8 + 1"),
        (invariants.the_budget_held, "UPDATE model_calls SET cost_micro_usd = 0"),
        (invariants.the_budget_held, "UPDATE model_calls SET cost_micro_usd = 500000"),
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
