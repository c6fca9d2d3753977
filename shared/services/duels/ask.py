"""Asks a question about a finished duel. Every front end does so through here."""

from pydantic import BaseModel, ConfigDict

from mesh.errors import BAD_REQUEST, MeshError
from shared.config.settings import DuelDepth, Settings
from shared.duel.lineup import Lineup
from shared.llm.providers import HOW_TO_CONNECT
from shared.names import MODERATOR
from shared.protocol.questions import AskAboutDuel, QuestionStored, QuestionText
from shared.services.commands import Operator
from shared.services.duels.control import require_keys
from shared.services.duels.questions import AnsweredQuestion
from shared.services.duels.report import DuelReport, find_duel, report_on
from shared.store.database import Database

_MOST_STEPS = 3
"""An answer, a search, and another answer."""


class DuelQuestion(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    duel_id: str
    question: QuestionText


async def duel_to_ask(database: Database, typed_id: str) -> DuelReport:
    """Return the duel with this id or start of one, if it can be asked about."""
    duel = await find_duel(database, typed_id)
    if duel.status != "done":
        raise MeshError("That duel has no verdict, so there is nothing to ask about.", BAD_REQUEST)
    if duel.baseline:
        raise MeshError(f"That duel had no model to answer for it. {HOW_TO_CONNECT}", BAD_REQUEST)
    return duel


def lineup_to_answer(duel: DuelReport) -> Lineup:
    """Return the judge's model in every role, since no other needs its key."""
    return Lineup(**dict.fromkeys(("bull", "bear", "judge"), duel.models.judge))


def depth_to_answer(settings: Settings) -> DuelDepth:
    """Return a depth that has a researcher, unless research is off."""
    return "quick" if settings.mesh_research == "off" else "standard"


async def ask(
    operator: Operator, database: Database, settings: Settings, order: DuelQuestion
) -> AnsweredQuestion:
    duel = await duel_to_ask(database, order.duel_id)
    await require_keys(operator, lineup_to_answer(duel))
    request = AskAboutDuel(duel_id=duel.duel_id, question=order.question)
    timeout_s = _MOST_STEPS * settings.mesh_turn_timeout_s + operator.timeout_s
    stored = await operator.request(MODERATOR, request, QuestionStored, timeout_s)
    questions = (await report_on(database, duel.duel_id)).questions
    return next(each for each in questions if each.id == stored.id)
