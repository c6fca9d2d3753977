"""Exporting the record, and checking anybody's export."""

import re
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from mesh.errors import MeshError
from mesh.files import atomic_write
from mesh.identity import Identity, fingerprint
from shared.config.home import Home
from shared.names import BOOKKEEPER
from shared.record.embedded_export import extracted_export, is_page
from shared.record.export import export, export_csv
from shared.record.page import check_text, write_page
from shared.record.timestamps import trusted_roots
from shared.record.verify import Verified, verified, verify
from shared.services.upkeep.exports import Form, require_exportable
from shared.store.database import Database


@dataclass(frozen=True)
class Exported:
    entries: int
    fingerprint: str | None = None
    head: str | None = None
    """Both are None for a spreadsheet, which is not signed."""


async def export_record(
    home: Home, store: Path, path: Path, form: Form, *, practice: bool = False
) -> Exported:
    roster = require_exportable(home, store, path, form)
    keeper = Identity.load(home.keys, BOOKKEEPER)
    async with Database.open(store) as database, database.reading() as tx:
        with atomic_write(path) as draft, tempfile.TemporaryDirectory() as folder:
            if form == "csv":
                # Without the mark, Excel reads UTF-8 as the local code page.
                with draft.open("w", encoding="utf-8-sig", newline="") as sheet:
                    return Exported(await export_csv(tx, sheet, practice=practice))
            signed = Path(folder) / "record.jsonl" if form == "html" else draft
            with signed.open("wb") as file:
                trailer = await export(tx, file, keeper, roster, practice=practice)
            if form == "html":
                # With none of the owner's own roots, so that it says what a reader will find.
                with draft.open("wb") as file, verified(signed) as (found, entries):
                    write_page(file, found, entries, signed)
    return Exported(trailer.entries, fingerprint(keeper.public_key), trailer.head)


def verify_export(
    path: Path,
    *,
    key: str | None = None,
    head: str | None = None,
    extends: Path | None = None,
    roots: Sequence[Path] = (),
) -> Verified:
    """Verify an export or a shared page. `roots` are PEM files to trust as well."""
    if head is not None and not re.fullmatch(r"[0-9a-f]{64}", head := head.strip().lower()):
        raise MeshError("A head is 64 hex digits, as `export` and `verify` print it.")
    trusted, earlier = trusted_roots(roots), None
    if extends is not None:
        try:
            with extracted_export(extends) as signed:
                earlier = verify(signed)
        except MeshError as error:
            raise MeshError(f"The earlier export, {extends}, fails. {error}") from None
    with extracted_export(path) as signed:
        found = _verify_page(path, signed, key) if is_page(path) else None
        if found is None or roots:
            is_checked = found.is_page_text_checked if found else None
            found = verify(signed, key, trusted)
            found.is_page_text_checked = is_checked
    if earlier is not None:
        _require_extension(found, earlier, is_key_known=key is not None)
    if head is not None and head not in found.hashes:
        raise MeshError(
            f"None of its {found.entries} entries has the head expected. "
            "It is older than that head, or its record has forked."
        )
    return found


def _verify_page(page: Path, signed: Path, key: str | None) -> Verified:
    """Verify a page with none of the reader's own roots, as it was written with none."""
    with verified(signed, key) as (found, entries):
        found.is_page_text_checked = check_text(page, found, entries)
    return found


def _require_extension(found: Verified, earlier: Verified, *, is_key_known: bool) -> None:
    # Anybody can sign another's entries again and go on from them.
    if found.fingerprint != earlier.fingerprint and not is_key_known:
        raise MeshError(
            f"It is signed by the key {found.fingerprint}, and the earlier export by "
            f"{earlier.fingerprint}. If the key has changed, give the new one as --expect-key."
        )
    pairs = zip(found.hashes, earlier.hashes, strict=False)
    if fork := next((seq for seq, (new, old) in enumerate(pairs) if new != old), None):
        raise MeshError(
            f"The record has forked at entry {fork}: it drops the last "
            f"{earlier.entries - fork + 1} of the earlier export's {earlier.entries} entries."
        )
    if found.entries < earlier.entries:
        raise MeshError(
            f"It ends at entry {found.entries}, and the earlier export goes on to "
            f"{earlier.entries}. It has lost entries, or the two files are the wrong way round."
        )
