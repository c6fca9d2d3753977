"""The public keys that belong to this mesh. Any other key is refused."""

import json
from collections.abc import Iterable, Mapping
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

ROSTER_FILE = "public-keys.json"


class _Entry(BaseModel):
    pubkey: str = Field(pattern=r"^[0-9a-fA-F]{64}$")


_ENTRIES = TypeAdapter(dict[Annotated[str, Field(pattern=f"^{NAME_PATTERN}$")], _Entry])


class Roster:
    def __init__(self, keys: Mapping[str, bytes]) -> None:
        self.keys = dict(keys)
        self._names = {key: name for name, key in keys.items()}
        if len(self._names) < len(self.keys):
            raise MeshError(f"Two agents in {ROSTER_FILE} share a key; each needs its own.")
        self.curve_keys = {name: _curve_key(name, key) for name, key in keys.items()}

    def name_of(self, public_key: bytes) -> str | None:
        return self._names.get(public_key)

    def box(self, name: str, secret: str) -> str:
        """Encrypt a secret for one agent, so that it can lie in the router's mailbox."""
        box = SealedBox(VerifyKey(self.keys[name]).to_curve25519_public_key())
        return box.encrypt(secret.encode()).hex()

    @classmethod
    def load(cls, folder: Path) -> Self:
        path = folder / ROSTER_FILE
        if not path.exists():
            return cls({})
        try:
            entries = _ENTRIES.validate_json(path.read_text("utf-8-sig", "replace"))
        except ValidationError as error:
            raise MeshError(f"The roster {path} is damaged ({explain(error)}).") from None
        return cls({name: bytes.fromhex(entry.pubkey) for name, entry in entries.items()})

    def save(self, folder: Path) -> None:
        entries = {name: {"pubkey": key.hex()} for name, key in sorted(self.keys.items())}
        replace_file(folder / ROSTER_FILE, json.dumps(entries, indent=2).encode() + b"\n")


def enrol(folder: Path, names: Iterable[str]) -> Roster:
    """Give each new name a key. An enrolled key is never replaced: signatures rest on it."""
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    with FileLock(folder / ".lock"):
        known = Roster.load(folder).keys
        keys = dict(known)
        for name in names:
            if name not in known and not key_path(folder, name).exists():
                Identity(name).save(folder)
            public_key = Identity.load(folder, name).public_key
            if keys.setdefault(name, public_key) != public_key:
                raise MeshError(
                    f"{key_path(folder, name)} is not the key that {ROSTER_FILE} lists for "
                    f"{name}; restore the right one, or remove that entry to adopt this one."
                )
        roster = Roster(keys)
        if keys != known:
            roster.save(folder)
        return roster


def _curve_key(name: str, public_key: bytes) -> bytes:
    try:
        curve_key = VerifyKey(public_key).to_curve25519_public_key()
    except CryptoError:
        raise MeshError(f"The key for {name} in {ROSTER_FILE} is not an ed25519 key.") from None
    return bytes(z85.encode(bytes(curve_key)))
