"""Taking funds out of the game, and cancelling that. The bridge's operator makes the payment."""

import secrets
from collections.abc import Callable
from typing import Any

from mesh.errors import MeshError
from shared.collider.chain import RPC_ERROR, parse
from shared.collider.rc1.ethereum import address_of, digest_of
from shared.collider.rc1.intent_calls import (
    lifetime_blocks,
    prepare_intent,
    sign_and_submit,
)
from shared.collider.rc1.intent_check import checked_action, unfaithful
from shared.collider.rc1.intents import Action, Terms
from shared.collider.rc1.wallet import Wallet
from shared.collider.rc1.withdrawals import (
    CustodyAction,
    CustodyOrder,
    Withdrawal,
    cancel_action,
    request_action,
    require_pinned_route,
)
from shared.collider.throws import Wire
from shared.collider.units import Id
from shared.services.funds.account import (
    Account,
    BridgeRequest,
    Owner,
    read_amount,
    require_same_transfer,
)
from shared.services.funds.journal import OpenWithdrawal

_PENDING, _PAID = "Pending", "Completed"


class _Preview(Wire):
    request_id: Id


class _Command(Wire):
    withdrawal: dict[str, Any]


async def withdraw(account: Account, owner: Owner, symbol: str | None, tokens: str | None) -> None:
    """Finish the unfinished withdrawal, or else make a new one. With no amount, all is taken."""
    stored = account.journal.read().withdrawal
    if unfinished := stored or await _open_request(account):
        asset = account.bridge.asset(unfinished.asset)
        require_same_transfer((asset, unfinished.amount), symbol, tokens, "withdraw")
        owner.tell(f"Going on with the withdrawal of {asset.in_words(unfinished.amount)}.")
        request_id = unfinished.request_id
        if stored and await _free_nonce(account) == stored.nonce:
            stored = await _request(account, owner, stored)
    else:
        stored = await _request(account, owner, await _new(account, symbol, tokens))
        request_id = stored.request_id
    if stored and not await _was_taken(account, stored):
        raise MeshError("The request expired before the chain took it; run this again.")
    await _await_end(account, owner, request_id)


async def cancel_withdrawal(account: Account, owner: Owner) -> None:
    """Cancel the unfinished withdrawal, unless the bridge pays it first."""
    stored = account.journal.read().withdrawal
    if not (unfinished := stored or await _open_request(account)):
        raise MeshError("There is no unfinished withdrawal to cancel.")
    if stored and not await _was_taken(account, stored):
        owner.tell("The chain never took the withdrawal, so the tokens are still in the game.")
        account.journal.save(withdrawal=None)
        return
    await _free_nonce(account)  # An earlier cancellation may be on its way.
    if (request := await _find(account, unfinished.request_id)) and request.status == _PENDING:
        await _cancel(account, owner, request)
    if await _await_end(account, owner, unfinished.request_id) == _PAID:
        raise MeshError("It was too late to cancel. `mesh wallet fund` puts the tokens back.")


async def _new(account: Account, symbol: str | None, tokens: str | None) -> Withdrawal:
    asset = account.bridge.asset(symbol)
    held = (await account.node.balances(account.user)).get(asset.asset, 0)
    amount = held if tokens is None else read_amount(tokens, asset)
    if not asset.minimum <= amount <= held:
        raise MeshError(f"The game holds only {asset.in_words(held)} of this wallet's.")
    return Withdrawal(
        user=account.user,
        asset=asset.asset,
        amount=amount,
        # The wallet's own counter makes it larger than that of any earlier withdrawal.
        withdrawal_nonce=await _free_nonce(account) + 1,
        origin_ref_id=secrets.token_hex(32),
    )


async def _request(account: Account, owner: Owner, withdrawal: Withdrawal) -> OpenWithdrawal:
    """Sign and submit the request. One that was stored keeps its id and its nonce."""
    stored = withdrawal if isinstance(withdrawal, OpenWithdrawal) else None
    method, arguments = "prepareBridgeUserWithdrawal", withdrawal.arguments()
    preview = await account.node.read_as(dict[str, Any], method, *arguments)
    request_id = (stored or parse(_Preview, preview, method)).request_id
    require_pinned_route(preview, withdrawal, account.bridge)
    order = _order(account, request_id, withdrawal, CustodyAction.PAY)
    wallet, signature = await _sign_order(account, owner, order, preview)
    intent = await _checked_intent(
        account,
        "requestWithdrawal",
        [*arguments, f"0x{signature.hex()}"],
        lambda _: request_action(withdrawal, signature),
        account.bridge.asset(withdrawal.asset).decimals,
    )
    if stored and intent["nonce"] != stored.nonce:
        return stored  # An earlier copy of the request may be what has spent that nonce.
    placed = {name: intent[name] for name in ("nonce", "valid_until_height")}
    stored = OpenWithdrawal.model_validate(dict(withdrawal) | placed | {"request_id": request_id})
    account.journal.save(withdrawal=stored)
    await _submit(account, wallet, intent)
    return stored


async def _cancel(account: Account, owner: Owner, request: BridgeRequest) -> None:
    id = f"0x{request.request_id}"
    preview = await account.node.read_as(dict[str, Any], "prepareBridgeCancellation", id)
    order = _order(account, request.request_id, request, CustodyAction.CANCEL)
    wallet, signature = await _sign_order(account, owner, order, preview)
    intent = await _checked_intent(
        account,
        "cancelWithdrawal",
        [f"0x{account.user}", id, f"0x{signature.hex()}"],
        lambda offered: cancel_action(order, signature, offered),
    )
    await _submit(account, wallet, intent)
    await _await_fate(account, intent["nonce"], intent["valid_until_height"])
    if (after := await _find(account, request.request_id)) and after.status == _PENDING:
        raise MeshError("The chain did not take the cancellation; run this again.")


