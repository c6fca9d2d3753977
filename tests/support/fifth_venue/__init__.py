"""Acme, a made-up venue. A test installs this folder as `shared/venues/acme/`."""

from shared.config.values import Url
from shared.config.venue_spec import VenueSpec


class AcmeSettings:
    acme_api_url: Url = "https://api.acme.example"
    """Acme's API."""


SPEC = VenueSpec(title="Acme", sites=("acme.example",), example_id="rain", settings=AcmeSettings)
