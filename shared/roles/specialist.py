"""A specialist as an agent: the loop that calls its `write_note(job)`."""

import importlib
import pkgutil
import runpy
import sys
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
from importlib.abc import MetaPathFinder
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path

from mesh.agent import Handlers
from mesh.envelope import derived_id
from mesh.errors import MeshError
from mesh.node import Delivery
from shared.config.json_toml import read_text
from shared.context import Context
from shared.duel.depths import asks_specialists
from shared.llm.models import Models
from shared.llm.prompt import Prompt, built_in_prompts
from shared.names import MODERATOR
from shared.protocol.record import Estimate
from shared.protocol.specialist import LookedUp, LookUp, Note, NoteRequest
from shared.roles.meter import BudgetMeter
from shared.roles.role_models import open_models
from shared.roles.search_log import ModeratorLog
from shared.specialists.assignment import Assignment
from shared.specialists.declaration import Specialist
from shared.specialists.findings import Findings
from shared.specialists.job import Job, ModelAccess
from shared.specialists.research import RESEARCHER
from shared.specialists.searches import MemoryLog, SearchLog

_TIME_TO_REPLY_S = 1.0
_NEEDED = {"mesh", "shared"}
_DISPENSABLE = {"agents", "scripts", "web"}
"""Our packages that a specialist's process imports nothing more from, once it has started."""


class _OwnModules(MetaPathFinder):
    """Finds a specialist's own `web.py` before Oddsmesh's package of that name."""

    def __init__(self, folder: Path) -> None:
        self._path = [str(folder)]

    def find_spec(self, name: str, *_: object, **__: object) -> ModuleSpec | None:
        return PathFinder.find_spec(name, self._path) if name in _DISPENSABLE else None


def _make_importable(folder: Path) -> None:
    # Last, so that its `calendar.py` cannot break a library that is imported later.
    sys.path.append(str(folder))
    own = {module.name for module in pkgutil.iter_modules([folder])}
    if clashes := sorted(own & _NEEDED):
        raise MeshError(f"Rename {clashes[0]} in {folder}; Oddsmesh needs that module name.")
    for name in [name for name in sys.modules if name.partition(".")[0] in own & _DISPENSABLE]:
        del sys.modules[name]
    sys.meta_path.insert(0, _OwnModules(folder))


def _writer_of(specialist: Specialist) -> Callable[[Job], Awaitable[Findings]]:
    if specialist.is_built_in:
        names = vars(importlib.import_module(f"agents.{specialist.name}.agent"))
    else:
        _make_importable(specialist.folder)
        names = runpy.run_path(str(specialist.folder / "agent.py"))
    if "write_note" not in names:
        raise MeshError(
            f"{specialist.folder / 'agent.py'} must define `async def write_note(job)`."
        )
    write: Callable[[Job], Awaitable[Findings]] = names["write_note"]
    return write


def _prompt_of(specialist: Specialist) -> Prompt | None:
    path = specialist.folder / "system-prompt.md"
    if specialist.is_built_in:
        text = built_in_prompts().get((f"agents.{specialist.name}", path.name))
        return Prompt(text) if text else None
    return Prompt(read_text(path)) if path.exists() else None


def _estimate(request: NoteRequest, findings: Findings) -> Estimate | None:
    """Return a formula's live forecast, signed apart so that the record needs no whole note."""
    found = findings.forecast
    if not (found and found.probabilities and request.market) or request.is_replay:
        return None
    id, market_id = derived_id(request.step.duel_id, found.formula), request.market.ref
    return Estimate.of_formula(id, market_id, request.brief, found.formula, found.probabilities)


@asynccontextmanager
async def open_specialist(context: Context, specialist: Specialist) -> AsyncIterator[Handlers]:
    write, prompt = _writer_of(specialist), _prompt_of(specialist)

    def job_for(request: Assignment, within_s: float, log: SearchLog) -> Job:
        meter = BudgetMeter(context.node, request.step)
        access = ModelAccess(models, prompt, meter, within_s) if prompt else None
        return Job(request, context.settings, context.home, access, log)

    async def look_up(delivery: Delivery[LookUp]) -> LookedUp:
        asked, within_s = delivery.message, delivery.envelope.seconds_left - _TIME_TO_REPLY_S
        request = Assignment(
            step=asked.step, model=asked.model, brief=asked.brief, question=asked.question
        )
        findings = await write(job_for(request, within_s, MemoryLog()))
        return LookedUp(evidence=findings.evidence, problem=findings.incomplete)

    async def answer(delivery: Delivery[NoteRequest]) -> Note:
        request, within_s = delivery.message, delivery.envelope.seconds_left - _TIME_TO_REPLY_S
        log = ModeratorLog(context.node, request.step, within_s)
        findings = await write(job_for(request, within_s, log))
        if specialist.is_built_in and (estimate := _estimate(request, findings)):
            thread = request.step.duel_id
            await context.node.send(MODERATOR, estimate, id=estimate.duel_id, thread=thread)
        return Note(duel_id=request.step.duel_id, **dict(findings))

    # Loading an SDK takes seconds. Only one that every duel will need is loaded beforehand.
    settings = context.settings
    is_needed = specialist.is_built_in and prompt and asks_specialists(settings.depth)
    async with open_models(settings, "judge") if is_needed else Models(settings) as models:
        handlers: Handlers = {NoteRequest: answer}
        yield {**handlers, LookUp: look_up} if specialist.name == RESEARCHER else handlers
