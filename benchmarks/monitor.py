"""A page's memory on a year's home: `uv run --group ci python -m benchmarks.monitor [MINUTES]`.

It needs Chromium on PATH, and about 3 GB of disk. It follows the page for MINUTES, or ten.
"""

import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path

from playwright.sync_api import Browser

from benchmarks.year import homes
from benchmarks.year.bench import Bench
from tests.support.browser import Visit, find_chromium, places
from tests.support.manager import ok
from tests.support.product import Product

TOUR_STOP_S = 5


def memory_of(visit: Visit) -> str:
    session = visit.context.new_cdp_session(visit.page)
    session.send("HeapProfiler.collectGarbage")
    heap = session.send("Runtime.getHeapUsage")["usedSize"]
    nodes = session.send("Memory.getDOMCounters")["nodes"]
    session.detach()
    return f"{heap / 1e6:.2f} MB, {nodes:,} nodes"


def follow_memory(product: Product, browser: Browser, tour: list[str], minutes: int) -> None:
    """One tab is left on the Collider view. Another goes round every view, and is read at one."""
    with Visit(browser, product.url) as left, Visit(browser, product.url) as touring:
        left.open("collider").click("#dock-button")
        for place in tour:
            touring.open(place)
        stops, began = cycle(tour), time.monotonic()
        for minute in range(minutes + 1):
            while time.monotonic() - began < 60 * minute:
                touring.open(next(stops)).wait_for_timeout(1000 * TOUR_STOP_S)
            touring.open("record")
            print(f"minute {minute:>2}: left open {memory_of(left)}; touring {memory_of(touring)}")
        print(f"faults: {left.faults + touring.faults or 'none'}")


def main() -> None:
    if not find_chromium():
        sys.exit(__doc__)
    minutes = int(sys.argv[1]) if sys.argv[1:] else 10
    with tempfile.TemporaryDirectory() as cache, Bench.on(homes.home(Path(cache), "year")) as bench:
        ok(bench.product, "/api/control/action", action="start")
        tour = [*places(bench.copied_duel, bench.game).values()]
        follow_memory(bench.product, bench.browser, tour, minutes)


if __name__ == "__main__":
    main()
