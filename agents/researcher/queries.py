"""Search terms from a question. Only words go into them, so its text can add no operator."""

import re

from shared.duel.terms import Brief, Role

_MOST_WORDS = 6
_FILLER = re.compile(
    r"will|would|the|a|an|of|in|on|at|to|by|for|be|is|are|was|or|and|not|near|no|any|its|their|with"
    r"|before|after|than|more|less|least|most|end|next|this|that|there|have|has|do|does|who|what"
    r"|which|when|how|many|much|from|between|during|as|get|day|(jan|febr)uary|march|april|may|june"
    r"|july|august|(septem|octo|novem|decem)ber|\d{1,2}(st|nd|rd|th)?|20\d\d|\w",
    re.IGNORECASE,
)
_SLANT: dict[Role, str] = {
    "bull": "(expected OR likely OR confirms OR plans OR gains)",
    "bear": "(unlikely OR doubts OR denies OR delay OR setback)",
}


def topic(text: str) -> list[str]:
    """Names first, since they say most."""
    words = [word for word in re.findall(r"\w+", text) if not _FILLER.fullmatch(word)]
    return sorted(dict.fromkeys(words), key=lambda word: not word[0].isupper())[:_MOST_WORDS]


def subject(brief: Brief) -> str:
    """The question's longest name, for an encyclopedia; else its topic."""
    runs = re.findall(r"[A-ZÀ-Þ]\w*(?: [A-ZÀ-Þ]\w*)*", brief.question)
    names = [" ".join(topic(run)) for run in runs]
    return max(names, key=len, default="") or " ".join(topic(brief.question))


def case_for(role: Role, brief: Brief) -> str:
    framing = brief.framing
    is_named = framing.bull_outcome.lower() != "yes"
    if is_named and framing.mode != "champion":
        named, slant = topic(framing.backed_by(role)), _SLANT["bull"]
    else:
        named, slant = topic(framing.bull_outcome) if is_named else [], _SLANT[role]
    return " ".join([*dict.fromkeys([*named, *topic(brief.question)]), slant])
