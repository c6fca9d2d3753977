"""Traces a game's ball paths with the engine, for display."""

import math
from itertools import islice
from typing import Any

from shared.collider.board import Board, Wager
from shared.collider.engines import Engine
from shared.collider.geometry import flippers_of, shapes_of
from shared.collider.replays import (
    BallPath,
    BlackHole,
    CandidatePath,
    HoleOutline,
    Outline,
    Replay,
    Scene,
)
from shared.collider.throws import CONTROL_KEYS, Controls
from shared.collider.units import E8

Json = dict[str, Any]
_MOST_POINTS = 60_000


def scene(board: Board) -> Scene:
    physics, (solids, holes) = board.physics, shapes_of(board)
    width, height = physics.vis_bounds or physics.bounds[2:]
    return Scene(
        name=board.name,
        width=width,
        height=height,
        input_band=physics.input_bounds,
        solids=[Outline(points=solid.points, radius=solid.radius) for solid in solids],
        holes=[
            HoleOutline(
                points=hole.points,
                radius=hole.radius,
                type=hole.type,
                center=hole.center,
                name=board.rules[hole.type].name if hole.type in board.rules else "",
            )
            for hole in holes
        ],
        flippers=flippers_of(board),
        blackhole=_blackhole(board) if physics.black_hole_mode and board.throws else None,
    )


def _blackhole(board: Board) -> BlackHole:
    first = board.throws[:3]
    left, top, right, bottom = board.physics.input_bounds
    anchor = ((left + right) / 2, (top + bottom) / 2)
    if total := sum(throw.value_usd_e8 for throw in first):
        x, y = (sum(t.launch[axis] * t.value_usd_e8 for t in first) / total for axis in (0, 1))
        anchor = (x, y)
    heaviest = max(board.throws, key=lambda throw: throw.mass_usd).launch
    return BlackHole(anchor=anchor, control_point=(heaviest.x, heaviest.y))


def trace(engine: Engine, game_id: str, board: Board, user: str, leaders: Json | None) -> Replay:
    result = engine.run(board)
    holes, end_frames = result.outcome(board)
    flights = sum(
        max(end - t.enter_frame, 0) for end, t in zip(end_frames, board.throws, strict=True)
    )
    stride = math.ceil(max(flights, 1) / _MOST_POINTS)
    balls = [
        BallPath(
            user=throw.user,
            own=throw.user == user,
            symbol=board.assets[throw.asset].symbol,
            value_usd=throw.value_usd_e8 / E8,
            mass_usd=throw.mass_usd,
            hole_type=hole,
            end_frame=end,
        )
        for throw, hole, end in zip(board.throws, holes, end_frames, strict=True)
    ]
    flippers = []
    for step, frame in enumerate(islice(engine.frames(board), 0, None, stride)):
        flippers.append([(round(x, 2), round(y, 2), round(a, 2)) for x, y, a in frame.flippers])
        for ball in frame.balls:
            row = balls[ball.throw]
            if not row.path:
                row.first_frame = step * stride
            row.path.append((round(ball.x, 1), round(ball.y, 1), round(ball.radius, 1)))
    return Replay(
        game_id=game_id,
        scene=scene(board),
        engine=engine.name,
        final_frame=result.end_frame,
        frame_ms=board.game.frame_dt_ms,
        stride=stride,
        balls=balls,
        flippers=flippers if any(flippers) else [],
        candidates=_candidate_paths(engine, board, user, leaders) if leaders else [],
    )


def _candidate_paths(engine: Engine, board: Board, user: str, leaders: Json) -> list[CandidatePath]:
    """Return the best candidates' paths, on the board as it stood at the search."""
    seen = board.document["throws"][: leaders["boardThrows"]]
    then, paths = Board.read(board.document | {"throws": seen}), []
    for leader in leaders["candidates"]:
        candidate = leader["candidate"]
        if candidate["asset"] not in then.assets:
            continue
        value_e8 = int(leader["basePrediction"]["valueUsdE8"])
        wager = Wager(user, candidate["asset"], int(candidate["amount"]), value_e8)
        thrown = then.plus(wager, Controls(*map(candidate.get, CONTROL_KEYS)).launch(then.physics))
        path = [
            (round(ball.x, 1), round(ball.y, 1))
            for frame in islice(engine.frames(thrown), 0, None, 2)
            for ball in frame.balls
            if ball.throw == len(seen)
        ]
        paths.append(
            CandidatePath(rank=leader["rank"], candidate_hash=leader["candidateHash"], path=path)
        )
    return paths
