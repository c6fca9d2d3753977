"""Creating the store, and bringing an older one up to date. Its version is `user_version`."""

import sqlite3
from contextlib import closing
from importlib.resources import files
from pathlib import Path

from filelock import FileLock

from mesh.errors import MeshError
from shared.protocol.chain import stored_topics

_MIGRATIONS = sorted(
    (each for each in files(__package__).joinpath("migrations").iterdir() if each.is_file()),
    key=lambda each: each.name,
)
FORMAT_VERSION = len(_MIGRATIONS)
BUSY_TIMEOUT_S = 30.0


def migrate(path: Path) -> None:
    """Each step is all or nothing. A store from a newer release is refused untouched."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=BUSY_TIMEOUT_S, isolation_level=None)) as db:
            if _version(db, path) == FORMAT_VERSION:
                return
            with FileLock(f"{path}.lock"):
                db.execute("PRAGMA journal_mode = WAL")
                db.create_function("topics_of", 1, stored_topics)
                for version in range(_version(db, path), FORMAT_VERSION):
                    script = _MIGRATIONS[version].read_text("utf-8")
                    db.executescript(
                        f"BEGIN IMMEDIATE; {script}; PRAGMA user_version = {version + 1}; COMMIT"
                    )
    except sqlite3.Error as error:
        raise MeshError(
            f"The database {path} cannot be opened: {error}; see `mesh doctor`."
        ) from None


def is_damage(error: BaseException) -> bool:
    code = getattr(error, "sqlite_errorcode", 0) & 0xFF
    return code in (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


def _version(db: sqlite3.Connection, path: Path) -> int:
    version = int(db.execute("PRAGMA user_version").fetchone()[0])
    if version > FORMAT_VERSION:
        raise MeshError(f"{path} was written by a newer Oddsmesh; upgrade to open it.")
    return version
