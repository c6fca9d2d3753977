"""Finding a database that is damaged, and setting files aside."""

import os
import shutil
import sqlite3
import tempfile
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

from filelock import Timeout

from mesh.errors import MeshError
from mesh.text import one_line
from shared.clock import now
from shared.config.home import Home
from shared.store.schema import BUSY_TIMEOUT_S, is_damage

DAMAGED = "damaged"
RESTORE = "restore a backup with `mesh restore FILE --replace`"
_ROOM_BYTES = 256 * 1024


@contextmanager
def opened(path: Path, remedy: str = RESTORE) -> Iterator[sqlite3.Connection]:
    """Open a database. Damage is raised as a `MeshError` that ends in the remedy."""
    try:
        with closing(sqlite3.connect(path, timeout=BUSY_TIMEOUT_S, isolation_level=None)) as db:
            yield db
    except sqlite3.Error as error:
        if is_damage(error):
            raise damaged(path, str(error), remedy) from None
        raise MeshError(f"The database {path} cannot be used: {error}.") from None


def damaged(path: Path, cause: str, remedy: str = RESTORE) -> MeshError:
    return MeshError(f"{path} is damaged ({one_line(cause, 120)}); {remedy}.", DAMAGED)


def require_sound(path: Path, remedy: str = RESTORE) -> None:
    """Refuse a database that fails SQLite's integrity check. A missing one is sound."""
    if path.exists():
        with opened(path, remedy) as db:
            (result,) = db.execute("PRAGMA integrity_check(1)").fetchone()
        if result != "ok":
            raise damaged(path, result.rpartition("\n")[2], remedy)


def require_not_lost(home: Home, database: Path) -> None:
    """Refuse a deleted or emptied store, which would restart the record and today's budget."""
    if database != home.root / "data.db":
        return
    if not database.exists() and home.has_record.exists():
        raise MeshError(
            f"{database} is missing; put it back, {RESTORE}, "
            f"or delete {home.has_record} to begin a new record.",
            DAMAGED,
        )
    has_run = home.has_record.exists() or home.mailbox.exists()
    if has_run and database.is_file() and not database.stat().st_size:
        raise damaged(database, "it is empty", f"{RESTORE}, or delete it to begin a new record")


def require_writable(home: Home, database: Path) -> None:
    """Try a write in each folder, which also finds a full disk or a quota."""
    for path in (home.root, home.data, home.keys, database.parent, database, home.mailbox):
        try:
            if path.is_dir():
                with tempfile.TemporaryFile(dir=path) as probe:
                    probe.write(bytes(_ROOM_BYTES))
            elif path.exists() and not os.access(path, os.W_OK):
                raise MeshError(f"{path} cannot be written: it is read-only.")
        except OSError as error:
            raise MeshError(f"{path} cannot be written: {error.strerror}.") from None


def mark_has_record(home: Home) -> None:
    """Mark whether the home has a `data.db`. One that uses `DELPHI_DUEL_DB` has lost nothing."""
    if (home.root / "data.db").exists():
        home.data.mkdir(mode=0o700, exist_ok=True)
        home.has_record.touch()
    else:
        home.has_record.unlink(missing_ok=True)


def require_sound_spares(paths: Iterable[Path]) -> None:
    for path in paths:
        require_sound(path, "run `mesh repair`, which keeps every duel and the record")


def spares(home: Home) -> tuple[Path, ...]:
    """Return the databases that a mesh makes anew with no harm to the record."""
    return home.mailbox, home.arena


def is_damaged(path: Path) -> bool:
    try:
        require_sound(path)
    except MeshError as error:
        if error.code != DAMAGED:
            raise
        return True
    return False


@contextmanager
def stopped(home: Home) -> Iterator[None]:
    """Refuse if a mesh is running, and keep any from starting during the block."""
    try:
        with home.runtime.lock("supervisor").acquire(timeout=1):
            yield
    except Timeout:
        raise MeshError("A mesh is running in this home; run `mesh stop` first.") from None


def present(places: Mapping[str, Path]) -> dict[str, Path]:
    """Return the places that hold something, with the files that SQLite keeps beside each."""
    return {
        name + suffix: found
        for name, place in places.items()
        for suffix in ("", "-wal", "-shm")
        if _holds_something(found := place.with_name(place.name + suffix))
    }


def set_aside(home: Home, why: str, places: Mapping[str, Path]) -> Path | None:
    """Move the files to a new folder in the home and return it, or None if there were none."""
    if not (moving := present(places)):
        return None
    aside = Path(tempfile.mkdtemp(dir=home.root, prefix=f"{why}-{now():%Y%m%d}-"))
    for name, place in moving.items():
        move(place, aside / name)
    return aside


def move(source: Path, target: Path) -> None:
    target.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    if source.is_dir() and target.is_dir():
        shutil.copytree(source, target, dirs_exist_ok=True)
    else:
        shutil.move(source, target)


def _holds_something(path: Path) -> bool:
    """Return whether a file exists, or a folder holds more than a checkout's README."""
    if path.is_dir():
        return any(each.name != "README.md" for each in path.iterdir())
    return path.exists()
