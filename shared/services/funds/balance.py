"""What a wallet holds on the EVM chain and in the game, and what is on its way between them."""

import asyncio

from pydantic import BaseModel

from shared.collider.rc1.bridge import BridgedAsset
from shared.collider.rc1.ethereum import address_of
from shared.services.funds.account import Account


class AssetBalance(BaseModel):
    """Amounts are base units, as text."""

    asset: str
    symbol: str
    decimals: int
    in_wallet: str
    in_game: str
    arriving: str
    """Deposited, and not yet credited."""
    leaving: str
    """Taken from the game, and not yet paid."""


class Balance(BaseModel):
    address: str
    gas_wei: str
    assets: list[AssetBalance]
    unfinished: list[str]
    """The `mesh wallet` commands that were cut off, and go on when they are run again."""


async def read_balance(account: Account) -> Balance:
    in_game, requests, gas = await asyncio.gather(
        account.node.balances(account.user), account.requests(), account.evm.gas()
    )

    async def of(asset: BridgedAsset) -> AssetBalance:
        id = asset.asset
        held, deposited = await asyncio.gather(account.in_wallet(id), account.deposited(id))
        arriving = deposited and max(deposited - await account.credited(id), 0)
        leaving = sum(each.amount for each in requests if each.asset == id and not each.has_ended)
        return AssetBalance(
            **asset.model_dump(include={"asset", "symbol", "decimals"}),
            in_wallet=str(held),
            in_game=str(in_game.get(id, 0)),
            arriving=str(arriving),
            leaving=str(leaving),
        )

    stored = account.journal.read()
    commands = {"fund": stored.deposit, "withdraw": stored.withdrawal}
    return Balance(
        address=address_of(account.user),
        gas_wei=str(gas),
        assets=await asyncio.gather(*map(of, account.bridge.assets)),
        unfinished=[command for command, transfer in commands.items() if transfer],
    )
