import pytest

from shared.config.settings import Settings
from shared.llm.providers import PROVIDERS
from tests.support.model_server import ModelServer


@pytest.fixture
def server():
    """One stand-in, and `server.settings` that lead every provider to it."""
    with ModelServer() as server:
        values = {each.url_setting.lower(): server.url for each in PROVIDERS.values()}
        values |= {each.key_setting.lower(): "a-secret-key" for each in PROVIDERS.values()}
        server.settings = Settings(**values)
        yield server
