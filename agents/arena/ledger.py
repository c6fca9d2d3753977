"""The arena's own SQLite file: its height, games and balances."""

import json
import secrets
import sqlite3
from pathlib import Path
from typing import Any

from agents.arena.games import ArenaGame
from mesh.errors import MeshError
from shared.collider.chain import GameStatus

FORMAT_VERSION = 1
_GAMES_KEPT = 1000
_SCHEMA = f"""
PRAGMA journal_mode = WAL;
CREATE TABLE IF NOT EXISTS chain (seed INTEGER NOT NULL, height INTEGER NOT NULL);
CREATE TABLE IF NOT EXISTS games (
    seq INTEGER PRIMARY KEY,
    game_id TEXT NOT NULL UNIQUE,
    status INTEGER NOT NULL,
    summary TEXT NOT NULL,
    game TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS games_by_status ON games (status);
CREATE TABLE IF NOT EXISTS balances (
    user TEXT NOT NULL, asset TEXT NOT NULL, amount TEXT NOT NULL, PRIMARY KEY (user, asset)
);
CREATE TABLE IF NOT EXISTS minted (asset TEXT NOT NULL PRIMARY KEY, amount TEXT NOT NULL);
CREATE TABLE IF NOT EXISTS notices (notice_id TEXT NOT NULL PRIMARY KEY);
PRAGMA user_version = {FORMAT_VERSION};
"""


class Ledger:
    """The arena's stored state. Use `with ledger.db:` around each change, to make it atomic."""

    def __init__(self, path: Path, seed: int | None) -> None:
        self.db = sqlite3.connect(path, check_same_thread=False)
        try:
            if self.db.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise MeshError(f"{path} was written by a newer Oddsmesh; upgrade to open it.")
            with self.db:
                self.db.executescript(_SCHEMA)
                self.db.execute(
                    "INSERT INTO chain SELECT ?, 0 WHERE NOT EXISTS (SELECT 1 FROM chain)",
                    [secrets.randbits(62) if seed is None else seed],
                )
        except sqlite3.DatabaseError as error:
            raise MeshError(f"The arena's file {path} cannot be opened: {error}.") from None
        self.seed: int = self.db.execute("SELECT seed FROM chain").fetchone()[0]

    @property
    def height(self) -> int:
        return int(self.db.execute("SELECT height FROM chain").fetchone()[0])

    def next_block(self) -> int:
        self.db.execute("UPDATE chain SET height = height + 1")
        return self.height

    def game(self, game_id: str) -> ArenaGame:
        row = self.db.execute("SELECT game FROM games WHERE game_id = ?", [game_id]).fetchone()
        if row is None:
            raise MeshError("unknown game")
        return ArenaGame.model_validate_json(row[0])

    def unsettled(self) -> list[ArenaGame]:
        rows = self.db.execute(
            "SELECT game FROM games WHERE status < ? ORDER BY seq", [GameStatus.SETTLED]
        )
        return [ArenaGame.model_validate_json(text) for (text,) in rows]

    def summaries(self, mask: int) -> list[Any]:
        statuses = json.dumps([status for status in GameStatus if mask & status.mask])
        rows = self.db.execute(
            "SELECT summary FROM games"
            " WHERE status IN (SELECT value FROM json_each(?)) ORDER BY seq",
            [statuses],
        )
        return [json.loads(text) for (text,) in rows]

    def save(self, game: ArenaGame) -> None:
        self.db.execute(
            "INSERT INTO games (game_id, status, summary, game) VALUES (?1, ?2, ?3, ?4)"
            " ON CONFLICT DO UPDATE SET status = ?2, summary = ?3, game = ?4",
            [game.game_id, game.status, json.dumps(game.summary()), game.model_dump_json()],
        )
        self.db.execute(
            "DELETE FROM games WHERE seq <= (SELECT MAX(seq) FROM games) - ? AND +status = ?",
            [_GAMES_KEPT, GameStatus.SETTLED],
        )

    def balances(self, user: str) -> dict[str, int]:
        rows = self.db.execute("SELECT asset, amount FROM balances WHERE user = ?", [user])
        return {asset: int(amount) for asset, amount in rows}

    def credit(self, user: str, asset: str, amount: int) -> None:
        balance = self.balances(user).get(asset, 0) + amount
        if not 0 <= balance < 2**128:
            raise MeshError("insufficient balance" if balance < 0 else "balance too large")
        self.db.execute("REPLACE INTO balances VALUES (?, ?, ?)", [user, asset, str(balance)])

    def mint(self, user: str, asset: str, amount: int) -> None:
        row = self.db.execute("SELECT amount FROM minted WHERE asset = ?", [asset]).fetchone()
        total = int(row[0] if row else 0) + amount
        self.db.execute("REPLACE INTO minted VALUES (?, ?)", [asset, str(total)])
        self.credit(user, asset, amount)

    def is_new_notice(self, notice_id: str) -> bool:
        return bool(
            self.db.execute("INSERT OR IGNORE INTO notices VALUES (?)", [notice_id]).rowcount
        )
