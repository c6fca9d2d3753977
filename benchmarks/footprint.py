"""What an idle mesh uses, and a cold start: `uv run python -m benchmarks.footprint`."""

import subprocess
import sys
import tempfile
import time
from statistics import median

import psutil

from tests.support.product import CLAUDE, Product, eventually
from tests.support.venues import RAIN_LINK

BASE_LIBRARIES = "import zmq, nacl.signing, pydantic, aiosqlite; from pydantic import BaseModel"
SETTLING_S, WATCHED_S, ROUNDS = 120, 60, 7


def idle(label: str, env: dict) -> None:
    """After a duel and a throw, so that everything that loads late has loaded."""
    with tempfile.TemporaryDirectory() as home, Product(home) as product:
        env = env | {"MESH_RESEARCH": "on"}
        supervisor = psutil.Process(product.start(only=None, env=env).pid)
        product.json("run-duel", RAIN_LINK, env=env)
        eventually(lambda: product.sql("SELECT 1 FROM collider_throws"), 120)
        product.post("/api/control/action", action="stop").raise_for_status()
        # Its last game settles, and a minute later the arena goes to sleep.
        time.sleep(SETTLING_S)
        processes = [supervisor, *supervisor.children(recursive=True)]
        before = [sum(each.cpu_times()[:2]) for each in processes]
        time.sleep(WATCHED_S)
        cpu_s = sum(sum(each.cpu_times()[:2]) for each in processes) - sum(before)
        memory = [each.memory_full_info() for each in processes]
    print(
        f"idle, {label}: {len(processes)} processes, {100 * cpu_s / WATCHED_S:.2f}% of a core, "
        f"{sum(each.pss for each in memory) / 1e6:.0f} MB (targets: 2% and 900 MB); "
        f"{sum(each.rss for each in memory) / 1e6:.0f} MB if shared pages count in each process"
    )


def timed(job) -> float:
    began = time.perf_counter()
    job()
    return time.perf_counter() - began


def cold_start() -> None:
    duels, imports = [], []
    for _ in range(ROUNDS):
        with tempfile.TemporaryDirectory() as home, Product(home) as product:
            duels.append(timed(lambda: product.json("run-duel", "example")))
        imports.append(timed(lambda: subprocess.check_call([sys.executable, "-c", BASE_LIBRARIES])))
    print(
        f"run-duel example in an empty home: {median(duels):.2f} s, which is "
        f"{median(duels) / median(imports):.1f}x an import of {median(imports):.2f} s (target: 12)"
    )


def main() -> None:
    cold_start()
    idle("no model", {})
    idle("with Claude", CLAUDE)


if __name__ == "__main__":
    main()
