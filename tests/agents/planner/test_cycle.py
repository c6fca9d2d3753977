"""The cycle against a chain that fails in every way that could double or lose a stake."""

import asyncio
import hashlib
import json
from dataclasses import replace
from datetime import timedelta

import pytest

from agents.planner.accounting.record_entries import publish
from agents.planner.agent import Loops
from agents.planner.choosing.prices import PriceBook
from agents.planner.playing import preconditions, status_refresh
from mesh.errors import MeshError
from shared.clock import now
from shared.collider.board import Board, Wager
from shared.collider.chain import Receipt
from shared.collider.control import TargetMiss
from shared.collider.overlays import CandidateSet, Overlay
from shared.collider.play_mode import PlayMode
from shared.collider.units import CLC, E8, USDC
from shared.config.home import Home
from shared.config.settings import Settings
from shared.store import collider_games, collider_throws, planner_state
from tests.support.collider import ME, PRICES, crowded, rpc_error
from tests.support.server import HANG_UP, Reply

OFFERED = {"x": 0.13, "y": 0.41, "angleDeg": 182, "speedPct": 64, "spinPct": 18, "asset": USDC}


def on(wanted, behaviour):
    return lambda method, serve: behaviour(serve) if method == wanted else serve()


async def test_a_throw_is_committed_made_as_simulated_and_settled(bench):
    run = await bench.cycle()
    (throw,), (sent,) = bench.chain.throws_by(ME), bench.chain.calls_of("placeThrow")
    async with bench.planner.database.reading() as tx:
        (stored,) = await tx.rows("SELECT content FROM collider_artifacts")
    assert hashlib.sha256(stored["content"]).hexdigest() == throw.data_commit
    commit = json.loads(stored["content"])
    assert (commit["decisionId"], commit["gameId"]) == (run["decisionId"], run["gameId"])
    assert sent.body["params"] == [run["chosenPayload"]]
    assert run["baseScore"]["final"] + run["goalDelta"] == pytest.approx(
        run["adjustedScore"]["final"]
    )
    assert (await bench.position()).open_e8 == throw.value_usd_e8

    bench.chain.settle_all()
    position, (result,) = await bench.position(), await bench.read(collider_throws.newest_results)
    assert result["actual"]["throwMatch"]["throw_id"] == throw.id
    assert (position.open, position.realised_e8) == (
        [],
        round(result["actual"]["wholeGame"]["pnl_usd"] * E8),
    )


async def test_a_games_profit_is_counted_once_however_many_throws_it_had(bench):
    bench.chain.add_blocks(8)
    game_id = bench.chain.live_games()[1]
    for usd in (1, 12):
        await bench.control("target_game", game_id)
        assert (await bench.cycle(minThrowUsd=usd, maxThrowUsd=usd))["gameId"] == game_id
        assert (await bench.control()).target_game_id is None
    await bench.control("stop")
    bench.chain.settle_all()
    report = bench.chain.call("getGameReport", game_id)
    profit = report["pnl_usd"][report["user_order"].index(ME)]
    for _ in range(2):
        position = await bench.position()
        assert (position.throws, position.games_settled, position.realised_e8) == (
            2,
            1,
            round(profit * E8),
        )


@pytest.mark.parametrize(
    "mishap",
    [
        lambda serve: serve() and HANG_UP,
        lambda serve: serve() and Reply(b"Bad gateway", 502),
        lambda serve: serve() and rpc_error("internal error"),
    ],
    ids=["reply lost", "proxy error", "false refusal"],
)
async def test_a_throw_that_landed_unacknowledged_is_found_and_never_sent_again(bench, mishap):
    bench.chain.script = on("placeThrow", mishap)
    await bench.cycle(maxThrowsPerSession=1)
    bench.restart()
    assert await bench.label() == "MAX/S"
    assert (len(bench.chain.calls_of("placeThrow")), await bench.fates()) == (1, ["placed"])


