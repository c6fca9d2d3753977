"""Keeping the crowd's view out of research: the sites that give it, and the phrases."""

import re
from urllib.parse import urlsplit

from shared.specialists.evidence import quotes_odds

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
_LINES = re.compile(
    r"\d[ -]in[ -]\d+ (chance|likel|probab|shot)|(?<![\w.])[+\u2212-]\d\d?\.5\b(?! ?(%|°|deg|per))"
    r"|moneyline|over/under|point spread|-point (favou?rite|underdog)|fully priced",
    re.IGNORECASE,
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


def looks_like_odds(text: str) -> bool:
    """For text that no model has read. It would rather hold back a fact than pass a line."""
    return quotes_odds(text) or bool(_LINES.search(text))
