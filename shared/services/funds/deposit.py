"""Funding play: the faucet's grant, an exact approval, the deposit, and its credit in the game."""

from mesh.errors import MeshError
from shared.collider.rc1.bridge import BridgedAsset
from shared.collider.rc1.evm import GAS_FAUCET, MOST_FEE_WEI, ContractCall, in_avax, no_gas
from shared.collider.rc1.faucet import COMPLETE
from shared.json_service import SERVICE_FAILED
from shared.services.funds.account import Account, Owner, read_amount, require_same_transfer
from shared.services.funds.journal import OpenDeposit


async def fund(account: Account, owner: Owner, symbol: str | None, tokens: str | None) -> None:
    """Finish the unfinished deposit, or else make a new one. With no amount, all is deposited."""
    await account.wait_for("the wallet's last transaction", account.evm.is_idle)
    if deposit := account.journal.read().deposit:
        asset = account.bridge.asset(deposit.asset)
        require_same_transfer((asset, deposit.amount), symbol, tokens, "fund")
        owner.tell(f"Going on with the deposit of {asset.in_words(deposit.amount)}.")
        if not await _is_made(account, deposit):
            deposit = await _send(account, owner, asset, deposit.amount, deposit)
    else:
        asset = account.bridge.asset(symbol)
        if not (amount := await _amount_at_hand(account, owner, asset, tokens)):
            owner.tell(f"The wallet holds no {asset.symbol} to deposit.")
            return
        deposit = await _send(account, owner, asset, amount)

    async def is_credited() -> bool:
        return await account.credited(asset.asset) >= deposit.total

    await account.wait_for("the deposit's block", lambda: _is_made(account, deposit))
    owner.tell("The custody contract has the deposit; waiting for the game to credit it.")
    await account.wait_for("the game to credit the deposit", is_credited)
    owner.tell(f"{asset.in_words(deposit.amount)} reached the game.")
    account.journal.save(deposit=None)


async def _amount_at_hand(
    account: Account, owner: Owner, asset: BridgedAsset, tokens: str | None
) -> int:
    """Return the amount to deposit, having claimed from the faucet if the wallet lacks it."""
    wanted = read_amount(tokens, asset) if tokens is not None else None
    if asset == account.bridge.faucet_asset and (
        await account.in_wallet(asset.asset) < (wanted or asset.minimum)
        or not await account.evm.gas()
    ):
        await _claim(account, owner)
    held = await account.in_wallet(asset.asset)
    if wanted and wanted > held:
        raise MeshError(f"The wallet holds only {asset.in_words(held)}.")
    return wanted or (held if held >= asset.minimum else 0)


async def _claim(account: Account, owner: Owner) -> None:
    faucet, bridge = account.faucet, account.bridge

    async def is_paid() -> bool:
        return await faucet.stage() == COMPLETE

    try:
        if (stage := await faucet.stage()) == COMPLETE:
            owner.tell("The faucet gives each wallet one grant, and this one has had it.")
            return
        if stage is None:
            challenge = await faucet.challenge()
            grant = f"{bridge.faucet_asset.in_words(bridge.grant)} and {in_avax(bridge.gas_grant)}"
            wallet = owner.approve(
                f"Claim {grant} from the faucet, by signing this message:", [challenge.message]
            )
            await faucet.claim(challenge, wallet.sign_text(challenge.message))
        owner.tell("The faucet has the claim; waiting for it to pay.")
        await account.wait_for("the faucet to pay", is_paid)
    except MeshError as error:
        if error.code != SERVICE_FAILED:
            raise
        raise MeshError(
            f"{error} Without it, send the wallet tokens yourself, and get test AVAX for gas from "
            f"{GAS_FAUCET}.",
            error.code,
        ) from None


async def _send(
    account: Account,
    owner: Owner,
    asset: BridgedAsset,
    amount: int,
    unfinished: OpenDeposit | None = None,
) -> OpenDeposit:
    """Approve the amount unless that is done, and send the deposit."""
    evm, custody, token = account.evm, account.bridge.custody, account.network.tokens[asset.asset]
    allowance = ContractCall(token, "allowance(address,address)", (account.address, custody))
    approval = ContractCall(token, "approve(address,uint256)", (custody, amount))
    transfer = ContractCall(
        custody, "depositTo(bytes32,uint256,address)", (asset.asset, amount, account.address)
    )

    async def is_approved() -> bool:
        return await evm.read(allowance) == amount

    if not await evm.gas():
        raise no_gas(account.address, 0)
    await _require_open(account, asset)
    calls = [transfer] if unfinished or await is_approved() else [approval, transfer]
    wallet = owner.approve(
        f"Deposit {asset.in_words(amount)}, by signing the following on EVM chain "
        f"{account.network.evm_chain_id}, for a fee of at most {in_avax(MOST_FEE_WEI)} each:",
        [*map(str, calls)],
    )
    nonce = unfinished.nonce if unfinished else await evm.nonce()
    if approval in calls:
        await evm.send(wallet.sign_transaction(await evm.transaction(approval, nonce)))
        await account.wait_for("the approval's block", is_approved)
        nonce += 1
    transaction = await evm.transaction(transfer, nonce)
    deposit = unfinished or OpenDeposit(
        asset=asset.asset,
        amount=amount,
        nonce=nonce,
        total=await account.deposited(asset.asset) + amount,
    )
    account.journal.save(deposit=deposit)
    await evm.send(wallet.sign_transaction(transaction))
    return deposit


async def _require_open(account: Account, asset: BridgedAsset) -> None:
    """Raise unless a deposit made now would be taken, and credited."""
    custody = account.bridge.custody
    match await account.readiness.get("/status"):
        case {"ready": True, "scope": {"contract": str(named)}} if named.lower() == f"0x{custody}":
            call = ContractCall(custody, "depositsEnabled(bytes32)", (asset.asset,))
            if await account.evm.read(call):
                return
    raise MeshError(f"The bridge is taking no deposits of {asset.symbol}; try again later.")


async def _is_made(account: Account, deposit: OpenDeposit) -> bool:
    """Return whether the contract has the deposit. If it never can, forget it and raise."""
    # Both are read at one block, since the nodes behind one address may be at different heights.
    block = hex(await account.evm.height())
    if await account.evm.nonce(block) <= deposit.nonce:
        return False
    if await account.deposited(deposit.asset, block) >= deposit.total:
        return True
    account.journal.save(deposit=None)
    raise MeshError(
        "The deposit failed, or another transaction took its place, so it moved no tokens. "
        "Run `mesh wallet fund` to try anew."
    )
