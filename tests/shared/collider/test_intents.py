"""RC1's intents, held to Collider's own vectors."""

import base64
import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mesh.errors import MeshError
from shared.collider.rc1 import ethereum
from shared.collider.rc1.intent_check import checked
from shared.collider.rc1.intents import Terms, decode_op, encode_op, payload_hash, prepare
from shared.collider.rc1.network import ARENA, ARENA_IDS, RC1, RC1_CLC, Network, NetworkIds
from shared.collider.throws import Launch, Order
from shared.collider.units import USDC
from tests.support.collider import data
from tests.support.rc1 import ADDRESS, USER, lies, needs_wallet, wallet

pytestmark = needs_wallet

ORDER = Order(
    game_id="ab" * 32,
    user=USER,
    asset=RC1_CLC,
    amount=40 * 10**18 + 10,
    data_commit="cd" * 32,
    **Launch(1100.1, 420, 0.1, -2.5, 330.3, 0).wire(),
)
TERMS = Terms(RC1, epoch=0, nonce=7, issued_at_height=100, valid_until_height=132, decimals=18)


@pytest.mark.parametrize("index", range(4))
def test_each_signing_vector_gives_its_hashes_and_its_signer(index):
    vector = data("rc1/signing-vectors.json")[index]
    typed, signature = vector["typed_data"], bytes.fromhex(vector["signature"][2:])
    assert f"0x{ethereum.digest_of(typed)}" == vector["digest"]
    op = base64.b64decode(vector["op_b64"])
    assert f"0x{payload_hash(op)}" == typed["message"]["payloadHash"]
    assert ethereum.signer_of(typed, signature) == ethereum.user_of(vector["signer_address"])


def test_the_vectors_throw_is_written_exactly_and_their_other_actions_are_no_throws():
    throw, *others = data("rc1/signing-vectors.json")
    user, salt = ethereum.user_of(throw["signer_address"]), throw["typed_data"]["domain"]["salt"]
    launch = Launch(960, 200, 0, 1, 2, 0).wire()
    order = Order(game_id="08" * 32, user=user, asset=USDC, amount=123456, **launch)
    terms = Terms(Network(salt[2:], 43113, {USDC: "05" * 20}), 0, 7, 100, 200, 6)
    ours = prepare(order, terms)
    for name in ("typed_data", "op_b64", "digest"):
        assert ours[name] == throw[name]
    for other in others:
        with pytest.raises(ValueError, match=r"too short|another operation|validation error"):
            decode_op(base64.b64decode(other["op_b64"]))
        with pytest.raises(MeshError, match="nothing was signed"):
            checked(ours | other, order, terms)


def test_the_pinned_domains_follow_from_their_ids():
    assert ARENA_IDS.domain() == ARENA.domain
    pins = data("rc1/network-pins.json")
    assert NetworkIds(**pins).domain() == RC1.domain == pins["network_domain"][2:]
    assert {f"0x{asset}" for asset in RC1.tokens} == {id for id, _ in pins["assets"].values()}


def test_a_signature_recovers_to_the_wallet_and_its_mirror_image_does_not():
    typed = prepare(ORDER, TERMS)["typed_data"]
    signature = bytes.fromhex(wallet().sign(typed)[2:])
    assert ethereum.address_of(ethereum.signer_of(typed, signature)) == ADDRESS
    high = (ethereum._CURVE_ORDER - int.from_bytes(signature[32:64])).to_bytes(32)
    assert ethereum.signer_of(typed, signature[:32] + high + bytes([55 - signature[64]])) is None
    assert ethereum.signer_of(typed, bytes(64) + b"\x1b") is None


def test_no_change_to_any_field_passes_the_check_however_well_it_is_covered_up():
    honest = prepare(ORDER, TERMS)
    assert checked(honest, ORDER, TERMS) == honest
    tried, passed = [], []
    for place, lie in lies(honest):
        tried.append(place)
        try:
            checked(lie, ORDER, TERMS)
            passed.append(place)
        except MeshError:
            pass
    assert passed == []
    for name in honest["typed_data"]["message"]:
        assert f"typed_data.message.{name}.changed, covered up" in tried


@pytest.mark.parametrize(
    ("respell", "is_the_same"),
    [
        (lambda text: text.replace("1100.0999755859375", "1100.1").replace(":420.0", ":420"), True),
        (lambda text: json.dumps(json.loads(text), indent=1, sort_keys=True), True),
        (lambda text: text.replace("1100.0999755859375", "1100.1001"), False),
        (lambda text: text.replace('"amount":', '"amount":1,"amount":'), False),
        (lambda text: text.replace(str(ORDER.amount), str(float(ORDER.amount))), False),
        (lambda text: text.replace('"init_angvel":0.0', '"init_angvel":false'), False),
        (lambda text: text.replace('"init_angvel":0.0', '"init_angvel":NaN'), False),
        (lambda text: text.replace('"init_angvel":0.0', '"init_angvel":1e300'), False),
        (lambda text: "[" * 1999, False),
    ],
)
def test_details_may_be_spelt_otherwise_and_may_mean_nothing_else(respell, is_the_same):
    details = respell(honest := prepare(ORDER, TERMS)["details"])
    assert details != honest
    offered = prepare(ORDER, TERMS, details)
    if is_the_same:
        assert checked(offered, ORDER, TERMS) == offered
    else:
        with pytest.raises(MeshError, match="details"):
            checked(offered, ORDER, TERMS)


@pytest.mark.parametrize(
    ("amount", "decimals", "text"),
    [(40 * 10**18, 18, "40"), (10**17, 18, "0.1"), (1, 6, "0.000001"), (50, 0, "50")],
)
def test_an_amount_is_shown_without_trailing_zeros(amount, decimals, text):
    order, terms = ORDER.model_copy(update={"amount": amount}), Terms(RC1, 0, 0, 0, 1, decimals)
    shown = prepare(order, terms)["typed_data"]["message"]["amount"]
    assert shown == f"{text} tokens ({decimals} decimals)"


@given(
    st.integers(0, 2**128 - 1),
    st.tuples(*[st.floats(-4096, 4096, width=32)] * 6),
    st.sampled_from([None, "00" * 32, "cd" * 32]),
)
def test_an_op_reads_back_as_its_throw(amount, launch, commit):
    changed = {"amount": amount, "data_commit": commit} | Launch(*launch).wire()
    order = Order(**dict(ORDER) | changed)
    assert (decode_op(op := encode_op(order)), len(op)) == (order, 173 if commit else 141)


@pytest.mark.slow
def test_deeply_nested_json_is_still_an_error_in_a_process_with_a_wallet():
    code = (
        "import json; from shared.collider.rc1.wallet import Wallet; "
        "Wallet.create(); json.loads('[' * 1_000_000)"
    )
    ended = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert ended.returncode == 1
    assert "RecursionError" in ended.stderr
