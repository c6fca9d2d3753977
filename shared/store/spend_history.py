"""What models have cost, day by day and model by model."""

from datetime import datetime, timedelta

from pydantic import BaseModel

from shared.clock import stamp
from shared.money import Amount, from_micro_usd
from shared.store.database import Transaction


class Outlay(BaseModel):
    calls: int = 0
    tokens: int = 0
    priced_usd: Amount = from_micro_usd(0)
    unpriced_tokens: int = 0
    assumed_usd: Amount = from_micro_usd(0)
    """The part of `priced_usd` that is at an assumed price."""


class SpendHistory(BaseModel):
    days: dict[str, Outlay]
    """Each UTC day, oldest first and ending with today. A call in flight counts at its worst."""
    models: dict[str, Outlay]
    """Over the same days."""


async def spend_history(tx: Transaction, today: datetime, days: int) -> SpendHistory:
    dates = [stamp(today - timedelta(days=ago))[:10] for ago in reversed(range(days))]
    history = SpendHistory(days={date: Outlay() for date in dates}, models={})
    rows = await tx.rows(
        "SELECT substr(reserved_at, 1, 10) AS day, model, COUNT(*) AS calls,"
        " SUM(charged_tokens) AS tokens, COALESCE(SUM(cost_micro_usd), 0) AS micro_usd,"
        " COALESCE(SUM(charged_tokens) FILTER (WHERE cost_micro_usd IS NULL), 0) AS unpriced,"
        " COALESCE(SUM(cost_micro_usd) FILTER (WHERE is_price_assumed), 0) AS assumed"
        " FROM model_calls WHERE reserved_at >= ? AND reserved_at < ? GROUP BY day, model",
        *(dates[0], f"{dates[-1]}U"),
    )
    for row in rows:
        for outlay in (history.days[row["day"]], history.models.setdefault(row["model"], Outlay())):
            outlay.calls += row["calls"]
            outlay.tokens += row["tokens"]
            outlay.priced_usd += from_micro_usd(row["micro_usd"])
            outlay.unpriced_tokens += row["unpriced"]
            outlay.assumed_usd += from_micro_usd(row["assumed"])
    return history
