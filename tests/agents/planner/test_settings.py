"""Each of the planner's settings, shown changing what it does."""

import ast
import json
import math
from decimal import Decimal
from fractions import Fraction
from functools import cache
from pathlib import Path
from types import SimpleNamespace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.planner.choosing.prices import Quote
from agents.planner.choosing.stake_limits import StakeLimits
from agents.planner.playing.onboarding import ensure_address
from mesh.errors import MeshError
from mesh.runtime_folder import Runtime
from shared.collider.audit import audit
from shared.collider.board import Board
from shared.collider.play_mode import PlayMode
from shared.collider.settings import PlannerSettings, in_force, read_settings, write_settings
from shared.collider.units import CLC, E8, USDC, read_id
from shared.config.home import Home
from shared.config.published import FACT
from shared.config.settings import Settings
from shared.services.live_settings import FileFollower
from shared.services.manager_view import View
from shared.store import collider_throws, planner_state
from tests.support.collider import ME
from tests.support.server import Reply

GEM = "05" * 32
ONE_SIZE = {"minThrowUsd": None, "maxThrowUsd": None}


def sizes(run):
    return {
        plan["asset"]: [int(amount) for amount in plan["usableAmounts"]]
        for plan in run["eligibility"]["assetPlanning"]
    }


def staked(run):
    return run["chosenPayload"]["asset"], int(run["chosenPayload"]["amount"])


def tags(run):
    return {tag for row in run["topDetailed"] for tag in row["tags"]}


@pytest.mark.parametrize(
    ("settings", "label", "reason"),
    [
        ({"targetBalanceUsd": 1000}, "TARGET/BAL", "target_balance"),
        ({"minGameStakeUsd": 500}, "STAKE/MIN", "below_min_game_stake"),
        ({"reserveBalanceBase": "1000000000"}, "NO-CAND/BAL", "reserve_balance"),
        ({"reserveBalanceBase": {USDC: "999000000"}}, "NO-CAND/BAL", "no_balance_for_amounts"),
        ({"minThrowUsd": 0.1, "maxThrowUsd": 0.5}, "NO-CAND/MIN", "below_game_min_throw"),
        (ONE_SIZE | {"maxSingleThrowUsd": 1.5}, "NO-CAND/RISK", "no_candidates_after_filter"),
        (ONE_SIZE | {"maxGameExposureUsd": 1.5}, "NO-CAND/RISK", "no_candidates_after_filter"),
        (ONE_SIZE | {"stopLossUsd": 1.5}, "NO-CAND/RISK", "stop_loss"),
        ({"allowedAssets": [USDC, GEM], "blockedAssets": [USDC]}, "NO-CAND/BAL", "asset_blocked"),
        ({"maxMs": 1, "maxCandidates": 50_000}, "NO-CAND/SEARCH", "search_budget_stop"),
    ],
)
async def test_a_limit_stops_the_throw_and_is_named(bench, settings, label, reason):
    run = await bench.cycle(**settings)
    assert (run["eligibilityCode"], run["submitted"]) == (label, False)
    assert reason in run["eligibility"]["globalReasons"]
    assert bench.chain.calls_of("placeThrow") == []


async def test_settings_that_rule_out_every_throw_are_an_error_that_names_the_key(bench):
    caps = ("maxThrowUsd", "maxSingleThrowUsd", "maxGameExposureUsd", "stopLossUsd")
    others = ("maxThrowsPerGame", "maxThrowsPerSession", "targetProfitUsd", "targetBalanceUsd")
    defaults = PlannerSettings().as_json()
    for key, value in [
        *((key, 0) for key in (*caps, *others)),
        *((key, 1.99) for key in caps),
        ("blockedAssets", [f"0x{USDC}"]),
    ]:
        with pytest.raises(MeshError, match=key):
            await bench.cycle(**{key: value})
        bench.set(**{key: defaults[key]})
    assert bench.chain.calls_of("placeThrow") == []
    assert await bench.label() == "READY"


