"""Numbers a duel's evidence, and decides who may read each item."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any

from shared.config.venues import VENUES
from shared.specialists.findings import Item

MOST_ITEMS = 40
_CITATION = re.compile(r"\[\s*(\d{1,3}(?:\s*,\s*\d{1,3})*)\s*\]")
_SHARE = r"\d\s*(%|percent|per cent|cents|¢)"
_ODDS = re.compile(
    "|".join(
        [
            *(re.escape(each.name_in_news or each.title) for each in VENUES.values()),
            r"metaculus|predictit|fedwatch|oddschecker",
            r"betfair|smarkets|draftkings|fanduel|bet365|betmgm|william hill|ladbrokes|paddy power",
            r"(prediction|betting|futures|forecasting)[ -]markets?|bookmaker|bookies|sportsbook",
            r"bettors|punters|(?<!at )(?<!against the )\bodds\b|implied (probabilit|chance)",
            r"\b(priced|prices?|pricing) in (an?|two|three|\d)|\bpriced in\b",
            r"(\b\d+[/-]\d|[+-]\d{3,4}) (shot|favou?rite|underdog|outsider)",
            rf"\b(traders?|markets?) (now )?(put|see|give|have|has|bet)[^.]{{0,60}}{_SHARE}",
            rf"\b(yes|no) (shares?|contracts?|at)\b[^.]{{0,30}}{_SHARE}",
            # A bare chance is most often a market's, retold. A weather office's is its own.
            rf"{_SHARE} (chance|probabilit|likel|shot)(?! of (rain|snow|showers|storms))",
            rf"(chances?|probability)\b[^.]{{0,60}}{_SHARE}",
        ]
    ),
    re.IGNORECASE,
)
_LINES = re.compile(
    r"\d[ -]in[ -]\d+ (chance|likel|probab|shot)|(?<![\w.])[+\u2212-]\d\d?\.5\b(?! ?(%|°|deg|per))"
    r"|moneyline|over/under|point spread|-point (favou?rite|underdog)|fully priced"
    # A bare share is a chance. With a noun, as in "3 in 100 patients", it is a statistic.
    r"|\d (in|out of) (a |one )?(hundred|100)\b(?!,\d| (?!(that|for|on|to|and)\b)\w)"
    r"|\b(with|have|has) money on\b|\bwager(s|ed|ing)\b|\bgamblers\b",
    re.IGNORECASE,
)


class Evidence(Item):
    number: int | None
    """None if it quotes odds. Only the trader and the reviewer see such an item."""
    is_carried_over: bool = False
    """It was found for an earlier duel on the same question, at `retrieved_at`."""

    def for_a_model(self) -> dict[str, Any]:
        text = {"text": self.text} if self.text else {}
        number = {"number": self.number} if self.number else {}
        when = {"date": day_in_words(self.published_at)}
        if self.is_carried_over:
            when["found_on"] = f"{self.retrieved_at:%Y-%m-%d %H:%M} UTC"
        return {**number, **when, "source": self.source, "title": self.title, **text}


def day_in_words(published_at: datetime | None) -> str:
    return f"{published_at:%Y-%m-%d}" if published_at else "undated"


def quotes_odds(text: str) -> bool:
    """Return whether text quotes odds. A new phrase here would renumber stored duels' evidence."""
    return bool(_ODDS.search(text))


def looks_like_odds(text: str) -> bool:
    """Return whether new text may quote odds. It is stricter than `quotes_odds`."""
    return quotes_odds(text) or bool(_LINES.search(text))


def title_key(title: str) -> str:
    return "".join(re.findall(r"\w", title.casefold()))


def numbered(items: Iterable[Item], before: datetime | None) -> list[Evidence]:
    """Merge duplicates and number the items. With `before`, keep only those dated earlier."""
    kept: dict[str, Item] = {}
    by_url: dict[str | None, str] = {}
    for item in items:
        if before and not (item.published_at and item.published_at < before):
            continue
        if item.quotes_odds:
            # The rest of its page may be an item too.
            kept[f"odds: {item.url} {item.title} {item.text}"] = item
            continue
        key = (item.url and by_url.get(item.url)) or title_key(item.title)
        by_url[item.url] = key
        first = kept.setdefault(key, item)
        if first.side != item.side:
            kept[key] = first.model_copy(update={"side": "both"})
    evidence, count = [], 0
    for item in list(kept.values())[:MOST_ITEMS]:
        is_odds = item.quotes_odds or quotes_odds(f"{item.title} {item.text} {item.source}")
        count += not is_odds
        fields = dict(item) | {"quotes_odds": is_odds, "number": None if is_odds else count}
        evidence.append(Evidence(**fields))
    return evidence


def numbered_after(
    earlier: Sequence[Evidence], items: Iterable[Item], before: datetime | None
) -> list[Evidence]:
    """Return the items that say something new, numbered on from `earlier`."""
    known, last = set(map(_content, earlier)), len(split_odds(earlier)[0])
    new = numbered((item for item in items if _content(item) not in known), before)
    return [item.model_copy(update={"number": item.number and item.number + last}) for item in new]


def _content(item: Item) -> tuple[str | None, str]:
    """Return what makes an item the same as another. One with no link or text has only a title."""
    return item.url, item.text if item.url else item.text or item.title


def split_odds(evidence: Sequence[Evidence]) -> tuple[list[Evidence], list[Evidence]]:
    """Return the items that blind models may read, and the odds, for the reviewer alone."""
    return [e for e in evidence if e.number], [e for e in evidence if not e.number]


def cited_in(text: str) -> list[int]:
    return [int(number) for found in _CITATION.findall(text) for number in found.split(",")]


def without_citations(text: str) -> str:
    """Strip citations from words that leave their duel, since another numbers its own afresh."""
    return re.sub(rf" ?{_CITATION.pattern}", "", text)


def held_by(role: str, evidence: Sequence[Evidence], heard: Iterable[str]) -> list[Evidence]:
    """Return a debater's evidence: the common items, its own, and any that it heard cited."""
    cited = {number for message in heard for number in cited_in(message)}
    return [e for e in evidence if e.number and (e.side in ("both", role) or e.number in cited)]
