"""The JSON that Collider hashes, and the addresses made from it."""

import base64
import hashlib
import json
from dataclasses import dataclass
from typing import Any, Self

import rfc8785

_RAW_SHA256_CID = bytes([0x01, 0x55, 0x12, 0x20])


def compact_json(value: Any, *, sort: bool = False) -> str:
    """Return JSON as JavaScript's `JSON.stringify` writes it, numbers included."""
    if isinstance(value, dict):
        keys = sorted(value, key=_key_order) if sort else value
        pairs = (f"{compact_json(key)}:{compact_json(value[key], sort=sort)}" for key in keys)
        return "{" + ",".join(pairs) + "}"
    if isinstance(value, list):
        return "[" + ",".join(compact_json(each, sort=sort) for each in value) + "]"
    if isinstance(value, float):
        return rfc8785.dumps(value).decode()
    return json.dumps(value, ensure_ascii=False)


def _key_order(key: str) -> tuple[int, int, str, str]:
    """Return a key's sort order.

    It is: array indices in numeric order, then dictionary order with `_` first and `a` before `A`.
    """
    if key.isascii() and key.isdigit() and str(int(key)) == key and int(key) < 2**32 - 1:
        return 0, int(key), "", ""
    return 1, 0, key.lower().replace("_", "\0"), key.swapcase()


@dataclass(frozen=True)
class Artifact:
    content: bytes

    @classmethod
    def of(cls, value: Any) -> Self:
        return cls(compact_json(value, sort=True).encode())

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    @property
    def cid(self) -> str:
        digest = _RAW_SHA256_CID + bytes.fromhex(self.sha256)
        return "b" + base64.b32encode(digest).decode().lower().rstrip("=")

    def reference(self, schema: str) -> dict[str, Any]:
        return {
            "schema": schema,
            "sha256Hex": self.sha256,
            "cid": self.cid,
            "ipfsUri": f"ipfs://{self.cid}",
            "bytes": len(self.content),
        }
