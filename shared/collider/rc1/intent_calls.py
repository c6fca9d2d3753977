"""The node's calls that a throw and a withdrawal share: read the nonce, prepare, and submit."""

from typing import Any

from mesh.errors import MeshError
from shared.collider.chain import Chain, Receipt
from shared.collider.rc1.network import AuthContext, Network, UserContext
from shared.collider.rc1.wallet import Wallet

_LIFETIME_BLOCKS = 32
_SUBMITTED = ("signer", "nonce", "issued_at_height", "valid_until_height", "op_b64")


async def read_user_context(node: Chain, user: str, pinned: Network) -> UserContext:
    """Return the node's context for a wallet, if it is that wallet's and on the pinned network."""
    context = await node.read_as(UserContext, "getAuthContext", f"0x{user}")
    context.require(pinned)
    if context.user.user_id != user:
        raise MeshError("The node gave the nonce of another wallet.")
    return context


def lifetime_blocks(context: AuthContext) -> int:
    return min(_LIFETIME_BLOCKS, context.max_intent_lifetime_blocks)


async def prepare_intent(
    node: Chain, user: str, method: str, params: list[object], lifetime: int
) -> dict[str, Any]:
    """Return the node's intent for a call. It must be checked before it is signed."""
    request = {"signer": f"0x{user}", "method": method, "params": params, "ttl_blocks": lifetime}
    return await node.read_as(dict[str, Any], "prepareSignedIntent", request)


async def sign_and_submit(node: Chain, wallet: Wallet, checked: dict[str, Any]) -> Receipt:
    signed = {name: checked[name] for name in _SUBMITTED}
    signed["signature"] = wallet.sign(checked["typed_data"])
    return await node.write("submitSignedIntent", signed)
