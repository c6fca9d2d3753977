import os
import time
from itertools import count

import pytest
from hypothesis import HealthCheck, settings
from hypothesis.internal.conjecture import providers

from oddsmesh import Client
from tests.support.authority import Authority
from tests.support.install import snapshot
from tests.support.product import LOCAL, Product, is_setting
from tests.support.venues import gamma_market

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
# It also draws literals from whichever of our modules are loaded, which differs from run to run.
providers._get_local_constants = lambda: providers._local_constants

SLOW_FOLDERS = {"browser", "end_to_end", "faults", "fuzz", "mesh", "released"}
SLOW_FIXTURES = {"product", "mesh", "dask", "bench"}
MARKET_IDS = count(1000)


def pytest_itemcollected(item):
    """The quick tier leaves out what starts processes, plays games or waits on a clock."""
    folder = item.path.relative_to(item.config.rootpath / "tests").parts[0]
    if folder in SLOW_FOLDERS or SLOW_FIXTURES & set(item.fixturenames):
        item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def no_real_settings(monkeypatch, tmp_path_factory):
    """A developer's own keys and addresses must never reach a test."""
    for name in filter(is_setting, list(os.environ)):
        monkeypatch.delenv(name)
    monkeypatch.setenv("MESH_TIMESTAMP_URLS", "")
    # Every worker plays the same wallet, and must not meet the others' locks on it.
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path_factory.getbasetemp() / "state"))


@pytest.fixture
def one_day():
    """Start just after midnight UTC, which renews the budgets, rather than just before it."""
    if (left_s := -time.time() % 86_400) < 60:
        time.sleep(left_s + 0.1)


@pytest.fixture
def product(tmp_path):
    with Product(tmp_path / "home") as product:
        yield product


@pytest.fixture
def authority(tmp_path):
    with Authority(tmp_path / "authority") as authority:
        yield authority


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    return snapshot(tmp_path_factory.mktemp("repository"))


@pytest.fixture(scope="module")
def warm(request, tmp_path_factory):
    """One mesh for a whole module, started with that module's `ENV` or a local model."""
    with Product(tmp_path_factory.mktemp("home")) as product:
        product.start(env=getattr(request.module, "ENV", LOCAL))
        yield product


@pytest.fixture
def mesh(warm):
    warm.reset()
    return warm


@pytest.fixture
def client(mesh):
    with Client(mesh.url) as client:
        yield client


@pytest.fixture
def mesh_on_a_new_market(warm):
    """A repeat duel would be given the last one's evidence. `market` is the new one's id."""
    warm.reset()
    id = str(next(MARKET_IDS))
    warm.gamma.markets, warm.market = [gamma_market(id=id)], f"polymarket:{id}"
    return warm
