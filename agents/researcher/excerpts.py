"""Finds the part of a long page that bears on a question, with no model."""

import math
import re
from collections import Counter

from shared.specialists.searches import MOST_PASSAGES

_MOST_CHARS = 8000
_STEM_CHARS = 5
_OPENING = 3
"""So many passages are always kept, since a page's subject and date come first."""
_AROUND = (0, 1, -1, 2)
"""A match is kept with its neighbours, since it may be the heading of the answer."""


def best_passages(passages: list[str], wanted: str) -> list[str]:
    """Return the passages that share the rarest words with `wanted`, in the page's order."""
    if len(passages) <= MOST_PASSAGES and sum(map(len, passages)) <= _MOST_CHARS:
        return passages
    asked = _stems(wanted)
    shared = [_stems(passage) & asked for passage in passages]
    counts = Counter(stem for stems in shared for stem in stems)
    weights = {stem: math.log(len(passages) / count) for stem, count in counts.items()}
    unranked, kept, room = dict(enumerate(shared)), set[int](), _MOST_CHARS
    places = list(range(_OPENING))
    while True:
        for place in places:
            if place in range(len(passages)) and place not in kept:
                room -= len(passages[place])
                if room < 0 or len(kept) == MOST_PASSAGES:
                    return [passages[each] for each in sorted(kept)]
                kept.add(place)
        best = max(unranked, key=lambda place: sum(map(weights.__getitem__, unranked[place])))
        # A word counts for less once it is covered, so that a long table cannot fill the room.
        for stem in unranked.pop(best):
            weights[stem] *= 0.7
        places = [best + step for step in _AROUND]


def _stems(text: str) -> set[str]:
    """Return the words' beginnings. Chinese, Japanese and Thai have no spaces, so give pairs."""
    pairs = re.findall(r"(?=([\u0e00-\u0e7f\u3040-\u9fff]{2}))", text)
    words = re.findall(r"\w+", text.casefold())
    return {*pairs, *(word.removesuffix("s")[:_STEM_CHARS] for word in words)}
