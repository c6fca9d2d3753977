"""Watched markets. Only the scheduler writes this table."""

from pydantic import BaseModel

from shared.clock import Moment
from shared.duel.assessment import Recommendation
from shared.money import Share
from shared.protocol.jobs import WatchTerms
from shared.store.database import Transaction


class WatchState(BaseModel):
    duel_id: str | None = None
    debated_at: Moment | None = None
    debated_price: Share | None = None
    price: Share | None = None
    position: Recommendation = "neutral"
    trouble: str | None = None
    misses: int = 0
    """Duels in a row that gave no advice."""


class Watch(WatchState):
    """Its webhook is a secret, and is kept apart."""

    terms: WatchTerms


async def add(tx: Transaction, job_id: str, terms: WatchTerms, webhook: str | None) -> None:
    known = await get(tx, terms.market.ref)
    is_same = known and known.terms.choice == terms.choice
    watch = known.model_copy(update={"terms": terms}) if known and is_same else Watch(terms=terms)
    await tx.rows(
        "INSERT INTO watches (market_id, watch, webhook, job_id) VALUES (?1, ?2, ?3, ?4)"
        " ON CONFLICT DO UPDATE SET watch = ?2, webhook = COALESCE(?3, webhook)",
        *(terms.market.ref, watch.model_dump_json(), webhook, job_id),
    )


async def update(tx: Transaction, watch: Watch) -> None:
    await tx.rows(
        "UPDATE watches SET watch = ? WHERE market_id = ?",
        *(watch.model_dump_json(), watch.terms.market.ref),
    )


async def remove(tx: Transaction, job_id: str) -> None:
    await tx.rows("DELETE FROM watches WHERE job_id = ?", job_id)


async def get(tx: Transaction, market_id: str) -> Watch | None:
    row = await tx.row("SELECT watch FROM watches WHERE market_id = ?", market_id)
    return Watch.model_validate_json(row["watch"]) if row else None


async def job_of(tx: Transaction, market_id: str) -> str | None:
    row = await tx.row("SELECT job_id FROM watches WHERE market_id = ?", market_id)
    return row["job_id"] if row else None


async def of_job(tx: Transaction, job_id: str) -> Watch | None:
    row = await tx.row("SELECT watch FROM watches WHERE job_id = ?", job_id)
    return Watch.model_validate_json(row["watch"]) if row else None


async def every(tx: Transaction) -> dict[str, Watch]:
    """By job id."""
    rows = await tx.rows("SELECT job_id, watch FROM watches ORDER BY rowid")
    return {row["job_id"]: Watch.model_validate_json(row["watch"]) for row in rows}


async def webhook_of(tx: Transaction, job_id: str) -> str | None:
    row = await tx.row("SELECT webhook FROM watches WHERE job_id = ?", job_id)
    return row["webhook"] if row else None
