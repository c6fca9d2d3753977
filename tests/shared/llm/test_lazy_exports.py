import importlib
import sys

import pytest

from shared.llm.lazy_exports import import_lazily
from shared.roles.specialist import _writer_of
from shared.specialists.declaration import Specialist

FILES = {
    "__init__": "from .types import Used as Used\nfrom .extras import *\n_set_up = True",
    "extras": "starred = 3",
    "types/__init__": "from .used import Used\nfrom .unused import Unused as Other",
    "types/used": "Used = 1",
    "types/unused": "Unused = 2",
    "tools/__init__": "from .helper import double\nfour = double(2)",
    "tools/helper": "def double(n): return 2 * n",
}


@pytest.fixture
def installed(tmp_path, monkeypatch):
    for name, code in FILES.items():
        path = tmp_path / "some_sdk" / f"{name}.py"
        path.parent.mkdir(exist_ok=True)
        path.write_text(code)
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.setattr(sys, "meta_path", list(sys.meta_path))
    import_lazily("some_sdk")
    yield
    for name in [name for name in sys.modules if name.startswith("some_sdk")]:
        del sys.modules[name]


@pytest.fixture
def sdk(installed):
    return importlib.import_module("some_sdk")


def test_only_what_is_used_is_imported(sdk):
    assert sdk.Used == 1
    assert {"some_sdk.types.unused", "some_sdk.extras"}.isdisjoint(sys.modules)


def test_every_name_is_still_there_and_no_other(sdk):
    assert (sdk.types.Other, sdk.tools.four, sdk.starred) == (2, 4, 3)
    assert not hasattr(sdk, "missing")
    assert not hasattr(sdk.types, "missing")


def test_a_users_specialist_gets_the_sdk_as_it_is_written(installed, tmp_path):
    (folder := tmp_path / "mine").mkdir()
    (folder / "agent.py").write_text("import some_sdk\nwrite_note = lambda: some_sdk._set_up")
    assert _writer_of(Specialist("mine", folder, None, is_built_in=False))() is True
