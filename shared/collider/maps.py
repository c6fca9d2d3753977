"""Boards for the arena and for matches: our own, which both engines can run, or one from a file."""

import json
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from pathlib import Path
from typing import Any

from mesh.errors import MeshError
from shared.collider.board import Board
from shared.collider.rules import HoleRule, Policy, write_rule
from shared.collider.units import CLC, E8, USDC, id_bytes
from shared.config.json_toml import read_text

_WIDTH, _HEIGHT = 1200, 900
_Shape = dict[str, Any]


@dataclass(frozen=True)
class Token:
    id: str
    symbol: str
    name: str
    decimals: int
    radius_px: float
    price_e8: int
    """The price of one whole token."""

    @property
    def unit_price(self) -> Fraction:
        return Fraction(self.price_e8, 10**self.decimals)

    def wire(self) -> dict[str, Any]:
        return {
            "asset": id_bytes(self.id),
            "name": self.name,
            "symbol": self.symbol,
            "decimals": self.decimals,
            "radius_px": self.radius_px,
            "mass_scale": 1.0,
            "material": _material(0.6, damping=0.05),
            "status": 1,
        }


TOKENS = {
    token.id: token
    for token in (
        Token(USDC, "USDC", "Practice dollar", 6, 16.0, E8),
        Token(CLC, "CLC", "Practice Collider coin", 18, 18.0, E8 // 100),
        Token("05" * 32, "GEM", "Practice gem", 18, 16.0, 25 * E8),
    )
}


def _material(bounce: float, damping: float = 0.0) -> dict[str, float]:
    plain = {"density": 1.0, "friction": 0.2, "restitution": bounce}
    weighting = {f"{name}_gWeight_mul": 0.0 for name in plain}
    return plain | weighting | {"linear_damping": damping, "angular_damping": damping}


def _point(x: float, y: float) -> dict[str, float]:
    return {"x": float(x), "y": float(y)}


def _solid(kind: str, x: float, y: float, bounce: float, **outline: Any) -> _Shape:
    data = outline | {
        "align": "KeepProvided",
        "can_move": False,
        "can_spin": False,
        "material": _material(bounce),
        "collision": "Solid",
        "collisionGroups": [2**32 - 1] * 2,
    }
    pose = {"pos": _point(x, y), "angle_rad": 0.0}
    return {kind: {"pose": pose, "body": "Static", "data": data}}


def _peg(x: float, y: float, radius: float, bounce: float = 0.6) -> _Shape:
    return _solid("Circle", x, y, bounce, radius=float(radius))


def _block(x: float, y: float, *corners: tuple[float, float], bounce: float = 0.4) -> _Shape:
    return _solid("Polygon", x, y, bounce, vertices=[_point(*corner) for corner in corners])


def _box(half_width: float, half_height: float) -> list[tuple[float, float]]:
    return [(x * half_width, y * half_height) for x, y in ((-1, -1), (1, -1), (1, 1), (-1, 1))]


def _pockets(types: Sequence[int]) -> list[_Shape]:
    """Return a ceiling, a floor, and a row of holes with a spike between each two."""
    step = _WIDTH / len(types)
    shapes = [_block(_WIDTH / 2, y, *_box(_WIDTH, 40)) for y in (-40, _HEIGHT + 40)]
    for number in range(len(types) + 1):
        shapes.append(_block(number * step, _HEIGHT, (-12, 0), (0, -100), (12, 0)))
    for number, type in enumerate(types):
        data = {
            "visible_area": {"Circle": {"center": _point(0, 0), "radius": 36.0}},
            "sensor_area": {"Polygon": {"vertices": [_point(*c) for c in _box(step / 2 - 26, 14)]}},
            "center_px": _point((number + 0.5) * step, _HEIGHT - 24),
            "sensor_offset_px": _point(0, 0),
            "result_type": type,
            "result_rotation": False,
        }
        shapes.append({"Hole": {"data": data}})
    return shapes


def _walls() -> list[_Shape]:
    return [_block(x, _HEIGHT / 2, *_box(40, _HEIGHT)) for x in (-38, _WIDTH + 38)]


def _orchard() -> list[_Shape]:
    pegs = [
        _peg(x, y, 13)
        for row, y in enumerate(range(380, 741, 120))
        for x in range(75 + 75 * (row % 2), _WIDTH - 40, 150)
    ]
    return [*_walls(), *pegs, *_pockets([4, 2, 1, 3, 2, 5, 2, 4])]


def _rapids() -> list[_Shape]:
    """Return the Rapids map.

    It has no walls, so balls wrap round the sides. Roofs and lively bumpers guard the winning
    holes.
    """
    roofs = [_block(x, 560, (-95, 35), (0, -35), (95, 35)) for x in (200, 600, 1000)]
    bumpers = [_peg(x, 420, 34, bounce=1.1) for x in (80, 400, 800, 1120)]
    pegs = [_peg(x, 700, 12) for x in (66, 333, 466, 733, 866, 1133)]
    return [*roofs, *bumpers, *pegs, *_pockets([2, 3, 4, 2, 7, 2, 10, 3, 2])]


def _maelstrom() -> list[_Shape]:
    diamonds = [_block(x, 470, (-45, 0), (0, -55), (45, 0), (0, 55)) for x in range(200, 1001, 200)]
    pegs = [_peg(x, 660, 16) for x in range(100, _WIDTH, 200)]
    return [*_walls(), *diamonds, *pegs, *_pockets([2, 5, 4, 2, 3, 2, 1])]


@dataclass(frozen=True)
class _Design:
    shapes: Callable[[], list[_Shape]]
    policy: Policy
    black_hole_mode: int = 0
    extra_rules: tuple[tuple[int, HoleRule], ...] = ()


_DESIGNS = {
    "Orchard": _Design(_orchard, "Refund"),
    "Rapids": _Design(
        _rapids,
        "BiggestLoser",
        extra_rules=((10, HoleRule("-25%", 750_000, 245_000, 0, 5_000, 0)),),
    ),
    "Maelstrom": _Design(_maelstrom, "MostPlayed", black_hole_mode=4),
}
MAP_NAMES = tuple(_DESIGNS)


def empty_board(name: str) -> dict[str, Any]:
    """Return a map's sim input with no throws."""
    design = _DESIGNS[name]
    rules = [{"id": id, "name": r.name, "rule": write_rule(r)} for id, r in design.extra_rules]
    return {
        "game": {
            "name": name,
            "min_throws": 6,
            "idle_blocks": 10,
            "anti_snipe_window": 3,
            "max_extensions": 2,
            "max_age_blocks": 30,
            "entry_gap_frames": 10,
            "frame_dt_ms": 20,
            "frame_cap": 1500,
            "mass_scale": 1.0,
            "throw_min_value": str(E8),
            "no_winner_policy": design.policy,
            "last_frame_teleport": 0,
        },
        "map": {
            "name": name,
            "version": 1,
            "geometry_objects": design.shapes(),
            "tournament": {"prize_pool_asset": id_bytes(USDC), "payout_rules": rules}
            if rules
            else None,
            "overtime": {
                "ot1_frame": 600,
                "ot2_frame": 1000,
                "gravity_step": 5.0,
                "gravity_ramp": 0.02,
                "friction_zero_after_ot2": True,
            },
            "physicsConfig": {
                "pixels_per_meter": 40.0,
                "mass_multiplier": 1.0,
                "bounds": [0.0, 0.0, float(_WIDTH), float(_HEIGHT)],
                "input_bounds": [50.0, 50.0, _WIDTH - 50.0, 250.0],
                "vis_bounds": [_WIDTH, _HEIGHT],
                "vel_bounds": [1000.0, 1000.0, 30.0],
                "base_gravity_x": 0.0,
                "base_gravity_y": 9.81,
                "engine_type": 0,
                "ball_ccd": True,
                "slammer_frames": 70,
                "black_hole_mode": design.black_hole_mode,
                "black_hole_strength": 1.0,
            },
        },
        "throws": [],
        "assets": [token.wire() for token in TOKENS.values()],
        "snap_every": 0,
        "frame_cap_override": None,
    }


def read_board(path: Path) -> Board:
    try:
        document = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise MeshError(f"{path} is not valid JSON: {error}.") from None
    # The whole reply to getSimInput is as likely to have been saved as its result.
    return Board.read(document.get("result", document) if isinstance(document, dict) else document)


def practice_board(board: Board) -> dict[str, Any]:
    """Return the board's map and rules with no throws, for our tokens.

    They take the ball of its first asset.
    """
    document = board.document
    like: dict[str, Any] = next(iter(document["assets"]), {})
    ball = {key: like[key] for key in ("radius_px", "material") if key in like}
    return document | {
        "game": document["game"]
        | {"min_throws": board.game.min_throws, "throw_min_value": str(E8)},
        "throws": [],
        "assets": [token.wire() | ball for token in TOKENS.values()],
    }
