"""Pools several judges' probabilities into one."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from statistics import fmean

from shared.duel.terms import Framing
from shared.duel.whole_event import THE_FIELD, WholeEvent

_SUREST = 0.001
"""Certainty is infinite in log-odds, and would let one judge overrule the rest."""


def pool(chances: Sequence[float]) -> float:
    """Return the mean in log-odds."""
    bounded = [min(max(chance, _SUREST), 1 - _SUREST) for chance in chances]
    mean = fmean(math.log(chance / (1 - chance)) for chance in bounded)
    return min(max(round(1 / (1 + math.exp(-mean)), 6), min(chances)), max(chances))


def pool_each(judged: Sequence[Mapping[str, float]], framing: Framing) -> dict[str, float]:
    """Pool each outcome's probabilities, and make the results coherent."""
    pooled = _pool_apart(judged, framing.priced)
    if event := framing.event:
        return event.coherent({THE_FIELD: _pool_of_the_rest(judged)} | pooled)
    if framing.is_head_to_head:
        room = round(1 - pooled[framing.bull_outcome], 12)
        pooled[framing.bear_outcome] = min(pooled[framing.bear_outcome], room)
    return pooled


def possible_pools(judged: Sequence[Mapping[str, float]]) -> Iterator[dict[str, float]]:
    """Yield what `pool_each` gives for each kind of event, since an entry does not say which.

    A ladder pools as separate contracts do: each judge's rungs are in order, so the pool's are.
    """
    names = [*judged[0]]
    yield (pooled := _pool_apart(judged, names))
    if all(sum(each.values()) < 1 + _SUREST for each in judged):
        for leaves_room in (True, False):
            if leaves_room or all(sum(each.values()) > 1 - _SUREST for each in judged):
                event = WholeEvent(
                    kind="exclusive", outcomes=names, debated=names[0], leaves_room=leaves_room
                )
                yield event.coherent({THE_FIELD: _pool_of_the_rest(judged)} | pooled)


def _pool_apart(judged: Sequence[Mapping[str, float]], names: Iterable[str]) -> dict[str, float]:
    return {name: pool([each[name] for each in judged]) for name in names}


def _pool_of_the_rest(judged: Sequence[Mapping[str, float]]) -> float:
    return pool([max(1 - sum(each.values()), 0) for each in judged])
