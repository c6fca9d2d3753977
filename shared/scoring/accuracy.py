"""A Brier score beside the price's, in a trader's words."""

from mesh.text import counted


def lead_over(brier: float, other: float) -> float:
    """Return the share by which a Brier score is under another. Above zero is good."""
    return 1 - brier / other if other else -float(brier > 0)


def lead_in_words(lead: float) -> str:
    """Return "3.2% better", "12% worse" or "level"."""
    size = f"{abs(lead):,.{1 if abs(lead) < 0.1 else 0}%}"
    return "level" if size == "0.0%" else f"{size} {'better' if lead > 0 else 'worse'}"


def accuracy_in_words(brier: float, price_brier: float, markets: int) -> str:
    """Return "3.2% better than the price, over 40 markets"."""
    lead = lead_in_words(lead_over(brier, price_brier))
    joined = "with" if lead == "level" else "than"
    return f"{lead} {joined} the price, over {counted(markets, 'market')}"