async def test_a_throw_of_unknown_fate_counts_and_blocks_until_its_game_closes(bench, monkeypatch):
    bench.chain.script = on("placeThrow", lambda serve: HANG_UP)
    lost = await bench.cycle()
    bench.chain.script = on("", None)
    assert (await bench.label(), (await bench.position()).open_e8 > 0) == ("COOLDOWN", True)
    monkeypatch.setattr(preconditions, "_UNKNOWN_FATE_WAIT", timedelta(0))
    await bench.control("target_game", lost["gameId"])
    assert (await bench.cycle())["gameId"] != lost["gameId"]
    bench.chain.settle_all()
    assert ((await bench.position()).throws, await bench.fates()) == (1, ["void", "placed"])


async def test_a_throw_never_sent_is_revealed_only_once_its_game_has_closed(bench):
    async def unreachable(method, *params):
        return Receipt("unsent", "The chain cannot be reached.")

    class Bookkeeper(list):
        async def request(self, _, entry, *args, **options):
            self.append(entry.type)

    bench.fund(USDC, 10**8)
    bench.planner.chain.write = unreachable
    await bench.cycle()
    await publish(bench.planner, entries := Bookkeeper())
    assert (await bench.fates(), entries) == (["void"], ["commit"])
    bench.chain.settle_all()
    await publish(bench.planner, entries)
    assert entries == ["commit", "reveal"]


async def test_a_throw_that_lands_late_is_still_counted(bench):
    held = []
    bench.chain.script = on("placeThrow", lambda serve: held.append(serve) or HANG_UP)
    await bench.cycle()
    assert (await bench.position()).unconfirmed
    held[0]()
    bench.chain.settle_all()
    assert ((await bench.position()).games_settled, await bench.fates()) == (1, ["placed"])


async def test_a_refused_throw_is_reported_and_counts_until_its_game_rules_it_out(bench):
    bench.chain.script = on("placeThrow", lambda serve: rpc_error("game is full"))
    run = await bench.cycle()
    assert "The chain refused placeThrow: game is full." in run["eligibility"]["notes"]
    assert (run["submitted"], (await bench.position()).throws) == (False, 1)
    bench.chain.settle_all()
    assert ((await bench.position()).throws, await bench.fates()) == (0, ["void"])


@pytest.mark.parametrize("answer", [Reply({"error": "upstream timeout"}, 504), rpc_error("busy")])
async def test_an_error_that_hides_a_late_throw_lifts_no_limit(bench, answer):
    held = []
    bench.chain.script = on("placeThrow", lambda serve: held.append(serve) or answer)
    labels = [await bench.label(stopLossUsd=12, minThrowUsd=12) for _ in range(4)]
    assert (len(held), "READY" in labels[1:]) == (1, False)


async def test_a_stale_board_or_a_dropped_commit_voids_nothing(bench):
    def forgetful(method, serve):
        result = (reply := serve()).body.get("result")
        if method in ("getSimInput", "getGameReport") and result:
            for throw in result["throws_raw" if method == "getGameReport" else "throws"]:
                throw["data_commit"] = None
        return reply

    await bench.cycle()
    bench.chain.settle_all()
    bench.chain.script = forgetful
    assert len((await bench.position()).open) == 1
    bench.chain.script = on("getSimInput", lambda serve: rpc_error("not in the cache"))
    assert ((await bench.position()).games_settled, await bench.fates()) == (1, ["placed"])


@pytest.mark.parametrize("answer", [rpc_error("unknown game"), Reply({"result": {"game": None}})])
async def test_a_stake_in_a_game_that_has_gone_is_booked_as_lost(bench, answer):
    await bench.cycle(minThrowUsd=12)
    gone = {"getGame": answer, "getGameReport": rpc_error("unknown game")}
    bench.chain.script = lambda method, serve: gone.get(method) or serve()
    position = await bench.position()
    assert (position.open, position.realised_e8) == ([], -12 * E8)
    bench.chain.script = on("", None)
    assert await bench.label(stopLossUsd=13, minThrowUsd=2, riskMode="aggressive") == "NO-CAND/RISK"
    assert (await bench.control()).last_action.action == "auto_pause_stop_loss"


