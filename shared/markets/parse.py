"""Turning what a venue sends into markets."""

import json
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, Field, ValidationError, WrapValidator

from mesh.errors import MeshError, explain
from mesh.text import one_line
from shared.json_service import SERVICE_FAILED
from shared.markets.market import BAD_MARKET

T = TypeVar("T")

_MOST_CHOICES = 12


def _unwrap(value: object) -> object:
    return json.loads(value) if isinstance(value, str) and value else value or []


def _or_none(value: object, validate: Callable[[object], object]) -> object:
    try:
        return validate(value)
    except ValidationError:
        return None


Listed = Annotated[list[T], BeforeValidator(_unwrap)]
"""A list that may arrive as JSON inside a string, or as null."""
Blankable = Annotated[T | None, BeforeValidator(lambda value: None if value == "" else value)]
IfReadable = Annotated[T | None, WrapValidator(_or_none)]
"""A field that becomes None if it is invalid, since it is not worth losing the market over."""
Price = Annotated[Decimal, Field(ge=0, le=1)]
Size = Annotated[Decimal, Field(ge=0, lt=10**12)]


def read_market(venue: str, convert: Callable[[Any], T], raw: Any) -> T:
    try:
        return convert(raw)
    except ValidationError as error:
        raise MeshError(
            f"{venue} sent a market that cannot be read ({explain(error)}).", BAD_MARKET
        ) from None


def field_of(row: Any, name: str) -> Any:
    return row.get(name) if isinstance(row, dict) else None


def rows_of(venue: str, page: Any, field: str = "markets") -> list[Any]:
    rows = page.get(field) or [] if isinstance(page, dict) else page
    if not isinstance(rows, list):
        raise MeshError(f"{venue} did not answer with a list of {field}.", SERVICE_FAILED)
    return rows


def mentions(text: str, *fields: object) -> bool:
    """Return whether every word of a search is somewhere in the fields."""
    searched = one_line(" ".join(str(field) for field in fields if field)).casefold()
    return all(word in searched for word in text.casefold().split())


def pick_one(title: str, labels: Mapping[str, object]) -> MeshError:
    """Return the refusal of a name that stands for several open events, given by id."""
    choices = ", ".join(
        one_line(f"{ref} ({label})" if label else ref, 200)
        for ref, label in list(labels.items())[:_MOST_CHOICES]
    )
    return MeshError(
        f'"{one_line(title, 200)}" has {len(labels)} open events; pick one, such as {choices}.',
        BAD_MARKET,
    )
