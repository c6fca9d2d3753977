"""The Collider desk through its commands."""

import json
import threading

import pytest

from shared.collider.units import USDC
from shared.config.home import Home
from tests.support.collider import (
    DATA,
    EACH_ENGINE,
    PRICES,
    WASM,
    ChainServer,
    crowded,
    data,
    needs_wasm,
)
from tests.support.product import eventually
from tests.support.server import HANG_UP

BRISK = ("--poll-ms", "200", "--min-ms-between-live-throws", "0", "--max-candidates", "30")
SECRET = "node-token-0123456789abcdef"


def status(product):
    return product.json("mesh", "collider", "status")


def fates(product):
    return [fate for (fate,) in product.sql("SELECT fate FROM collider_throws ORDER BY seq")]


def test_an_empty_home_plays_settles_and_keeps_its_pause_and_steering(product):
    quick = {"MESH_ARENA_BLOCK_MS": "200", "MESH_ARENA_SEED": "3"}
    mesh = product.start(only=None, env=quick)
    eventually(lambda: product.sql("SELECT 1 FROM collider_games"), timeout_s=120)
    seen = status(product)
    assert (seen["practice"], seen["onboarding"]["tokenState"]) == (True, "requested")
    assert "[practice] READY" in product.log()
    (result, *_) = json.loads(product.run("mesh", "collider", "log", "results").stdout)
    assert result["actual"]["throwMatch"]["hole_type"] in range(1, 11)
    assert seen["honestPerformance"]["baseline"]["calibration"]["status"] == "insufficient_rows"
    assert 0 < result["honestScore"]["honestScore"] <= 100
    assert (
        "Collider, practice: Honest Performance Score"
        in product.run("mesh", "record", "show").stdout
    )
    product.run("mesh", "record", "export", "record.jsonl", "--practice")
    found = product.json("mesh", "record", "verify", "record.jsonl")
    assert (found["entries"], found["practice_off_record"] >= 1) == (0, True)

    (product.home / "overlay.json").write_text('{"expiresAt": "2020-01-01T00:00:00Z"}')
    assert "it has expired" in product.run("mesh", "collider", "overlay", "overlay.json").stdout
    (product.home / "overlay.json").write_text('{"preferredHoleTypes": [7]}')
    for command in (["overlay", "overlay.json"], ["window", "full-clean"], ["pause"]):
        assert product.run("mesh", "collider", *command).returncode == 0
    assert "collider window end" in " ".join(product.run("mesh", "record", "show").stdout.split())
    assert product.run("mesh", "collider", "window", "end").returncode == 0
    mesh.kill()
    eventually(lambda: product.processes() == [])
    throws = fates(product)
    assert product.run("mesh", "start", "--once", "--only", "collider", env=quick).returncode == 0
    again = status(product)
    assert (again["control"]["state"], again["overlay"]["preferredHoleTypes"]) == ("paused", [7])
    assert (again["control"]["window"], again["control"]["exclusive"]) == (None, False)
    assert (again["user"], len(fates(product))) == (seen["user"], len(throws))


@pytest.mark.parametrize("side", ["before", "after"])
def test_killing_the_planner_around_place_throw_leaves_each_stake_made_and_counted_once(
    product, side
):
    """The test's own chain stands where the arena would, so that it can hold the call."""
    reached, killed = threading.Event(), threading.Event()

    def hold_the_first_throw(method, serve):
        if method != "placeThrow" or reached.is_set():
            return serve()
        if side == "after":
            serve()
        reached.set()
        killed.wait(60)
        return HANG_UP

    with ChainServer(product.home) as chain, Home(product.home).runtime.lock("arena"):
        chain.script = hold_the_first_throw
        Home(product.home).runtime.announce("arena", chain.url)
        product.start(
            *BRISK, "--max-throws-per-session", "2", "--without", "arena", only="collider"
        )
        assert reached.wait(90)
        (planner,) = product.processes("planner")
        planner.kill()
        killed.set()
        if side == "before":
            eventually(lambda: "not yet known" in product.log())
            chain.settle_all()
        eventually(lambda: "MAX/S" in product.log())
        chain.settle_all()
        eventually(lambda: product.sql("SELECT 1 FROM collider_throws WHERE is_open") == [])

        seen = status(product)
        on_chain = chain.throws_by(seen["user"])
        assert fates(product) == ["void"] * (side == "before") + ["placed"] * 2
        placed = product.sql("SELECT data_commit FROM collider_throws WHERE fate = 'placed'")
        assert sorted((throw.data_commit,) for throw in on_chain) == sorted(placed)
        held = chain.call("getBalances", seen["user"])
        wallet_usd = sum(int(amount) * PRICES[asset] for asset, amount in held.items()) / 10**8
        assert seen["session"]["throws"] == 2
        assert seen["session"]["realisedUsd"] == pytest.approx(float(wallet_usd) - 1000, abs=1e-5)


@needs_wasm
def test_an_outside_chain_is_only_planned_on_until_live_is_given(product):
    with ChainServer(product.home, WASM) as chain:
        chain.settle_all()
        seat = ("--rpc", f"{chain.url}/{SECRET}", "--wasm", str(WASM), "--only", "collider")
        planned = product.run("mesh", "start", "--once", *seat, *BRISK)
        assert (planned.returncode, "would throw" in planned.stderr) == (0, True)
        assert (fates(product), chain.calls_of("placeThrow")) == (["dry-run"], [])
        assert product.run("mesh", "start", "--once", "--live", *seat, *BRISK).returncode == 0
        seen = status(product)
        assert [path.name for path in product.home.glob("data/*settings.json")] == [
            "rpc-settings.json"
        ]
        assert (len(chain.throws_by(seen["user"])), seen["practice"]) == (1, False)
        assert "LIVE" in seen["seat"]
        assert SECRET not in json.dumps(seen) + product.log() + planned.stdout


