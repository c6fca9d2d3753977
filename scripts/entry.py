"""Where the installed commands begin."""

import gc
import importlib
from types import ModuleType


def import_for_good(name: str) -> ModuleType:
    """What an import makes lives to the end, so looking for garbage in it only takes time."""
    gc.disable()
    try:
        return importlib.import_module(name)
    finally:
        gc.freeze()
        gc.enable()


def mesh() -> None:
    import_for_good("scripts.mesh_cli").main()


def run_duel() -> None:
    import_for_good("scripts.run_duel").main()
