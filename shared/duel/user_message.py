"""The user message that a model reads. It is JSON, so no quoted text can pose as an order."""

import json
from datetime import datetime
from typing import Any

from shared.duel.terms import Brief


def dossier(brief: Brief, **rest: Any) -> str:
    days_left = brief.days_left
    framing = brief.framing
    document = {
        "today": f"{brief.as_of:%A %Y-%m-%d %H:%M} UTC",
        "market": {
            "question": brief.question,
            "rules": brief.rules or None,
            "category": brief.category,
            "outcomes": brief.outcomes,
            **_how_they_relate(brief),
            **({"starts": in_utc(brief.starts_at)} if brief.starts_at else {}),
            "closes": in_utc(brief.closes_at),
            "days_left": None if days_left is None else round(days_left, 2),
        },
        "mode": framing.mode,
        "bull_backs": framing.backed_by("bull"),
        "bear_backs": framing.backed_by("bear"),
        **({"give_a_probability_for": framing.event.asked_for} if framing.event else {}),
        **rest,
    }
    return json.dumps(document, ensure_ascii=False, separators=(",", ":"))


def start_of(document: str) -> str:
    """Return the prefix that a dossier shares with any that extends it or its last list."""
    return document.removesuffix("}").removesuffix("]")


def _how_they_relate(brief: Brief) -> dict[str, Any]:
    if not brief.contracts:
        return {"an_unlisted_outcome_could_win": not brief.exhaustive}
    event = brief.framing.event
    return {
        "several_outcomes_can_happen": True,
        "contracts": [
            {"outcome": each.outcome, "closes": in_utc(each.closes_at)}
            | ({} if each.question == brief.question else {"question": each.question})
            for each in brief.contracts
        ],
        **({"ladders_likeliest_first": event.ladders} if event and event.ladders else {}),
    }


def in_utc(moment: datetime | None) -> str | None:
    return f"{moment:%Y-%m-%d %H:%M} UTC" if moment else None
