"""A market's rules, and an event's: what its contracts share, and what each has of its own."""

from collections.abc import Iterable, Sequence

from mesh.text import printable
from shared.markets.market import MAX_OWN_RULES_CHARS, MAX_RULES_CHARS, Market

_CUT = " [cut short]"


def rules_from(paragraphs: Iterable[str | None], most: int = MAX_RULES_CHARS) -> str:
    """Join the distinct paragraphs. Rules that are too long are cut, and say so."""
    rules = "\n\n".join(dict.fromkeys(filter(None, paragraphs)))
    return rules if len(rules) <= most else rules[: most - len(_CUT)] + _CUT


def split_rules(of_each: Sequence[str]) -> tuple[str, list[str]]:
    """Return the event's rules, and each contract's own.

    If all the paragraphs will not fit, the event gets only the shared ones.
    """
    contracts = [_paragraphs(rules) for rules in of_each]
    shared = [each for each in contracts[0] if all(each in other for other in contracts)]
    owns = [[each for each in paragraphs if each not in shared] for paragraphs in contracts]
    whole = rules_from([*(each for own in owns for each in own), *shared])
    return (
        rules_from(shared) if whole.endswith(_CUT) else whole,
        [rules_from(own, MAX_OWN_RULES_CHARS) for own in owns],
    )


def rules_for(market: Market, names: Sequence[str]) -> str:
    """Return the rules that decide these outcomes, without those that are only about others.

    Among several, each paragraph says whose it is, since its own words may not.
    """
    owns = {each.name: _paragraphs(each.rules) for each in market.outcomes}
    if not any(owns.values()):
        return market.rules
    owners: dict[str, list[str]] = {}
    for name in names:
        for paragraph in owns[name]:
            owners.setdefault(paragraph, []).append(f'"{name}"')
    wanted = [
        f"For {', '.join(whose)}:\n{paragraph}" if len(names) > 1 else paragraph
        for paragraph, whose in owners.items()
    ]
    anyones = {each for own in owns.values() for each in own}
    return rules_from([*wanted, *(e for e in _paragraphs(market.rules) if e not in anyones)])


def _paragraphs(rules: str) -> list[str]:
    return [paragraph for each in printable(rules).split("\n\n") if (paragraph := each.strip())]
