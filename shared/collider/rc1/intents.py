"""Signed intents: a throw's bytes, and the typed data that a wallet signs for any action."""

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
_NO_ASSET = "00" * 32
_NO_AMOUNT = "No single asset amount; review details"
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
class Action:
    """What an intent asks the chain to do."""

    name: str
    description: str
    op: bytes
    details: dict[str, Any]
    signer: str
    target: str
    asset: str = _NO_ASSET
    amount: int = 0
    recipient: str = _NO_ADDRESS


@dataclass(frozen=True)
class Terms:
    """All that an intent says beside its action."""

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


def throw_action(order: Order) -> Action:
    return Action(
        name=ACTION,
        description="Place throw on Collider L1",
        op=encode_op(order),
        details=details_of(order),
        signer=order.user,
        target=order.game_id,
        asset=order.asset,
        amount=order.amount,
    )


def prepare(order: Order, terms: Terms, details: str | None = None) -> dict[str, Any]:
    """Return an honest answer to `prepareSignedIntent` for a throw."""
    return prepare_action(throw_action(order), terms, details)


def prepare_action(
    action: Action, terms: Terms, details: str | None = None, amount: str | None = None
) -> dict[str, Any]:
    """Return an honest answer to `prepareSignedIntent`, with these two as another spelt them."""
    op, network = action.op, terms.network
    details = details or json.dumps(action.details, separators=(",", ":"))
    tokens = f"{in_tokens(action.amount, terms.decimals)} tokens ({terms.decimals} decimals)"
    signer, payload, domain = (
        f"0x{id}" for id in (action.signer, payload_hash(op), network.domain)
    )
    typed_data = {
        "types": struct_types(_TYPES),
        "primaryType": "ColliderIntent",
        "domain": {
            "name": "Collider V2",
            "version": "2",
            "chainId": str(network.evm_chain_id),
            "salt": domain,
        },
        "message": {
            "signer": signer,
            "action": action.name,
            "description": action.description,
            "amount": amount or (_NO_AMOUNT if action.asset == _NO_ASSET else tokens),
            "asset": f"0x{action.asset}",
            "amountBaseUnits": str(action.amount),
            "token": f"0x{network.tokens.get(action.asset, _NO_ADDRESS)}",
            "target": f"0x{action.target}",
            "recipient": f"0x{action.recipient}",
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
        "action": action.name,
        "details": details,
        "op_b64": base64.b64encode(op).decode(),
        "payload_hash": payload,
        "network_domain": domain,
        "native_intent_signing": {"evm_chain_id": network.evm_chain_id, "epoch": terms.epoch},
        "typed_data": typed_data,
        "digest": f"0x{digest_of(typed_data)}",
    }


def struct_types(written: dict[str, str]) -> dict[str, list[dict[str, str]]]:
    """Return EIP-712's `types`, from each struct's members as Solidity lists them."""
    return {
        struct: [{"name": name, "type": type} for type, name in map(str.split, members.split(", "))]
        for struct, members in written.items()
    }


def in_tokens(amount: int, decimals: int) -> str:
    """Return base units as an exact number of tokens, with no trailing zeros."""
    whole, part = divmod(amount, 10**decimals)
    return f"{whole}.{part:0{decimals}}".rstrip("0").rstrip(".")
