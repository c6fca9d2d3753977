"""Scoring a backtest. Each row is trusted only as far as those counted by its date had earned."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal

from pydantic import BaseModel

from shared.duel.assessment import Margins, assess
from shared.duel.model_answers import Ruling
from shared.duel.terms import Choice, frame
from shared.money import Amount
from shared.scoring.events import NEVER, Call, events_of
from shared.scoring.metrics import Bin, Difference, calibration, difference, score
from shared.scoring.topics import topics_of
from shared.scoring.trust import Bar, Trust
from shared.scoring.trust_fit import fit_trust
from shared.services.jobs.backtests.rows import Row

_ROWS_TO_A_REFIT = 32
"""Refitting for every date of a long file would take time in its square, and change little."""


@dataclass(frozen=True)
class ScoredBacktestRow:
    row: Row
    call: Call
    blend: float
    stake_usd: Decimal
    profit_usd: Decimal

    @property
    def judge(self) -> float:
        return self.call.probability


class Summary(BaseModel):
    n: int
    brier: dict[str, float]
    log: dict[str, float]
    judge_against_market: Difference
    stakes: int | None
    """Null, like the two sums, for rows that a model may remember."""
    staked_usd: Amount | None
    profit_usd: Amount | None
    """At the crowd's figure with no spread, depth or fee, so an upper bound."""
    calibration: dict[str, list[Bin]]


def walk_forward(
    judged: Sequence[tuple[Row, float]], margins: Margins, bar: Bar, cutoff: date | None = None
) -> list[ScoredBacktestRow]:
    """Score the rows in date order. A row that may be remembered earns no trust."""
    earlier: list[Call] = []
    trust, fitted_at, fitted_to, scored = Trust(bar=bar), None, 0, []
    for row, judge in sorted(
        judged, key=lambda pair: (pair[0].market.fetched_at, pair[0].market.id)
    ):
        moment = row.market.fetched_at
        if moment != fitted_at and len(earlier) - fitted_to >= fitted_to // _ROWS_TO_A_REFIT:
            trust, fitted_at, fitted_to = trust_at(earlier, bar, moment), moment, len(earlier)
        stake, profit = _bet(row, judge, margins, trust) if trust.is_proven else (Decimal(0),) * 2
        call = _call(row, judge)
        scored.append(ScoredBacktestRow(row, call, trust.blend(row.price, judge), stake, profit))
        if cutoff is None or not row.may_be_remembered(cutoff):
            earlier.append(call)
    return scored


def trust_at(calls: Sequence[Call], bar: Bar, moment: datetime) -> Trust:
    """Return the trust at `moment`. A row with no result by then stands at its first price."""
    now = moment.timestamp()

    def as_known(call: Call) -> Call:
        if call.settled_at < now:
            return call
        price = call.price or 0
        return call._replace(settled_at=NEVER, backed_worth=price, opposed_worth=1 - price)

    return fit_trust(map(as_known, calls), bar, now)


def _call(row: Row, judge: float) -> Call:
    market = row.market
    return Call(
        contract=market.id,
        event=market.id,
        topics=topics_of(market.question),
        made_at=market.fetched_at.timestamp(),
        ends_at=market.closes_at.timestamp() if market.closes_at else None,
        probability=judge,
        price=row.price,
        cost_to_back=row.price,
        cost_to_oppose=1 - row.price,
        settled_at=row.resolved_at.timestamp(),
        backed_worth=row.happened,
        opposed_worth=1 - row.happened,
    )


def _bet(row: Row, judge: float, margins: Margins, trust: Trust) -> tuple[Decimal, Decimal]:
    ruling = Ruling(reasoning="-", winner="inconclusive", confidence=0.0, probability=judge)
    advice = assess(ruling, frame(row.market, Choice()), row.market, margins, trust)
    is_yes, stake = advice.recommended_position.endswith("YES"), advice.stake_usd
    cost = (advice.yes if is_yes else advice.no).payable_price
    return stake, stake / cost - stake if cost and is_yes == row.happened else -stake


def summarise(scored: Sequence[ScoredBacktestRow]) -> Summary:
    happened = [each.row.happened for each in scored]
    chances = {
        "market": [each.row.price for each in scored],
        "judge": [each.judge for each in scored],
        "blend": [each.blend for each in scored],
    }
    scores = {name: score(each, happened) for name, each in chances.items()}
    events = events_of(each.call for each in scored)
    against = difference(chances["judge"], chances["market"], happened, events)
    return Summary(
        n=len(scored),
        brier={name: each.brier for name, each in scores.items()},
        log={name: each.log for name, each in scores.items()},
        judge_against_market=against,
        stakes=sum(each.stake_usd > 0 for each in scored),
        staked_usd=sum((each.stake_usd for each in scored), Decimal(0)),
        profit_usd=sum((each.profit_usd for each in scored), Decimal(0)),
        calibration={name: calibration(chances[name], happened) for name in ("market", "judge")},
    )


def by_cutoff(scored: Sequence[ScoredBacktestRow], cutoff: date | None) -> dict[str, Summary]:
    """Summarise the rows on each side of the cut-off, since a model may remember earlier ones."""
    if cutoff is None:
        return {"cutoff_unknown": summarise(scored)}
    groups = {
        "after_cutoff": [each for each in scored if not each.row.may_be_remembered(cutoff)],
        "contaminated": [each for each in scored if each.row.may_be_remembered(cutoff)],
    }
    return {name: summarise(group) for name, group in groups.items() if group}
