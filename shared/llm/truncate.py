"""Shortens what a model wrote, at the places where a reader would stop."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise

_STOP = re.compile(
    r"[.!?][\"')\u201d\u2019]*(?: ?\[[\d, ]+\])*(?=\s+[\"\u201c(]?[A-ZÀ-ÞА-Я])"
    r"|[\u3002\uff01\uff1f](?=.)"
)
_ABBREVIATION = re.compile(
    r"(?<![\w.])(?:[A-Z]|(?:[A-Za-z]{1,2}\.)+[A-Za-z]"  # Initials, U.S., p.m.
    r"|[B-DF-HJ-NP-TV-Z][b-df-hj-np-tv-xz]{1,3}"  # No vowel: Mr, St, Sgt, Ltd.
    r"|Jan|Feb|Mar|Apr|Jun|Jul|Aug|Sept?|Oct|Nov|Dec|Mon|Tues?|Wed|Thu(?:rs?)?|Fri|Sat|Sun"
    r"|Gen|Adm|Col|Maj|Capt|Gov|Sens?|Reps?|Pres|Sec|Amb|Atty|Prof|Rev|Hon|Supt|Det|Dem"
    r"|Inc|Corp|Co|Bros|Dept|Univ|Assn|Intl|Natl|Utd|Ave|Art|Prop|Res|Vol|Fig"
    r"|Calif|Fla|Ga|Pa|Va|Ariz|Mich|Wis|Tex|Mass|vs?|etc|approx|est|incl|excl|esp|cf|al)\Z"
)
_OPENER = re.compile(r"\s+(?:The|This|That|These|It|Its|But|So|Yet|If|My|I|Neither|Both|Still),? ")
_NEVER_LAST = re.compile(r"\b(?:vs?|e\.g|i\.e|cf)\Z")
_LOOK_BACK = 12


def first_sentences(text: str, most: int) -> str:
    return text[: next(islice(_sentence_ends(text), most - 1, None), len(text))]


def sentences(text: str) -> list[str]:
    return [text[start:end] for start, end in pairwise([0, *_sentence_ends(text), len(text)])]


def shortened(text: str, most_chars: int) -> str:
    """Cut text to whole sentences if they fill half the room, or else to words and an ellipsis."""
    if len(text) <= most_chars:
        return text
    ends = [end for end in _sentence_ends(text[: most_chars + _LOOK_BACK]) if end <= most_chars]
    if ends and ends[-1] >= most_chars / 2:
        return text[: ends[-1]]
    space = text.rfind(" ", most_chars // 2, most_chars)
    return text[: space if space > 0 else most_chars - 1] + "…"


def _sentence_ends(text: str) -> Iterator[int]:
    """Yield where each sentence ends. In doubt it goes on, as a cut within one is worse."""
    for stop in _STOP.finditer(text):
        before = (text, max(stop.start() - _LOOK_BACK, 0), stop.start())
        if (
            stop[0] != "."
            or not _ABBREVIATION.search(*before)
            or (_OPENER.match(text, stop.end()) and not _NEVER_LAST.search(*before))
        ):
            yield stop.end()
