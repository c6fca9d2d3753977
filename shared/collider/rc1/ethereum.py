"""All that is used of the `wallet` extra. It is imported on first use, so the beta needs none."""

import sys
from functools import cache
from importlib import import_module
from importlib.util import find_spec
from types import ModuleType
from typing import Any

from mesh.errors import MeshError

_CURVE_ORDER = 0xFFFFFFFF_FFFFFFFF_FFFFFFFF_FFFFFFFE_BAAEDCE6_AF48A03B_BFD25E8C_D0364141


def require_extra() -> None:
    if not find_spec("eth_account"):
        raise MeshError(
            "Collider RC1 needs the wallet extra: `uv sync --extra wallet`, "
            "or `uv tool install '.[wallet]'`."
        )


@cache
def _eth_account() -> ModuleType:
    """Import `eth_account`, keeping the recursion limit.

    Its import lifts Python's recursion limit, and deeply nested JSON would then be a crash.
    """
    require_extra()
    limit = sys.getrecursionlimit()
    try:
        return import_module("eth_account")
    finally:
        sys.setrecursionlimit(limit)


def accounts() -> Any:
    return _eth_account().Account


def keccak(content: bytes) -> bytes:
    require_extra()
    from eth_utils.crypto import keccak

    return keccak(content)


def signable(typed_data: dict[str, Any]) -> Any:
    return _eth_account().messages.encode_typed_data(full_message=typed_data)


def signable_text(text: str) -> Any:
    """Return an EIP-191 personal message."""
    return _eth_account().messages.encode_defunct(text=text)


def digest_of(typed_data: dict[str, Any]) -> str:
    """Return the EIP-712 digest, which is what gets signed."""
    return keccak(b"\x19" + b"".join(signable(typed_data))).hex()


def signer_of(typed_data: dict[str, Any], signature: bytes) -> str | None:
    """Return the user who signed it. None if this is no signature, or the mirror image of one."""
    from eth_keys.exceptions import BadSignature
    from eth_utils.exceptions import ValidationError

    is_low = int.from_bytes(signature[32:64]) <= _CURVE_ORDER // 2
    if len(signature) != 65 or signature[64] not in (27, 28) or not is_low:
        return None
    try:
        return user_of(accounts().recover_message(signable(typed_data), signature=signature))
    except (BadSignature, ValidationError):
        return None


def user_of(address: str) -> str:
    return address.lower().removeprefix("0x").rjust(64, "0")


def address_of(user: str) -> str:
    """Return the user's address with EIP-55's checksum capitals."""
    require_extra()
    from eth_utils.address import to_checksum_address

    return to_checksum_address(user[-40:])
