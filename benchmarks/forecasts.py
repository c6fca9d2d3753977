"""How long a hundred outside forecasts take: `uv run python -m benchmarks.forecasts`.

The mesh is the real one, and each forecast is of its own market at a loopback Polymarket. That is
asked at its real pace, which alone makes a hundred take two seconds.
"""

import tempfile
import time
from concurrent.futures import ThreadPoolExecutor

from benchmarks.duels import report
from tests.support.product import Product
from tests.support.record import unrelated_question
from tests.support.venues import gamma_market

COUNT, ROUNDS, TARGET_S = 100, 3, 5.0
REST_S = 3.0
"""Long enough for the venue's allowance of requests to fill again."""


def timed(product: Product, name: str, at_once: int) -> float:
    """From the first request until the last answer, which comes once the record has it."""

    def send(number: int) -> None:
        order = {"market_id": f"polymarket:{number}", "probability": 0.6, "name": name}
        product.post("/api/forecasts", **order).raise_for_status()

    time.sleep(REST_S)
    with ThreadPoolExecutor(at_once) as pool:
        began = time.perf_counter()
        list(pool.map(send, range(COUNT)))
        return time.perf_counter() - began


def main() -> None:
    with tempfile.TemporaryDirectory() as home, Product(home) as product:
        product.gamma.markets = [
            gamma_market(id=str(n), slug=f"m{n}", question=unrelated_question(n))
            for n in range(COUNT)
        ]
        product.start()
        for at_once, how in ((1, "in turn"), (10, "ten at once")):
            seconds = [timed(product, f"bot-{at_once}-{n}", at_once) for n in range(ROUNDS)]
            report(f"{COUNT} forecasts, {how}", seconds, TARGET_S)
        product.run("mesh", "record", "export", "record.jsonl").check_returncode()
        found = product.json("mesh", "record", "verify", "record.jsonl")
        assert found["by_type"] == {"forecast": 2 * ROUNDS * COUNT}


if __name__ == "__main__":
    main()
