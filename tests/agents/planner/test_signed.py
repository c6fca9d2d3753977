"""The planner against an arena that speaks RC1, and against one that lies or fails."""

import json
from dataclasses import replace
from datetime import timedelta
from decimal import Decimal

import pytest

from agents.planner.accounting import open_stakes
from mesh.errors import MeshError
from shared.collider.rc1.ethereum import digest_of
from shared.collider.rc1.intents import Terms, prepare
from shared.collider.rc1.network import ARENA, RC1
from shared.collider.rc1.wallet import Wallet
from shared.collider.throws import Launch, Order
from shared.collider.units import CLC, E8, USDC
from shared.services.upkeep import collider_node
from shared.store import collider_throws
from tests.support.collider import ME, rpc_error
from tests.support.rc1 import PASSPHRASE, USER, lies, needs_wallet, wallet, write_keystore
from tests.support.server import HANG_UP, Reply

pytestmark = needs_wallet
SUBMIT = "submitSignedIntent"


@pytest.fixture
def is_signed():
    return True


@pytest.fixture(autouse=True)
def signatures(bench, tmp_path, monkeypatch):
    """Every message that the wallet signs. A block follows each intent, unless a test says not."""
    write_keystore(bench.planner.mode.wallet_file)
    (tmp_path / "passphrase").write_text(f"{PASSPHRASE}\r\n", "utf-8-sig")
    bench.restart(passphrase_file=tmp_path / "passphrase")
    script(bench)
    signed, sign = [], Wallet.sign
    monkeypatch.setattr(Wallet, "sign", lambda self, data: signed.append(data) or sign(self, data))
    return signed


def script(bench, **behaviours):
    def with_a_block(serve):
        reply = serve()
        bench.chain.add_blocks(1)
        return reply

    behaviours = {SUBMIT: with_a_block} | behaviours
    bench.chain.script = lambda method, serve: behaviours.get(method, lambda s: s())(serve)


def edited(change):
    def behaviour(serve):
        change((reply := serve()).body["result"])
        return reply

    return behaviour


def order_in(bench, amount=2_000_000):
    launch = Launch(600.1, 100, 0, 0, 0, 0).wire()
    ids = {"game_id": bench.chain.live_games()[0], "user": USER, "data_commit": "cd" * 32}
    return Order(asset=USDC, amount=amount, **ids, **launch)


def signed_by_hand(bench, nonce=0, issued=None, life=32, key=None, network=ARENA, **throw):
    issued = bench.chain.ledger.height if issued is None else issued
    prepared = prepare(order_in(bench, **throw), Terms(network, 0, nonce, issued, issued + life, 6))
    signature = (wallet(key) if key else wallet()).sign(prepared["typed_data"])
    return prepared | {"signature": signature}


async def test_an_18_decimal_throw_is_priced_by_the_oracle_signed_and_settled(bench):
    bench.chain.call("mirrorDeposit", CLC, USER, str(10**22), "01" * 32)
    run = await bench.cycle(asset=CLC, allowedAssets=[CLC])
    (throw,), (plan,) = bench.chain.throws_by(USER), run["eligibility"]["assetPlanning"]
    assert (run["botUser"], plan["priceSource"], throw.amount > 2**64) == (USER, "oracle", True)
    assert run["chosenPayload"]["amount"] == str(throw.amount)
    (logged,) = await bench.read(collider_throws.newest_throws)
    assert (logged["throwId"], logged["fate"]) == (throw.id, "placed")
    bench.chain.settle_all()
    assert (await bench.position()).games_settled == 1
    (result,) = await bench.read(collider_throws.newest_results)
    assert result["actual"]["throwMatch"]["amount"] == str(throw.amount)
    assert (await bench.label(), bench.chain.calls_of("placeThrow")) == ("READY", [])
    assert [each.body["params"][0]["nonce"] for each in bench.chain.calls_of(SUBMIT)] == [0, 1]


