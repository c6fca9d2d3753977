"""An agent's name and ed25519 key, which both signs its envelopes and secures its link."""

import hashlib
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from cryptography.exceptions import UnsupportedAlgorithm
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey
from nacl.public import SealedBox
from nacl.signing import SigningKey

from mesh.errors import MeshError
from mesh.files import replace_file

NAME_PATTERN = r"[a-z][a-z0-9_-]{0,31}"
ROUTER = "router"


@dataclass(frozen=True)
class Identity:
    name: str
    key: SigningKey = field(default_factory=SigningKey.generate, repr=False)

    @property
    def public_key(self) -> bytes:
        return bytes(self.key.verify_key)

    @classmethod
    def load(cls, folder: Path, name: str) -> Self:
        path = key_path(folder, name)
        try:
            key = serialization.load_pem_private_key(path.read_bytes(), password=None)
        except FileNotFoundError:
            raise MeshError(
                f"The key {path} is missing; bring it back with `mesh restore FILE --keys-only`, "
                f"or replace it with `mesh keys rotate {name}`."
            ) from None
        except (ValueError, TypeError, UnsupportedAlgorithm):
            key = None
        if not isinstance(key, Ed25519PrivateKey):
            raise MeshError(f"{path} is not an unencrypted ed25519 key in PKCS#8 PEM form.")
        return cls(name, SigningKey(key.private_bytes_raw()))

    def unbox(self, boxed: str) -> str:
        """Read a secret that `Roster.box` addressed to this identity."""
        box = SealedBox(self.key.to_curve25519_private_key())
        return box.decrypt(bytes.fromhex(boxed)).decode()

    def pem(self) -> bytes:
        return Ed25519PrivateKey.from_private_bytes(bytes(self.key)).private_bytes(
            serialization.Encoding.PEM,
            serialization.PrivateFormat.PKCS8,
            serialization.NoEncryption(),
        )

    def save(self, folder: Path) -> None:
        replace_file(key_path(folder, self.name), self.pem())


def key_path(folder: Path, name: str) -> Path:
    return folder / f"{name}.pem"


def fingerprint(public_key: bytes) -> str:
    return hashlib.sha256(public_key).hexdigest()[:32]
