"""Which market a link names. Only an id is taken from it; the link itself is never fetched."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from urllib.parse import parse_qsl, unquote, urlsplit

from mesh.errors import MeshError
from mesh.text import one_line
from shared.markets.market import BAD_MARKET

_LANGUAGE = re.compile(r"[a-z]{2}([-_][a-z]{2,4})?", re.IGNORECASE)
_MANIFOLD_SECTIONS = ("browse", "dashboard", "group", "leagues", "news", "post", "topic")


@dataclass(frozen=True)
class MarketLink:
    host: str
    path: list[str]
    query: list[tuple[str, str]]
    fragment: str

    @property
    def route(self) -> list[str]:
        """The path without a leading language, such as `es` or `zh-CN`."""
        return self.path[1:] if self.path and _LANGUAGE.fullmatch(self.path[0]) else self.path

    def values(self, *names: str) -> list[str]:
        return [value for name, value in self.query if name.lower() in names]


def _polymarket(link: MarketLink) -> str | None:
    markets, event = link.values("marketslug", "market"), None
    match link.route:
        case ["event", _, market] | ["market", market]:
            markets.append(market)
        case ["event", slug] | ["sports" | "esports", _, *_, slug]:
            event = f"event/slug/{slug}"
    # Spelt as slugs, since one made of digits would be taken for another market's id.
    return (
        _only([market if market.startswith("0x") else f"slug/{market}" for market in markets])
        or event
    )


def _kalshi(link: MarketLink) -> str | None:
    if market := _only([each.upper() for each in link.values("op_market_ticker", "marketticker")]):
        return market
    match link.route:
        case ["markets", series, *rest]:
            # Second comes either a ticker or a slug, which is only decoration.
            stem = re.escape(series.upper().removeprefix("KX"))
            is_ticker = re.compile(rf"KX{stem}-|{stem}-\d", re.IGNORECASE).match
            named = [series, *filter(is_ticker, rest[:1]), *rest[1:]]
            return link.fragment if is_ticker(link.fragment) else named[-1]
        case ["markets_by_ticker" | "market" | "events" | "event", *_, ticker]:
            return ticker
    return None


def _manifold(link: MarketLink) -> str | None:
    """The user's name plays no part in finding the market. An answer's id may follow the slug."""
    match link.path[1:] if link.path[:1] == ["embed"] else link.path:
        case [user, slug, *answer] if user not in _MANIFOLD_SECTIONS and len(answer) <= 1:
            return "/".join([slug, *answer])
    return None


def _delphi(link: MarketLink) -> str | None:
    match link.route:
        case ["market" | "markets", id, *_]:
            return id
    return None


_SITES: dict[str, tuple[str, Callable[[MarketLink], str | None]]] = {
    "polymarket.com": ("polymarket", _polymarket),
    "kalshi.com": ("kalshi", _kalshi),
    "manifold.markets": ("manifold", _manifold),
    "app.delphi.fyi": ("delphi", _delphi),
    "testnet.delphi.fyi": ("delphi", _delphi),
}
_SUBDOMAIN = r"(?:www\.|m\.|embed\.)?"
_CJK = r"\u3000-\u9fff\uac00-\ud7af\uff00-\uffef"
"""Such text runs on from a link with no space."""
_HOSTS = "|".join(map(re.escape, _SITES))
_IN_TEXT = re.compile(
    rf"(?<![\w./=@-])(?:https?://)?{_SUBDOMAIN}(?:{_HOSTS})/[^\s<>\"\]{_CJK}]*",
    re.IGNORECASE | re.ASCII,
)
_BROKEN = re.compile(
    r".\s+(?:[/-]\w|[?&]?\w+=\w)|[/=-]\s+[\w-]+(?:[/?]\S+)?\s*\Z",
    re.ASCII,
)
"""From a link's last character: what follows it is the rest of a link, and not a remark."""
_CLOSING_MARKS = ".,;:!?)'*`\N{RIGHT DOUBLE QUOTATION MARK}\N{RIGHT SINGLE QUOTATION MARK}"


def link_in(text: str) -> str | None:
    """A link alone, or a venue's link in the brackets or the sentence that it was shared in."""
    found = list(_IN_TEXT.finditer(text))
    is_one_word = len(text.split()) == 1
    if not found:
        return text if is_one_word and ("://" in text or _site(text) in _SITES) else None
    if _BROKEN.match(text, found[-1].end() - 1):
        # Its first half could name another market, such as the event around the one meant.
        raise MeshError("That link has a space or a line break in it; join it up.", BAD_MARKET)
    return _only([each[0].rstrip(_CLOSING_MARKS) for each in found])


def read_link(text: str) -> MarketLink:
    try:
        parts = urlsplit(text if "://" in text else f"https://{text}")
        host = _site(parts.hostname or "")
    except ValueError:
        raise MeshError("That link is malformed.", BAD_MARKET) from None
    path = [unquote(segment) for segment in parts.path.split("/") if segment]
    return MarketLink(host, path, parse_qsl(parts.query.replace("&amp;", "&")), parts.fragment)


def market_in(link: MarketLink) -> tuple[str, str] | None:
    """The venue and the id, or None if the site is not a venue's."""
    if link.host not in _SITES:
        return None
    venue, id_in = _SITES[link.host]
    if id := id_in(link):
        return venue, id
    raise MeshError("That link leads to no single market; copy a market's own.", BAD_MARKET)


def _site(host: str) -> str:
    return re.sub(f"^{_SUBDOMAIN}", "", host.lower())


def _only(named: list[str]) -> str | None:
    different = list(dict.fromkeys(named))
    if len(different) > 1:
        first, second = (one_line(each.removeprefix("slug/"), 120) for each in different[:2])
        raise MeshError(f"That names both {first} and {second}; give one market.", BAD_MARKET)
    return next(iter(different), None)
