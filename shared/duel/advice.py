"""The answer that a person reads first: pass, worth a look, or a proven forecaster's order."""

import re
from collections.abc import Mapping
from decimal import ROUND_FLOOR, Decimal
from typing import Literal, Self

from pydantic import BaseModel, computed_field

from mesh.text import one_line
from shared.duel.assessment import PLAY_MONEY_STAKE, Assessment, Recommendation, Side
from shared.duel.deliberation import NO_REVIEW
from shared.duel.terms import against
from shared.duel.whole_event import THE_FIELD
from shared.llm.providers import BASELINE_LABEL
from shared.money import Amount

WORTH_A_LOOK = "Worth a look"
TOO_SMALL_A_GAP = "The edge is too small to act on."
NO_EDGE = "There is no edge."
TENTH_OF_A_CENT = Decimal("0.001")
_SHOWN_BY_THE_FIGURES = re.compile(
    r"the [a-z ]+ is less than [\d.]+ points |there is no (offer|price)"
)
"""The stored reasons for no position that the answer's own figures already give."""
_IN_PLAIN_WORDS = {
    NO_REVIEW: "this duel never checked its forecast against the price; a standard one does",
    BASELINE_LABEL: f"this is the {BASELINE_LABEL}, which knows no more than the market",
    PLAY_MONEY_STAKE: "it is play money, so no stake is given",
    "it makes no bet": "that is too little to act on",
}
"""Stored reasons, which programs read, as a person is told them."""


class Answer(BaseModel):
    """What to do about one outcome. Every figure in it is that outcome's."""

    action: str
    warning: str | None = None
    """What the forecast had to do without. It is said first."""
    headline: str
    reason: str
    proven: bool

    @computed_field  # type: ignore[prop-decorator]
    @property
    def sentence(self) -> str:
        """The warning, the headline and the reason, as a person should read them."""
        return sentences(self.warning, self.headline, self.reason)

    def about(self, subject: str) -> str:
        """Return the sentence with its subject, for a message that stands alone."""
        return sentences(self.warning, f"{self.headline} ({subject})", self.reason)


class VerdictAnswer(Answer):
    action: Literal["pass", "look", "buy"]
    """What to do. Only a proven forecaster's is ever `buy`."""
    side: Side
    """The outcome that the answer is about, with its own forecast and price."""
    figures: str = ""
    """The sentence that `reason` opens with: the chance of `side`, and its cost."""
    edge: Amount | None
    """How far the belief that counts is above what `side` costs."""
    lean: str
    """`suggested_lean`, in words that name an outcome."""
    recommended_position: Recommendation

    @classmethod
    def of(cls, assessment: Assessment) -> Self:
        side, proven = _side_to_show(assessment), assessment.proven
        edge, limit = assessment.lead(side), assessment.buy_up_to
        action: Literal["pass", "look", "buy"] = "pass"
        headline = "Pass"
        if assessment.recommended_position == "neutral":
            why = _why_pass(assessment.position_reason, edge)
        elif not proven:
            action, headline = "look", f"{WORTH_A_LOOK} at {side.outcome}"
            why = what_to_check(assessment)
        elif limit and assessment.stake_usd:
            size = f"${assessment.stake_usd:,.2f} {at_up_to(limit)}"
            action, headline, why = "buy", f"Buy {side.outcome}: {size}", None
        elif limit and assessment.stake_reason == PLAY_MONEY_STAKE:
            action, headline = "buy", f"Buy {side.outcome} {at_up_to(limit)}"
            why = in_plain_words(PLAY_MONEY_STAKE)
        else:
            why = "The bankroll is too small for a stake"
        figures = sentences(_figures(side, proven=proven))
        return cls(
            action=action,
            warning=assessment.warning,
            headline=headline,
            reason=sentences(figures, why),
            figures=figures,
            proven=proven,
            side=side,
            edge=edge,
            lean=_lean_in_words(assessment),
            recommended_position=assessment.recommended_position,
        )

    def chance_in(self, chances: Mapping[str, float], bull_outcome: str) -> float | None:
        """Return a forecast's probability for `side`, which it may give only as the rest."""
        if self.side.outcome in chances:
            return chances[self.side.outcome]
        return 1 - chances[bull_outcome] if bull_outcome in chances else None


