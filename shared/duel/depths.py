"""The steps of a duel at each depth. The moderator, the cost estimate and the report read them."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Literal

from shared.config.settings import MAX_TURNS, DuelDepth


@dataclass(frozen=True)
class Conditions:
    """What decides whether a step applies to a duel."""

    has_model: bool = True
    is_example: bool = False


@dataclass(frozen=True)
class Cost:
    """What each request of a step is likely to use."""

    prompt: str | None = None
    """The file, in its agent's folder, of the prompt of its one model call."""
    searches: int = 0
    """Web searches. The calls that plan and sift them are counted with them."""
    needs_evidence: bool = False
    """Whether it calls no model unless an earlier step has searched."""
    reads_tokens: int = 0
    """Tokens read beyond its prompt, the market and what earlier steps added."""
    adds_tokens: int = 0
    """Tokens added to what every later step reads."""


@dataclass(frozen=True)
class DuelStep:
    name: str
    """Notes and costs are stored under it."""
    label: str
    cost: Cost = Cost()
    when: Callable[[Conditions], bool] = lambda duel: True


@dataclass(frozen=True, kw_only=True)
class NoteStep(DuelStep):
    """Asks one specialist for a note."""

    specialist: str
    is_required: bool = False
    """Without its note, a job's duel stops before the debate, and any other makes no bet."""
    allowance: int = 0
    """If it follows up its specialist's first note, the most searches and pages that it may use."""


@dataclass(frozen=True, kw_only=True)
class DebateStep(DuelStep):
    """Asks the bull and the bear for those of these rounds that the duel has, a pair at a time."""

    rounds: range


@dataclass(frozen=True, kw_only=True)
class VerdictStep(DuelStep):
    """Asks this many judges at once."""

    seats: int = 1


@dataclass(frozen=True, kw_only=True)
class ReviewStep(DuelStep):
    """Asks the reviewer, if the market has a price."""


OwnSpecialists = Literal["before_debate", "before_verdict"]
"""Stands for a step for each of the user's specialists that fires then."""


def has_model(duel: Conditions) -> bool:
    return duel.has_model


def is_real_market(duel: Conditions) -> bool:
    return not duel.is_example


_PROMPT = "system-prompt.md"
_SPEECH = Cost(_PROMPT, adds_tokens=350)

RESEARCH = NoteStep(
    "researcher",
    "Research",
    Cost(searches=3, adds_tokens=2500),
    is_real_market,
    specialist="researcher",
    is_required=True,
)
DATA = NoteStep("quant", "Data", when=is_real_market, specialist="quant")
CALENDAR = NoteStep("calendar", "Calendar", when=is_real_market, specialist="calendar")
OPENINGS = DebateStep("openings", "Openings", _SPEECH, rounds=range(2))
FOLLOW_UP = NoteStep(
    "second_search",
    "A follow-up on missing facts",
    Cost(searches=2, adds_tokens=600),
    lambda duel: has_model(duel) and is_real_market(duel),
    specialist="researcher",
    allowance=6,
)
LONG_FOLLOW_UP = replace(FOLLOW_UP, cost=Cost(searches=3, adds_tokens=900), allowance=12)
REBUTTALS = DebateStep("rebuttals", "Rebuttals", _SPEECH, rounds=range(2, MAX_TURNS))
FACT_CHECK = NoteStep(
    "factcheck",
    "A fact-check",
    Cost(_PROMPT, needs_evidence=True, adds_tokens=600),
    is_real_market,
    specialist="factcheck",
)
VERDICT = VerdictStep("verdict", "A verdict", _SPEECH)
THREE_VERDICTS = VerdictStep("verdict", "Three judges' verdicts", _SPEECH, has_model, seats=3)
BASELINE_VERDICT = replace(VERDICT, when=lambda duel: not duel.has_model)
REVIEW = ReviewStep(
    "review", "A check against the price", Cost("review-prompt.md", reads_tokens=700), has_model
)

DEPTHS: dict[DuelDepth, list[list[DuelStep | OwnSpecialists]]] = {
    "quick": [
        ["before_debate"],
        [OPENINGS],
        [REBUTTALS],
        ["before_verdict"],
        [VERDICT],
    ],
    "standard": [
        [RESEARCH, DATA, CALENDAR, "before_debate"],
        [OPENINGS, FOLLOW_UP],
        [REBUTTALS],
        ["before_verdict"],
        [VERDICT],
        [REVIEW],
    ],
    "deep": [
        [RESEARCH, DATA, CALENDAR, "before_debate"],
        [OPENINGS, LONG_FOLLOW_UP],
        [REBUTTALS],
        [FACT_CHECK, "before_verdict"],
        [THREE_VERDICTS, BASELINE_VERDICT],
        [REVIEW],
    ],
}
"""Each row is a stage. Its steps run side by side, once the stage above has ended."""


def steps_of(depth: DuelDepth) -> list[DuelStep]:
    """Return all that a depth declares, in order, whether or not each applies to a given duel."""
    return [step for stage in DEPTHS[depth] for step in stage if isinstance(step, DuelStep)]


def judges_at(depth: DuelDepth) -> int:
    return max(step.seats for step in steps_of(depth) if isinstance(step, VerdictStep))


def asks_specialists(depth: DuelDepth) -> bool:
    """Return whether a depth needs any of the built-in specialists."""
    return any(isinstance(step, NoteStep) for step in steps_of(depth))
