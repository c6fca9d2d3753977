"""`mesh wallet fund`, `withdraw` and `balance`, against the arena and a real local EVM.

With FUNDS_IN_FULL=1, real commands are killed before and after each call that changes a chain.
With the beta's engine in COLLIDER_SIM_WASM too, the first commands of docs/rc1.md are run.
"""

import json
import logging
import os
import re
import secrets
import shlex
import threading
from contextlib import ExitStack
from pathlib import Path

import httpx2
import pytest

from agents.planner.playing.onboarding import ensure_address
from scripts.runtime.session import prepare
from shared.collider.play_mode import PlayMode, settings_path
from shared.collider.rc1.ethereum import accounts, user_of
from shared.collider.rc1.evm import GAS_FAUCET
from shared.collider.rc1.wallet import Wallet
from shared.collider.settings import read_settings
from shared.collider.units import CLC, USDC
from shared.config.home import Home
from shared.config.settings import Settings
from tests.support.bridge import GRANT, PublicNetwork
from tests.support.collider import WASM, needs_wasm, rpc_error
from tests.support.command import mesh, refusal
from tests.support.evm import needs_evm
from tests.support.product import Product, eventually
from tests.support.rc1 import PASSPHRASE
from tests.support.server import HANG_UP, Reply

pytestmark = needs_evm
IS_IN_FULL = bool(os.environ.get("FUNDS_IN_FULL"))
TOKEN = 10**18
SEND, SUBMIT, PREPARE = "eth_sendRawTransaction", "submitSignedIntent", "prepareSignedIntent"


@pytest.fixture(scope="module")
def shared_network(tmp_path_factory):
    with PublicNetwork(tmp_path_factory.mktemp("network"), WASM) as network:
        yield network


@pytest.fixture
def network(shared_network):
    network = shared_network
    network.script = lambda method, serve: serve()
    network.is_relaying = network.is_ready = network.evm.is_mining = True
    network.evm.gas_price = 10**9
    for each in (network.claims, network.withdrawals):
        each.clear()
    return network


@pytest.fixture
def env(network, tmp_path, monkeypatch):
    (tmp_path / "passphrase").write_text(PASSPHRASE, "utf-8")
    env = network.env | {"COLLIDER_PASSPHRASE_FILE": str(tmp_path / "passphrase")}
    for name, value in (env | {"MESH_HOME": str(tmp_path / "home")}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(logging.root, "handlers", [])
    return env


@pytest.fixture
def user(env, tmp_path):
    """A new wallet that is quick to open."""
    keystore = accounts().encrypt(secrets.token_hex(32), PASSPHRASE, kdf="pbkdf2", iterations=2)
    path = Home(tmp_path / "home").wallet
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(keystore))
    return user_of(keystore["address"])


@pytest.fixture
def signatures(monkeypatch):
    """All that the wallet signs: the type of typed data, text, or a transaction."""
    signed = []

    def watched(sign):
        def spy(self, content):
            signed.append(content["primaryType"] if sign.__name__ == "sign" else content)
            return sign(self, content)

        return spy

    for name in ("sign", "sign_text", "sign_transaction"):
        monkeypatch.setattr(Wallet, name, watched(getattr(Wallet, name)))
    return signed


def script(network, **behaviours):
    network.script = lambda method, serve: behaviours.get(method, lambda s: s())(serve)


def edited(change):
    def behaviour(serve):
        body = (reply := serve()).body
        change(body.get("result", body))
        return reply

    return behaviour