def test_no_limit_raised_for_practice_reaches_an_outside_chain(tmp_path, monkeypatch):
    home = Home(tmp_path)
    home.data.mkdir()
    raised = {"stopLossUsd": None, "maxThrowUsd": 500, "minMillisBetweenLiveThrows": 0}
    kept = {"user": ME, "wasm": "engine.wasm", "maxThrowsPerGame": 3}
    write_settings(home.data / "settings.json", raised | kept)
    outside = Settings(collider_rpc_url="http://127.0.0.1:1")
    mode = PlayMode.of(home, outside)
    assert ensure_address(mode, outside) == ME
    write_settings(home.data / "settings.json", {"maxThrowsPerGame": 900})
    assert read_settings(mode.settings_file) == PlannerSettings(**kept)

    # A command in another terminal, with no flag, is shown the limits of the mesh that plays.
    facts = {FACT: FileFollower(home, outside).published().model_dump_json()}
    monkeypatch.setattr(Runtime, "supervisor", lambda _: SimpleNamespace(facts=facts))
    assert View(None, home, Settings()).settings().runtime.stop_loss_usd == 100


@pytest.mark.parametrize(
    ("settings", "dollars"),
    [
        ({}, [2, 7, 12]),
        ({"minThrowUsd": 4, "maxThrowUsd": 6}, [4, 5, 6]),
        ({"minThrowUsd": None, "maxThrowUsd": None, "amount": "3000000"}, [3]),
        ({"maxSingleThrowUsd": 8}, [2, 5, 8]),
        ({"maxSingleThrowUsd": 5, "doctrinePack": "tough_nut"}, [3.5, 5]),
        ({"maxGameExposureUsd": 5, "doctrinePack": "tough_nut"}, [3.5, 5]),
        ({"stopLossUsd": 5, "doctrinePack": "tough_nut"}, [3.5, 5]),
        ({"asset": "usdc", "allowedAssets": ["USDC"], "maxThrowUsd": 2}, [2]),
        ({"riskMode": "Defensive"}, [2, 7]),
        ({"doctrinePack": " Tough_Nut "}, [7, 12]),
        ({"reserveBalanceBase": "995000000"}, [2, 3.5, 5]),
    ],
)
async def test_sizes(bench, settings, dollars):
    run = await bench.cycle(**settings)
    assert sizes(run) == {USDC: [usd * 10**6 for usd in dollars]}
    assert staked(run)[1] in sizes(run)[USDC]


async def test_max_candidates(bench):
    assert (await bench.cycle(maxCandidates=23))["search"]["examinedCount"] == 23


async def test_the_cooldown_between_throws(bench):
    labels = [await bench.label(minMillisBetweenLiveThrows=wait) for wait in (10**6, 10**6, 0)]
    assert labels == ["READY", "COOLDOWN", "READY"]


async def test_throws_and_exposure_in_each_game_are_capped(bench):
    for _ in range(4):
        run = await bench.cycle(maxThrowsPerGame=1)
    assert (run["eligibilityCode"], len(bench.chain.throws_by(ME))) == ("MAX/G", 3)
    run = await bench.cycle(maxThrowsPerGame=5, maxGameExposureUsd=3)
    assert run["search"]["candidateFilterSummary"]["reasonCounts"] == {"above_game_exposure": 1}


async def test_the_session_cap_pauses_and_only_a_deliberate_start_lifts_it(bench):
    assert await bench.label(maxThrowsPerSession=2) == "READY"
    first = await bench.control("stop")
    assert (await bench.control("start")).session_id == first.session_id
    bench.restart()
    assert [await bench.label(), await bench.label()] == ["READY", "MAX/S"]
    control = await bench.control()
    assert (control.state, control.last_action.action) == ("paused", "auto_pause_max_throws")
    assert (await bench.control("target_game", "ab" * 32)).state == "paused"
    await bench.control("start")
    assert await bench.label() == "READY"


