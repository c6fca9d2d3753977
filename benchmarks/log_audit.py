"""How an audit's time and memory grow with its log: `uv run python -m benchmarks.log_audit`.

Give sizes as arguments to try others. No row names its event, and no two questions or times are
alike, so that nothing is spared by repeating.
"""

import csv
import json
import os
import string
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from pathlib import Path
from random import Random

from tests.support.product import Product

SIZES = (100_000, 1_000_000)
MOST_S_FOR_100_000 = 10


def rows(count: int) -> Iterator[dict]:
    random, began = Random(0), datetime(2025, 1, 1, tzinfo=UTC)
    for number in range(count):
        made, price = began + timedelta(seconds=20 * number), round(random.uniform(0.1, 0.9), 3)
        home, away = ("".join(random.choices(string.ascii_lowercase, k=8)).title() for _ in "ha")
        yield {
            "time": made.isoformat(),
            "forecaster": f"bot {number % 3}",
            "market": f"m{number}",
            "question": f"Will {home} City beat {away} United on {made:%B %d}?",
            "ends": (made + timedelta(days=1)).isoformat(),
            "probability": round(price + random.uniform(-0.1, 0.1) * random.random(), 5),
            "bid": round(price - 0.01, 3),
            "ask": round(price + random.choice([0.01] * 9 + [0.08]), 3),
            "category": f"league {random.randrange(12)}",
            "result": "open" if number % 50 == 0 else "won" if random.random() < price else "lost",
        }


def write(path: Path, count: int) -> None:
    with path.open("w", newline="") as file:
        if path.suffix == ".csv":
            writer = csv.DictWriter(file, [*next(rows(1))])
            writer.writeheader()
            writer.writerows(rows(count))
        else:
            file.writelines(f"{json.dumps(row)}\n" for row in rows(count))


def measure(product: Product, path: Path, count: int) -> float:
    """Print one audit's time and peak memory, and return its CPU seconds."""
    began = time.perf_counter()
    command = product.spawn("mesh", "record", "audit", str(path), "--json")
    _, status, usage = os.wait4(command.pid, 0)
    seconds, cpu_s = time.perf_counter() - began, usage.ru_utime + usage.ru_stime
    if status or sum(each["rows"] for each in json.loads(command.output())["forecasters"]) != count:
        sys.exit(command.output()[:2000])
    peak_mb = usage.ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
    print(
        f"{count:>9,} rows of {path.suffix:6} ({path.stat().st_size / 1e6:.0f} MB): "
        f"{seconds:.1f} s, of which {cpu_s:.1f} s of CPU, in {peak_mb:.0f} MB",
        flush=True,
    )
    return cpu_s


def main() -> None:
    sizes = [int(each) for each in sys.argv[1:]] or SIZES
    is_too_slow = False
    with tempfile.TemporaryDirectory() as folder, Product(Path(folder, "home")) as product:
        for path in (Path(folder, "log.csv"), Path(folder, "log.jsonl")):
            times = []
            for count in sizes:
                write(path, count)
                times.append(measure(product, path, count))
                is_too_slow |= times[-1] > MOST_S_FOR_100_000 * max(count / 100_000, 1)
            if len(sizes) > 1:
                more, longer = sizes[-1] / sizes[0], times[-1] / times[0]
                print(f"{more:g} times the rows took {longer:.1f} times the CPU")
    sys.exit("That is over 10 s for each 100,000 rows." if is_too_slow else 0)


if __name__ == "__main__":
    main()