def clc(*command):
    first = json.loads(mesh("wallet", *command, "--json"))["assets"][0]
    return [int(first[name]) // TOKEN for name in ("in_wallet", "in_game", "arriving", "leaving")]


def transactions(network, user):
    return network.evm.tester.get_nonce(f"0x{user[-40:]}")


def in_game(network, user, tokens):
    """Credit the wallet in the game, with the custody contract able to pay it."""
    network.give(network.custody, tokens * TOKEN)
    network.call("mirrorDeposit", CLC, user, str(tokens * TOKEN), secrets.token_hex(32))


def test_funding_asks_first_approves_exactly_and_outlasts_lost_answers(network, user, signatures):
    for answer in ("n\n", ""):
        assert "not signed" in refusal("wallet", "fund", input=answer)
    assert signatures == []
    script(network, claim=lambda serve: serve() and HANG_UP, **{SEND: lambda s: s() and HANG_UP})
    assert re.search(r"CLC\s+3749.5\s+250.5\s", mesh("wallet", "fund", "250.5", input="y\ny\n"))
    message, approval, deposit = signatures
    assert message.startswith("Collider Fuji RC1 test-token faucet")
    assert approval["data"] == f"0x095ea7b3{network.custody:0>64}{2505 * 10**17:064x}"
    assert (deposit["to"].lower(), deposit["value"]) == (f"0x{network.custody}", 0)
    allowed = network.evm.read(
        network.tokens[CLC], "allowance(address,address)", user, network.custody
    )
    assert (allowed, len(network.claims), transactions(network, user)) == (0, 1, 2)


def test_nothing_is_signed_off_the_pins_or_for_a_deposit_that_cannot_work(
    network, user, signatures
):
    def refused(*words, **env):
        return refusal("wallet", "fund", *words, "--yes", env=env)

    other_code = json.dumps(network.pins | {"custody": network.tokens[CLC]})
    assert "not the pinned custody" in refused(COLLIDER_BRIDGE=other_code)
    assert "not the pinned one" in refused(COLLIDER_NETWORK_DOMAIN="11" * 32)
    assert "only on Fuji" in refused(COLLIDER_EVM_CHAIN_ID="43114")
    assert "COLLIDER_BRIDGE is invalid" in refused(COLLIDER_BRIDGE='{"custardy": 1}')
    script(network, eth_chainId=lambda _: Reply({"result": "0xa86a"}))
    assert "on chain 43114" in refused()
    script(network, challenge=edited(lambda body: body.update(message=body["message"] + " ")))
    assert "not the pinned one" in refused()
    script(network, challenge=lambda _: Reply({}, 403))
    assert GAS_FAUCET in refused()
    for amount, complaint in [
        ("1e3", "number of"),
        ("0.01", "no less"),
        ("1.0000001", "6 decimal"),
    ]:
        assert complaint in refused(amount, "--asset", "usdc")
    assert "choose from CLC, USDC" in refused("--asset", "BTC")

    network.give(user, 5_000_000, USDC)
    assert "holds only 5 USDC" in refused("6", "--asset", "USDC")
    assert GAS_FAUCET in refused("--asset", "USDC")
    network.evm.pay(user, 10**14)
    network.is_ready = False
    assert "taking no deposits" in refused("--asset", "USDC")
    network.is_ready, network.evm.gas_price = True, 6 * 10**9
    assert "too dear" in refused("--asset", "USDC")
    network.evm.gas_price = 4 * 10**9
    assert "too little for gas" in refused("--asset", "USDC")
    assert signatures == []


def test_a_deposit_that_is_slow_is_waited_for_and_not_sent_again(network, user):
    def held_back(serve):
        network.evm.is_mining = transactions(network, user) == 0
        return serve()

    network.give(user, 100 * TOKEN)
    network.evm.pay(user, 10**16)
    script(network, **{SEND: held_back})
    assert "the deposit's block" in refusal("wallet", "fund", "10", "--yes", "--wait", "0")
    assert "last transaction" in refusal("wallet", "fund", "10", "--yes", "--wait", "0")
    network.evm.mine()
    network.is_relaying = False
    assert "10 CLC is unfinished" in refusal("wallet", "fund", "20", "--yes")
    assert "the game to credit" in refusal("wallet", "fund", "--wait", "0")
    assert clc("balance") == [90, 0, 10, 0]
    assert "`mesh wallet fund` is unfinished" in mesh("wallet", "balance")
    network.is_relaying = True
    assert (clc("fund"), transactions(network, user)) == ([90, 10, 0, 0], 2)


def test_a_withdrawal_is_signed_only_as_asked_and_can_be_cancelled(network, user, signatures):
    def refused(*words):
        return refusal("wallet", "withdraw", *words, "--yes", "--wait", "0")

    def to_another(prepared):
        prepared["typed_data"]["message"]["recipient"] = f"0x{'11' * 20}"

    in_game(network, user, 100)
    assert "holds only 100 CLC" in refused("101")
    assert "no unfinished withdrawal" in refused("--cancel")
    assert "not signed" in refusal("wallet", "withdraw", input="n\n")
    more = edited(lambda preview: preview["custody_typed_data"]["message"].update(amount="7"))
    script(network, prepareBridgeUserWithdrawal=more)
    assert "message.amount differs" in refused("5")
    script(network, eth_call=lambda _: Reply({"result": "0x1"}))
    assert ("contract's digest differs" in refused("5"), signatures) == (True, [])
    script(network, **{PREPARE: edited(to_another)})
    assert ("recipient differs" in refused("5"), signatures) == (True, ["CustodyWithdrawal"])

    script(network, **{SUBMIT: lambda _: rpc_error("not today")})
    assert "not today" in refused("5")
    assert "let it expire" in refused("--cancel")
    with network.ledger.db:
        network.ledger.db.execute("UPDATE chain SET height = height + 33")
    assert clc("withdraw", "--cancel") == [0, 100, 0, 0]

    script(network)
    network.is_relaying = False
    assert "Still waiting for the bridge" in refused("30")
    assert ("30 CLC is unfinished" in refused("31"), clc("balance")) == (True, [0, 70, 0, 30])
    next(Home.find().data.glob("funds-*.json")).unlink()  # The node's own list is enough.
    assert "Still waiting for the bridge" in refused("--cancel")
    network.is_relaying = True
    mesh("wallet", "balance")
    assert clc("balance") == [0, 100, 0, 0]
    assert clc("withdraw", "--yes") == [100, 0, 0, 0]
    assert [each["status"] for each in network.withdrawals] == ["Restored", "Completed"]


def test_rc1_has_limits_of_its_own_which_a_backup_keeps(env, tmp_path):
    home, other = Home.find(), Home(tmp_path / "other")
    prepare(home, Settings())
    (home.data / "settings.json").write_text('{"stopLossUsd": 900}')
    on_rc1 = Settings(collider_rc1=True, collider_sim_wasm="engine.wasm")
    ensure_address(PlayMode.of(home, on_rc1), on_rc1)
    mesh("backup", tmp_path / "backup.zip", env={"COLLIDER_RC1": "1"})
    mesh("restore", tmp_path / "backup.zip", "--home", other.root)
    practice, rc1 = (read_settings(settings_path(other, each)) for each in (Settings(), on_rc1))
    assert (practice.stop_loss_usd, rc1.stop_loss_usd, rc1.allowed_assets) == (900, 20, [CLC])


class Killed(BaseException):
    pass


@pytest.fixture
def killer(network, env, tmp_path, monkeypatch):
    """Runs a command until a call comes, and kills it before or after that call is served.

    In full, each is a process, and gets SIGKILL. Otherwise it is run in this one, and is
    stopped by an exception where it awaits the answer.
    """
    is_due, send = threading.Event(), httpx2.AsyncClient.send

    async def send_and_die(*arguments, **options):
        response = await send(*arguments, **options)
        if is_due.is_set():
            raise Killed
        return response

    def run(command, call, *, is_served):
        running = []

        def strike(serve):
            reply = serve() if is_served else Reply({})
            is_due.set()
            for process in running:
                process.kill()
            return reply

        script(network, **{call: strike})
        words = ["wallet", *command.split(), "--yes"]
        if product:
            running.append(product.spawn("mesh", *words, env=env))
            assert running[0].wait() == -9, running[0].output()
        else:
            with pytest.raises(Killed):
                mesh(*words)
        is_due.clear()
        script(network)

    with ExitStack() as stack:
        product = IS_IN_FULL and stack.enter_context(Product(tmp_path / "home"))
        monkeypatch.setattr(httpx2.AsyncClient, "send", send_and_die)
        yield run


def test_a_kill_at_each_step_doubles_nothing(network, user, killer):
    for call, is_served in [
        *(("claim", False), ("claim", True), ("claims", True)),
        *((SEND, False), (SEND, True)),  # The approval.
        *((SEND, False), (SEND, True)),  # The deposit.
        ("getBridgeDepositCredit", True),
    ]:
        killer("fund 1000", call, is_served=is_served)
    assert clc("fund", "1000", "--yes") == [3000, 1000, 0, 0]
    assert (len(network.claims), transactions(network, user)) == (1, 2)

    steps = [(PREPARE, True), (SUBMIT, False), (SUBMIT, True), ("getClcBridgeStats", True)]
    for call, is_served in steps:
        killer("withdraw 100", call, is_served=is_served)
    assert clc("withdraw", "100", "--yes") == [3100, 900, 0, 0]

    network.is_relaying = False
    killer("withdraw 200", SUBMIT, is_served=True)
    for call, is_served in steps:
        killer("withdraw --cancel", call, is_served=is_served)
    network.is_relaying = True
    assert clc("withdraw", "--cancel", "--yes") == [3100, 900, 0, 0]
    assert [each["status"] for each in network.withdrawals] == ["Completed", "Restored"]
    assert network.call("getAuthContext", user)["user"]["accepted_next_nonce"] == 3


@needs_wasm
@pytest.mark.skipif(not IS_IN_FULL, reason="it takes half a minute; set FUNDS_IN_FULL=1")
def test_the_manuals_commands_fund_play_and_withdraw_from_an_empty_home(network, env, product):
    manual = (Path(__file__).parents[2] / "docs" / "rc1.md").read_text("utf-8")
    lines = re.search(r"```sh\n(.*?)```", manual, re.DOTALL)[1].splitlines()
    commands = [shlex.split(line, comments=True) for line in lines if line.startswith("mesh ")]
    (product.home / "sim_core-0.2.1.wasm").symlink_to(WASM)
    network.settle_all()

    def play(command):
        practice = product.home / "data" / "settings.json"
        practice.write_text('{"maxThrowUsd": 500, "maxSingleThrowUsd": 500, "minThrowUsd": 30}')
        brisk = ("--poll-ms", "200", "--max-candidates", "40")
        running = product.start(*command[2:], *brisk, env=env, only=None)
        user = product.json("mesh", "wallet", "address")["user"]
        eventually(lambda: network.add_blocks(1) or network.throws_by(user), 120)
        running.terminate()
        running.wait()
        return user

    for command in commands:
        if command[1] == "start":
            user = play(command)
            network.settle_all()
            left = network.in_game(user)
            network.give(network.custody, left)  # The rivals' stakes were never deposited.
        else:
            result = product.run(*command, env=env, input="y\ny\n")
            assert (result.returncode, "allowedAssets" in result.stdout) == (0, False), result
    throws = network.throws_by(user)
    assert {(each.asset, each.value_usd_e8 <= 10**8) for each in throws} == {(CLC, True)}
    assert (network.in_wallet(user), network.in_game(user), left != GRANT) == (left, 0, True)
