"""A wallet's account on the EVM chain and in the game, with both checked against the pins."""

import asyncio
import hashlib
import re
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, Protocol

from pydantic import ValidationError

from mesh.errors import MeshError
from shared.collider.chain import Chain
from shared.collider.rc1.bridge import Bridge, BridgedAsset, node_url, public_url
from shared.collider.rc1.ethereum import require_extra
from shared.collider.rc1.evm import ContractCall, Evm
from shared.collider.rc1.faucet import Faucet
from shared.collider.rc1.intent_calls import (
    read_user_context,
)
from shared.collider.rc1.network import ARENA, RC1, WRONG_NETWORK, Network, UserContext
from shared.collider.rc1.wallet import NO_WALLET, Keystore, Wallet
from shared.collider.throws import Wire
from shared.collider.units import Id, Units
from shared.config.home import Home
from shared.config.settings import Settings
from shared.http import http_client
from shared.json_service import JsonService
from shared.services.funds.journal import Journal

STILL_WAITING = "still_waiting"
_TEST_CHAINS = (RC1.evm_chain_id, ARENA.evm_chain_id)
_TOKENS = re.compile(r"[0-9]{1,20}(\.[0-9]{1,40})?")
_FIRST_POLL_S, _LAST_POLL_S = 0.05, 5.0


class Owner(Protocol):
    """The person whose wallet it is."""

    def tell(self, news: str) -> None: ...

    def approve(self, purpose: str, to_sign: list[str]) -> Wallet:
        """Show what is to be signed, and return the opened wallet. Raise if they decline."""


class BridgeRequest(Wire):
    """A withdrawal, as the node lists it."""

    request_id: Id
    asset: Id
    amount: Units
    to: Id
    status: str
    terminal_height: int | None = None

    @property
    def has_ended(self) -> bool:
        return self.terminal_height is not None or self.status in ("Completed", "Restored")


class _Credit(Wire):
    credited_cumulative_amount: Units


class _Stats(Wire):
    withdrawal_recent: list[dict[str, Any]] = []


@dataclass(frozen=True)
class Account:
    user: str
    network: Network
    bridge: Bridge
    node: Chain
    evm: Evm
    faucet: Faucet
    readiness: JsonService
    journal: Journal
    wait_s: float

    @property
    def address(self) -> str:
        return self.user[-40:]

    async def context(self) -> UserContext:
        return await read_user_context(self.node, self.user, self.network)

    async def in_wallet(self, asset: str) -> int:
        token = self.network.tokens[asset]
        return await self.evm.read(ContractCall(token, "balanceOf(address)", (self.address,)))

    async def deposited(self, asset: str, block: str = "latest") -> int:
        """Return all that the custody contract has ever taken for the wallet."""
        function = "cumulativeDeposits(bytes32,address)"
        call = ContractCall(self.bridge.custody, function, (asset, self.address))
        return await self.evm.read(call, block)

    async def credited(self, asset: str) -> int:
        """Return how much of all that was deposited has reached the game."""
        ids = f"0x{asset}", f"0x{self.user}"
        credit = await self.node.read_as(_Credit, "getBridgeDepositCredit", *ids)
        return credit.credited_cumulative_amount

    async def requests(self) -> list[BridgeRequest]:
        """Return the wallet's withdrawals, among the recent ones that the node lists."""
        listed = (await self.node.read_as(_Stats, "getClcBridgeStats")).withdrawal_recent
        own = (each for each in listed if str(each.get("to")).lower().endswith(self.user))
        try:
            return [BridgeRequest.model_validate(each) for each in own]
        except ValidationError:
            raise MeshError("The node's list of withdrawals cannot be read.") from None

    async def wait_for(self, what: str, has_come: Callable[[], Awaitable[object]]) -> None:
        clock, pause_s = asyncio.get_running_loop().time, _FIRST_POLL_S
        deadline = clock() + self.wait_s
        while not await has_come():
            if clock() >= deadline:
                raise MeshError(
                    f"Still waiting for {what}. Run the same command again to go on; nothing will "
                    "be done twice.",
                    STILL_WAITING,
                )
            await asyncio.sleep(pause_s)
            pause_s = min(2 * pause_s, _LAST_POLL_S)

    async def require_pinned(self) -> None:
        _, chain_id, code = await asyncio.gather(
            self.context(), self.evm.chain_id(), self.evm.code(self.bridge.custody)
        )
        if chain_id != self.network.evm_chain_id:
            problem = f"COLLIDER_EVM_RPC_URL is on chain {chain_id}, not the pinned one"
        elif hashlib.sha256(code).hexdigest() != self.bridge.custody_code_sha256:
            problem = f"The code at 0x{self.bridge.custody} is not the pinned custody contract"
        else:
            return
        raise MeshError(f"{problem}, so nothing will be signed.", WRONG_NETWORK)


@asynccontextmanager
async def open_account(home: Home, settings: Settings, wait_s: float = 0) -> AsyncIterator[Account]:
    """Yield the account of a home's wallet. Each of its waits gives up after `wait_s`."""
    require_extra()
    if not (keystore := Keystore.find(home.wallet)):
        raise MeshError(NO_WALLET)
    network, bridge = Network.pinned_by(settings), Bridge.pinned_by(settings)
    if network.evm_chain_id not in _TEST_CHAINS:
        raise MeshError(
            "Funds move only on Fuji (43113) or a local test chain (31337); "
            "correct COLLIDER_EVM_CHAIN_ID.",
            WRONG_NETWORK,
        )
    for each in bridge.assets:
        if each.asset not in network.tokens:
            raise MeshError(f"COLLIDER_TOKENS names no contract for {each.symbol}, {each.asset}.")
    address, url = keystore.user[-40:], node_url(settings)
    async with http_client(timeout=20) as client:
        evm = JsonService("The EVM node", client, settings.collider_evm_rpc_url)
        faucet = JsonService("The faucet", client, public_url(settings, "/rc1/test-faucet"))
        account = Account(
            user=keystore.user,
            network=network,
            bridge=bridge,
            node=Chain(client, lambda: url, settings.redactor()),
            evm=Evm(evm, network.evm_chain_id, address),
            faucet=Faucet(faucet, network, bridge, address),
            readiness=JsonService("The bridge", client, public_url(settings, "/rc1/readiness")),
            journal=Journal(home.data / f"funds-{network.domain[:8]}-{address[:8]}.json"),
            wait_s=wait_s,
        )
        await account.require_pinned()
        yield account


def read_amount(written: str, asset: BridgedAsset) -> int:
    """Return a number of tokens in base units, if the bridge would carry it."""
    if not _TOKENS.fullmatch(written):
        raise MeshError("Give the amount as a number of tokens, such as 250 or 0.5.")
    amount = Fraction(written) * 10**asset.decimals
    if amount.denominator != 1:
        raise MeshError(f"{asset.symbol} has only {asset.decimals} decimal places.")
    if amount < asset.minimum:
        raise MeshError(f"The bridge carries no less than {asset.in_words(asset.minimum)}.")
    return int(amount)


def require_same_transfer(
    unfinished: tuple[BridgedAsset, int], asset: str | None, amount: str | None, command: str
) -> None:
    """Raise if what is asked for is not the unfinished transfer. What is left out agrees."""
    its_asset, its_amount = unfinished
    is_same = asset is None or its_asset.is_named(asset)
    if not is_same or (amount is not None and read_amount(amount, its_asset) != its_amount):
        raise MeshError(
            f"A transfer of {its_asset.in_words(its_amount)} is unfinished; first run "
            f"`mesh wallet {command}` with no amount or asset."
        )
