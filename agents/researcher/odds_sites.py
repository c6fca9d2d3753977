"""The sites that quote odds, which research leaves out."""

from urllib.parse import urlsplit

from shared.config.venues import VENUES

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


def host_of(url: str) -> str:
    """Return a web address's host, or "" for anything else."""
    try:
        parts = urlsplit(url.strip())
    except ValueError:
        return ""
    return (parts.hostname or "").rstrip(".") if parts.scheme in ("http", "https") else ""


def is_blocked(url: str) -> bool:
    return f".{host_of(url)}".endswith(tuple(f".{site}" for site in BLOCKED_SITES))
