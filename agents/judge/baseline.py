"""With no model, the judge has no grounds to differ from the market, and does not pretend to."""

from shared.duel.answers import HeadToHeadRuling, Ruling
from shared.duel.baseline import anchor
from shared.duel.terms import Brief, Figures


def baseline_ruling(brief: Brief, figures: dict[str, Figures]) -> Ruling:
    framing = brief.framing
    bull = figures[framing.bull_outcome]
    probability = anchor(brief, bull)
    source = "an equal share, since there is no price" if bull.price is None else "the market's"
    ruling = Ruling(
        reasoning=(
            "Baseline, no model: both sides worked from the same figures, so neither can win. "
            f"The {probability:.1%} given here is only {source}."
        ),
        winner="inconclusive",
        confidence=0.0,
        probability=probability,
    )
    if not framing.is_head_to_head:
        return ruling
    rival = min(anchor(brief, figures[framing.bear_outcome]), 1 - probability)
    return HeadToHeadRuling(**ruling.model_dump(), bear_probability=rival)
