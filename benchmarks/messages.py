"""1 KiB messages, beside two peers: `uv run --group peers python -m benchmarks.messages`.

Each case is three processes on loopback: sender, broker and receiver. It needs `nats-server`.
"""

import asyncio
import importlib
import multiprocessing
import shutil
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path
from random import Random
from statistics import median

import psutil

from benchmarks.carriers import Case
from mesh import loop
from mesh.identity import ROUTER
from mesh.roster import enrol
from tests.support.product import free_port

WARM_UP, MESSAGES, IN_FLIGHT, ROUNDS = 1000, 10_000, 300, 5
CASES = {
    "Oddsmesh": Case("oddsmesh"),
    "Oddsmesh, no sync": Case("oddsmesh", syncs=False),
    "JetStream": Case("jetstream"),
    "autogen": Case("autogen"),
    "100 agents": Case("oddsmesh", pairs=50),
    "a million rows": Case("oddsmesh", stored_rows=1_000_000),
}


async def _send(carrier, case: Case, received) -> None:
    async with carrier.sender(case) as send, asyncio.TaskGroup() as group:
        for sent in range(10**9):
            while sent - received.value >= IN_FLIGHT:  # noqa: ASYNC110
                await asyncio.sleep(0.001)
            group.create_task(send())


async def _receive(carrier, case: Case, received, ready) -> None:
    def count() -> None:
        received.value += 1

    async with carrier.receiver(case, count):
        ready.set()
        await asyncio.Event().wait()


def play(role: str, case: Case, received, ready) -> None:
    carrier = importlib.import_module(f"benchmarks.carriers.{case.carrier}")
    if role == "broker":
        carrier.broker(case, ready.set)
    elif role == "receiver":
        loop.run(_receive(carrier, case, received, ready))
    else:
        ready.set()
        loop.run(_send(carrier, case, received))


def measure(case: Case) -> tuple[float, float]:
    """Messages a second, and the three processes' CPU microseconds for each."""
    spawner, processes = multiprocessing.get_context("spawn"), []
    received = spawner.RawValue("q")

    def reading(at_least: int) -> tuple[int, float, float]:
        while received.value < at_least:
            assert all(each.is_alive() for each in processes)
            time.sleep(0.02)
        cpu_s = sum(sum(psutil.Process(each.pid).cpu_times()[:2]) for each in processes)
        return received.value, time.perf_counter(), cpu_s

    with tempfile.TemporaryDirectory() as folder:
        case = replace(case, folder=Path(folder), port=free_port())
        enrol(case.folder, [ROUTER, *case.names("sender"), *case.names("receiver")])
        try:
            for role in ("broker", "receiver", "sender"):
                ready = spawner.Event()
                processes.append(spawner.Process(target=play, args=[role, case, received, ready]))
                processes[-1].start()
                assert ready.wait(120), f"the {role} did not start"
            first, last = reading(WARM_UP), reading(WARM_UP + MESSAGES)
        finally:
            for process in reversed(processes):
                process.kill()
                process.join()
    count, seconds, cpu_s = (end - start for start, end in zip(first, last, strict=True))
    return count / seconds, 1e6 * cpu_s / count


def main() -> None:
    if not shutil.which("nats-server"):
        sys.exit(__doc__)
    runs = {name: [] for name in CASES}
    for round in range(ROUNDS):
        for name in Random(round).sample(list(CASES), len(CASES)):
            runs[name].append(measure(CASES[name]))
    rate = {name: median(each for each, _ in found) for name, found in runs.items()}
    cost = {name: median(each for _, each in found) for name, found in runs.items()}
    for name in CASES:
        print(f"{name:<20} {rate[name]:6,.0f} a second, {cost[name]:4.0f} µs of CPU each")
    for ours, peer, least in (
        ("Oddsmesh", "autogen", 1.3),
        ("Oddsmesh, no sync", "JetStream", 0.6),
    ):
        print(f"{ours} against {peer}: {rate[ours] / rate[peer]:.2f}x (target: at least {least})")
    for name in ("100 agents", "a million rows"):
        print(f"Cost at {name}: {cost[name] / cost['Oddsmesh']:.2f}x (target: at most 1.5)")


if __name__ == "__main__":
    main()
