"""The planner's throws, from intent to settlement. Only the planner writes these tables."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, Json

from shared.clock import Moment, now, stamp
from shared.collider.canonical import Artifact
from shared.collider.rc1.intents import Intent
from shared.collider.throws import Controls, Throw
from shared.collider.units import Units
from shared.store.database import Transaction
from shared.store.planner_state import IS_PRUNED

Fate = Literal["dry-run", "unknown", "accepted", "refused", "placed", "void"]
"""`unknown` until the chain answers; `placed` once seen on the board; `void` if it never was."""
AT_STAKE = ("unknown", "accepted", "refused", "placed")
"""A node can report an error and keep the throw, so even a refused one counts until it is void."""
IS_AT_STAKE = f"fate IN {AT_STAKE}"
_COLUMNS = (
    "decision_id, chain, session_id, game_id, map_name, user, asset, amount, value_e8, controls,"
    " data_commit, fate, hole_type, ts"
)


class Decision(BaseModel):
    decision_id: str
    chain: str
    session_id: str
    game_id: str
    map_name: str
    user: str
    asset: str
    amount: Units
    value_e8: int
    controls: Controls
    data_commit: str
    fate: Fate
    hole_type: int | None = None
    ts: Moment

    def find_in(self, throws: Sequence[Throw]) -> Throw | None:
        wanted = (self.data_commit, self.user)
        return next((each for each in throws if (each.data_commit, each.user) == wanted), None)


class _Row(Decision):
    controls: Json[Controls]


@dataclass(frozen=True)
class SessionTotals:
    """Where the session stands."""

    throws: int
    realised_e8: int
    games_settled: int
    last_throw_at: datetime | None
    open: list[Decision]
    """Stakes that are, or may be, in a game that has not settled; from any session."""
    has_pending_intent: bool = False
    realised_by_asset_e8: Mapping[str, int] = field(default_factory=dict)

    @property
    def worst_loss_e8(self) -> int:
        """The session's loss in all or in any one asset, whichever is most."""
        return -min([self.realised_e8, *self.realised_by_asset_e8.values()])

    def at_risk_e8(self, asset: str) -> int:
        """Return the loss in all or in this asset, whichever is more, if every open stake lost."""
        open_e8 = sum(decision.value_e8 for decision in self.open if decision.asset == asset)
        in_asset = open_e8 - self.realised_by_asset_e8.get(asset, 0)
        return max(in_asset, self.open_e8 - self.realised_e8)

    @property
    def open_e8(self) -> int:
        return sum(decision.value_e8 for decision in self.open)

    @property
    def unconfirmed(self) -> list[Decision]:
        return [decision for decision in self.open if decision.fate != "placed"]


async def add(
    tx: Transaction,
    decision: Decision,
    commit: Artifact,
    entry: dict[str, Any],
    intent: Intent | None = None,
    *,
    is_passing_plan: bool = False,
) -> None:
    await tx.insert(
        "collider_artifacts", cid=commit.cid, sha256=commit.sha256, content=commit.content
    )
    is_prunable = await _is_prunable(tx, decision)
    await tx.insert(
        "collider_throws",
        **decision.model_dump(mode="json") | {"controls": json.dumps(decision.controls)},
        is_open=decision.fate != "dry-run",
        entry=json.dumps(entry),
        intent=intent and intent.model_dump_json(),
        pending_on=intent and intent.network_domain,
        is_prunable=is_prunable,
        is_passing_plan=is_passing_plan,
        # The record cannot be pruned, so nothing of such a throw is due to it.
        recorded=2 * is_prunable,
    )


async def _is_prunable(tx: Transaction, decision: Decision) -> bool:
    """Return whether a throw is prunable. A game's throws all follow its first."""
    (row,) = await tx.rows(
        "SELECT COALESCE((SELECT is_prunable FROM collider_throws"
        " INDEXED BY collider_throws_by_game WHERE chain = ?1 AND game_id = ?2),"
        f" {IS_PRUNED}) AS is_prunable",
        *(decision.chain, decision.game_id),
    )
    return bool(row["is_prunable"])


async def note_answer(tx: Transaction, decision_id: str, fate: Fate, detail: str) -> None:
    """Store the chain's answer to a throw, unless the board has already shown it."""
    await tx.rows(
        "UPDATE collider_throws SET fate = ?, fate_detail = ?"
        " WHERE decision_id = ? AND fate = 'unknown'",
        *(fate, detail or None, decision_id),
    )


