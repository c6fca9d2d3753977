"""What a backtest found."""

import asyncio
from collections.abc import Mapping
from datetime import date

from shared.clock import now
from shared.config.settings import Settings
from shared.duel.assessment import Margins, bar_of
from shared.duel.lineup import BASELINE_LINEUP, describe_lineup
from shared.protocol.jobs import BacktestSpec
from shared.record.forecaster_trust import Standing
from shared.services.jobs.backtests.rows import Row
from shared.services.jobs.backtests.scoring import (
    ScoredBacktestRow,
    Summary,
    by_cutoff,
    summarise,
    trust_at,
    walk_forward,
)
from shared.store import duels
from shared.store.database import Database

CAVEAT = (
    "A backtest is not a track record. A current model remembers more than its stated cut-off "
    "suggests, so even the rows after it may be remembered, and only questions that resolved are "
    "present."
)
_NO_STAKES = dict.fromkeys(("stakes", "staked_usd", "profit_usd"))


class BacktestReport(Summary):
    """A backtest's scores on all judged rows. Only those after the cut-off can have a stake."""

    source: str
    models: str
    cutoff: date | None
    by_cutoff: dict[str, Summary]
    trust: Standing | None
    """The wealth test, on the rows after the cut-off. Null if there are none."""
    caveat: str = CAVEAT


async def score_backtest(
    database: Database, settings: Settings, spec: BacktestSpec, rows: Mapping[str, Row]
) -> tuple[BacktestReport | None, list[ScoredBacktestRow]]:
    """Return the report, if any row has been judged, and each such row's score."""
    async with database.reading() as tx:
        probabilities = await duels.probabilities(tx, rows)
    judged = [(rows[duel_id], probability) for duel_id, probability in probabilities.items()]
    return await asyncio.to_thread(report_of, judged, settings, spec) if judged else (None, [])


def report_of(
    judged: list[tuple[Row, float]], settings: Settings, spec: BacktestSpec
) -> tuple[BacktestReport, list[ScoredBacktestRow]]:
    margins = Margins.of(settings, settings.mesh_bankroll_usd)
    # With no cut-off, any row may be remembered.
    scored = walk_forward(judged, margins, bar_of(settings), spec.cutoff or date.max)
    groups = {} if spec.setup.lineup == BASELINE_LINEUP else by_cutoff(scored, spec.cutoff)
    overall = summarise(scored)
    trust = None
    if spec.cutoff and "after_cutoff" in groups:
        clean = [each.call for each in scored if not each.row.may_be_remembered(spec.cutoff)]
        trust = Standing.of(trust_at(clean, bar_of(settings), now()))
    else:
        overall = overall.model_copy(update=_NO_STAKES)
    report = BacktestReport(
        **dict(overall),
        source=spec.source,
        models=describe_lineup(spec.setup.lineup),
        cutoff=spec.cutoff,
        trust=trust,
        by_cutoff={
            name: group if name == "after_cutoff" else group.model_copy(update=_NO_STAKES)
            for name, group in groups.items()
        },
    )
    return report, scored
