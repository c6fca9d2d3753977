"""The signed export inside a shared page. It is the address of the page's download link."""

import base64
import binascii
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from mesh.errors import MeshError

PAGE_START = b"<!doctype html><!-- oddsmesh-record -->"
_OPENING = b'<a download="record.jsonl" href="data:application/octet-stream;base64,\n'
_CLOSING = b'">Save the signed record</a>\n'
_LONGEST_LINE = 1024 * 1024


def is_page(path: Path) -> bool:
    if not path.is_file():
        return False  # A pipe can be read only once.
    with path.open("rb") as file:
        return file.read(64).removeprefix(b"\xef\xbb\xbf").startswith(PAGE_START)


def embed_export(export: Path, page: IO[bytes]) -> None:
    page.write(b"\n" + _OPENING)
    with export.open("rb") as file:
        base64.encode(file, page)
    page.write(_CLOSING)


@contextmanager
def extracted_export(path: Path) -> Iterator[Path]:
    """Yield the export that is inside a page, or any other file as it is."""
    if not is_page(path):
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        with (export := Path(folder) / "record.jsonl").open("wb") as file:
            _decode(path, file)
        yield export


def _decode(page: Path, export: IO[bytes]) -> None:
    with page.open("rb") as file:
        lines = (line.strip() for line in iter(lambda: file.readline(_LONGEST_LINE), b""))
        if _OPENING.strip() not in lines:
            raise MeshError(f"{page} is cut off, or its signed record was removed.")
        for line in lines:
            if line == _CLOSING.strip():
                return
            try:
                export.write(base64.b64decode(line, validate=True))
            except binascii.Error:
                break
    raise MeshError(f"The signed record in {page} is damaged or cut off.")