async def confirm(tx: Transaction, decision: Decision, throw: Throw) -> None:
    await tx.rows(
        "UPDATE collider_throws SET fate = 'placed', throw_id = ?, value_e8 = ?, accepted = ?,"
        " pending_on = NULL WHERE decision_id = ? AND fate != 'placed'",
        *(throw.id, throw.value_usd_e8, throw.model_dump_json(), decision.decision_id),
    )


async def pending(tx: Transaction) -> list[tuple[Decision, Intent]]:
    """Return the pending intents on every chain, since one network may have two names."""
    rows = await tx.rows(
        f"SELECT {_COLUMNS}, intent FROM collider_throws WHERE pending_on IS NOT NULL"
    )
    return [(_Row.model_validate(row), Intent.model_validate_json(row["intent"])) for row in rows]


async def end_intent(tx: Transaction, decision_id: str, fate: Fate, detail: str) -> None:
    """End an intent that can no longer enter a block, and that its board does not show."""
    await tx.rows(
        "UPDATE collider_throws SET pending_on = NULL, is_open = is_open AND ?1 != 'void',"
        " fate = IIF(is_open, ?1, fate), fate_detail = LTRIM(IFNULL(fate_detail, '') || ' ' || ?2)"
        " WHERE decision_id = ?3 AND pending_on IS NOT NULL",
        *(fate, detail, decision_id),
    )


async def outcome(tx: Transaction, decision_id: str) -> tuple[Fate, str, int | None]:
    """Return a throw's fate, what the chain said of it, and the block that took it."""
    (row,) = await tx.rows(
        "SELECT fate, fate_detail, json_extract(accepted, '$.accepted_at_height') AS height"
        " FROM collider_throws WHERE decision_id = ?",
        decision_id,
    )
    return row["fate"], row["fate_detail"] or "", row["height"]


async def make_void(tx: Transaction, decision_id: str) -> None:
    await tx.rows(
        "UPDATE collider_throws SET fate = 'void', is_open = 0 WHERE decision_id = ?", decision_id
    )


async def close(
    tx: Transaction, decision_id: str, hole_type: int | None, result: dict[str, Any] | None
) -> None:
    await tx.rows(
        "UPDATE collider_throws SET is_open = 0, pending_on = NULL, hole_type = ?, result = ?"
        " WHERE decision_id = ?",
        *(hole_type, result and json.dumps(result), decision_id),
    )


async def book_game(
    tx: Transaction,
    decision: Decision,
    session_id: str,
    pnl_e8: int,
    by_asset_e8: Mapping[str, int],
    report: Any,
) -> bool:
    """Book a game's profit, in all and by asset. Returns False if it has been booked already."""
    rows = await tx.rows(
        "INSERT INTO collider_games VALUES (?, ?, ?, ?, ?, ?, ?)"
        " ON CONFLICT DO NOTHING RETURNING 1",
        *(decision.chain, decision.game_id, decision.user, session_id, pnl_e8),
        *(json.dumps(report), stamp(now())),
    )
    for asset, gain_e8 in by_asset_e8.items() if rows else ():
        await tx.rows(
            "INSERT INTO collider_asset_profits VALUES (?1, ?2, ?3)"
            " ON CONFLICT DO UPDATE SET pnl_e8 = pnl_e8 + ?3",
            *(session_id, asset, gain_e8),
        )
    return bool(rows)


async def watched(tx: Transaction, chain: str) -> list[Decision]:
    return await _decisions(
        tx, "INDEXED BY collider_throws_open WHERE chain = ? AND is_open", chain
    )


async def recent(tx: Transaction, chain: str, most: int) -> list[Decision]:
    return await _decisions(
        tx, f"WHERE chain = ? AND {IS_AT_STAKE} ORDER BY seq DESC LIMIT ?", chain, most
    )


async def session_totals(tx: Transaction, chain: str, session_id: str) -> SessionTotals:
    (totals,) = await tx.rows(
        "SELECT SUM(throws) AS throws, SUM(pnl) AS realised_e8, SUM(games) AS games_settled FROM"
        f" (SELECT (SELECT COUNT(*) FROM collider_throws WHERE session_id = ?1 AND {IS_AT_STAKE})"
        " AS throws, COALESCE(SUM(pnl_e8), 0) AS pnl, COUNT(*) AS games"
        " FROM collider_games WHERE session_id = ?1 UNION ALL"
        " SELECT throws, pnl_e8, games_settled FROM collider_pruned WHERE session_id = ?1)",
        session_id,
    )
    in_flight = await tx.row(
        "SELECT 1 FROM collider_throws INDEXED BY collider_throws_one_in_flight"
        " WHERE pending_on IS NOT NULL AND chain = ?",
        chain,
    )
    by_asset = await tx.rows(
        "SELECT asset, pnl_e8 FROM collider_asset_profits WHERE session_id = ?", session_id
    )
    return SessionTotals(
        **totals,
        realised_by_asset_e8={row["asset"]: row["pnl_e8"] for row in by_asset},
        last_throw_at=next((decision.ts for decision in await recent(tx, chain, 1)), None),
        open=await watched(tx, chain),
        has_pending_intent=bool(in_flight),
    )


