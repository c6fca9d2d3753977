"""A throw as a signed intent: its bytes, and the typed data that a wallet signs."""

import base64
import hashlib
import json
import struct
from dataclasses import dataclass
from typing import Any

from shared.collider.rc1.ethereum import digest_of
from shared.collider.rc1.network import Network
from shared.collider.throws import Launch, Order, Wire
from shared.collider.units import Id, id_bytes

ACTION = "game.throw.place"
METHOD = "colliderV2.placeThrow"

_PLACE_THROW = 19
_OP = struct.Struct("<I32s32s32s16s6f?")
_NO_ADDRESS = "00" * 20
_TYPES = {
    "EIP712Domain": "string name, string version, uint256 chainId, bytes32 salt",
    "ColliderIntent": (
        "bytes32 signer, string action, string description, string amount, bytes32 asset, "
        "uint256 amountBaseUnits, address token, bytes32 target, address recipient, "
        "string details, uint256 signingEpoch, uint256 nonce, uint256 issuedAtHeight, "
        "uint256 validUntilHeight, bytes32 payloadHash, bytes32 networkDomain"
    ),
}


@dataclass(frozen=True)
class Terms:
    """All that an intent says beside the throw itself."""

    network: Network
    epoch: int
    nonce: int
    issued_at_height: int
    valid_until_height: int
    decimals: int


class Intent(Wire):
    """The stored part of an intent, for tracking it. With no signature, it cannot be sent again."""

    network_domain: Id
    signer: Id
    nonce: int
    issued_at_height: int
    valid_until_height: int
    payload_hash: Id


def encode_op(order: Order) -> bytes:
    ids = map(bytes.fromhex, (order.game_id, order.user, order.asset))
    amount, commit = order.amount.to_bytes(16, "little"), bytes.fromhex(order.data_commit or "")
    return _OP.pack(_PLACE_THROW, *ids, amount, *order.launch, bool(commit)) + commit


def decode_op(op: bytes) -> Order:
    """Return the throw in `op`, or raise `ValueError` unless it is exactly a throw's bytes."""
    if len(op) < _OP.size:
        raise ValueError("too short")
    _, game_id, user, asset, amount, *launch, _ = _OP.unpack_from(op)
    order = Order(
        game_id=game_id.hex(),
        user=user.hex(),
        asset=asset.hex(),
        amount=int.from_bytes(amount, "little"),
        data_commit=op[_OP.size :].hex() or None,
        **Launch(*launch).wire(),
    )
    if encode_op(order) != op:
        raise ValueError("another operation")
    return order


def payload_hash(op: bytes) -> str:
    return hashlib.sha256(b"ColliderV2/IntentPayload/V1" + op).hexdigest()


def details_of(order: Order) -> dict[str, Any]:
    """Return the throw as the chain keeps it, its launch in 32-bit floats."""
    kept = decode_op(encode_op(order))
    ids = {name: id_bytes(getattr(kept, name)) for name in ("game_id", "user", "asset")}
    commit = {"data_commit": id_bytes(kept.data_commit) if kept.data_commit else None}
    return {"PlaceThrow": ids | {"amount": kept.amount} | kept.launch.wire() | commit}


def prepare(
    order: Order, terms: Terms, details: str | None = None, amount: str | None = None
) -> dict[str, Any]:
    """Return an honest answer to `prepareSignedIntent`, with these two as another spelt them."""
    op, network = encode_op(order), terms.network
    details = details or json.dumps(details_of(order), separators=(",", ":"))
    signer, payload, domain = (f"0x{id}" for id in (order.user, payload_hash(op), network.domain))
    typed_data = {
        "types": {name: _members(written) for name, written in _TYPES.items()},
        "primaryType": "ColliderIntent",
        "domain": {
            "name": "Collider V2",
            "version": "2",
            "chainId": str(network.evm_chain_id),
            "salt": domain,
        },
        "message": {
            "signer": signer,
            "action": ACTION,
            "description": "Place throw on Collider L1",
            "amount": amount or _in_tokens(order.amount, terms.decimals),
            "asset": f"0x{order.asset}",
            "amountBaseUnits": str(order.amount),
            "token": f"0x{network.tokens.get(order.asset, _NO_ADDRESS)}",
            "target": f"0x{order.game_id}",
            "recipient": f"0x{_NO_ADDRESS}",
            "details": details,
            "signingEpoch": str(terms.epoch),
            "nonce": str(terms.nonce),
            "issuedAtHeight": str(terms.issued_at_height),
            "validUntilHeight": str(terms.valid_until_height),
            "payloadHash": payload,
            "networkDomain": domain,
        },
    }
    return {
        "signer": signer,
        "nonce": terms.nonce,
        "issued_at_height": terms.issued_at_height,
        "valid_until_height": terms.valid_until_height,
        "action": ACTION,
        "details": details,
        "op_b64": base64.b64encode(op).decode(),
        "payload_hash": payload,
        "network_domain": domain,
        "native_intent_signing": {"evm_chain_id": network.evm_chain_id, "epoch": terms.epoch},
        "typed_data": typed_data,
        "digest": f"0x{digest_of(typed_data)}",
    }


def _members(written: str) -> list[dict[str, str]]:
    return [{"name": name, "type": type} for type, name in map(str.split, written.split(", "))]


def _in_tokens(amount: int, decimals: int) -> str:
    whole, part = divmod(amount, 10**decimals)
    number = f"{whole}.{part:0{decimals}}".rstrip("0").rstrip(".")
    return f"{number} tokens ({decimals} decimals)"
