"""Polymarket: order books in dollars, read with no key."""

from shared.config.values import Url
from shared.config.venue_spec import VenueSpec


class PolymarketSettings:
    polymarket_gamma_url: Url = "https://gamma-api.polymarket.com"
    """Polymarket's API for markets."""
    polymarket_clob_url: Url = "https://clob.polymarket.com"
    """Its order books."""
    polymarket_data_url: Url = "https://data-api.polymarket.com"
    """Its holdings."""
    polymarket_xtracker_url: Url = "https://xtracker.polymarket.com/api"
    """Its post counts."""


SPEC = VenueSpec(
    title="Polymarket",
    sites=("polymarket.com",),
    example_id="1557558",
    settings=PolymarketSettings,
    bare_id=r"0[xX]\S{64}",
    reads_in_batches=True,
    quotes_lag=True,
    needs_redeeming=True,
    account="a Polymarket address",
    other_sites=("polymarket.us", "polymarketanalytics.com"),
    counter_site="xtracker.polymarket.com",
)
