"""The debater that needs no model. It knows only the market's own figures, and says so.

Each side opens as far from the price as the figures leave room for, and gives up half of that
gap in each later turn. It claims no insight: it is there to exercise the protocol.
"""

import math

from shared.duel.model_answers import Argument
from shared.duel.terms import Brief, Figures, Role

_DRIFT_PER_ROOT_YEAR = 0.8
"""How far a price wanders, in log-odds. It is a judgement, not a fitted figure."""
_UNKNOWN_DAYS = 365.0
LABEL = "Baseline, no model."


def anchor(brief: Brief, figures: Figures) -> float:
    """Return the price or, with none, an equal share for each outcome that could win."""
    if figures.price is not None:
        return float(figures.price)
    if brief.contracts:
        return 0.5
    return 1 / (len(brief.outcomes) + (not brief.exhaustive))


def argue(role: Role, round: int, brief: Brief, all_figures: dict[str, Figures]) -> Argument:
    outcome = brief.framing.estimated_by(role)
    figures = all_figures[outcome]
    pushes_up = role == "bull" or brief.framing.is_head_to_head
    start = anchor(brief, figures)
    days = _UNKNOWN_DAYS if brief.days_left is None else min(max(brief.days_left, 0), _UNKNOWN_DAYS)
    room = _DRIFT_PER_ROOT_YEAR * math.sqrt(days / 365) + 2 * float(figures.spread or 0)
    shift = math.exp(room / 2 ** (round // 2) * (1 if pushes_up else -1))
    probability = float(f"{start * shift / (start * shift + 1 - start):.4f}")

    if round >= 2:
        reasoning = f"I halve my distance from {start:.1%}, and put {outcome} at {probability:.1%}."
    else:
        # The bear adds only what the bull has not said.
        facts = [
            _starting_point(outcome, figures, start) if pushes_up else None,
            _time_left(brief) if role == "bull" else _trend(figures),
            f"{outcome} could be as {'high' if pushes_up else 'low'} as {probability:.1%}.",
        ]
        reasoning = " ".join(filter(None, facts))
    return Argument(
        reasoning=f"{LABEL} {reasoning}",
        message_to_peer=f"{LABEL} I put {outcome} at {probability:.1%}.",
        probability=probability,
        confidence=0.1 if figures.price is None else 0.3,
    )


def _starting_point(outcome: str, figures: Figures, start: float) -> str:
    if figures.price is None:
        return f"There is no price, so I start {outcome} from an equal share, {start:.1%}."
    spread = f", with a spread of {figures.spread * 100:.1f} points" if figures.spread else ""
    return f"{outcome} trades at {figures.price:.1%}{spread}."


def _time_left(brief: Brief) -> str:
    if brief.days_left is None:
        return "No closing date is given."
    if brief.days_left < 0:
        return "The scheduled close has passed."
    return f"There are {brief.days_left:.1f} days left for the odds to move."


def _trend(figures: Figures) -> str | None:
    if not figures.week_change:
        return None
    way = "risen" if figures.week_change > 0 else "fallen"
    return f"The price has {way} {abs(figures.week_change) * 100:.1f} points in a week."
