"""Locks on a wallet, which every home of this user shares. They end with their process."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout
from platformdirs import user_state_path

from mesh.errors import MeshError
from mesh.files import replace_file

WALLET_IN_USE = "wallet_in_use"


def hold_for_play(domain: str, user: str, keystore: Path) -> None:
    """Keep other processes from playing this wallet on this network, until this one ends.

    Two planners would spend each other's nonces, and each would count only its own losses.
    """
    path = _path(domain, user, "play")
    holder = path.with_suffix(".holder")
    try:
        _kept_lock(path).acquire(blocking=False)
    except Timeout:
        other = f", from {os.fsdecode(holder.read_bytes())}" if holder.exists() else ""
        raise MeshError(
            f"Another home is playing this wallet{other}; stop that one first.", WALLET_IN_USE
        ) from None
    replace_file(holder, os.fsencode(keystore))


@contextmanager
def held_for_funds(domain: str, user: str) -> Iterator[None]:
    """Keep other commands from moving this wallet's funds, until the `with` statement ends."""
    try:
        held = FileLock(_path(domain, user, "funds")).acquire(blocking=False)
    except Timeout:
        raise MeshError(
            "Another command is moving this wallet's funds; end it with Ctrl-C, or let it finish.",
            WALLET_IN_USE,
        ) from None
    with held:
        yield


@cache
def _kept_lock(path: Path) -> BaseFileLock:
    return FileLock(path, thread_local=False)


def _path(domain: str, user: str, purpose: str) -> Path:
    folder = user_state_path("oddsmesh", appauthor=False) / "wallets"
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise MeshError(
            f"The wallet's lock cannot be kept in {folder} ({error.strerror}); "
            "set XDG_STATE_HOME to a folder that can be written."
        ) from None
    return folder / f"{domain[:16]}-{user[-40:]}-{purpose}.lock"
