"""A wallet that is quick to open, and the ways in which a prepared intent can be changed."""

import base64
import json
from copy import deepcopy
from importlib.util import find_spec

import pytest
from pydantic import SecretStr

from shared.collider.rc1.ethereum import accounts, digest_of
from shared.collider.rc1.intents import payload_hash
from shared.collider.rc1.wallet import Wallet

needs_wallet = pytest.mark.skipif(not find_spec("eth_account"), reason="install the wallet extra")
KEY = "4c0883a69102937d6231471b5dbb6204fe5129617082792ae468d01a3f362318"
"""The example in web3.js's manual, which gives it the address below."""
ADDRESS = "0x2c7536E3605D9C16a7a3D7b1898e529396a65c23"
USER = "00" * 12 + ADDRESS[2:].lower()
PASSPHRASE = "a passphrase for tests ✓"

_TWINS = {
    "signer": "signer",
    "action": "action",
    "details": "details",
    "nonce": "nonce",
    "issued_at_height": "issuedAtHeight",
    "valid_until_height": "validUntilHeight",
    "payload_hash": "payloadHash",
    "network_domain": "networkDomain",
}


def wallet(key=KEY):
    return Wallet.of_key(SecretStr(key))


def write_keystore(path):
    path.parent.mkdir(mode=0o700, exist_ok=True)
    path.write_text(json.dumps(accounts().encrypt(KEY, PASSPHRASE, kdf="pbkdf2", iterations=2)))
    path.chmod(0o600)


def changes(value):
    """Each place in a JSON value, with the whole value changed, cut or added to at that place."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            cut = deepcopy(value)
            del cut[key]
            yield f"{key} cut", cut
            for place, inner in changes(value[key]):
                changed = deepcopy(value)
                changed[key] = inner
                yield f"{key}.{place}", changed
        yield "added to", value | {"more": 1} if isinstance(value, dict) else [*value, value[-1]]
    elif isinstance(value, str):
        yield "changed", value[:-1] + ("2" if value[-1] == "1" else "1")
    else:
        yield "changed", (value or 0) + 1


def lies(honest):
    """Every such change to a prepared intent: bare, and with all that follows from it redone."""
    for place, changed in changes(honest):
        if place != "added to":  # A field beside the others is neither signed nor sent back.
            yield place, changed
            if (covered := _covered_up(honest, changed)) not in (None, honest, changed):
                yield f"{place}, covered up", covered
    for place, details in changes(json.loads(honest["details"])):
        yield f"details.{place}", _covered_up(honest, honest | {"details": json.dumps(details)})
    op = base64.b64decode(honest["op_b64"])
    flipped = (op[:at] + bytes([op[at] ^ 1]) + op[at + 1 :] for at in range(len(op)))
    for at, changed in enumerate([*flipped, op[:-1], op + b"\0"]):
        text = base64.b64encode(changed).decode()
        yield f"op byte {at}", _covered_up(honest, honest | {"op_b64": text})


def _covered_up(honest, changed):
    """None if it is too broken to have a digest."""
    lie = deepcopy(changed)
    try:
        message, domain = lie["typed_data"]["message"], lie["typed_data"]["domain"]
        if lie["op_b64"] != honest["op_b64"]:
            lie["payload_hash"] = f"0x{payload_hash(base64.b64decode(lie['op_b64']))}"
        for outer, inner in _TWINS.items():
            if lie[outer] != honest[outer]:
                message[inner] = str(lie[outer])
            else:
                lie[outer] = type(honest[outer])(message[inner])
        if lie["network_domain"] != honest["network_domain"]:
            domain["salt"] = lie["network_domain"]
        if (policy := lie["native_intent_signing"]) != honest["native_intent_signing"]:
            message["signingEpoch"] = str(policy["epoch"])
            domain["chainId"] = str(policy["evm_chain_id"])
        return lie | {"digest": f"0x{digest_of(lie['typed_data'])}"}
    except Exception:
        return None
