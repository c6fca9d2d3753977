import pytest

from agents.bookkeeper.holdings import Holdings
from shared.config.settings import Settings
from shared.markets.venues import Venues
from shared.store.database import Database
from shared.venues.manifold import client as manifold
from tests.support.holdings import Bench


@pytest.fixture
async def bench(product, monkeypatch):
    monkeypatch.setattr(manifold, "PER_S", 1000)
    urls = {name.lower(): url for name, url in product.env.items() if name.endswith("_URL")}
    settings = Settings(**{k: url for k, url in urls.items() if k in Settings.model_fields})
    async with Database.open(product.home / "data.db") as database, Venues.open(settings) as venues:
        yield Bench(database, venues, Holdings(settings, database, venues))
