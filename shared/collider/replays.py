"""Models of a game's replay, for display. Lengths are in pixels."""

from typing import Literal

from shared.clock import Moment
from shared.collider.camel_models import Camel, Omissible
from shared.collider.geometry import Point

Triple = tuple[float, float, float]


class Outline(Camel):
    points: list[Point]
    radius: float


class HoleOutline(Outline):
    type: int
    center: Point
    name: str


class BlackHole(Camel):
    anchor: Point
    control_point: Point


class Scene(Camel):
    """The fixed parts of a map."""

    name: str
    width: float
    height: float
    input_band: tuple[float, float, float, float]
    solids: list[Outline]
    holes: list[HoleOutline]
    flippers: list[list[Point]]
    blackhole: BlackHole | None


class BallPath(Camel):
    """A ball's x, y and radius, at every `stride`-th frame from `firstFrame`."""

    user: str
    own: bool
    symbol: str
    value_usd: float
    mass_usd: float
    hole_type: int
    end_frame: int
    first_frame: int | None = None
    path: list[Triple] = []


class CandidatePath(Camel):
    rank: int
    candidate_hash: str
    path: list[Point]


class Replay(Camel):
    game_id: str
    scene: Scene
    engine: str
    final_frame: int
    frame_ms: int
    stride: int
    balls: list[BallPath]
    flippers: list[list[Triple]]
    """Each flipper's x, y and angle, at each step."""
    candidates: list[CandidatePath]


class BallPosition(Camel):
    throw: int
    x: float
    y: float
    angle: float
    radius: float


class Picture(Camel):
    frame: int
    visible_throws: int
    resolved_throws: int
    svg: str
    balls: Omissible[list[BallPosition]] = None


class Storyboard(Camel):
    game_id: str
    mode: Literal["exact_replay_v1", "forecast_storyboard_v1"]
    exact_physics: bool
    generated_at: Moment
    final_frame: int
    selected_frames: list[int]
    notes: list[str]
    frames: list[Picture]
