"""Faults on the whole running product: `uv run python -m tests.faults.storm [--seed N]`.

The seed fixes the order of faults. What each one interrupts is up to the kernel.

Both desks run under load, with scans, the autopilot, web searches and a followed account. Every few
seconds it strikes: `kill -9` or SIGSTOP of any process, the supervisor included; a locked database;
a full disk; or a clock that jumps by up to two hours and back. One reply in twenty from the outside
fails, hangs or is lost. After 200 kills, 100,000 messages, 200 verdicts and 200 throws,
`invariants.py` checks that:

- each accepted message took effect once, and idle agents were woken;
- each duel has one verdict, one forecast and one bet, or a stated failure;
- each scan has ended within its budget, and the autopilot debated each event once;
- no search or notice was repeated without cause, and no notice was dropped;
- each live forecast has a time stamp that OpenSSL accepts, and no stamp is needless;
- the stakes on the chain are those in the planner's books, and balances add up;
- the budget held, against what the model server itself served;
- the record verifies, and reveals every throw.

The full disk is a file-size limit of zero, the clock is shifted inside Python, and most messages
pass between two test agents. Power loss is not tested. It needs Linux.
"""

import sys
import tempfile
import time
from collections import Counter
from contextlib import contextmanager, suppress
from pathlib import Path
from random import Random
from typing import Annotated

import httpx2
import typer

from shared.protocol.budget import BUDGET_SPENT
from tests.faults import invariants
from tests.faults.extras import ledger
from tests.faults.injections import fill_disk, freeze, jump_clock, kill, lock
from tests.faults.world import World
from tests.support.product import Product

_CHANCES = {kill: 70, freeze: 14, lock: 6, fill_disk: 5, jump_clock: 5}
_CALMING_S = 240


@contextmanager
def at_work(home, seed, budget_usd):
    with Product(home) as product:
        world = World(product, seed, budget_usd)
        ledger(product.home, "sender").close()  # It may be counted before its owner has started.
        world.supervisor = product.start(env=world.env, only=None)
        product.await_idle()  # Once the work has begun, a busy agent may never get the chance.
        try:
            with world.chain, world.authority, world.webhook:
                yield world
        finally:
            world.dismiss(*list(world.extras))


def totals(world):
    return {
        "messages": invariants.rows(world, "sender.db", "SELECT COUNT(*) FROM numbers")[0][0],
        "verdicts": world.count("verdicts"),
        "failed duels": world.count("duels WHERE status = 'failed'"),
        "of those, at the budget": world.count(f"duels WHERE failure_code = '{BUDGET_SPENT}'"),
        "scans": world.count("jobs WHERE kind = 'scan'"),
        "of those, stopped": world.count("jobs WHERE kind = 'scan' AND status = 'stopped'"),
        "autopilot's events": world.count(
            f"autopilot_picks JOIN duels USING (duel_id) WHERE {invariants.IS_PILOTED}"
        ),
        "of those, forecast": world.count("autopilot_picks WHERE status = 'done'"),
        "outside forecasts": len(world.accepted_forecasts),
        "wakings": world.wakings().total(),
        "searches": len(world.searches),
        "stamps": world.count("stamps"),
        "notices": world.count("alerts"),
        "throws": world.count("collider_throws WHERE fate = 'placed'"),
        "lost throws": world.count("collider_throws WHERE fate = 'void'"),
        "lost model calls": world.count("model_calls WHERE status = 'lost'"),
    }


def work(world, seconds):
    until = time.monotonic() + seconds
    while time.monotonic() < until:
        world.tend()
        world.trade()
        time.sleep(0.4)


def strike(world, rng, fault, seconds, name=None):
    with fault(world, rng, name) as victim:
        print(f"{time.strftime('%X')} {fault.__name__} {victim} ({seconds:.0f} s)", flush=True)
        work(world, seconds)
    if (fault, victim) == (kill, "supervisor"):
        work(world, 12)


def calm(world):
    """Stop the faults and the new work, and wait for what is under way to end."""
    world.is_stormy = False
    world.dismiss("sender", "spender")
    deadline, is_paused = time.monotonic() + _CALMING_S, False
    while time.monotonic() < deadline:
        world.tend()
        with suppress(httpx2.RequestError):
            is_paused = (
                is_paused or world.product.post("/api/control/action", action="stop").is_success
            )
            if world.count("jobs WHERE kind = 'autopilot' AND status = 'running'"):
                world.product.http.delete("/api/autopilot")
        world.notices_by_the_calm = world.count("alerts")
        if is_paused and not _is_under_way(world):
            world.stop()
            # A request whose caller gave up in the storm may have begun its work only now.
            if not _is_under_way(world):
                return
        time.sleep(1)
    world.stop()


def _is_under_way(world):
    untried = f"tries = 0 AND due_at NOTNULL AND rowid <= {world.notices_by_the_calm}"
    return (
        world.count("duels WHERE status = 'running' OR status = 'done' AND NOT is_recorded")
        or world.count("jobs WHERE ended_at IS NULL")
        or world.count("collider_throws WHERE is_open OR recorded < 2")
        or world.count(f"alerts WHERE {untried}")
        or invariants.unstamped(world)
        or invariants.numbers(world, "sender") - invariants.numbers(world, "receiver")
    )


def main(
    seed: int = 1,
    kills: int = 200,
    messages: int = 100_000,
    duels: int = 200,
    throws: int = 200,
    home: Annotated[Path | None, typer.Option(help="An empty folder, kept afterwards.")] = None,
):
    """Go on until every count is reached, then check the invariants."""
    rng, struck = Random(seed), Counter()
    goals = {"messages": messages, "verdicts": duels, "throws": throws}
    with tempfile.TemporaryDirectory() as folder, at_work(home or folder, seed, "30") as world:
        work(world, 5)
        # Past the watchdog's patience, and then past SQLite's.
        strike(world, rng, freeze, 75, "bookkeeper")
        strike(world, rng, lock, 35, "data.db")
        while struck["kill"] < kills or any(totals(world)[k] < n for k, n in goals.items()):
            (fault,) = rng.choices([*_CHANCES], _CHANCES.values())
            strike(world, rng, fault, rng.uniform(1, 4))
            struck[fault.__name__] += 1
        calm(world)
        print(dict(struck), totals(world), sep="\n")
        if broken := invariants.broken(world):
            sys.exit(f"FAIL: {broken}")
    print("PASS: nothing was lost, and nothing doubled.")


if __name__ == "__main__":
    typer.run(main)
