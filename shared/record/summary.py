"""Whether to trust a forecaster, in the sentences that every surface shows."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

from pydantic import BaseModel

from mesh.text import counted
from shared.duel.forecaster import ME, Forecaster, display_name, is_formula, is_outside, runs_duels
from shared.llm.providers import BASELINE
from shared.money import from_micro_usd
from shared.record.forecaster_trust import Standing
from shared.record.league.table import CostPerDuel
from shared.scoring.accuracy import lead_in_words, lead_over
from shared.scoring.trust import in_dollars
from shared.store.duel_costs import Spent

Tone = Literal["good", "bad", "plain"]
_TOO_LARGE_TO_BET = 10_000
"""A wealth at which the bets would have outgrown most markets."""


class Finding(BaseModel):
    """A trader's question, one figure that answers it, and what the figure means."""

    question: str
    figure: str
    tone: Tone = "plain"
    sentence: str


_HOW_SURE, _WHAT_MADE = "How sure is that?", "What would following it have made?"
_TOO_EARLY = "Too early to say"
_NOT_TESTED = Finding(question=_HOW_SURE, figure="Not tested", sentence="It is no real forecaster.")
_NO_BETS = Finding(question=_WHAT_MADE, figure="Nothing", sentence="It never advises a bet.")


class ForecasterSummary(BaseModel):
    """A forecaster's record in plain words. Its figures are text, for display."""

    forecaster: str
    name: str
    about: str
    """What kind of forecaster it is."""
    runs_duels: bool
    word: str
    """How it is doing, in a word or three."""
    tone: Tone
    sentence: str
    """Whether to trust it with money."""
    caveat: str | None
    accuracy: Finding
    certainty: Finding
    profit: Finding
    cost: Finding

    @property
    def findings(self) -> tuple[Finding, ...]:
        return self.accuracy, self.certainty, self.profit, self.cost


@dataclass(frozen=True)
class Results:
    """What a summary is made from."""

    forecaster: str
    forecasts: int
    standing: Standing | None
    """None until it forecasts a market that can earn trust."""
    markets: int = 0
    """How many are scored. The two Brier scores are over these."""
    brier: float = 0
    price_brier: float = 0
    spent: Spent | None = None
    """None where it is not known, as in an export."""


def summaries(every: Iterable[Results]) -> list[ForecasterSummary]:
    """Summarise each forecaster, with the one that is nearest to proven first."""
    return [summarise(each) for each in sorted(every, key=_progress, reverse=True)]


def summarise(results: Results) -> ForecasterSummary:
    word, tone, sentence = _status(results)
    is_baseline = results.forecaster == BASELINE
    is_proven = results.standing is not None and results.standing.proven
    return ForecasterSummary(
        forecaster=results.forecaster,
        name=display_name(results.forecaster),
        about=_about(results.forecaster),
        runs_duels=runs_duels(results.forecaster),
        word=word,
        tone=tone,
        sentence=sentence,
        caveat=results.standing.caveat if results.standing else None,
        accuracy=accuracy(results.markets, results.brier, results.price_brier, is_proven=is_proven),
        certainty=_NOT_TESTED if is_baseline else certainty(results.standing),
        profit=_NO_BETS if is_baseline else profit(results.standing),
        cost=_cost(results),
    )


def _progress(results: Results) -> tuple[object, ...]:
    standing, test = results.standing, (False, 0, 0.0)
    if standing and standing.counted:
        test = standing.proven, min(standing.counted, standing.bar.markets), standing.wealth
    return results.forecaster != BASELINE, *test, results.markets, results.forecasts


def _about(forecaster: str) -> str:
    if forecaster == BASELINE:
        return "Duels that ran with no model connected."
    if is_formula(forecaster):
        return "Arithmetic on public data, with no model."
    if forecaster == Forecaster.outside(ME).id:
        return "The record's owner, forecasting by hand."
    if is_outside(forecaster):
        return "A person or a bot, under a name that the record's owner chose."
    return "The verdicts of duels, in which this model debates a market."


def _status(results: Results) -> tuple[str, Tone, str]:
    standing = results.standing
    if results.forecaster == BASELINE:
        return (
            "Not for betting",
            "plain",
            "With no model, a duel only restates the market. Connect one to earn trust.",
        )
    if standing and standing.proven:
        return "Proven", "good", "It has beaten the price for long enough to trust with money."
    if standing and standing.status == "suspended":
        return "No longer proven", "bad", "It has lost most of what it had won. Do not follow it."
    if standing and standing.trails_price:
        return "Losing", "bad", "It is clearly worse than the price. Do not follow it."
    if not (results.markets or (standing and standing.counted)):
        made = counted(results.forecasts, "forecast")
        return "Not scored yet", "plain", f"{made} made; scores come as markets resolve."
    if not standing or standing.counted < standing.bar.markets:
        return "Unproven", "plain", "It is too early to trust it with money."
    return "Unproven", "plain", "It has not beaten the price by enough to trust with money."


