"""The way from a debate to a final probability: the blind judges, their pool, and the review."""

from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import timedelta
from decimal import Decimal
from statistics import fmean
from typing import Self

from pydantic import BaseModel

from shared.clock import Moment
from shared.duel.log_odds_pool import pool_each
from shared.duel.model_answers import EventRuling, HeadToHeadRuling, Ruling, Takeaways, Winner
from shared.duel.terms import Framing
from shared.markets.market import Market
from shared.markets.other_prices import OtherPrice
from shared.markets.price_history import Point
from shared.money import Amount, Share

HISTORY = timedelta(days=30)
NO_REVIEW = "an unproven forecast gives a position only after a review, and this had none"
_AGES_H = (720, 336, 168, 72, 48, 24, 12, 6, 3, 1, 0)


class Opinion(Takeaways):
    """A verdict that was given without sight of the price."""

    winner: Winner
    confidence: float
    reasoning: str
    had_facts: bool | None
    """Whether it had the facts that decide the question. Null if it did not say."""
    probabilities: dict[str, float]
    """By outcome."""


class JudgeOpinion(Opinion):
    seat: int
    model: str

    @classmethod
    def of(cls, ruling: Ruling, framing: Framing, seat: int, model: str) -> Self:
        fields = ruling.model_dump() | {"probabilities": _chances_in(ruling, framing)}
        return cls(**fields, seat=seat, model=model)


class PastPrice(BaseModel):
    at: Moment
    price: Share


class ShownPrice(BaseModel):
    price: Share
    spread: Share | None
    week_change: Amount | None
    history: list[PastPrice]


class MarketView(BaseModel):
    """The market as the reviewer is shown it."""

    at: Moment
    prices: dict[str, ShownPrice]
    volume_usd: float | None
    liquidity_usd: float | None
    play_money: bool
    untradable_reason: str | None
    other_venues: list[OtherPrice] = []

    @classmethod
    def of(cls, market: Market, framing: Framing, histories: Mapping[str, list[Point]]) -> Self:
        prices = {
            name: ShownPrice(**dict(outcome), history=_thinned(histories.get(name, []), market))
            for name in framing.priced
            if (outcome := market.named(name)) and outcome.price is not None
        }
        return cls(
            **market.model_dump(include={"volume_usd", "liquidity_usd", "play_money"}),
            at=market.fetched_at,
            prices=prices,
            untradable_reason=framing.why_untradable(market),
        )


class Review(BaseModel):
    model: str
    reasoning: str
    probabilities: dict[str, float]


class Deliberation(BaseModel):
    """The judges' opinions, their pool and the review. Empty in a duel from release 0.1.0."""

    judges: list[JudgeOpinion] = []
    blind: Opinion | None = None
    """Once every judge is heard: the only one's opinion, or the pool of three."""
    shown: MarketView | None = None
    """The market as the reviewer was shown it, if there was a price to review against."""
    review: Review | None = None
    other_prices: list[OtherPrice] = []
    """Other venues' costs of each side, read once every judge had ruled."""

    @property
    def seats_heard(self) -> set[int]:
        return {each.seat for each in self.judges}

    @property
    def is_over(self) -> bool:
        return self.blind is not None and (self.shown is None or self.review is not None)

    def with_opinion(self, opinion: JudgeOpinion, seats: int, framing: Framing) -> Self:
        judges = sorted([*self.judges, opinion], key=lambda each: each.seat)
        blind = _pooled(judges, framing) if len(judges) == seats else None
        return self.model_copy(update={"judges": judges, "blind": blind})

    def ruling(self, framing: Framing) -> Ruling:
        """Return the judges' ruling, with the final probabilities."""
        assert self.blind
        chances = (self.review or self.blind).probabilities
        fields = dict(self.blind) | {
            "probabilities": chances,
            "probability": chances[framing.estimated_by("bull")],
            "bear_probability": chances.get(framing.bear_outcome),
        }
        return _ruling_shape(framing)(**fields)

    @property
    def doubt(self) -> str | None:
        """Why an unproven forecaster may give no position on this, whatever its numbers."""
        who = "the judge" if len(self.judges) == 1 else "most of the judges"
        if self.blind and self.blind.had_facts is None:
            return f"{who} did not claim to have the facts that decide the question"
        if self.blind and not self.blind.had_facts:
            return f"{who} lacked the facts that decide the question"
        if self.review is None:
            return NO_REVIEW
        return None


def _ruling_shape(framing: Framing) -> type[Ruling]:
    if framing.event:
        return EventRuling
    return HeadToHeadRuling if framing.is_head_to_head else Ruling


def _chances_in(ruling: Ruling, framing: Framing) -> dict[str, float]:
    if isinstance(ruling, HeadToHeadRuling):
        return dict(zip(framing.priced, (ruling.probability, ruling.bear_probability), strict=True))
    return ruling.chances(framing.bull_outcome)


def by_gap(chances: Mapping[str, float], market: Market) -> list[str]:
    """Return the outcomes that have a price, with the one rated furthest from it first."""
    gaps = {
        name: abs(Decimal(str(chance)) - outcome.price)
        for name, chance in chances.items()
        if (outcome := market.named(name)) and outcome.price is not None
    }
    return sorted(gaps, key=lambda name: -gaps[name])


def _pooled(judges: Sequence[JudgeOpinion], framing: Framing) -> Opinion:
    """Pool the judges: winner and facts by majority, and the nearest judge's reasoning."""
    if len(judges) == 1:
        return Opinion(**dict(judges[0]))
    chances = pool_each([each.probabilities for each in judges], framing)
    ((winner, votes),) = Counter(each.winner for each in judges).most_common(1)
    winner = winner if votes > len(judges) / 2 else "inconclusive"
    agreeing = [each for each in judges if each.winner == winner]
    speaker = min(
        agreeing or judges,
        key=lambda each: sum(abs(each.probabilities[name] - chances[name]) for name in chances),
    )
    lacking = [each for each in judges if not each.had_facts]
    missing = next(filter(None, (each.missing_facts for each in [*lacking, speaker])), "")
    return Opinion(
        **speaker.model_dump(include={*Takeaways.model_fields}) | {"missing_facts": missing},
        winner=winner,
        confidence=round(fmean(each.confidence for each in agreeing or judges), 6),
        reasoning=speaker.reasoning,
        had_facts=len(lacking) < len(judges) / 2,
        probabilities=chances,
    )


def _thinned(points: list[Point], market: Market) -> list[PastPrice]:
    """Thin a history to its first price and the last before each of a few past times."""
    times = (market.fetched_at - timedelta(hours=age) for age in _AGES_H)
    before = [point for at in times for point in [p for p in points if p[0] <= at][-1:]]
    return [PastPrice(at=at, price=price) for at, price in sorted({*points[:1], *before})]