async def test_a_node_that_changes_any_one_field_gets_no_signature(bench, signatures):
    release, order = await bench.planner.connection.release(), order_in(bench)
    honest = await release.prepared(order, 6)
    # The many bytes of ids and ops are tried without a socket, beside the vectors.
    fields = [(at, lie) for at, lie in lies(honest) if not at.startswith(("details.P", "op byte"))]
    later = prepare(order, Terms(ARENA, 0, 0, 1000, 1032, 6))
    earlier = prepare(order, Terms(ARENA, 0, 0, 0, 32, 6))
    for _, lie in [*fields, ("later", later), ("earlier", earlier)]:
        script(bench, prepareSignedIntent=lambda serve, lie=lie: Reply({"result": lie}))
        with pytest.raises(MeshError, match="nothing was signed"):
            await release.draft(order, 6)
    dearer = edited(lambda offered: offered["typed_data"]["message"].update(amountBaseUnits="9"))
    script(bench, prepareSignedIntent=dearer)
    with pytest.raises(MeshError, match=r"message\.amountBaseUnits differs"):
        await bench.cycle()
    assert (signatures, bench.chain.calls_of(SUBMIT), await bench.fates()) == ([], [], [])


async def test_an_amount_is_compared_as_a_number_and_signed_as_the_node_spelt_it(bench):
    release, order = await bench.planner.connection.release(), order_in(bench)

    async def spelt(amount):
        def respell(offered):
            offered["typed_data"]["message"]["amount"] = amount
            offered["digest"] = f"0x{digest_of(offered['typed_data'])}"

        script(bench, prepareSignedIntent=edited(respell))
        return (await release.prepared(order, 6))["typed_data"]["message"]["amount"]

    for same in ("2.0 tokens", "2.000000 tokens (6 decimals)"):
        assert await spelt(same) == same
    for other in ("20 tokens", "2.0000001 tokens", "2 tokens (7 decimals)", "2 tokens, or all"):
        with pytest.raises(MeshError, match=r"message\.amount differs"):
            await spelt(other)


@pytest.mark.parametrize("is_signed", [True, False])
async def test_the_stop_loss_follows_the_network_to_any_address(bench):
    bench.chain.settle_all()
    for user in (USER, ME):
        bench.chain.call("mirrorDeposit", USDC, user, "99000000", user)
    bench.restart(rpc="http://first.invalid")
    assert await bench.label(stopLossUsd=3, minThrowUsd=2, maxThrowUsd=2) == "READY"
    session_id = (await bench.control()).session_id
    bench.restart(rpc="http://second.invalid/ext/bc/alias/rpc")
    assert (await bench.label(), await bench.fates()) == ("NO-CAND/RISK", ["placed"])
    async with bench.planner.database.reading() as tx:
        (due,) = await collider_throws.unrecorded(tx, bench.planner.mode.chain)
    assert due["chain"] == "first.invalid:80"
    bench.chain.settle_all()
    settled = await bench.position()
    await bench.control("auto_pause_stop_loss")
    bench.restart(rpc="http://first.invalid")
    await bench.cycle()
    control = await bench.control()
    assert (control.session_id, control.state) == (session_id, "paused")
    assert (await bench.position(), settled.games_settled) == (settled, 1)


@pytest.mark.parametrize("refusal", [rpc_error("forbidden"), rpc_error("Method not found")])
async def test_the_doctor_fails_a_node_that_refuses_what_play_needs(bench, refusal):
    bench.chain.settle_all()
    node = collider_node._Node(
        *(bench.planner.chain, await bench.planner.connection.release()),
        *(bench.planner.mode, bench.planner.settings()),
    )

    async def failures():
        checks = (collider_node._methods, collider_node._intent)
        found = [each for check in checks for each in await collider_node._run(check, node)]
        return " ".join(each.detail for each in found if each.level == "fail")

    assert await failures() == ""
    for method in (
        *("prepareSignedIntent", "getGameReport", "getHoleRules", "getGame", "getSimInput"),
        *("getBalances", "getAssetsMeta", "listOracleFeeds"),
    ):
        script(bench, **{method: lambda _: refusal})
        assert f"refused {method}:" in await failures()