async def test_odd_data_about_one_game_or_asset_holds_up_no_other(bench):
    def odd(method, serve):
        result = (reply := serve()).body.get("result")
        if method == "getAssetsMeta":
            result.append(result[0] | {"asset": "09" * 32, "radius_px": 0})
        elif method == "getGameReport" and result:
            result["bonus_awards"] = None
            result["pnl_usd"] = "?" if len(bench.chain.calls_of(method)) == 1 else result["pnl_usd"]
        return reply

    bench.chain.script = odd
    assert [await bench.label(), await bench.label()] == ["READY"] * 2
    bench.chain.settle_all()
    assert (await bench.position()).games_settled == 1


def test_the_newest_price_wins_whichever_board_it_is_on():
    board, prices = crowded(), PriceBook()
    throw = next(throw for throw in board.throws if throw.asset == CLC)
    dearer = throw.model_copy(update={"price_epoch": 9, "value_usd_e8": 2 * throw.value_usd_e8})
    for seen in (replace(board, throws=(dearer,)), board):
        prices.learn(seen, now())
    assert prices.quotes(board, {}, now())[CLC].unit_price == 2 * PRICES[CLC]


def test_a_chain_keeps_its_name_however_its_address_is_spelt(tmp_path):
    def name(url):
        return PlayMode.of(
            Home(tmp_path), Settings(collider_rpc_url=url, collider_sim_wasm="e")
        ).chain

    assert name("https://a.invalid/ext/bc/2Xy/collider_v2") == name(
        "http://b.invalid:1/ext/bc/2Xy/x"
    )
    assert name(f"http://localhost/{'k' * 20}") == name(f"http://127.0.0.1:80/{'j' * 20}")
    assert name("http://localhost/a") != name("http://localhost/b")


async def test_the_planner_waits_for_poll_ms_between_cycles(bench):
    bench.set(pollMs=1234)
    assert await Loops(bench.planner, None, None)._cycle() == 1.234


async def test_a_throws_gain_is_given_as_simulated_and_not_as_expected(bench, caplog):
    caplog.set_level("INFO")
    gain = (await bench.cycle())["baseScore"]["weightedTotal"] / 1000
    assert f"In simulation it gained {gain:+.2f} USD" in caplog.text


async def test_the_planner_wakes_when_the_cooldown_ends(bench):
    await bench.cycle(minMillisBetweenLiveThrows=600_000, pollMs=3_600_000)
    assert 540 < await Loops(bench.planner, None, None)._cycle() <= 600


async def test_a_target_is_searched_at_once_and_a_miss_says_why_until_the_game_closes(bench):
    bench.set(minThrowUsd=None, maxThrowUsd=None)
    assert await bench.label(minMillisBetweenLiveThrows=600_000, stopLossUsd=1) == "NO-CAND/RISK"
    assert await bench.label() == "COOLDOWN"
    target = bench.chain.live_games()[1]
    await bench.control("target_game", target)
    assert (await bench.cycle())["gameId"] == target
    miss = (await bench.control()).target_miss
    assert (miss.game_id, miss.reasons[0], miss.has_closed) == (target, "stop_loss", False)
    bench.chain.settle_all()
    await bench.cycle()
    control = await bench.control()
    assert (control.target_game_id, control.target_miss.has_closed) == (None, True)
    assert control.target_miss.reasons == miss.reasons