@needs_wasm
def test_a_chain_that_is_down_is_named_and_once_fails(product):
    with ChainServer(product.home) as chain:
        chain.script = lambda method, serve: HANG_UP
        seat = ("--rpc", f"{chain.url}/{SECRET}", "--wasm", str(WASM), "--only", "collider")
        result = product.run("mesh", "start", "--once", "--live", *seat)
    assert (result.returncode, SECRET in result.stderr) == (1, False)
    assert result.stderr.splitlines()[-1].startswith("The chain cannot be reached")


def test_a_file_corrupted_while_playing_stops_play_until_it_is_mended(product):
    slow = {"MESH_ARENA_BLOCK_MS": "60000", "MESH_ARENA_SEED": "3"}
    product.start(
        "--dry-run", "--poll-ms", "200", "--max-candidates", "5", only="collider", env=slow
    )
    eventually(lambda: product.sql("SELECT COUNT(*) FROM collider_runs")[0][0] > 5)
    path = product.home / "data" / "settings.json"
    sound = path.read_text()
    path.write_text(broken := sound.replace('"stopLossUsd": 100.0', '"stopLossUsd": "1OO"'))
    line = broken[: broken.index("1OO")].count("\n") + 1
    eventually(lambda: f"not playing: Line {line} of" in product.log())
    assert f"Line {line}" in status(product)["problem"]
    assert path.read_text() == broken
    runs = product.sql("SELECT COUNT(*) FROM collider_runs")
    path.write_text(sound)
    eventually(lambda: product.sql("SELECT COUNT(*) FROM collider_runs") > runs)
    assert set(fates(product)) <= {"dry-run"}


@pytest.mark.parametrize(
    ("args", "settings", "complaint"),
    [
        ([], '{\n"user": ', "line 2"),
        (["--rpc", "CHAIN"], "{}", "needs the real engine"),
        (["--wasm", "nothing.wasm"], "{}", "Cannot read the engine"),
        (["--user", "me"], "{}", "COLLIDER_BOT_USER, or its flag, is invalid"),
        (["--max-throws-per-session", "-1"], "{}", "COLLIDER_MAX_THROWS_PER_SESSION"),
    ],
)
def test_a_bad_start_gets_one_sentence(product, args, settings, complaint):
    (product.home / "data").mkdir()
    (path := product.home / "data" / "settings.json").write_text(settings)
    args = [product.gamma.url if arg == "CHAIN" else arg for arg in args]
    assert complaint in product.refuses("mesh", "start", *args)
    assert (path.read_text(), product.processes()) == (settings, [])


@needs_wasm
def test_simulate_gives_a_vectors_per_throw(product):
    expected = data("engine/03-twenty-throws-flippers.result.json")["per_throw"]
    vector = str(DATA / "engine" / "03-twenty-throws-flippers.input.json")
    assert (
        product.json("mesh", "collider", "simulate", vector, "--wasm", str(WASM))["per_throw"]
        == expected
    )
    assert "lacks Flipper" in product.refuses("mesh", "collider", "plan", vector)


@EACH_ENGINE
def test_the_planned_throw_does_what_was_promised(product, wasm):
    engine, board = ["--wasm", str(wasm)] if wasm else [], crowded()
    (product.home / "board.json").write_bytes(board.to_json())
    plan = product.json("mesh", "collider", "plan", "board.json", "--max-candidates", "60", *engine)
    assert 80 < plan["simulations"] <= 90
    assert plan["search_seconds"] > 0
    if not wasm:
        shown = product.run("mesh", "collider", "plan", "board.json", "--max-candidates", "60")
        assert "Score ranks them: 1,000 a dollar of gain" in shown.stdout

    document, chosen = json.loads(board.to_json()), plan["chosen"]
    usd = chosen["basePrediction"]["valueUsd"]
    own = {"id": [7] * 32, "asset": list(bytes.fromhex(USDC)), "mass_usd": usd, "enter_frame": 80}
    launch = {key: value for key, value in chosen.items() if key.startswith("init_")}
    document["throws"].append(document["throws"][0] | own | launch)
    (product.home / "board.json").write_text(json.dumps(document))
    result = product.json("mesh", "collider", "simulate", "board.json", "--positions", *engine)
    assert {each["throw_id"]: each["hole_type"] for each in result["per_throw"]}["07" * 32] == 3
    assert len(result["frames"]) == result["end_frame"]


def test_a_match_is_seeded_and_the_planner_wins_it(product):
    args = ("mesh", "collider", "match", "--games", "30", "--seed", "5", "--rivals", "blind")
    match = product.json(*args)
    profit = match["profit_per_game"]
    assert profit["planner"] > profit["reference"] > profit["random"]
    assert match["planner_simulations"] <= match["simulations"]
    assert product.json(*args, "--workers", "1")["by_rivals"] == match["by_rivals"]


def test_a_match_can_leave_the_player_last_or_play_whole_games(product):
    match = ("mesh", "collider", "match", "--games", "3", "--simulations", "20")
    last = product.json(*match, "--followers", "0", "--rivals", "blind")
    assert last["followers"] == 0
    assert last["profit_per_game"]["planner"] > 0
    # No later throw rewrites our own maps, so there the planner has no reason to wait.
    planner, eager = product.json(*match, "--whole-games")["per_game"].values()
    assert planner == eager
    assert planner["throws"] >= 1
    assert "does not wait" in product.run(*match, "--whole-games", "--games", "1").stdout
    assert "leave out" in product.refuses(*match, "--whole-games", "--followers", "1")