@pytest.mark.parametrize(
    ("lie", "complaint"),
    [
        ({"network_id": 1}, "does not follow"),
        ({"native_intent_signing": {"evm_chain_id": 1, "epoch": 0}}, "not the pinned one"),
        ({"domain_configured": False}, "cannot be read"),
        ({}, "not the pinned one"),
    ],
)
async def test_a_node_on_another_network_is_not_played(bench, signatures, lie, complaint):
    bench.restart(network=ARENA if lie else RC1)
    script(bench, getAuthContext=edited(lambda context: context.update(lie)))
    with pytest.raises(MeshError, match=complaint):
        await bench.cycle()
    assert (signatures, len(bench.chain.requests)) == ([], 1)


@pytest.mark.parametrize("answer", [HANG_UP, Reply(b"", 502), rpc_error("busy")])
async def test_nothing_is_signed_while_an_intent_may_yet_land(bench, signatures, answer):
    held = []
    script(bench, **{SUBMIT: lambda serve: held.append(serve) or answer})
    await bench.cycle()
    bench.restart()
    bench.chain.add_blocks(2)
    assert (await bench.label(), len(signatures)) == ("COOLDOWN", 1)
    held[0]()
    bench.chain.add_blocks(1)
    script(bench)
    assert (await bench.label(), await bench.fates()) == ("READY", ["placed"] * 2)
    assert len(bench.chain.throws_by(USER)) == len(bench.chain.calls_of(SUBMIT)) == 2


@pytest.mark.parametrize("events_error", [None, -32601, -32603])
async def test_a_lost_intent_blocks_until_it_expires_even_once_its_game_is_over(
    bench, events_error
):
    script(bench, **{SUBMIT: lambda serve: HANG_UP})
    await bench.cycle()
    no_events = Reply({"error": {"code": events_error, "message": "no such block"}})
    script(bench, getBlockEventsAt=lambda serve: no_events if events_error else serve())
    bench.chain.add_blocks(32)
    assert (await bench.position()).has_pending_intent
    bench.chain.add_blocks(1)
    assert (await bench.label(), await bench.fates()) == ("READY", ["void", "placed"])
    assert [each.body["params"][0]["nonce"] for each in bench.chain.calls_of(SUBMIT)] == [0, 0]


async def test_an_intent_for_a_protocol_that_the_chain_has_left_blocks_nothing(bench):
    script(bench, **{SUBMIT: lambda serve: HANG_UP})
    await bench.cycle()
    script(bench, getAuthContext=lambda serve: rpc_error("method not found"))
    bench.restart()
    position = await bench.position()
    assert (position.has_pending_intent, len(position.open)) == (False, 1)


async def test_a_spent_nonce_with_a_stale_board_loses_no_stake(bench):
    def hiding_ours(board):
        board["throws"] = [each for each in board["throws"] if not each["data_commit"]]

    script(bench, getSimInput=edited(hiding_ours))
    await bench.cycle()
    position = await bench.position()
    assert (await bench.fates(), position.has_pending_intent) == (["refused"], False)
    assert position.open_e8 > 0
    bench.chain.settle_all()
    assert ((await bench.position()).games_settled, await bench.fates()) == (1, ["placed"])


async def test_a_nonce_that_another_action_took_voids_the_throw_at_once(bench):
    def overtaken(serve):
        bench.chain.call(SUBMIT, signed_by_hand(bench))
        bench.chain.add_blocks(1)
        return serve()

    script(bench, **{SUBMIT: overtaken})
    await bench.cycle()
    assert ((await bench.position()).open, await bench.fates()) == ([], ["void"])


async def test_it_waits_for_an_action_that_was_signed_elsewhere(bench, signatures):
    bench.chain.call(SUBMIT, signed_by_hand(bench))
    notes = (await bench.cycle())["eligibility"]["notes"]
    assert ("The wallet has another signed action on its way." in notes, len(signatures)) == (
        True,
        1,
    )


