"""Backtest speed, and the memory that `verify` takes: `uv run python -m benchmarks.record`.

It needs ForecastBench's resolved markets in ../shared/data/forecastbench.
"""

import sys
import tempfile
import time
from contextlib import suppress

import psutil

from tests.support.judges import FORECASTBENCH
from tests.support.product import CLAUDE, Product
from tests.support.record import Scribe

MARKETS = FORECASTBENCH / "resolved-markets.jsonl"


def measure(product: Product, *args: str, env: dict | None = None) -> tuple[float, float]:
    """A command's seconds, and its peak memory in MB."""
    began, peak = time.perf_counter(), 0
    command = product.spawn("mesh", *args, env=env)
    while command.poll() is None:
        with suppress(psutil.Error):
            peak = max(peak, psutil.Process(command.pid).memory_info().rss)
        time.sleep(0.02)
    if command.returncode:
        sys.exit(command.output())
    return time.perf_counter() - began, peak / 1e6


def backtest() -> None:
    with tempfile.TemporaryDirectory() as home, Product(home) as product:
        env = CLAUDE | {"MESH_DAILY_BUDGET_USD": "100"}
        seconds, _ = measure(product, "duels", "backtest", str(MARKETS), "--yes", env=env)
        result = product.json("mesh", "duels", "backtest", str(MARKETS), env=env)
    print(
        f"backtest from cold: {result['n']} duels in {seconds:.1f} s, {result['n'] / seconds:.1f} "
        f"a second; the market's Brier score is {result['brier']['market']:.4f}"
    )


def at_size(entries: int) -> None:
    with tempfile.TemporaryDirectory() as home, Product(home) as product:
        with Scribe(product.home) as scribe:
            scribe.history(entries // 2)
        measure(product, "record", "export", "all.jsonl")
        verified, memory = measure(product, "record", "verify", "all.jsonl")
    print(f"{entries:,} entries: verify takes {verified:.0f} s in {memory:.0f} MB")


def main() -> None:
    if not MARKETS.exists():
        sys.exit(__doc__)
    backtest()
    for entries in (10_000, 100_000):
        at_size(entries)


if __name__ == "__main__":
    main()
