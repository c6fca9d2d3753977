"""RC1's public services on loopback: the arena as its node, with a bridge to an EVM, and a faucet.

The shapes are those that Collider's client reads and its tests give, at commit 40f4954.
"""

import base64
import hashlib
import json
import secrets
import struct
import time
from contextlib import ExitStack
from dataclasses import replace
from unittest.mock import patch

from shared.collider.rc1.ethereum import accounts, signable_text, signer_of
from shared.collider.rc1.intents import Action, Terms, prepare_action
from shared.collider.rc1.network import ARENA
from shared.collider.rc1.withdrawals import Withdrawal, request_action
from shared.collider.units import CLC, USDC, id_bytes, read_id
from tests.support.collider import ChainServer, rpc_error
from tests.support.evm import EvmServer
from tests.support.server import NOT_FOUND, Reply

GRANT, GAS_GRANT = 4000 * 10**18, 5 * 10**15
ROUTE, POLICY, CANCEL_TAG = "3a" * 32, "e2" * 32, 28
_DIGEST = "custodyAuthorizationDigest(bytes32,bytes32,address,address,uint256,uint8,uint8)"
_SETTLE = "settle(bytes32,bytes32,address,address,uint256,uint8,bytes32,bytes32,uint8)"
_DOMAIN = (
    *(("name", "string"), ("version", "string"), ("chainId", "uint256")),
    *(("verifyingContract", "address"), ("salt", "bytes32")),
)
_ORDER = (
    *(("requestId", "bytes32"), ("policyHash", "bytes32"), ("token", "address")),
    *(("beneficiary", "address"), ("amount", "uint256")),
    *(("action", "uint8"), ("authorityKind", "uint8")),
)
_CHALLENGE = """\
Collider Fuji RC1 test-token faucet
Network: Fuji C-Chain 31337
Collider chain: local
Wallet: {address}
Nonce: {nonce}
Issued: {issued}
Expires: {expires}
Deployment: local-dispenser
Network domain: 0x{domain}
Route: 0x{route}
Custody: 0x{custody}
Asset: 0x{asset}
Token: 0x{token}
Grant policy: {policy}
CLC base units: 4000000000000000000000
AVAX gas wei: 5000000000000000
One test-only claim; no transfer or custody approval is authorized."""