def _order(
    account: Account, request_id: str, of: Withdrawal | BridgeRequest, action: CustodyAction
) -> CustodyOrder:
    pins = account.network, account.bridge
    return CustodyOrder(*pins, request_id, account.user, of.asset, of.amount, action)


async def _sign_order(
    account: Account, owner: Owner, order: CustodyOrder, preview: dict[str, Any]
) -> tuple[Wallet, bytes]:
    """Sign the order, once the node, the contract and the owner all agree with it."""
    words = account.bridge.asset(order.asset).in_words(order.amount)
    order.require_previewed(preview)
    typed_data = order.typed_data()
    if await account.evm.read(order.digest_call()) != int(digest_of(typed_data), 16):
        raise unfaithful("the custody contract's digest")
    is_paying = order.action is CustodyAction.PAY
    verb = "Withdraw" if is_paying else "Cancel the withdrawal of"
    fields = "".join(f"\n  {name}: {value}" for name, value in typed_data["message"].items())
    wallet = owner.approve(
        f"{verb} {words} to {address_of(account.user)}, by signing these two. They cost no gas:",
        [
            f"An order to the custody contract 0x{account.bridge.custody}{fields}",
            f"A bridge.withdraw.{'request' if is_paying else 'cancel'} intent, which carries that "
            f"order to network 0x{account.network.domain}",
        ],
    )
    return wallet, bytes.fromhex(wallet.sign(typed_data)[2:])


async def _checked_intent(
    account: Account,
    method: str,
    params: list[object],
    action_in: Callable[[dict[str, Any]], Action],
    decimals: int = 0,
) -> dict[str, Any]:
    """Return the node's intent for a call, if it is the expected action in every field."""
    await _free_nonce(account)
    before = await account.context()
    lifetime = lifetime_blocks(before)
    offered = await prepare_intent(
        account.node, account.user, f"colliderV2.{method}", params, lifetime
    )
    after, issued = await account.context(), offered.get("issued_at_height")
    if after.user.next_available_nonce != (nonce := before.user.accepted_next_nonce):
        raise MeshError("The wallet signed a throw meanwhile; run this again.")
    heights = range(before.last_accepted_height, after.last_accepted_height + 1)
    if type(issued) is not int or issued not in heights:
        raise unfaithful("issued_at_height")
    epoch = after.native_intent_signing.epoch
    terms = Terms(account.network, epoch, nonce, issued, issued + lifetime, decimals)
    return checked_action(offered, action_in(offered), terms)


async def _submit(account: Account, wallet: Wallet, intent: dict[str, Any]) -> None:
    receipt = await sign_and_submit(account.node, wallet, intent)
    if receipt.answer in ("refused", "unsent"):
        raise MeshError(
            f"{receipt.detail} Run this again, or give up with `mesh wallet withdraw --cancel`."
        )


async def _free_nonce(account: Account) -> int:
    """Return the wallet's next nonce, once no signed action of its is waiting for a block."""

    async def is_idle() -> bool:
        nonces = (await account.context()).user
        return nonces.accepted_next_nonce == nonces.next_available_nonce

    await account.wait_for("the wallet's last signed action", is_idle)
    return (await account.context()).user.accepted_next_nonce


async def _was_taken(account: Account, stored: OpenWithdrawal) -> bool:
    return await _await_fate(account, stored.nonce, stored.valid_until_height)


async def _await_fate(account: Account, nonce: int, valid_until_height: int) -> bool:
    """Wait until an intent's nonce is spent or it has expired, and return whether it is spent."""

    async def is_decided() -> bool:
        context = await account.context()
        is_spent = context.user.accepted_next_nonce > nonce
        return is_spent or context.last_accepted_height > valid_until_height

    await account.wait_for("the chain to take the signed request, or let it expire", is_decided)
    return (await account.context()).user.accepted_next_nonce > nonce


async def _await_end(account: Account, owner: Owner, request_id: str) -> str:
    """Wait for the request to end, say how it did, and return its last status."""

    async def has_ended() -> bool:
        request = await _find(account, request_id)
        return not request or request.has_ended

    if not await has_ended():
        owner.tell(f"The game has request 0x{request_id}; waiting for the bridge.")
        await account.wait_for("the bridge to pay or cancel the withdrawal", has_ended)
    if not (request := await _find(account, request_id)):
        account.journal.save(withdrawal=None)
        raise MeshError(
            "The node does not list the withdrawal: it was turned down, or it ended long ago. "
            "Check `mesh wallet balance` before you withdraw again."
        )
    words = account.bridge.asset(request.asset).in_words(request.amount)
    if request.status == _PAID:
        owner.tell(f"{words} was paid to the wallet.")
    else:
        owner.tell(f"The withdrawal of {words} ended unpaid, as {request.status}.")
    account.journal.save(withdrawal=None)
    return request.status


async def _open_request(account: Account) -> BridgeRequest | None:
    """Return a withdrawal that the node holds for the wallet, wherever it was made."""
    return next((each for each in await account.requests() if not each.has_ended), None)


async def _find(account: Account, request_id: str) -> BridgeRequest | None:
    """Return a request from the node's recent list, or from its work for the bridge."""
    for each in await account.requests():
        if each.request_id == request_id:
            return each
    method = "getBridgeWithdrawalCommand"
    try:
        command = await account.node.read(method, f"0x{request_id}")
    except MeshError as error:
        if error.code != RPC_ERROR:
            raise
        return None
    if not command:
        return None
    known = {"request_id": request_id, "status": _PENDING}
    return parse(BridgeRequest, known | parse(_Command, command, method).withdrawal, method)
