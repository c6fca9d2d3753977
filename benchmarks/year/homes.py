"""A home of any age: a few real duels and throws, and then their rows many times over."""

import asyncio
import json
import random
import shutil
import sqlite3
from collections import deque
from contextlib import closing
from datetime import timedelta
from pathlib import Path
from typing import NamedTuple

from benchmarks.year.trader import trade
from shared.clock import now, stamp
from shared.duel.forecaster import ME, Forecaster, is_outside
from shared.protocol.jobs import AUTOPILOT, AutopilotSpec
from tests.support.listings import listed
from tests.support.manager import ok, write_settings
from tests.support.product import CLAUDE, Product, eventually
from tests.support.record import Scribe, unrelated_question
from tests.support.venues import RAIN_LINK, gamma_market, hours_on

ENVIRONMENT = CLAUDE | {
    "MESH_RESEARCH": "on",
    "MESH_ARENA_SEED": "3",
    "MESH_DAILY_BUDGET_USD": "1000",
}
HOLDINGS = 20
_PATIENCE_S = 300


class Size(NamedTuple):
    duels: int
    entries: int
    days: float
    cycles: int
    games_seen: int
    throws: int


SIZES = {
    # One page of each list, made at the same daily pace, so that both have the same last day.
    "new": Size(duels=100, entries=1_000, days=3.65, cycles=100, games_seen=100, throws=100),
    "year": Size(10_000, 100_000, days=365, cycles=10_000, games_seen=10_000, throws=5_000),
}


def list_markets(product: Product) -> None:
    """The autopilot may choose only the last, since the others are too thin or too far off."""
    chosen = gamma_market(id="900", slug="tides", question="Will the tide top the quay?")
    product.gamma.markets += [*listed(300), chosen | {"endDate": hours_on(48), "liquidity": "9000"}]


def holdings_csv(rows: int) -> str:
    lines = (f"polymarket:{n},Yes,10,0.4" for n in range(2, rows + 2))
    return "\n".join(["market,side,shares,price", *lines])


def home(cache: Path, name: str) -> Path:
    """Each is built once, and under another name until it is whole."""
    if not (built := cache / name).exists():
        draft = cache / f"{name}-draft"
        shutil.rmtree(draft, ignore_errors=True)
        if name == "seed":
            _live_a_little(draft)
        else:
            copy(home(cache, "seed"), draft)
            _age(draft, SIZES[name])
        draft.rename(built)
    return built


def copy(source: Path, target: Path) -> None:
    def sockets(folder: str, names: list[str]) -> list[str]:
        return [name for name in names if Path(folder, name).is_socket()]

    shutil.copytree(source, target, ignore=sockets, dirs_exist_ok=True)


def _live_a_little(folder: Path) -> None:
    """A league's two duels, holdings with a duel each, a scan, a digest and a settled throw."""
    with Product(folder) as product:
        list_markets(product)
        write_settings(product, pollMs=300)
        mesh = product.start(only=None, env=ENVIRONMENT | {"MESH_ARENA_BLOCK_MS": "100"})

        def until(query: str) -> None:
            eventually(lambda: product.sql(query), _PATIENCE_S)

        league = [{"depth": "quick"}, {"depth": "standard"}]
        ok(product, "/api/autopilot", venues=["polymarket"], forecasters=league)
        ok(product, "/api/start-duel", market_id=RAIN_LINK, duel_id="rain")
        ok(product, "/api/holdings/import", text=holdings_csv(HOLDINGS), name="mine")
        for number in range(2, HOLDINGS + 2):
            ok(product, "/api/start-duel", market_id=f"polymarket:{number}", depth="quick")
        ok(product, "/api/scan", venues=["polymarket"], limit=1, depth="quick")
        until("SELECT 1 FROM collider_scores")
        ok(product, "/api/control/action", action="stop")
        until("SELECT 1 FROM autopilot_picks WHERE status = 'done' LIMIT 1 OFFSET 1")
        until("SELECT 1 FROM jobs WHERE kind = 'scan' AND status = 'done'")
        until("SELECT 1 FROM bets WHERE duel_id = 'rain'")
        until("SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM duels WHERE NOT is_recorded)")
        digest = product.get("/api/digest").text
        product.run("mesh", "stop")
        mesh.wait()
        product.sql("INSERT OR IGNORE INTO digests VALUES (date('now'), ?)", digest)
        write_settings(product, pollMs=5000, stopLossUsd=None)