async def test_retry_after_on_a_submission_holds_back_every_later_call(bench):
    script(bench, **{SUBMIT: lambda serve: Reply(b"", 429, {"Retry-After": "600"})})
    await bench.cycle()
    calls = len(bench.chain.requests)
    with pytest.raises(MeshError, match=r"HTTP 429 .* try again in"):
        await bench.cycle()
    assert (await bench.planner.chain.write("placeThrow")).answer == "unsent"
    assert len(bench.chain.requests) == calls


@pytest.mark.parametrize("vanishes", ["getGame", "getGameReport"])
async def test_a_report_outlives_its_game_and_a_lost_one_is_written_off_in_a_day(
    bench, vanishes, monkeypatch
):
    await bench.cycle()
    bench.chain.settle_all()
    script(bench, **{vanishes: lambda serve: rpc_error("unknown game")})
    position = await bench.position()
    assert (position.games_settled, len(position.open)) == (
        (1, 0) if vanishes == "getGame" else (0, 1)
    )
    if position.open:
        monkeypatch.setattr(open_stakes, "_LOST_AFTER", timedelta(0))
        assert (await bench.position()).realised_e8 == -position.open_e8


async def test_an_unusable_feed_gives_no_price_and_nothing_stands_in_for_it(bench, signatures):
    def stale(feeds):
        feeds[0]["usable"], feeds[1]["current"] = False, None

    script(bench, listOracleFeeds=edited(stale))
    assert "missing_price_basis" in (await bench.cycle())["eligibility"]["globalReasons"]
    assert signatures == []


@pytest.mark.parametrize("wrong", ["price", "decimals"])
async def test_a_node_that_undervalues_usdc_cannot_stretch_the_dollar_limits(
    bench, signatures, wrong
):
    def cheapen(feeds):
        next(each for each in feeds if each["asset"] == f"0x{USDC}")["current"]["price_e8"] = 10**7

    def stretch(board):
        next(each for each in board["assets"] if bytes(each["asset"]).hex() == USDC)["decimals"] = 7

    lie = {"listOracleFeeds": cheapen} if wrong == "price" else {"getSimInput": stretch}
    script(bench, **{method: edited(change) for method, change in lie.items()})
    run = await bench.cycle()
    assert (run["eligibilityCode"], signatures) == ("NO-CAND/FILTER", [])
    assert "values USDC below $0.90" in run["eligibility"]["notes"][0]


async def test_a_game_on_another_engine_is_skipped_and_proves_nothing(bench):
    other = bench.chain.live_games()[0]
    await bench.control("target_game", other)

    def one_differs(named):
        if named["game_id"][2:] == other:
            named["artifact_hash"] = "0x" + "bd" * 32

    script(bench, getGameSimulator=edited(one_differs))
    assert (await bench.cycle())["gameId"] != other
    assert other not in [each.body["params"][0] for each in bench.chain.calls_of("getSimInput")]
    bench.chain.settle_all()
    bench.restart(rpc=bench.chain.url)
    script(bench, getGameSimulator=edited(lambda named: named.update(artifact_hash="bd" * 32)))
    with pytest.raises(MeshError, match="SHA-256 bdbd"):
        await bench.cycle()


async def test_an_outside_node_gets_small_stakes_once_and_no_faucet_request(bench, caplog):
    bench.chain.call("mirrorDeposit", USDC, USER, str(100 * 10**6), "01" * 32)
    bench.chain.settle_all()
    bench.restart(rpc=bench.chain.url)
    assert await bench.label(stopLossUsd=50) == "READY"
    settings, (throw,) = bench.planner.settings(), bench.chain.throws_by(USER)
    assert (settings.min_throw_usd, settings.stop_loss_usd) == (Decimal("0.1"), 50)
    assert "your own stopLossUsd will hold on RC1" in caplog.text
    assert (throw.value_usd_e8, settings.allowed_assets) == (E8, [USDC])
    assert bench.chain.calls_of("mirrorDeposit") == []
    bench.restart()
    await bench.cycle(minThrowUsd=2, maxThrowUsd=12, maxSingleThrowUsd=12)
    assert bench.planner.settings().max_throw_usd == 12