class PublicNetwork(ChainServer):
    """Each look at the bridge moves it on, unless `is_relaying` is false.

    It takes any request whose signatures are good, so that only the client keeps one from being
    made twice. `script` sees the faucet's and the EVM's calls too.
    """

    def __init__(self, folder, wasm=None):
        super().__init__(folder, wasm, is_signed=True)
        self.evm = evm = EvmServer()
        self.custody = evm.deploy("custody", ROUTE)
        self.tokens = {asset: evm.deploy("token") for asset in (CLC, USDC)}
        for asset, token in self.tokens.items():
            evm.write(self.custody, "list(bytes32,address,bool)", asset, token, 1)
        self.network = replace(ARENA, tokens=self.tokens)
        self.is_relaying = self.is_ready = True
        self.challenges, self.claims, self.credits, self.withdrawals = {}, [], {}, []
        self._prepared, self._stack = {}, ExitStack()

    def __enter__(self):
        self._stack.enter_context(self.evm)
        self._stack.enter_context(patch("agents.arena.intents.ARENA", self.network))
        serve = self.evm.answer
        self.evm.answer = lambda request: self.script(
            request.body["method"], lambda: serve(request)
        )
        return super().__enter__()

    def __exit__(self, *error):
        super().__exit__(*error)
        self._stack.close()

    @property
    def pins(self):
        code = bytes.fromhex(self.evm.eth_getCode(f"0x{self.custody}", "latest")[2:])
        return {
            "chain": "local",
            "custody": self.custody,
            "custody_code_sha256": hashlib.sha256(code).hexdigest(),
            "route": ROUTE,
            "attestor": self.evm.operator,
            "deployment": "local-dispenser",
            "grant_policy_sha256": POLICY,
            "assets": [
                {"asset": id, "symbol": symbol, "decimals": places, "policy_hash": POLICY}
                | {"minimum": 10 ** (places - 1)}
                for id, symbol, places in ((CLC, "CLC", 18), (USDC, "USDC", 6))
            ],
        }

    @property
    def env(self):
        return {
            "COLLIDER_RC1_URL": self.url,
            "COLLIDER_EVM_RPC_URL": self.evm.url,
            "COLLIDER_NETWORK_DOMAIN": ARENA.domain,
            "COLLIDER_EVM_CHAIN_ID": str(ARENA.evm_chain_id),
            "COLLIDER_TOKENS": json.dumps(self.tokens),
            "COLLIDER_BRIDGE": json.dumps(self.pins),
        }

    def in_wallet(self, user, asset=CLC):
        return self.evm.read(self.tokens[asset], "balanceOf(address)", user)

    def in_game(self, user, asset=CLC):
        return int(self.call("getBalances", user).get(asset, 0))

    def give(self, user, amount, asset=CLC):
        self.evm.write(self.tokens[asset], "transfer(address,uint256)", user, amount)

    def answer(self, request):
        match request.path.split("/")[1:]:
            case ["rc1", "readiness", "status"]:
                status = {"ready": self.is_ready, "scope": {"contract": f"0x{self.custody}"}}
                return self.script("readiness", lambda: Reply(status))
            case ["rc1", "test-faucet", "v1", step, *address]:
                return self.script(step, lambda: getattr(self, f"_{step}")(request, *address))
            case ["ext", "bc", "local", "collider_v2"]:
                method = request.body["method"].removeprefix("colliderV2.")
                return self.script(method, lambda: self._node(method, request.body))
        return NOT_FOUND

    def _challenge(self, request):
        address, nonce, now = request.query["address"], secrets.token_hex(16), int(time.time())
        pins = {"domain": ARENA.domain, "route": ROUTE, "custody": self.custody, "policy": POLICY}
        message = self.challenges[nonce] = _CHALLENGE.format(
            **pins | {"address": address, "nonce": nonce, "issued": now, "expires": now + 600},
            asset=CLC,
            token=self.tokens[CLC],
        )
        return Reply(
            {"address": address, "nonce": nonce, "expires_at": now + 600, "message": message}
        )

    def _claim(self, request):
        address, message = request.body["address"], self.challenges.get(request.body["nonce"])
        if not self.challenges.pop(request.body["nonce"], None):
            return Reply({"error": "the challenge is spent"}, 409)
        signer = accounts().recover_message(
            signable_text(message), signature=request.body["signature"]
        )
        assert signer.lower() == address
        self.claims.append({"address": address, "stage": "QUEUED"})
        return Reply(self.claims[-1])

    def _claims(self, _, address):
        claim = next((each for each in self.claims if each["address"] == address), None)
        if claim and claim["stage"] == "QUEUED":
            self.give(address[2:], GRANT)
            claim["stage"] = "TOKEN_FINAL"
        elif claim and claim["stage"] == "TOKEN_FINAL":
            self.evm.pay(address, GAS_GRANT)
            claim["stage"] = "COMPLETE"
        return Reply(claim) if claim else NOT_FOUND

    def _node(self, method, body):
        params = body["params"]
        is_throw = method == "prepareSignedIntent" and "placeThrow" in params[0]["method"]
        is_throw |= method == "submitSignedIntent" and params[0]["op_b64"] not in self._prepared
        if is_throw or not hasattr(self, method):
            return Reply(self._serve(body))
        try:
            return Reply({"jsonrpc": "2.0", "id": 1, "result": getattr(self, method)(*params)})
        except LookupError as error:
            return rpc_error(str(error))

    def getBridgeDepositCredit(self, asset, user):
        key = asset, user = read_id(asset), read_id(user)
        total = self.evm.read(self.custody, "cumulativeDeposits(bytes32,address)", asset, user)
        if self.is_relaying and (due := total - self.credits.get(key, 0)):
            self.call("mirrorDeposit", asset, user, str(due), secrets.token_hex(32))
            self.credits[key] = total
        return {"credited_cumulative_amount": str(self.credits.get(key, 0))}

    def getClcBridgeStats(self):
        listed = [{k: v for k, v in each.items() if k != "signature"} for each in self.withdrawals]
        for each in self.withdrawals if self.is_relaying else ():
            self._relay(each)
        return {"withdrawal_recent": listed}

    def _relay(self, request):
        if request["status"] not in ("Pending", "CancelRequested"):
            return
        is_paid, signature = request["status"] == "Pending", request["signature"]
        words = (signature[:32].hex(), signature[32:64].hex(), signature[64])
        self.evm.write(self.custody, _SETTLE, *self._order(request, 1 if is_paid else 2), *words)
        if not is_paid:
            ids = request["asset"], request["to"]
            self.call("mirrorDeposit", *ids, request["amount"], secrets.token_hex(32))
        request |= {"status": "Completed" if is_paid else "Restored", "terminal_height": 1}

    def getBridgeWithdrawalCommand(self, id):
        request = self._listed(id)
        return {"withdrawal": {name: request[name] for name in ("asset", "amount", "to")}}

    def prepareBridgeUserWithdrawal(self, asset, user, amount, number, origin):
        return self._preview(_request(asset, user, amount, number, origin), 1) | {
            "attestor_required_after_acceptance": True,
            "expected_attestor_after_acceptance": self.evm.operator,
            "origin_ref_id": origin,
            "policy_hash": f"0x{POLICY}",
            "route_id": f"0x{ROUTE}",
            "withdrawal_nonce": number,
        }

    def prepareBridgeCancellation(self, id):
        preview = self._preview(self._listed(id), 2)
        del preview["custody_typed_data"]["types"]["EIP712Domain"]
        return preview

    def prepareSignedIntent(self, asked):
        *params, signature = asked["params"]
        signature, user = bytes.fromhex(signature[2:]), read_id(asked["signer"])
        if asked["method"] == "colliderV2.requestWithdrawal":
            names = ("asset", "user", "amount", "withdrawal_nonce", "origin_ref_id")
            action = request_action(Withdrawal(**dict(zip(names, params, strict=True))), signature)
        else:
            assert asked["method"] == "colliderV2.cancelWithdrawal"
            action = _cancellation(user, read_id(params[1]), signature)
        context = self.call("getAuthContext", user)
        height, nonce = context["last_accepted_height"], context["user"]["next_available_nonce"]
        decimals = 6 if action.asset == USDC else 18
        terms = Terms(self.network, 0, nonce, height, height + asked["ttl_blocks"], decimals)
        prepared = prepare_action(action, terms)
        self._prepared[prepared["op_b64"]] = json.dumps(prepared), params, signature
        return prepared

    def submitSignedIntent(self, sent):
        """Take the intent at once, as if its block had come."""
        prepared, params, signature = self._prepared[sent["op_b64"]]
        typed_data, user = json.loads(prepared)["typed_data"], read_id(sent["signer"])
        assert signer_of(typed_data, bytes.fromhex(sent["signature"][2:])) == user
        if sent["nonce"] != self.call("getAuthContext", user)["user"]["next_available_nonce"]:
            raise LookupError("wrong nonce")
        with self._lock, self.ledger.db:
            self.ledger.db.execute("REPLACE INTO nonces VALUES (?, ?)", [user, sent["nonce"] + 1])
            if base64.b64decode(sent["op_b64"])[0] != CANCEL_TAG:
                self.ledger.credit(user, read_id(params[0]), -int(params[2]))
                self.withdrawals.append(_request(*params) | {"signature": signature})
            elif (request := self._listed(params[1]))["status"] == "Pending":
                request |= {"status": "CancelRequested", "signature": signature}
        return {"accepted": True, "signer": sent["signer"], "nonce": sent["nonce"]}

    def _listed(self, id):
        return {each["request_id"]: each for each in self.withdrawals}[id]

    def _order(self, request, action):
        id, asset, user = (read_id(request[name]) for name in ("request_id", "asset", "to"))
        return id, POLICY, self.tokens[asset], user[-40:], int(request["amount"]), action

    def _preview(self, request, action):
        order = (*self._order(request, action), 1)
        values = [f"0x{each}" if isinstance(each, str) else str(each) for each in order]
        domain = ("Collider V2 Custody", "1", "31337", f"0x{self.custody}", f"0x{ROUTE}")
        types = {"EIP712Domain": _DOMAIN, "CustodyWithdrawal": _ORDER}
        return {
            "request_id": request["request_id"],
            "user_custody_signature_required": True,
            "expected_user_signer": f"0x{order[3]}",
            "custody_digest": f"0x{self.evm.read(self.custody, _DIGEST, *order):064x}",
            "custody_typed_data": {
                "types": {k: [{"name": n, "type": t} for n, t in v] for k, v in types.items()},
                "primaryType": "CustodyWithdrawal",
                "domain": dict(zip(dict(_DOMAIN), domain, strict=True)),
                "message": dict(zip(dict(_ORDER), values, strict=True)),
            },
        }


def _request(asset, user, amount, number, origin):
    id = hashlib.sha256(f"{user} {number} {origin}".encode()).hexdigest()
    listed = {"request_id": f"0x{id}", "asset": asset, "amount": amount, "to": user}
    return listed | {"status": "Pending", "terminal_height": None}


def _cancellation(user, id, signature):
    op = struct.pack("<I32s32sQ", CANCEL_TAG, bytes.fromhex(user), bytes.fromhex(id), 65)
    fields = {
        "actor": id_bytes(user),
        "request_id": id_bytes(id),
        "custody_signature": [*signature],
    }
    details = {"CancelWithdrawal": fields}
    return Action("bridge.withdraw.cancel", "Cancel withdrawal", op + signature, details, user, id)
