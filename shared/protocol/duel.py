"""Starting a duel, and the requests and answers that make one up."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field

from mesh.envelope import Token
from mesh.message import Message
from shared.clock import Moment
from shared.duel.deliberation import JudgeOpinion, MarketView
from shared.duel.lineup import JUDGE_ROLES, Lineup
from shared.duel.model_answers import Argument, EventRuling, HeadToHeadRuling, Probability, Ruling
from shared.duel.options import DuelSetup
from shared.duel.terms import Asked, Brief, Choice, Figures, Role
from shared.llm.usage import Step
from shared.markets.market import Market
from shared.names import BEAR, BULL, JUDGE, MANAGER, MODERATOR, OPERATOR, SCHEDULER
from shared.specialists.assignment import SpokenTurn
from shared.specialists.evidence import Evidence
from shared.specialists.notes import SpecialistInput
from shared.specialists.traders_note import MAX_NOTE_CHARS

# Why a duel was not started.
DUEL_EXISTS = "duel_exists"
TOO_MANY_DUELS = "too_many_duels"
# Why one stopped. When an agent fails, the duel takes that failure's code instead.
CANCELLED = "cancelled"
INTERRUPTED = "interrupted"
MARKET_CLOSED = "market_closed"
NO_RESEARCH = "no_research"
TIMED_OUT = "timed_out"

_MAY_RUN_DUELS = frozenset({OPERATOR, MANAGER, SCHEDULER})
_Seat = Annotated[int, Field(ge=1, le=len(JUDGE_ROLES))]


class StartDuel(Message, DuelSetup):
    """A request to start a duel.

    `shared.services.duels.order.start_request` makes and checks it.
    """

    senders = _MAY_RUN_DUELS
    type: Literal["start_duel"] = "start_duel"
    duel_id: Token
    market: Market
    choice: Choice = Choice()
    mine: float | None = Field(None, ge=0, le=1)
    """The trader's own chance of the bull's outcome. No model sees it."""
    note: str | None = Field(None, max_length=MAX_NOTE_CHARS)
    """What the trader knows."""
    scan_id: Token | None = None
    research_from: list[Token] = Field([], max_length=20)
    """Duels whose research it may begin with, if one has just looked for the same thing."""


class ResumeDuel(Message):
    senders = _MAY_RUN_DUELS
    type: Literal["resume_duel"] = "resume_duel"
    duel_id: Token
    models: Lineup | None = None
    scan_id: Token | None = None
    """The scan that takes it over, with what it has cost."""


class CancelDuel(Message):
    senders = _MAY_RUN_DUELS
    type: Literal["cancel_duel"] = "cancel_duel"
    duel_id: Token


class Remark(BaseModel):
    """An earlier turn. Of its opponent's, a debater gets the message and nothing else."""

    round: int
    role: Role
    message: str
    own_reasoning: str | None = None
    own_probability: float | None = None


class TurnRequest(Message):
    senders = frozenset({MODERATOR})
    type: Literal["turn_request"] = "turn_request"
    step: Step
    model: str
    market_id: str
    brief: Brief
    round: int
    turns: int
    history: list[Remark]
    figures: dict[str, Figures] | None = None
    specialist_input: SpecialistInput = SpecialistInput()


class Turn(Message):
    senders = frozenset({BULL, BEAR})
    type: Literal["turn"] = "turn"
    duel_id: Token
    market_id: str
    round: int = Field(ge=0)
    role: Role
    asked: Asked | None = None
    """The question that was asked. Only an opening has it, since only that is recorded."""
    argument: Argument
    model: str
    prompt_sha256: str | None
    produced_at: Moment


class DuelTranscript(Message):
    """A request for a verdict. Each turn is as its debater signed it, so none can be altered."""

    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")

    senders = frozenset({MODERATOR})
    type: Literal["duel_transcript"] = "duel_transcript"
    step: Step
    model: str
    market_id: str
    brief: Brief
    turns: int
    sealed_turns: list[bytes]
    seat: _Seat = 1
    """Which of a deep duel's judges is asked. None of them hears another."""
    of_duel: Token | None = None
    """In a re-judging, the duel that the turns were signed for."""
    example_turns: list[Turn] = []
    """The unsigned turns of a bundled example. They are accepted only in a re-judging."""
    prompt: str | None = None
    figures: dict[str, Figures] | None = None
    specialist_input: SpecialistInput = SpecialistInput()


class DuelVerdict(Message):
    senders = frozenset({JUDGE})
    type: Literal["duel_verdict"] = "duel_verdict"
    duel_id: Token
    market_id: str
    asked: Asked | None = None
    """The question that was asked. None in a verdict that was stored by release 0.1.0."""
    seat: _Seat = 1
    ruling: EventRuling | HeadToHeadRuling | Ruling
    model: str
    prompt_sha256: str | None
    produced_at: Moment


class ReviewRequest(Message):
    """A request to review a verdict. It is the only request to a model that holds a price."""

    senders = frozenset({MODERATOR})
    type: Literal["review_request"] = "review_request"
    step: Step
    model: str
    market_id: str
    brief: Brief
    specialist_input: SpecialistInput
    turns: list[SpokenTurn]
    judges: list[JudgeOpinion]
    blind_probabilities: dict[str, float]
    shown: MarketView
    odds: list[Evidence]


class DuelReview(Message):
    senders = frozenset({JUDGE})
    type: Literal["duel_review"] = "duel_review"
    duel_id: Token
    market_id: str
    asked: Asked
    reasoning: str
    chances: dict[str, Probability]
    """The probability of each outcome."""
    model: str
    prompt_sha256: str
    produced_at: Moment


class Rejudge(Message):
    senders = frozenset({OPERATOR, SCHEDULER})
    type: Literal["rejudge"] = "rejudge"
    id: Token | None = None
    """An idempotency key: a repeat gives the same ruling, and is not paid for again."""
    duel_id: Token
    is_example: bool = False
    model: str
    prompt: str | None = Field(None, min_length=1, max_length=100_000)


class Rejudged(Message):
    senders = frozenset({MODERATOR})
    type: Literal["rejudged"] = "rejudged"
    id: Token
    ruling: EventRuling | HeadToHeadRuling | Ruling


class Waiting(Message):
    """Why a step is taking longer than usual, for whoever is watching."""

    senders = "anyone"
    type: Literal["waiting"] = "waiting"
    step: Step
    note: str = Field(max_length=1000)


MESSAGES = (
    StartDuel,
    ResumeDuel,
    CancelDuel,
    TurnRequest,
    Turn,
    DuelTranscript,
    DuelVerdict,
    ReviewRequest,
    DuelReview,
    Rejudge,
    Rejudged,
    Waiting,
)