async def test_the_profit_target_pauses(bench):
    assert await bench.label(targetProfitUsd=0.01) == "READY"
    bench.chain.settle_all()
    assert await bench.label() == "TARGET/PNL"
    assert (await bench.control()).last_action.action == "auto_pause_target_profit"


async def test_the_stop_loss_counts_open_stakes_and_then_losses(bench):
    labels = [await bench.label(stopLossUsd=11, minThrowUsd=5, maxThrowUsd=5) for _ in range(3)]
    assert (labels, (await bench.control()).state) == (["READY", "READY", "NO-CAND/RISK"], "live")

    def ruinous(method, serve):
        reply = serve()
        if method == "getGameReport":
            report = reply.body["result"]
            report["pnl_usd"] = [-stake for stake in report["stake_usd"]]
        return reply

    bench.chain.script = ruinous
    bench.chain.settle_all()
    bench.restart()
    assert await bench.label() == "NO-CAND/RISK"
    assert (await bench.control()).last_action.action == "auto_pause_stop_loss"
    assert PlannerSettings().stop_loss_usd == 100


async def test_winnings_in_one_asset_hide_no_loss_in_another(bench):
    def paid_in_other_assets(method, serve):
        reply = serve()
        if method == "getGameReport" and (report := reply.body.get("result")):
            report["pnl_usd"] = [50] * len(report["pnl_usd"])
            report["payouts_raw"] = [
                e for e in report["payouts_raw"] if read_id(e["asset"]) != USDC
            ]
        return reply

    bench.chain.script = paid_in_other_assets
    assert await bench.label(stopLossUsd=3, maxThrowUsd=2) == "READY"
    bench.chain.settle_all()
    position = await bench.position()
    assert (position.realised_e8, position.realised_by_asset_e8[USDC]) == (50 * E8, -2 * E8)
    assert (await bench.label(), len(bench.chain.calls_of("placeThrow"))) == ("NO-CAND/RISK", 1)
    assert "the stop-loss is reached in USDC" in (await bench.control()).last_message


async def test_an_upgrade_works_out_the_sessions_profit_in_each_asset(bench):
    await bench.cycle()
    bench.chain.settle_all()
    booked = (await bench.position()).realised_by_asset_e8
    (migration,) = (Path(collider_throws.__file__).parent / "migrations").glob("*_stop_loss.sql")
    async with bench.planner.database.writing() as tx:
        await tx.rows("DELETE FROM collider_asset_profits")
        await tx.rows(migration.read_text().split(";")[1])
    assert (await bench.position()).realised_by_asset_e8 == {USDC: pytest.approx(booked[USDC])}


async def test_assets_are_chosen_by_the_lists_and_priced_in_integers(bench):
    bench.fund(CLC, 10**24)
    bench.fund(GEM, 10**21)
    run = await bench.cycle(asset=CLC, allowedAssets=[], minThrowUsd=12)
    assert staked(run) == (CLC, 1200 * 10**18)
    assert run["eligibility"]["assetPlanning"][0]["priceSource"] in ("board", "other games")
    every = {"allowedAssets": [CLC, USDC, GEM]}
    assert staked(await bench.cycle(**every, keepAssets=[CLC, USDC]))[0] == GEM
    assert staked(await bench.cycle(keepAssets=[], disposeAssets=[CLC]))[0] == CLC
    assert staked(await bench.cycle(keepAssets=[USDC], blockedAssets=[CLC, GEM]))[0] == USDC


@pytest.mark.parametrize("kept", [CLC, GEM])
async def test_while_disposing_it_prefers_the_board_richest_in_kept_assets(bench, kept):
    def kept_value(game_id):
        throws = Board.read(bench.chain.call("getSimInput", game_id)).throws
        return sum(throw.value_usd_e8 for throw in throws if throw.asset == kept)

    richest = max(bench.chain.live_games(), key=kept_value)
    assert (await bench.cycle(keepAssets=[kept], disposeAssets=[USDC]))["gameId"] == richest


