"""What a duel is about, and who speaks when."""

from collections.abc import Collection
from datetime import datetime
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict

from mesh.errors import MeshError
from mesh.text import one_line
from shared.clock import Moment
from shared.markets.market import BAD_MARKET, Market
from shared.money import Amount, Share

Role = Literal["bull", "bear"]
VERDICT_STEP = "verdict"
THE_FIELD = "any other outcome"


class Framing(BaseModel):
    """Which outcome each side backs. In a verdict, YES is the bull's and NO is the bear's."""

    model_config = ConfigDict(frozen=True)

    mode: Literal["binary", "champion", "head-to-head"]
    bull_index: int
    bull_outcome: str
    bear_outcome: str

    @property
    def is_head_to_head(self) -> bool:
        return self.mode == "head-to-head"

    def backed_by(self, role: Role) -> str:
        return self.bull_outcome if role == "bull" else self.bear_outcome

    def estimated_by(self, role: Role) -> str:
        """The outcome that this side's `probability` is about."""
        return self.backed_by(role) if self.is_head_to_head else self.bull_outcome

    def why_untradable(self, market: Market) -> str | None:
        """Only the outcomes that this duel could buy or sell matter."""
        rival = [] if self.mode == "champion" else [self.bear_outcome]
        return market.why_untradable(self.bull_outcome, *rival)

    def describe(self) -> str:
        sides = f"{self.bull_outcome} vs {self.bear_outcome}"
        if self.mode == "binary":
            return "mode: binary YES/NO" + ("" if sides.lower() == "yes vs no" else f" — {sides}")
        return f"mode: {'outcome head-to-head' if self.is_head_to_head else 'champion'} — {sides}"


class Choice(BaseModel):
    """The outcomes that a trader named, as typed."""

    bull: str | None = None
    bear: str | None = None
    champion: str | None = None

    def require_sensible(self) -> None:
        if bool(self.bull) != bool(self.bear):
            problem = (
                "A head-to-head needs both a bull and a bear outcome; "
                "to set one outcome against all the rest, name it as the champion."
            )
        elif self.bull and self.champion:
            problem = "Name either a champion, or a bull and a bear outcome, not both."
        elif self.bull and one_line(self.bull).casefold() == one_line(self.bear or "").casefold():
            problem = "The bull and the bear must back different outcomes."
        else:
            return
        raise MeshError(problem, BAD_MARKET)


def frame(market: Market, choice: Choice) -> Framing:
    """With many outcomes and none named, the favourite is the champion."""
    choice.require_sensible()
    bull, bear, champion = (
        market.index_of(name) if name else None
        for name in (choice.bull, choice.bear, choice.champion)
    )
    names = [outcome.name for outcome in market.outcomes]
    if market.is_binary:
        if bull or champion:
            raise MeshError(
                f"With two outcomes the bull backs {names[0]} and the bear {names[1]}; "
                "leave the outcomes unnamed.",
                BAD_MARKET,
            )
        return Framing(mode="binary", bull_index=0, bull_outcome=names[0], bear_outcome=names[1])
    if bull is not None and bear is not None:
        return Framing(
            mode="head-to-head", bull_index=bull, bull_outcome=names[bull], bear_outcome=names[bear]
        )
    if champion is None:
        champion = market.outcomes.index(market.favourite)
    return Framing(
        mode="champion", bull_index=champion, bull_outcome=names[champion], bear_outcome=THE_FIELD
    )


def role_of(round: int) -> Role:
    return "bear" if round % 2 else "bull"


def due_rounds(turns: int, stored: Collection[int]) -> list[int]:
    """The sides speak in pairs, and a pair waits for the whole of the one before."""
    missing = [round for round in range(turns) if round not in stored]
    return [round for round in missing if round // 2 == missing[0] // 2]


def is_final(round: int, turns: int) -> bool:
    return round + 2 >= turns


class Brief(BaseModel):
    """All that a model may know of a market. It has no price, because models copy prices."""

    question: str
    rules: str
    category: str | None
    outcomes: list[str]
    exhaustive: bool
    closes_at: Moment | None
    as_of: Moment
    framing: Framing

    @classmethod
    def of(cls, market: Market, framing: Framing, as_of: datetime) -> Self:
        is_ahead = market.closes_at is not None and market.closes_at >= as_of
        return cls(
            question=market.question,
            rules=market.rules,
            category=market.category,
            outcomes=[outcome.name for outcome in market.outcomes],
            exhaustive=market.exhaustive,
            closes_at=market.closes_at if is_ahead else None,
            as_of=as_of,
            framing=framing,
        )

    @property
    def days_left(self) -> float | None:
        if self.closes_at is None:
            return None
        return (self.closes_at - self.as_of).total_seconds() / 86_400


class Figures(BaseModel):
    """The market's numbers for one outcome. Only the baseline is given them."""

    price: Share | None
    spread: Share | None
    week_change: Amount | None
