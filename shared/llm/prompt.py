"""A system prompt, and the hash that ties a stored forecast to its exact wording."""

import hashlib
from dataclasses import dataclass
from importlib.resources import files
from typing import Self


@dataclass(frozen=True)
class Prompt:
    text: str

    @classmethod
    def of(cls, package: str, name: str = "system-prompt.md") -> Self:
        return cls(files(package).joinpath(name).read_text("utf-8"))

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.text.encode()).hexdigest()
