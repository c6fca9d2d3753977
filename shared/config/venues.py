"""The registry of venues. Each name is a package in `shared/venues/`."""

import re
from importlib import import_module
from typing import TYPE_CHECKING

from shared.config.venue_spec import VenueSpec

_NAMES = [
    "polymarket",
    "kalshi",
    "manifold",
    "delphi",
]
"""The venues in display order. A bare id belongs to the first whose pattern it fits."""

VENUES: dict[str, VenueSpec] = {
    name: import_module(f"shared.venues.{name}").SPEC for name in _NAMES
}
EXAMPLE_VENUE = _NAMES[0]
EXAMPLE_MARKET = f"{EXAMPLE_VENUE}:{VENUES[EXAMPLE_VENUE].example_id}"

if TYPE_CHECKING:

    class VenueSettings:
        """Every venue's settings. Only its own package may read a venue's by name."""

else:
    VenueSettings = type("VenueSettings", tuple(each.settings for each in VENUES.values()), {})


def venue_of(ref: str) -> str | None:
    """Return the venue that a market's id belongs to, by its prefix or else by its form."""
    prefix, colon, _ = ref.partition(":")
    if colon:
        return prefix.lower() if prefix.lower() in VENUES else None
    patterns = ((name, each.bare_id) for name, each in VENUES.items())
    return next((name for name, bare in patterns if bare and re.fullmatch(bare, ref)), None)


def is_pool(venue: str) -> bool:
    return venue in VENUES and VENUES[venue].is_pool


def takes_results_back(venue: str) -> bool:
    return venue in VENUES and VENUES[venue].takes_results_back


def one_of(words: list[str]) -> str:
    """Join words as a choice: `A, B or C`."""
    return " or ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


ANY_VENUE = one_of([each.title for each in VENUES.values()])
ANY_ACCOUNT = one_of([each.account for each in VENUES.values() if each.account])
MARKET_FORMS = (
    f"a {ANY_VENUE} link, VENUE:ID, a market's address, a JSON or TOML file, "
    "a question in quotes, or example"
)
