"""Turning a board into the kernel's arrays, or saying which of its features the kernel lacks."""

import math
from typing import Any

import numpy as np
from pydantic import Field, ValidationError

from mesh.errors import MeshError, explain
from shared.collider.board import Board
from shared.collider.engines import kernel
from shared.collider.engines.kernel import Floats, Ints, World
from shared.collider.geometry import Hole, Material, Shape, shapes_of
from shared.collider.throws import Real, Wire
from shared.collider.units import Id

_CELL_PX = 40.0
_MOST_CELLS_A_SIDE = 128
_ENGINE_HINT = "Name its file with --wasm."
_MOST_SUBSTEPS = 16
_SPEED_HEADROOM = 1.6
_LIGHTEST = 1e-9
_PLAIN = {
    "align": "KeepProvided",
    "collision": "Solid",
    "can_move": False,
    "can_spin": False,
}
_BALL_GROUP = 1


class _Overtime(Wire):
    ot1_frame: int = Field(ge=0, lt=2**32)
    ot2_frame: int = Field(ge=0, lt=2**32)
    gravity_step: Real
    gravity_ramp: Real
    friction_zero_after_ot2: bool


class _Asset(Wire):
    asset: Id
    material: Material


class Stage:
    """All of a board that does not depend on its throws."""

    def __init__(self, board: Board) -> None:
        solids, self.holes = shapes_of(board)
        try:
            overtime = _Overtime.model_validate(board.document["map"].get("overtime"))
            assets = [_Asset.model_validate(asset) for asset in board.document["assets"]]
        except ValidationError as error:
            raise MeshError(f"The sim input cannot be read ({explain(error)}).") from None
        self._materials = {asset.asset: asset.material for asset in assets}
        _refuse_what_is_lacking(board, [*self._materials.values(), *(s.material for s in solids)])
        rows = [row for hole in self.holes for row in _edges(hole, 0, 0, hole.index)]
        for solid in solids:
            rows += _edges(solid, solid.material.friction, solid.material.restitution, -1)
        self.world = _world(board, overtime, np.array(rows, np.float64).reshape(-1, 9))
        self.hole_types = {hole.index: hole.type for hole in self.holes}

    def balls(self, board: Board) -> Floats:
        balls = np.zeros((len(board.throws), kernel.BALL_COLUMNS))
        for ball, throw in zip(balls, board.throws, strict=True):
            material, radius = self._materials[throw.asset], board.assets[throw.asset].radius_px
            ball[kernel.RADIUS : kernel.START_X] = (
                *(radius, max(throw.mass_usd, _LIGHTEST) * radius * radius),
                *(material.friction, material.restitution),
                *(material.linear_damping, material.angular_damping),
                *(throw.enter_frame, max(throw.value_usd_e8, 1)),
            )
            ball[kernel.START_MASS], ball[kernel.HOLE] = throw.mass_usd, kernel.WAITING
            set_launch(ball, throw.launch)
        return balls

    def nearest_hole(self, x: float, y: float) -> Hole | None:
        return min(self.holes, key=lambda hole: math.dist(hole.center, (x, y)), default=None)


def set_launch(ball: Floats, launch: tuple[float, ...]) -> None:
    """Write a launch into a ball's row, rounded to 32-bit floats as a chain stores it."""
    ball[:6] = np.array(launch, np.float32)
    ball[kernel.START_X], ball[kernel.START_Y] = ball[:2]


def _refuse_what_is_lacking(board: Board, materials: list[Material]) -> None:
    lacking = {
        feature
        for entry in board.document["map"]["geometry_objects"]
        for kind, body in entry.items()
        for feature in _unsupported(kind, body)
    }
    for each in materials:
        if each.density_weighting or each.friction_weighting or each.restitution_weighting:
            lacking.add("materials that depend on the game's weight")
    if board.physics.engine_type or board.physics.black_hole_mode not in range(5):
        lacking.add("this engine_type or black_hole_mode")
    if board.document["map"].get("systems"):
        lacking.add("map systems")
    if lacking:
        raise MeshError(
            f"The practice engine lacks {'; '.join(sorted(lacking))}; use the real one.",
            hint=_ENGINE_HINT,
        )


