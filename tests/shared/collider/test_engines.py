import json
import math
from dataclasses import replace
from random import Random

import pytest

from mesh.errors import MeshError
from shared.collider.board import Board, Wager
from shared.collider.engines import FORCED_HOLE, EngineFault, kernel, load_engine
from shared.collider.engines.checkpoint import EngineCheckpoint
from shared.collider.engines.real import RealEngine
from shared.collider.engines.world import Stage
from shared.collider.maps import MAP_NAMES, empty_board
from shared.collider.rivals import random_controls
from shared.collider.throws import Launch
from shared.collider.units import E8, USDC
from tests.support.collider import EACH_ENGINE, ME, WASM, crowded, data, needs_wasm

VECTORS = (
    *("01-one-throw", "02-five-throws", "03-twenty-throws-flippers", "04-black-hole"),
    *("05-cut-off-nearest-hole", "06-cut-off-forced-type"),
)


def wager(usd):
    return Wager(ME, USDC, usd * 10**6, usd * E8)


def some_launches(board, count):
    rng = Random(1)
    return [random_controls(rng, board.physics).launch(board.physics) for _ in range(count)]


def plainly(engine, board, index, launch):
    plain = Board.read(json.loads(board.to_json(index, launch)))
    return engine.run(plain).outcome(plain)


def bare(*balls, keep=("Hole",), game=None, overtime=None, **physics):
    """Orchard with only some kinds of shape. Each ball is a stake, then x, y, vx, vy and spin."""
    document = empty_board("Orchard")
    shapes = document["map"]["geometry_objects"]
    shapes[:] = [shape for shape in shapes if shape.keys() & set(keep)]
    document["map"]["physicsConfig"] |= physics
    document["map"]["overtime"] |= overtime or {}
    document["game"] |= game or {}
    board = Board.read(document)
    for usd, x, y, vx, vy, spin in balls:
        board = board.plus(wager(usd), Launch(x, y, 0, vx, vy, spin), enter_frame=0)
    return board


def path(wasm, board, throw=0, frames=200):
    shown = load_engine(wasm).frames(replace(board, last_frame=frames))
    return [ball for frame in shown for ball in frame.balls if ball.throw == throw]


@needs_wasm
@pytest.mark.parametrize("name", VECTORS)
def test_the_real_engine_reproduces_the_vectors(name):
    board, expected = (
        Board.read(data(f"engine/{name}.input.json")),
        data(f"engine/{name}.result.json"),
    )
    result = load_engine(WASM).run(replace(board, last_frame=expected["end_frame"]))
    assert [capture._asdict() for capture in result.per_throw] == expected["per_throw"]


@needs_wasm
def test_the_real_engine_stops_where_upstream_recorded_on_its_own_map():
    board = Board.read(data("live/v1-classic.input.json"))
    result = load_engine(WASM).run(board)
    assert (result.per_throw[0][1:], result.end_frame) == ((2, 541, 4), 542)
    assert len(next(load_engine(WASM).frames(board)).flippers) == 9


@EACH_ENGINE
@pytest.mark.parametrize("name", MAP_NAMES)
@pytest.mark.parametrize(("earlier", "usd"), [(0, 5), (2, 1), (6, 1), (6, 50)])
def test_shortcuts_give_exactly_the_plain_result(wasm, name, earlier, usd, caplog):
    engine, before = load_engine(wasm), crowded(name, earlier)
    launches = some_launches(before, 4)
    board = before.plus(wager(usd), launches[0]).plus(wager(3), launches[1])
    assert list(engine.vary(board, earlier, launches)) == [
        plainly(engine, board, earlier, launch) for launch in launches
    ]
    assert not caplog.records


@needs_wasm
def test_a_fork_that_fails_its_check_is_not_used(monkeypatch, caplog):
    engine, board, true_run = RealEngine(WASM), crowded(), EngineCheckpoint.run
    launches = some_launches(board, 4)
    monkeypatch.setattr(EngineCheckpoint, "run", lambda fork, _: true_run(fork, launches[-1]))
    assert list(engine.vary(board, 7, launches)) == [
        plainly(engine, board, 7, each) for each in launches
    ]
    assert "not exact on Orchard" in caplog.text


@needs_wasm
def test_a_trap_costs_one_launch():
    engine, board = load_engine(WASM), crowded()
    good = some_launches(board, 3)
    poisoned = [good[0]._replace(vx=math.nan)] * 300
    assert list(engine.vary(board, 7, [*poisoned, *good])) == [None] * 300 + list(
        engine.vary(board, 7, good)
    )
    broken = json.loads(board.to_json())
    del broken["snap_every"]
    with pytest.raises(EngineFault, match="trapped"):
        engine.run(Board.read(broken))


@needs_wasm
def test_the_engines_memory_does_not_grow():
    engine, board = RealEngine(WASM), crowded(throws=2)

    def heap_after(rounds):
        for _ in range(rounds):
            list(engine.vary(board, 1, some_launches(board, 4)))
        return engine._local.sandbox.heap_size

    assert heap_after(2) == heap_after(40)


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        (b"<html>", "not a WebAssembly file"),
        (b"(module)", "not Collider's sim_core.wasm"),
        (b'(module (func (export "sim_status")))', "not Collider's sim_core.wasm"),
    ],
)
def test_a_wrong_engine_file_is_named(tmp_path, content, complaint):
    (tmp_path / "e.wasm").write_bytes(content)
    with pytest.raises(MeshError, match=complaint):
        RealEngine(tmp_path / "e.wasm")


