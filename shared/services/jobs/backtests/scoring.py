"""Scoring a backtest. Each row is trusted only as far as rows resolved before it had earned."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date
from decimal import Decimal

from pydantic import BaseModel

from shared.duel.answers import Ruling
from shared.duel.assessment import Margins, assess
from shared.duel.terms import Choice, frame
from shared.money import Amount
from shared.scoring.fitting import fit_trust
from shared.scoring.metrics import Bin, Difference, calibration, difference, score
from shared.scoring.trust import Bar, Trust
from shared.services.jobs.backtests.rows import Row


@dataclass(frozen=True)
class Scored:
    row: Row
    judge: float
    blend: float
    stake_usd: Decimal
    profit_usd: Decimal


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
) -> list[Scored]:
    """The order of `judged` makes no difference. A row that may be remembered earns no trust."""
    clean = [pair for pair in judged if cutoff is None or pair[0].resolved_at.date() > cutoff]
    by_resolution = sorted(clean, key=lambda pair: (pair[0].resolved_at, pair[0].market.id))
    resolved = [(row.price, judge, row.happened) for row, judge in by_resolution]
    dates = [row.resolved_at for row, _ in by_resolution]
    trusts: dict[int, Trust] = {}
    scored = []
    for row, judge in sorted(
        judged, key=lambda pair: (pair[0].market.fetched_at, pair[0].market.id)
    ):
        known = bisect_left(dates, row.market.fetched_at)
        # Refitting for every row of a long file would take time in its square, and change little.
        known -= known % max(1, 2 ** (known.bit_length() - 10))
        if known not in trusts:
            trusts[known] = fit_trust(resolved[:known], bar)
        trust = trusts[known]
        stake, profit = _bet(row, judge, margins, trust) if trust.is_proven else (Decimal(0),) * 2
        scored.append(Scored(row, judge, trust.blend(row.price, judge), stake, profit))
    return scored


def _bet(row: Row, judge: float, margins: Margins, trust: Trust) -> tuple[Decimal, Decimal]:
    ruling = Ruling(reasoning="-", winner="inconclusive", confidence=0.0, probability=judge)
    advice = assess(ruling, frame(row.market, Choice()), row.market, margins, trust)
    is_yes, stake = advice.recommended_position.endswith("YES"), advice.stake_usd
    cost = (advice.yes if is_yes else advice.no).payable_price
    return stake, stake / cost - stake if cost and is_yes == row.happened else -stake


def summarise(scored: Sequence[Scored]) -> Summary:
    happened = [each.row.happened for each in scored]
    chances = {
        "market": [each.row.price for each in scored],
        "judge": [each.judge for each in scored],
        "blend": [each.blend for each in scored],
    }
    scores = {name: score(each, happened) for name, each in chances.items()}
    against = difference(chances["judge"], chances["market"], happened)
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


def by_cutoff(scored: Sequence[Scored], cutoff: date | None) -> dict[str, Summary]:
    """A model may simply remember a question that resolved before its training ended."""
    if cutoff is None:
        return {"cutoff_unknown": summarise(scored)}
    groups = {
        "after_cutoff": [each for each in scored if not each.row.may_be_remembered(cutoff)],
        "contaminated": [each for each in scored if each.row.may_be_remembered(cutoff)],
    }
    return {name: summarise(group) for name, group in groups.items() if group}
