"""The paper and shadow books. No money moves. Only the bookkeeper writes these tables."""

import json
from collections.abc import Collection
from dataclasses import dataclass
from datetime import datetime
from decimal import Decimal
from typing import Any, Literal

from pydantic import BaseModel

from shared.clock import now, stamp
from shared.config.settings import Settings
from shared.money import Amount, from_micro_usd, to_micro_usd
from shared.protocol.record import BookSettings
from shared.store.database import Transaction

Book = Literal["paper", "shadow"]
Status = Literal["open", "won", "lost", "split", "void", "sold"]
"""`split` was paid a part of its payout, and `void` had its stake returned."""
_MONEY = ("cost", "payout", "worth", "sold_for")
_IS_BY = "EXISTS (SELECT 1 FROM forecasts WHERE id = duel_id AND forecaster = ?{})".format


@dataclass(frozen=True)
class BookRules:
    auto_bet: bool
    bet_size_usdc: Decimal
    min_confidence: float | None
    bankroll_usd: Decimal
    max_market_usd: Decimal
    max_event_usd: Decimal
    max_day_usd: Decimal


class Position(BaseModel):
    duel_id: str
    book: Book
    market_id: str
    event_id: str
    outcome: str
    backs: bool
    cost: Amount
    payout: Amount
    worth: Amount
    status: Status = "open"
    priced_by: str
    opened_at: str
    sold_for: Amount | None = None
    sold_by: str | None = None
    """The duel whose bet on another side closed it."""
    contract: str | None = None
    """The two-sided market that it is a side of, whether it was bet on alone or in its event."""
    is_first_side: bool | None = None
    pool_shares: dict[str, Amount] | None = None
    """What it holds of a parimutuel pool, by outcome. A pool has no fixed payout."""


class Bet(BaseModel):
    duel_id: str
    market_id: str
    question: str | None = None
    outcome_index: int
    amount_usdc: float
    tx_hash: str | None
    status: Literal["placed", "failed", "skipped"]
    error: str | None
    timestamp: str
    paper: bool
    position: Position | None = None
    winner: str | None = None
    confidence: float | None = None
    recommended_position: str | None = None


class BookTotals(BaseModel):
    open: int
    closed: int
    won: int
    staked_usd: Amount
    realised_usd: Amount
    unrealised_usd: Amount


async def chosen_settings(tx: Transaction) -> BookSettings:
    return BookSettings.model_validate_json(
        (await tx.rows("SELECT * FROM book_settings"))[0]["settings"]
    )


async def choose_settings(tx: Transaction, chosen: BookSettings) -> None:
    await tx.rows("UPDATE book_settings SET settings = ?", chosen.model_dump_json())


async def rules(tx: Transaction, settings: Settings) -> BookRules:
    defaults: dict[str, Any] = {
        "auto_bet": True,
        "bet_size_usdc": Decimal(10),
        "min_confidence": None,
    }
    chosen = {name: value for name, value in await chosen_settings(tx) if value is not None}
    from_settings = {
        name: getattr(settings, f"mesh_{name}")
        for name in BookSettings.model_fields
        if name not in defaults
    }
    return BookRules(**defaults | from_settings | chosen)


async def has_bet(tx: Transaction, duel_id: str) -> bool:
    return bool(await tx.row("SELECT 1 FROM bets WHERE duel_id = ?", duel_id))


async def skip(tx: Transaction, duel_id: str, market_id: str, reason: str) -> None:
    await _add_bet(tx, duel_id, market_id, -1, Decimal(0), reason)


async def place(tx: Transaction, position: Position, outcome_index: int) -> None:
    await _add_bet(tx, position.duel_id, position.market_id, outcome_index, position.cost, None)
    await tx.insert("positions", **_row(position))


async def update(tx: Transaction, position: Position, **changes: object) -> None:
    changed = position.model_copy(update=changes)
    if changed != position:
        row = _row(changed)
        await tx.rows(
            f"UPDATE positions SET {', '.join(f'{name} = ?' for name in changes)}"
            " WHERE duel_id = ?",
            *(*(row[name] for name in changes), position.duel_id),
        )


async def positions_in(tx: Transaction, market_id: str) -> list[Position]:
    rows = await tx.rows("SELECT * FROM positions WHERE market_id = ?", market_id)
    return [_position(row) for row in rows]


async def held(tx: Transaction, book: Book, market_id: str, contract: str | None) -> list[Position]:
    """Return the open positions in a market, and in one of its contracts under any other name."""
    rows = await tx.rows(
        "SELECT * FROM positions"
        " WHERE (market_id = ? OR contract = ?) AND status = 'open' AND book = ?",
        *(market_id, contract, book),
    )
    return [_position(row) for row in rows]


