import pytest

from shared.config.settings import Settings
from shared.markets.venues import Venues
from tests.support.venues import DELPHI_KEY


@pytest.fixture
def open_venues(product):
    def open_venues(**changes):
        urls = {name.lower(): url for name, url in product.env.items() if name.endswith("_URL")}
        fields = {name: url for name, url in urls.items() if name in Settings.model_fields}
        usual = {"delphi_api_access_key": DELPHI_KEY, "kalshi_requests_per_s": 50}
        return Venues.open(Settings(**fields | usual | changes))

    return open_venues


@pytest.fixture
async def venues(open_venues):
    async with open_venues() as venues:
        yield venues


@pytest.fixture
def find(open_venues):
    async def find(typed, **changes):
        async with open_venues(**changes) as venues:
            return await venues.find(typed)

    return find
