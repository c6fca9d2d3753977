"""Pools several judges' probabilities into one."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean

from shared.duel.terms import Framing
from shared.duel.whole_event import THE_FIELD

_SUREST = 0.001
"""Certainty is infinite in log-odds, and would let one judge overrule the rest."""


def pool(chances: Sequence[float]) -> float:
    """Return the mean in log-odds."""
    bounded = [min(max(chance, _SUREST), 1 - _SUREST) for chance in chances]
    mean = fmean(math.log(chance / (1 - chance)) for chance in bounded)
    return min(max(round(1 / (1 + math.exp(-mean)), 6), min(chances)), max(chances))


def pool_each(judged: Sequence[Mapping[str, float]], framing: Framing) -> dict[str, float]:
    """Pool each outcome's probabilities, and make the results coherent."""
    pooled = {name: pool([each[name] for each in judged]) for name in framing.priced}
    if event := framing.event:
        left = pool([max(1 - sum(each.values()), 0) for each in judged])
        return event.coherent({THE_FIELD: left} | pooled)
    if framing.is_head_to_head:
        room = round(1 - pooled[framing.bull_outcome], 12)
        pooled[framing.bear_outcome] = min(pooled[framing.bear_outcome], room)
    return pooled
