"""Which links are worth a fetch by the provider or the engine."""

import re
from urllib.parse import urlsplit

from agents.researcher.odds_sites import host_of, is_blocked
from shared.specialists.research import Route

_LINK = re.compile(r"https?://[^\s<>\"')\]]{4,240}")
_HOME_PAGE = re.compile(r"/*([a-z]{2}(-[a-z]{2})?/?)?(home|index\.\w+)?/?", re.IGNORECASE)
_NEEDS_JAVASCRIPT = (
    *("x.com/", "twitter.com/", "truthsocial.com/", "instagram.com/", "facebook.com/"),
    *("tiktok.com/", "youtube.com/", "twitch.tv/", "open.spotify.com/", "charts.spotify.com/"),
    *("binance.com/en/trade", "tradingview.com/", "data.chain.link/", "dexscreener.com/"),
    *("wunderground.com/", "weather.gov/wrh/", "trends.google.com/"),
)


def links_in(text: str, route: Route) -> list[str]:
    """Return the links in a text that this route can usefully read."""
    links = dict.fromkeys(link.rstrip(".,;:") for link in _LINK.findall(text))
    return [link for link in links if is_worth_reading(link, route)]


def is_worth_reading(link: str, route: Route) -> bool:
    if not (route.can_read_pages and host_of(link)) or is_blocked(link):
        return False
    parts = urlsplit(link)
    place = f".{host_of(link)}{parts.path}".lower()
    return not (
        (_HOME_PAGE.fullmatch(parts.path) and not parts.query)
        or parts.fragment.startswith(("/", "!"))
        or any(f".{site}" in place for site in _NEEDS_JAVASCRIPT)
        # No cap on length holds for a PDF that Claude fetches.
        or (route.kind == "provider" and ".pdf" in link.lower())
    )
