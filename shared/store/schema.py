"""Creating the store, and bringing an older one up to date. Its version is `user_version`."""

import sqlite3
from contextlib import closing
from importlib.resources import files
from pathlib import Path

from filelock import FileLock

from mesh.errors import MeshError
from shared.protocol.chain import stored_topics
from shared.version import VERSION

_MIGRATIONS = sorted(
    (each for each in files(__package__).joinpath("migrations").iterdir() if each.is_file()),
    key=lambda each: each.name,
)
FORMAT_VERSION = len(_MIGRATIONS)
BUSY_TIMEOUT_S = 30.0
IN_USE = "store_in_use"
_IN_USE_S = 1.0
"""Long enough for a command that only looks at the store to let go of it."""


def migrate(path: Path) -> None:
    """Create the store or bring it up to date, all or nothing.

    A newer store is refused untouched. So is an older one that another program has open, since an
    older mesh cannot go on with it once it has changed.
    """
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        if not _is_current(path):
            with FileLock(f"{path}.lock"):
                _upgrade(path)
    except sqlite3.Error as error:
        raise MeshError(
            f"The database {path} cannot be opened: {error}; see `mesh doctor`."
        ) from None


def _is_current(path: Path) -> bool:
    """Return whether the store is up to date. False while it is locked, as during an upgrade."""
    try:
        with _connect(path, _IN_USE_S) as db:
            return _version(db, path) == FORMAT_VERSION
    except sqlite3.Error as error:
        if not _is_busy(error):
            raise
        return False


def _upgrade(path: Path) -> None:
    with _connect(path, BUSY_TIMEOUT_S) as db:
        found = _version(db, path)
    if found == FORMAT_VERSION:
        return
    with _connect(path, _IN_USE_S if found else BUSY_TIMEOUT_S) as db:
        if found:
            _lock_out_others(db, path)
        db.execute("PRAGMA journal_mode = WAL")
        db.create_function("topics_of", 1, stored_topics)
        steps = "\n;".join(each.read_text("utf-8") for each in _MIGRATIONS[found:FORMAT_VERSION])
        db.executescript(
            f"BEGIN IMMEDIATE; {steps}\n; PRAGMA user_version = {FORMAT_VERSION}; COMMIT"
        )


def _lock_out_others(db: sqlite3.Connection, path: Path) -> None:
    """Hold the file until `db` closes. In WAL mode any open connection, even idle, prevents it."""
    try:
        db.executescript("PRAGMA locking_mode = EXCLUSIVE; BEGIN EXCLUSIVE; COMMIT")
    except sqlite3.Error as error:
        if not _is_busy(error):
            raise
        raise MeshError(
            f"Oddsmesh {VERSION} must upgrade {path}, but an older mesh or another program has "
            "it open; stop that first (`mesh stop`), and try again.",
            IN_USE,
        ) from None


def _connect(path: Path, timeout_s: float) -> closing[sqlite3.Connection]:
    return closing(sqlite3.connect(path, timeout=timeout_s, isolation_level=None))


def _is_busy(error: sqlite3.Error) -> bool:
    return error.sqlite_errorcode & 0xFF == sqlite3.SQLITE_BUSY


def is_damage(error: BaseException) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def _version(db: sqlite3.Connection, path: Path) -> int:
    version = int(db.execute("PRAGMA user_version").fetchone()[0])
    if version > FORMAT_VERSION:
        raise MeshError(f"{path} was written by a newer Oddsmesh; upgrade to open it.")
    return version
