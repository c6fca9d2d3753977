"""What a specialist is told when its note is asked for."""

from pydantic import BaseModel

from shared.duel.terms import Brief, Role
from shared.llm.usage import Step
from shared.markets.market import Market
from shared.specialists.evidence import Evidence
from shared.specialists.notes import NoteRecord


class SpokenTurn(BaseModel):
    round: int
    role: Role
    reasoning: str
    message_to_peer: str


class Assignment(BaseModel):
    step: Step
    model: str
    """The judge's, or `baseline`."""
    brief: Brief
    is_replay: bool = False
    may_be_incomplete: bool = True
    """False if the duel would rather stop than take a note that is `incomplete`."""
    market: Market | None = None
    """With its prices, for a specialist that has declared `sees_prices`."""
    evidence: list[Evidence] = []
    turns: list[SpokenTurn] = []
    """These two hold the debate so far."""
    market_link: str | None = None
    """The market's page at its venue, by which a counter is found. It is never fetched."""
    first_note: NoteRecord | None = None
    allowance: int = 0
    """For a follow-up, the specialist's first note if it is whole, and the searches allowed."""
    question: str = ""
    """The one thing to look up, if this is no duel's note."""
