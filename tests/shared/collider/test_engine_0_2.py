"""Engine 0.2's calls, on a module of our own that has them. The real one cannot be had."""

import hashlib
import json
import struct

import pytest

from mesh.errors import MeshError
from shared.collider.board import Board, Wager
from shared.collider.engines import EngineFault, load_engine
from shared.collider.engines.real import RealEngine
from shared.collider.geometry import shapes_of
from shared.collider.throws import Launch
from tests.support.collider import ME, crowded, data

INPUT, RESULT, STATE = 0x110000, 0x108000, 0x100000
MODULE = """
(module
  (memory (export "memory") 20)
  (data (i32.const {RESULT}) "{result}")
  (func (export "sim_core_alloc_viz") (param i32) (result i32) (i32.const {INPUT}))
  (func (export "sim_core_free_viz") (param i32 i32))
  (func (export "sim_core_last_len_viz") (result i32) (i32.const {length}))
  (func $frame (result i32) (i32.load (i32.const {state})))
  (func $set_frame (param i32) (i32.store (i32.const {state}) (local.get 0)))
  (func $set_open (param i32) (i32.store offset=4 (i32.const {state}) (local.get 0)))
  (func (export "sim_begin_json") (param i32 i32) (result i32)
    (call $set_frame (i32.const 0))
    (call $set_open (i32.const {is_valid}))
    (i32.const {handle}))
  (func $status (export "sim_status") (param i32) (result i32)
    (i32.mul (i32.load offset=4 (i32.const {state}))
      (i32.add (i32.const 1) (i32.ge_u (call $frame) (i32.const {ends})))))
  (func (export "sim_step") (param i32 i32) (result i32)
    (if (i32.eq (call $status (local.get 0)) (i32.const 2)) (then unreachable))
    (call $set_frame (i32.add (call $frame) (i32.mul (local.get 1) (i32.const {moves}))))
    (if (i32.gt_u (call $frame) (i32.const {ends})) (then (call $set_frame (i32.const {ends}))))
    (call $frame))
  (func (export "sim_destroy") (param i32) (result i32)
    (call $set_open (i32.const 0)) (i32.const 1))
  (func (export "sim_finalize") (param i32) (result i32)
    (i32.store (i32.const {end_frame_at}) (call $frame))
    (call $set_open (i32.const 0))
    (i32.const {RESULT})))
"""


@pytest.fixture
def engine(tmp_path):
    def make(board, **odd):
        """Only the first throw is ever captured, in a hole of type 3."""
        capture = struct.pack("<Q32sHIH", 1, bytes.fromhex(board.throws[0].id), 3, 50, 4)
        # One closing snapshot hash, as under digest version 2, and then the final hash.
        result = capture + struct.pack("<QQ", 1, 0) + bytes(32 + 32 + 4)
        usual = {"ends": 203, "handle": 7, "is_valid": 1, "moves": 1, "state": STATE}
        text = MODULE.format(
            **usual | odd,
            INPUT=INPUT,
            RESULT=RESULT,
            result="".join(f"\\{byte:02x}" for byte in result),
            length=len(result),
            end_frame_at=RESULT + len(result) - 4,
        )
        (tmp_path / "e.wasm").write_text(text)
        return RealEngine(tmp_path / "e.wasm")

    return make


@pytest.mark.parametrize("finishes_early", [True, False])
def test_a_run_ends_when_the_engine_says_so_or_at_the_cap(engine, tmp_path, finishes_early):
    board = crowded()
    made = engine(board, ends=203 if finishes_early else 10**6)
    result = made.run(board)
    assert result.end_frame == (203 if finishes_early else board.last_frame)
    assert result.per_throw == [(board.throws[0].id, 3, 50, 4)]
    assert made.sha256 == hashlib.sha256((tmp_path / "e.wasm").read_bytes()).hexdigest()
    with pytest.raises(EngineFault, match="does not show where"):
        next(made.frames(board))


@pytest.mark.parametrize(
    ("odd", "complaint"),
    [({"handle": 0}, "rejected"), ({"is_valid": 0}, "trapped"), ({"moves": 0}, "trapped")],
)
def test_a_rejected_invalid_or_stuck_run_gives_no_result(engine, odd, complaint):
    with pytest.raises(EngineFault, match=complaint):
        engine(crowded(), **odd).run(crowded())


@pytest.mark.parametrize("state", [STATE, 64], ids=["in the heap", "outside it"])
def test_a_memory_layout_that_cannot_be_forked_costs_no_launch(engine, state):
    board = crowded()
    made = engine(board, state=state)
    outcomes = list(made.vary(board, 7, [Launch(x, 100, 0, 0, 0, 0) for x in range(4)]))
    assert [outcome.holes[0] for outcome in outcomes] == [3] * 4
    assert bool(made.unforkable_maps) == (state != STATE)


def test_a_schema_4_board_reaches_the_engine_as_it_came(engine):
    document = data("rc1/schema4-example.input.json")
    board = Board.read(json.loads(json.dumps(document)))
    wager = Wager(ME, board.throws[0].asset, 2**100 + 1, 10**7)
    board = board.plus(wager, Launch(400, 100, 0, 0, 0, 0))
    (made := engine(board)).run(board)
    given = made._local.sandbox._read(INPUT, 60_000).rstrip(b"\0")
    assert (sent := json.loads(given))["throws"].pop()["amount"] == str(2**100 + 1)
    assert sent == document
    assert [hole.type for hole in shapes_of(board)[1]] == [1, 2, 3, 4]
    with pytest.raises(MeshError, match="practice engine"):
        load_engine(None).run(board)
