"""Formatting numbers for display."""

from decimal import Decimal


def percent(share: Decimal | float | None) -> str:
    if share is None:
        return "unknown"
    return f"{share:.2%}" if 0 < min(share, 1 - share) < 0.001 else f"{share:.1%}"