async def test_an_asset_with_no_price_is_never_staked(bench):
    def without_gems(method, serve):
        reply = serve()
        if method == "getSimInput":
            throws = reply.body["result"]["throws"]
            throws[:] = [throw for throw in throws if throw["asset"][0] != 5]
        return Reply(reply.body)

    bench.chain.script = without_gems
    bench.fund(GEM, 10**21)
    run = await bench.cycle(allowedAssets=[GEM], targetBalanceUsd=2000)
    assert run["eligibilityCode"] == "NO-CAND/FILTER"
    assert "missing_price_basis" in run["eligibility"]["globalReasons"]


async def test_copying_seeds_the_search_with_real_slammers_and_past_winners(bench):
    first = await bench.cycle()
    assert "board-slammer" not in tags(first)
    await bench.control("target_game", first["gameId"])
    run = await bench.cycle(copySlammerWhenSameHoleType=True, maxCandidates=1)
    (copied,) = run["topDetailed"]
    original = first["topDetailed"][0]
    assert (copied["source"], copied["tags"]) == ("history", ["board-slammer"])
    for control in ("x", "angleDeg", "speedPct", "spinPct"):
        assert copied[control] == pytest.approx(original[control], abs=1e-3)

    bench.chain.settle_all()
    name = bench.chain.call("getGame", first["gameId"])["name"]
    (same_map,) = [game for game in bench.chain.call("listGames", 3) if game["name"] == name]
    await bench.control("target_game", same_map["game_id"])
    run = await bench.cycle(copySlammerWhenSameHoleType=None, customStrategy="copy_slammers")
    assert tags(run) == {"own-winner"}


async def test_human_learning_copies_only_watched_throws_with_no_commit(bench):
    game_id = bench.chain.live_games()[0]
    watched = Board.read(bench.chain.call("getSimInput", game_id)).throws[-1]

    async def seeds(**learning):
        await bench.control("target_game", game_id)
        await bench.cycle(humanLearning=learning, maxCandidates=1, minThrowUsd=1, maxThrowUsd=1)
        runs = await bench.read(planner_state.newest_runs)
        return next(run for run in runs if run["gameId"] == game_id)["topDetailed"][0]

    seed = await seeds(addresses=[watched.user])
    assert (seed["tags"], seed["x"]) == (
        ["manual-example-seed", "manual-tracked-address"],
        watched.launch.x,
    )
    assert (await seeds(addresses=[watched.user], enabled=False))["source"] == "grid"
    assert (await seeds())["source"] == "grid"
    by_hand = {"game_id": game_id, "user": ME, "asset": USDC, "amount": "1000000"}
    bench.chain.call("placeThrow", by_hand | watched.launch.wire())
    assert (await seeds(learnOwnManualThrows=False))["source"] == "grid"
    assert "manual-own-address" in (await seeds())["tags"]


@pytest.mark.parametrize("row", audit(PlannerSettings().as_json()).matrix, ids=lambda row: row.key)
def test_each_audited_setting_is_documented_and_varied_by_a_test_that_plays(row):
    here = Path(__file__)
    nodes = (
        node
        for path in (here, here.with_name("test_cycle.py"))
        for test in syntax_of(path).body
        if isinstance(test, ast.AsyncFunctionDef)
        for node in ast.walk(test)
    )
    assert any(row.key in (getattr(n, "arg", None), getattr(n, "value", None)) for n in nodes)
    page, _, anchor = row.evidence[0].partition("#")
    heading = anchor.replace("-", " ").capitalize()
    section = (here.parents[3] / page).read_text("utf-8").partition(f"## {heading}\n")[2]
    assert (row.state, f"`{row.key}`" in section) == ("implemented", True)


