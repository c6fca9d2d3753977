"""What a duel needs next, worked out from what is stored and from nothing else.

So the store is the moderator's outbox. After a crash it derives the same requests, with the same
ids, and the router drops any that it has already seen.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from mesh.envelope import derived_id
from shared.duel.lineup import BASELINE_LINEUP, JUDGE_ROLES
from shared.duel.terms import REVIEW_STEP, VERDICT_STEPS, Brief, Figures, Role, due_rounds, role_of
from shared.llm.usage import Step
from shared.names import JUDGE
from shared.protocol.duel import DuelTranscript, Remark, ReviewRequest, TurnRequest
from shared.protocol.specialist import NOTE_STEP, NoteRequest
from shared.specialists.assignment import SpokenTurn
from shared.specialists.evidence import held_by, split_odds
from shared.specialists.notes import NoteRecord, Notes
from shared.store.duels import Duel, TurnRecord


@dataclass(frozen=True)
class Request:
    recipient: str
    message: TurnRequest | DuelTranscript | ReviewRequest | NoteRequest
    within_s: float = math.inf

    @property
    def id(self) -> str:
        step = self.message.step
        return derived_id(step.duel_id, step.attempt, step.name)

    @property
    def role(self) -> str:
        """As a person is told it."""
        if isinstance(self.message, DuelTranscript):
            return JUDGE_ROLES[self.message.seat - 1].replace("_", " ")
        return "reviewer" if isinstance(self.message, ReviewRequest) else self.recipient


def due_requests(
    duel: Duel, stored: Sequence[TurnRecord], sealed_turns: list[bytes], notes: Notes
) -> list[Request]:
    brief = Brief.of(duel.market, duel.framing, duel.as_of)
    rounds = due_rounds(duel.turns, {turn.round for turn in stored})
    if due := notes.due_after(len(stored), duel.turns):
        return [_note_request(duel, brief, each, stored, notes) for each in due]
    if rounds:
        return [
            Request(role_of(round), _turn_request(duel, brief, round, stored, notes))
            for round in rounds
        ]
    if duel.deliberation.blind:
        return _review_requests(duel, brief, stored, notes)
    transcripts = [
        DuelTranscript(
            step=_step(duel, VERDICT_STEPS[seat - 1]),
            seat=seat,
            model=model,
            market_id=duel.market_id,
            brief=brief,
            turns=duel.turns,
            sealed_turns=sealed_turns,
            figures=_figures(duel),
            backing=notes.backing(),
        )
        for seat, model in enumerate(duel.judges, 1)
        if seat not in duel.deliberation.seats_heard
    ]
    return [Request(JUDGE, transcript) for transcript in transcripts]


def _review_requests(
    duel: Duel, brief: Brief, stored: Sequence[TurnRecord], notes: Notes
) -> list[Request]:
    reached = duel.deliberation
    if reached.review or not (reached.blind and reached.shown):
        return []
    request = ReviewRequest(
        step=_step(duel, REVIEW_STEP),
        model=duel.models.judge,
        market_id=duel.market_id,
        brief=brief,
        backing=notes.backing(),
        turns=_spoken(stored),
        judges=reached.judges,
        blind_probabilities=reached.blind.probabilities,
        shown=reached.shown,
        odds=split_odds(notes.evidence)[1],
    )
    return [Request(JUDGE, request)]


def _turn_request(
    duel: Duel, brief: Brief, round: int, stored: Sequence[TurnRecord], notes: Notes
) -> TurnRequest:
    role, backing = role_of(round), notes.backing()
    history = [_remark(turn, role) for turn in stored if turn.round // 2 < round // 2]
    backing.evidence = held_by(role, backing.evidence, (remark.message for remark in history))
    return TurnRequest(
        step=_step(duel, str(round)),
        model=getattr(duel.models, role),
        market_id=duel.market_id,
        brief=brief,
        round=round,
        turns=duel.turns,
        history=history,
        backing=backing,
        figures=_figures(duel),
    )


def _note_request(
    duel: Duel, brief: Brief, note: NoteRecord, stored: Sequence[TurnRecord], notes: Notes
) -> Request:
    request = NoteRequest(
        step=_step(duel, NOTE_STEP + note.key),
        model=duel.models.judge,
        brief=brief,
        is_replay=duel.mode == "backtest",
        market=duel.market if note.sees_prices else None,
        evidence=notes.backing().evidence if stored else [],
        turns=_spoken(stored),
    )
    return Request(note.specialist, request, note.timeout_s)


def _spoken(stored: Sequence[TurnRecord]) -> list[SpokenTurn]:
    return [SpokenTurn.model_validate(turn, from_attributes=True) for turn in stored]


def _remark(turn: TurnRecord, reader: Role) -> Remark:
    is_own = turn.role == reader
    return Remark(
        round=turn.round,
        role=turn.role,
        message=turn.message_to_peer,
        own_reasoning=turn.reasoning if is_own else None,
        own_probability=turn.probability if is_own else None,
    )


def _step(duel: Duel, name: str) -> Step:
    return Step(duel_id=duel.duel_id, attempt=duel.attempt, name=name)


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
