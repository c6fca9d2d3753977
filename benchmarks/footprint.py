"""A cold start, and an idle mesh: `uv run python -m benchmarks.footprint [start|idle]`."""

import resource
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from functools import partial
from statistics import median

import psutil

from tests.support.product import CLAUDE, Product, eventually
from tests.support.venues import RAIN_LINK

BASE_LIBRARIES = "import zmq, nacl.signing, pydantic, aiosqlite; from pydantic import BaseModel"
SETTLING_S, WATCHED_S, ROUNDS = 120, 60, 7
TARGETS = {"run-duel example": 8, "mesh --help": 3, "mesh status": 3, "mesh duels list": 3}
"""In base imports."""


def idle(label: str, env: dict, only: str | None, target_mb: int) -> None:
    """Measure a mesh between duels, after a duel and a throw have loaded all that loads late."""
    with tempfile.TemporaryDirectory() as home, Product(home) as product:
        env = env | {"MESH_RESEARCH": "on", "MESH_IDLE_AGENT_S": "5"}
        supervisor = psutil.Process(product.start(only=only, env=env).pid)
        product.json("run-duel", RAIN_LINK, env=env)
        if only is None:
            eventually(lambda: product.sql("SELECT 1 FROM collider_throws"), 120)
            product.post("/api/control/action", action="stop").raise_for_status()
            # Its last game settles, and a minute later the arena goes to sleep.
            time.sleep(SETTLING_S)
        product.await_idle()
        processes = [supervisor, *supervisor.children(recursive=True)]
        before = [sum(each.cpu_times()[:2]) for each in processes]
        time.sleep(WATCHED_S)
        cpu_s = sum(sum(each.cpu_times()[:2]) for each in processes) - sum(before)
        memory = {each.name(): each.memory_full_info() for each in processes}
    print(
        f"idle, {label}: {len(processes)} processes, {100 * cpu_s / WATCHED_S:.2f}% of a core, "
        f"{sum(each.pss for each in memory.values()) / 1e6:.0f} MB "
        f"(targets: 2% and {target_mb} MB)\n  MB that each shares with no other: "
        + ", ".join(f"{name} {each.uss / 1e6:.0f}" for name, each in memory.items())
    )


def children_cpu_s() -> float:
    """Of those that have ended, and of theirs."""
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def timed(command) -> tuple[float, float]:
    """Seconds on the clock, and seconds of CPU."""
    began, cpu_before = time.perf_counter(), children_cpu_s()
    command().check_returncode()
    return time.perf_counter() - began, children_cpu_s() - cpu_before


def cold_start() -> None:
    times = defaultdict(list)
    for _ in range(ROUNDS):
        times["base"].append(timed(partial(subprocess.run, [sys.executable, "-c", BASE_LIBRARIES])))
        with tempfile.TemporaryDirectory() as home, Product(home) as product:
            for command in TARGETS:
                times[command].append(timed(partial(product.run, *command.split())))
    base_s, base_cpu_s = map(median, zip(*times["base"], strict=True))
    print(f"A base import takes {base_s:.2f} s.")
    for command, target in TARGETS.items():
        seconds, cpu_s = map(median, zip(*times[command], strict=True))
        print(
            f"{command}: {seconds:.2f} s, which is {seconds / base_s:.1f} base imports "
            f"(target: {target}), or {cpu_s / base_cpu_s:.1f} by CPU time"
        )


def main() -> None:
    parts = sys.argv[1:] or ["start", "idle"]
    if "start" in parts:
        cold_start()
    if "idle" in parts:
        # One at a time, since two meshes would share their libraries' pages.
        idle("both desks with Claude", CLAUDE, None, 450)
        idle("the duel desk with Claude", CLAUDE, "duel", 280)


if __name__ == "__main__":
    main()