async def test_a_pause_hides_no_closed_game_and_no_payout(bench):
    await bench.cycle()
    await bench.control("stop")
    await bench.control("target_game", target := bench.chain.live_games()[0])
    bench.chain.settle_all()
    await status_refresh.refresh_status(bench.planner)
    async with bench.planner.database.reading() as tx:
        games = await collider_games.page(tx, bench.planner.mode.chain, 10, 0)
        state = await planner_state.get(tx, bench.planner.mode.chain)
    assert {game.status for game in games} == {"settling", "closed"}
    held = {each.asset: each.amount for each in state.sighting.balances if each.amount}
    assert held == await bench.planner.chain.balances(ME)
    assert state.control.target_miss == TargetMiss(game_id=target, has_closed=True)


@pytest.mark.parametrize("change", ["pause", "limit", "target"])
async def test_a_change_during_the_search_calls_the_throw_off(bench, change):
    loop = asyncio.get_running_loop()

    def meanwhile(serve):
        if change == "limit":
            bench.set(maxSingleThrowUsd=1)
        else:
            order = ("stop",) if change == "pause" else ("target_game", "ab" * 32)
            asyncio.run_coroutine_threadsafe(bench.control(*order), loop).result()
        return serve()

    bench.chain.script = on("getSimInput", meanwhile)
    assert "called off" in (await bench.cycle())["eligibility"]["notes"][-1]
    assert (bench.chain.calls_of("placeThrow"), await bench.fates()) == ([], [])


async def test_a_board_that_changed_during_the_search_is_searched_again(bench):
    def stale_at_first(serve):
        reply = serve()
        if len(bench.chain.calls_of("getSimInput")) == 1:
            reply.body["result"]["throws"].pop()
        return reply

    bench.chain.script = on("getSimInput", stale_at_first)
    run = await bench.cycle()
    assert "board changed" in run["eligibility"]["notes"][0]
    assert run["basePrediction"]["coverage"]["knownExistingThrowsTotal"] == 5


async def test_a_game_that_cannot_be_played_does_not_block_the_others(bench):
    def first_has_flippers(serve):
        reply = serve()
        if len(bench.chain.calls_of("getSimInput")) == 1:
            reply.body["result"]["map"]["geometry_objects"].append({"Flipper": {}})
        return reply

    bench.chain.script = on("getSimInput", first_has_flippers)
    assert await bench.label() == "READY"


async def test_it_passes_on_boards_with_nothing_to_win(bench):
    def no_losers(serve):
        reply = serve()
        for shape in reply.body["result"]["map"]["geometry_objects"]:
            shape.get("Hole", {"data": {}})["data"]["result_type"] = 1
        return reply

    bench.chain.script = on("getSimInput", no_losers)
    assert (await bench.label(), await bench.fates()) == ("NO-EDGE", [])


async def test_no_games(bench):
    bench.chain.script = on("listGames", lambda serve: Reply({"result": []}))
    run = await bench.cycle()
    assert (run["eligibilityCode"], run["stoppedBy"]) == ("NO-CAND", "no_game")


async def test_a_managers_candidates_face_the_filters_and_their_futures_stay_out_of_the_commit(
    bench,
):
    future = {"futureThrows": [OFFERED | {"amount": "1000000", "enterFrameOffset": 25}]}
    offers = [
        OFFERED | {"amount": "1000000", "futureScenarios": [future]},
        OFFERED | {"amount": "13000000"},
        OFFERED | {"amount": str(10**20), "asset": CLC},
        OFFERED | {"amount": "5000000", "enabled": False},
    ]
    await bench.save(candidate_set=CandidateSet(candidates=offers), overlay=Overlay(pnl_bias_usd=5))
    run = await bench.cycle(minThrowUsd=1)
    (offered,) = [row for row in run["topDetailed"] if row["source"] == "manager"]
    assert offered["tags"] == ["manager-proposed", "manager-candidate:manager-candidate-1"]
    assert offered["basePrediction"]["scenarioCount"] == run["basePrediction"]["scenarioCount"] + 1
    counted = run["search"]["candidateFilterSummary"]["reasonCounts"]
    assert {"above_max_throw_usd", "above_max_single_throw_usd", "asset_not_allowed"} <= set(
        counted
    )
    refusal = "The offered throw manager-candidate-2 was refused: above max throw usd, above max"
    assert any(note.startswith(refusal) for note in run["eligibility"]["notes"])
    assert run["managerAdjustedPrediction"]["pnlUsd"] == run["basePrediction"]["pnlUsd"] + 5
    async with bench.planner.database.reading() as tx:
        (stored,) = await tx.rows("SELECT content FROM collider_artifacts")
    assert json.loads(stored["content"])["snapshots"][0]["throws"][-1]["scenarioCount"] == 2

    await bench.save(
        candidate_set=CandidateSet(candidates=offers, expires_at="2020-01-01T00:00:00Z")
    )
    assert "manager" not in {row["source"] for row in (await bench.cycle())["topDetailed"]}


