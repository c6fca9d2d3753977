"""Reading option values as people type them."""

import os
import re
from datetime import timedelta
from decimal import Decimal
from pathlib import Path
from typing import Annotated, TypeVar, get_args

import typer
from pydantic import BaseModel, ValidationError

from mesh.errors import MeshError, explain
from shared.config.json_toml import read_text
from shared.config.settings import DuelDepth
from shared.config.venues import VENUES
from shared.markets.venues import venue_named

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}

M = TypeVar("M", bound=BaseModel)


def build_order(shape: type[M], **values: object) -> M:
    """Build a service's order from options. One that was not given keeps its default."""
    try:
        return shape(**{name: value for name, value in values.items() if value is not None})
    except ValidationError as error:
        raise MeshError(f"That cannot be used ({explain(error, naming=_in_words)}).") from None


def _in_words(field: str) -> str:
    """Return a field's name in words, since users type `--closes-within`, not `closes_within_s`."""
    for ending, words in {"_s": ", in seconds", "_usd": ", in dollars", "_id": ""}.items():
        field = re.sub(f"{ending}$", words, field)
    return field.replace("_", " ")


def parse_chance(typed: str) -> float:
    found = re.fullmatch(r"([0-9]{1,3}(?:\.[0-9]*)?|\.[0-9]+) ?(%?)", typed.strip())
    chance = found and Decimal(found[1]) / (100 if found[2] else 1)
    if chance is None or chance > 1:
        raise typer.BadParameter("give a chance from 0 to 1, or with its sign: 0.55 or 55%")
    return float(chance)


def parse_duration(typed: str) -> timedelta:
    found = re.fullmatch(r"([0-9]{1,4}(?:\.[0-9]+)?) ?([smhdw])", typed.strip().lower())
    if not found or not float(found[1]):
        raise typer.BadParameter("give a number and a unit, such as 30m, 6h or 14d")
    return timedelta(**{_UNITS[found[2]]: float(found[1])})


def parse_dollars(typed: str | Decimal) -> Decimal:
    found = re.fullmatch(r"\$?([0-9]{1,8}(?:\.[0-9]{1,6})?|\.[0-9]{1,6})", str(typed).strip())
    if not found:
        raise typer.BadParameter("give dollars as a plain number, such as 2.50")
    return Decimal(found[1])


def _venue(typed: str) -> str:
    try:
        return venue_named(typed)
    except MeshError as error:
        raise typer.BadParameter(str(error)) from None


def read_note(typed: str) -> str:
    """Return a note's text: what was typed, or the contents of the file that it names."""
    looks_like_a_file = re.fullmatch(r"(?!\w+://)\S+\.(txt|md)", typed, re.IGNORECASE)
    # `Path.is_file` raises on words that are too long for a name.
    is_file = os.path.isfile(typed) or looks_like_a_file  # noqa: PTH113
    words = (read_text(Path(typed)) if is_file else typed).strip()
    if not words:
        raise MeshError(f"{typed} is empty." if is_file else "The note is empty.")
    if "\0" in words:
        raise MeshError(f"{typed} is not plain text; save it again as UTF-8.")
    return words


def read_notes(typed: list[str] | None) -> str | None:
    return "\n\n".join(map(read_note, typed or ())) or None


def _depth(typed: str) -> str:
    depth = typed.strip().lower()
    if depth not in get_args(DuelDepth):
        raise typer.BadParameter("choose quick, standard or deep")
    return depth


DepthOption = Annotated[
    str | None,
    typer.Option(
        "--depth",
        parser=_depth,
        metavar="DEPTH",
        help="quick, standard or deep; else MESH_DEPTH. `mesh duels depths` compares them.",
    ),
]
MineOption = Annotated[
    float | None,
    typer.Option(
        "--mine",
        parser=parse_chance,
        metavar="CHANCE",
        help="Your own chance of the bull's outcome, as 0.55 or 55%. It counts for `me`.",
    ),
]
NotesOption = Annotated[
    list[str] | None,
    typer.Option(
        "--note",
        metavar="TEXT|FILE",
        help="What you know, or a text file of it. It becomes evidence.",
    ),
]
VenuesOption = Annotated[
    list[str] | None,
    typer.Option(
        "--venue",
        parser=_venue,
        metavar="NAME",
        help=f"Ask only this one of {', '.join(VENUES)}. It may be repeated.",
    ),
]
