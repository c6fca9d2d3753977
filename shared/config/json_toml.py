"""Reading the small JSON and TOML files that people write by hand."""

import json
import tomllib
from collections.abc import Iterable
from decimal import Decimal
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from mesh.errors import MeshError

MAX_FILE_BYTES = 1_000_000
WORKBOOK_MARK = "PK\x03\x04"
"""How an .xlsx, .ods or .numbers file begins."""
_OLD_WORKBOOK_MARK = b"\xd0\xcf\x11\xe0"
SAVE_AS_CSV = "is a workbook or an archive, not text. Save a spreadsheet as CSV (UTF-8)."


def read_text(path: Path, most_bytes: int = MAX_FILE_BYTES) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(most_bytes + 1)
        if content.startswith((WORKBOOK_MARK.encode(), _OLD_WORKBOOK_MARK)):
            raise MeshError(f"{path} {SAVE_AS_CSV}")
        if len(content) > most_bytes:
            raise MeshError(f"{path} is larger than the limit of {most_bytes:,} bytes.")
        return content.decode("utf-8-sig")
    except OSError as error:
        raise MeshError(f"Cannot read {path}: {error.strerror}.") from None
    except UnicodeDecodeError:
        raise MeshError(f"{path} is not UTF-8 text; save it again as UTF-8.") from None


def read_document(path: Path) -> dict[str, Any]:
    """Parse a `.toml` file as TOML and any other as JSON. Decimals stay exact."""
    is_toml = path.suffix.lower() == ".toml"
    text = read_text(path)
    try:
        if is_toml:
            document = tomllib.loads(text, parse_float=Decimal)
        else:
            document = json.loads(text, parse_float=Decimal, object_pairs_hook=_without_repeats)
    except RecursionError:
        raise MeshError(f"{path} is nested too deeply.") from None
    except ValueError as error:
        raise MeshError(f"{path} is not valid {'TOML' if is_toml else 'JSON'}: {error}.") from None
    if not isinstance(document, dict):
        raise MeshError(f"{path} must hold one JSON object.")
    return document


def fold_keys(table: dict[str, Any]) -> dict[str, Any]:
    """Make `Close Date`, `close-date` and `close_date` one key. Raises `ValueError` on a clash."""
    return _without_repeats(
        ("_".join(key.lower().replace("-", " ").split()), value) for key, value in table.items()
    )


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.6) -> str | None:
    by_folded = {choice.casefold(): choice for choice in choices}
    matches = get_close_matches(word.casefold(), by_folded, n=1, cutoff=cutoff)
    return by_folded[matches[0]] if matches else None


def _without_repeats(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    table: dict[str, Any] = {}
    for key, value in pairs:
        if key in table:
            raise ValueError(f"{key} is given twice")
        table[key] = value
    return table
