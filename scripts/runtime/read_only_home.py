"""Opening a home for a backup or an export, which must work when it is read-only or full."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from mesh.errors import MeshError
from scripts.runtime.session import database_in_use
from scripts.views.terminal import err, open_home, say
from shared.config.home import Home
from shared.config.loader import load_settings
from shared.config.settings import Settings
from shared.services.upkeep.damage import require_not_lost, require_writable
from shared.services.upkeep.read_only import writable_copy


@contextmanager
def open_to_copy(chosen: Path | None, target: Path) -> Iterator[tuple[Home, Settings]]:
    """Yield the home or, if it cannot be written, a private copy of it beside `target`."""
    home = Home.find(chosen)
    settings = load_settings(home)
    with suppress(OSError):  # Asking for the running mesh takes a lock.
        settings = settings.model_copy(update={"delphi_duel_db": database_in_use(home, settings)})
    try:
        require_writable(home, settings.database(home))
    except MeshError as error:
        say(f"{error} A copy of it is read instead.", "yellow", err)
    else:
        yield open_home(chosen)[0], settings
        return
    require_not_lost(home, settings.database(home))
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with writable_copy(home, settings, target.parent) as copy:
        yield copy
