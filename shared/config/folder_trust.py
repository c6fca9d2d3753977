"""The trust check for a folder that is the home only because it is the current one.

It can neither redirect a key, raise a limit nor run code until the user trusts it.
"""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path
from urllib.parse import urlsplit

from platformdirs import user_config_path
from pydantic import SecretStr

from mesh.errors import MeshError
from mesh.files import replace_file
from shared.config.home import Home
from shared.config.settings import PLANNER_FILE, RPC_PLANNER_FILE, Settings
from shared.config.venues import VENUES

# Anything not listed here needs trust, so a new setting is safe before anybody thinks of it.
_FREE = (
    *("_model", "_timeout_s", "_outcome", "mesh_port", "mesh_temperature", "mesh_research"),
    *("mesh_view_only", "mesh_contact", "mesh_cutoffs", "delphi_duel_turns"),
    *(name for each in VENUES.values() for name in each.harmless_settings),
    *("collider_dry_run", "collider_workers", "mesh_arena_seed", "mesh_arena_block_ms"),
    *("mesh_effort", "mesh_depth", "mesh_search"),
)
_FREE_TO_LOWER = (
    *("_usd", "_budget_tokens", "_output_tokens", "mesh_max_concurrent_calls"),
    *("mesh_kelly_fraction", "mesh_max_stake_share"),
)


def trust(folder: Path) -> None:
    replace_file(_mark(folder), os.fsencode(folder.resolve()))


def distrust(folder: Path) -> None:
    _mark(folder).unlink(missing_ok=True)


def require_harmless(home: Home, settings: Settings, files: Mapping[Path, list[str]]) -> None:
    """Refuse an untrusted home that could do harm.

    `files` holds the settings in force, by the file that gives them.
    """
    if home.is_chosen or _mark(home.root).exists():
        return
    for path, names in files.items():
        if risky := [name.upper() for name in names if not _is_harmless(name, settings)]:
            raise _untrusted(home, f"{path} sets {', '.join(risky)}")
    for folder in sorted(home.specialists.glob("*/")):
        if not _mark(folder).exists():
            raise _untrusted(home, f"{folder} holds code that would run with your keys")
    for path in [home.keys, home.data, *home.data.rglob("*"), *home.root.glob("data.db*")]:
        if path.is_symlink():
            raise _untrusted(home, f"{path} is a link, so writing it would change another file")
    name = settings.planner_file_name
    # An outside chain's file starts as a copy of practice's.
    for each in (name, PLANNER_FILE) if name == RPC_PLANNER_FILE else (name,):
        path = home.data / each
        if settings.collider_live and path.exists():
            raise _untrusted(home, f"{path} would set the limits of live play")


def _is_harmless(name: str, settings: Settings) -> bool:
    value, default = getattr(settings, name), Settings.model_fields[name].default
    if value == default or name.endswith(_FREE):
        return True
    if name.endswith(_FREE_TO_LOWER):
        return default is not None and bool(value <= default)
    if name.endswith("_base_url"):
        provider = name.partition("_")[0].upper()
        has_key = any(
            each.upper().startswith(f"{provider}_") and each.upper().endswith(("_KEY", "_TOKEN"))
            for each in os.environ
        )
        return not has_key and urlsplit(value).hostname in ("localhost", "127.0.0.1", "::1")
    return isinstance(value, SecretStr) and name != "mesh_token"


def _mark(folder: Path) -> Path:
    """Return the path of a folder's trust mark. It is outside every home, so none can forge it."""
    name = hashlib.sha256(os.fsencode(folder.resolve())).hexdigest()
    return user_config_path("oddsmesh", appauthor=False) / "trusted" / name


def _untrusted(home: Home, what: str) -> MeshError:
    return MeshError(
        f"{what}, and you have not trusted {home.root}. "
        "Read it; if it is yours, run `mesh trust` there, or pass --home."
    )
