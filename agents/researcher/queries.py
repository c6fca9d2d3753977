"""Search terms. Only words go into them, so no market or model can add an operator."""

import re
import unicodedata
from itertools import groupby

from shared.duel.terms import Brief, Role

_MOST_WORDS = 6
_FILLER = re.compile(
    r"will|would|the|a|an|of|in|on|at|to|by|for|be|is|are|was|or|and|not|near|no|any|its|their|with"
    r"|before|after|than|more|less|least|most|end|next|this|that|there|have|has|do|does|who|what"
    r"|which|when|how|many|much|from|between|during|as|get|day|(jan|febr)uary|march|april|may|june"
    r"|july|august|(septem|octo|novem|decem)ber|\d{1,2}(st|nd|rd|th)?|it|[a-z]",
    re.IGNORECASE,
)
_LETTERS = r"[\w\x80-\U0010ffff]+"
r"""No operator is outside ASCII, and `\w` alone would cut a Hindi or Thai word at each vowel."""
_DEADLINE_YEAR = re.compile(r"(?<!the )\b20\d\d\b")
"""In "the 2028 election" the year names the subject. Elsewhere it would only narrow the search."""
_SPELT_OUT = {
    "US": '"United States"',
    "UK": '"United Kingdom"',
    "EU": '"European Union"',
    "UN": '"United Nations"',
    "AI": '"artificial intelligence"',
}
_SLANT: dict[Role, str] = {
    "bull": "(expected OR likely OR confirms OR plans OR gains)",
    "bear": "(unlikely OR doubts OR denies OR delay OR setback)",
}


def topic(text: str) -> list[str]:
    """Return a text's search words, names first. A word with a mark in it is quoted."""
    words = [f'"{word}"' if re.search(r"[.,&-]", word) else word for word in _words(text)]
    return sorted(dict.fromkeys(words), key=lambda w: not w.strip('"')[0].isupper())[:_MOST_WORDS]


def for_gdelt(text: str) -> str:
    """Return the topic's terms, but for a Latin one of under three letters, which it refuses."""
    terms = (
        term for term in topic(text) if term in _SPELT_OUT or len(term) > 2 or not term.isascii()
    )
    return " ".join(_SPELT_OUT.get(term, term) for term in terms)


def plain(query: str) -> str:
    word = rf"\$?{_LETTERS}(?:[.,&'/-]{_LETTERS})*[%+#]*"
    return " ".join(re.findall(word, _with_plain_punctuation(query)))


def subject(brief: Brief) -> str:
    """Return the question's first name, for an encyclopedia, or else its topic."""
    question = _with_plain_punctuation(brief.question)
    parts = re.findall(rf"{_LETTERS}(?:[.&-]{_LETTERS})*|\S", question)
    runs = (run for is_name, run in groupby(parts, lambda part: part[0].isupper()) if is_name)
    names = (" ".join(_words(" ".join(run))) for run in runs)
    return next(filter(None, names), "") or " ".join(topic(brief.question))


def _with_plain_punctuation(text: str) -> str:
    """Replace each space and punctuation mark outside ASCII, but for an apostrophe, by a space."""
    text = unicodedata.normalize("NFC", text).replace("\N{RIGHT SINGLE QUOTATION MARK}", "'")
    return "".join(
        c if c.isascii() or unicodedata.category(c)[0] not in "PZ" else " " for c in text
    )


def _words(text: str) -> list[str]:
    text = _DEADLINE_YEAR.sub("", _with_plain_punctuation(text))
    found = re.findall(rf"{_LETTERS}(?:[.,&-]{_LETTERS})*", text)
    return [word for word in found if not _FILLER.fullmatch(word)]


def case_for(role: Role, brief: Brief) -> str:
    framing = brief.framing
    is_named = framing.bull_outcome.lower() != "yes"
    if is_named and framing.mode != "champion":
        named, slant = topic(framing.backed_by(role)), _SLANT["bull"]
    else:
        named, slant = topic(framing.bull_outcome) if is_named else [], _SLANT[role]
    return " ".join([*dict.fromkeys([*named, *topic(brief.question)]), slant])
