"""Which market a link names. Only an id is taken from it; the link itself is never fetched."""

import re
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote, urlsplit

from mesh.errors import MeshError
from mesh.text import one_line
from shared.config.venues import VENUES
from shared.markets.market import BAD_MARKET

_LANGUAGE = re.compile(r"[a-z]{2}([-_][a-z]{2,4})?", re.IGNORECASE)


@dataclass(frozen=True)
class MarketLink:
    host: str
    path: list[str]
    query: list[tuple[str, str]]
    fragment: str

    @property
    def venue(self) -> str | None:
        return _SITES.get(self.host)

    @property
    def route(self) -> list[str]:
        """The path without a leading language, such as `es` or `zh-CN`."""
        return self.path[1:] if self.path and _LANGUAGE.fullmatch(self.path[0]) else self.path

    def values(self, *names: str) -> list[str]:
        return [value for name, value in self.query if name.lower() in names]


_SITES = {site: name for name, each in VENUES.items() for site in each.sites}
_SUBDOMAIN = r"(?:www\.|m\.|embed\.)?"
_CJK = r"\u3000-\u9fff\uac00-\ud7af\uff00-\uffef"
"""Chinese, Japanese and Korean characters, which may follow a link with no space."""
_HOSTS = "|".join(map(re.escape, _SITES))
_IN_TEXT = re.compile(
    rf"(?<![\w./=@-])(?:https?://)?{_SUBDOMAIN}(?:{_HOSTS})/[^\s<>\"\]{_CJK}]*",
    re.IGNORECASE | re.ASCII,
)
_BROKEN = re.compile(
    r".\s+(?:[/-]\w|[?&]?\w+=\w)|[/=-]\s+[\w-]+(?:[/?]\S+)?\s*\Z",
    re.ASCII,
)
"""Matches from a link's last character if what follows is more of the link, not a remark."""
_CLOSING_MARKS = ".,;:!?)'*`\N{RIGHT DOUBLE QUOTATION MARK}\N{RIGHT SINGLE QUOTATION MARK}"


def link_in(text: str) -> str | None:
    """Return the text if it is a link, or else the venue's link that it contains, if any."""
    found = list(_IN_TEXT.finditer(text))
    is_one_word = len(text.split()) == 1
    if not found:
        return text if is_one_word and ("://" in text or _site(text) in _SITES) else None
    if _BROKEN.match(text, found[-1].end() - 1):
        # Its first half could name another market, such as the event around the one meant.
        raise MeshError("That link has a space or a line break in it; join it up.", BAD_MARKET)
    return only_one([each[0].rstrip(_CLOSING_MARKS) for each in found])


def read_link(text: str) -> MarketLink:
    try:
        parts = urlsplit(text if "://" in text else f"https://{text}")
        host = _site(parts.hostname or "")
    except ValueError:
        raise MeshError("That link is malformed.", BAD_MARKET) from None
    path = [unquote(segment) for segment in parts.path.split("/") if segment]
    return MarketLink(host, path, parse_qsl(parts.query.replace("&amp;", "&")), parts.fragment)


def _site(host: str) -> str:
    return re.sub(f"^{_SUBDOMAIN}", "", host.lower())


def only_one(named: list[str]) -> str | None:
    """Return the market that is named, if any. Two different ones are refused."""
    different = list(dict.fromkeys(named))
    if len(different) > 1:
        first, second = (one_line(each.removeprefix("slug/"), 120) for each in different[:2])
        raise MeshError(f"That names both {first} and {second}; give one market.", BAD_MARKET)
    return next(iter(different), None)
