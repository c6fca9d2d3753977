"""How each type of hole splits a stake, in parts per million."""

from collections.abc import Mapping
from decimal import Decimal
from typing import Any, Literal, NamedTuple

PPM = 1_000_000
WIN = 3

Policy = Literal["Refund", "BiggestLoser", "BiggestBalls", "MostPlayed"]


class HoleRule(NamedTuple):
    name: str
    returned: int
    losers: int
    prize: int
    fee: int
    creator_fee: int


Rules = Mapping[int, HoleRule]

STANDARD_RULES: Rules = {
    1: HoleRule("DRAW", PPM, 0, 0, 0, 0),
    2: HoleRule("-100%", 0, 990_000, 0, 10_000, 0),
    3: HoleRule("WIN", PPM, 0, 0, 0, 0),
    4: HoleRule("-50%", 500_000, 495_000, 0, 5_000, 0),
    5: HoleRule("-1%", 990_000, 0, 0, 5_000, 5_000),
    6: HoleRule("T=1%", 990_000, 0, 10_000, 0, 0),
    7: HoleRule("T=2%", 980_000, 0, 20_000, 0, 0),
    8: HoleRule("T=5%", 950_000, 0, 50_000, 0, 0),
    9: HoleRule("T=10%", 900_000, 0, 100_000, 0, 0),
}
STANDARD_HOLES = {type: rule.name for type, rule in STANDARD_RULES.items()}

_FIELDS = {
    "return_ppm": "return_pct",
    "losers_ppm": "losers_pct",
    "prize_ppm": "prize_pct",
    "collider_fee_ppm": "fee_pct",
    "creator_fee_ppm": "creator_fee_pct",
}
_F32_SLACK = 5
"""Fractions that passed through 32-bit floats may miss the whole by this many millionths."""


def read_rule(entry: dict[str, Any]) -> HoleRule:
    """Read a rule from fractions or millionths, bare or under `rule` and `CompositeFull`."""
    fields = entry.get("rule", entry)
    fields = fields.get("CompositeFull", fields)
    parts = [
        int(fields[ppm]) if ppm in fields else round(Decimal(str(fields.get(fraction, 0))) * PPM)
        for ppm, fraction in _FIELDS.items()
    ]
    if min(parts) < 0 or abs(sum(parts) - PPM) > _F32_SLACK:
        raise ValueError("a payout rule's parts do not add up to the whole stake")
    parts[parts.index(max(parts))] += PPM - sum(parts)
    return HoleRule(str(fields.get("name") or entry.get("name") or ""), *parts)


def write_rule(rule: HoleRule) -> dict[str, Any]:
    parts = {name: part / PPM for name, part in zip(_FIELDS.values(), rule[1:], strict=True)}
    return {"CompositeFull": parts | {"name": rule.name}}


def map_rules(tournament: Any) -> Rules:
    """Return the standard rules, with those that a map adds or replaces."""
    try:
        entries = tournament.get("payout_rules") or [] if tournament else []
        return {**STANDARD_RULES, **{int(entry["id"]): read_rule(entry) for entry in entries}}
    except (AttributeError, KeyError, TypeError, ArithmeticError):
        raise ValueError("the map's payout rules cannot be read") from None
