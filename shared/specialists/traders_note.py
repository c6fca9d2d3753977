"""What a trader knows, as evidence. Anything in it that tells a price is kept for the reviewer."""

import re
import textwrap

from shared.clock import now
from shared.specialists.evidence import looks_like_odds
from shared.specialists.findings import Findings, Item
from shared.specialists.notes import TRADER, NoteRecord

MAX_NOTE_CHARS = 8000
_MOST_PARAGRAPHS, _ITEM_CHARS = 6, 850
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
# A trader speaks of the market more tersely than the news does.
_OWN_MARKET = re.compile(
    r"\b(trad(es|ing)|priced?|market|quoted|ask|bid|bought|sold)\b.{0,30}?\b(at|is|was|says)\s+"
    r"\$?(\d+(\.\d+)?\s*(%|¢|c\b|cents)|0?\.\d)",
    re.IGNORECASE,
)


def traders_note(text: str) -> NoteRecord:
    """Return the trader's text as a note, with an item for each paragraph unless there are many."""
    paragraphs = re.split(r"\n\s*\n", "\n".join(text.strip().splitlines()))
    if len(paragraphs) > _MOST_PARAGRAPHS:
        paragraphs = ["\n".join(paragraphs)]
    parts = [part for paragraph in paragraphs for part in _parts(paragraph)]
    items = [
        Item(
            title="The trader's own note" + (f", part {number}" if len(parts) > 1 else ""),
            text=words,
            source="the trader, unchecked",
            published_at=now(),
            quotes_odds=is_odds,
        )
        for number, (words, is_odds) in enumerate(parts, 1)
    ]
    return NoteRecord.given(TRADER, "Your note", Findings(evidence=items))


def _parts(paragraph: str) -> list[tuple[str, bool]]:
    sentences: dict[bool, list[str]] = {False: [], True: []}
    for sentence in _SENTENCE_END.split(paragraph):
        is_odds = looks_like_odds(sentence) or bool(_OWN_MARKET.search(sentence))
        sentences[is_odds].append(sentence)
    return [
        (words, is_odds)
        for is_odds, each in sentences.items()
        for words in textwrap.wrap(" ".join(" ".join(each).split()), _ITEM_CHARS)
    ]
