"""Which markets research can help with. It goes by their kind, and never by past scores.

On games, prices and the day's temperature, a model only repeats the market.
"""

import re
from decimal import Decimal

from shared.markets.market import Market
from shared.scoring.topics import is_about_a_price

WIDEST_SPREAD = Decimal("0.06")
_SPORT = re.compile(r"\be?sports?\b|^games$", re.IGNORECASE)
_A_READING = re.compile(
    r"\b(?:high|highest|low|lowest|max|maximum|min|minimum) temp|\bup or down\b"
    r"|\b(?:share|stock|closing) price\b|\bprice (?:range|of \w+ (?:be|on|at))\b"
    r"|\b[a-z]{3}/(?:usd|jpy|eur|gbp)\b|\busd/[a-z]{3}\b",
    re.IGNORECASE,
)


def can_research_help(market: Market) -> bool:
    subjects = filter(None, (market.category, *market.tags))
    is_sport = market.game or market.is_two_sided_game or any(map(_SPORT.search, subjects))
    return not (is_sport or is_about_a_price(market.question) or _A_READING.search(market.question))


def has_a_tight_spread(market: Market) -> bool:
    return (market.favourite.spread or 0) <= WIDEST_SPREAD
