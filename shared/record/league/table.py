"""What the league reports."""

from typing import Literal

from pydantic import BaseModel

from shared.money import Amount, dollars
from shared.scoring.later_price import LaterPrice
from shared.scoring.paired import Gain

Worth = Literal["earns_its_cost", "does_not", "too_early"]


class CostPerDuel(BaseModel):
    usd: Amount
    unpriced_tokens: int

    @property
    def rank(self) -> tuple[object, ...]:
        return self.usd, self.unpriced_tokens

    def __str__(self) -> str:
        tokens = f"{self.unpriced_tokens:,} tokens" if self.unpriced_tokens else ""
        usd = dollars(round(self.usd, 2 if self.usd * 100 >= 1 else 4)) if self.usd else ""
        return " and ".join(filter(None, (usd, tokens))) or "$0"


class LeagueMember(BaseModel):
    forecaster: str
    name: str
    """The name to display. Pairs and steps give a member by its `forecaster`."""
    is_formula: bool
    is_outside: bool
    """Whether it is a person or a bot, whose forecasts cost the mesh nothing."""
    caveat: str | None
    """A warning, for a formula that scored worse than the price on past markets."""
    forecasts: int
    cost_alone: CostPerDuel
    """Its cost with the research that it reused, at what the first buyer paid."""
    paid: CostPerDuel
    against_price: Gain | None


class LeaguePair(BaseModel):
    """Two forecasters, on the markets that both forecast within an hour.

    Each cost is that of running alone.
    """

    dearer: str
    cheaper: str
    dearer_cost: CostPerDuel
    cheaper_cost: CostPerDuel
    gain: Gain
    """The dearer's gain over the cheaper."""
    worth: Worth
    sentence: str


class LeagueStep(BaseModel):
    """One forecaster's probability after a step of its duels, against the one before."""

    forecaster: str
    step: Literal["debate", "further_judges", "review"]
    cost: CostPerDuel
    gain: Gain
    worth: Worth
    sentence: str


class League(BaseModel):
    sentence: str
    """Which forecaster to pay for."""
    members: list[LeagueMember]
    """The cheapest first."""
    pairs: list[LeaguePair]
    steps: list[LeagueStep]
    later_prices: list[LaterPrice] = []
    """An early sign for each forecaster, long before its results can tell."""
