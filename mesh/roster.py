"""The public keys that belong to this mesh. Any other key is refused."""

import json
import logging
import threading
import time
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Self

from filelock import FileLock
from nacl.exceptions import CryptoError
from nacl.public import SealedBox
from nacl.signing import VerifyKey
from pydantic import BaseModel, Field, TypeAdapter, ValidationError
from zmq.utils import z85

from mesh.errors import MeshError, explain
from mesh.files import replace_file
from mesh.identity import NAME_PATTERN, Identity, key_path

log = logging.getLogger(__name__)

ROSTER_FILE = "public-keys.json"
_TRUSTED_S = 0.5
_Key = Annotated[str, Field(pattern=r"^[0-9a-fA-F]{64}$")]


class RosterEntry(BaseModel):
    pubkey: _Key | None = None
    remote: bool = False
    """Whether its private key is on another machine, so that this home does not start it."""
    retired: list[_Key] = []
    """Former keys. They cannot connect or send, but what they signed still verifies."""

    @property
    def is_here(self) -> bool:
        return self.pubkey is not None and not self.remote

    @property
    def every_key(self) -> set[bytes]:
        return {bytes.fromhex(key) for key in (self.pubkey, *self.retired) if key}

    def retire(self) -> None:
        self.retired = [*self.retired, *filter(None, [self.pubkey])]
        self.pubkey, self.remote = None, False


_ENTRIES = TypeAdapter(dict[Annotated[str, Field(pattern=f"^{NAME_PATTERN}$")], RosterEntry])


class Roster:
    """Public keys by name. One loaded from a folder follows its file, with no restart."""

    def __init__(
        self, keys: Mapping[str, bytes], retired: Mapping[bytes, str] = {}, path: Path | None = None
    ) -> None:
        self._path = path
        self._seen: object = None
        self._trusted_until = 0.0
        # The router authenticates on a second thread, which must not be answered in mid-reload.
        self._reloading = threading.Lock()
        self._adopt(keys, retired)

    @classmethod
    def load(cls, folder: Path) -> Self:
        roster = cls({}, path=folder / ROSTER_FILE)
        roster._reload()
        return roster

    def current(self) -> Self:
        """Reload the file if it has changed, and return this roster. A damaged file is ignored."""
        try:
            with self._reloading:
                self._reload()
        except MeshError as error:
            log.error("%s", error)
        return self

    def name_of(self, public_key: bytes, *, or_retired: bool = False) -> str | None:
        if public_key not in self._names or time.monotonic() > self._trusted_until:
            self.current()
        name = self._names.get(public_key)
        return name or (self.retired.get(public_key) if or_retired else None)

    def box(self, name: str, secret: str) -> str:
        """Encrypt a secret for one agent, so that it can lie in the router's mailbox."""
        if not (key := self.current().keys.get(name)):
            raise MeshError(f"The {name}'s key is revoked; run `mesh keys rotate {name}`.")
        return SealedBox(VerifyKey(key).to_curve25519_public_key()).encrypt(secret.encode()).hex()

    def _reload(self) -> None:
        self._trusted_until = time.monotonic() + _TRUSTED_S
        try:
            file = self._path.stat() if self._path else None
        except FileNotFoundError:
            return
        if self._path and file and self._seen != (file.st_ino, file.st_mtime_ns):
            self._seen = (file.st_ino, file.st_mtime_ns)
            self._adopt(*_keys_in(_read(self._path)))

    def _adopt(self, keys: Mapping[str, bytes], retired: Mapping[bytes, str]) -> None:
        names = {key: name for name, key in keys.items()}
        if len(names) < len(keys) or names.keys() & retired.keys():
            raise MeshError(f"A key is in {ROSTER_FILE} twice; each agent needs one of its own.")
        self.curve_keys = {name: _curve_key(name, key) for name, key in keys.items()}
        self.curve_names = {key.decode(): name for name, key in self.curve_keys.items()}
        self.keys, self.retired, self._names = dict(keys), dict(retired), names


@contextmanager
def edit_roster(folder: Path) -> Iterator[dict[str, RosterEntry]]:
    """Yield the roster's entries, and save them afterwards if they changed and are valid."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        entries = entries_in(folder)
        before = _ENTRIES.dump_python(entries, exclude_defaults=True)
        yield entries
        after = _ENTRIES.dump_python(entries, exclude_defaults=True)
        if after != before:
            Roster(*_keys_in(entries))
            text = json.dumps(after, indent=2, sort_keys=True)
            replace_file(folder / ROSTER_FILE, f"{text}\n".encode())


def enrol(folder: Path, names: Iterable[str]) -> Roster:
    """Give each new name a key. One that is enrolled or revoked is left as it is."""
    with edit_roster(folder) as entries:
        for name in names:
            path, entry = key_path(folder, name), entries.get(name)
            if entry is None:
                if not path.exists():
                    Identity(name).save(folder)
                entries[name] = RosterEntry(pubkey=Identity.load(folder, name).public_key.hex())
            elif entry.is_here and (
                Identity.load(folder, name).public_key != bytes.fromhex(entry.pubkey or "")
            ):
                raise MeshError(
                    f"{path} is not the key that {ROSTER_FILE} lists for {name}; "
                    f"restore the right one, or run `mesh keys rotate {name}`."
                )
    return Roster.load(folder)


def entries_in(folder: Path) -> dict[str, RosterEntry]:
    path = folder / ROSTER_FILE
    return _read(path) if path.exists() else {}


def _read(path: Path) -> dict[str, RosterEntry]:
    try:
        return _ENTRIES.validate_json(path.read_text("utf-8-sig", "replace"))
    except ValidationError as error:
        raise MeshError(f"The roster {path} is damaged ({explain(error)}).") from None


def _keys_in(entries: Mapping[str, RosterEntry]) -> tuple[dict[str, bytes], dict[bytes, str]]:
    return (
        {name: bytes.fromhex(entry.pubkey) for name, entry in entries.items() if entry.pubkey},
        {bytes.fromhex(key): name for name, entry in entries.items() for key in entry.retired},
    )


def _curve_key(name: str, public_key: bytes) -> bytes:
    try:
        curve_key = VerifyKey(public_key).to_curve25519_public_key()
    except CryptoError:
        raise MeshError(f"The key for {name} in {ROSTER_FILE} is not an ed25519 key.") from None
    return bytes(z85.encode(bytes(curve_key)))
