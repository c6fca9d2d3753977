"""The messages that ask for a duel's due tasks, made from what is stored and from nothing else.

So the store is the moderator's outbox. After a crash it derives the same requests, with the same
ids, and the router drops any that it has already seen.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Self

from mesh.envelope import derived_id
from mesh.message import Message
from shared.duel.depths import DebateStep, NoteStep, VerdictStep
from shared.duel.lineup import BASELINE_LINEUP
from shared.duel.terms import Brief, Figures, Role, role_of
from shared.llm.usage import Step
from shared.protocol.duel import DuelTranscript, Remark, ReviewRequest, TurnRequest
from shared.protocol.specialist import NoteRequest
from shared.services.duels.plan import Plan, Task
from shared.specialists.assignment import SpokenTurn
from shared.specialists.evidence import held_by, split_odds
from shared.specialists.notes import NoteRecord, Notes
from shared.store import duels, notes
from shared.store.database import Transaction
from shared.store.duels import Duel, TurnRecord


@dataclass(frozen=True)
class Request:
    id: str
    recipient: str
    message: Message
    within_s: float


@dataclass(frozen=True)
class DuelState:
    duel: Duel
    turns: list[TurnRecord]
    notes: Notes

    @classmethod
    async def read(cls, tx: Transaction, duel: Duel) -> Self:
        return cls(duel, await duels.turns_of(tx, duel.duel_id), await notes.of(tx, duel))

    @cached_property
    def plan(self) -> Plan:
        return Plan.of(self.duel, self.turns, self.notes.records)

    def request_id(self, task: Task) -> str:
        return derived_id(self.duel.duel_id, self.duel.attempt, task.name)

    def limit_s(self, task: Task) -> float:
        """Return how long a task may take, apart from the limit on a whole stage."""
        note = self.plan.note_of(task.step) if isinstance(task.step, NoteStep) else None
        return note.timeout_s if note else math.inf

    async def requests(self, tx: Transaction) -> list[Request]:
        return [
            Request(self.request_id(t), t.agent, await self._message(tx, t), self.limit_s(t))
            for t in self.plan.due
        ]

    async def _message(self, tx: Transaction, task: Task) -> Message:
        duel = self.duel
        step = Step(duel_id=duel.duel_id, attempt=duel.attempt, name=task.name)
        brief = Brief.of(duel.market, duel.framing, duel.as_of)
        specialist_input = self.notes.for_models()
        common = {"step": step, "model": task.model, "brief": brief}
        spoken = [SpokenTurn.model_validate(turn, from_attributes=True) for turn in self.turns]
        if isinstance(task.step, NoteStep):
            note = self.plan.note_of(task.step)
            if task.step.allowance:
                # It runs beside the openings, and must not depend on which of them have ended.
                first = self._whole_note(task.agent)
                return NoteRequest(**common, first_note=first, allowance=task.step.allowance)
            return NoteRequest(
                **common,
                is_replay=duel.mode == "backtest",
                may_be_incomplete=not self.must_finish(task),
                market=duel.market if note and note.sees_prices else None,
                market_link=duel.market.url,
                evidence=specialist_input.evidence if spoken else [],
                turns=spoken,
            )
        common |= {"market_id": duel.market_id, "specialist_input": specialist_input}
        if isinstance(task.step, DebateStep):
            role = role_of(task.number)
            history = [_remark(turn, role) for turn in self.turns if turn.round // 2 < task.wave]
            specialist_input.evidence = held_by(
                role, specialist_input.evidence, (each.message for each in history)
            )
            return TurnRequest(
                **common,
                round=task.number,
                turns=duel.turns,
                history=history,
                figures=_figures(duel),
            )
        if isinstance(task.step, VerdictStep):
            return DuelTranscript(
                **common,
                seat=task.number,
                turns=duel.turns,
                sealed_turns=await duels.sealed_turns(tx, duel.duel_id),
                figures=_figures(duel),
            )
        reached = duel.deliberation
        assert reached.blind
        assert reached.shown
        return ReviewRequest(
            **common,
            turns=spoken,
            judges=reached.judges,
            blind_probabilities=reached.blind.probabilities,
            shown=reached.shown,
            odds=split_odds(self.notes.evidence)[1],
        )

    def _whole_note(self, step: str) -> NoteRecord | None:
        return next((n for n in self.notes.records if n.step == step and not n.shortfall), None)

    def must_finish(self, task: Task) -> bool:
        """Return whether the duel stops, rather than go on without this task's answer."""
        if isinstance(task.step, NoteStep):
            has_model = self.plan.conditions.has_model
            return task.step.is_required and self.duel.is_unattended and has_model
        return True


def _remark(turn: TurnRecord, reader: Role) -> Remark:
    is_own = turn.role == reader
    return Remark(
        round=turn.round,
        role=turn.role,
        message=turn.message_to_peer,
        own_reasoning=turn.reasoning if is_own else None,
        own_probability=turn.probability if is_own else None,
    )


def _figures(duel: Duel) -> dict[str, Figures] | None:
    if duel.models != BASELINE_LINEUP:
        return None
    return {
        outcome.name: Figures(
            price=outcome.price, spread=outcome.spread, week_change=outcome.week_change
        )
        for outcome in duel.market.outcomes
        if outcome.name in duel.framing.priced
    }
