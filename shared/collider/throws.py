"""A throw: the five controls that a player sets, the launch they make, and the stake it carries."""

import math
from typing import Annotated, Any, NamedTuple, Self

from pydantic import AliasChoices, BaseModel, ConfigDict, Field

from shared.collider.units import Id, Units, id_bytes

CONTROL_KEYS = ("x", "y", "angleDeg", "speedPct", "spinPct")
"""The fields of `Controls`, as JSON spells them."""

Real = Annotated[float, Field(ge=-1e9, le=1e9)]


class Wire(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class Vec2(Wire):
    x: Real
    y: Real


class Pose(Wire):
    pos: Vec2
    angle_rad: Real


class Limits(Wire):
    """The part of a map's `physicsConfig` that bounds a launch."""

    input_bounds: tuple[Real, Real, Real, Real]
    vel_bounds: tuple[Real, Real, Real]


class Launch(NamedTuple):
    """A ball's starting state, in pixels, radians and seconds, with y pointing down."""

    x: float
    y: float
    angle: float
    vx: float
    vy: float
    spin: float

    def wire(self) -> dict[str, Any]:
        return {
            "init_pose": {"pos": {"x": self.x, "y": self.y}, "angle_rad": self.angle},
            "init_linvel": {"x": self.vx, "y": self.vy},
            "init_angvel": self.spin,
        }


class Controls(NamedTuple):
    x: float
    y: float
    angle_deg: float
    speed_pct: float
    spin_pct: float

    def clamped(self, limits: Limits) -> "Controls":
        left, top, right, bottom = limits.input_bounds
        return Controls(
            clamp(self.x, left, right),
            clamp(self.y, top, bottom),
            self.angle_deg,
            clamp(self.speed_pct, 0.0, 100.0),
            clamp(self.spin_pct, -100.0, 100.0),
        )

    def launch(self, limits: Limits) -> Launch:
        x, y, angle_deg, speed_pct, spin_pct = self.clamped(limits)
        angle, speed = angle_deg * math.pi / 180, speed_pct / 100
        most_vx, most_vy, most_spin = limits.vel_bounds
        vx, vy = most_vx * speed * math.cos(angle), most_vy * speed * math.sin(angle)
        return Launch(x, y, angle, vx, vy, most_spin * (spin_pct / 100))

    @classmethod
    def of(cls, launch: Launch, limits: Limits) -> Self:
        across, down, spin = (
            value / most if most else 0.0
            for value, most in zip(launch[3:], limits.vel_bounds, strict=True)
        )
        speed_pct = min(100.0, 100 * math.hypot(across, down))
        angle_deg = math.degrees(math.atan2(down, across))
        return cls(launch.x, launch.y, angle_deg, speed_pct, clamp(100 * spin, -100.0, 100.0))


class Launched(Wire):
    init_pose: Pose
    init_linvel: Vec2
    init_angvel: Real

    @property
    def launch(self) -> Launch:
        pose, velocity = self.init_pose, self.init_linvel
        return Launch(
            pose.pos.x, pose.pos.y, pose.angle_rad, velocity.x, velocity.y, self.init_angvel
        )


class Stake(Wire):
    """All of a throw that settlement needs."""

    id: Id
    user: Id
    asset: Id
    amount: Units
    value_usd_e8: Units
    price_epoch: int = Field(ge=0)
    mass_usd: float = Field(ge=0)
    enter_frame: int = Field(ge=0, lt=2**32)


class Throw(Stake, Launched):
    accepted_at_height: int = Field(ge=0)
    data_commit: Id | None = Field(None, validation_alias=AliasChoices("data_commit", "rec_commit"))

    def wire(self) -> dict[str, Any]:
        ids = {name: id_bytes(getattr(self, name)) for name in ("id", "user", "asset")}
        commit = id_bytes(self.data_commit) if self.data_commit else None
        return self.model_dump(mode="json") | ids | {"data_commit": commit}


class Order(Launched):
    """The arguments of `placeThrow`."""

    game_id: Id
    user: Id
    asset: Id
    amount: Units
    data_commit: Id | None = None


def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)
