"""Each call's later price, and their sums. Only the bookkeeper writes this."""

import json
from collections import defaultdict
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, Literal

from pydantic import BaseModel

from shared.clock import Moment, now, stamp
from shared.config.venues import VENUES, venue_of
from shared.duel.forecaster import display_name, is_outside
from shared.markets.purchases import Purchase
from shared.protocol.chain import stored_topics
from shared.protocol.record import Forecast
from shared.scoring import later_price
from shared.scoring.events import SAME_AS, Call, Events
from shared.scoring.later_price import LaterPrice, Side, Sums, Unread
from shared.store.database import Transaction

ON_TIME = timedelta(hours=1)
"""How long after its time a reading is still on time."""

Row = dict[str, Any]
ReadFrom = Literal["quote", "history", "payout", "late", "void"]

_SUMS = """
    SELECT owner, play_money, COUNT(profit), TOTAL(shares), TOTAL(profit), TOTAL(shares * shares),
        TOTAL(shares * profit), TOTAL(profit * profit), TOTAL(shares * shares * variance)
    FROM (SELECT {0} AS owner, play_money, SUM(shares) AS shares, MAX(variance) AS variance,
              SUM(shares * (worth - cost)) AS profit
          FROM later_prices INDEXED BY later_prices_that_count
          WHERE shares > 0 AND {1} AND worth IS NOT NULL
          GROUP BY source, forecaster, play_money, begins)
    GROUP BY owner, play_money"""
_UNREAD = """
    SELECT owner, play_money, SUM(read_from IS NULL) - SUM(is_overdue), SUM(read_from IS 'late'),
        SUM(is_overdue), TOTAL(shares * is_overdue), TOTAL(shares * cost * is_overdue)
    FROM (SELECT {0} AS owner, play_money, shares, cost, read_from,
              read_from IS NULL AND due_at < ? AS is_overdue
          FROM later_prices INDEXED BY later_prices_that_count
          WHERE shares > 0 AND {1} AND (read_from IS NULL OR read_from = 'late'))
    GROUP BY owner, play_money"""


class DueCall(BaseModel):
    id: int
    source: str | None
    venue: str
    market_id: str | None
    question: str | None
    outcome: str
    book: str | None
    backs: bool
    made_at: Moment
    due_at: Moment
    try_at: Moment


async def add_forecast(tx: Transaction, seq: int, forecast: Forecast) -> None:
    """Fix the time and the weight of each tradable outcome of a live forecast."""
    venue = venue_of(forecast.market_id)
    quoted = await tx.rows(
        "SELECT * FROM forecast_results WHERE seq = ? AND mode = 'live' AND was_open"
        " AND forecaster != 'baseline' AND untradable IS NULL AND price IS NOT NULL ORDER BY row",
        seq,
    )
    if not (venue and quoted):
        return
    name, made_at = quoted[0]["forecaster"], forecast.made_at
    due = stamp(later_price.due_at(made_at, forecast.starts_at))
    learned, rows = await _share_learned(tx, name), []
    for each in quoted:
        backs, side = _favoured_side(each)
        ends_at = each["ends_at"] and datetime.fromisoformat(each["ends_at"])
        days_left = later_price.days_left(made_at, forecast.starts_at, ends_at)
        variance = later_price.expected_variance(side.price, days_left)
        same = ("seq", "forecaster", "play_money", "market_id", "outcome", "claim", "event")
        rows.append(
            {column: each[column] for column in (*same, "topics", "made_at")}
            | {"venue": venue, "backs": backs, "due_at": due, "variance": variance}
            | {"gap": side.probability - side.price, "price": side.price, "cost": side.cost}
            | {"shares": later_price.shares_for(side, variance, learned)}
        )
    topics = quoted[0]["topics"].split(",")
    claims = [*(each["claim"] for each in quoted), *(each.removeprefix(SAME_AS) for each in topics)]
    of_its_own = "SELECT * FROM later_prices WHERE begins NOT NULL AND {} = ?1 AND {}".format
    earlier = await tx.rows(
        f"{of_its_own('forecaster', 'due_at > ?2')} UNION {of_its_own('+forecaster', 'event = ?3')}"
        f" UNION {of_its_own('+forecaster', 'claim IN (SELECT value FROM json_each(?4))')}"
        " ORDER BY id",
        *(name, stamp(made_at), quoted[0]["event"], json.dumps(claims)),
    )
    await _add(tx, rows, earlier)


async def add_purchases(tx: Transaction, source: str, purchases: Sequence[Purchase]) -> None:
    """Add those of a source's purchases, given oldest first, that are newer than any it has."""
    earlier = await tx.rows("SELECT * FROM later_prices WHERE source = ? ORDER BY id", source)
    rows = []
    for each in purchases:
        cost, due = float(each.cost / each.shares), later_price.due_at(each.at, None)
        if cost < 1 and not (earlier and stamp(each.at) <= earlier[-1]["made_at"]):
            rows.append(
                each.model_dump(include={"venue", "question", "outcome", "book"})
                | {"source": source, "play_money": VENUES[each.venue].play_money is True}
                | {"market_id": each.market, "backs": True, "topics": stored_topics(each.question)}
                | {"claim": each.contract, "event": each.event or each.contract}
                | {"made_at": stamp(each.at), "due_at": stamp(due), "cost": cost, "variance": 0}
                | {"shares": later_price.shares_for_purchase(cost)}
            )
    await _add(tx, rows, [each for each in earlier if each["begins"]])


