"""Which of an event's outcomes one duel prices, and making their probabilities fit together."""

from collections.abc import Collection, Mapping, Sequence
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict

from shared.markets.market import Market
from shared.markets.scales import Scale, bucket_scale, ladder_scale

MOST_PRICED = 12
"""The most outcomes that a duel prices, which bounds its prompts and answers."""
THE_FIELD = "any other outcome"
_PARTS = 1_000_000


class WholeEvent(BaseModel):
    model_config = ConfigDict(frozen=True)

    kind: Literal["exclusive", "ladder", "separate"]
    """At most one happens; or some are in a certain order; or nothing is known to tie them."""
    outcomes: list[str]
    """Those that get a probability."""
    debated: str
    """The one that the debaters' probabilities, and the trader's own, are for."""
    ladders: list[list[str]] = []
    """Each from its likeliest rung to its least likely."""
    leaves_room: bool = False
    """Whether they exclude each other, and yet none of them may happen."""
    unpriced: int = 0
    """How many more outcomes are open."""
    scales: list[Scale] = []
    """The buckets, or each ladder, that code can price from the quantiles of one number."""

    @classmethod
    def of(cls, market: Market, among: Collection[str] = ()) -> Self:
        """Choose the outcomes to price. `among` limits them, unless they must add up to 1."""
        live = market.open_by_interest
        wanted = [each for each in live if each.contract in among and not market.exclusive] or live
        chosen = {each.name for each in wanted[:MOST_PRICED]}
        rungs = ([name for name in ladder if name in chosen] for ladder in market.ladders)
        ladders = [ladder for ladder in rungs if len(ladder) > 1]
        # Never in order of price, which the models could read off.
        listed = [name for ladder in ladders for name in ladder]
        listed += [each.name for each in market.outcomes if each.name in chosen - {*listed}]
        unpriced = len(live) - len(chosen)
        return cls(
            kind="exclusive" if market.exclusive else "ladder" if ladders else "separate",
            outcomes=listed,
            debated=wanted[0].name,
            ladders=ladders,
            leaves_room=market.exclusive and (unpriced > 0 or not market.lists_every_outcome),
            unpriced=unpriced,
            scales=_scales(market, listed, ladders),
        )

    @property
    def asked_for(self) -> list[str]:
        """The outcomes that a model prices, and any rest, so that a slip in its sum shows."""
        has_rest = self.leaves_room and THE_FIELD not in map(str.casefold, self.outcomes)
        return [*self.outcomes, THE_FIELD] if has_rest else self.outcomes

    def coherent(self, chances: Mapping[str, float]) -> dict[str, float]:
        """Return the nearest probabilities that can all be true, which may be those given.

        Exclusive outcomes are scaled to add up to 1. Where there is room for another, they may add
        up to less: by the share that `THE_FIELD` has in `chances`, or else by what they leave.
        Rungs that are out of order get their mean.
        """
        parts = {name: round(chances[name] * _PARTS) for name in self.outcomes}
        if self.kind == "exclusive":
            rest = max(_PARTS - sum(parts.values()), 0) if self.leaves_room else 0
            if self.asked_for != self.outcomes and THE_FIELD in chances:
                rest = round(chances[THE_FIELD] * _PARTS)
            parts = dict(zip(parts, _shared_out([*parts.values()], rest), strict=True))
        for ladder in self.ladders:
            parts |= zip(ladder, _descending([parts[name] for name in ladder]), strict=True)
        return {name: part / _PARTS for name, part in parts.items()}

    def describe(self) -> str:
        count, ordered = len(self.outcomes), sum(map(len, self.ladders))
        size = f"{count} of {count + self.unpriced}" if self.unpriced else f"{count}"
        if self.kind == "exclusive":
            return f"{size} outcomes that exclude each other"
        if self.kind == "separate":
            return f"{size} separate contracts, with no sum or order imposed"
        ladders = "a ladder" if len(self.ladders) == 1 else f"{len(self.ladders)} ladders"
        apart = f", {count - ordered} of them in no certain order" if count > ordered else ""
        return f"{size} contracts of {ladders}{apart}"


def _scales(market: Market, priced: list[str], ladders: list[list[str]]) -> list[Scale]:
    if market.exclusive:
        found = [bucket_scale(market, priced)]
    else:
        rungs = ([market.outcomes[market.index_of(name)] for name in each] for each in ladders)
        found = [ladder_scale(each, market.fetched_at) for each in rungs]
    return [scale for scale in found if scale]


def _shared_out(parts: Sequence[int], rest: int) -> list[int]:
    weights = parts if sum(parts) + rest else [1] * len(parts)
    scaled = [weight * _PARTS // (sum(weights) + rest) for weight in weights]
    if not rest:
        scaled[scaled.index(max(scaled))] += _PARTS - sum(scaled)
    return scaled


def _descending(parts: Sequence[int]) -> list[int]:
    """Isotonic regression, by pooling adjacent violators."""
    pools: list[list[int]] = []
    for part in parts:
        pools.append([part])
        while len(pools) > 1 and _mean(pools[-2]) < _mean(pools[-1]):
            pools[-2:] = [pools[-2] + pools[-1]]
    return [_mean(pool) for pool in pools for _ in pool]


def _mean(parts: Sequence[int]) -> int:
    return sum(parts) // len(parts)
