"""One duel's steps: those of its depth that apply to it, and how far each has got."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

from pydantic import BaseModel

from shared.config.settings import DuelDepth
from shared.duel.deliberation import Deliberation
from shared.duel.depths import (
    DEPTHS,
    Conditions,
    DebateStep,
    DuelStep,
    NoteStep,
    OwnSpecialists,
    ReviewStep,
    VerdictStep,
    steps_of,
)
from shared.duel.lineup import BASELINE_LINEUP, JUDGE_ROLES, Lineup, agent_for
from shared.duel.terms import REVIEW_STEP, VERDICT_STEPS, role_of
from shared.names import JUDGE
from shared.protocol.specialist import NOTE_STEP
from shared.specialists.declaration import Declaration, built_in
from shared.specialists.notes import NoteRecord, NoteStage
from shared.store.duels import Duel, TurnRecord


class StepReport(BaseModel):
    name: str
    """The step's name, which a specialist's note has as its `step`."""
    label: str
    stage: int
    """Steps of one stage run side by side, after all those of the stages before."""
    status: Literal["not_reached", "due", "done", "skipped"]
    waiting_for: list[str]
    """The roles that have been asked and have not answered."""
    rounds: list[int]
    """The rounds of the turns that it holds."""


@dataclass(frozen=True)
class Task:
    """One request that a step makes."""

    step: DuelStep
    name: str
    """The name that its model calls are booked under."""
    agent: str
    role: str
    """The recipient's role, for display."""
    model: str
    number: int = 0
    """A turn's round, or a judge's seat."""

    @property
    def wave(self) -> int:
        """Its place within its step: each pair of turns waits for the pair before."""
        return self.number // 2 if isinstance(self.step, DebateStep) else 0


