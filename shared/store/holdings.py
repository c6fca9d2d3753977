"""What the trader really holds. Only the bookkeeper writes these tables."""

import json
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_json

from shared.clock import Moment
from shared.duel.assessment import Margins
from shared.markets.exposure import EventShape
from shared.markets.market import Market
from shared.markets.positions import Account, HeldQuote, side_name
from shared.money import Amount, from_micro_usd, to_micro_usd
from shared.store.database import Transaction

_IS_IT = "source = ? AND market_id = ? AND outcome = ? AND backs = ?"


class HoldingSource(BaseModel):
    name: str
    account: Account | None = None
    """Set if it is followed, and so read again in every round."""
    read_at: Moment
    trouble: str | None = None
    """Why the last attempt to read it failed. What it held before is kept."""
    skipped: list[str] = []
    notes: list[str] = []


class Holding(BaseModel):
    source: str
    market_id: str
    outcome: str
    backs: bool
    contract: str | None
    is_first_side: bool | None
    book: str | None
    shares: Amount
    cost: Amount | None
    market: Market
    quote: HeldQuote
    margins: Margins
    trouble: str | None = None

    @property
    def side(self) -> str:
        return side_name(self.outcome, self.backs)

    @property
    def side_id(self) -> tuple[str, str]:
        """The side's id, which is the same in every source and survives a renamed outcome."""
        return self.market_id, self.book or self.side

    @property
    def id(self) -> str:
        """An id that is the same for as long as this source holds this side."""
        return " ".join([self.source, *self.side_id])

    @property
    def key(self) -> tuple[str, str, str, bool]:
        return self.source, self.market_id, self.outcome, self.backs


async def sources(tx: Transaction) -> dict[str, HoldingSource]:
    rows = await tx.rows("SELECT * FROM holding_sources ORDER BY rowid")
    return {
        row["name"]: HoldingSource(**_parsed(row, "account", "skipped", "notes")) for row in rows
    }


async def save_source(tx: Transaction, source: HoldingSource) -> None:
    row = source.model_dump(mode="json")
    await tx.rows(
        "INSERT INTO holding_sources VALUES (?1, ?2, ?3, ?4, ?5, ?6) ON CONFLICT"
        " DO UPDATE SET account = ?2, read_at = ?3, trouble = ?4, skipped = ?5, notes = ?6",
        *(source.name, source.account and source.account.model_dump_json(), row["read_at"]),
        *(source.trouble, json.dumps(source.skipped), json.dumps(source.notes)),
    )


async def remove_source(tx: Transaction, name: str) -> None:
    await tx.rows("DELETE FROM holding_sources WHERE name = ?", name)


async def every(tx: Transaction, source: str | None = None) -> list[Holding]:
    return await _holdings(tx, "?1 IS NULL OR source = ?1", source)


async def in_markets(tx: Transaction, market_ids: Collection[str]) -> list[Holding]:
    ids = json.dumps(list(market_ids))
    return await _holdings(tx, "market_id IN (SELECT value FROM json_each(?))", ids)


async def replace(tx: Transaction, old: Iterable[Holding], new: Iterable[Holding] = ()) -> None:
    for holding in old:
        await tx.rows(f"DELETE FROM holdings WHERE {_IS_IT}", *holding.key)
    for holding in new:
        await tx.insert("holdings", **_row(holding))


async def reprice(tx: Transaction, holding: Holding) -> None:
    """Store a holding's new quote, unless its size has changed since the bids were read."""
    row = _row(holding)
    await tx.rows(
        "UPDATE holdings SET market = ?, quote = ?, margins = ?, trouble = ?"
        f" WHERE {_IS_IT} AND shares = ?",
        *(row[name] for name in ("market", "quote", "margins", "trouble")),
        *(*holding.key, row["shares"]),
    )


async def event_shapes(tx: Transaction) -> dict[str, EventShape]:
    rows = await tx.rows("SELECT * FROM held_events")
    return {row["event_id"]: EventShape.model_validate_json(row["shape"]) for row in rows}


async def save_event_shapes(
    tx: Transaction, shapes: Mapping[str, EventShape], kept: Collection[str]
) -> None:
    """Store these shapes, and forget those of all events but the `kept`."""
    for event_id, shape in shapes.items():
        await tx.rows("REPLACE INTO held_events VALUES (?, ?)", event_id, shape.model_dump_json())
    await tx.rows(
        "DELETE FROM held_events WHERE event_id NOT IN (SELECT value FROM json_each(?))",
        json.dumps(list(kept)),
    )


async def forecasts_on(tx: Transaction, market: Market, most: int = 8) -> list[str]:
    """Return the ids of live duels that priced a market, alone or in its event, newest first.

    A head-to-head prices the bear's outcome too, though only the bull's is on the record.
    """
    rows = await tx.rows(
        "SELECT id, seq FROM forecasts JOIN assessments ON duel_id = id"
        " WHERE COALESCE(contract, market_id) = ?1 AND mode = 'live'"
        " UNION SELECT forecasts.id, seq FROM forecasts JOIN duels ON duel_id = forecasts.id"
        " WHERE forecasts.market_id = ?2 AND forecasts.mode = 'live'"
        " AND json_extract(framing, '$.mode') = 'head-to-head'"
        " AND EXISTS (SELECT 1 FROM json_each(market, '$.outcomes')"
        " WHERE json_extract(value, '$.contract') = ?1"
        " AND json_extract(value, '$.name') = json_extract(framing, '$.bear_outcome'))"
        " ORDER BY seq DESC LIMIT ?3",
        *(market.ref, market.event_id, most),
    )
    return [row["id"] for row in rows]


async def proven_among(tx: Transaction, duel_ids: Collection[str]) -> set[str]:
    """Return those of these duels whose forecaster was proven at the verdict."""
    rows = await tx.rows(
        "SELECT duel_id FROM assessments WHERE duel_id IN (SELECT value FROM json_each(?))"
        " AND json_extract(assessment, '$.proven')",
        json.dumps(list(duel_ids)),
    )
    return {row["duel_id"] for row in rows}


async def _holdings(tx: Transaction, where: str, value: object) -> list[Holding]:
    found = []
    for row in await tx.rows(f"SELECT * FROM holdings WHERE {where} ORDER BY rowid", value):
        sums = {k: from_micro_usd(row[k]) for k in ("shares", "cost") if row[k] is not None}
        found.append(Holding(**_parsed(row, "market", "quote", "margins") | sums))
    return found


def _parsed(row: dict[str, Any], *names: str) -> dict[str, Any]:
    return row | {name: json.loads(row[name] or "null") for name in names}


def _row(holding: Holding) -> dict[str, Any]:
    return dict(holding) | {
        "shares": to_micro_usd(holding.shares),
        "cost": None if holding.cost is None else to_micro_usd(holding.cost),
        "market": holding.market.model_dump_json(exclude={"rules"}),
        "quote": holding.quote.model_dump_json(),
        "margins": to_json(holding.margins).decode(),
    }