def accuracy(
    markets: int, brier: float, price_brier: float, *, is_proven: bool, noun: str = "market"
) -> Finding:
    question = "Is it any good?"
    if not markets:
        sentence = "Its forecasts will be set against the market's price at the same moment."
        return Finding(question=question, figure="Not known", sentence=sentence)
    lead = lead_over(brier, price_brier)
    figure = lead_in_words(lead).capitalize()
    tone = "plain" if figure == "Level" else _tone_of(lead)
    how = {"good": "closer to", "bad": "further from", "plain": "as close to"}[tone]
    sentence = (
        f"Its forecasts were {how} the results {'as' if tone == 'plain' else 'than'} the price "
        f"was, over {counted(markets, noun)}."
    )
    if is_proven and tone != "good":
        sentence += " Its bets have paid all the same."
    return Finding(question=question, figure=figure, tone=tone, sentence=sentence)


def certainty(standing: Standing | None) -> Finding:
    """Say how far luck is ruled out, by the wealth test, which may be read after every result."""
    if standing is None:
        sentence = "Proof takes forecasts of real-money markets that can be traded and have an end."
        return Finding(question=_HOW_SURE, figure=_TOO_EARLY, sentence=sentence)
    events, needed = standing.counted, standing.bar.markets
    figure = "Fairly sure"
    if standing.proven:
        why = "The chance of this by luck is under 1 in 20."
    elif standing.status == "suspended":
        figure, why = "In doubt", "It was once proven, but its later results have undone that."
    elif standing.trails_price:
        why = "The chance of this by bad luck is under 1 in 20."
    else:
        figure = "Could be luck" if events else _TOO_EARLY
        why = f"To be proven, bets on it must turn $1 into {standing.bar.goal}."
    so_far = f"{events} of {needed} events" if events < needed else counted(events, "event")
    overdue = f", {standing.overdue:,} of them overdue with no result yet" * bool(standing.overdue)
    sentence = f"{why} It has {so_far} toward proof{overdue}."
    if to_come := standing.open + standing.waiting:
        sentence += f" {to_come:,} more will count after the market's end date."
    return Finding(question=_HOW_SURE, figure=figure, sentence=sentence)


def profit(standing: Standing | None, costs: str = "Trading costs are taken off.") -> Finding:
    question = _WHAT_MADE
    if standing is None or not standing.counted:
        sentence = "This will show what $1 becomes, bet on its forecasts in real-money markets."
        return Finding(question=question, figure="Nothing yet", sentence=sentence)
    wealth = in_dollars(standing.wealth)
    sentence = (
        "Start with $1, and bet some of what you have on each forecast: more when it is further "
        f"from the price. {costs}"
    )
    if standing.wealth >= _TOO_LARGE_TO_BET:
        sentence += " Real markets would not have taken bets that large."
    if standing.overdue:
        sentence += " An overdue bet counts at what it could be sold for, if anything."
    return Finding(
        question=question,
        figure=f"$1 became {wealth}",
        tone="plain" if wealth == in_dollars(1) else _tone_of(standing.wealth - 1),
        sentence=sentence,
    )


def _cost(results: Results) -> Finding:
    forecaster, spent = results.forecaster, results.spent
    if is_outside(forecaster):
        figure, sentence = "$0", "Oddsmesh spends nothing on a forecast that is sent to it."
    elif is_formula(forecaster) or forecaster == BASELINE:
        figure, sentence = "$0", "It calls no model."
    elif spent is None:
        figure, sentence = "Not shared", "What its model was paid is not in the signed record."
    else:
        usd, tokens, duels = (
            from_micro_usd(spent.micro_usd),
            spent.unpriced_tokens,
            results.forecasts,
        )
        figure = str(CostPerDuel(usd=usd, unpriced_tokens=tokens))
        each = CostPerDuel(usd=usd / duels, unpriced_tokens=tokens // duels)
        sentence = f"In model calls: {each} a duel, over {counted(duels, 'duel')}."
    return Finding(question="What did it cost?", figure=figure, sentence=sentence)


def _tone_of(gain: float) -> Tone:
    return "good" if gain > 0 else "bad"
