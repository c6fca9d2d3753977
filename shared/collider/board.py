"""A sim input: one game's map, assets and throws. Both engines take it as the chain sent it."""

import hashlib
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, Field, ValidationError

from mesh.errors import MeshError, explain
from mesh.text import one_line
from shared.collider.rules import Policy, Rules, map_rules
from shared.collider.throws import Launch, Limits, Real, Throw, Wire
from shared.collider.units import E8, Id, Units, id_bytes

MAX_THROWS = 2000
MAX_FRAMES = 65_535
_LEAST_LAST_FRAME = 1000
_LATEST_ENTRY = 2**30

Seconds = Annotated[float, BeforeValidator(lambda seconds: seconds or 0), Field(ge=0, lt=2**65)]
"""A closing rule that RC1 also gives in seconds. It is 0 if the game has none."""


def _policy_name(written: object) -> object:
    return next(iter(written)) if isinstance(written, dict) and len(written) == 1 else written


class Game(Wire):
    name: str = ""
    frame_dt_ms: int = Field(ge=1, le=1000)
    frame_cap: int = Field(ge=0, le=MAX_FRAMES)
    entry_gap_frames: int = Field(10, ge=0, le=MAX_FRAMES)
    last_frame_teleport: int = Field(0, ge=0, le=65_535)
    no_winner_policy: Annotated[Policy, BeforeValidator(_policy_name)]
    mass_scale: float = Field(1.0, ge=0)
    min_throws: int = Field(0, ge=0)
    idle_blocks: int = Field(0, ge=0)
    anti_snipe_window: int = Field(0, ge=0)
    max_extensions: int = Field(0, ge=0)
    max_age_blocks: int = Field(0, ge=0)
    idle_secs: Seconds = 0
    anti_snipe_secs: Seconds = 0
    max_age_secs: Seconds = 0
    throw_min_value: Units = 0


class Physics(Limits):
    pixels_per_meter: float = Field(gt=0)
    bounds: tuple[Real, Real, Real, Real]
    vis_bounds: tuple[Real, Real] | None = None
    base_gravity_x: Real
    base_gravity_y: Real
    engine_type: int = 0
    slammer_frames: int = 0
    black_hole_mode: Annotated[int, BeforeValidator(lambda mode: mode or 0)] = 0
    black_hole_strength: Real | None = None


class Asset(Wire):
    asset: Id
    symbol: str = ""
    decimals: int = Field(ge=0, le=38)
    radius_px: float = Field(gt=0)
    mass_scale: float = Field(1.0, ge=0)


class _Map(Wire):
    name: str = ""
    physics: Physics = Field(alias="physicsConfig")
    rules: Annotated[Any, BeforeValidator(map_rules)] = Field(
        None, alias="tournament", validate_default=True
    )


class _Input(Wire):
    game: Game
    map: _Map
    throws: list[Throw] = Field(max_length=MAX_THROWS)
    assets: list[Asset]
    frame_cap_override: int | None = Field(None, ge=0, le=MAX_FRAMES)


@dataclass(frozen=True)
class Wager:
    """A stake before it has a place in the queue."""

    user: str
    asset: str
    amount: int
    value_e8: int


@dataclass(frozen=True, eq=False)
class Board:
    document: dict[str, Any]
    """The input untouched, with none of the throws that `plus` has added."""
    game: Game
    name: str
    physics: Physics
    rules: Rules
    assets: dict[str, Asset]
    throws: tuple[Throw, ...]
    last_frame: int
    """The frame at which a game ends if balls are still in flight."""

    @classmethod
    def read(cls, document: Any) -> Self:
        try:
            read = _Input.model_validate(document)
        except ValidationError as error:
            raise MeshError(f"That is not a Collider sim input ({explain(error)}).") from None
        assets = {asset.asset: asset for asset in read.assets}
        if any(throw.asset not in assets for throw in read.throws):
            raise MeshError("The sim input has a throw whose asset it does not list.")
        if len({throw.id for throw in read.throws}) < len(read.throws):
            raise MeshError("The sim input has two throws with one id.")
        if any(throw.enter_frame > _LATEST_ENTRY for throw in read.throws):
            raise MeshError("The sim input has a throw queued impossibly late.")
        cap = read.game.frame_cap if read.frame_cap_override is None else read.frame_cap_override
        return cls(
            document=document,
            game=read.game,
            name=one_line(read.map.name, 60),
            physics=read.map.physics,
            rules=read.map.rules,
            assets=assets,
            throws=tuple(read.throws),
            last_frame=max(_LEAST_LAST_FRAME, cap),
        )

    @property
    def next_frame(self) -> int:
        return len(self.throws) * self.game.entry_gap_frames

    @property
    def reference_frame(self) -> int:
        return max((throw.enter_frame for throw in self.throws), default=0)

    def plus(self, wager: Wager, launch: Launch, enter_frame: int | None = None) -> Self:
        """Return the board with one more throw, in the next slot unless told otherwise."""
        throws, gap = self.throws, self.game.entry_gap_frames
        if enter_frame is None:
            enter_frame = max(self.next_frame, self.reference_frame + gap if throws else 0)
        epochs = (throw.price_epoch for throw in throws if throw.asset == wager.asset)
        throw = Throw.model_validate(
            {
                "id": hashlib.sha256(b"imagined throw %d" % len(throws)).hexdigest(),
                "user": wager.user,
                "asset": wager.asset,
                "amount": wager.amount,
                "value_usd_e8": wager.value_e8,
                "price_epoch": max(epochs, default=0),
                "mass_usd": self.mass_of(wager),
                "enter_frame": enter_frame,
                "accepted_at_height": throws[-1].accepted_at_height + 1 if throws else 0,
                **launch.wire(),
            }
        )
        return replace(self, throws=(*throws, throw))

    def mass_of(self, wager: Wager) -> float:
        return wager.value_e8 / E8 * self.assets[wager.asset].mass_scale * self.game.mass_scale

    def with_assets(self, listed: Sequence[dict[str, Any]]) -> Self:
        """Return the board with every listed asset.

        A game lists only the assets thrown so far, but the engine must know the next one.
        """
        board = self
        for each in listed:
            if each["asset"] not in board.assets and "material" in each:
                assets = [*board.document["assets"], each | {"asset": id_bytes(each["asset"])}]
                with suppress(MeshError):  # One that cannot be read is simply never thrown.
                    board = self.read(board.document | {"assets": assets})
        return board

    @cached_property
    def wire_throws(self) -> list[dict[str, Any]]:
        given = self.document["throws"]
        return [*given, *(throw.wire() for throw in self.throws[len(given) :])]

    def to_json(self, index: int | None = None, launch: Launch | None = None) -> bytes:
        """Return the engine's input, with the throw at `index` launched another way if asked."""
        throws = list(self.wire_throws)
        if index is not None and launch is not None:
            throws[index] = throws[index] | launch.wire()
        return json.dumps(self.document | {"throws": throws}, separators=(",", ":")).encode()
