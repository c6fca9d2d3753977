"""How long duels take: `uv run python -m benchmarks.duels [warm|waking]`.

The mesh is the real one. It calls, through the anthropic SDK, a loopback server that takes one
second over every answer and every search, and reads its markets from a loopback Polymarket. Each
duel has a market of its own, and every standard one is reviewed.
"""

import statistics
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

import psutil

from tests.support.product import CLAUDE, Product, eventually
from tests.support.venues import RAIN_LINK, gamma_market

MODEL_S = 1.0
ROUNDS = 5
MANY = 50
WAKING_TARGET_S = 0.5
IDLE_AFTER_S = 8
"""Longer than a duel, so that no agent goes idle within one, or between two in a row."""
TARGETS_S = {"quick": (3.5, 7.0), "standard": (7.5, 11.0)}
"""For one duel, and for many."""
# All the rounds together spend more than a day's default budget, and reserve far more.
ENV = CLAUDE | {"MESH_RESEARCH": "on", "MESH_DAILY_BUDGET_USD": "1000"}


def through_the_gateway(product: Product, depth: str, count: int) -> float:
    """From the first request until the last verdict is stored."""
    verdicts = "SELECT COUNT(*) FROM verdicts"
    before = product.sql(verdicts)[0][0]
    ids = range(before + 2, before + 2 + count)
    product.gamma.markets[1:] = [gamma_market(id=str(id), slug=f"rain-{id}") for id in ids]

    def start(id: int) -> None:
        product.post(
            "/api/start-duel", market_id=f"polymarket:{id}", depth=depth
        ).raise_for_status()

    began = time.perf_counter()
    with ThreadPoolExecutor(count) as pool:
        list(pool.map(start, ids))
    eventually(lambda: product.sql(verdicts) == [(before + count,)])
    return time.perf_counter() - began


def as_a_command(product: Product, market: str) -> float:
    """The whole life of a `run-duel` process."""
    began = time.perf_counter()
    product.json("run-duel", market)
    return time.perf_counter() - began


def report(label: str, seconds: list[float], target_s: float | None = None) -> None:
    median = statistics.median(seconds)
    line = f"{label:<34} {median:5.2f} s  (from {min(seconds):.2f} to {max(seconds):.2f})"
    if target_s:
        line += f"  target {target_s:.1f} s: {'met' if median <= target_s else 'MISSED'}"
    print(line)


def warm() -> None:
    rounds = range(ROUNDS)
    with tempfile.TemporaryDirectory() as home, Product(home, MODEL_S) as product:
        report(
            "run-duel example, cold, no model", [as_a_command(product, "example") for _ in rounds]
        )
        product.start(env=ENV)
        for depth, (one_s, many_s) in TARGETS_S.items():
            through_the_gateway(product, depth, 1)
            report(
                f"one {depth} duel", [through_the_gateway(product, depth, 1) for _ in rounds], one_s
            )
            many = [through_the_gateway(product, depth, MANY) for _ in rounds]
            report(f"{MANY} {depth} duels at once", many, many_s)
        report("one quick duel, as a command", [as_a_command(product, RAIN_LINK) for _ in rounds])
        unreviewed = "depth = 'standard' AND json_extract(deliberation, '$.review') IS NULL"
        assert not product.sql(f"SELECT 1 FROM duels WHERE {unreviewed}")
        assert not product.sql("SELECT 1 FROM notes WHERE status != 'done'")


def waking() -> None:
    """Time a duel that finds its agents idle, and then one that finds them awake."""
    with tempfile.TemporaryDirectory() as home, Product(home, MODEL_S) as product:
        env = ENV | {"MESH_IDLE_AGENT_S": str(IDLE_AFTER_S)}
        supervisor = psutil.Process(product.start(env=env).pid)

        def measured(depth: str) -> tuple[float, float]:
            before = cpu_s(supervisor)
            return through_the_gateway(product, depth, 1), cpu_s(supervisor) - before

        through_the_gateway(product, "standard", 1)
        for depth in TARGETS_S:
            added = []
            for _ in range(ROUNDS):
                product.await_idle()
                woken, awake = measured(depth), measured(depth)
                added.append([a - b for a, b in zip(woken, awake, strict=True)])
            seconds, cpu = zip(*added, strict=True)
            report(f"waking adds to a {depth} duel", seconds, WAKING_TARGET_S)
            report("  and to the mesh's CPU time", cpu)


def cpu_s(supervisor: psutil.Process) -> float:
    """The CPU time of a mesh's processes, with those that have exited."""
    return sum(sum(each.cpu_times()[:4]) for each in [supervisor, *supervisor.children()])


def main() -> None:
    for part in sys.argv[1:] or ["warm", "waking"]:
        {"warm": warm, "waking": waking}[part]()


if __name__ == "__main__":
    main()
