"""What a specialist's `write_note(job)` is handed, and the loop that calls it."""

import importlib
import runpy
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from dataclasses import dataclass, field
from typing import Any, Self, TypeVar

from pydantic import BaseModel

from mesh.agent import Handlers
from mesh.errors import MeshError
from mesh.node import Delivery
from shared.clock import now
from shared.config.documents import read_text
from shared.config.home import Home
from shared.config.settings import Settings
from shared.context import Context
from shared.duel.dossier import dossier
from shared.duel.terms import Brief, Choice, frame
from shared.llm.meter import Meter
from shared.llm.models import Models
from shared.llm.prompt import Prompt
from shared.llm.providers import BASELINE
from shared.markets.offline import example_market
from shared.protocol.budget import Step
from shared.protocol.specialist import Note, NoteRequest
from shared.specialists.declaration import Specialist
from shared.specialists.findings import Findings

T = TypeVar("T", bound=BaseModel)
_TIME_TO_REPLY_S = 1.0


@dataclass(frozen=True)
class ModelAccess:
    models: Models
    prompt: Prompt
    meter: Meter
    within_s: float


@dataclass(frozen=True)
class Job:
    request: NoteRequest
    settings: Settings = field(default_factory=Settings.model_construct)
    home: Home | None = None
    access: ModelAccess | None = None

    @classmethod
    def example(cls) -> Self:
        """For a test: the example market, with no model."""
        market = example_market()
        brief = Brief.of(market, frame(market, Choice()), now())
        step = Step(duel_id="example", attempt=1, name="note")
        return cls(NoteRequest(step=step, model=BASELINE, brief=brief, market=market))

    @property
    def brief(self) -> Brief:
        return self.request.brief

    @property
    def has_model(self) -> bool:
        return self.access is not None and self.request.model != BASELINE

    async def ask(
        self, shape: type[T], *, model: str | None = None, searches: int = 0, **facts: Any
    ) -> T:
        """Put the market and `facts` to the model, under this folder's prompt and the budget."""
        if self.access is None or not self.has_model:
            raise MeshError("This duel has no model, or this specialist no system-prompt.md.")
        access, user = self.access, dossier(self.brief, **facts)
        return await access.models.ask(
            model or self.request.model,
            *(access.prompt, user, shape, access.meter, access.within_s),
            searches=searches,
        )


def _writer_of(specialist: Specialist) -> Callable[[Job], Awaitable[Findings]]:
    if specialist.is_built_in:
        names = vars(importlib.import_module(f"agents.{specialist.name}.agent"))
    else:
        sys.path.append(str(specialist.folder))
        names = runpy.run_path(str(specialist.folder / "agent.py"))
    if "write_note" not in names:
        raise MeshError(
            f"{specialist.folder / 'agent.py'} must define `async def write_note(job)`."
        )
    write: Callable[[Job], Awaitable[Findings]] = names["write_note"]
    return write


@asynccontextmanager
async def open_specialist(context: Context, specialist: Specialist) -> AsyncIterator[Handlers]:
    write, path = _writer_of(specialist), specialist.folder / "system-prompt.md"
    prompt = Prompt(read_text(path)) if path.exists() else None

    async def answer(delivery: Delivery[NoteRequest]) -> Note:
        request, within_s = delivery.message, delivery.envelope.seconds_left - _TIME_TO_REPLY_S
        meter = Meter(context.node, request.step)
        access = ModelAccess(models, prompt, meter, within_s) if prompt else None
        findings = await write(Job(request, context.settings, context.home, access))
        return Note(duel_id=request.step.duel_id, **dict(findings))

    # Most specialists call no model in most duels, so the SDK is loaded when one first does.
    async with Models(context.settings) as models:
        yield {NoteRequest: answer}
