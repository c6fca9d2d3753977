"""The signed export inside a shared page. It is the address of the page's download link."""

import base64
import binascii
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import dropwhile, takewhile
from pathlib import Path
from typing import IO

from mesh.errors import MeshError

PAGE_START = b"<!doctype html><!-- oddsmesh-record -->"
SAVED_AS = "record.jsonl"
_OPENING = f'<a download="{SAVED_AS}" href="data:application/octet-stream;base64,\n'.encode()
_CLOSING = b'">Save the signed record</a>\n'
_MARK = b"\xef\xbb\xbf"
_LONGEST_LINE = 1024 * 1024


def is_page(path: Path) -> bool:
    if not path.is_file():
        return False  # A pipe can be read only once.
    with path.open("rb") as file:
        return file.read(64).removeprefix(_MARK).startswith(PAGE_START)


def embed_export(export: Path | None, page: IO[bytes]) -> None:
    page.write(b"\n" + _OPENING)
    if export:
        with export.open("rb") as file:
            base64.encode(file, page)
    page.write(_CLOSING)


def text_lines(page: IO[bytes]) -> Iterator[bytes]:
    """Yield a page's lines but for its export's, without the marks and spaces that mail adds."""
    lines = filter(None, (line.removeprefix(_MARK) for line in _lines(page)))
    yield from takewhile(_OPENING.strip().__ne__, lines)
    yield from dropwhile(_CLOSING.strip().__ne__, lines)


def _lines(page: IO[bytes]) -> Iterator[bytes]:
    return (line.strip() for line in iter(lambda: page.readline(_LONGEST_LINE), b""))


@contextmanager
def extracted_export(path: Path) -> Iterator[Path]:
    """Yield the export that is inside a page, or any other file as it is."""
    if not is_page(path):
        yield path
        return
    with tempfile.TemporaryDirectory() as folder:
        with (export := Path(folder) / SAVED_AS).open("wb") as file:
            _decode(path, file)
        yield export


def _decode(page: Path, export: IO[bytes]) -> None:
    with page.open("rb") as file:
        lines = _lines(file)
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