@dataclass(frozen=True)
class Plan:
    depth: DuelDepth
    lineup: Lineup
    turns: int
    conditions: Conditions
    notes: Sequence[NoteRecord]
    spoken: Sequence[TurnRecord] = ()
    deliberation: Deliberation | None = None
    is_done: bool = False

    @classmethod
    def of(cls, duel: Duel, spoken: Sequence[TurnRecord], notes: Sequence[NoteRecord]) -> Self:
        """Return the plan of a stored duel."""
        terms = (duel.depth, duel.models, duel.turns, _conditions(duel.models, duel.market.venue))
        return cls(*terms, notes, spoken, duel.deliberation, duel.status == "done")

    @classmethod
    def new(
        cls,
        depth: DuelDepth,
        lineup: Lineup,
        turns: int,
        venue: str | None,
        specialists: Mapping[str, Declaration],
    ) -> Self:
        """Return the plan of a duel yet to begin, with a note due from each specialist asked."""
        conditions = _conditions(lineup, venue)
        able = {
            n: each for n, each in specialists.items() if each.in_replays or venue != "backtest"
        }
        notes = [
            able[step.specialist].note(step.specialist, step, fires)
            for step, fires in _note_steps(depth)
            if step.specialist in able and step.when(conditions)
        ]
        notes += [each.note(name) for name, each in able.items() if name not in built_in()]
        return cls(depth, lineup, turns, conditions, notes)

    @cached_property
    def stages(self) -> list[list[DuelStep]]:
        found = ([step for each in row for step in self._steps(each)] for row in DEPTHS[self.depth])
        return [stage for stage in found if stage]

    @property
    def steps(self) -> list[DuelStep]:
        return [step for stage in self.stages for step in stage]

    @property
    def has_review(self) -> bool:
        return any(isinstance(step, ReviewStep) for step in self.steps)

    def tasks(self, step: DuelStep) -> list[Task]:
        judge = self.lineup.judge
        match step:
            case NoteStep(specialist=name):
                return [Task(step, NOTE_STEP + step.name, name, name, judge)]
            case DebateStep():
                roles = {round: role_of(round) for round in step.rounds if round < self.turns}
                return [
                    Task(step, str(round), role, role, self.lineup.by_role[role], round)
                    for round, role in roles.items()
                ]
            case VerdictStep():
                seats = zip(
                    VERDICT_STEPS, JUDGE_ROLES, self.lineup.judges(self.depth), strict=False
                )
                return [
                    Task(step, name, agent_for(role), role.replace("_", " "), model, seat)
                    for seat, (name, role, model) in enumerate(seats, 1)
                ]
            case _:
                return [Task(step, REVIEW_STEP, JUDGE, "reviewer", judge)]

    @cached_property
    def due(self) -> list[Task]:
        """The requests that the duel is waiting for."""
        for stage in self.stages:
            lefts = [self._left(step) for step in stage]
            if due := [task for left in lefts for task in left if task.wave == left[0].wave]:
                return due
        return []

    def note_of(self, step: DuelStep) -> NoteRecord | None:
        return next((note for note in self.notes if note.step == step.name), None)

    @property
    def lacking(self) -> NoteRecord | None:
        """A required step's note that was skipped or is incomplete. The baseline needs none."""
        required = (step for step in self.steps if isinstance(step, NoteStep) and step.is_required)
        found = (note for note in map(self.note_of, required) if note and note.shortfall)
        return next(found, None) if self.conditions.has_model else None

    def report(self) -> list[StepReport]:
        return [
            StepReport(
                name=step.name,
                label=step.label,
                stage=number,
                status=self._status(step),
                waiting_for=[task.role for task in self.due if task.step is step],
                rounds=[task.number for task in self.tasks(step) if isinstance(step, DebateStep)],
            )
            for number, stage in enumerate(self.stages)
            for step in stage
        ]

    def _steps(self, declared: DuelStep | OwnSpecialists) -> list[DuelStep]:
        """Return the steps for one declaration. A duel keeps the notes that it began with."""
        if isinstance(declared, NoteStep):
            return [declared] if self.note_of(declared) else []
        if isinstance(declared, DuelStep):
            return [declared] if declared.when(self.conditions) and self.tasks(declared) else []
        named = {step.name for step in steps_of(self.depth) if isinstance(step, NoteStep)}
        return [
            NoteStep(note.step, note.title, specialist=note.specialist)
            for note in self.notes
            if not (note.is_given or note.step in named)
            and (note.fires == "before_debate") == (declared == "before_debate")
        ]

    @cached_property
    def _answered(self) -> set[str]:
        reached = self.deliberation or Deliberation()
        return {
            *(NOTE_STEP + note.step for note in self.notes if note.status != "due"),
            *(str(turn.round) for turn in self.spoken),
            *(VERDICT_STEPS[seat - 1] for seat in reached.seats_heard),
            *[REVIEW_STEP] * reached.is_over,
        }

    def _left(self, step: DuelStep) -> list[Task]:
        return [] if self.is_done else [t for t in self.tasks(step) if t.name not in self._answered]

    def _status(self, step: DuelStep) -> Literal["not_reached", "due", "done", "skipped"]:
        if self._left(step):
            return "due" if any(task.step is step for task in self.due) else "not_reached"
        if isinstance(step, ReviewStep):
            return "done" if self.deliberation and self.deliberation.review else "skipped"
        note = self.note_of(step) if isinstance(step, NoteStep) else None
        return "skipped" if note and note.status == "skipped" else "done"


def _conditions(lineup: Lineup, venue: str | None) -> Conditions:
    return Conditions(has_model=lineup != BASELINE_LINEUP, is_example=venue == "example")


def _note_steps(depth: DuelDepth) -> Iterator[tuple[NoteStep, NoteStage]]:
    """Yield each note that a depth declares, with the point from which its evidence is read."""
    stages = DEPTHS[depth]
    debates = [n for n, row in enumerate(stages) if any(isinstance(s, DebateStep) for s in row)]
    for number, stage in enumerate(stages):
        later: NoteStage = "after_openings" if number < debates[-1] else "before_verdict"
        for step in stage:
            if isinstance(step, NoteStep):
                yield step, "before_debate" if number < debates[0] else later
