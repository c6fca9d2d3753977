"""Withdrawals and cancellations, held to Collider's vector and to their pins."""

import base64
import subprocess
import sys
from dataclasses import replace

import pytest
from pydantic import SecretStr

from mesh.errors import MeshError
from shared.collider.play_mode import PlayMode
from shared.collider.rc1.bridge import ENGINE_SOURCE, Bridge
from shared.collider.rc1.ethereum import digest_of, signer_of, user_of
from shared.collider.rc1.intent_check import checked_action
from shared.collider.rc1.intents import Terms, prepare_action
from shared.collider.rc1.network import RC1, RC1_CLC, Network
from shared.collider.rc1.wallet import WalletLoader
from shared.collider.rc1.wallet_lock import WALLET_IN_USE, held_for_funds
from shared.collider.rc1.withdrawals import (
    CustodyAction,
    CustodyOrder,
    Withdrawal,
    cancel_action,
    request_action,
    require_pinned_route,
)
from shared.collider.units import USDC
from shared.config.home import Home
from shared.config.settings import Settings
from tests.support.collider import data
from tests.support.rc1 import ADDRESS, PASSPHRASE, USER, changes, lies, needs_wallet, write_keystore

pytestmark = needs_wallet
BRIDGE = Bridge()
WITHDRAWAL = Withdrawal(
    user=USER, asset=RC1_CLC, amount=10**18, withdrawal_nonce=4, origin_ref_id="e3" * 32
)
ORDER = CustodyOrder(RC1, BRIDGE, "b4" * 32, USER, RC1_CLC, 10**18, CustodyAction.PAY)


def passing(check, changed):
    """The places whose change the check lets through."""
    passed = []
    for place, lie in changed:
        try:
            check(lie)
            passed.append(place)
        except MeshError:
            pass
    return passed


def test_the_vector_is_written_exactly_and_no_change_to_it_passes():
    (vector,) = [v for v in data("rc1/signing-vectors.json") if "withdraw" in v["action"]]
    user, salt = user_of(vector["signer_address"]), vector["typed_data"]["domain"]["salt"]
    asked = Withdrawal(
        user=user, asset=USDC, amount=1234567, withdrawal_nonce=1, origin_ref_id="09" * 32
    )
    action = request_action(asked, bytes(65))
    terms = Terms(Network(salt[2:], 43113, {USDC: "05" * 20}), 0, 7, 100, 200, 6)
    ours = prepare_action(action, terms)
    for name in ("action", "typed_data", "op_b64", "digest"):
        assert ours[name] == vector[name]
    assert signer_of(ours["typed_data"], bytes.fromhex(vector["signature"][2:])) == user
    assert passing(lambda lie: checked_action(lie, action, terms), lies(ours)) == []


def test_no_change_to_the_custody_order_or_its_route_passes():
    preview = {
        "request_id": f"0x{ORDER.request_id}",
        "user_custody_signature_required": True,
        "expected_user_signer": ADDRESS,
        "custody_typed_data": ORDER.typed_data(),
        "custody_digest": f"0x{digest_of(ORDER.typed_data())}",
        "origin_ref_id": f"0x{WITHDRAWAL.origin_ref_id}",
        "withdrawal_nonce": 4,
        "route_id": f"0x{BRIDGE.route}",
        "policy_hash": f"0x{BRIDGE.faucet_asset.policy_hash}",
        "attestor_required_after_acceptance": True,
        "expected_attestor_after_acceptance": f"0x{BRIDGE.attestor}",
    }

    def check(offered):
        require_pinned_route(offered, WITHDRAWAL, BRIDGE)
        ORDER.require_previewed(offered)

    check(preview)
    # Neither is a change to what is signed, which is our own copy.
    harmless = ["custody_typed_data.types.EIP712Domain cut", "added to"]
    assert passing(check, changes(preview)) == harmless


def test_a_cancellation_takes_only_its_tag_and_wording_from_the_node():
    order, terms = replace(ORDER, action=CustodyAction.CANCEL), Terms(RC1, 0, 5, 100, 132, 0)

    def offer(tag=28, description="Cancel withdrawal"):
        op = base64.b64encode(tag.to_bytes(4, "little"))
        return {"op_b64": op, "typed_data": {"message": {"description": description}}}

    def check(offered):
        checked_action(offered, cancel_action(order, bytes(65), offered), terms)

    check(honest := prepare_action(cancel_action(order, bytes(65), offer()), terms))
    assert passing(check, lies(honest)) == [f"op byte {at}" for at in range(4)]
    for other in (offer(19), offer(27), offer(description="Send all"), {}):
        with pytest.raises(MeshError, match="nothing was signed"):
            cancel_action(order, bytes(65), other)


def test_one_flag_chooses_the_public_network_and_its_own_limits(tmp_path):
    home = Home(tmp_path)
    with pytest.raises(MeshError, match=ENGINE_SOURCE):
        PlayMode.of(home, Settings(collider_rc1=True))
    mode = PlayMode.of(home, Settings(collider_rc1=True, collider_sim_wasm="engine.wasm"))
    assert mode.rpc == f"https://v2.cryptocollider.com:8443/ext/bc/{BRIDGE.chain}/collider_v2"
    assert (mode.network, mode.is_staking) == (RC1, False)
    assert mode.settings_file != PlayMode.of(home, Settings()).settings_file
    pinned = {each.symbol: [f"0x{each.asset}", each.decimals] for each in BRIDGE.assets}
    assert pinned == data("rc1/network-pins.json")["assets"]


@pytest.mark.slow
def test_two_homes_cannot_play_one_wallet_until_the_first_has_ended(tmp_path):
    first, second = tmp_path / "first.json", tmp_path / "second.json"
    write_keystore(second)
    code = (
        "from pathlib import Path; from shared.collider.rc1.wallet_lock import hold_for_play; "
        f"hold_for_play({RC1.domain!r}, {USER!r}, Path({str(first)!r})); print(flush=True); input()"
    )
    loader = WalletLoader(second, None, SecretStr(PASSPHRASE), RC1.domain)
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", code], **pipes) as other:
        other.stdout.readline()
        with pytest.raises(MeshError, match=r"Another home is playing .*first\.json"):
            loader.open()
        other.kill()
    assert loader.open().user == USER
    with held_for_funds(RC1.domain, USER), pytest.raises(MeshError) as refused:
        held_for_funds(RC1.domain, USER).__enter__()
    assert refused.value.code == WALLET_IN_USE
