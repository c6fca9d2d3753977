"""Each game as the planner last saw it, with its own part in it. Only the planner writes here."""

import json
from collections import Counter
from collections.abc import Collection
from typing import Any, Literal

from pydantic import Field

from shared.clock import Moment, stamp
from shared.collider.camel_models import Camel
from shared.collider.chain import GameSummary
from shared.collider.eligibility import Eligibility, label
from shared.collider.units import from_e8
from shared.store.collider_throws import IS_AT_STAKE, watched
from shared.store.database import Transaction
from shared.store.planner_state import IS_PRUNED

Row = dict[str, Any]
_CHARTED_GAMES = 200


class SeenGame(Camel):
    game_id: str
    board: str | None
    status: Literal["live", "settling", "closed", "settled"]
    eligibility_code: str | None
    scans: int
    candidates: int
    throws: int
    stake_usd: float
    own_throws: int
    own_stake_usd: float
    predicted_pnl_usd: float | None
    pnl_usd: float | None
    points: float | None
    assets_in: dict[str, str]
    assets_out: dict[str, str]
    last_seen_at: Moment


class ProfitPoint(Camel):
    ts: Moment
    pnl_usd: float


class GameTotals(Camel):
    tracked: int
    resolved: int
    pnl_usd: float
    live_stake_usd: float
    """Everyone's stakes in the games that are in play."""
    curve: list[ProfitPoint]
    """The running profit after each of the newest games, oldest first."""


class AssetFlow(Camel):
    """One asset's stakes and returns, in base units."""

    out: str
    pending: str
    returned: str = Field(alias="in")
    net: str


async def note_closed(tx: Transaction, chain: str, live: Collection[str]) -> None:
    await tx.rows(
        "UPDATE collider_seen_games SET is_live = 0, awaits_count = 1"
        " WHERE chain = ? AND is_live = 1 AND game_id NOT IN (SELECT value FROM json_each(?))",
        *(chain, json.dumps(list(live))),
    )


async def uncounted(tx: Transaction, chain: str, most: int) -> list[str]:
    """Return some closed games whose final count of throws has not been read."""
    rows = await tx.rows(
        "SELECT game_id FROM collider_seen_games INDEXED BY collider_seen_games_uncounted"
        " WHERE chain = ? AND awaits_count LIMIT ?",
        *(chain, most),
    )
    return [row["game_id"] for row in rows]


async def note_count(tx: Transaction, chain: str, game: GameSummary) -> None:
    """Store a game's throws and stake. Neither falls, though a node may empty a settled game."""
    await tx.rows(
        "UPDATE collider_seen_games SET throws = MAX(throws, ?), stake_usd = MAX(stake_usd, ?),"
        " awaits_count = 0 WHERE chain = ? AND game_id = ?",
        *(game.throws, float(from_e8(game.stake)), chain, game.game_id),
    )


async def note_cycle(
    tx: Transaction, chain: str, snapshot: Eligibility, *, is_prunable: bool
) -> None:
    """Store the games that a cycle saw. A new one is prunable if asked, or if its chain is."""
    await note_closed(tx, chain, [game.game_id for game in snapshot.per_game])
    for game in snapshot.per_game:
        own: str | None = label(snapshot)
        if game.game_id != snapshot.selected_game_id and snapshot.selected_game_id:
            alone = Eligibility(global_reasons=game.reasons, per_game=[game])
            own = label(alone) if game.reasons else None
        await tx.rows(
            "INSERT INTO collider_seen_games (chain, game_id, is_live, label, throws, stake_usd,"
            f" seen_at, is_prunable) VALUES (?1, ?2, 1, ?3, ?4, ?5, ?6, ?7 OR {IS_PRUNED})"
            " ON CONFLICT DO UPDATE SET is_live = 1,"
            " label = COALESCE(?3, label), throws = ?4, stake_usd = ?5, seen_at = ?6",
            *(chain, game.game_id, own, game.throws, game.stake_usd, stamp(snapshot.ts)),
            is_prunable,
        )


async def note_search(
    tx: Transaction, chain: str, game_id: str, board: str, examined: int, leaders: Row
) -> None:
    await tx.rows(
        "UPDATE collider_seen_games SET board = ?, scans = scans + 1, candidates = candidates + ?,"
        " leaders = ? WHERE chain = ? AND game_id = ?",
        *(board, examined, json.dumps(leaders), chain, game_id),
    )


async def leaders(tx: Transaction, chain: str, game_id: str) -> Row | None:
    row = await tx.row(
        "SELECT leaders FROM collider_seen_games WHERE chain = ? AND game_id = ?", chain, game_id
    )
    return json.loads(row["leaders"]) if row and row["leaders"] else None


async def last_throws(tx: Transaction, chain: str, game_ids: Collection[str]) -> list[str]:
    """Return the id of our last settled throw in each of these games."""
    rows = await tx.rows(
        "SELECT decision_id, MAX(seq) FROM collider_throws INDEXED BY collider_throws_by_game"
        " WHERE chain = ? AND game_id IN (SELECT value FROM json_each(?)) AND result IS NOT NULL"
        " GROUP BY game_id",
        *(chain, json.dumps(list(game_ids))),
    )
    return [row["decision_id"] for row in rows]


async def page(
    tx: Transaction, chain: str, most: int, offset: int, game_id: str | None = None
) -> list[SeenGame]:
    which = "?2 IS NULL" if game_id is None else "game_id = ?2"
    rows = await tx.rows(
        f"SELECT * FROM collider_seen_games WHERE chain = ?1 AND {which}"
        " ORDER BY is_live DESC, seen_at DESC LIMIT ?3 OFFSET ?4",
        *(chain, game_id, most, offset),
    )
    return [await _summary(tx, row) for row in rows]