async def is_open(tx: Transaction, decision_id: str) -> bool:
    return bool(
        await tx.row("SELECT 1 FROM collider_throws WHERE decision_id = ? AND is_open", decision_id)
    )


async def decisions_since(tx: Transaction, chain: str, moment: datetime) -> int:
    (row,) = await tx.rows(
        "SELECT COUNT(*) AS count FROM collider_throws WHERE chain = ? AND ts >= ?",
        chain,
        stamp(moment),
    )
    return int(row["count"])


async def last_seq(tx: Transaction) -> int:
    return int(
        (await tx.rows("SELECT COALESCE(MAX(seq), 0) AS seq FROM collider_throws"))[0]["seq"]
    )


async def unrecorded(tx: Transaction, chain: str) -> list[dict[str, Any]]:
    """Return the throws that are due to the record, each with its game's `chain` there."""
    return await tx.rows(
        "SELECT game_id, data_commit, reveal_cid, is_open, recorded, COALESCE(recorded_chain,"
        " (SELECT MIN(recorded_chain) FROM collider_throws INDEXED BY collider_throws_by_game"
        " WHERE chain = due.chain AND game_id = due.game_id), chain) AS chain"
        " FROM collider_throws AS due INDEXED BY collider_throws_unrecorded"
        " WHERE due.chain = ? AND recorded < 2 AND fate != 'dry-run' ORDER BY seq",
        chain,
    )


async def mark_recorded(tx: Transaction, data_commit: str, stage: int) -> None:
    await tx.rows(
        "UPDATE collider_throws SET recorded = MAX(recorded, ?) WHERE data_commit = ?",
        stage,
        data_commit,
    )


async def entry_of(tx: Transaction, decision_id: str) -> dict[str, Any]:
    (row,) = await tx.rows("SELECT entry FROM collider_throws WHERE decision_id = ?", decision_id)
    return dict(json.loads(row["entry"]))


async def newest_throws(
    tx: Transaction, chain: str, most: int, offset: int = 0, game_id: str | None = None
) -> list[dict[str, Any]]:
    where = "INDEXED BY collider_throws_by_game WHERE game_id = ?4 AND" if game_id else "WHERE"
    rows = await tx.rows(
        "SELECT entry, fate, fate_detail, throw_id FROM collider_throws"
        f" {where} chain = ?1 ORDER BY seq DESC LIMIT ?2 OFFSET ?3",
        *(chain, most, offset, *filter(None, [game_id])),
    )
    return [
        json.loads(row["entry"])
        | {"fate": row["fate"], "fateDetail": row["fate_detail"], "throwId": row["throw_id"]}
        | {"submitted": row["fate"] in AT_STAKE and row["fate"] != "refused"}
        for row in rows
    ]


async def newest_results(
    tx: Transaction,
    chain: str,
    most: int,
    offset: int = 0,
    game_id: str | None = None,
    decision_id: str | None = None,
) -> list[dict[str, Any]]:
    rows = await tx.rows(
        f"SELECT result {_results(game_id, decision_id)} ORDER BY seq DESC LIMIT ?4 OFFSET ?5",
        *(chain, game_id, decision_id, most, offset),
    )
    return [json.loads(row["result"]) for row in rows]


async def count_results(
    tx: Transaction, chain: str, game_id: str | None = None, decision_id: str | None = None
) -> int:
    (row,) = await tx.rows(
        f"SELECT COUNT(*) AS count {_results(game_id, decision_id)}", chain, game_id, decision_id
    )
    return int(row["count"])


def _results(game_id: str | None, decision_id: str | None) -> str:
    """Return the FROM clause for results. `?2 IS NULL OR ...` would defeat the indexes."""
    table = "collider_throws" + " INDEXED BY collider_throws_by_game" * (game_id is not None)
    game = "?2 IS NULL" if game_id is None else "game_id = ?2"
    decision = "?3 IS NULL" if decision_id is None else "decision_id = ?3"
    return f"FROM {table} WHERE chain = ?1 AND result IS NOT NULL AND {game} AND {decision}"


async def _decisions(tx: Transaction, where: str, *values: object) -> list[Decision]:
    rows = await tx.rows(f"SELECT {_COLUMNS} FROM collider_throws {where}", *values)
    return [_Row.model_validate(row) for row in rows]
