import importlib
import sys

import pytest

from shared.llm.lazy_exports import import_lazily

FILES = {
    "__init__": "from .types import Used as Used\nfrom .extras import *\n",
    "extras": "starred = 3",
    "types/__init__": "from .used import Used\nfrom .unused import Unused as Other",
    "types/used": "Used = 1",
    "types/unused": "Unused = 2",
    "tools/__init__": "from .helper import double\nfour = double(2)",
    "tools/helper": "def double(n): return 2 * n",
}


@pytest.fixture
def sdk(tmp_path, monkeypatch):
    for name, code in FILES.items():
        path = tmp_path / "some_sdk" / f"{name}.py"
        path.parent.mkdir(exist_ok=True)
        path.write_text(code)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    import_lazily("some_sdk")
    yield importlib.import_module("some_sdk")
    for name in [name for name in sys.modules if name.startswith("some_sdk")]:
        del sys.modules[name]


def test_only_what_is_used_is_imported(sdk):
    assert sdk.Used == 1
    assert {"some_sdk.types.unused", "some_sdk.extras"}.isdisjoint(sys.modules)


def test_every_name_is_still_there_and_no_other(sdk):
    assert (sdk.types.Other, sdk.tools.four, sdk.starred) == (2, 4, 3)
    assert not hasattr(sdk, "missing")
    assert not hasattr(sdk.types, "missing")
