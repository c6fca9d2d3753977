"""Builds the league from scored forecasts and their costs."""

import json
from collections import Counter, defaultdict
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from itertools import combinations
from typing import Literal, NamedTuple

from shared.duel.forecaster import display_name, is_formula, is_outside, runs_duels
from shared.duel.terms import REVIEW_STEP, VERDICT_STEPS
from shared.formulas.caveats import caveat_of
from shared.llm.providers import BASELINE
from shared.money import from_micro_usd
from shared.names import JUDGE
from shared.protocol.record import BEAR_OPENING, BULL_OPENING, POOL, REVIEW
from shared.protocol.specialist import NOTE_STEP
from shared.record.forecaster_trust import call_of
from shared.record.league import sentences
from shared.record.league.table import CostPerDuel, League, LeagueMember, LeaguePair, LeagueStep
from shared.scoring.events import events_of
from shared.scoring.paired import DOUBT, Pairing, gain
from shared.store.duel_costs import Costed, StepCost
from shared.store.record import Scored

SAME_MOMENT_S = 3600
"""The longest gap between two compared forecasts, since the later may have known more."""
_CALL_FIELDS = Scored._fields.index("happened")

Costs = Mapping[int, Costed]
NamedChances = dict[str, float]


class _Entry(NamedTuple):
    row: Scored
    event: int

    def pairing(self, chance: float, other: float) -> Pairing:
        return Pairing(self.event, chance, other, self.row.happened)


@dataclass(frozen=True)
class _Step:
    key: Literal["debate", "further_judges", "review"]
    name: str
    chances: Callable[[NamedChances], tuple[float, float] | None]
    """Gives the probabilities after and before the step, if a duel had it."""
    pays_for: Callable[[str], bool]

    def is_its_cost(self, cost: StepCost) -> bool:
        return self.pays_for(cost.step)


def _debated(said: NamedChances) -> tuple[float, float] | None:
    if not said.keys() >= {JUDGE, BULL_OPENING, BEAR_OPENING}:
        return None
    return said[JUDGE], (said[BULL_OPENING] + said[BEAR_OPENING]) / 2


def _is_debate(step: str) -> bool:
    is_rebuttal = step.isdigit() and int(step) >= 2
    return is_rebuttal or step in (VERDICT_STEPS[0], f"{NOTE_STEP}factcheck")


def _pooled(said: NamedChances) -> tuple[float, float] | None:
    return (said[POOL], said[JUDGE]) if POOL in said else None


def _reviewed(said: NamedChances) -> tuple[float, float] | None:
    """Return the probabilities after and before the review, the same if none was needed."""
    blind = said.get(POOL, said.get(JUDGE))
    return None if blind is None else (said.get(REVIEW, blind), blind)


_STEPS = (
    _Step("debate", "The debate", _debated, _is_debate),
    _Step(
        "further_judges", "Pooling three judges", _pooled, lambda step: step in VERDICT_STEPS[1:]
    ),
    _Step("review", "The review", _reviewed, lambda step: step == REVIEW_STEP),
)


def compare(
    rows: Sequence[Scored],
    made: Mapping[str, int],
    costs: Costs,
    now_s: float,
    proven: Container[str] = (),
) -> League:
    """Build the league from `rows`, oldest first. An early result waits for its scheduled end.

    Otherwise whoever leans to Yes would lead, since it is Yes that ends a market early.
    `made` counts each forecaster's forecasts, and `costs` has those that came from duels.
    """
    events = events_of(call_of(row[:_CALL_FIELDS]) for row in rows)
    entries = [
        _Entry(row, event)
        for row, event in zip(rows, events, strict=True)
        if row.forecaster != BASELINE and not row.is_self_reported and (row.ends_s or 0) <= now_s
    ]
    firsts = defaultdict[str, dict[str, _Entry]](dict)
    for entry in entries:
        firsts[entry.row.forecaster].setdefault(entry.row.claim, entry)
    members = [
        _member(name, forecasts, firsts[name].values(), costs)
        for name, forecasts in made.items()
        if name != BASELINE
    ]
    members.sort(key=lambda each: (each.cost_alone.rank, each.forecaster))
    shared = _shared(entries)
    pairs = [
        pair
        for names, both in sorted(shared.items())
        if (pair := _pair(names, both, costs, DOUBT / len(shared)))
    ]
    steps = [
        step
        for member in members
        if runs_duels(member.forecaster)
        for step in _steps(member.forecaster, [*firsts[member.forecaster].values()], costs)
    ]
    sentence = sentences.whom_to_pay(members, pairs, proven)
    return League(sentence=sentence, members=members, pairs=pairs, steps=steps)


