"""A real EVM, py-evm, behind JSON-RPC on loopback."""

import sys
import threading
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import pytest

from shared.collider.rc1.ethereum import accounts, address_of, keccak
from shared.collider.rc1.evm import ContractCall
from shared.collider.rc1.network import ARENA
from tests.support.server import Reply, StandIn

needs_evm = pytest.mark.skipif(
    not all(map(find_spec, ("eth_account", "eth_tester", "eth", "vyper"))),
    reason="the local EVM needs the `ci` group",
)


@cache
def _compiled(name):
    import vyper

    source = (Path(__file__).with_name("contracts") / f"{name}.vy").read_text("utf-8")
    return vyper.compile_code(source, output_formats=["bytecode"])["bytecode"]


def _new_tester():
    limit = sys.getrecursionlimit()
    from eth_tester import EthereumTester, PyEVMBackend

    sys.setrecursionlimit(limit)  # py-evm lifts it, and deep JSON would then crash other tests.
    backend = PyEVMBackend()
    type(backend.chain).chain_id = ARENA.evm_chain_id
    return EthereumTester(backend)


class EvmServer(StandIn):
    """While `is_mining` is false, transactions wait in `waiting` for `mine`."""

    def __init__(self):
        super().__init__()
        self.tester, self.lock = _new_tester(), threading.RLock()
        self.operator = self.tester.get_accounts()[0]
        self.gas_price, self.is_mining, self.waiting = 10**9, True, []

    def deploy(self, name, arguments=""):
        return self.transact(data=_compiled(name) + arguments)["contract_address"][2:].lower()

    def transact(self, **transaction):
        with self.lock:
            sent = self.tester.send_transaction({"from": self.operator, "gas": 10**6} | transaction)
            receipt = self.tester.get_transaction_receipt(sent)
        assert receipt["status"] == 1
        return receipt

    def write(self, contract, function, *arguments):
        self.transact(**ContractCall(contract, function, arguments).wire())

    def read(self, contract, function, *arguments):
        return int(self.eth_call(ContractCall(contract, function, arguments).wire(), "latest"), 16)

    def pay(self, address, wei):
        self.transact(to=address_of(address), value=wei)

    def mine(self):
        with self.lock:
            while self.waiting:
                self.tester.send_raw_transaction(self.waiting.pop(0))

    def answer(self, request):
        method = getattr(self, request.body["method"])
        try:
            with self.lock:
                outcome = {"result": method(*request.body["params"])}
        except Exception as error:
            outcome = {"error": {"code": -32000, "message": repr(error)}}
        return Reply({"jsonrpc": "2.0", "id": 1} | outcome)

    def eth_chainId(self):
        return hex(self.tester.backend.chain.chain_id)

    def eth_blockNumber(self):
        return hex(self.tester.get_block_by_number()["number"])

    def eth_gasPrice(self):
        return hex(self.gas_price)

    def eth_getCode(self, address, block):
        return self.tester.get_code(address, block)

    def eth_getBalance(self, address, block):
        return hex(self.tester.get_balance(address, block))

    def eth_getTransactionCount(self, address, block):
        if block == "pending":
            senders = [accounts().recover_transaction(each) for each in self.waiting]
            return hex(self.tester.get_nonce(address) + senders.count(address))
        return hex(self.tester.get_nonce(address, _block(block)))

    def eth_call(self, call, block):
        with self.lock:
            return self.tester.call({"from": self.operator, "gas": 10**6} | call, _block(block))

    def eth_estimateGas(self, call):
        """Estimate as a node does, for nothing: eth-tester would charge for a whole block."""
        snapshot = self.tester.take_snapshot()
        try:
            self.pay(call["from"], 10**18)
            return hex(self.tester.estimate_gas(call))
        finally:
            self.tester.revert_to_snapshot(snapshot)

    def eth_sendRawTransaction(self, signed):
        self.waiting.append(signed)
        if self.is_mining:
            self.mine()
        return f"0x{keccak(bytes.fromhex(signed[2:])).hex()}"

    def eth_getTransactionByHash(self, hash):
        from eth_tester.exceptions import TransactionNotFound

        try:
            return {"hash": self.tester.get_transaction_by_hash(hash)["hash"]}
        except TransactionNotFound:
            return None


def _block(name):
    return int(name, 16) if name.startswith("0x") else name