def has_a_rival(assessment: Assessment) -> bool:
    """Whether NO is an outcome of its own, and not the other side of the bull's contract."""
    return assessment.no.outcome not in (THE_FIELD, against(assessment.yes.outcome))


def what_to_check(assessment: Assessment) -> str:
    check = (
        "This forecaster is unproven (it has yet to beat the market over time), "
        "so it gets no stake. Check the rules and the news"
    )
    unknown = one_line(assessment.missing_facts)
    return sentences(check, unknown and f"Still unknown: {unknown}")


def belief_in(outcome: str, probability: Decimal, *, is_fair: bool) -> str:
    """Return the opening of an answer's figures, such as "The duel gives Yes a 21% chance"."""
    figure = _in_100(probability)
    article = "an" if re.match(r"8|1[18]\b", figure) else "a"
    who = "Allowing for the price, the duel" if is_fair else "The duel"
    return f"{who} gives {outcome} {article} {figure}% chance"


def in_plain_words(reason: str) -> str:
    """Return a stored reason for advising nothing as the start of a sentence."""
    return capitalised(_IN_PLAIN_WORDS.get(reason, reason))


def cents(price: Decimal) -> str:
    figure = _in_100(price)
    return f"{figure} {'cent' if figure == '1' else 'cents'}"


def at_up_to(limit: Decimal) -> str:
    """Return a buying limit in words, rounded down to a tenth of a cent."""
    return f"at up to {cents(limit.quantize(TENTH_OF_A_CENT, ROUND_FLOOR))}"


def sentences(*parts: str | None) -> str:
    """Join the parts that have words, each ending in a full stop."""
    return " ".join(part if part.endswith((*".?!…",)) else f"{part}." for part in parts if part)


def capitalised(clause: str) -> str:
    return clause[:1].upper() + clause[1:]


def _in_100(share: Decimal) -> str:
    return f"{share * 100:.1f}".removesuffix(".0")


def _side_to_show(assessment: Assessment) -> Side:
    """Return the side with the position, else the lean, else any edge, else the bull's."""
    yes, no = assessment.yes, assessment.no
    words = (assessment.recommended_position, assessment.suggested_lean)
    named = [no if each.endswith("NO") else yes for each in words if each.endswith(("YES", "NO"))]
    best = assessment.best_side
    side = next(iter(named), best if (assessment.lead(best) or 0) > 0 else yes)
    if side is no and not has_a_rival(assessment):
        return no.model_copy(update={"outcome": against(yes.outcome)})
    return side


def _figures(side: Side, *, proven: bool) -> str:
    fair = side.fair_probability if proven else None
    chance = side.probability if fair is None else fair
    belief = belief_in(side.outcome, chance, is_fair=fair is not None)
    if side.price is None:
        return f"{belief}, and there is no price"
    if side.payable_price is None:
        return f"{belief}, and nobody is offering it"
    return f"{belief}, and the market charges {cents(side.payable_price)} with spread and fees"


def _why_pass(position_reason: str, edge: Decimal | None) -> str | None:
    if not _SHOWN_BY_THE_FIGURES.match(position_reason):
        return in_plain_words(position_reason)
    if edge is None:
        return None
    return TOO_SMALL_A_GAP if edge > 0 else NO_EDGE


def _lean_in_words(assessment: Assessment) -> str:
    lean = assessment.suggested_lean
    side = {"lean YES": assessment.yes, "lean NO": assessment.no}.get(lean)
    if side is None:
        return lean
    if not has_a_rival(assessment):
        return f"{lean} on {assessment.yes.outcome}"
    return lean if lean == f"lean {side.outcome.upper()}" else f"lean {side.outcome}"
