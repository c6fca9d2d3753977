"""Making outside text safe to show: no secrets, and nothing that a terminal would obey."""

import re
import unicodedata
from collections.abc import Iterable

_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_SHORTEST_SECRET = 8


def printable(text: str) -> str:
    return _CONTROLS.sub("\N{REPLACEMENT CHARACTER}", text.replace("\r\n", "\n"))


def one_line(text: str, most: int | None = None) -> str:
    line = printable(" ".join(unicodedata.normalize("NFC", text).split()))
    return line if most is None or len(line) <= most else line[: most - 1] + "…"


def quoted(title: str) -> str:
    """Return a title in quotes, on one line and cut to fit in a sentence."""
    return f'"{one_line(title, 120)}"'


def counted(count: int, noun: str, plural: str | None = None) -> str:
    """Return a count with its noun, such as "1 entry" or "1,200 entries"."""
    return f"{count:,} {noun if count == 1 else plural or f'{noun}s'}"


class Redactor:
    def __init__(self, secrets: Iterable[str] = ()) -> None:
        # A shorter value is a placeholder, such as "none", and masking it would garble prose.
        self._secrets = sorted(
            {secret for secret in secrets if len(secret) >= _SHORTEST_SECRET}, key=len, reverse=True
        )

    def __call__(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, "[secret]")
        return text
