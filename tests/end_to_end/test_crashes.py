"""kill -9 in mid-duel."""

import sqlite3
import threading
from collections import Counter
from contextlib import closing

import pytest

from tests.support.product import LOCAL, eventually

ONCE_EACH = Counter([0, 1, 2, 3, "verdict"])


def duel_held_at(product, step, duel_id):
    """Start a duel, and return once the model has been asked for `step` and is holding it."""
    release = threading.Event()
    product.model.script = lambda call: call.step == step and release.wait(90) and None
    duel = product.spawn("run-duel", "example", env=LOCAL | {"DELPHI_DUEL_ID": duel_id})
    others = 4 if step == "verdict" else step // 2 * 2 + 1
    eventually(lambda: step in product.model.steps() and stored(product, duel_id)[0] == others)
    return duel, release


def stored(product, duel_id):
    return tuple(
        product.sql(f"SELECT COUNT(*) FROM {table} WHERE duel_id = ?", duel_id)[0][0]
        for table in ("turns", "verdicts")
    )


@pytest.mark.parametrize(
    ("victim", "step", "is_repeated"),
    [
        ("router", 2, False),
        ("moderator", 1, False),
        ("bull", 2, True),
        ("bear", 1, True),
        ("judge", "verdict", True),
        ("bookkeeper", 3, False),
        ("router", "verdict", False),
        ("moderator", "verdict", False),
    ],
)
def test_a_duel_survives_the_death_of_any_process(warm, victim, step, is_repeated):
    warm.reset()
    duel_id = f"{victim}-{step}"
    duel, release = duel_held_at(warm, step, duel_id)
    (process,) = warm.processes(victim)
    process.kill()
    release.set()
    assert duel.wait(90) == 0, duel.output()
    assert stored(warm, duel_id) == (4, 1)
    assert Counter(warm.model.steps()) == ONCE_EACH + Counter([step] * is_repeated)
    statuses = warm.sql("SELECT status FROM model_calls WHERE duel_id = ?", duel_id)
    assert Counter(statuses) == Counter([("ok",)] * 5 + [("lost",)] * is_repeated)
    assert f"{victim} was killed by signal 9" in warm.log()


def test_readers_are_not_locked_out_and_no_write_is_lost(warm):
    warm.reset()
    duel, release = duel_held_at(warm, 0, "locked")
    with closing(sqlite3.connect(warm.home / "data.db")) as intruder:
        intruder.execute("BEGIN IMMEDIATE")
        release.set()
        assert warm.json("mesh", "duels", "show", "locked")["status"] == "running"
        assert warm.get("/api/transcript?duel_id=locked").status_code == 200
    assert duel.wait(90) == 0, duel.output()
    assert Counter(warm.model.steps()) == ONCE_EACH


@pytest.mark.parametrize("down_for_long", [False, True])
def test_a_killed_supervisor_leaves_no_orphan_and_the_next_start_finishes_the_duel(
    product, down_for_long
):
    mesh = product.start(env=LOCAL)
    duel, release = duel_held_at(product, 2, "d")
    eventually(lambda: "public-" in duel.output())  # It has heard that the duel began.
    mesh.kill()
    eventually(lambda: product.processes() == [], timeout_s=20)
    assert duel.wait(20) == 1
    assert "The mesh stopped in mid-duel. 3 of 4 turns are saved" in duel.output()
    if down_for_long:
        product.sql("UPDATE duels SET asked_at = '2000-01-01T00:00:00.000Z'")
        with closing(sqlite3.connect(product.home / "data" / "mailbox.db")) as mailbox, mailbox:
            mailbox.execute("UPDATE mail SET expires_ms = 0")

    release.set()
    product.start(env=LOCAL)
    eventually(lambda: stored(product, "d") == (4, 1))
    assert Counter(product.model.steps()) == ONCE_EACH + Counter([2])
