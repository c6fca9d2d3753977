"""`GET /api/manager/state` while the planner searches: `python -m benchmarks.manager`."""

import tempfile
import time
from pathlib import Path
from statistics import quantiles

from tests.support.manager import STILL, state, write_settings
from tests.support.product import Product, eventually

REQUESTS = 400


def timings_ms(product: Product) -> tuple[float, float]:
    """A new query each time, so that no answer comes from the gateway's cache."""
    times = []
    for _ in range(REQUESTS):
        began = time.perf_counter()
        product.get(f"/api/manager/state?at={began}").raise_for_status()
        times.append(1000 * (time.perf_counter() - began))
        time.sleep(0.01)
    cuts = quantiles(times, n=20)
    return cuts[9], cuts[18]


def log_cycles(product: Product, total: int) -> None:
    product.sql(
        "WITH RECURSIVE n(i) AS (SELECT COUNT(*) + 1 FROM collider_runs"
        " UNION ALL SELECT i + 1 FROM n WHERE i < ?)"
        " INSERT INTO collider_runs (chain, ts, ends_cycle, entry)"
        " SELECT chain, ts, 1, entry FROM n, (SELECT * FROM collider_runs LIMIT 1)",
        total,
    )


def main() -> None:
    with tempfile.TemporaryDirectory() as folder, Product(Path(folder)) as product:
        write_settings(product, pollMs=100, maxCandidates=100_000, maxMs=3000)
        product.start(only="collider", env=STILL)
        eventually(lambda: state(product)["latestCandidates"])
        for cycles in (100, 100_000):
            log_cycles(product, cycles)
            median, tail = timings_ms(product)
            print(f"{cycles:>7,} cycles: median {median:.1f} ms, 95th percentile {tail:.1f} ms")


if __name__ == "__main__":
    main()
