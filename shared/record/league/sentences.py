"""What the league's figures mean, in plain words."""

from collections.abc import Container, Sequence

from mesh.text import counted
from shared.duel.forecaster import display_name, is_outside, runs_duels
from shared.record.league.table import CostPerDuel, LeagueMember, LeaguePair, Worth
from shared.scoring.paired import FEWEST_EVENTS, Gain

WORTH_PAYING_FOR = 0.005
"""The least gain in Brier score worth paying for. It takes some 340 events to prove."""


def worth_of(gain: Gain) -> Worth:
    if gain.is_under(WORTH_PAYING_FOR):
        return "does_not"
    return "earns_its_cost" if gain.is_shown else "too_early"


def of_step(name: str, gain: Gain, cost: CostPerDuel) -> str:
    match worth_of(gain):
        case "earns_its_cost":
            return f"{name} earns its {cost} a duel: {_evidence(gain)}."
        case "does_not":
            return f"{name} does not earn its {cost} a duel: {_evidence(gain)}."
    return f"{name} costs {cost} a duel, and it is too early to say if it helps: {_evidence(gain)}."


def of_pair(names: tuple[str, str], costs: tuple[CostPerDuel, CostPerDuel], gain: Gain) -> str:
    """Say whether the dearer forecaster, which is given first, earns its cost."""
    if any(map(is_outside, names)):
        # What an outside forecast cost is not known, so only skill is compared.
        verb = "beats" if gain.is_shown else "trails" if gain.is_under(0) else "cannot be told from"
        return f"{display_name(names[0])} {verb} {display_name(names[1])}: {_evidence(gain)}."
    first, second = (
        f"{display_name(name)}, at {cost} a duel" for name, cost in zip(names, costs, strict=True)
    )
    verb = {
        "earns_its_cost": "earns its cost over",
        "does_not": "does not earn its cost over",
        "too_early": "cannot yet be told from",
    }[worth_of(gain)]
    return f"{first}, {verb} {second}: {_evidence(gain)}."


def whom_to_pay(
    members: Sequence[LeagueMember], pairs: Sequence[LeaguePair], proven: Container[str]
) -> str:
    """Say which forecaster to pay for. Formulas read too few markets to be candidates."""
    models = {each.forecaster: each for each in members if runs_duels(each.forecaster)}
    if len(models) < 2 and any(each.is_outside for each in members):
        return _who_beats_the_price(members)
    if len(models) < 2:
        return "A comparison needs two forecasters on the record. The autopilot can run several."
    models = {id: each for id, each in models.items() if id in proven} or models
    if len(models) == 1:
        (only,) = models.values()
        return f"{_pay_for(only)} No other model is proven."
    pairs = [each for each in pairs if {each.dearer, each.cheaper} <= models.keys()]
    if not pairs:
        return "Too early to choose: no market that two forecasters share has been counted yet."
    beaten = {_loser(pair) for pair in pairs}
    rivals = [m for m in models.values() if any(m.forecaster in _names(pair) for pair in pairs)]
    if all(each.against_price and each.against_price.is_under(0) for each in rivals):
        return "Pay for none of them: each is clearly worse than the price."
    left = [each for each in rivals if each.forecaster not in beaten] or rivals
    if len(left) > 1:
        dropped = " or ".join(each.name for each in rivals if each not in left)
        stop = f"Stop paying for {dropped}. " if dropped else ""
        names = " and ".join(each.name for each in left)
        return f"{stop}Too early to choose between {names}; the first is the cheapest."
    (best,) = left
    if best.against_price and best.against_price.is_under(0):
        why = f"even the best buy, {best.name}, is clearly worse than the price"
        return f"Pay for none of them: {why}."
    choice = _pay_for(best)
    if best.against_price and best.against_price.is_shown:
        return f"{choice} It has also been clearly more accurate than the price."
    return f"{choice} Its accuracy cannot yet be told from the price's."


def _pay_for(member: LeagueMember) -> str:
    return f"Of these, pay for {member.name}, at {member.cost_alone} a duel."


def _who_beats_the_price(members: Sequence[LeagueMember]) -> str:
    ahead = [each.name for each in members if each.against_price and each.against_price.is_shown]
    if ahead:
        return f"Scored clearly better than the price: {', '.join(ahead)}. That alone is no proof."
    return "No forecaster here has been shown to score better than the price."


def _names(pair: LeaguePair) -> tuple[str, str]:
    return pair.dearer, pair.cheaper


def _loser(pair: LeaguePair) -> str | None:
    return {"earns_its_cost": pair.cheaper, "does_not": pair.dearer}.get(pair.worth)


def _evidence(gain: Gain) -> str:
    way = "better" if gain.mean >= 0 else "worse"
    events = counted(gain.events, "event")
    seen = f"its Brier score is {abs(gain.mean):.3f} {way} over {events}"
    if gain.interval is None:
        return f"{seen}, and it takes {FEWEST_EVENTS} on which the two differ"
    low, high = gain.interval
    return f"{seen} (a gain of {low:+.3f} to {high:+.3f})"
