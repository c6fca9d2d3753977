"""Ids and amounts. The chain spells each in several ways; inside, there is one."""

import re
from decimal import Decimal
from typing import Annotated

from pydantic import BeforeValidator, PlainSerializer, WithJsonSchema

E8 = 10**8
"""USD values are integers in hundred-millionths of a dollar."""
USDC = "01" * 32
CLC = "03" * 32

_BY_SYMBOL = {"USDC": USDC, "CLC": CLC}
_HEX_ID = re.compile(r"[0-9a-f]{64}")
_DIGITS = re.compile(r"[0-9]{1,39}")


def read_id(written: object) -> str:
    """Return an id of 32 bytes, as lower-case hex with no prefix."""
    text = ""
    if isinstance(written, str):
        text = written.strip().lower().removeprefix("0x")
    elif isinstance(written, list) and all(type(b) is int and 0 <= b < 256 for b in written):
        text = bytes(written).hex()
    if not _HEX_ID.fullmatch(text):
        raise ValueError("it must be 64 hex digits")
    return text


def _read_asset(written: object) -> str:
    try:
        return _BY_SYMBOL.get(str(written).strip().upper()) or read_id(written)
    except ValueError as error:
        raise ValueError(f"{error}, or {' or '.join(_BY_SYMBOL)}") from None


def _read_units(written: object) -> int:
    text = str(written).strip()
    if not isinstance(written, str | int) or not _DIGITS.fullmatch(text) or int(text) >= 2**128:
        raise ValueError('it must be a whole number of base units, such as "11000000"')
    return int(text)


Id = Annotated[
    str, BeforeValidator(read_id), WithJsonSchema({"type": "string", "pattern": "^[0-9a-f]{64}$"})
]
AssetId = Annotated[
    str,
    BeforeValidator(_read_asset),
    WithJsonSchema({"type": "string", "pattern": "^([0-9a-f]{64}|USDC|CLC)$"}),
]
"""An asset's id or symbol, as a person may write it.

`CLC` is the beta's and the arena's; RC1's has another id.
"""
Units = Annotated[
    int,
    BeforeValidator(_read_units),
    PlainSerializer(str, when_used="json"),
    WithJsonSchema({"type": "string", "pattern": "^[0-9]{1,39}$"}),
]


def short_user(user: str) -> str:
    """Return a user's first 8 digits, skipping the 24 zeros that pad an RC1 address."""
    return user.removeprefix("0" * 24)[:8]


def id_bytes(id: str) -> list[int]:
    """Return an id as a list of bytes, the only spelling that the engine takes."""
    return list(bytes.fromhex(id))


def to_e8(usd: Decimal) -> int:
    return round(usd * E8)


def from_e8(value_e8: int) -> Decimal:
    return Decimal(value_e8) / E8
