"""Debates with a clear winner, to check a change to the judge against. They are model-labelled."""

import tomllib
from functools import cache
from importlib.resources import files

from pydantic import BaseModel

from shared.duel.model_answers import Argument, Winner
from shared.duel.terms import Brief, role_of
from shared.protocol.duel import Turn


class Example(BaseModel):
    winner: Winner
    why: str
    brief: Brief
    turns: list[Argument]

    def as_turns(self, name: str) -> list[Turn]:
        return [
            Turn(
                duel_id=name,
                market_id="example",
                round=round,
                role=role_of(round),
                argument=argument,
                model="example",
                prompt_sha256=None,
                produced_at=self.brief.as_of,
            )
            for round, argument in enumerate(self.turns)
        ]


@cache
def examples() -> dict[str, Example]:
    document = tomllib.loads(files(__package__).joinpath("judge_examples.toml").read_text("utf-8"))
    return {name: Example.model_validate(example) for name, example in document.items()}
