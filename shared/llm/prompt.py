"""A system prompt, and the hash that ties a stored forecast to its exact wording."""

import hashlib
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Self


@dataclass(frozen=True)
class Prompt:
    text: str

    @classmethod
    def of(cls, package: str, name: str = "system-prompt.md") -> Self:
        return cls(built_in_prompts()[package, name])

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()


@cache
def built_in_prompts() -> dict[tuple[str, str], str]:
    """Return our agents' prompts, by package and file name.

    A mesh reads them once, at its start.
    """
    paths = Path(str(files("agents"))).glob("*/*-prompt.md")
    return {(f"agents.{each.parent.name}", each.name): each.read_text("utf-8") for each in paths}
