import os

import pytest
from hypothesis import settings

from tests.support.product import Product, is_setting

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

SLOW_FOLDERS = {"browser", "end_to_end", "faults", "fuzz", "mesh", "released"}
SLOW_FIXTURES = {"product", "mesh", "dask", "bench"}


def pytest_itemcollected(item):
    """The quick tier leaves out what starts processes, plays games or waits on a clock."""
    folder = item.path.relative_to(item.config.rootpath / "tests").parts[0]
    if folder in SLOW_FOLDERS or SLOW_FIXTURES & set(item.fixturenames):
        item.add_marker(pytest.mark.slow)


@pytest.fixture(autouse=True)
def no_real_settings(monkeypatch):
    """A developer's own keys and addresses must never reach a test."""
    for name in filter(is_setting, list(os.environ)):
        monkeypatch.delenv(name)
    monkeypatch.setenv("MESH_TIMESTAMP_URLS", "")


@pytest.fixture
def product(tmp_path):
    with Product(tmp_path / "home") as product:
        yield product
