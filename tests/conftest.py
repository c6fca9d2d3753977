import os

import pytest
from hypothesis import settings

from tests.support.product import Product, is_setting

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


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
