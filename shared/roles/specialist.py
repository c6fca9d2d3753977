"""A specialist as an agent: the loop that calls its `write_note(job)`."""

import importlib
import runpy
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager

from mesh.agent import Handlers
from mesh.errors import MeshError
from mesh.node import Delivery
from shared.config.documents import read_text
from shared.context import Context
from shared.llm.models import Models
from shared.llm.prompt import Prompt
from shared.protocol.specialist import Note, NoteRequest
from shared.roles.meter import BudgetMeter
from shared.specialists.declaration import Specialist
from shared.specialists.findings import Findings
from shared.specialists.job import Job, ModelAccess

_TIME_TO_REPLY_S = 1.0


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
        meter = BudgetMeter(context.node, request.step)
        access = ModelAccess(models, prompt, meter, within_s) if prompt else None
        findings = await write(Job(request, context.settings, context.home, access))
        return Note(duel_id=request.step.duel_id, **dict(findings))

    # Most specialists call no model in most duels, so the SDK is loaded when one first does.
    async with Models(context.settings) as models:
        yield {NoteRequest: answer}
