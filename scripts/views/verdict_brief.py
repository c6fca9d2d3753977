"""The verdict card's rows for its brief."""

from shared.duel.advice import sentences
from shared.services.duels.verdict_brief import KeyFact, VerdictBrief


def brief_rows(brief: VerdictBrief, *, had_facts: bool | None) -> dict[str, str]:
    lacking = "The judge lacked the deciding facts" if had_facts is False else None
    next_up = brief.next_date and " ".join(filter(None, [f"{brief.next_date}", brief.next_event]))
    return {
        "Decided by": brief.decided_by,
        "Trap": brief.rules_trap,
        "Facts": "\n".join(map(_fact, brief.facts)),
        "Unknown": sentences(brief.unknown, lacking),
        "Market price": brief.price.in_words if brief.price else "none",
        "Would change it": brief.would_change,
        "Next": next_up or "",
    }


def _fact(fact: KeyFact) -> str:
    return f"• {fact.text} {'; '.join(each.in_words for each in fact.citations) or '(no source)'}"
