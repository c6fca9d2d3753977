"""A map's shapes in board pixels."""

import math
from dataclasses import dataclass
from typing import Any

from pydantic import Field, ValidationError

from mesh.errors import MeshError, explain
from shared.collider.board import Board
from shared.collider.throws import Pose, Real, Vec2, Wire

Point = tuple[float, float]
MAX_OBJECTS = 2000


class Material(Wire):
    friction: float = Field(ge=0)
    restitution: float = Field(ge=0)
    linear_damping: float = Field(0, ge=0)
    angular_damping: float = Field(0, ge=0)
    density_weighting: float = Field(0, alias="density_gWeight_mul")
    friction_weighting: float = Field(0, alias="friction_gWeight_mul")
    restitution_weighting: float = Field(0, alias="restitution_gWeight_mul")


class _Area(Wire):
    vertices: list[Vec2] = Field([], max_length=256)
    center: Vec2 = Vec2(x=0, y=0)
    radius: Real = Field(0, ge=0)

    def placed(self, origin: Point, angle: float = 0.0) -> list[Point]:
        cos, sin = math.cos(angle), math.sin(angle)
        points = [
            (origin[0] + v.x * cos - v.y * sin, origin[1] + v.x * sin + v.y * cos)
            for v in self.vertices or [self.center]
        ]
        return _convex_hull(points) if self.vertices else points


class _SolidData(_Area):
    material: Material


class _Solid(Wire):
    pose: Pose
    data: _SolidData


class _HoleData(Wire):
    sensor_area: dict[str, _Area] = Field(min_length=1, max_length=1)
    center_px: Vec2
    sensor_offset_px: Vec2
    result_type: int = Field(ge=0, le=65_535)


@dataclass(frozen=True)
class Shape:
    """A convex outline, or with one point a circle."""

    index: int
    """Its place in `geometry_objects`, which is what a result's `hole_i` means."""
    points: list[Point]
    radius: float


@dataclass(frozen=True)
class Solid(Shape):
    material: Material


@dataclass(frozen=True)
class Hole(Shape):
    """A hole, whose shape is its sensor: a ball that touches it is captured."""

    type: int
    center: Point


def shapes_of(board: Board) -> tuple[list[Solid], list[Hole]]:
    """Return the map's fixed solids and its holes."""
    solids, holes = [], []
    try:
        objects = board.document["map"]["geometry_objects"]
        if len(objects) > MAX_OBJECTS:
            raise MeshError(f"The map has more than {MAX_OBJECTS} objects.")
        for index, entry in enumerate(objects):
            ((kind, body),) = entry.items()
            if kind == "Hole":
                holes.append(_hole(index, body["data"]))
            elif kind in ("Polygon", "Circle"):
                solid = _Solid.model_validate(body)
                pose, data = solid.pose, solid.data
                points = data.placed((pose.pos.x, pose.pos.y), pose.angle_rad)
                solids.append(Solid(index, points, data.radius, data.material))
    except ValidationError as error:
        raise MeshError(f"The map's geometry cannot be read ({explain(error)}).") from None
    except (AttributeError, KeyError, TypeError, ValueError):
        raise MeshError("The map's geometry_objects cannot be read.") from None
    return solids, holes


def flippers_of(board: Board) -> list[list[Point]]:
    """Return each flipper's outline about its own origin, in the order of the engine's poses."""
    try:
        return [
            _Area.model_validate(entry["Flipper"]["data"]["shape"]).placed((0, 0))
            for entry in board.document["map"]["geometry_objects"]
            if "Flipper" in entry
        ]
    except (KeyError, TypeError, ValueError):
        raise MeshError("The map's flippers cannot be read.") from None


def _hole(index: int, data: Any) -> Hole:
    hole = _HoleData.model_validate(data)
    (area,) = hole.sensor_area.values()
    center, offset = hole.center_px, hole.sensor_offset_px
    points = area.placed((center.x + offset.x, center.y + offset.y))
    return Hole(index, points, area.radius, hole.result_type, (center.x, center.y))


def _convex_hull(points: list[Point]) -> list[Point]:
    def half(ordered: list[Point]) -> list[Point]:
        chain: list[Point] = []
        for x, y in ordered:
            while len(chain) > 1:
                (ax, ay), (bx, by) = chain[-2:]
                if (bx - ax) * (y - ay) > (by - ay) * (x - ax):
                    break
                chain.pop()
            chain.append((x, y))
        return chain[:-1]

    ordered = sorted(set(points))
    hull = half(ordered) + half(ordered[::-1])
    if len(hull) < 3:
        raise MeshError("The map has a polygon with no area.")
    return hull