@pytest.mark.parametrize("is_staking", [False, True])
async def test_meeting_rc1_allows_no_other_asset_and_planning_changes_no_setting(
    bench, signatures, caplog, is_staking
):
    bench.chain.call("mirrorDeposit", CLC, USER, str(10**22), "01" * 32)
    bench.chain.settle_all()
    bench.restart(rpc=bench.chain.url, is_staking=is_staking)
    before = bench.planner.settings()
    await bench.cycle()
    changed = {name for name, value in bench.planner.settings() if value != getattr(before, name)}
    lowered = {"min_throw_usd", "max_throw_usd", "max_single_throw_usd", "stop_loss_usd"}
    assert (changed, signatures) == (lowered | {"onboarding"} if is_staking else set(), [])
    assert f"add {CLC} to allowedAssets" in caplog.text


async def test_a_wallet_that_cannot_be_opened_says_why_and_play_starts_once_it_can(bench):
    mode = bench.planner.mode
    sound, keystore = mode.passphrase_file.read_bytes(), mode.wallet_file.read_text()
    mode.wallet_file.unlink()
    with pytest.raises(MeshError, match="mesh wallet create"):
        await bench.cycle()
    for change, complaint in [
        ({"address": "11" * 20}, "another address"),
        ({"crypto": {"kdfparams": {"n": 2**30}}}, "not a version 3 keystore"),
        ({}, "does not open"),
    ]:
        mode.wallet_file.write_text(json.dumps(json.loads(keystore) | change))
        mode.passphrase_file.write_bytes(sound if change else b"another")
        with pytest.raises(MeshError, match=complaint):
            await bench.cycle()
    mode.passphrase_file.write_bytes(sound)
    assert await bench.label() == "READY"
    bench.restart(passphrase_file=None)
    with pytest.raises(MeshError, match="locked"):
        await bench.cycle()


async def test_the_arena_checks_signature_nonce_and_expiry(bench):
    chain = bench.chain
    chain.call("mirrorDeposit", USDC, USER, "3000000", "01" * 32)
    chain.add_blocks(2)
    sound = signed_by_hand(bench)
    for sent, refusal in [
        (signed_by_hand(bench, key="11" * 32), "invalid signature"),
        (signed_by_hand(bench, network=replace(ARENA, domain=RC1.domain)), "invalid signature"),
        (
            sound | {"op_b64": signed_by_hand(bench, amount=3_000_000)["op_b64"]},
            "invalid signature",
        ),
        (sound | {"valid_until_height": 99}, "invalid signature"),
        (sound | {"op_b64": "AA=="}, "not a throw"),
        (sound | {"signer": "00" * 12 + "11" * 20}, "not the signer's"),
        (signed_by_hand(bench, nonce=1), "wrong nonce"),
        (signed_by_hand(bench, issued=0, life=3), "expired"),
        (signed_by_hand(bench, issued=9), "ahead"),
        (signed_by_hand(bench, life=129), "too long"),
    ]:
        assert refusal in chain.call(SUBMIT, sent)["message"]
    assert chain.call("placeThrow", order_in(bench).model_dump(mode="json"))["code"] == -32601
    assert chain.call(SUBMIT, sound)["accepted"]
    assert chain.call(SUBMIT, sound)["message"] == "wrong nonce"
    assert chain.call(SUBMIT, signed_by_hand(bench, nonce=1))["accepted"]
    assert chain.throws_by(USER) == []
    chain.add_blocks(1)
    # The second could not be paid for, and spent its nonce all the same.
    assert (len(chain.throws_by(USER)), len(chain.call("getBlockEventsAt", 4))) == (1, 2)
    assert chain.call("getAuthContext", USER)["user"]["accepted_next_nonce"] == 2
    assert chain.call(SUBMIT, sound)["message"] == "wrong nonce"
