"""Changing the key behind a name. The old one is retired, never forgotten."""

from pathlib import Path

from mesh.errors import MeshError
from mesh.identity import Identity, key_path
from mesh.roster import RosterEntry, edit_roster


def rotate(folder: Path, name: str) -> Identity:
    identity = Identity(name)
    with edit_roster(folder) as entries:
        entry = _listed(entries, name)
        entry.retire()
        entry.pubkey = identity.public_key.hex()
        identity.save(folder)
    return identity


def revoke(folder: Path, name: str) -> None:
    with edit_roster(folder) as entries:
        _listed(entries, name).retire()
    key_path(folder, name).unlink(missing_ok=True)


def admit_remote(folder: Path, name: str, public_key: bytes) -> None:
    with edit_roster(folder) as entries:
        entry = entries.setdefault(name, RosterEntry())
        if entry.remote and entry.pubkey == public_key.hex():
            return
        entry.retire()
        entry.pubkey, entry.remote = public_key.hex(), True
    key_path(folder, name).unlink(missing_ok=True)


def _listed(entries: dict[str, RosterEntry], name: str) -> RosterEntry:
    if name not in entries:
        raise MeshError(f"The roster has no {name!r}; see `mesh keys`.")
    return entries[name]
