"""The ruling with no model, which repeats the market's price."""

from shared.duel.baseline_debater import anchor
from shared.duel.model_answers import EventRuling, HeadToHeadRuling, Ruling
from shared.duel.terms import Brief, Figures
from shared.duel.whole_event import WholeEvent


def baseline_ruling(brief: Brief, figures: dict[str, Figures]) -> Ruling:
    framing = brief.framing
    bull = figures[framing.bull_outcome]
    chances = {name: anchor(brief, figures[name]) for name in framing.priced}
    if framing.event:
        chances = framing.event.coherent(_with_what_is_left(chances, figures, framing.event))
    probability = chances[framing.bull_outcome]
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
    if framing.event:
        return EventRuling(**ruling.model_dump(), probabilities=chances)
    if not framing.is_head_to_head:
        return ruling
    rival = min(chances[framing.bear_outcome], 1 - probability)
    return HeadToHeadRuling(**ruling.model_dump(), bear_probability=rival)


def _with_what_is_left(
    chances: dict[str, float], figures: dict[str, Figures], event: WholeEvent
) -> dict[str, float]:
    """Give the unpriced outcomes equal shares of what the priced ones leave."""
    unpriced = [name for name in chances if figures[name].price is None]
    if event.kind != "exclusive" or not unpriced:
        return chances
    left = max(1 - sum(chance for name, chance in chances.items() if name not in unpriced), 0)
    return chances | dict.fromkeys(unpriced, left / (len(unpriced) + event.leaves_room))
