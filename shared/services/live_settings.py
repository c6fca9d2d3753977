"""A running mesh's one set of settings. An edit to the home's files can only make it stricter.

The supervisor follows the files and publishes what is in force. Agents and commands read that.

Work in hand gets 40 s to finish first. An agent that is run by hand takes the mesh's settings,
except those that its own shell sets, which cannot raise a limit.
"""

import logging
from collections.abc import Iterable
from typing import Any

from mesh.errors import MeshError
from shared.collider.play_mode import settings_path
from shared.config.home import Home
from shared.config.in_force import publishable, with_mesh_values
from shared.config.limits import stricter_when
from shared.config.loader import load_settings, names_in_shell, stored_settings
from shared.config.published import PublishedSettings, files_version
from shared.config.settings import Settings
from shared.services.limits import differing, lower_limits, tightened

log = logging.getLogger(__name__)


class FileFollower:
    """Tightens the settings that a process started with as the home's files change."""

    def __init__(self, home: Home, settings: Settings) -> None:
        self.settings = self._first = settings
        self._home = home
        self._warnings: list[str] = []
        self._first_stored: dict[str, Any] | None = None
        self._read = self._seen = files_version(home)
        self._apply()

    def poll(self) -> bool:
        """Return whether it read an edit. It waits one poll, since a file may be half written."""
        earlier, self._seen = self._seen, files_version(self._home)
        if self._seen != earlier or self._seen == self._read:
            return False
        self._read, before = self._seen, self.settings
        self._apply()
        if names := differing(before, self.settings):
            log.info("now in force: %s", _listed(names))
        for warning in self._warnings:
            log.warning("%s", warning)
        return True

    def published(self) -> PublishedSettings:
        values, hashes = publishable(self.settings)
        return PublishedSettings(
            values=values,
            hashes=hashes,
            tightened=differing(self._first, self.settings),
            warnings=self._warnings,
            files_version=self._read,
            planner_file=settings_path(self._home, self.settings),
        )

    def _apply(self) -> None:
        home = self._home
        try:
            wanted, stored = load_settings(home), stored_settings(home)
            stricter = tightened(home, self.settings, wanted)
        except (MeshError, OSError) as error:
            cause = self._first.redactor()(str(error))
            self._warnings = [f"{cause} Until that is mended, no edit takes effect."]
            return
        self.settings, self._warnings = stricter, []
        first = self._first_stored = stored if self._first_stored is None else self._first_stored
        if due := differing(self.settings, wanted):
            self._warnings.append(
                f"A restart is due, for {_listed(due)}: stop Oddsmesh, and start it again."
            )
        edited = {name for name, value in stored.items() if value != first.get(name)}
        if beaten := sorted(edited & names_in_shell()):
            self._warnings.append(
                f"The edit to {_listed(beaten)} has no effect: the mesh was started with a flag "
                "or a variable for it, which beats the file. Restart the mesh without that."
            )


def for_agent_run_by_hand(home: Home, own: Settings, mesh: PublishedSettings) -> Settings:
    """Return the mesh's settings under this shell's, which can neither raise nor undo a limit."""
    from_mesh = Settings.model_fields.keys() - names_in_shell()
    settings = with_mesh_values(own, mesh, from_mesh)
    whole = with_mesh_values(own, mesh, Settings.model_fields)
    ceilings = (name for name, each in stricter_when("lower").items() if not each.planner_field)
    switches = set(mesh.tightened).difference(ceilings)
    settings = with_mesh_values(settings, mesh, switches)
    return settings.model_copy(update=lower_limits(home, settings, whole))


def _listed(names: Iterable[str]) -> str:
    return ", ".join(names).upper()
