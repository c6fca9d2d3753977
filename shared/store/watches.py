"""Watched markets and their alerts. Only the moderator writes these tables."""

import json
from typing import Any

from pydantic import BaseModel

from shared.clock import Moment, now, stamp
from shared.duel.assessment import Recommendation
from shared.money import Share
from shared.protocol.desk import WatchTerms
from shared.store.database import Transaction


class Watch(BaseModel):
    """Its webhook is a secret, and is kept apart."""

    terms: WatchTerms
    duel_id: str | None = None
    debated_at: Moment | None = None
    debated_price: Share | None = None
    price: Share | None = None
    position: Recommendation = "neutral"
    trouble: str | None = None
    misses: int = 0
    """Duels in a row that gave no advice."""


async def add(tx: Transaction, terms: WatchTerms, webhook: str | None) -> None:
    known = await get(tx, terms.market.ref)
    is_same = known and known.terms.choice == terms.choice
    watch = known.model_copy(update={"terms": terms}) if known and is_same else Watch(terms=terms)
    await tx.rows(
        "INSERT INTO watches VALUES (?1, ?2, ?3)"
        " ON CONFLICT DO UPDATE SET watch = ?2, webhook = COALESCE(?3, webhook)",
        *(terms.market.ref, watch.model_dump_json(), webhook),
    )


async def update(tx: Transaction, watch: Watch) -> None:
    await tx.rows(
        "UPDATE watches SET watch = ? WHERE market_id = ?",
        *(watch.model_dump_json(), watch.terms.market.ref),
    )


async def remove(tx: Transaction, market_id: str) -> bool:
    return bool(await tx.rows("DELETE FROM watches WHERE market_id = ? RETURNING 1", market_id))


async def get(tx: Transaction, market_id: str) -> Watch | None:
    row = await tx.row("SELECT watch FROM watches WHERE market_id = ?", market_id)
    return Watch.model_validate_json(row["watch"]) if row else None


async def every(tx: Transaction) -> list[Watch]:
    rows = await tx.rows("SELECT watch FROM watches ORDER BY rowid")
    return [Watch.model_validate_json(row["watch"]) for row in rows]


async def alert(tx: Transaction, body: dict[str, Any]) -> None:
    await tx.rows(
        "INSERT OR IGNORE INTO alerts (id, market_id, body, webhook, due_at)"
        " SELECT ?, market_id, ?, webhook, ? FROM watches WHERE market_id = ?",
        *(body["id"], json.dumps(body), stamp(now()), body["market_id"]),
    )


async def alerts_due(tx: Transaction) -> list[dict[str, Any]]:
    return await tx.rows("SELECT * FROM alerts WHERE due_at <= ?", stamp(now()))


async def note_try(tx: Transaction, id: str, trouble: str | None, again: Moment | None) -> None:
    await tx.rows(
        "UPDATE alerts SET tries = tries + 1, due_at = ?, trouble = ? WHERE id = ?",
        *(again and stamp(again), trouble, id),
    )


async def listing(tx: Transaction) -> dict[str, Any]:
    """The watchlist and the newest alerts, as the command and the API show them."""
    alerts = await tx.rows("SELECT body, trouble FROM alerts ORDER BY rowid DESC LIMIT 20")
    return {
        "watches": [
            {"market_id": watch.terms.market.ref, "question": watch.terms.market.question}
            | watch.terms.model_dump(mode="json", include={"every_s", "move"})
            | watch.model_dump(mode="json", exclude={"terms"})
            for watch in await every(tx)
        ],
        "alerts": [json.loads(row["body"]) | {"trouble": row["trouble"]} for row in alerts],
    }
