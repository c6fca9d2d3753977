import json
from collections import Counter
from contextlib import closing

import pytest

from agents.arena.chain import Arena
from agents.arena.ledger import Ledger
from agents.arena.report import HOUSE
from mesh.errors import MeshError
from shared.collider.board import Board
from shared.collider.chain import GameReport
from shared.collider.engines import load_engine
from shared.collider.maps import MAP_NAMES, empty_board
from shared.collider.throws import Launch
from shared.collider.units import CLC, USDC
from tests.support.collider import EACH_ENGINE, ME, WASM, ChainServer, data, needs_wasm

NOTICE = "77" * 32


@pytest.fixture
def chain(tmp_path):
    with ChainServer(tmp_path) as chain:
        chain.call("mirrorDeposit", f"0x{USDC}", f"0x{ME}", "50000000", f"0x{NOTICE}")
        yield chain


def order(game_id, x=600.1, vx=0, **changes):
    launch = Launch(x, 100, 0, vx, 0, 0).wire()
    return {"game_id": game_id, "user": ME, "asset": USDC, "amount": "2000000"} | launch | changes


def test_a_game_goes_through_every_status_and_a_late_throw_extends_it(chain):
    game_id, statuses = chain.live_games()[0], []
    while (game := chain.call("getGame", game_id))["status"] < 4:
        statuses.append(game["status"])
        if len(statuses) % 2:
            chain.call("placeThrow", order(game_id))
        chain.add_blocks(1)
    assert list(dict.fromkeys(statuses)) == [0, 1, 2, 3]
    assert game["close_deadline_height"] == 1 + 30 + 2 * 3
    assert "not taking throws" in chain.call("placeThrow", order(game_id))["message"]


@EACH_ENGINE
def test_reports_replay_and_every_unit_is_accounted_for(tmp_path, wasm):
    with ChainServer(tmp_path, wasm) as chain:
        chain.add_blocks(45)
        settled = chain.call("listGames", 16)
        assert {game["name"] for game in settled} == set(MAP_NAMES)
        for game in settled:
            report = GameReport(**chain.call("getGameReport", game["game_id"]))
            replay = load_engine(wasm).run(Board.read(chain.call("getSimInput", game["game_id"])))
            assert {id: each.hole_type for id, each in report.landings.items()} == {
                capture.throw_id: capture.hole_type for capture in replay.per_throw
            }
            assert report.bonus_awards
            assert sum(report.pnl_usd) <= 0

        held = Counter()
        for asset, amount in chain.ledger.db.execute("SELECT asset, amount FROM balances"):
            held[asset] += int(amount)
        for throw in (throw for game in chain.ledger.unsettled() for throw in game.throws):
            held[throw.asset] += throw.amount
        minted = chain.ledger.db.execute("SELECT asset, amount FROM minted")
        assert held == {asset: int(amount) for asset, amount in minted}
        assert len(held) == 3
        assert chain.call("getBalances", HOUSE)


def test_it_is_seeded_and_survives_a_restart(tmp_path):
    def played(folder, *stretches):
        folder.mkdir()
        for blocks in stretches:
            with ChainServer(folder) as chain:
                chain.add_blocks(blocks - 1)
                games = chain.call("listGames")
        return games

    assert played(tmp_path / "a", 40) == played(tmp_path / "b", 15, 25)


def test_a_throw_is_debited_and_stored_in_32_bit_floats(chain):
    chain.call("mirrorDeposit", USDC, ME, "50000000", NOTICE)
    chain.call("placeThrow", order(chain.live_games()[0], data_commit="cd" * 32))
    (throw,) = chain.throws_by(ME)
    assert (throw.launch.x, throw.enter_frame, throw.mass_usd) == (600.0999755859375, 50, 2)
    assert (throw.data_commit, chain.call("getBalances", ME)) == ("cd" * 32, {USDC: "48000000"})


@pytest.mark.parametrize(
    ("changes", "complaint"),
    [
        ({"amount": "50000001"}, "insufficient balance"),
        ({"asset": CLC, "amount": str(10**21)}, "insufficient balance"),
        ({"amount": "999999"}, "minimum"),
        ({"amount": "-5"}, "whole number"),
        ({"amount": 1.2e21}, "whole number"),
        ({"asset": "09" * 32}, "unknown asset"),
        ({"x": 5}, "input_bounds"),
        ({"vx": 1001}, "vel_bounds"),
        ({"vx": float("nan")}, "init_linvel"),
        ({"user": "me"}, "64 hex digits"),
    ],
)
def test_a_bad_throw_is_refused_and_costs_nothing(chain, changes, complaint):
    assert complaint in chain.call("placeThrow", order(chain.live_games()[0], **changes))["message"]
    assert (chain.throws_by(ME), chain.call("getBalances", ME)) == ([], {USDC: "50000000"})


def test_other_calls_and_bad_requests(chain):
    (game, *_) = chain.call("listGames")
    assert chain.call("getMap", game["map_id"])["name"] == game["name"]
    assert len(chain.call("getHoleRules")) == 9
    assert chain.call("getGameReport", game["game_id"])["code"] == -32000
    assert (chain.call("nothing")["code"], chain.call("getGame")["code"]) == (-32601, -32602)
    for body in (b"{", b"[" * 9999, json.dumps({"method": 1, "params": 2}).encode()):
        assert chain._rpc.answer(body)["error"]["code"] in (-32700, -32600)


@needs_wasm
def test_it_plays_on_a_map_from_a_file(tmp_path):
    classic = Board.read(data("live/v1-classic.input.json"))
    with closing((ledger := Ledger(tmp_path / "arena.db", 1)).db):
        with pytest.raises(MeshError, match=r"[Ff]lipper"):
            Arena(ledger, load_engine(None), classic)
        arena = Arena(ledger, load_engine(WASM), classic)
        for _ in range(12):
            arena.add_block()
        game = ledger.game(ledger.summaries(16)[0]["game_id"])
    assert game.sim_input()["map"] == classic.document["map"]
    assert {asset.radius_px for asset in game.board().assets.values()} == {38}
    assert len(game.report["outcomes_raw"]) == len(game.throws) >= 5


@pytest.mark.parametrize(("block_s", "blocks"), [(0.25, 16), (1, 4), (2, 2)])
def test_a_rule_in_seconds_lasts_as_long_at_any_length_of_block(tmp_path, block_s, blocks):
    setup = empty_board(next(iter(MAP_NAMES)))
    rules = setup["game"] | {"min_throws": 1, "idle_blocks": 0, "idle_secs": 4}
    board = Board.read(setup | {"game": rules})
    with closing((ledger := Ledger(tmp_path / "arena.db", 1)).db):
        Arena(ledger, load_engine(None), board, block_s).add_block()
        (game,) = ledger.unsettled()
    assert game.close_deadline_height == game.last_throw_height + blocks
