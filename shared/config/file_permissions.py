"""Keeping a home's files from the machine's other users."""

import os
import stat
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from shared.config.home import Home

PRIVATE_UMASK = 0o077


def make_private(home: Home, database: Path) -> None:
    """Close to other users any of the home's files that are open to them."""
    for path in open_to_others(home, database):
        # A link may lead to a file that is not the home's. The doctor names what is left open.
        with suppress(OSError):
            if not path.is_symlink():
                path.chmod(stat.S_IMODE(path.stat().st_mode) & ~PRIVATE_UMASK)


def open_to_others(home: Home, database: Path) -> Iterator[Path]:
    if os.name != "posix" or not home.root.is_dir():
        return
    paths = [home.keys, home.data, home.specialists, home.env_file, home.settings_file, home.wallet]
    paths += [Path(f"{database}{suffix}") for suffix in ("", "-wal", "-shm", ".lock")]
    # A folder that holds anything else is a checkout or a project, and others may need it.
    if set(paths).issuperset(home.root.iterdir()):
        paths.append(home.root)
    for path in [*paths, *home.keys.glob("*.pem")]:
        with suppress(FileNotFoundError):
            if path.stat().st_mode & PRIVATE_UMASK:
                yield path
