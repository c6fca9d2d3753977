"""Keeping the crowd's view out of research: the sites that give it."""

from urllib.parse import urlsplit

BLOCKED_SITES = (
    # Venues and forecasting platforms, and sites that repeat their prices.
    *("polymarket.com", "polymarket.us", "kalshi.com", "manifold.markets", "delphi.fyi"),
    *("predictit.org", "metaculus.com", "gjopen.com", "limitless.exchange", "myriad.markets"),
    *("forecastex.com", "robinhood.com", "electionbettingodds.com", "polymarketanalytics.com"),
    # Bookmakers and exchanges.
    *("betfair.com", "smarkets.com", "draftkings.com", "fanduel.com", "betmgm.com", "bet365.com"),
    *("williamhill.com", "paddypower.com", "ladbrokes.com", "pinnacle.com", "bovada.lv"),
    # Comparisons of odds, and tips.
    *("oddschecker.com", "oddsportal.com", "oddsshark.com", "actionnetwork.com", "covers.com"),
    *("vegasinsider.com", "sportsbookreview.com", "sportsline.com", "pickswise.com", "dimers.com"),
)


def host_of(url: str) -> str:
    """Empty unless it is a web address."""
    try:
        parts = urlsplit(url.strip())
    except ValueError:
        return ""
    return (parts.hostname or "").rstrip(".") if parts.scheme in ("http", "https") else ""


def is_blocked(url: str) -> bool:
    return f".{host_of(url)}".endswith(tuple(f".{site}" for site in BLOCKED_SITES))
