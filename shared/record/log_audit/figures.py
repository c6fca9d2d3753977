"""The score, the profit and the wealth test of any part of a forecaster's rows."""

from decimal import Decimal
from typing import Annotated

import numpy as np
from pydantic import BaseModel, PlainSerializer

from shared.record.log_audit.calls import LogCalls
from shared.record.log_audit.log import Flags
from shared.scoring.metrics import Bin, Difference, calibration, difference, score
from shared.scoring.trust import Trust
from shared.scoring.wealth import Floats

Profit = Annotated[Decimal, PlainSerializer(float, return_type=float, when_used="json")]


class AuditFigures(BaseModel):
    """The figures of some rows. The scores are null if none of them has resolved."""

    name: str
    rows: int
    resolved: int
    events: int
    """The independent events among the resolved rows."""
    brier: float | None = None
    price_brier: float | None = None
    against_price: Difference | None = None
    bets: int
    """The resolved rows whose probability beat the cost of a side."""
    profit_usd: Profit
    """What $1 on each of those bets made, after costs."""
    calibration: list[Bin] = []


class AuditPart(AuditFigures):
    """Some of a forecaster's rows, with a wealth test of their own."""

    wealth: float
    proven: bool


def profits(calls: LogCalls, results: Floats) -> Floats:
    """Return what $1 made on each row that was worth a bet, and NaN for the others."""
    log = calls.log
    backs = log.probability > calls.cost_to_back + 1e-9
    opposes = 1 - log.probability > calls.cost_to_oppose + 1e-9
    cost = np.where(backs, calls.cost_to_back, calls.cost_to_oppose)
    made = np.where(backs, results, 1 - results) / cost - 1
    return np.where((backs | opposes) & (results >= 0), made, np.nan)


def to_cents(usd: float) -> Decimal:
    return Decimal(round(usd * 100)).scaleb(-2)


def figures_of(
    name: str, calls: LogCalls, chosen: Flags, results: Floats | None = None
) -> AuditFigures:
    """Return the figures of the chosen rows, on the log's own results unless others are given."""
    results = calls.log.result if results is None else results
    rows = np.flatnonzero(chosen & (results >= 0))
    made = profits(calls, results)[rows]
    figures = AuditFigures(
        name=name,
        rows=int(chosen.sum()),
        resolved=len(rows),
        events=0,
        bets=int((~np.isnan(made)).sum()),
        profit_usd=to_cents(float(np.nansum(made))),
    )
    if len(rows):
        said, price, happened = calls.log.probability[rows], calls.log.price[rows], results[rows]
        figures.brier, figures.price_brier = (score(each, happened).brier for each in (said, price))
        figures.against_price = difference(said, price, happened, calls.event[rows])
        figures.events = figures.against_price.events
        figures.calibration = calibration(said, happened)
    return figures


def part_of(figures: AuditFigures, trust: Trust) -> AuditPart:
    return AuditPart(**dict(figures), wealth=trust.wealth, proven=trust.is_proven)


def signed_dollars(usd: Decimal) -> str:
    return f"{'-' if usd < 0 else '+'}${abs(usd):,.2f}"