@EACH_ENGINE
def test_a_ball_falls_by_gravity_into_the_hole_below(wasm):
    board = bare((5, 525, 100, 0, 0, 0))
    balls, (capture,) = path(wasm, board), load_engine(wasm).run(board).per_throw
    assert (balls[49].x, balls[49].y) == (
        pytest.approx(525),
        pytest.approx(100 + 392.4 / 2, rel=0.02),
    )
    assert (capture.hole_type, capture.hole_i, capture.end_frame) == (3, 3, len(balls))


@EACH_ENGINE
def test_a_ball_wraps_round_the_side(wasm):
    assert path(wasm, bare((5, 1150, 100, 500, 0, 0)))[19].x == pytest.approx(150, abs=25)


@EACH_ENGINE
def test_a_heavy_ball_knocks_a_light_one_and_momentum_is_kept(wasm):
    board = bare((9, 300, 100, 400, 0, 0), (1, 400, 100, 0, 0, 0), base_gravity_y=0)
    heavy, light = (
        (path(wasm, board, n)[21].x - path(wasm, board, n)[20].x) / 0.02 for n in (0, 1)
    )
    assert light > 400 > heavy > 300
    assert 9 * heavy + light == pytest.approx(9 * 400, rel=0.04)


@EACH_ENGINE
@pytest.mark.parametrize("spin", [-30, 30])
def test_spin_kicks_a_ball_sideways_off_a_polygon(wasm, spin):
    balls = path(wasm, bare((5, 525, 800, 0, 300, spin), keep=["Polygon"]), frames=25)
    assert (balls[-1].x - 525) * spin > 300
    assert max(ball.y for ball in balls) < 900


@EACH_ENGINE
def test_overtime_adds_gravity(wasm):
    late = {"ot1_frame": 10, "ot2_frame": 20, "gravity_step": 5.0, "gravity_ramp": 0.1}
    balls = path(wasm, bare((5, 525, 100, 0, 0, 0), overtime=late, base_gravity_y=0), frames=40)
    assert (balls[9].y, balls[39].y) == (pytest.approx(100), pytest.approx(158, abs=8))


@EACH_ENGINE
@pytest.mark.parametrize(("forced", "ending"), [(0, (3, 1500, 3)), (5, (5, 1500, FORCED_HOLE))])
def test_a_ball_still_in_flight_takes_the_nearest_hole_or_the_forced_type(wasm, forced, ending):
    calm = {"gravity_step": 0.0, "gravity_ramp": 0.0}
    rules = {"game": {"last_frame_teleport": forced}, "overtime": calm, "base_gravity_y": 0}
    (capture,) = load_engine(wasm).run(bare((5, 525, 100, 0, 0, 0), **rules)).per_throw
    assert capture[1:] == ending


@pytest.mark.parametrize(
    ("mode", "radius", "shrinks_mass"),
    [(1, 16, False), (2, 14.4, False), (3, 16, True), (4, 14.4, True)],
)
def test_a_black_hole_sends_a_ball_to_the_anchor(mode, radius, shrinks_mass):
    balls = [(1, 100, 100, 0, 0, 0), (1, 300, 100, 0, 0, 0), (2, 1000, 200, 0, 0, 0)]
    board = bare(*balls, base_gravity_y=0, black_hole_mode=mode)
    heaviest = path(None, board, throw=2)[0]
    assert (heaviest.x, heaviest.y, heaviest.radius) == pytest.approx((600, 150, radius))
    struck = board.plus(wager(1), Launch(500, 150, 0, 300, 0, 0), enter_frame=0)
    after = path(None, struck, throw=2)
    mass = 2 * 16**2 * (0.9 if shrinks_mass else 1)
    expected_speed = 1.6 * 296 * 16**2 / (16**2 + mass)
    assert (after[21].x - after[20].x) / 0.02 == pytest.approx(expected_speed, rel=0.02)


def test_a_black_hole_is_off_below_three_throws():
    board = bare(
        (1, 100, 100, 0, 0, 0), (2, 1000, 200, 0, 0, 0), base_gravity_y=0, black_hole_mode=1
    )
    assert path(None, board, throw=1)[-1].x == 1000


def test_the_practice_kernel_gives_the_same_bits_compiled_and_as_plain_python():
    board = crowded("Maelstrom", 4)
    stage = Stage(board)
    compiled, plain = stage.balls(board), stage.balls(board)
    kernel.advance(stage.world, compiled, 0, 120)
    with pytest.MonkeyPatch.context() as patch:
        for name, function in vars(kernel).items():
            if hasattr(function, "py_func"):
                patch.setattr(kernel, name, function.py_func)
        kernel.advance(stage.world, plain, 0, 120)
    assert compiled.tobytes() == plain.tobytes()


@pytest.mark.parametrize(
    ("change", "complaint"),
    [
        (lambda peg, shapes: shapes.append({"Flipper": {}}), "Flipper objects"),
        (lambda peg, _: peg.update(body="Kinematic"), "moving bodies"),
        (lambda peg, _: peg["data"].update(collision="SensorTrigger"), "collision SensorTrigger"),
        (lambda peg, _: peg["data"].update(collisionGroups=[4, 2]), "collision groups"),
        (lambda peg, _: peg["data"]["material"].update(friction_gWeight_mul=1), "game's weight"),
        (lambda peg, _: peg["data"].update(vertices=[{"x": 0, "y": 0}] * 3), "no area"),
        (lambda peg, _: peg.pop("pose"), "geometry cannot be read"),
    ],
)
def test_the_practice_engine_refuses_what_it_lacks(change, complaint):
    document = empty_board("Orchard")
    shapes = document["map"]["geometry_objects"]
    change(shapes[0]["Polygon"], shapes)
    with pytest.raises(MeshError, match=complaint):
        load_engine(None).run(Board.read(document))
