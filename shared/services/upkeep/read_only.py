"""Working on a copy of a home that cannot be written, so that its data can still be rescued."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mesh.errors import MeshError
from shared.config.home import Home
from shared.config.settings import Settings
from shared.services.upkeep.backups import files_in, places_in


@contextmanager
def writable_copy(home: Home, settings: Settings, within: Path) -> Iterator[tuple[Home, Settings]]:
    """Yield a copy, with its settings, in which SQLite can read its log and locks can be taken."""
    before = _versions(home, settings)
    with tempfile.TemporaryDirectory(dir=within, prefix=".rescue-") as folder:
        copy = Home(Path(folder))
        for name, file in _sources(home, settings).items():
            (copy.root / name).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            shutil.copyfile(file, copy.root / name)
        if _versions(home, settings) != before:
            raise MeshError(f"{home.root} changed as it was read; stop its mesh, and try again.")
        if home.provider_keys.exists():  # A backup names it as left out.
            copy.data.mkdir(mode=0o700, exist_ok=True)
            copy.provider_keys.touch()
        moved = dict.fromkeys(("delphi_duel_db", "collider_data_dir"))
        try:
            yield copy, settings.model_copy(update=moved)
        except MeshError as error:
            raise MeshError(str(error).replace(folder, str(home.root)), error.code) from None


def _sources(home: Home, settings: Settings) -> dict[Path, Path]:
    """Return each file by its name in the copy. What is newest may be in a database's log."""
    places = places_in(home, settings)
    logs = {f"{name}-wal": Path(f"{places[name]}-wal") for name in places if name.endswith(".db")}
    own = {file.name: file for file in (home.env_file, home.settings_file)}
    return files_in(places | logs | own, settings.passphrase_file(home))


def _versions(home: Home, settings: Settings) -> list[tuple[Path, int, int]]:
    files = _sources(home, settings).values()
    return [(file, file.stat().st_size, file.stat().st_mtime_ns) for file in files]
