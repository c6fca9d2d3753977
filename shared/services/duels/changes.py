"""What has changed since the last duel on the same question."""

from pydantic import BaseModel

from shared.clock import Moment
from shared.duel.advice import VerdictAnswer
from shared.duel.assessment import Assessment, Recommendation
from shared.duel.forecaster import display_name
from shared.markets.costs import complement
from shared.money import Share
from shared.specialists.evidence import Evidence
from shared.store import duels, notes
from shared.store.database import Transaction


class SinceLastDuel(BaseModel):
    """The previous duel's figures. `probability` and `price` are of this duel's YES outcome."""

    duel_id: str
    at: Moment
    forecaster: str
    forecaster_name: str
    probability: float | None
    price: Share | None
    side_probability: float | None
    side_price: Share | None
    """The same two, of the outcome that this duel's answer is about."""
    recommended_position: Recommendation
    position_on: str
    """Its YES outcome, which in a whole event may be another contract."""
    advice: VerdictAnswer
    new_evidence: list[int]
    """The numbers of the items that it did not have."""


async def since(
    tx: Transaction, last_id: str, now: Assessment, evidence: list[Evidence]
) -> SinceLastDuel | None:
    last, (_, then) = await duels.get(tx, last_id), await duels.verdict_of(tx, last_id)
    if not (last and then):
        return None
    final = last.deliberation.review or last.deliberation.blind
    chances = final.probabilities if final else {then.yes.outcome: float(then.yes.probability)}
    market, answer = await duels.quote_of(tx, last_id) or last.market, VerdictAnswer.of(now)
    quoted, side = market.named(now.yes.outcome), market.named(answer.side.outcome)
    price = quoted.price if quoted else None
    known = {(e.url, e.title, e.text) for e in (await notes.of(tx, last)).evidence}
    return SinceLastDuel(
        duel_id=last_id,
        at=last.started_at,
        forecaster=last.forecaster.id,
        forecaster_name=display_name(last.forecaster.id),
        probability=chances.get(now.yes.outcome),
        price=price,
        side_probability=answer.chance_in(chances, now.yes.outcome),
        side_price=side.price if side else complement(price),
        recommended_position=then.recommended_position,
        position_on=then.yes.outcome,
        advice=VerdictAnswer.of(then),
        new_evidence=[
            e.number for e in evidence if e.number and (e.url, e.title, e.text) not in known
        ],
    )
