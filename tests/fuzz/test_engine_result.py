"""The host is given stand-in engines, built here in WebAssembly, that answer as they are told."""

import json
import struct
from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mesh.errors import MeshError
from shared.collider.board import Board
from shared.collider.engines import Capture, Result, load_engine
from shared.collider.engines.real import RealEngine
from shared.collider.engines.sandbox import decode
from shared.collider.settlement import settle
from tests.support.collider import WASM, crowded, needs_wasm
from tests.support.fuzz import (
    BYTE_EDITS,
    TREE_EDITS,
    cleanly,
    examples,
    with_byte_edits,
    with_tree_edits,
)

BOARD = replace(crowded(throws=3), last_frame=40)
CAPTURES = [Capture(throw.id, 3, 30 + at, at) for at, throw in enumerate(BOARD.throws)]
PAGES, RESULT_AT, INPUT_AT = 20, 16, 4096
MEMORY_END = PAGES * 65_536
COLUMNS = [f"balls_{name}" for name in ("throw_index", "x", "y", "ang", "radius")]
COLUMNS += [f"flips_{name}" for name in ("x", "y", "ang")]


def encoded(captures, end_frame=33):
    rows = [struct.pack("<32sHIH", bytes.fromhex(id), *rest) for id, *rest in captures]
    return struct.pack("<Q", len(rows)) + b"".join(rows) + bytes(48) + struct.pack("<I", end_frame)


def returning(value, arguments=1):
    return f"(param {'i32 ' * arguments}) (result i32) (i32.const {value})"


def stand_in(result, pages=PAGES, **changes):
    """A change is a number to return, a whole function, or None to leave the export out."""
    sound = {
        "sim_core_alloc_viz": (INPUT_AT, 1),
        "sim_core_free_viz": (None, 2),
        "sim_core_last_len_viz": (len(result), 0),
        "sim_begin_json": (1, 2),
        "sim_step": (BOARD.last_frame, 2),
        "sim_finalize": (RESULT_AT, 1),
        "sim_balls_count": (1, 1),
        "sim_flips_count": (1, 1),
        **{f"sim_{column}_ptr": (0, 1) for column in COLUMNS},
    }
    functions = []
    for name, (value, arguments) in sound.items():
        body = changes.get(name, "(param i32 i32)" if value is None else value)
        if body is not None:
            body = returning(body, arguments) if isinstance(body, int) else body
            functions.append(f'(func (export "{name}") {body})')
    data = "".join(f"\\{byte:02x}" for byte in result)
    memory = f'(memory (export "memory") {pages}) (data (i32.const {RESULT_AT}) "{data}")'
    return f"(module {memory} {' '.join(functions)})"


def check_sound(result, board):
    thrown = [throw.id for throw in board.throws]
    captured = [capture.throw_id for capture in result.per_throw]
    assert sorted(captured) == sorted(set(captured) & set(thrown))
    assert all(each.end_frame <= result.end_frame for each in result.per_throw)
    assert result.end_frame <= board.last_frame
    holes = result.outcome(board).holes
    cleanly(settle, board.throws, holes, board.rules, board.game.no_winner_policy)


def check_bytes(content):
    if not isinstance(result := cleanly(decode, content, BOARD), MeshError):
        check_sound(result, BOARD)


def check_engine(path, module):
    path.write_text(module)
    if isinstance(engine := cleanly(RealEngine, path), MeshError):
        return engine
    launches = [throw.launch for throw in BOARD.throws]
    cleanly(list, engine.vary(BOARD, 2, launches))
    if isinstance(result := cleanly(engine.run, BOARD), MeshError):
        return result
    check_sound(result, BOARD)
    if isinstance(frames := cleanly(list, engine.frames(BOARD)), MeshError):
        return frames
    assert {ball.throw for frame in frames for ball in frame.balls} <= {0, 1, 2}
    json.dumps(frames, allow_nan=False)
    return result


@examples(400)
@given(st.binary() | BYTE_EDITS.map(lambda edits: with_byte_edits(encoded(CAPTURES), edits)))
def test_any_bytes_are_a_result_for_this_board_or_a_fault(content):
    check_bytes(content)


EXPORTED = [word.strip('")') for word in stand_in(b"").split() if word.startswith('"sim_')]
MISBEHAVIOURS = st.sampled_from(
    [
        *(None, 0, 7, RESULT_AT + 8, MEMORY_END - 2, MEMORY_END, 2**31, 2**32 - 1),
        *("", "(param i32) (result i32) unreachable", "(param i32 i32) (result i32) unreachable"),
        *("(param i32) (result f32) (f32.const nan)", "(param i64) (result i32) (i32.const 0)"),
        "(param i32) (result i32 i32) (i32.const 0) (i32.const 0)",
    ]
)


@examples(150)
@given(
    st.dictionaries(st.sampled_from(EXPORTED), MISBEHAVIOURS, max_size=2),
    st.sampled_from([PAGES, PAGES, PAGES, 1, 20_000]),
)
def test_an_engine_that_misbehaves_is_named(tmp_path, changes, pages):
    check_engine(tmp_path / "engine.wat", stand_in(encoded(CAPTURES), pages, **changes))


def test_a_sound_stand_in_is_read_exactly(tmp_path):
    assert check_engine(tmp_path / "engine.wat", stand_in(encoded(CAPTURES))) == Result(
        CAPTURES, 33
    )


@pytest.mark.parametrize(
    ("result", "changes", "cause"),
    [
        (encoded(CAPTURES), {"sim_core_alloc_viz": MEMORY_END - 2}, "outside its own memory"),
        (encoded(CAPTURES), {"sim_core_last_len_viz": MEMORY_END}, "outside its own memory"),
        (encoded(CAPTURES), {"sim_balls_x_ptr": 2**31}, "outside its own memory"),
        (encoded(CAPTURES), {"sim_balls_throw_index_ptr": RESULT_AT}, "nobody threw"),
        (
            encoded(CAPTURES) + b"\xff" * 4 + bytes([33, 0, 0, 0]),
            {"sim_flips_x_ptr": RESULT_AT + len(encoded(CAPTURES))},
            "not a number",
        ),
        (encoded(CAPTURES), {"sim_step": 7}, "trapped"),
        (encoded(CAPTURES), {"sim_flips_count": "(param i32) (result i32) unreachable"}, "trapped"),
        (encoded(CAPTURES), {"sim_finalize": ""}, "not Collider's"),
        (encoded(CAPTURES), {"sim_flips_count": None}, "not Collider's"),
        (encoded(CAPTURES), {"pages": 20_000}, "too much memory"),
        (encoded(CAPTURES[:1] * 2), {}, "a throw twice"),
        (encoded([Capture("00" * 32, 3, 30, 0)]), {}, "not on the board"),
        (encoded(CAPTURES, end_frame=31), {}, "after the end"),
        (encoded([], end_frame=2**32 - 1), {}, "after the end"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_each_kind_of_fault_has_its_sentence(tmp_path, result, changes, cause):
    assert cause in str(check_engine(tmp_path / "engine.wat", stand_in(result, **changes)))


@needs_wasm
@examples(60)
@given(TREE_EDITS)
def test_the_real_engine_on_a_damaged_sim_input(edits):
    board = cleanly(Board.read, with_tree_edits(BOARD.document, edits))
    if not isinstance(board, MeshError):
        board = replace(board, last_frame=BOARD.last_frame)
        if not isinstance(result := cleanly(load_engine(WASM).run, board), MeshError):
            check_sound(result, board)
