"""Importing only as much of a provider's SDK as is used.

Each folder of a generated SDK has an `__init__.py` that imports everything in it, so that one
request type costs thousands of modules. Where such a file only exports names, each is imported when
it is first asked for. An SDK's topmost file also sets up its logging and the names in its
tracebacks; we do without those, and it runs as written only for a name that it does not list.
"""

import ast
import importlib
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.abc import Loader, MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import find_spec
from pathlib import Path
from types import ModuleType


def import_lazily(*sdks: str) -> None:
    """It changes nothing of one that has been imported already."""
    sys.meta_path.insert(0, _Finder(sdks))


def import_as_written() -> None:
    """For a user's own code, which may count on all that an SDK's topmost file sets up."""
    sys.meta_path[:] = [finder for finder in sys.meta_path if not isinstance(finder, _Finder)]


@dataclass(frozen=True)
class _Finder(MetaPathFinder):
    sdks: Sequence[str]

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name.partition(".")[0] not in self.sdks:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec and spec.loader and spec.origin and spec.origin.endswith("__init__.py"):
            sources, does_more = _exports_in(Path(spec.origin))
            if name in self.sdks or not does_more:
                spec.loader = _Exports(sources, spec.loader)
        return spec


@dataclass(frozen=True)
class _Exports(Loader):
    sources: dict[str, tuple[str, str]]
    """For each name, the relative module that has it, and its name there."""
    as_written: Loader

    def exec_module(self, module: ModuleType) -> None:
        package = module.__name__

        def fetch(name: str) -> object:
            if name in self.sources:
                source, there = self.sources[name]
                setattr(module, name, getattr(importlib.import_module(source, package), there))
            elif name.startswith("_") and name != "__all__":
                # Tools probe modules for such names. A private submodule is then imported as usual.
                raise AttributeError(f"module {package!r} has no attribute {name!r}")
            elif find_spec(f"{package}.{name}"):
                importlib.import_module(f"{package}.{name}")
            else:
                vars(module).pop("__getattr__", None)
                self.as_written.exec_module(module)
            return getattr(module, name)

        vars(module)["__getattr__"] = fetch


def _exports_in(path: Path) -> tuple[dict[str, tuple[str, str]], bool]:
    """The names that a file takes from modules near it, and whether it does anything else."""
    sources, does_more = {}, False
    for statement in ast.parse(path.read_bytes()).body:
        match statement:
            case ast.ImportFrom(str(source), names, int(level)) if level and names[0].name != "*":
                for each in names:
                    sources[each.asname or each.name] = ("." * level + source, each.name)
            case ast.ImportFrom("__future__") | ast.Assign([ast.Name("__all__")]):
                pass
            case _:
                does_more = True
    return sources, does_more
