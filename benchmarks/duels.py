"""How long duels take on a warm mesh: `uv run python -m benchmarks.duels`.

The mesh is the real one with default settings. It calls, through the anthropic SDK, a loopback
server that takes one second over every answer, and reads its market from a loopback Polymarket.
"""

import statistics
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

from tests.support.product import CLAUDE, Product, eventually
from tests.support.venues import RAIN_LINK

MODEL_S = 1.0
ROUNDS = 5
MANY = 50
TARGET_S = 3.5


def through_the_gateway(product: Product, count: int) -> float:
    """From the first request until the last verdict is stored."""
    verdicts = "SELECT COUNT(*) FROM verdicts"
    wanted = [(product.sql(verdicts)[0][0] + count,)]

    def start(_: int) -> None:
        product.post("/api/start-duel", market_id=RAIN_LINK).raise_for_status()

    began = time.perf_counter()
    with ThreadPoolExecutor(count) as pool:
        list(pool.map(start, range(count)))
    eventually(lambda: product.sql(verdicts) == wanted)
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


def main() -> None:
    rounds = range(ROUNDS)
    with tempfile.TemporaryDirectory() as home, Product(home, MODEL_S) as product:
        report(
            "run-duel example, cold, no model", [as_a_command(product, "example") for _ in rounds]
        )
        # All the rounds together spend more than a day's default budget.
        product.start(env=CLAUDE | {"MESH_DAILY_BUDGET_USD": "20"})
        through_the_gateway(product, 1)
        report("one duel", [through_the_gateway(product, 1) for _ in rounds], TARGET_S)
        report(
            "one duel, with run-duel's start-up", [as_a_command(product, RAIN_LINK) for _ in rounds]
        )
        many = [through_the_gateway(product, MANY) for _ in rounds]
        report(f"{MANY} duels at once", many, 2 * TARGET_S)


if __name__ == "__main__":
    main()
