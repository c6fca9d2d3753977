"""The entry points of the installed commands."""

import gc
import importlib
from types import ModuleType


def import_and_freeze_gc(name: str) -> ModuleType:
    """Import a module with the collector off, and exempt all that it made from collection."""
    gc.disable()
    try:
        return importlib.import_module(name)
    finally:
        gc.freeze()
        gc.enable()


def mesh() -> None:
    import_and_freeze_gc("scripts.mesh_cli").main()


def run_duel() -> None:
    import_and_freeze_gc("scripts.run_duel").main()
