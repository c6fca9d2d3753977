"""What a store has kept, read without migrating it, so that any release's can be compared."""

import csv
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from mesh.errors import MeshError
from shared.protocol.chain import NO_PREVIOUS, link, sha256
from shared.services.upkeep.damage import damaged, opened, require_sound

_KEPT_FOR_EVER = {"duels": "duels", "model_calls": "model calls", "collider_throws": "throws"}
_SIGNED_START, _SHEET_START = b'{"format":"oddsmesh-record"', b"seq,type,mode,"
_KEY_BYTES = 32


class Link(NamedTuple):
    signed: bytes
    signature: bytes


def hashes(database: Path) -> list[str]:
    return [hash for (hash,) in _rows(database, "record", "hash", "ORDER BY seq")]


def entries_lost(earlier: Path, later: Path) -> int:
    """How many entries of the first store's record the second one's lacks."""
    return len(set(hashes(earlier)) - set(hashes(later)))


def losses(earlier: Path, later: Path) -> list[str]:
    """What the first store holds and the second lacks, in words."""
    lost = {"record entries": entries_lost(earlier, later)}
    for table, noun in _KEPT_FOR_EVER.items():
        lost[noun] = _count(earlier, table) - _count(later, table)
    return [f"{count} {noun}" for noun, count in lost.items() if count > 0]


def last_link(database: Path) -> Link | None:
    columns = "seq, type, sealed, signature, hash"
    if not (rows := list(_rows(database, "record", columns, "ORDER BY seq DESC LIMIT 2"))):
        return None
    seq, type, sealed, signature, _ = rows[0]
    previous = rows[1][-1] if len(rows) > 1 else NO_PREVIOUS
    return Link(link(seq, previous, type, sha256(sealed)), signature)


def authors(database: Path) -> set[bytes]:
    """Every key that has signed an entry, a turn or a verdict."""
    key = f"DISTINCT substr(sealed, 1, {_KEY_BYTES})"
    return {each for table in ("record", "signed_steps") for (each,) in _rows(database, table, key)}


def require_whole(database: Path) -> None:
    """SQLite checks its pages' structure. Only the chain shows a change to what they hold."""
    require_sound(database)
    previous = NO_PREVIOUS
    for seq, type, sealed, hash in _rows(
        database, "record", "seq, type, sealed, hash", "ORDER BY seq"
    ):
        if sha256(link(seq, previous, type, sha256(sealed))) != hash:
            raise damaged(database, f"entry {seq} of the record does not match its hash")
        previous = hash


def require_replaceable_export(path: Path, database: Path, *, is_signed: bool) -> None:
    """An export may only take the place of an earlier one that it continues."""
    if not path.exists() or not path.stat().st_size:
        return
    with path.open("rb") as file:
        start = file.read(64).removeprefix(b"\xef\xbb\xbf")
        if not start.startswith((_SIGNED_START, _SHEET_START)):
            raise MeshError(f"{path} exists and is not an earlier export; choose another name.")
        if start.startswith(_SIGNED_START) and not is_signed:
            raise MeshError(f"{path} is a signed export, and this is not; choose another name.")
        file.seek(0)
        read = _signed_hashes if start.startswith(_SIGNED_START) else _sheet_hashes
        lost = len(set(read(file)) - set(hashes(database)))
    if lost:
        raise MeshError(
            f"{path} holds {lost} entries that {database} lacks, so it was kept. "
            "Restore a backup that has them, or choose another name."
        )


def _signed_hashes(lines: Iterator[bytes]) -> Iterator[str]:
    for line in lines:
        # The header and the trailer are no entries, and a line that is cut off is lost already.
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            entry = json.loads(line)
            yield sha256(
                link(entry["seq"], entry["previous"], entry["type"], entry["content_sha256"])
            )


def _sheet_hashes(lines: Iterator[bytes]) -> Iterator[str]:
    for row in csv.DictReader(line.decode("utf-8-sig", "replace") for line in lines):
        if row.get("hash"):
            yield row["hash"]


def _count(database: Path, table: str) -> int:
    return sum(count for (count,) in _rows(database, table, "COUNT(*)"))


def _rows(database: Path, table: str, columns: str, rest: str = "") -> Iterator[Any]:
    """Nothing, if the file or the table is not there yet."""
    if database.exists():
        with opened(database) as db:
            if db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [table]).fetchone():
                yield from db.execute(f"SELECT {columns} FROM {table} {rest}")
