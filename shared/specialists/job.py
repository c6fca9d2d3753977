"""What a specialist's `write_note(job)` is handed."""

import time
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar

from pydantic import BaseModel

from mesh.errors import MeshError
from shared.clock import now
from shared.config.home import Home
from shared.config.settings import Settings
from shared.duel.terms import Brief, Choice, frame
from shared.duel.user_message import dossier
from shared.llm.models import Models
from shared.llm.prompt import Prompt
from shared.llm.providers import BASELINE
from shared.llm.usage import Meter, Step
from shared.markets.offline import example_market
from shared.specialists.assignment import Assignment
from shared.specialists.searches import MemoryLog, SearchLog

T = TypeVar("T", bound=BaseModel)


@dataclass(frozen=True)
class ModelAccess:
    models: Models
    prompt: Prompt
    meter: Meter
    within_s: float
    began: float = field(default_factory=time.monotonic)

    @property
    def seconds_left(self) -> float:
        return self.began + self.within_s - time.monotonic()


@dataclass(frozen=True)
class Job:
    request: Assignment
    settings: Settings = field(default_factory=Settings.model_construct)
    home: Home | None = None
    access: ModelAccess | None = None
    log: SearchLog = field(default_factory=MemoryLog)

    @classmethod
    def example(cls) -> Self:
        """Return a job for a test: the example market, with no model."""
        market = example_market()
        brief = Brief.of(market, frame(market, Choice()), now())
        step = Step(duel_id="example", attempt=1, name="note")
        return cls(Assignment(step=step, model=BASELINE, brief=brief, market=market))

    @property
    def brief(self) -> Brief:
        return self.request.brief

    @property
    def has_model(self) -> bool:
        return self.access is not None and self.request.model != BASELINE

    async def ask(
        self,
        shape: type[T],
        *,
        model: str | None = None,
        prompt: Prompt | None = None,
        is_routine: bool = False,
        **facts: Any,
    ) -> T:
        """Put the market and `facts` to the model, under this folder's prompt and the budget."""
        access, user = self.require_access(), dossier(self.brief, **facts)
        return await access.models.ask(
            model or self.request.model,
            *(prompt or access.prompt, user, shape, access.meter, access.seconds_left),
            is_routine=is_routine,
        )

    def require_access(self) -> ModelAccess:
        if self.access is None or not self.has_model:
            raise MeshError("This duel has no model, or this specialist no system-prompt.md.")
        return self.access
