"""What a question is about, once its numbers, dates and manner of asking are taken away.

Two questions that share a topic may be decided by one fact. Joining too many only slows a proof,
and joining too few can fake one, so every doubt is settled by joining. `verify` works
topics out again, so a change here is a new scoring rule.
"""

import re
import unicodedata

_ALIASES = {
    "btc": "bitcoin",
    "eth": "ethereum",
    "ether": "ethereum",
    "sol": "solana",
    "doge": "dogecoin",
    "federal reserve": "fed",
    "fomc": "fed",
    "united states": "us",
    "usa": "us",
    "english premier league": "premier league",
    "epl": "premier league",
    "ucl": "champions league",
    "academy awards": "oscars",
    "new york city": "nyc",
    "top": "best",
}
_GRAMMAR = """a an the will would does do did is are be been has have had there it its this that
    their of in on at to for from by with and or as than vs v versus x not no any another again
    still what which who how when officially actually yes happen all"""
_TIME = """jan january feb february mar march apr april may jun june jul july aug august sep sept
    september oct october nov november dec december monday tuesday wednesday thursday friday
    saturday sunday today tonight tomorrow before after until through during within end eoy start
    next day week weekend month quarter year season am pm et est edt pt utc gmt noon midnight
    time"""
_AMOUNT = """zero one two three four five six seven eight nine ten eleven twelve twenty thirty forty
    fifty hundred thousand million billion trillion first second third fourth fifth half above below
    over under between more less fewer greater least most exactly up down high higher highest low
    lower lowest reach reaches hit dip exceed rise fall drop close increase decrease cut hike raise
    change price trade percent bps point usd usdt dollar degree interest meeting"""
_ANY_CONTEST = "win beat defeat match game fight bout award"
_EMPTY = frozenset(
    word.removesuffix("s") for word in f"{_GRAMMAR} {_TIME} {_AMOUNT} {_ANY_CONTEST}".split()
)

_ALIAS = re.compile(rf"\b({'|'.join(_ALIASES)})\b")
_NUMBER = re.compile(r"\b[qh]?\d[\d,.:]*(?:°?[a-z]{1,3}\b)?|\blx[xvi]*\b", re.ASCII)
_TICKER = re.compile(r"\([a-z]{1,5}\)")
_WORD = re.compile(r"[^\W\d_]+")
_ONE_OF_MANY = re.compile(
    r"\b(?:wins?|(?:be|become|have|as) (?:the|next)|be \w+(?= person of)|nominated for|finish"
    r"|lead the|make the)\b(?:.* at the (?!end|start|close))?(.*)"
)
"""Whoever the subject is, the rest names the contest: "Will Peru win the World Cup?"."""


def topics_of(question: str) -> tuple[str, ...]:
    """The question's own topic, and that of the contest that it is one entrant in, if any."""
    text = unicodedata.normalize("NFKD", question.casefold())
    text = "".join(letter for letter in text if not unicodedata.combining(letter))
    text = _NUMBER.sub(" ", _TICKER.sub(" ", text)).replace(".", "")
    text = _ALIAS.sub(lambda found: _ALIASES[found[0]], text)
    contest = _ONE_OF_MANY.search(text)
    whole, prize = _gist(text), _gist(contest[1]) if contest else ""
    return (whole, prize) if prize and prize != whole else (whole,)


def _gist(text: str) -> str:
    words = {word.removesuffix("s") for word in _WORD.findall(text)}
    return " ".join(sorted(words - _EMPTY - {""}))
