import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from mesh.errors import MeshError
from shared.store.database import Database
from shared.store.schema import FORMAT_VERSION, IN_USE, migrate

TURN_COLUMNS = (
    "duel_id round role market_id champion_outcome_idx probability confidence reasoning "
    "message_to_peer is_final produced_at bull_outcome bear_outcome inserted_at"
)
VERDICT_COLUMNS = (
    "duel_id market_id winner confidence reasoning suggested_lean recommended_position "
    "produced_at inserted_at"
)


def run(path, script):
    with closing(sqlite3.connect(path)) as db:
        db.executescript(script)


def test_turns_and_verdicts_keep_their_public_columns(tmp_path):
    migrate(tmp_path / "data.db")
    with closing(sqlite3.connect(tmp_path / "data.db")) as db:
        columns = [
            " ".join(row[1] for row in db.execute(f"PRAGMA table_info({table})"))
            for table in ("turns", "verdicts")
        ]
        assert db.execute("PRAGMA journal_mode").fetchone() == ("wal",)
    assert columns == [TURN_COLUMNS, VERDICT_COLUMNS]


@pytest.mark.parametrize(
    ("make", "complaint"),
    [
        (lambda path: run(path, f"PRAGMA user_version = {FORMAT_VERSION + 1}"), "newer Oddsmesh"),
        (lambda path: path.write_text("my notes " * 100), "not a database"),
    ],
)
def test_a_file_that_cannot_be_used_is_refused_untouched(tmp_path, make, complaint):
    make(path := tmp_path / "data.db")
    before = path.read_bytes()
    with pytest.raises(MeshError, match=complaint):
        migrate(path)
    assert path.read_bytes() == before


async def test_a_failed_transaction_leaves_nothing(tmp_path):
    async def write_then_fail(database):
        async with database.writing() as tx:
            await tx.rows("CREATE TABLE half_done (x)")
            raise MeshError("No.")

    async with Database.open(tmp_path / "data.db") as database:
        with pytest.raises(MeshError):
            await write_then_fail(database)
        async with database.reading() as tx:
            assert await tx.rows("SELECT 1 FROM sqlite_master WHERE name = 'half_done'") == []


PLAUSIBLE = {
    "duels.status": "done",
    "autopilot_picks.status": "done",
    "positions.book": "paper",
    "positions.status": "open",
    "watches.watch": '{"terms": {"market": {"question": "Rain?", "fetched_at": "2026"}}}',
    "alerts.body": '{"event": "position", "at": "2026"}',
    "forecasts.topics": "rain",
    "record.sealed": b"-" * 96 + b'{"payload": {"question": "Rain?"}}',
}
"""For the columns that a migration reads. All others hold 7."""
MOVED = {"forecasts.model": "forecaster", "notes.specialist": "step"} | {
    f"forecasts.{name}": f"json_extract(named, '$.{name}')"
    for name in ("judge", "bull_opening", "bear_opening", "mine")
}


def test_an_older_store_is_upgraded_only_once_nobody_else_has_it_open(tmp_path, monkeypatch):
    with monkeypatch.context() as older:
        older.setattr("shared.store.schema.FORMAT_VERSION", 5)
        older.setattr("shared.store.schema._IN_USE_S", 0.05)
        migrate(path := tmp_path / "data.db")
        older.setattr("shared.store.schema.FORMAT_VERSION", FORMAT_VERSION)
        with closing(sqlite3.connect(path)) as idle:
            assert idle.execute("SELECT * FROM duels").fetchall() == []
            with pytest.raises(MeshError) as refusal:
                migrate(path)
            assert refusal.value.code == IN_USE
            assert idle.execute("PRAGMA user_version").fetchone() == (5,)
    with ThreadPoolExecutor(4) as racing:
        list(racing.map(migrate, [path] * 4))
    with closing(sqlite3.connect(path)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (FORMAT_VERSION,)


@pytest.mark.parametrize("version", range(1, FORMAT_VERSION))
def test_every_earlier_version_upgrades_with_all_its_rows(tmp_path, monkeypatch, version):
    path, fresh = tmp_path / "old.db", tmp_path / "fresh.db"
    with monkeypatch.context() as older:
        older.setattr("shared.store.schema.FORMAT_VERSION", version)
        migrate(path)
    with closing(sqlite3.connect(path)) as db, db:
        db.execute("PRAGMA ignore_check_constraints = ON")
        queries = {}
        # `figures` was a cache.
        tables = "SELECT name FROM sqlite_master WHERE type = 'table' AND name != 'figures'"
        for (table,) in db.execute(tables).fetchall():
            columns = [row[1] for row in db.execute(f"PRAGMA table_info({table})")]
            values = [PLAUSIBLE.get(f"{table}.{name}", 7) for name in columns]
            db.execute(f"INSERT INTO {table} VALUES ({', '.join('?' * len(columns))})", values)
            today = [MOVED.get(f"{table}.{name}", name) for name in columns]
            then = db.execute(f"SELECT {', '.join(columns)} FROM {table}").fetchall()
            queries[f"SELECT {', '.join(today)} FROM {table}"] = then
    migrate(path)
    migrate(fresh)
    with closing(sqlite3.connect(path)) as db, closing(sqlite3.connect(fresh)) as new:
        assert {query: db.execute(query).fetchall() for query in queries} == queries
        layout = "SELECT sql FROM sqlite_master ORDER BY name"
        assert db.execute(layout).fetchall() == new.execute(layout).fetchall()


def test_stored_reasons_for_no_bet_lose_their_code_words(tmp_path, monkeypatch):
    reasons = {
        "auto_bet is off": "automatic betting is off",
        "the verdict's confidence is under min_confidence": (
            "the verdict is less confident than the betting settings ask"
        ),
        "the position is neutral": "the position is neutral",
    }
    with monkeypatch.context() as older:
        older.setattr("shared.store.schema.FORMAT_VERSION", 14)
        migrate(path := tmp_path / "data.db")
    with closing(sqlite3.connect(path)) as db, db:
        db.executemany(
            "INSERT INTO bets (duel_id, market_id, outcome_index, amount_usdc, status, error,"
            " timestamp, paper) VALUES (?1, 'm', -1, 0, 'skipped', ?1, '2026', 1)",
            [(old,) for old in reasons],
        )
    migrate(path)
    with closing(sqlite3.connect(path)) as db:
        assert dict(db.execute("SELECT duel_id, error FROM bets")) == reasons
