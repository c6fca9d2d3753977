"""What must hold before the record is exported, so that no good file gives way to a worse one."""

import csv
import json
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal

from mesh.errors import MeshError
from mesh.roster import Roster
from mesh.text import counted
from shared.config.home import Home
from shared.protocol.chain import link, sha256
from shared.record.embedded_export import PAGE_START, extracted_export
from shared.services.upkeep import stored_chain
from shared.services.upkeep.keys import Keys

Form = Literal["jsonl", "csv", "html"]

_STARTS: dict[Form, bytes] = {
    "jsonl": b'{"format":"oddsmesh-record"',
    "csv": b"seq,type,mode,",
    "html": PAGE_START,
}


def require_exportable(home: Home, database: Path, path: Path, form: Form) -> Roster:
    """Check the record, its keys and that it extends any export at `path`. Return the roster."""
    stored_chain.require_whole(database)
    roster = Keys(home, database).enrol(is_thorough=True)
    _require_replaceable(path, database, form)
    return roster


def _require_replaceable(path: Path, database: Path, form: Form) -> None:
    if not path.exists() or not path.stat().st_size:
        return
    with path.open("rb") as file:
        start = file.read(64).removeprefix(b"\xef\xbb\xbf")
    old = next((each for each in _STARTS if start.startswith(_STARTS[each])), None)
    if old is None:
        raise MeshError(f"{path} exists and is not an earlier export; choose another name.")
    if old != "csv" and form == "csv":
        raise MeshError(f"{path} is a signed export, and this is not; choose another name.")
    with extracted_export(path) as export, export.open("rb") as file:
        read = _sheet_hashes if old == "csv" else _signed_hashes
        lost = len(set(read(file)) - set(stored_chain.hashes(database)))
    if lost:
        raise MeshError(
            f"{path} holds {counted(lost, 'entry', 'entries')} that {database} lacks, "
            "so it was kept. Restore a backup that has them, or choose another name."
        )


def _signed_hashes(lines: Iterator[bytes]) -> Iterator[str]:
    for line in lines:
        # The other kinds of line are no entries, and a line that is cut off is lost already.
        with suppress(ValueError, LookupError, TypeError, RecursionError):
            entry = json.loads(line)
            yield sha256(
                link(entry["seq"], entry["previous"], entry["type"], entry["content_sha256"])
            )


def _sheet_hashes(lines: Iterator[bytes]) -> Iterator[str]:
    for row in csv.DictReader(line.decode("utf-8-sig", "replace") for line in lines):
        if row.get("hash"):
            yield row["hash"]
