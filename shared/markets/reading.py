"""Turning what a venue sends into markets."""

import json
from collections.abc import Callable, Iterable
from typing import Annotated, Any, TypeVar

from pydantic import BeforeValidator, ValidationError

from mesh.errors import MeshError, explain
from shared.json_service import SERVICE_FAILED
from shared.markets.market import BAD_MARKET, Listing, Market

T = TypeVar("T")


def _unwrap(value: object) -> object:
    return json.loads(value) if isinstance(value, str) and value else value or []


Listed = Annotated[list[T], BeforeValidator(_unwrap)]
"""A list that may arrive as JSON inside a string, or as null."""
Blankable = Annotated[T | None, BeforeValidator(lambda value: None if value == "" else value)]


def read_market(venue: str, convert: Callable[[Any], T], raw: Any) -> T:
    try:
        return convert(raw)
    except ValidationError as error:
        raise MeshError(
            f"{venue} sent a market that cannot be read ({explain(error)}).", BAD_MARKET
        ) from None


def read_listing(venue: str, convert: Callable[[Any], Market], rows: Iterable[Any]) -> Listing:
    listing = Listing()
    for row in rows:
        try:
            market = read_market(venue, convert, row)
        except MeshError as error:
            listing.skipped.append(str(error))
        else:
            if market.status == "open":
                listing.markets.append(market)
    return listing


def rows_of(venue: str, page: Any) -> list[Any]:
    rows = page.get("markets") or [] if isinstance(page, dict) else page
    if not isinstance(rows, list):
        raise MeshError(f"{venue} did not answer with a list of markets.", SERVICE_FAILED)
    return rows
