"""Kalshi: order books in dollars, read with no key."""

from pydantic import Field

from shared.config.values import Url
from shared.config.venue_spec import VenueSpec


class KalshiSettings:
    kalshi_api_url: Url = "https://api.elections.kalshi.com/trade-api/v2"
    """Kalshi's API."""
    kalshi_requests_per_s: float = Field(3, ge=0.5, le=1000)
    """For the whole home. Kalshi refuses more than about 4."""


SPEC = VenueSpec(
    title="Kalshi",
    sites=("kalshi.com",),
    example_id="KXFEDDECISION-26SEP",
    settings=KalshiSettings,
    reads_in_batches=True,
)
