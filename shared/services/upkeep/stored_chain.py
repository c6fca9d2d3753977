"""What a store has kept, read without migrating it, so that any release's can be compared."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from shared.protocol.chain import NO_PREVIOUS, link, sha256
from shared.services.upkeep.damage import damaged, opened, require_sound

_KEPT_FOR_EVER = {"duels": "duels", "model_calls": "model calls", "collider_throws": "throws"}
_KEY_BYTES = 32


class ChainLink(NamedTuple):
    """An entry's place in the chain, as the bookkeeper signed it."""

    seq: int
    signed: bytes
    signature: bytes
    hash: str


def hashes(database: Path) -> list[str]:
    return [hash for (hash,) in _rows(database, "record", "hash", "ORDER BY seq")]


def entries_lost(earlier: Path, later: Path) -> int:
    """Count the entries of the first store's record that the second one's lacks."""
    return len(set(hashes(earlier)) - set(hashes(later)))


def losses(earlier: Path, later: Path) -> list[str]:
    """Describe what the first store holds and the second lacks."""
    lost = {"record entries": entries_lost(earlier, later)}
    for table, noun in _KEPT_FOR_EVER.items():
        lost[noun] = _count(earlier, table) - _count(later, table)
    return [f"{count} {noun}" for noun, count in lost.items() if count > 0]


def links(database: Path, *, only_last: bool = False) -> Iterator[ChainLink]:
    previous = "(SELECT hash FROM record AS before WHERE before.seq = record.seq - 1)"
    columns = f"seq, {previous}, type, sealed, signature, hash"
    order = "ORDER BY seq DESC LIMIT 1" if only_last else "ORDER BY seq"
    for seq, before, type, sealed, signature, hash in _rows(database, "record", columns, order):
        yield ChainLink(
            seq, link(seq, before or NO_PREVIOUS, type, sha256(sealed)), signature, hash
        )


def authors(database: Path) -> set[bytes]:
    """Return every key that has signed an entry, a turn or a verdict."""
    key = f"DISTINCT substr(sealed, 1, {_KEY_BYTES})"
    return {each for table in ("record", "signed_steps") for (each,) in _rows(database, table, key)}


def require_whole(database: Path) -> None:
    """Refuse a store whose pages are damaged, or whose record does not match its hashes."""
    require_sound(database)
    for each in links(database):
        if sha256(each.signed) != each.hash:
            raise damaged(database, f"entry {each.seq} of the record does not match its hash")


def _count(database: Path, table: str) -> int:
    # Old practice throws are pruned, but their numbers are never used again.
    how_many = "MAX(seq)" if table == "collider_throws" else "COUNT(*)"
    return sum(count or 0 for (count,) in _rows(database, table, how_many))


def _rows(database: Path, table: str, columns: str, rest: str = "") -> Iterator[Any]:
    """Yield a table's rows, or nothing if the file or the table is missing."""
    if database.exists():
        with opened(database) as db:
            if db.execute("SELECT 1 FROM sqlite_master WHERE name = ?", [table]).fetchone():
                yield from db.execute(f"SELECT {columns} FROM {table} {rest}")