async def committed(tx: Transaction, event_id: str) -> tuple[Decimal, Decimal, Decimal]:
    """Return the paper book's open stake in this event, its stakes today and its net outlay."""
    (row,) = await tx.rows(
        "SELECT SUM(cost) FILTER (WHERE event_id = ? AND status = 'open') AS event,"
        " SUM(cost) FILTER (WHERE opened_at >= ?) AS today,"
        " SUM(cost - worth * (status != 'open')) AS outlay FROM positions WHERE book = 'paper'",
        *(event_id, stamp(now())[:10]),
    )
    event, today, outlay = (from_micro_usd(total or 0) for total in row.values())
    return event, today, outlay


async def totals(
    tx: Transaction, book: Book | Literal["self-reported"], forecaster: str | None = None
) -> BookTotals:
    """Return a book's totals. Bets on market files are summed apart, as `self-reported`."""
    (row,) = await tx.rows(
        "SELECT SUM(status = 'open') AS open, SUM(status != 'open') AS closed,"
        " SUM(status = 'won') AS won, SUM(cost) AS staked_usd,"
        " SUM(worth - cost) FILTER (WHERE status != 'open') AS realised_usd,"
        " SUM(worth - cost) FILTER (WHERE status = 'open') AS unrealised_usd"
        " FROM positions WHERE ?1 = IIF(market_id LIKE 'file:%', 'self-reported', book)"
        f" AND (?2 IS NULL OR {_IS_BY(2)})",
        *(book, forecaster),
    )
    return BookTotals.model_validate(
        {k: from_micro_usd(v or 0) if k.endswith("_usd") else v or 0 for k, v in row.items()}
    )


async def bet_of(tx: Transaction, duel_id: str) -> Bet | None:
    return next(iter(await _bets(tx, "duel_id = ?", duel_id)), None)


async def newest_bets(
    tx: Transaction,
    *,
    with_skipped: bool,
    most: int,
    offset: int,
    book: Book | None = None,
    only_open: bool = False,
    forecaster: str | None = None,
) -> list[Bet]:
    return await _bets(
        tx,
        "(?1 OR bets.status != 'skipped') AND (?2 IS NULL OR book = ?2)"
        f" AND (?6 IS NULL OR {_IS_BY(6)})"
        " AND (NOT ?3 OR positions.status = 'open') ORDER BY timestamp DESC LIMIT ?4 OFFSET ?5",
        *(with_skipped, book, only_open, most, offset, forecaster),
    )


async def position_of(tx: Transaction, duel_id: str) -> Position | None:
    row = await tx.row("SELECT * FROM positions WHERE duel_id = ?", duel_id)
    return _position(row) if row else None


async def standing_at(
    tx: Transaction, duel_id: str, ended_at: datetime, contracts: Collection[str]
) -> list[Position]:
    """Return the earlier bets on these markets that a duel found, even if it sold them."""
    rows = await tx.rows(
        "SELECT * FROM positions WHERE (market_id IN (SELECT value FROM json_each(?1))"
        " OR contract IN (SELECT value FROM json_each(?1))) AND duel_id != ?2 AND opened_at <= ?3"
        " AND (sold_for IS NULL OR sold_by IN (SELECT duel_id FROM bets WHERE timestamp >= ?3))"
        " ORDER BY opened_at",
        *(json.dumps(list(contracts)), duel_id, stamp(ended_at)),
    )
    return [_position(row) for row in rows]


async def _bets(tx: Transaction, where: str, *values: object) -> list[Bet]:
    rows = await tx.rows(
        "SELECT bets.*, winner, confidence, recommended_position, (SELECT"
        " json_extract(market, '$.question') FROM duels WHERE duel_id = bets.duel_id) AS question"
        " FROM bets LEFT JOIN verdicts USING (duel_id) LEFT JOIN positions USING (duel_id)"
        f" WHERE {where}",
        *values,
    )
    bets = [Bet.model_validate(row) for row in rows]
    for bet in bets:
        bet.position = await position_of(tx, bet.duel_id)
    return bets


async def _add_bet(
    tx: Transaction,
    duel_id: str,
    market_id: str,
    index: int,
    amount: Decimal,
    skipped_for: str | None,
) -> None:
    await tx.insert(
        "bets",
        duel_id=duel_id,
        market_id=market_id,
        outcome_index=index,
        amount_usdc=float(amount),
        status="skipped" if skipped_for else "placed",
        error=skipped_for,
        timestamp=stamp(now()),
        paper=True,
    )


def _row(position: Position) -> dict[str, Any]:
    row = position.model_dump(mode="json")
    money = {k: to_micro_usd(getattr(position, k)) for k in _MONEY if row[k] is not None}
    shares = row["pool_shares"]
    return row | money | {"pool_shares": shares and json.dumps(shares)}


def _position(row: dict[str, Any]) -> Position:
    money = {name: from_micro_usd(row[name]) for name in _MONEY if row[name] is not None}
    shares = row["pool_shares"]
    return Position.model_validate(row | money | {"pool_shares": shares and json.loads(shares)})
