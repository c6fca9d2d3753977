"""What a question is about, once its numbers, dates and manner of asking are taken away.

Two questions that share a topic may be decided by one fact. Joining too many only slows a proof,
and joining too few can fake one, so every doubt is settled by joining. `verify` works
topics out again, so a change here is a new scoring rule.
"""

import re
import unicodedata

SCORING_RULE = 3
"""The rule in force. `shared/record/scoring_rules.py` says how they differ."""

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
_ANY_CONTEST = """win beat defeat match game fight bout award draw tie spread handicap moneyline
    total o u both team score goal"""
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
_A_PRICE = re.compile(
    r"\$|\b(?:price|up or down|above|below|close|settle|high|dip|reach|hit|market cap)\b"
)
_MOVE_TOGETHER = {
    "coin prices": re.compile(
        r"\b(?:bitcoin|btc|ether(?:eum)?|eth|sol(?:ana)?|xrp|ripple|doge(?:coin)?|bnb|cardano"
        r"|litecoin|chainlink|hyperliquid|zcash|shiba|crypto)\b"
    ),
    "metal prices": re.compile(r"\b(?:gold|silver|platinum)\b"),
    "oil prices": re.compile(r"\b(?:oil|wti|brent)\b"),
    "share prices": re.compile(
        r"\b(?:s&p|spx|spy|nasdaq|qqq|dow|russell|nikkei|ftse|dax|stocks?)\b|\([a-z]{3,5}\)"
    ),
}
"""Five coins that rise on one day are one piece of luck. The first that fits is taken."""
_A_PARTY = re.compile(r"\b(?:democrat(?:s|ic)?|republicans?|gop)\b")
"""An error in the polls moves every race at once."""


_NUMBER_WORD = r"""(?:zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|dozen
    |(?:thir|four|fif|six|seven|eigh|nine)teen|(?:twen|thir|for|fif|six|seven|eigh|nine)ty)\b"""
_UNIT = r"""(?:k|mn?|mil|bn?|tr?n?|hundred|thousand|[mb]illion|trillion|usdt?|dollars?|eur(?:os?)?
    |gbp|cents?|per\ ?cent|pct|percentage|basis|bps?|points?|pts?|degrees?|f|fahrenheit|c|celsius
    |in|inch(?:es)?|ft|foot|feet|[mck]m|mi|miles?|mph|kg|lbs?|times?|plus)\b"""
_LEVEL = re.compile(
    rf"""(?:\b(?:minus|negative)\ [$€£]?)?(?:(?<![a-z\d])\d[\d,.]*|\b{_NUMBER_WORD})
    (?:[ °+-]{{0,2}}{_UNIT}|[万亿千])*""",
    re.VERBOSE | re.ASCII,
)
_MARKS_A_PRICE = re.compile(r"[↑↓<>≥≤€£▲▼\u2b06\u2b07]|\dk\b|\d ?(?:usdt?|dollars?)\b")
_SAYS_NOTHING = re.compile(r"\b(?:equal|surpass(?:es)?)\b")
_READS_UNITS_FROM_RULE = 3


def topics_of(question: str, rule: int = SCORING_RULE) -> tuple[str, ...]:
    """Return the question's own topic, any contest that it is in, and any cause that it shares."""
    text = unicodedata.normalize("NFKD", question.casefold())
    text = "".join(letter for letter in text if not unicodedata.combining(letter))
    if rule >= _READS_UNITS_FROM_RULE:
        text = _without_units(text)
    cause = _shared_cause(text)
    text = _NUMBER.sub(" ", _TICKER.sub(" ", text)).replace(".", "")
    text = _ALIAS.sub(lambda found: _ALIASES[found[0]], text)
    contest = _ONE_OF_MANY.search(text)
    whole, prize = _gist(text), _gist(contest[1]) if contest else ""
    return tuple(dict.fromkeys((whole, *filter(None, (prize, cause)))))


def is_about_a_price(question: str) -> bool:
    """Return whether a question asks where a coin, a metal, oil or shares will trade."""
    return not _MOVE_TOGETHER.keys().isdisjoint(topics_of(question))


def _without_units(text: str) -> str:
    """Return the text with a plain 0 for each level, and a `$` if one is written like a price."""
    mark = "$ " if _MARKS_A_PRICE.search(text) else ""
    return mark + _SAYS_NOTHING.sub(" ", _LEVEL.sub("0", text))


def _shared_cause(text: str) -> str | None:
    if _A_PARTY.search(text):
        return "us parties"
    if _A_PRICE.search(text):
        return next((name for name, words in _MOVE_TOGETHER.items() if words.search(text)), None)
    return None


def _gist(text: str) -> str:
    words = {word.removesuffix("s") for word in _WORD.findall(text)}
    return " ".join(sorted(words - _EMPTY - {""}))
