"""Exact amounts. They are `Decimal` in code, whole micro-dollars in SQLite, numbers in JSON."""

from decimal import ROUND_CEILING, Decimal
from typing import Annotated

from pydantic import AfterValidator, Field, PlainSerializer

MICRO = Decimal("0.000001")
_MOST = 10**9 - MICRO


def _to_six_places(amount: Decimal) -> Decimal:
    return amount.quantize(MICRO)


# Six places and fifteen digits in all, which a JSON number carries without loss.
Amount = Annotated[
    Decimal,
    Field(ge=-_MOST, le=_MOST),
    AfterValidator(_to_six_places),
    PlainSerializer(float, return_type=float, when_used="json"),
]
Share = Annotated[Amount, Field(ge=0, le=1)]
"""A price per dollar of payout, or a probability."""


def to_micro_usd(usd: Decimal) -> int:
    """Convert to micro-dollars, rounding up so that tiny costs never add up to nothing."""
    return int((usd / MICRO).to_integral_value(ROUND_CEILING))


def from_micro_usd(micro_usd: int) -> Decimal:
    return micro_usd * MICRO


def dollars(usd: Decimal) -> str:
    """Format dollars with cents, or with as many places as a tiny amount needs to show."""
    places = next((places for places in (2, 4) if usd == round(usd, places)), None)
    return f"${usd:,.{places or (4 if usd >= Decimal('0.001') else 6)}f}"


def in_cents(price: Decimal) -> str:
    return f"{price * 100:.1f}¢"
