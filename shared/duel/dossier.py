"""The user message that a model reads. It is JSON, so no quoted text can pose as an order."""

import json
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
            "an_unlisted_outcome_could_win": not brief.exhaustive,
            "closes": brief.closes_at and f"{brief.closes_at:%Y-%m-%d %H:%M} UTC",
            "days_left": None if days_left is None else round(days_left, 2),
        },
        "mode": framing.mode,
        "bull_backs": framing.bull_outcome,
        "bear_backs": framing.bear_outcome,
        **rest,
    }
    return json.dumps(document, ensure_ascii=False, indent=1)
