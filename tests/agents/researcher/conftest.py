import pytest

from agents.researcher.keyless_sources import Sources
from tests.support.model_server import ModelServer
from tests.support.news import News
from tests.support.research import Desk
from tests.support.web_search import Engines


@pytest.fixture(autouse=True)
def gdelt_is_free(monkeypatch):
    monkeypatch.setattr(Sources, "_gdelt_free_at", 0.0)


@pytest.fixture
def desk():
    with ModelServer() as model, News() as news, Engines() as engines:
        yield Desk(model, news, engines)
