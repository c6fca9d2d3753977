"""What each step of each live forecast cost, research that it borrowed included.

Calls that are lost or in flight are left out, since their charge is only assumed.
"""

import json
from collections import defaultdict
from typing import NamedTuple

from shared.duel.forecaster import runs_duels
from shared.protocol.specialist import NOTE_STEP
from shared.specialists.research import RESEARCHER
from shared.store import record
from shared.store.database import Transaction

_RESEARCH_STEP = NOTE_STEP + RESEARCHER
_SUMS = """COALESCE(SUM(cost_micro_usd), 0),
    COALESCE(SUM(charged_tokens) FILTER (WHERE cost_micro_usd IS NULL), 0)"""
_IS_SETTLED = "status NOT IN ('reserved', 'lost')"


class StepCost(NamedTuple):
    step: str
    micro_usd: int
    unpriced_tokens: int
    is_borrowed: bool


class Costed(NamedTuple):
    forecaster: str
    steps: list[StepCost]


class Spent(NamedTuple):
    micro_usd: int
    unpriced_tokens: int


async def revision(tx: Transaction) -> object:
    """Return a value that changes with a duel's forecast, or a call that is settled after it."""
    (row,) = await tx.tuples(
        "SELECT COUNT(*), SUM(rowid) FROM model_calls INDEXED BY model_calls_unsettled"
        " WHERE status IN ('reserved', 'lost')"
        " AND (EXISTS (SELECT 1 FROM forecasts WHERE id = duel_id)"
        "  OR step = ? AND duel_id IN (SELECT lender_id FROM shared_research))",
        _RESEARCH_STEP,
    )
    return await _made_by_duels(tx), row


async def _made_by_duels(tx: Transaction) -> dict[str, int]:
    return {id: made for id, made in (await record.forecasts_made(tx)).items() if runs_duels(id)}


async def by_forecast(tx: Transaction) -> dict[int, Costed]:
    """Return each live duel's costs, by its forecast's place in the record."""
    rows = await tx.tuples(
        f"SELECT duel_id, step, {_SUMS} FROM model_calls"
        f" WHERE duel_id IS NOT NULL AND {_IS_SETTLED} GROUP BY duel_id, step"
    )
    steps = defaultdict[str, list[StepCost]](list)
    for duel_id, step, micro_usd, tokens in rows:
        steps[duel_id].append(StepCost(step, micro_usd, tokens, is_borrowed=False))
    for duel_id, lender_id in await tx.tuples("SELECT duel_id, lender_id FROM shared_research"):
        lent = (each for each in steps[lender_id] if each.step == _RESEARCH_STEP)
        steps[duel_id] += [each._replace(is_borrowed=True) for each in lent]
    made = await tx.tuples(
        "SELECT seq, id, forecaster FROM forecasts"
        " WHERE forecaster IN (SELECT value FROM json_each(?)) AND mode = 'live'",
        json.dumps([*await _made_by_duels(tx)]),
    )
    return {seq: Costed(forecaster, steps[id]) for seq, id, forecaster in made}


async def by_forecaster(tx: Transaction) -> dict[str, Spent]:
    """Return what was paid for each forecaster's live forecasts. Borrowed research was free."""

    async def total() -> dict[str, Spent]:
        rows = await tx.tuples(
            "SELECT (SELECT forecaster FROM forecasts WHERE id = duel_id AND mode = 'live') AS who,"
            f" {_SUMS} FROM model_calls WHERE duel_id IS NOT NULL AND {_IS_SETTLED} GROUP BY who"
        )
        return {who: Spent(*sums) for who, *sums in rows if who}

    return await tx.cached("spent", await revision(tx), total)
