"""A game played again by the engine, for the eye. It runs only when asked."""

import math
from itertools import islice
from typing import Any

from shared.collider.board import Board, Wager
from shared.collider.engines import Engine
from shared.collider.geometry import Point, Shape, flippers_of, shapes_of
from shared.collider.throws import Controls
from shared.collider.units import E8

Json = dict[str, Any]
_MOST_POINTS = 60_000
_CONTROLS = ("x", "y", "angleDeg", "speedPct", "spinPct")


def scene(board: Board) -> Json:
    """All that stands still."""

    def outline(shape: Shape) -> Json:
        return {"points": shape.points, "radius": shape.radius}

    physics, (solids, holes) = board.physics, shapes_of(board)
    width, height = physics.vis_bounds or physics.bounds[2:]
    return {
        "name": board.name,
        "width": width,
        "height": height,
        "inputBand": physics.input_bounds,
        "solids": [outline(solid) for solid in solids],
        "holes": [
            outline(hole)
            | {"type": hole.type, "center": hole.center}
            | {"name": board.rules[hole.type].name if hole.type in board.rules else ""}
            for hole in holes
        ],
        "flippers": flippers_of(board),
        "blackhole": _blackhole(board) if physics.black_hole_mode and board.throws else None,
    }


def _blackhole(board: Board) -> dict[str, Point]:
    first = board.throws[:3]
    left, top, right, bottom = board.physics.input_bounds
    anchor = ((left + right) / 2, (top + bottom) / 2)
    if total := sum(throw.value_usd_e8 for throw in first):
        x, y = (sum(t.launch[axis] * t.value_usd_e8 for t in first) / total for axis in (0, 1))
        anchor = (x, y)
    heaviest = max(board.throws, key=lambda throw: throw.mass_usd).launch
    return {"anchor": anchor, "controlPoint": (heaviest.x, heaviest.y)}


def trace(engine: Engine, board: Board, user: str, leaders: Json | None) -> Json:
    """Every ball's true path, at every `stride`-th frame from its `firstFrame`."""
    result = engine.run(board)
    holes, end_frames = result.outcome(board)
    flights = sum(
        max(end - t.enter_frame, 0) for end, t in zip(end_frames, board.throws, strict=True)
    )
    stride = math.ceil(max(flights, 1) / _MOST_POINTS)
    balls: list[Json] = [
        {
            "user": throw.user,
            "own": throw.user == user,
            "symbol": board.assets[throw.asset].symbol,
            "valueUsd": throw.value_usd_e8 / E8,
            "massUsd": throw.mass_usd,
            "holeType": hole,
            "endFrame": end,
            "firstFrame": None,
            "path": [],
        }
        for throw, hole, end in zip(board.throws, holes, end_frames, strict=True)
    ]
    flippers = []
    for step, frame in enumerate(islice(engine.frames(board), 0, None, stride)):
        flippers.append([[round(each, 2) for each in pose] for pose in frame.flippers])
        for ball in frame.balls:
            row = balls[ball.throw]
            if not row["path"]:
                row["firstFrame"] = step * stride
            row["path"].append([round(each, 1) for each in (ball.x, ball.y, ball.radius)])
    return {
        "scene": scene(board),
        "engine": engine.name,
        "finalFrame": result.end_frame,
        "frameMs": board.game.frame_dt_ms,
        "stride": stride,
        "balls": balls,
        "flippers": flippers if any(flippers) else [],
        "candidates": _candidate_paths(engine, board, user, leaders) if leaders else [],
    }


def _candidate_paths(engine: Engine, board: Board, user: str, leaders: Json) -> list[Json]:
    """On the board as it stood at the search."""
    seen = board.document["throws"][: leaders["boardThrows"]]
    then, paths = Board.read(board.document | {"throws": seen}), []
    for leader in leaders["candidates"]:
        candidate = leader["candidate"]
        if candidate["asset"] not in then.assets:
            continue
        value_e8 = int(leader["basePrediction"]["valueUsdE8"])
        wager = Wager(user, candidate["asset"], int(candidate["amount"]), value_e8)
        thrown = then.plus(wager, Controls(*map(candidate.get, _CONTROLS)).launch(then.physics))
        path = [
            [round(ball.x, 1), round(ball.y, 1)]
            for frame in islice(engine.frames(thrown), 0, None, 2)
            for ball in frame.balls
            if ball.throw == len(seen)
        ]
        paths.append({key: leader[key] for key in ("rank", "candidateHash")} | {"path": path})
    return paths