def _unsupported(kind: str, body: dict[str, Any]) -> list[str]:
    if kind == "Hole":
        return []
    if kind not in ("Polygon", "Circle"):
        return [f"{kind[:40]} objects"]
    data = body["data"]
    lacking = [f"{key} {data[key]}" for key in _PLAIN if data.get(key, _PLAIN[key]) != _PLAIN[key]]
    if body.get("body", "Static") != "Static" or "mechanics" in body:
        lacking.append("moving bodies")
    match data.get("collisionGroups", [_BALL_GROUP, _BALL_GROUP]):
        case [int(member_of), int(collides_with)] if member_of and collides_with & _BALL_GROUP:
            return lacking
    return [*lacking, "collision groups that let balls through"]


def _edges(shape: Shape, friction: float, bounce: float, hole: int) -> list[list[float]]:
    rows = []
    for (ax, ay), (bx, by) in zip(shape.points, [*shape.points[1:], shape.points[0]], strict=True):
        dx, dy = bx - ax, by - ay
        inverse_length2 = 1 / (dx * dx + dy * dy) if dx * dx + dy * dy else 0.0
        rows.append([ax, ay, dx, dy, inverse_length2, shape.radius, friction, bounce, hole])
    return rows


def _world(board: Board, overtime: _Overtime, edges: Floats) -> World:
    physics, frame_s = board.physics, board.game.frame_dt_ms / 1000
    radii = [asset.radius_px for asset in board.assets.values()] or [_CELL_PX]
    top_speed = _SPEED_HEADROOM * max(*physics.vel_bounds[:2], 1000.0)
    substeps = max(math.ceil(top_speed * frame_s / min(radii)), 2)
    if substeps > _MOST_SUBSTEPS:
        raise MeshError(
            "The practice engine lacks balls so small and fast; use the real one.",
            hint=_ENGINE_HINT,
        )
    ends = np.concatenate([edges[:, :2], edges[:, :2] + edges[:, 2:4], [physics.bounds[:2]]])
    # A bounce can push a ball a little way out of the cell that it began the step in.
    reach = 1.5 * max(radii)
    margin = reach + float(edges[:, kernel.THICKNESS].max(initial=0))
    corner, size = ends.min(axis=0) - margin, np.ptp(ends, axis=0) + 2 * margin
    cell_px = max(_CELL_PX, float(size.max()) / _MOST_CELLS_A_SIDE)
    columns, rows = (int(side // cell_px) + 1 for side in size)
    return World(
        edges,
        *_index(edges, corner, cell_px, columns, rows, reach),
        grid_x=float(corner[0]),
        grid_y=float(corner[1]),
        cell_px=cell_px,
        columns=columns,
        rows=rows,
        left=physics.bounds[0],
        right=physics.bounds[2],
        frame_s=frame_s,
        substeps=substeps,
        top_speed=top_speed,
        gravity_x=physics.base_gravity_x * physics.pixels_per_meter,
        gravity_y=physics.base_gravity_y * physics.pixels_per_meter,
        first_overtime=overtime.ot1_frame,
        second_overtime=overtime.ot2_frame,
        gravity_step=overtime.gravity_step * physics.pixels_per_meter,
        gravity_ramp=overtime.gravity_ramp * physics.pixels_per_meter,
        slippery_at_last=overtime.friction_zero_after_ot2,
        black_hole_mode=physics.black_hole_mode,
        black_hole_strength=1.0
        if physics.black_hole_strength is None
        else physics.black_hole_strength,
    )


def _index(
    edges: Floats, corner: Floats, cell_px: float, columns: int, rows: int, reach: float
) -> tuple[Ints, Ints]:
    """List, for each cell of a grid, the edges that a ball in it could touch."""
    cells = np.arange(columns * rows)
    centres = corner + cell_px * (np.stack([cells % columns, cells // columns], axis=1) + 0.5)
    pairs = [np.empty((0, 2), np.int64)]
    for number, edge in enumerate(edges):
        offsets, direction = centres - edge[:2], edge[2:4]
        along = np.clip((offsets * direction).sum(axis=1) * edge[kernel.INVERSE_LENGTH2], 0, 1)
        distances = np.hypot(*(offsets - along[:, None] * direction).T)
        near = cells[distances <= reach + edge[kernel.THICKNESS] + 0.71 * cell_px]
        pairs.append(np.stack([near, np.full(len(near), number)], axis=1))
    found = np.concatenate(pairs)
    found = found[np.argsort(found[:, 0], kind="stable")]
    starts = np.searchsorted(found[:, 0], np.arange(len(cells) + 1))
    return starts.astype(np.int64), np.ascontiguousarray(found[:, 1])
