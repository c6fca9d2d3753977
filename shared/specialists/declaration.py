"""A specialist is a folder with a `specialist.toml`, among our agents or in the user's home."""

import re
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Self

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from mesh.errors import MeshError, explain
from mesh.identity import NAME_PATTERN
from shared.config.home import Home
from shared.config.json_toml import fold_keys, read_document
from shared.duel.depths import DEPTHS, NoteStep, steps_of
from shared.names import GATEWAY, IDENTITIES
from shared.specialists.findings import Stage
from shared.specialists.notes import NoteRecord, NoteStage

FILE = "specialist.toml"
_TAG = "specialist "


class Declaration(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    title: str = Field(min_length=1, max_length=60)
    fires: Stage = "before_debate"
    """A built-in specialist is asked where `shared.duel.depths` says instead."""
    timeout_s: float = Field(30, gt=0, le=600)
    sees_prices: bool = False
    in_replays: bool = False
    """Whether a backtest may ask it. One that reads today's world would leak the outcome."""

    def note(
        self, name: str, step: NoteStep | None = None, fires: NoteStage | None = None
    ) -> NoteRecord:
        """Return this specialist's note, yet to be written, for a depth's step or its own."""
        return NoteRecord(
            specialist=name,
            step=step.name if step else name,
            title=step.label if step and step.name != name else self.title,
            fires=fires or self.fires,
            timeout_s=self.timeout_s,
            sees_prices=self.sees_prices,
        )

    @property
    def ability(self) -> str:
        """How a specialist tells the mesh of itself, wherever it runs."""
        return _TAG + self.model_dump_json()

    @classmethod
    def among(cls, abilities: list[str]) -> Self | None:
        try:
            found = next(each for each in abilities if each.startswith(_TAG))
            return cls.model_validate_json(found.removeprefix(_TAG))
        except (StopIteration, ValidationError):
            return None


@dataclass(frozen=True)
class Specialist:
    name: str
    folder: Path
    declaration: Declaration
    is_built_in: bool


@cache
def built_in() -> dict[str, Specialist]:
    return _in(Path(str(files("agents"))), is_built_in=True)


def discover(home: Home) -> dict[str, Specialist]:
    own = _in(home.specialists, is_built_in=False)
    for name in own:
        require_free(name)
    return built_in() | own


def named(home: Home, name: str) -> Specialist:
    """Load one specialist. It reads no other folder, so a mistake in one stops only its own."""
    folder = home.specialists / name
    return built_in().get(name) or Specialist(name, folder, _read(folder / FILE), False)


def require_free(name: str) -> None:
    if not re.fullmatch(NAME_PATTERN, name):
        raise MeshError(f"{name!r} cannot name an agent; use up to 32 of a-z, 0-9, - and _.")
    steps = (s.name for depth in DEPTHS for s in steps_of(depth) if isinstance(s, NoteStep))
    if name in (*IDENTITIES, GATEWAY, "supervisor", "gate", *built_in(), *steps):
        raise MeshError(f"{name} is a built-in identity; choose another name.")


def _in(parent: Path, *, is_built_in: bool) -> dict[str, Specialist]:
    return {
        path.parent.name: Specialist(path.parent.name, path.parent, _read(path), is_built_in)
        for path in sorted(parent.glob(f"*/{FILE}"))
    }


def _read(path: Path) -> Declaration:
    try:
        return Declaration.model_validate(fold_keys(read_document(path)))
    except ValidationError as error:
        raise MeshError(f"{path} cannot be used ({explain(error)}).") from None
    except ValueError as error:
        raise MeshError(f"{path} cannot be used ({error}).") from None
