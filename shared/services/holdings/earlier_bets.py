"""The paper bets that a duel found in the books, and what its forecast says of them."""

from pydantic import BaseModel

from shared.duel.assessment import Assessment
from shared.markets.positions import contracts_of, side_name
from shared.money import Share
from shared.services.holdings.report import judged_by
from shared.store import paper_bets
from shared.store.database import Transaction
from shared.store.duels import Duel


class EarlierBet(BaseModel):
    position: paper_bets.Position
    """The bet's position as it stands."""
    probability: Share | None
    price: Share | None
    """Both are of the bet's side, at this duel's verdict. Null if it priced only others."""
    has_turned: bool
    """The forecast is now under the price of the side that was bought."""
    sentence: str


async def earlier_bets(tx: Transaction, duel: Duel, assessment: Assessment) -> list[EarlierBet]:
    if duel.mode != "live" or duel.ended_at is None:
        return []
    judged, bets = judged_by(duel, assessment), []
    for held in await paper_bets.standing_at(
        tx, duel.duel_id, duel.ended_at, contracts_of(duel.market)
    ):
        probability, price = judged.on(held) or (None, None)
        has_turned = probability is not None and price is not None and probability < price
        view = "This duel did not price it."
        if probability is not None:
            stance = "has turned against it" if has_turned else "is not against it"
            quoted = "" if price is None else f", and the price {price:.1%}"
            view = f"The forecast {stance}: it is {probability:.1%}{quoted}."
        sentence = (
            f"The {held.book} book bet ${held.cost:.2f} on {side_name(held.outcome, held.backs)} "
            f"on {held.opened_at[:10]}. {view} {_fate(held, duel.duel_id)}"
        )
        bets.append(
            EarlierBet(
                position=held,
                probability=probability,
                price=price,
                has_turned=has_turned,
                sentence=sentence,
            )
        )
    return bets


def _fate(held: paper_bets.Position, duel_id: str) -> str:
    worth = f"${held.worth:.2f}"
    if held.status == "open":
        return f"It is still open, and worth {worth}."
    if held.status == "sold":
        return f"{'This' if held.sold_by == duel_id else 'A later'} duel sold it for {worth}."
    return f"It has ended, and paid {worth}."
