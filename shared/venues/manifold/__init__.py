"""Manifold: market makers in play money, read with no key."""

from shared.config.values import Url
from shared.config.venue_spec import VenueSpec


class ManifoldSettings:
    manifold_api_url: Url = "https://api.manifold.markets/v0"
    """Manifold's API."""


SPEC = VenueSpec(
    title="Manifold",
    sites=("manifold.markets",),
    example_id="gCFMraDRTKwOr2l7zzJF",
    settings=ManifoldSettings,
    play_money=True,
    takes_results_back=True,
    account="a Manifold name",
)
