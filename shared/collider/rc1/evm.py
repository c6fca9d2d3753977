"""The EVM chain that holds the tokens: reading its contracts, and sending it transactions."""

import re
from dataclasses import dataclass
from typing import Any

from mesh.errors import MeshError
from mesh.text import one_line
from shared.collider.rc1.ethereum import address_of, keccak
from shared.collider.rc1.intents import in_tokens
from shared.json_service import JsonService

NO_GAS = "no_gas"
GAS_FAUCET = "https://core.app/tools/testnet-faucet"
# Collider's own client has the same two ceilings.
MOST_FEE_WEI = 10**15
_MOST_GAS_PRICE_WEI = 5 * 10**9
_QUANTITY = re.compile(r"0x[0-9a-fA-F]{1,64}")
_BYTES = re.compile(r"0x(?:[0-9a-fA-F]{2})*")


@dataclass(frozen=True)
class ContractCall:
    contract: str
    function: str
    """Its signature, such as `balanceOf(address)`."""
    arguments: tuple[int | str, ...]
    """Each is one word: a number, or an address or id in hex."""

    def wire(self) -> dict[str, str]:
        words = (f"{each:x}" if isinstance(each, int) else each for each in self.arguments)
        data = keccak(self.function.encode())[:4].hex() + "".join(w.zfill(64) for w in words)
        return {"to": address_of(self.contract), "data": f"0x{data}"}

    def __str__(self) -> str:
        shown = (str(each) if isinstance(each, int) else f"0x{each}" for each in self.arguments)
        return f"{self.function.partition('(')[0]}({', '.join(shown)}) on 0x{self.contract}"


def in_avax(wei: int) -> str:
    return f"{in_tokens(wei, 18)} AVAX"


def no_gas(address: str, wei: int) -> MeshError:
    return MeshError(
        f"The wallet has {in_avax(wei)}, which is too little for gas. Get test AVAX for "
        f"{address_of(address)} on Fuji's C-Chain from {GAS_FAUCET}, and run this again.",
        NO_GAS,
    )


class Evm:
    """One account's view of the chain."""

    def __init__(self, service: JsonService, chain_id: int, address: str) -> None:
        self._service = service
        self._chain_id = chain_id
        self._address = address_of(address)

    async def chain_id(self) -> int:
        return await self._number("eth_chainId")

    async def height(self) -> int:
        return await self._number("eth_blockNumber")

    async def code(self, contract: str) -> bytes:
        code = await self._ask("eth_getCode", address_of(contract), "latest")
        if not (isinstance(code, str) and _BYTES.fullmatch(code)):
            raise MeshError("The EVM node's eth_getCode cannot be read.")
        return bytes.fromhex(code[2:])

    async def gas(self) -> int:
        return await self._number("eth_getBalance", self._address, "latest")

    async def nonce(self, block: str = "latest") -> int:
        return await self._number("eth_getTransactionCount", self._address, block)

    async def is_idle(self) -> bool:
        """Return whether the account has no transaction waiting for a block."""
        return await self.nonce("pending") <= await self.nonce()

    async def read(self, call: ContractCall, block: str = "latest") -> int:
        """Return the one word that a contract's function answers with."""
        return await self._number("eth_call", call.wire(), block)

    async def transaction(self, call: ContractCall, nonce: int) -> dict[str, Any]:
        """Return the call as a transaction to sign, if its fee is fair and can be paid."""
        asked = await self._number("eth_gasPrice")
        limit = await self._number("eth_estimateGas", call.wire() | {"from": self._address})
        limit += limit // 5 + 1
        # Twice the going price keeps it from being stranded by a rise.
        price = min(2 * asked, _MOST_GAS_PRICE_WEI, MOST_FEE_WEI // limit)
        if price < asked:
            raise MeshError(
                f"Gas is too dear: the fee would be {in_avax(asked * limit)}; try again later."
            )
        if (gas := await self.gas()) < price * limit:
            raise no_gas(self._address, gas)
        fees = {"gas": limit, "gasPrice": price, "value": 0}
        return call.wire() | fees | {"nonce": nonce, "chainId": self._chain_id}

    async def send(self, signed: bytes) -> None:
        try:
            await self._ask("eth_sendRawTransaction", f"0x{signed.hex()}")
        except MeshError:
            # A retry is refused when the first try arrived and its answer was lost.
            if not await self._ask("eth_getTransactionByHash", f"0x{keccak(signed).hex()}"):
                raise

    async def _number(self, method: str, *params: object) -> int:
        result = await self._ask(method, *params)
        if not (isinstance(result, str) and _QUANTITY.fullmatch(result)):
            raise MeshError(f"The EVM node's {method} cannot be read.")
        return int(result, 16)

    async def _ask(self, method: str, *params: object) -> object:
        request = {"jsonrpc": "2.0", "id": 1, "method": method, "params": params}
        match await self._service.post(request):
            case {"error": {"message": message}}:
                told = one_line(str(message), 200).rstrip(".")
                raise MeshError(f"The EVM node refused {method}: {told}.")
            case {"result": result}:
                return result
        raise MeshError("COLLIDER_EVM_RPC_URL does not answer as an EVM node.")
