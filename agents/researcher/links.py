"""Decides which links research may use: no site that quotes odds, and no unreadable page."""

import re
from urllib.parse import urlsplit

from shared.config.venues import VENUES
from shared.specialists.research import Route

BLOCKED_SITES = (
    # Venues and forecasting platforms, and sites that repeat their prices.
    *(site for venue in VENUES.values() for site in (*venue.sites, *venue.other_sites)),
    *("predictit.org", "metaculus.com", "gjopen.com", "limitless.exchange", "myriad.markets"),
    *("forecastex.com", "robinhood.com", "electionbettingodds.com"),
    # Bookmakers and exchanges.
    *("betfair.com", "smarkets.com", "draftkings.com", "fanduel.com", "betmgm.com", "bet365.com"),
    *("williamhill.com", "paddypower.com", "ladbrokes.com", "pinnacle.com", "bovada.lv"),
    # Comparisons of odds, and tips.
    *("oddschecker.com", "oddsportal.com", "oddsshark.com", "actionnetwork.com", "covers.com"),
    *("vegasinsider.com", "sportsbookreview.com", "sportsline.com", "pickswise.com", "dimers.com"),
)
_LINK = re.compile(r"https?://[^\s<>\"')\]]{4,240}")
_HOME_PAGE = re.compile(r"/*([a-z]{2}(-[a-z]{2})?/?)?(home|index\.\w+)?/?", re.IGNORECASE)
_NEEDS_JAVASCRIPT = (
    *("x.com/", "twitter.com/", "truthsocial.com/", "instagram.com/", "facebook.com/"),
    *("tiktok.com/", "youtube.com/", "twitch.tv/", "open.spotify.com/", "charts.spotify.com/"),
    *("binance.com/en/trade", "tradingview.com/", "data.chain.link/", "dexscreener.com/"),
    *("wunderground.com/", "weather.gov/wrh/", "trends.google.com/"),
)


def host_of(url: str) -> str:
    """Return a web address's host, or "" for anything else."""
    try:
        parts = urlsplit(url.strip())
    except ValueError:
        return ""
    return (parts.hostname or "").rstrip(".") if parts.scheme in ("http", "https") else ""


def is_blocked(url: str) -> bool:
    return f".{host_of(url)}".endswith(tuple(f".{site}" for site in BLOCKED_SITES))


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