async def forget_source(tx: Transaction, source: str) -> None:
    await tx.rows("DELETE FROM later_prices WHERE source = ?", source)


async def due(tx: Transaction, venue: str, most: int) -> list[DueCall]:
    """Return the calls to read. The latest come first, as a quote can still answer those."""
    rows = await tx.rows(
        "SELECT * FROM later_prices WHERE read_from IS NULL AND venue = ? AND try_at <= ?"
        " AND (shares > 0 OR source IS NULL) ORDER BY due_at DESC LIMIT ?",
        *(venue, stamp(now()), most),
    )
    return [DueCall(**row) for row in rows]


async def note(tx: Transaction, id: int, read_from: ReadFrom, worth: float | None) -> None:
    await tx.rows(
        "UPDATE later_prices SET read_from = ?, worth = ? WHERE id = ?", read_from, worth, id
    )


async def put_off(tx: Transaction, id: int, until: datetime) -> None:
    await tx.rows("UPDATE later_prices SET try_at = ? WHERE id = ?", stamp(until), id)


async def of_forecasters(tx: Transaction) -> list[LaterPrice]:
    revision = await tx.tuples(
        "SELECT (SELECT MAX(seq) FROM later_prices), COUNT(*), SUM(due_at < ?) FROM later_prices"
        " INDEXED BY later_prices_unread WHERE read_from IS NULL AND source IS NULL",
        stamp(now() - ON_TIME),
    )
    return await tx.cached(
        "later prices", revision, lambda: _figures(tx, "forecaster", "source IS NULL")
    )


async def of_sources(tx: Transaction) -> list[LaterPrice]:
    return await _figures(tx, "source", "source IS NOT NULL")


async def _figures(tx: Transaction, owner: str, where: str) -> list[LaterPrice]:
    read = await tx.tuples(_SUMS.format(owner, where))
    others = await tx.tuples(_UNREAD.format(owner, where), stamp(now() - ON_TIME))
    sums = {row[:2]: Sums(*row[2:]) for row in read}
    unread = {row[:2]: Unread(*row[2:]) for row in others}
    keys = sorted(sums.keys() | unread.keys())
    # Names cost nothing, so a bot could try them until one got lucky.
    names = {id for id, _ in keys if is_outside(id)}
    return [
        LaterPrice.of(
            *(key[0], display_name(key[0]) if owner == "forecaster" else key[0]),
            *(sums.get(key), unread.get(key, Unread())),
            play_money=key[1],
            calls="its calls" if owner == "forecaster" else "its purchases",
            among=len(names) if key[0] in names else 1,
        )
        for key in keys
    ]


def _favoured_side(row: Row) -> tuple[bool, Side]:
    """Return whether a forecast backs its outcome, and that side. One not on offer costs $1."""
    backs = row["final"] > row["price"]
    said, price = (row[name] if backs else 1 - row[name] for name in ("final", "price"))
    # A side offered under its own price is a stale quote, and would flatter even a guesser.
    cost = max(row["cost_to_back" if backs else "cost_to_oppose"] or 1, price)
    return backs, Side(said, price, cost)


async def _share_learned(tx: Transaction, forecaster: str) -> float:
    (sums,) = await tx.rows(
        "SELECT TOTAL(moved) AS a, TOTAL(moved * moved) AS b, TOTAL(gap * gap) AS c"
        " FROM (SELECT gap, gap * (worth - price) AS moved FROM later_prices WHERE forecaster = ?"
        " AND +shares > 0 AND worth IS NOT NULL AND NOT play_money ORDER BY due_at DESC LIMIT ?)",
        *(forecaster, later_price.CALLS_REMEMBERED),
    )
    return later_price.share_learned(*sums.values())


async def _add(tx: Transaction, rows: list[Row], earlier: list[Row]) -> None:
    """Store calls, in the order made. Those that begin an event share its weight."""
    events, by_event = Events(), defaultdict[int, list[Row]](list)
    for row in earlier:
        events.place(_call_of(row))
    for row in rows:
        # A call that favours no side at its cost leaves the event to a later one.
        event, has_share = events.place(_call_of(row)) if row["shares"] else (0, False)
        if has_share:
            by_event[event].append(row)
        else:
            row["shares"] = 0
    for calls in by_event.values():
        for row in calls:
            row |= {"begins": calls[0]["claim"], "shares": row["shares"] / len(calls)}
    for row in rows:
        await tx.insert("later_prices", **row, try_at=row["due_at"])


def _call_of(row: Row) -> Call:
    """Return a call that holds its topics until its later price is taken."""
    made_s, due_s = (datetime.fromisoformat(row[at]).timestamp() for at in ("made_at", "due_at"))
    topics = tuple(filter(None, row["topics"].split(",")))
    return Call(row["claim"], row["event"], topics, made_s, due_s, 0, None, None, None, due_s)