@cache
def syntax_of(path):
    return ast.parse(path.read_text("utf-8"))


DOLLARS = st.none() | st.decimals(0, 50, places=2)


@given(
    DOLLARS,
    DOLLARS,
    DOLLARS,
    DOLLARS,
    st.integers(0, 24),
    st.integers(1, 10**12),
    st.integers(0, 10**26),
)
def test_no_offered_stake_breaks_a_limit(least, most, cap, stop_loss, decimals, price_e8, balance):
    limits = {"minThrowUsd": least, "maxThrowUsd": most, "maxSingleThrowUsd": cap}
    settings = PlannerSettings(**limits, stopLossUsd=stop_loss, reserveBalanceBase="7")
    price = Fraction(price_e8, 10**decimals)
    for wager in (
        StakeLimits(settings, ME, {USDC: balance}, {USDC: Quote(price, "")}, E8, 0, {USDC: E8})
        .allowed_stakes()
        .wagers
    ):
        usd = Decimal(int(wager.amount * price)) / E8
        assert (
            max((least or 0) - Decimal(math.ceil(price)) / E8, 1)
            <= usd
            <= min(filter(None, [most, cap, stop_loss and stop_loss - 1, usd]))
        )
        assert 0 not in (most, cap, stop_loss)
        assert balance - wager.amount >= 7


@pytest.mark.parametrize(
    ("line", "complaint"),
    [
        ('"maxGameExposureUsd": "lots"', "Line 3 .* maxGameExposureUsd"),
        ('"maxSingleThrowUsd": -1', "Line 3"),
        ('"maxSingleThrowUsd": NaN', "Line 3"),
        ('"maxSingleThrowUsd": ""', "Line 3"),
        ('"maxThrowsPerSession": true', "must be a number"),
        ('"stopLossUSD": 5', "did you mean stopLossUsd"),
        ('"reserveBalanceBase": 1.5', "Line 3 .* whole number"),
        ('"doctrinePack": "walnut"', "'peanut'"),
        ('"allowedAssets": ["dollars"]', "64 hex digits, or USDC or CLC"),
        ('"humanLearning": {\n"maxSeedsPerCycle": 0}', "Line 4 .* humanLearning.maxSeedsPerCycle"),
        ('"pollMs": 100,', "line [34]"),
        ('"maxMs": 2', "given twice"),
    ],
)
def test_a_bad_file_is_refused_at_its_line_and_never_replaced(tmp_path, line, complaint):
    path = tmp_path / "settings.json"
    path.write_text(text := f'{{\n"maxMs": 1,\n{line}\n}}')
    for attempt in (read_settings, lambda path: write_settings(path, {"user": ME})):
        with pytest.raises(MeshError, match=complaint):
            attempt(path)
    assert path.read_text() == text


def test_a_new_file_leaves_the_packs_choices_unset_and_flags_stay_out_of_it(tmp_path):
    write_settings(path := tmp_path / "settings.json", {"doctrinePack": "peanut"})
    path.write_text("\ufeff" + path.read_text().replace("\n", "\r\n"))
    assert read_settings(path).profile.effective.risk_mode == "defensive"
    flags = Settings(collider_max_ms=5, collider_default_asset=CLC)
    settings = in_force(read_settings(path), flags)
    assert (settings.max_ms, settings.allowed_assets) == (5, [CLC])
    assert json.loads(path.read_text("utf-8-sig"))["maxMs"] == 10_000
    with pytest.raises(MeshError, match="COLLIDER_MAX_THROWS_PER_GAME"):
        in_force(settings, Settings(collider_max_throws_per_game=-1))


def test_one_weight_in_percent_is_merged_on_that_scale():
    weights = PlannerSettings(goalWeights={"profitMaxing": 40}).profile.goal_weights
    assert weights.profit_maxing == pytest.approx(40 / 115)