def _age(folder: Path, size: Size) -> None:
    with closing(sqlite3.connect(folder / "data.db")) as db:
        ((spec,),) = db.execute("SELECT spec FROM jobs WHERE job_id = ?", [AUTOPILOT])
        picks = dict(db.execute("SELECT forecaster, duel_id FROM autopilot_picks"))
        league = {
            picks[each.id]: Forecaster.of(each.setup.lineup, each.setup.depth or "quick")
            for each in AutopilotSpec.model_validate_json(spec).forecasters
        }
        with Scribe(folder) as scribe:
            duels = _write_record(scribe, size, league)
        with db:
            _copy_duels(db, duels)
            _copy_days(db, int(size.days))
            _copy_play(db, size)
        asyncio.run(trade(folder, size.days, [id for id, *_ in duels]))
        db.execute("PRAGMA wal_checkpoint(TRUNCATE)")


def _write_record(scribe: Scribe, size: Size, league: dict[str, Forecaster]) -> list[tuple]:
    """Each market is forecast by the league, a formula, a bot or the trader.

    It ends two midnights later. Gives each duel's id, market and time, and the real duel that it
    is to be a copy of.
    """
    debated = size.duels // len(league)
    markets = debated + (size.entries - size.duels - debated) // 2
    others = [
        *[Forecaster.formula("crypto"), Forecaster.outside("bot")] * 10,
        Forecaster.outside(ME),
    ]
    duels, open_markets, rng, today = [], deque(), random.Random(0), now()
    for number in range(markets):
        at = today - timedelta(days=size.days * (1 - number / markets))
        while open_markets and open_markets[0][2] <= at:
            ended, winner, end = open_markets.popleft()
            scribe.resolve(ended, winner, closed_at=end, read_at=at)
        market, truth = f"polymarket:{10**6 + number}", rng.uniform(0.15, 0.85)
        end = (at + timedelta(days=2)).replace(hour=0, minute=0, second=0, microsecond=0)
        price = round(truth + rng.uniform(-0.1, 0.1), 3)
        is_debated = number * debated % markets < debated
        about = {"price": price, "question": unrelated_question(number), "at": at, "ends_at": end}
        for real, forecaster in (league if is_debated else {None: rng.choice(others)}).items():
            chance, model = round(truth + rng.uniform(-0.1, 0.1), 3), forecaster.models[0]
            if is_outside(forecaster.id):
                scribe.outside(model, market, chance, **about)
                continue
            made_by = {"model": model, "forecaster": forecaster}
            openings = (0.6, 0.2) if real else ()
            id = scribe.forecast(market, chance, openings=openings, **made_by, **about)
            duels += [(id, market, stamp(at), real)] if real else []
        open_markets.append((market, "Yes" if rng.random() < truth else "No", end))
    return duels


def _copy_rows(db: sqlite3.Connection, table: str, source: str, **changes: str) -> None:
    """`source` is a FROM clause that calls the table `old`. Each change is a column's new SQL."""
    names = [name for (name,) in db.execute("SELECT name FROM pragma_table_info(?)", [table])]
    values = ", ".join(changes.get(name, f"old.{name}") for name in names)
    db.execute(f"INSERT INTO {table} ({', '.join(names)}) SELECT {values} FROM {source}")


def _repeat(db: sqlite3.Connection, table: str, where: str, times: int, **changes: str) -> None:
    """The first row that matches. In `changes`, `i` counts down to the last copy, which is 1."""
    counts = json.dumps([*range(times, 0, -1)])
    numbers = f"(SELECT value AS i FROM json_each('{counts}'))"
    first = f"(SELECT * FROM {table} WHERE {where} LIMIT 1)"
    _copy_rows(db, table, f"{first} AS old CROSS JOIN {numbers}", **changes)


