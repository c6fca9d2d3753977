"""The monitor over a large store: `uv run --group ci python -m benchmarks.monitor [MINUTES]`.

It needs Chromium on PATH, and about 2 GB of disk. Page memory is followed for MINUTES, or ten.
"""

import os
import sqlite3
import sys
import tempfile
import time
from contextlib import closing
from itertools import cycle
from pathlib import Path
from statistics import median

from playwright.sync_api import Browser

from tests.support.browser import Visit, chromium, find_chromium, places
from tests.support.manager import write_settings
from tests.support.product import CLAUDE, Product, eventually
from tests.support.record import Scribe
from tests.support.venues import RAIN_LINK

DUELS, CYCLES, GAMES_SEEN, THROWS = 10_000, 100_000, 20_000, 5_000
OPENINGS = 5
TOUR_STOP_S = 5
ENVIRONMENT = CLAUDE | {"MESH_RESEARCH": "on", "MESH_ARENA_SEED": "3"}


def copy_rows(db: sqlite3.Connection, table: str, where: str, times: int, **changes: str) -> None:
    """Each of `changes` is a column's SQL, in which `i` is the number of the copy."""
    columns = [name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", [table])]
    db.execute(
        f"WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < {times})"
        f" INSERT INTO {table} SELECT {', '.join(changes.get(name, name) for name in columns)}"
        f" FROM n, (SELECT * FROM {table} WHERE {where})"
    )


def multiply(product: Product, duel_id: str) -> None:
    """One real duel, cycle and settled throw, each copied many times under new ids."""
    earlier = "strftime('%Y-%m-%dT%H:%M:%fZ', 'now', -i || ' minutes')"
    game = {"game_id": "printf('%064x', i)"}
    with closing(sqlite3.connect(product.home / "data.db")) as db, db:
        for table, changes in {
            "duels": {"started_at": earlier},
            **{name: {} for name in ("turns", "verdicts", "assessments", "signed_steps", "notes")},
            "model_calls": {"call_id": "call_id || i", "reserved_at": earlier},
            "bets": {"timestamp": earlier},
            "positions": {"status": "'lost'", "worth": "0"},
        }.items():
            copy_rows(db, table, f"duel_id = '{duel_id}'", DUELS, duel_id="'copy-' || i", **changes)
        ((seq, last),) = db.execute(
            "SELECT MIN(throw_seq), (SELECT MAX(seq) FROM collider_throws) FROM collider_scores"
        )
        copy_rows(db, "collider_runs", "entry LIKE '%\"READY\"%' LIMIT 1", CYCLES, seq="NULL")
        seen = {"is_live": "0", "seen_at": earlier}
        copy_rows(db, "collider_seen_games", "scans LIMIT 1", GAMES_SEEN, **game, **seen)
        copy_rows(db, "collider_games", "true LIMIT 1", THROWS, **game, session_id="'past'")
        own = {"decision_id": "'copy-' || i", "data_commit": "printf('%064x', i)", "recorded": "2"}
        own |= {"seq": f"{last} + i", "session_id": "'past'"}
        copy_rows(db, "collider_throws", f"seq = {seq}", THROWS, **game, **own)
        copy_rows(
            db, "collider_scores", f"throw_seq = {seq}", THROWS, **game, throw_seq=f"{last} + i"
        )


def fill(product: Product) -> dict[str, str]:
    with Scribe(product.home) as scribe:
        scribe.history(DUELS)
    write_settings(product, pollMs=300)
    mesh = product.start(only=None, env=ENVIRONMENT | {"MESH_ARENA_BLOCK_MS": "100"})
    duel_id = product.post("/api/start-duel", market_id=RAIN_LINK).json()["duel_id"]
    eventually(lambda: product.sql("SELECT 1 FROM bets"), timeout_s=120)
    ((game_id,),) = eventually(
        lambda: product.sql("SELECT game_id FROM collider_scores LIMIT 1"), timeout_s=120
    )
    product.run("mesh", "stop")
    mesh.wait()
    multiply(product, duel_id)
    write_settings(product, pollMs=5000, stopLossUsd=None)
    return places(duel_id, game_id)


def opening_s(product: Product, browser: Browser, place: str) -> float:
    """In a new profile, and after a write. Only the first opening works out the scores anew."""
    with Visit(browser, product.url) as visit:
        product.sql("UPDATE book_settings SET settings = settings || ' '")
        seconds = visit.open(place).evaluate("performance.now()") / 1000
        if visit.faults:
            sys.exit(f"{place}: {visit.faults}")
        return seconds


def switching_s(product: Product, visit: Visit, place: str) -> float:
    """In a page that is already open, and again after a write."""
    visit.open("nowhere")
    product.sql("UPDATE book_settings SET settings = settings || ' '")
    began = time.perf_counter()
    visit.open(place)
    return time.perf_counter() - began


def time_views(product: Product, browser: Browser, views: dict[str, str]) -> None:
    def spread(times: list[float]) -> str:
        return f"{median(times):.2f} s (slowest {max(times):.2f})"

    for name, place in views.items():
        cold = [opening_s(product, browser, place) for _ in range(OPENINGS)]
        with Visit(browser, product.url) as visit:
            warm = [switching_s(product, visit, place) for _ in range(OPENINGS)]
        load = os.getloadavg()[0]
        print(f"{name:<13} new tab {spread(cold)}, from the menu {spread(warm)}, load {load:.1f}")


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
    with tempfile.TemporaryDirectory() as folder, Product(Path(folder)) as product:
        views = fill(product)
        product.start(only=None, env=ENVIRONMENT)
        for table in ("duels", "forecasts", "collider_runs", "collider_throws"):
            print(f"{table}: {product.sql(f'SELECT COUNT(*) FROM {table}')[0][0]:,} rows")
        with chromium() as browser:
            time_views(product, browser, views)
            follow_memory(product, browser, list(views.values()), minutes)


if __name__ == "__main__":
    main()
