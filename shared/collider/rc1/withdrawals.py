"""What a withdrawal and its cancellation sign: an order to the custody contract, then an intent."""

import base64
import re
import struct
from contextlib import suppress
from dataclasses import dataclass
from enum import IntEnum
from typing import Any

from shared.collider.rc1.bridge import Bridge
from shared.collider.rc1.ethereum import digest_of
from shared.collider.rc1.evm import ContractCall
from shared.collider.rc1.intent_check import require_same, unfaithful
from shared.collider.rc1.intents import Action, struct_types
from shared.collider.rc1.network import Counter, Network
from shared.collider.throws import Wire
from shared.collider.units import Id, Units, id_bytes

_REQUEST_WITHDRAWAL = 27
_OTHER_OPS = (12, 19, _REQUEST_WITHDRAWAL, 39)
"""The tags that Collider's vectors show to be no cancellation."""
_REQUEST = struct.Struct("<I32s32s16sQ32sQ")
_CANCELLATION = struct.Struct("<I32s32sQ")
_CANCELLING = re.compile(r"Cancel[A-Za-z ,;-]{0,100}")
_BY_THE_USER = 1
_TYPES = {
    "EIP712Domain": (
        "string name, string version, uint256 chainId, address verifyingContract, bytes32 salt"
    ),
    "CustodyWithdrawal": (
        "bytes32 requestId, bytes32 policyHash, address token, address beneficiary, "
        "uint256 amount, uint8 action, uint8 authorityKind"
    ),
}


class Withdrawal(Wire):
    user: Id
    asset: Id
    amount: Units
    withdrawal_nonce: Counter
    origin_ref_id: Id

    def arguments(self) -> list[object]:
        ids = (f"0x{self.asset}", f"0x{self.user}")
        return [*ids, str(self.amount), self.withdrawal_nonce, f"0x{self.origin_ref_id}"]


class CustodyAction(IntEnum):
    PAY = 1
    CANCEL = 2


@dataclass(frozen=True)
class CustodyOrder:
    """The wallet's order to the custody contract to pay it a withdrawal, or to cancel one."""

    network: Network
    bridge: Bridge
    request_id: str
    user: str
    asset: str
    amount: int
    action: CustodyAction

    def typed_data(self) -> dict[str, Any]:
        message = {
            name: f"0x{value}" if isinstance(value, str) else str(value)
            for name, value in self._fields().items()
        }
        return {
            "types": struct_types(_TYPES),
            "primaryType": "CustodyWithdrawal",
            "domain": {
                "name": "Collider V2 Custody",
                "version": "1",
                "chainId": str(self.network.evm_chain_id),
                "verifyingContract": f"0x{self.bridge.custody}",
                "salt": f"0x{self.bridge.route}",
            },
            "message": message,
        }

    def digest_call(self) -> ContractCall:
        """Return the call by which the contract gives its own digest of this order."""
        function = "custodyAuthorizationDigest(bytes32,bytes32,address,address,uint256,uint8,uint8)"
        return ContractCall(self.bridge.custody, function, tuple(self._fields().values()))

    def require_previewed(self, preview: dict[str, Any]) -> None:
        """Raise unless the node's preview is of this very order."""
        ours, theirs = self.typed_data(), preview.get("custody_typed_data")
        # A cancellation's may leave out the domain's type, which follows from the domain.
        match theirs:
            case {"types": dict(types)} if "EIP712Domain" not in types:
                del ours["types"]["EIP712Domain"]
        expected = {
            "request_id": f"0x{self.request_id}",
            "user_custody_signature_required": True,
            "expected_user_signer": f"0x{self.user[-40:]}",
            "custody_typed_data": ours,
            "custody_digest": f"0x{digest_of(self.typed_data())}",
        }
        require_same(expected, preview)

    def _fields(self) -> dict[str, int | str]:
        return {
            "requestId": self.request_id,
            "policyHash": self.bridge.asset(self.asset).policy_hash,
            "token": self.network.tokens[self.asset],
            "beneficiary": self.user[-40:],
            "amount": self.amount,
            "action": self.action.value,
            "authorityKind": _BY_THE_USER,
        }


def require_pinned_route(preview: dict[str, Any], withdrawal: Withdrawal, bridge: Bridge) -> None:
    """Raise unless the node previews this withdrawal, by the pinned route and attestor."""
    expected = {
        "origin_ref_id": f"0x{withdrawal.origin_ref_id}",
        "withdrawal_nonce": withdrawal.withdrawal_nonce,
        "route_id": f"0x{bridge.route}",
        "policy_hash": f"0x{bridge.asset(withdrawal.asset).policy_hash}",
        "attestor_required_after_acceptance": True,
        "expected_attestor_after_acceptance": f"0x{bridge.attestor}",
    }
    require_same(expected, preview)


def request_action(withdrawal: Withdrawal, custody_signature: bytes) -> Action:
    user, asset, origin = withdrawal.user, withdrawal.asset, withdrawal.origin_ref_id
    head = _REQUEST.pack(
        _REQUEST_WITHDRAWAL,
        bytes.fromhex(asset),
        bytes.fromhex(user),
        withdrawal.amount.to_bytes(16, "little"),
        withdrawal.withdrawal_nonce,
        bytes.fromhex(origin),
        len(custody_signature),
    )
    details = {
        "token": id_bytes(asset),
        "user": id_bytes(user),
        "amount": withdrawal.amount,
        "withdrawal_nonce": withdrawal.withdrawal_nonce,
        "origin_ref_id": id_bytes(origin),
        "custody_signature": list(custody_signature),
    }
    return Action(
        name="bridge.withdraw.request",
        description="Withdraw to your custody-chain wallet",
        op=head + custody_signature,
        details={"RequestWithdrawal": details},
        signer=user,
        target=origin,
        asset=asset,
        amount=withdrawal.amount,
        recipient=user[-40:],
    )


def cancel_action(order: CustodyOrder, custody_signature: bytes, offered: dict[str, Any]) -> Action:
    """Return a cancellation, with the tag and description in the node's offer.

    No vector shows those two. The signed action and details still name nothing but this request.
    """
    tag, description = None, ""
    with suppress(LookupError, TypeError, ValueError, struct.error):
        description = str(offered["typed_data"]["message"]["description"])
        (tag,) = struct.unpack_from("<I", base64.b64decode(offered["op_b64"]))
    if not _CANCELLING.fullmatch(description):
        raise unfaithful("description")
    if tag is None or tag in _OTHER_OPS:
        raise unfaithful("op_b64")
    ids = map(bytes.fromhex, (order.user, order.request_id))
    details = {
        "actor": id_bytes(order.user),
        "request_id": id_bytes(order.request_id),
        "custody_signature": list(custody_signature),
    }
    return Action(
        name="bridge.withdraw.cancel",
        description=description,
        op=_CANCELLATION.pack(tag, *ids, len(custody_signature)) + custody_signature,
        details={"CancelWithdrawal": details},
        signer=order.user,
        target=order.request_id,
    )
