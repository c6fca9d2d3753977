"""The record at size, backtest speed and the trust rule: `uv run python -m benchmarks.record`.

It needs ForecastBench's resolved markets in ../shared/data/forecastbench.
"""

import sys
import tempfile
import time
from contextlib import suppress
from decimal import Decimal
from random import Random
from statistics import fmean, median

import psutil

from scripts.backtest.rows import read_dataset
from scripts.backtest.scoring import summarise, walk_forward
from shared.config.settings import Settings
from shared.duel.assessment import Margins
from shared.scoring.trust import Bar
from tests.support.judges import FORECASTBENCH, JUDGES
from tests.support.product import CLAUDE, Product
from tests.support.record import Scribe

MARKETS = FORECASTBENCH / "resolved-markets.jsonl"
SEEDS = 100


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
        shown = median(measure(product, "record", "show")[0] for _ in range(3))
        exported, _ = measure(product, "record", "export", "all.jsonl")
        verified, memory = measure(product, "record", "verify", "all.jsonl")
    print(
        f"{entries:,} entries: show {shown:.2f} s, export {exported:.0f} s, "
        f"verify {verified:.0f} s in {memory:.0f} MB"
    )


def trust_rule() -> None:
    rows, margins = read_dataset(MARKETS).rows, Margins.of(Settings(), Decimal(1000))
    for name, judge in JUDGES.items():
        runs = [
            summarise(walk_forward([(row, judge(rng, row)) for row in rows], margins, Bar()))
            for rng in map(Random, range(SEEDS))
        ]
        gap = fmean(run.brier["blend"] - run.brier["market"] for run in runs)
        staking = sum(run.stakes > 0 for run in runs)
        print(f"{name:<24} blend less market {gap:+.5f}, staked in {staking} of {SEEDS} runs")


def main() -> None:
    if not MARKETS.exists():
        sys.exit(__doc__)
    backtest()
    for entries in (10_000, 100_000):
        at_size(entries)
    trust_rule()


if __name__ == "__main__":
    main()
