"""Doctrine packs, and the profile that comes of laying the operator's choices over one."""

from dataclasses import dataclass
from typing import Annotated, Literal

from pydantic import Field

from shared.collider.camel_models import Camel, Number

RiskMode = Literal["defensive", "balanced", "aggressive"]
PackId = Literal["baseline", "nutjob", "tough_nut", "peanut", "prof_deez_nutz"]
Weight = Annotated[Number, Field(ge=0)]


class GoalWeights(Camel):
    profit_maxing: float
    ladder_maxing: float
    self_awareness_maxing: float
    discovery_mapping: float


class ChosenWeights(Camel):
    profit_maxing: Weight | None = None
    ladder_maxing: Weight | None = None
    self_awareness_maxing: Weight | None = None
    discovery_mapping: Weight | None = None


@dataclass(frozen=True)
class Pack:
    label: str
    style: str
    summary: str
    weights: tuple[float, float, float, float]
    risk_mode: RiskMode
    strategy: str | None
    copies_slammers: bool = False


PACKS: dict[PackId, Pack] = {
    "baseline": Pack(
        "Baseline",
        "baseline",
        "Weighs its four goals equally: profit, bonus points, certainty and new lines.",
        (0.25, 0.25, 0.25, 0.25),
        "balanced",
        None,
    ),
    "peanut": Pack(
        "Peanut",
        "careful",
        "Small stakes and narrow outcomes, to protect the bankroll.",
        (0.38, 0.18, 0.28, 0.16),
        "defensive",
        "peanut_safe_flow",
    ),
    "tough_nut": Pack(
        "ToughNut",
        "stubborn",
        "Larger stakes, and keeps at a board while it can still be turned.",
        (0.52, 0.20, 0.20, 0.08),
        "aggressive",
        "toughnut_never_lose",
        copies_slammers=True,
    ),
    "nutjob": Pack(
        "NutJob",
        "exploratory",
        "Prefers the unusual line, to learn what a board allows.",
        (0.14, 0.16, 0.18, 0.52),
        "aggressive",
        "nutjob_discovery",
    ),
    "prof_deez_nutz": Pack(
        "Prof DeezNutz",
        "hybrid",
        "Blends the other three, and favours throws that they agree on.",
        (0.24, 0.18, 0.22, 0.36),
        "balanced",
        "prof_meta_rotator",
    ),
}

STRATEGIES = ("copy_slammers", *(pack.strategy for pack in PACKS.values() if pack.strategy))
LABELS_ONLY = ("late_diehard_pressure",)
"""Strategy names that add no points, but that the reference's manager API promises to accept."""


class Posture(Camel):
    risk_mode: RiskMode
    custom_strategy: str | None
    copy_slammer_when_same_hole_type: bool


class Profile(Camel):
    doctrine_pack: PackId
    doctrine_label: str
    doctrine_summary: str
    goal_weights: GoalWeights
    goal_weights_pct: GoalWeights
    effective: Posture
    defaults_applied: dict[str, bool]
    notes: list[str]


def resolve_profile(
    pack_id: PackId,
    chosen: ChosenWeights | None,
    risk_mode: RiskMode | None,
    strategy: str | None,
    copies_slammers: bool | None,
) -> Profile:
    pack = PACKS[pack_id]
    weights = _shares(pack, chosen or ChosenWeights())
    name = strategy or pack.strategy
    copies = pack.copies_slammers if copies_slammers is None else copies_slammers
    is_built_in = name in (None, *STRATEGIES)
    return Profile(
        doctrine_pack=pack_id,
        doctrine_label=pack.label,
        doctrine_summary=pack.summary,
        goal_weights=GoalWeights(**weights),
        goal_weights_pct=GoalWeights(**{goal: 100 * share for goal, share in weights.items()}),
        effective=Posture(
            risk_mode=risk_mode or pack.risk_mode,
            custom_strategy=name,
            copy_slammer_when_same_hole_type=copies
            or (name == "copy_slammers" and copies_slammers is None),
        ),
        defaults_applied={
            "riskMode": risk_mode is None,
            "customStrategy": not strategy,
            "copySlammerWhenSameHoleType": copies_slammers is None,
        },
        notes=[] if is_built_in else ["The strategy is not a built-in one, so it is only a label."],
    )


def _shares(pack: Pack, chosen: ChosenWeights) -> dict[str, float]:
    """Return the goal weights, scaled to add up to 1.

    A weight over 1 means that the operator uses percent, so the pack's are put in percent too.
    """
    defaults = dict(zip(GoalWeights.model_fields, pack.weights, strict=True))
    given = {goal: weight for goal, weight in chosen if weight is not None}
    scale = 100 if any(weight > 1 for weight in given.values()) else 1
    weights = {goal: given.get(goal, scale * weight) for goal, weight in defaults.items()}
    total = sum(weights.values())
    return {goal: weight / total for goal, weight in weights.items()} if total else defaults