async def test_a_failed_faucet_request_is_recorded_exactly_and_retried_at_the_next_start(bench):
    bench.chain.script = on("mirrorDeposit", lambda serve: rpc_error("faucet is dry"))
    assert [await bench.label(), await bench.label()] == ["NO-CAND/BAL"] * 2
    onboarding = bench.planner.settings().onboarding
    assert (
        onboarding.request_test_tokens_failure == "The chain refused mirrorDeposit: faucet is dry."
    )
    assert (onboarding.requested_test_tokens_at, len(bench.chain.calls_of("mirrorDeposit"))) == (
        None,
        1,
    )
    bench.chain.script = on("", None)
    for _ in range(2):
        bench.restart()
        assert await bench.label() == "READY"
    assert len(bench.chain.calls_of("mirrorDeposit")) == 2
    assert bench.planner.settings().onboarding.request_test_tokens_failure is None


async def test_an_outside_chain_is_played_only_once_a_settled_game_replays(bench):
    bench.fund(USDC, 10**8)
    bench.restart(rpc=bench.chain.url)
    with pytest.raises(MeshError, match="no settled game yet"):
        await bench.cycle()
    bench.chain.settle_all()

    def other_physics(serve):
        reply = serve()
        reply.body["result"]["outcomes_raw"][0]["endFrame"] += 1
        return reply

    bench.chain.script = on("getGameReport", other_physics)
    with pytest.raises(MeshError, match="does not reproduce the chain: 1 of"):
        await bench.cycle()
    assert bench.chain.calls_of("placeThrow") == bench.chain.calls_of("mirrorDeposit") == []
    bench.chain.script = on("", None)
    assert await bench.label() == "READY"


@pytest.mark.parametrize(
    "wrap", [lambda a: {"items": a}, lambda a: {"0x" + bytes(e.pop("asset")).hex(): e for e in a}]
)
async def test_the_chains_other_spellings_are_read(bench, wrap):
    def respell(method, serve):
        result = (reply := serve()).body.get("result")
        if method == "getSimInput":
            used = [throw["asset"] for throw in result["throws"] if throw["asset"][0] != 1]
            result["throws"] = [throw for throw in result["throws"] if throw["asset"] in used]
            result["assets"] = [asset for asset in result["assets"] if asset["asset"] in used]
            result["game"]["no_winner_policy"] = {result["game"]["no_winner_policy"]: None}
        changed = {
            "getAssetsMeta": wrap,
            "getGame": lambda game: {"game": game},
            "getBalances": lambda held: {f"0x{asset}": amount for asset, amount in held.items()},
        }
        return Reply({"result": changed[method](result)}) if method in changed else reply

    bench.chain.script = respell
    assert await bench.label() == "READY"
    assert await bench.position()


def test_an_imagined_throw_is_priced_by_its_own_asset_and_the_input_is_left_untouched():
    board = crowded()
    document = board.document | {"unknown_field": 1}
    added = Board.read(document).plus(Wager(ME, CLC, 10**20, E8), board.throws[0].launch)
    sent = json.loads(added.to_json())
    assert (sent["throws"].pop()["mass_usd"], sent) == (1, document)
