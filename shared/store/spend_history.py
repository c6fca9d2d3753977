"""What models have cost, day by day and model by model."""

from datetime import datetime, timedelta

from pydantic import BaseModel

from shared.clock import stamp
from shared.store.database import Transaction
from shared.store.model_calls import NOTHING_SPENT, Spend, spent_by_day_and_by_model


class SpendHistory(BaseModel):
    days: dict[str, Spend]
    """Each UTC day, oldest first and ending with today. A call in flight is left out."""
    models: dict[str, Spend]
    """Each model's spend over the same days."""


async def spend_history(tx: Transaction, today: datetime, days: int) -> SpendHistory:
    dates = [stamp(today - timedelta(days=ago))[:10] for ago in reversed(range(days))]
    by_day, by_model = await spent_by_day_and_by_model(tx, dates[0], dates[-1])
    return SpendHistory(
        days={date: by_day.get(date, NOTHING_SPENT) for date in dates}, models=by_model
    )
