"""The router's durable queue, in a SQLite file of its own."""

import sqlite3
from collections import Counter
from pathlib import Path

from mesh.envelope import Envelope
from mesh.errors import MeshError, Refused
from mesh.frames import DeadLetter

FORMAT_VERSION = 1
DEAD_LETTERS_KEPT_MS = 30 * 24 * 3600 * 1000
_MOST_PRUNED = 20_000
"""The most rows deleted at a time, so that a backlog never stalls the router."""
_SCHEMA = f"""
CREATE TABLE IF NOT EXISTS mail (
    seq INTEGER PRIMARY KEY AUTOINCREMENT,
    signer TEXT NOT NULL,
    id TEXT NOT NULL,
    recipient TEXT NOT NULL,
    type TEXT NOT NULL,
    thread TEXT,
    is_reply INTEGER NOT NULL,
    expires_ms INTEGER NOT NULL,
    state TEXT NOT NULL DEFAULT 'waiting' CHECK (state IN ('waiting', 'done', 'dead')),
    reason TEXT,
    sealed BLOB NOT NULL,
    UNIQUE (signer, id)
);
CREATE INDEX IF NOT EXISTS mail_waiting ON mail (recipient, is_reply, seq) WHERE state = 'waiting';
CREATE INDEX IF NOT EXISTS mail_expiry ON mail (state, expires_ms);
CREATE TABLE IF NOT EXISTS refusals (code TEXT PRIMARY KEY, count INTEGER NOT NULL);
PRAGMA user_version = {FORMAT_VERSION};
"""


class Mailbox:
    """The queue. Changes share one transaction until `commit`, so a batch costs one disk sync."""

    def __init__(self, path: Path, capacity: int = 10_000, *, syncs: bool = True) -> None:
        """Open the queue.

        Without `syncs`, a commit survives a crash but perhaps not a power cut.
        """
        self._capacity = capacity
        self._db = sqlite3.connect(path)
        try:
            self._prepare(path, "FULL" if syncs else "NORMAL")
        except BaseException:
            self._db.close()
            raise
        self.waiting: Counter[str] = Counter(
            recipient
            for (recipient,) in self._db.execute(
                "SELECT recipient FROM mail WHERE state = 'waiting'"
            )
        )

    def _prepare(self, path: Path, synchronous: str) -> None:
        try:
            if self._db.execute("PRAGMA user_version").fetchone()[0] > FORMAT_VERSION:
                raise MeshError(f"{path} was written by a newer Oddsmesh; upgrade to open it.")
            self._db.executescript(
                f"PRAGMA journal_mode=WAL; PRAGMA synchronous={synchronous}; {_SCHEMA}"
            )
        except sqlite3.DatabaseError as error:
            raise MeshError(
                f"The mailbox {path} cannot be opened: {error}; see `mesh doctor`."
            ) from None

    def close(self) -> None:
        self._db.close()

    def commit(self) -> None:
        self._db.commit()

    def put(self, envelope: Envelope, sealed: bytes) -> int | None:
        """Queue an envelope, and return its seq. None if its sender has used this id before."""
        key = (envelope.signer, envelope.id)
        if self.waiting[envelope.recipient] >= self._capacity:
            if self._db.execute("SELECT 1 FROM mail WHERE signer = ? AND id = ?", key).fetchone():
                return None
            raise Refused(
                f"{envelope.recipient}'s mailbox is full ({self._capacity:,} messages).", "full"
            )
        added = self._db.execute(
            "INSERT INTO mail (signer, id, recipient, type, thread, is_reply, expires_ms, sealed)"
            " VALUES (?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING",
            (
                *key,
                envelope.recipient,
                envelope.type,
                envelope.thread,
                envelope.cause is not None,
                envelope.expires_ms,
                sealed,
            ),
        )
        if not added.rowcount:
            return None
        self.waiting[envelope.recipient] += 1
        return added.lastrowid

    def next_for(
        self, recipient: str, *, is_reply: bool, after_seq: int, most: int
    ) -> list[tuple[int, bytes]]:
        return self._db.execute(
            "SELECT seq, sealed FROM mail INDEXED BY mail_waiting WHERE state = 'waiting'"
            " AND recipient = ? AND is_reply = ? AND seq > ? ORDER BY seq LIMIT ?",
            (recipient, is_reply, after_seq, most),
        ).fetchall()

    def finish(self, recipient: str, seq: int, rejection: str | None = None) -> None:
        """Mark a message as handled, and drop its content; or, given a reason, as a dead letter."""
        changed = self._db.execute(
            "UPDATE mail SET state = ?1, reason = ?2, sealed = IIF(?2 IS NULL, x'', sealed)"
            " WHERE seq = ?3 AND recipient = ?4 AND state = 'waiting'",
            ("done" if rejection is None else "dead", rejection, seq, recipient),
        )
        if changed.rowcount:
            self._one_fewer(recipient)

    def expire(self, now_ms: int) -> list[DeadLetter]:
        # A handled id is remembered until it expires; from then on a replay is refused as expired.
        for state, before_ms in (("done", now_ms), ("dead", now_ms - DEAD_LETTERS_KEPT_MS)):
            self._db.execute(
                "DELETE FROM mail WHERE seq IN"
                " (SELECT seq FROM mail WHERE state = ? AND expires_ms <= ? LIMIT ?)",
                (state, before_ms, _MOST_PRUNED),
            )
        rows = self._db.execute(
            "UPDATE mail SET state = 'dead', reason = 'It expired before it was handled.'"
            " WHERE state = 'waiting' AND expires_ms <= ?"
            " RETURNING signer, recipient, type, thread, reason",
            (now_ms,),
        )
        letters = [_dead_letter(row) for row in rows]
        for letter in letters:
            self._one_fewer(letter.recipient)
        return letters

    def count_refusal(self, code: str) -> None:
        self._db.execute(
            "INSERT INTO refusals VALUES (?, 1) ON CONFLICT DO UPDATE SET count = count + 1",
            (code,),
        )

    def refusals(self) -> dict[str, int]:
        return dict(self._db.execute("SELECT code, count FROM refusals ORDER BY code"))

    def dead_letter_count(self) -> int:
        return int(self._db.execute("SELECT COUNT(*) FROM mail WHERE state = 'dead'").fetchone()[0])

    def dead_letters(self, most: int = 20) -> list[DeadLetter]:
        rows = self._db.execute(
            "SELECT signer, recipient, type, thread, reason FROM mail"
            " WHERE state = 'dead' ORDER BY seq DESC LIMIT ?",
            (most,),
        )
        return [_dead_letter(row) for row in rows]

    def _one_fewer(self, recipient: str) -> None:
        self.waiting[recipient] -= 1
        if not self.waiting[recipient]:
            del self.waiting[recipient]


def _dead_letter(row: tuple[object, ...]) -> DeadLetter:
    return DeadLetter.model_validate(dict(zip(DeadLetter.model_fields, row, strict=True)))