def _copy_duels(db: sqlite3.Connection, duels: list[tuple]) -> None:
    db.execute("CREATE TEMP TABLE copies (id, ref, at, real)")
    db.executemany("INSERT INTO copies VALUES (?, ?, ?, ?)", duels)
    times = ("asked_at", "started_at", "ended_at", "produced_at", "reserved_at", "timestamp")
    own = dict.fromkeys((*times, "opened_at", "picked_at"), "at") | {"duel_id": "id"}
    own |= dict.fromkeys(("market_id", "event", "event_id"), "ref") | {"call_id": "id || call_id"}
    of_a_duel = ("duels", "turns", "verdicts", "assessments", "signed_steps", "notes")
    for table in (*of_a_duel, "model_calls", "autopilot_picks", "shared_research"):
        _copy_rows(db, table, f"copies CROSS JOIN {table} AS old ON old.duel_id = real", **own)
    # Whether the scripted model bets depends on the price, so every copy takes a bet that it made.
    lost = {"status": "'lost'", "worth": "0", "contract": "ref"}
    for table, changes in {"bets": own, "positions": own | lost}.items():
        _copy_rows(db, table, f"copies CROSS JOIN {table} AS old ON duel_id = 'rain'", **changes)
    db.execute(
        "INSERT INTO later_prices (forecaster, seq, play_money, venue, market_id, outcome, backs,"
        " claim, event, topics, made_at, due_at, try_at, gap, price, cost, shares, variance,"
        " begins, read_from, worth)"
        " SELECT forecaster, seq, 0, 'polymarket', market_id, outcome, 1, market_id, event, topics,"
        " made_at, ends_at, ends_at, final - price, price, cost_to_back, 1, 0.003, market_id,"
        " 'quote', final FROM forecasts WHERE id GLOB 'duel-*'"
    )
    db.execute(
        "INSERT INTO marks SELECT DISTINCT market_id, outcome, price - 0.01, 0.99 - price"
        " FROM forecasts WHERE id GLOB 'duel-*'"
    )


def _copy_days(db: sqlite3.Connection, days: int) -> None:
    _repeat(db, "digests", "true", days, day="date('now', -i || ' days')")
    # The newest digest is the last that was stored.
    db.execute("REPLACE INTO digests SELECT * FROM digests ORDER BY day DESC LIMIT 1")
    _repeat(db, "drift", "true", min(days, 60), day="date('now', -i || ' days')")
    jobs = {"job_id": "'scan-' || i", "asked_at": _ago("days")}
    _repeat(db, "jobs", "kind = 'scan'", max(days, 100), **jobs)


def _copy_play(db: sqlite3.Connection, size: Size) -> None:
    """None of it is pruned, as on a real network."""
    ((seq, last),) = db.execute(
        "SELECT MIN(throw_seq), (SELECT MAX(seq) FROM collider_throws) FROM collider_scores"
    )
    game = {"game_id": "printf('%064x', i)", "session_id": "'past'", "is_prunable": "0"}
    _repeat(db, "collider_runs", "entry LIKE '%\"READY\"%'", size.cycles, **game, seq="NULL")
    seen = {"is_live": "0", "seen_at": _ago("minutes")}
    _repeat(db, "collider_seen_games", "scans", size.games_seen, **game, **seen)
    _repeat(db, "collider_games", "true", size.throws, **game)
    own = {"decision_id": "'copy-' || i", "data_commit": "printf('%064x', i)", "recorded": "2"}
    own |= dict.fromkeys(("seq", "throw_seq"), f"{last} + i")
    _repeat(db, "collider_throws", f"seq = {seq}", size.throws, **game, **own)
    _repeat(db, "collider_scores", f"throw_seq = {seq}", size.throws, **game, **own)


def _ago(unit: str) -> str:
    return f"strftime('%Y-%m-%dT%H:%M:%fZ', 'now', -i || ' {unit}')"
