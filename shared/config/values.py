"""The kinds of value that settings hold, each with its check."""

import json
import re
from datetime import time
from decimal import Decimal
from typing import Annotated

from pydantic import (
    AfterValidator,
    BeforeValidator,
    Field,
    HttpUrl,
    SecretStr,
    ValidationError,
)


def _header_safe(key: SecretStr) -> SecretStr:
    text = key.get_secret_value().strip()
    if not (text.isascii() and text.isprintable()) or " " in text:
        raise ValueError("a key has no spaces, curly quotes or line breaks; paste it again")
    return SecretStr(text)


def _web_address(text: str) -> str:
    text = text.strip()
    if not text.isprintable():
        raise ValueError("an address has no line breaks or control characters")
    try:
        HttpUrl(text)
    except ValidationError:
        raise ValueError("it must be an http:// or https:// address") from None
    return text.rstrip("/")


def host_and_port(text: str) -> str:
    found = re.fullmatch(r"(?:tcp://)?([A-Za-z0-9][A-Za-z0-9.-]{0,252}):([0-9]{1,5})", text.strip())
    if not found or not 0 < int(found[2]) < 2**16:
        raise ValueError("it must be HOST:PORT, such as 192.168.1.20:7878")
    return f"{found[1]}:{found[2]}"


def cluster_address(text: str) -> str:
    found = re.fullmatch(r"(?:tcp://|tls://)?(?:[\w.-]+|\[[0-9a-fA-F:]+\]):(\d{1,5})", text, re.A)
    if not found or not 0 < int(found[1]) < 65_536:
        raise ValueError("give a Dask scheduler's address, as tcp://HOST:PORT or tls://HOST:PORT")
    return text


def from_json(written: object) -> object:
    return json.loads(written) if isinstance(written, str) else written


def listed(written: object) -> object:
    """Split a list at commas or spaces. `off` is empty, for shells with no empty variables."""
    if not isinstance(written, str):
        return written
    if written.strip().startswith("["):
        return json.loads(written)
    return [] if written.strip().lower() == "off" else written.replace(",", " ").split()


def notify_addresses(written: object) -> object:
    """Split notification addresses at spaces, or at a comma that a scheme follows."""
    if isinstance(written, str) and not written.strip().startswith("["):
        parts = re.split(r"[\s,]*\s[\s,]*|,(?=[A-Za-z0-9]+://)", written.strip(" ,"))
        return [] if written.strip().lower() == "off" else [part for part in parts if part]
    return from_json(written)


def _notify_address(address: SecretStr) -> SecretStr:
    if not re.fullmatch(r"[A-Za-z0-9]{2,32}://\S+", address.get_secret_value()):
        raise ValueError("an address is like ntfys://ntfy.sh/TOPIC, and has no spaces")
    return address


def _time_of_day(written: object) -> object:
    """Parse a time written as `7`, `7:30` or `07:30`. `off` is None."""
    if written is None or isinstance(written, time):
        return written
    if (text := str(written).strip().lower()) == "off":
        return None
    if not (found := re.fullmatch(r"([01]?\d|2[0-3])(?::([0-5]\d)(?::00)?)?", text, re.A)):
        raise ValueError("give a time on the 24-hour clock, such as 7:30, or off")
    return time(int(found[1]), int(found[2] or 0))


NotifyAddress = Annotated[SecretStr, AfterValidator(_notify_address)]
TimeOfDay = Annotated[time | None, BeforeValidator(_time_of_day)]


def _hex_digits(count: int) -> AfterValidator:
    def check(text: str) -> str:
        digits = text.strip().lower().removeprefix("0x")
        if not re.fullmatch(f"[0-9a-f]{{{count}}}", digits):
            raise ValueError(f"it must be {count} hex digits")
        return digits

    return AfterValidator(check)


Hex20 = Annotated[str, _hex_digits(40)]
Hex32 = Annotated[str, _hex_digits(64)]
Key = Annotated[SecretStr, AfterValidator(_header_safe)]
Url = Annotated[str, AfterValidator(_web_address)]
HostPort = Annotated[str, AfterValidator(host_and_port)]
Port = Annotated[int, Field(ge=1, le=65535)]
Share = Annotated[Decimal, Field(ge=0, le=1)]
Dollars = Annotated[Decimal, Field(ge=0, le=1_000_000)]
