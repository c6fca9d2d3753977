"""Watched markets. Only the scheduler writes this table."""

from pydantic import BaseModel

from shared.clock import Moment
from shared.duel.assessment import Recommendation
from shared.money import Share
from shared.protocol.jobs import TradersView, WatchTerms
from shared.store.database import Transaction


class WatchState(BaseModel):
    duel_id: str | None = None
    debated_at: Moment | None = None
    debated_price: Share | None = None
    price: Share | None = None
    position: Recommendation = "neutral"
    is_order: bool = False
    """Whether that position was an order to buy, and not only worth a look."""
    trouble: str | None = None
    misses: int = 0
    """Duels in a row that gave no advice."""


class Watch(WatchState):
    """A watch's terms and state. Its webhook is a secret, and is kept apart."""

    terms: WatchTerms
    view: TradersView | None = None
    """Kept until a duel that had it reaches a verdict."""
    advised_price: Share | None = None
    advised_at: Moment | None = None
    """The price at its last verdict, and when, so that the next can name the move between them."""


async def add(
    tx: Transaction, job_id: str, terms: WatchTerms, view: TradersView | None, webhook: str | None
) -> None:
    watch = await get(tx, terms.market.ref, terms.outcome) or Watch(terms=terms)
    watch.terms = terms
    if view:
        # A watch with no duel is debated at its next check, while the view is fresh.
        watch.view, watch.duel_id = view, None
    await tx.rows(
        "INSERT INTO watches (market_id, outcome, watch, webhook, job_id)"
        " VALUES (?1, ?2, ?3, ?4, ?5)"
        " ON CONFLICT DO UPDATE SET watch = ?3, webhook = COALESCE(?4, webhook)",
        *(terms.market.ref, terms.outcome, watch.model_dump_json(), webhook, job_id),
    )


async def update(tx: Transaction, job_id: str, watch: Watch) -> None:
    await tx.rows("UPDATE watches SET watch = ? WHERE job_id = ?", watch.model_dump_json(), job_id)


async def remove(tx: Transaction, job_id: str) -> None:
    await tx.rows("DELETE FROM watches WHERE job_id = ?", job_id)


async def get(tx: Transaction, market_id: str, outcome: str = "") -> Watch | None:
    job_id = (await jobs_on(tx, market_id)).get(outcome)
    return await of_job(tx, job_id) if job_id else None


async def jobs_on(tx: Transaction, market_id: str) -> dict[str, str]:
    """Return the job ids of a market's watches, by outcome."""
    rows = await tx.rows("SELECT outcome, job_id FROM watches WHERE market_id = ?", market_id)
    return {row["outcome"]: row["job_id"] for row in rows}


async def of_job(tx: Transaction, job_id: str) -> Watch | None:
    row = await tx.row("SELECT watch FROM watches WHERE job_id = ?", job_id)
    return Watch.model_validate_json(row["watch"]) if row else None


async def every(tx: Transaction) -> dict[str, Watch]:
    """Return every watch, by job id."""
    rows = await tx.rows("SELECT job_id, watch FROM watches ORDER BY rowid")
    return {row["job_id"]: Watch.model_validate_json(row["watch"]) for row in rows}


async def webhook_of(tx: Transaction, job_id: str) -> str | None:
    row = await tx.row("SELECT webhook FROM watches WHERE job_id = ?", job_id)
    return row["webhook"] if row else None
