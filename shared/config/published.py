"""What a running mesh says of its settings. Reading it needs no settings of one's own."""

import time
from pathlib import Path
from typing import Self

from pydantic import BaseModel, JsonValue

from mesh.runtime_folder import SupervisorState
from shared.config.home import Home

FACT = "settings"
"""Its name among the supervisor's facts."""
_CATCH_UP_S = 5.0


class PublishedSettings(BaseModel):
    values: dict[str, JsonValue]
    """Every setting in force that holds no secret."""
    hashes: dict[str, list[str]]
    """The hash of each address in force, for the lists that hold a secret."""
    tightened: list[str]
    """The settings that were lowered or switched off since the mesh started."""
    warnings: list[str]
    """Where the home's files say something else than is in force. No value is in them."""
    files_version: str
    planner_file: Path | None = None
    """The planner's settings file, which depends on the network that it plays."""

    @classmethod
    def of(cls, mesh: SupervisorState | None) -> Self | None:
        """Return a mesh's published settings, or None if no mesh runs or it publishes none."""
        if mesh is None or FACT not in mesh.facts:
            return None
        return cls.model_validate_json(mesh.facts[FACT])

    @classmethod
    def caught_up(cls, home: Home) -> Self | None:
        """Return the published settings, once the mesh has read the latest edit."""
        deadline = time.monotonic() + _CATCH_UP_S
        while (mesh := home.runtime.supervisor()) and not mesh.stopping and (found := cls.of(mesh)):
            if found.files_version == files_version(home):
                return found
            if time.monotonic() > deadline:
                found.warnings.append("The mesh has not taken up the last edit to its settings.")
                return found
            time.sleep(0.1)
        return None


def files_version(home: Home) -> str:
    """Return a text that changes whenever `.env.local` or `mesh.toml` does."""
    parts = []
    for path in (home.env_file, home.settings_file):
        try:
            stat = path.stat()
            parts.append(f"{stat.st_ino}:{stat.st_size}:{stat.st_mtime_ns}")
        except OSError:
            parts.append("none")
    return " ".join(parts)
