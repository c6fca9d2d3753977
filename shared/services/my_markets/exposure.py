"""What the trader wins or loses on each outcome of each event, across venues and sources."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from decimal import Decimal

from pydantic import BaseModel

from shared.markets.exposure import EventShape, Question, Stake, linked, payouts
from shared.money import Amount
from shared.services.my_markets.entries import MySide
from shared.store import holdings, matches
from shared.store.database import Transaction


class OutcomeExposure(BaseModel):
    outcome: str
    pays_usd: Amount
    gain_usd: Amount
    """What it pays, less what the shares are worth today."""
    profit_usd: Amount | None
    """What it pays, less what the shares cost. Null if any cost is unknown."""


class QuestionExposure(BaseModel):
    """The endings of one question, of which exactly one happens."""

    question: str
    outcomes: list[OutcomeExposure]


class EventExposure(BaseModel):
    event_id: str
    title: str
    market_ids: list[str]
    worth_usd: Amount
    at_risk_usd: Amount
    """How much of that worth is lost if each of its questions ends in the worst way."""
    questions: list[QuestionExposure]
    """More than one, if its markets are not known to decide each other."""


async def exposure(tx: Transaction, sides: Iterable[MySide]) -> list[EventExposure]:
    """Return each event in which real money is open, the largest risk first."""
    events = defaultdict[str, list[MySide]](list)
    for each in sides:
        if each.held and not (each.is_paid or each.market.play_money):
            events[each.event_id].append(each)
    sure = await matches.same_sides(tx, {e.market_id for each in events.values() for e in each})
    same = linked((ours, theirs) for ours, others in sure.items() for theirs in others)
    shapes = await holdings.event_shapes(tx)
    by_contract = {contract: shape for shape in shapes.values() for contract in shape.names}
    found = [_event(event_id, each, same, by_contract) for event_id, each in events.items()]
    return sorted(found, key=lambda each: -each.at_risk_usd)


def _event(
    event_id: str,
    sides: list[MySide],
    same: Mapping[tuple[str, str], list[tuple[str, str]]],
    shapes: Mapping[str, EventShape],
) -> EventExposure:
    held = {each.market_id: each for each in sides}
    placed = defaultdict[Question, list[tuple[MySide, Stake]]](list)
    for side in sides:
        own = side.market_id, side.outcome
        question, stake = _place(side, same.get(own, [own]), held, shapes)
        placed[question].append((side, stake))
    questions = [_question(question, stakes) for question, stakes in placed.items()]
    worst = sum(min(each.gain_usd for each in question.outcomes) for question in questions)
    shape = next((shapes[each] for each in held if each in shapes), None)
    return EventExposure(
        event_id=event_id,
        title=shape.title if shape and questions[1:] else questions[0].question,
        market_ids=[*held],
        worth_usd=sum((each.at_stake_usd for each in sides), Decimal(0)),
        at_risk_usd=max(-Decimal(worst), Decimal(0)),
        questions=questions,
    )


def _place(
    side: MySide,
    spellings: list[tuple[str, str]],
    held: Mapping[str, MySide],
    shapes: Mapping[str, EventShape],
) -> tuple[Question, Stake]:
    """Return a side as a stake on the question that all its `spellings` would choose.

    That is a held market that names its outcomes, or else an event of several contracts, or else
    the first held market.
    """
    own = [(held[ref].market, outcome) for ref, outcome in spellings if ref in held]
    with_names = [each for each in own if not each[0].named("Yes")]
    for ref, outcome in [] if with_names else spellings:
        if ref in shapes and (question := shapes[ref].question_of(ref)):
            return question, Stake(shapes[ref].names[ref], outcome == "Yes", side.shares)
    market, outcome = (with_names or own)[0]
    if not market.exclusive:
        either = Question(f"{market.question}: {outcome}", ("Yes", "No"), exhaustive=True)
        return either, Stake("Yes", side.backs, side.shares)
    names = dict.fromkeys([*(each.name for each in market.outcomes), outcome])
    question = Question(market.question, tuple(names), market.exhaustive, market_id=market.ref)
    return question, Stake(outcome, side.backs, side.shares)


def _question(question: Question, stakes: list[tuple[MySide, Stake]]) -> QuestionExposure:
    worth = sum(side.at_stake_usd for side, _ in stakes)
    costs = [each.cost for side, _ in stakes for each in side.held]
    cost = None if None in costs else sum(filter(None, costs))
    outcomes = [
        OutcomeExposure(
            outcome=name,
            pays_usd=pays,
            gain_usd=pays - worth,
            profit_usd=None if cost is None else pays - cost,
        )
        for name, pays in payouts(question, [stake for _, stake in stakes]).items()
    ]
    return QuestionExposure(question=question.title, outcomes=outcomes)
