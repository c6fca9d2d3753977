"""What the planner has done on the chain that it is on, or was on last."""

from datetime import datetime

from shared.collider.camel_models import Camel
from shared.collider.log_entries import RunEntry, ThrowEntry
from shared.collider.result_entry import ArtifactDocument, ResultEntry
from shared.store import collider_games, collider_scores, collider_throws, planner_state
from shared.store.collider_games import AssetFlow, GameTotals, SeenGame
from shared.store.database import Transaction
from shared.store.score_range import ScoreRange, cached_score_range


class Reveals(Camel):
    count: int
    returned: int
    rows: list[ResultEntry]
    last_in_game: list[str]
    """The `decisionId` of each row that is our last in its game, whose profit they all carry."""


class Games(Camel):
    totals: GameTotals
    games: list[SeenGame]


class Flows(Camel):
    flows: dict[str, AssetFlow] | None
    """Each asset's flow. None until the planner has run."""


async def reveals(
    tx: Transaction,
    most: int,
    offset: int,
    *,
    with_artifacts: bool = False,
    game_id: str | None = None,
    decision_id: str | None = None,
) -> Reveals:
    """Return a page of settled throws, newest first."""

    async def document(cid: str) -> ArtifactDocument:
        return ArtifactDocument.model_validate_json(await collider_scores.artifact(tx, cid))

    chain = await _chain(tx)
    found = await collider_throws.newest_results(tx, chain, most, offset, game_id, decision_id)
    rows = [ResultEntry(**row) for row in found]
    for row in rows if with_artifacts else ():
        row.commit_payload = await document(row.prediction_commit.cid)
        row.reveal_payload = await document(row.prediction_reveal.cid)
    last = await collider_games.last_throws(tx, chain, {row.game_id for row in rows})
    count = await collider_throws.count_results(tx, chain, game_id, decision_id)
    return Reveals(count=count, returned=len(rows), rows=rows, last_in_game=last)


async def scores_between(
    tx: Transaction, since: datetime | None, until: datetime | None, games: int | None
) -> ScoreRange:
    return await cached_score_range(tx, await _chain(tx), since, until, games)


async def games(tx: Transaction, most: int, offset: int, game_id: str | None) -> Games:
    chain = await _chain(tx)
    return Games(
        totals=await collider_games.totals(tx, chain),
        games=await collider_games.page(tx, chain, most, offset, game_id),
    )


async def flows(tx: Transaction) -> Flows:
    state = await planner_state.latest(tx)
    return Flows(
        flows=state and await collider_games.flows(tx, state.chain, state.control.session_id)
    )


async def runs(tx: Transaction, most: int, offset: int) -> list[RunEntry]:
    """Return the newest cycle log entries, oldest first."""
    rows = await planner_state.newest_runs(tx, await _chain(tx), most, offset)
    return [RunEntry(**row) for row in reversed(rows)]


async def throws(tx: Transaction, most: int, offset: int, game_id: str | None) -> list[ThrowEntry]:
    rows = await collider_throws.newest_throws(tx, await _chain(tx), most, offset, game_id)
    return [ThrowEntry(**row) for row in reversed(rows)]


async def results(tx: Transaction, most: int, offset: int) -> list[ResultEntry]:
    rows = await collider_throws.newest_results(tx, await _chain(tx), most, offset)
    return [ResultEntry(**row) for row in reversed(rows)]


async def _chain(tx: Transaction) -> str:
    state = await planner_state.latest(tx)
    return state.chain if state else ""
