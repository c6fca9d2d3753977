"""The user message that a model reads. It is JSON, so no quoted text can pose as an order."""

import json
from datetime import datetime, timedelta
from typing import Any

from shared.duel.terms import Brief, ContractTerms
from shared.markets.scales import Scale, Span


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
            **({"opened": in_utc(brief.opened_at)} if brief.opened_at else {}),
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


def scales_of(brief: Brief) -> dict[str, Any]:
    """Return the fields that tell a judge or reviewer which numbers to give quantiles of."""
    scales = brief.framing.event.scales if brief.framing.event else []
    shown = [
        {
            "scale": number,
            "kind": scale.kind,
            **({"unit": scale.unit} if scale.unit else {}),
            "happens_if": {span.outcome: _condition(scale, span) for span in scale.spans},
        }
        for number, scale in enumerate(scales, 1)
    ]
    return {"scales": shown} if shown else {}


def _condition(scale: Scale, span: Span) -> str:
    equal = "" if span.is_strict or scale.kind == "buckets" else "="
    if span.low is not None and span.high is not None:
        return f"{span.low:.15g} < x < {span.high:.15g}"
    return f"x <{equal} {span.high:.15g}" if span.low is None else f"x >{equal} {span.low:.15g}"


def _opened_later(contract: ContractTerms, brief: Brief) -> bool:
    own, first = contract.opened_at, brief.opened_at
    return bool(own and first and own - first > timedelta(minutes=10))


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
            | ({"opened": in_utc(each.opened_at)} if _opened_later(each, brief) else {})
            | ({} if each.question == brief.question else {"question": each.question})
            for each in brief.contracts
        ],
        **({"ladders_likeliest_first": event.ladders} if event and event.ladders else {}),
    }


def in_utc(moment: datetime | None) -> str | None:
    return f"{moment:%Y-%m-%d %H:%M} UTC" if moment else None
