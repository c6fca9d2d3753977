"""How two markets on one game treat the odd cases, read from each one's own rules."""

import re

from shared.config.venues import VENUES
from shared.markets.market import Market

_CASES = {
    "If it is postponed": r"postpone|delayed|not started within",
    "If it is cancelled": r"cancel",
    "If it is a tie": r"ends in a (?:tie|draw)|is a tie",
    "After a walkover": r"walkover",
}
_EFFECTS = {
    "stays open": r"(?:remains?|stays?) open",
    "pays 50-50": r"50[-/]50|\$0\.50",
    "pays a fair price": r"fair (?:market )?price",
    "pays the winner": r"resolves? to the (?:team|player) who",
    "pays No": r'resolves? (?:to )?["“]?no\b',
    "pays Yes": r'resolves? (?:to )?["“]?yes\b',
}
_LIMIT = re.compile(r"\b(?:\d+|two|seven) (?:hours|days|weeks)\b")
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
_SILENT = "does not say"


def game_rule_differences(market: Market, other: Market) -> list[str]:
    """Return a sentence for each case that the two treat differently."""
    found = []
    for case, pattern in _CASES.items():
        told = {
            VENUES[each.venue].title: _treatment(each.rules, pattern) for each in (market, other)
        }
        if len(set(told.values())) > 1:
            found.append(f"{case}, {'; '.join(map(' '.join, told.items()))}.")
    return found


def _treatment(rules: str, case: str) -> str:
    text = " ".join(e for e in _SENTENCE_END.split(rules.casefold()) if re.search(case, e))
    effects = [name for name, pattern in _EFFECTS.items() if re.search(pattern, text)]
    if not effects:
        return "has a rule of its own" if text else _SILENT
    limit = _LIMIT.search(text)
    return " or ".join(effects) + (f" (the limit is {limit[0]})" if limit else "")