async def _summary(tx: Transaction, seen: Row) -> SeenGame:
    own = await tx.rows(
        "SELECT asset, amount, value_e8, is_open,"
        " json_extract(entry, '$.basePrediction.pnlUsd') AS predicted,"
        " json_extract(result, '$.actual') AS actual FROM collider_throws"
        f" INDEXED BY collider_throws_by_game WHERE chain = ? AND game_id = ? AND {IS_AT_STAKE}"
        " ORDER BY seq",
        *(seen["chain"], seen["game_id"]),
    )
    actual = json.loads(own[-1]["actual"] or "{}") if own else {}
    whole = actual.get("wholeGame", {})
    staked: Counter[str] = Counter()
    for row in own:
        staked[row["asset"]] += int(row["amount"])
    is_settling = any(row["is_open"] for row in own)
    unsettled: Literal["settling", "closed"] = "settling" if is_settling else "closed"
    return SeenGame(
        game_id=seen["game_id"],
        board=seen["board"],
        status="settled" if whole else "live" if seen["is_live"] else unsettled,
        eligibility_code=seen["label"],
        scans=seen["scans"],
        candidates=seen["candidates"],
        throws=max(seen["throws"], len(own), sum(whole.get("hole_type_counts", {}).values())),
        stake_usd=sum(row["stake_usd"] for row in whole.get("per_user_scoreboard", []))
        or seen["stake_usd"],
        own_throws=len(own),
        own_stake_usd=float(from_e8(sum(row["value_e8"] for row in own))),
        predicted_pnl_usd=own[-1]["predicted"] if own else None,
        pnl_usd=whole.get("pnl_usd"),
        points=sum(bonus["points"] for bonus in actual["bonuses"]) if actual else None,
        assets_in=whole.get("inputs_by_asset")
        or {asset: str(amount) for asset, amount in staked.items()},
        assets_out=whole.get("outputs_by_asset", {}),
        last_seen_at=seen["seen_at"],
    )


async def totals(tx: Transaction, chain: str) -> GameTotals:
    (row,) = await tx.rows(
        "SELECT SUM(seen) AS tracked, SUM(settled) AS resolved, SUM(pnl) AS pnl_e8 FROM"
        " (SELECT (SELECT COUNT(*) FROM collider_seen_games WHERE chain = ?1) AS seen,"
        " COUNT(*) AS settled, COALESCE(SUM(pnl_e8), 0) AS pnl FROM collider_games WHERE chain = ?1"
        " UNION ALL SELECT games_seen, games_settled, pnl_e8"
        " FROM collider_pruned WHERE chain = ?1)",
        chain,
    )
    newest = await tx.rows(
        "SELECT settled_at, pnl_e8 FROM collider_games NOT INDEXED"
        " WHERE chain = ? ORDER BY rowid DESC LIMIT ?",
        *(chain, _CHARTED_GAMES),
    )
    (live,) = await tx.rows(
        "SELECT TOTAL(stake_usd) AS live_stake_usd FROM collider_seen_games"
        " WHERE chain = ? AND is_live = 1",
        chain,
    )
    total_e8, curve = row.pop("pnl_e8"), []
    pnl_usd = float(from_e8(total_e8))
    for game in newest:
        curve.append(ProfitPoint(ts=game["settled_at"], pnl_usd=float(from_e8(total_e8))))
        total_e8 -= game["pnl_e8"]
    return GameTotals(**row, **live, pnl_usd=pnl_usd, curve=curve[::-1])


async def flows(tx: Transaction, chain: str, session_id: str) -> dict[str, AssetFlow]:
    """Return each asset's flow in the games that settled in a session, and in all open ones."""
    sums = await settled_flows(tx, session_id) | {"pending": Counter[str]()}
    for decision in await watched(tx, chain):
        sums["pending"][decision.asset] += decision.amount
    return {
        asset: AssetFlow(
            **{name: str(each[asset]) for name, each in sums.items()},
            net=str(sums["in"][asset] - sums["out"][asset]),
        )
        for asset in set().union(*sums.values())
    }


async def settled_flows(
    tx: Transaction, session_id: str, game_id: str | None = None
) -> dict[str, Counter[str]]:
    """Sum what went `out` and came `in`, in the pruned games and in one or all of the rest."""
    pruned = await tx.row("SELECT flows FROM collider_pruned WHERE session_id = ?", session_id)
    before = json.loads(pruned["flows"]) if pruned else {}
    sums = {name: Counter[str](before.get(name, {})) for name in ("out", "in")}
    rows = await tx.rows(
        "SELECT game_id, asset, amount,"
        " json_extract(result, '$.actual.wholeGame.outputs_by_asset') AS returned"
        " FROM collider_games AS games JOIN collider_throws INDEXED BY collider_throws_by_game"
        " USING (chain, game_id, user) WHERE games.session_id = ?1"
        f" AND (?2 IS NULL OR game_id = ?2) AND {IS_AT_STAKE}",
        *(session_id, game_id),
    )
    for row in rows:
        sums["out"][row["asset"]] += int(row["amount"])
    for returned in {row["game_id"]: row["returned"] for row in rows if row["returned"]}.values():
        sums["in"].update({asset: int(amount) for asset, amount in json.loads(returned).items()})
    return sums
