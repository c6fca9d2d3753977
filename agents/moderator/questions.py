"""Has the judge answer a question about a finished duel, with at most one search."""

import asyncio
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any
from weakref import WeakValueDictionary

from agents.moderator.progress import existing
from mesh.envelope import new_id
from mesh.errors import MeshError
from mesh.node import Delivery
from mesh.text import one_line
from shared.clock import now
from shared.context import Context
from shared.duel.model_answers import QuestionAnswer
from shared.duel.terms import Brief
from shared.duel.user_message import in_utc
from shared.llm.answer_schema import for_a_model
from shared.llm.usage import Step
from shared.names import JUDGE
from shared.protocol.questions import AnswerRequest, AskAboutDuel, QuestionAnswered, QuestionStored
from shared.protocol.specialist import INTERRUPTIONS, LookedUp, LookUp
from shared.services.duels.ask import duel_to_ask
from shared.services.duels.report import DuelReport
from shared.specialists.evidence import numbered_after, split_odds, without_citations
from shared.specialists.notes import SpecialistInput
from shared.specialists.research import RESEARCHER
from shared.store import duel_questions, notes
from shared.store.database import Database
from shared.store.duel_questions import StoredQuestion

_SAME_FOR = timedelta(hours=1)
"""How long the same words count as a retry, and get the answer that was paid for."""
_MOST_RECALLED = 3


@dataclass(frozen=True)
class _Subject:
    report: DuelReport
    brief: Brief
    specialist_input: SpecialistInput


@dataclass(frozen=True)
class Questions:
    """Stores each step as it ends, so that a retry pays only for those that are left."""

    context: Context
    database: Database
    _locks: WeakValueDictionary[str, asyncio.Lock] = field(default_factory=WeakValueDictionary)

    async def answer(self, delivery: Delivery[AskAboutDuel]) -> QuestionStored:
        duel_id, text = delivery.message.duel_id, one_line(delivery.message.question)
        async with self._locks.setdefault(f"{duel_id} {text}", asyncio.Lock()):
            report = await duel_to_ask(self.database, duel_id)
            async with self.database.reading() as tx:
                duel = await existing(tx, report.duel_id)
                specialist_input = (await notes.of(tx, duel)).for_models()
                earlier = await duel_questions.about(tx, duel.duel_id)
            subject = _Subject(report, Brief.of(duel.market, duel.framing, now()), specialist_input)
            recent = (each for each in earlier if now() - each.asked_at < _SAME_FOR)
            asked = next((each for each in recent if each.text == text), None) or await self._saved(
                StoredQuestion(
                    id=f"ask-{new_id()}", duel_id=duel.duel_id, asked_at=now(), text=text
                )
            )
            if asked.answer is None:
                await self._finish(asked, subject)
            return QuestionStored(id=asked.id)

    async def _finish(self, asked: StoredQuestion, subject: _Subject) -> None:
        if asked.first is None:
            first = await self._ask_judge(asked, subject)
            asked = await self._saved(asked, first=first)
        assert asked.first
        said = asked.first
        if said.search_for and asked.found is None:
            result = await self._search(asked, said.search_for, subject)
            found = numbered_after(subject.report.evidence, result.evidence, None)
            problem = result.problem or ("" if found else "It found nothing new.")
            asked = await self._saved(asked, found=found, search_problem=problem)
        if asked.found:
            said = await self._ask_judge(asked, subject)
        await self._saved(asked, answer=said.answer)

    async def _ask_judge(self, asked: StoredQuestion, subject: _Subject) -> QuestionAnswer:
        found = asked.found or []
        evidence = [*subject.specialist_input.evidence, *split_odds(found)[0]]
        odds = split_odds([*subject.report.evidence, *found])[1]
        request = AnswerRequest(
            step=_step(asked, "second-answer" if found else "answer"),
            model=subject.report.models.judge,
            brief=subject.brief,
            specialist_input=subject.specialist_input.model_copy(update={"evidence": evidence}),
            duel=_conclusions(subject.report)
            | {"evidence_that_quotes_odds": [item.for_a_model() for item in odds]},
            question=asked.text,
            may_search=not found,
        )
        answered = await self.context.node.request(
            JUDGE, request, QuestionAnswered, timeout_s=self._timeout_s, thread=asked.id
        )
        return answered.said

    async def _search(self, asked: StoredQuestion, wanted: str, subject: _Subject) -> LookedUp:
        node = self.context.node
        if subject.report.market.venue == "example":
            return LookedUp(evidence=[], problem="The market is made up, so nothing was searched.")
        if RESEARCHER not in (await node.report()).connected:
            return LookedUp(evidence=[], problem="The researcher is not running.")
        model = subject.report.models.judge
        request = LookUp(
            step=_step(asked, "search"), model=model, brief=subject.brief, question=wanted
        )
        try:
            return await node.request(
                RESEARCHER, request, LookedUp, timeout_s=self._timeout_s, thread=asked.id
            )
        except MeshError as error:
            # A call that was never made is left for a retry.
            if error.code in INTERRUPTIONS:
                raise
            return LookedUp(evidence=[], problem=str(error))

    async def _saved(self, asked: StoredQuestion, **changes: object) -> StoredQuestion:
        asked = asked.model_copy(update=changes)
        async with self.database.writing() as tx:
            await duel_questions.save(tx, asked)
        return asked

    @property
    def _timeout_s(self) -> float:
        return self.context.settings.mesh_turn_timeout_s


def _step(asked: StoredQuestion, name: str) -> Step:
    return Step(duel_id=asked.id, attempt=1, name=name, is_duel=False)


def _conclusions(report: DuelReport) -> dict[str, Any]:
    """Return what the trader has been told, for a model to read."""
    reached = report.deliberation
    judge = reached.blind or report.verdict
    price = report.brief and report.brief.price
    return {
        "ended": in_utc(report.ended_at),
        "debate": [{"role": turn.role, "explanation": turn.reasoning} for turn in report.turns],
        "judge": judge and for_a_model(judge.model_dump(exclude_defaults=True)),
        "review": reached.review and for_a_model(reached.review.model_dump(exclude={"model"})),
        "price_then": price and price.in_words,
        "advice": report.advice and report.advice.sentence,
        "result": report.result and report.result.in_words,
        "earlier_questions": [
            {"question": each.question, "answer": without_citations(each.answer)}
            for each in report.questions[-_MOST_RECALLED:]
        ],
    }
