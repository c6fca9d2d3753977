"""The rows of a CSV, JSON Lines or JSON file, as a backtest and an audit read them."""

import json
import re
from collections.abc import Callable, Collection, Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from mesh.errors import BAD_REQUEST, MeshError
from shared.config.csv_reader import Sheet
from shared.config.json_toml import fold_keys

Raw = tuple[str, dict[str, Any] | str]
"""Where a row is, and its fields or why it has none."""

_JSON_SUFFIXES = (".json", ".jsonl", ".ndjson")
_OPENS_AN_OBJECT = re.compile(r'\s*(\[\s*)?\{\s*"')
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)?")
_BLANKS = frozenset(("", "none", "null", "nan", "n/a"))
_YES_OR_NO = {"yes": 1, "y": 1, "true": 1, "1": 1, "no": 0, "n": 0, "false": 0, "0": 0}


def is_json(path: Path, text: str) -> bool:
    return path.suffix.lower() in _JSON_SUFFIXES or bool(_OPENS_AN_OBJECT.match(text))


def parse_json(text: str) -> Any:
    """Return the value that a text holds, or None if it is not JSON."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def json_rows(text: str) -> Iterator[Raw]:
    """Yield the objects of JSON Lines, of a JSON list, or of the one list in a JSON object."""
    document = parse_json(text)
    if isinstance(document, dict) and "\n" in text.strip():
        lists = [each for each in document.values() if isinstance(each, list)]
        document = (
            lists[0] if len(lists) == 1 and isinstance([*lists[0], 0][0], dict) else [document]
        )
    if isinstance(document, list):
        yield from ((f"item {n}", fields_of(each)) for n, each in enumerate(document, 1))
        return
    for number, line in enumerate(_LINE.finditer(text), 1):
        if line[0].strip():
            yield f"line {number}", fields_of(parse_json(line[0]))


def fields_of(parsed: Any) -> dict[str, Any] | str:
    """Return a JSON object under its folded keys, or the reason that it is not a row."""
    if not isinstance(parsed, dict):
        return "it is not a JSON object"
    try:
        return dict(zip(_folded(tuple(parsed)), parsed.values(), strict=True))
    except ValueError as error:
        return str(error)


@lru_cache(256)
def _folded(keys: tuple[str, ...]) -> tuple[str, ...]:
    return tuple(fold_keys(dict.fromkeys(keys)))


def find_sheet(
    path: Path, text: str, is_header: Callable[[list[str]], bool], read: Collection[str]
) -> Sheet | None:
    """Return a CSV's sheet, and refuse one that repeats a column that is to be read."""
    sheet = Sheet.find(text, is_header)
    if sheet and (repeated := sheet.repeated(read)):
        raise MeshError(f"{path} has two columns called {repeated}.", BAD_REQUEST)
    return sheet


def is_blank(cell: object) -> bool:
    return str(cell).strip().lower() in _BLANKS


def yes_or_no(cell: object) -> int | None:
    """Return 1 or 0 for a cell such as Yes, false or 1.0, and None for anything else."""
    written = str(cell).strip().lower().replace(",", ".")
    return _YES_OR_NO.get(written.rstrip("0").removesuffix(".") if "." in written else written)