def _member(name: str, forecasts: int, entries: Iterable[_Entry], costs: Costs) -> LeagueMember:
    seqs = [seq for seq, costed in costs.items() if costed.forecaster == name]
    priced = (e.pairing(e.row.final, e.row.price) for e in entries if e.row.price is not None)
    return LeagueMember(
        forecaster=name,
        name=display_name(name),
        is_formula=is_formula(name),
        is_outside=is_outside(name),
        caveat=caveat_of(name),
        forecasts=forecasts,
        cost_alone=_cost(costs, seqs),
        paid=_cost(costs, seqs, lambda step: not step.is_borrowed),
        against_price=gain(priced),
    )


def _shared(entries: Sequence[_Entry]) -> dict[tuple[str, str], list[tuple[_Entry, _Entry]]]:
    """Return each two forecasters' first forecasts made together on each contract."""
    latest = defaultdict[str, dict[str, _Entry]](dict)
    met = defaultdict[tuple[str, str], dict[str, tuple[_Entry, _Entry]]](dict)
    forecasts_on = Counter(entry.row.claim for entry in entries)
    for entry in (each for each in entries if forecasts_on[each.row.claim] > 1):
        on_it = latest[entry.row.claim]
        on_it[entry.row.forecaster] = entry
        for one, other in combinations(sorted(on_it), 2):
            if abs(on_it[one].row.made_s - on_it[other].row.made_s) <= SAME_MOMENT_S:
                met[one, other].setdefault(entry.row.claim, (on_it[one], on_it[other]))
    return {names: [*by_claim.values()] for names, by_claim in met.items()}


def _pair(
    names: tuple[str, str], both: list[tuple[_Entry, _Entry]], costs: Costs, doubt: float
) -> LeaguePair | None:
    found = gain((one.pairing(one.row.final, other.row.final) for one, other in both), doubt)
    if found is None:
        return None
    dear, cheap = (
        _cost(costs, (each.row.seq for each in side)) for side in zip(*both, strict=True)
    )
    if dear.rank < cheap.rank:
        names, dear, cheap, found = (names[1], names[0]), cheap, dear, found.reversed()
    return LeaguePair(
        dearer=names[0],
        cheaper=names[1],
        dearer_cost=dear,
        cheaper_cost=cheap,
        gain=found,
        worth=sentences.worth_of(found),
        sentence=sentences.of_pair(names, (dear, cheap), found),
    )


def _steps(name: str, entries: Sequence[_Entry], costs: Costs) -> Iterator[LeagueStep]:
    said = [json.loads(entry.row.named) for entry in entries]
    for step in _STEPS:
        had = [(e, both) for e, s in zip(entries, said, strict=True) if (both := step.chances(s))]
        found = gain(entry.pairing(*both) for entry, both in had)
        if found is None or (step.key == "review" and not any(REVIEW in each for each in said)):
            continue
        seqs = (entry.row.seq for entry, _ in had)
        cost = _cost(costs, seqs, step.is_its_cost)
        yield LeagueStep(
            forecaster=name,
            step=step.key,
            cost=cost,
            gain=found,
            worth=sentences.worth_of(found),
            sentence=sentences.of_step(step.name, found, cost),
        )


def _cost(
    costs: Costs, seqs: Iterable[int], counts: Callable[[StepCost], bool] = lambda _: True
) -> CostPerDuel:
    """Return the mean cost of these forecasts' duels, which is 0 if they had none."""
    duels = costs.keys() & seqs
    count = len(duels) or 1
    steps = [step for seq in duels for step in costs[seq].steps if counts(step)]
    return CostPerDuel(
        usd=from_micro_usd(sum(each.micro_usd for each in steps)) / Decimal(count),
        unpriced_tokens=sum(each.unpriced_tokens for each in steps) // count,
    )
