"""What must hold before the record is exported, so that no good file gives way to a worse one."""

import csv
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from mesh.errors import MeshError
from mesh.roster import Roster
from shared.config.home import Home
from shared.protocol.chain import link, sha256
from shared.services.upkeep import history
from shared.services.upkeep.keys import Keys

_SIGNED_START, _SHEET_START = b'{"format":"oddsmesh-record"', b"seq,type,mode,"


def require_exportable(home: Home, database: Path, path: Path, *, is_signed: bool) -> Roster:
    """The record is whole, these are its keys, and it continues any export that is at `path`."""
    history.require_whole(database)
    roster = Keys(home, database).enrol(is_thorough=True)
    _require_replaceable(path, database, is_signed=is_signed)
    return roster


def _require_replaceable(path: Path, database: Path, *, is_signed: bool) -> None:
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
        lost = len(set(read(file)) - set(history.hashes(database)))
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
