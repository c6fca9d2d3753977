"""Refreshes the status that the operator sees: wallet, live games and target game."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from agents.planner.context import PlannerContext
from mesh.errors import MeshError
from mesh.text import one_line
from shared.collider.board import Board
from shared.collider.chain import LIVE, REFUSALS, AssetMeta, GameStatus, GameSummary
from shared.collider.control import Control, Holding, TargetMiss
from shared.collider.eligibility import Eligibility, Reason
from shared.store import collider_games, planner_state
from shared.store.database import Transaction

_COUNTED_AT_ONCE = 3
_PAUSED = "Play was paused."


async def refresh_status(planner: PlannerContext) -> None:
    """Refresh the wallet, the live games and the target game while play is paused."""
    chain, user = planner.chain, await planner.connection.user()
    await report_wallet(planner, await chain.assets(), await chain.balances(user))
    target = (await planner.standing())[0].control.target_game_id
    live = {game.game_id: game for game in await chain.games(LIVE)}
    async with planner.database.writing() as tx:
        await collider_games.note_closed(tx, planner.mode.chain, live)
        for game in live.values():
            await collider_games.note_count(tx, planner.mode.chain, game)
        control = (await planner_state.get(tx, planner.mode.chain)).control
        is_untried = target == control.target_game_id and not control.target_miss
        if target in live and is_untried and control.state == "paused":
            await _save_miss(tx, planner.mode.chain, control, None, _PAUSED)
    await drop_if_closed(planner, target, live)


async def count_closed_games(planner: PlannerContext) -> None:
    """Read the final count of throws of games that have closed since they were last seen."""
    async with planner.database.reading() as tx:
        closed = await collider_games.uncounted(tx, planner.mode.chain, _COUNTED_AT_ONCE)
    for game_id in closed:
        try:
            game = await planner.chain.game(game_id)
        except MeshError as error:
            if error.code not in REFUSALS:
                raise
            # The node has forgotten it, so the last count stands.
            game = GameSummary(game_id=game_id, status=GameStatus.CLOSED)
        async with planner.database.writing() as tx:
            await collider_games.note_count(tx, planner.mode.chain, game)


async def report_holes(planner: PlannerContext, board: Board) -> None:
    """Add a board's types of hole to those that an overlay may name."""
    async with planner.database.reading() as tx:
        known = (await planner_state.get(tx, planner.mode.chain)).sighting.hole_names
    if new := board.rules.keys() - known.keys():
        names = {type: one_line(board.rules[type].name, 20) or f"Type {type}" for type in new}
        await planner.report(hole_names=dict(sorted((known | names).items())))


async def report_wallet(
    planner: PlannerContext, assets: Sequence[dict[str, Any]], balances: Mapping[str, int]
) -> None:
    holdings = [
        Holding(**AssetMeta(**each).model_dump(), amount=balances.get(each["asset"], 0))
        for each in assets
    ]
    await planner.report(user=await planner.connection.user(), balances=holdings)


async def drop_if_closed(
    planner: PlannerContext, target: str | None, live: Collection[str]
) -> None:
    """Clear the target game if it has closed.

    `target` is read before `live`, so that a game which opened in between is not dropped.
    """
    if target is None or target in live:
        return
    async with planner.database.writing() as tx:
        control = (await planner_state.get(tx, planner.mode.chain)).control
        if control.target_game_id == target:
            await planner_state.save(tx, planner.mode.chain, control=control.target_closed())


async def note_miss(tx: Transaction, chain: str, snapshot: Eligibility) -> None:
    """Store why the target game has had no throw, if this snapshot tells."""
    control = (await planner_state.get(tx, chain)).control
    target = next((g for g in snapshot.per_game if g.game_id == control.target_game_id), None)
    if target is None:
        return
    is_about_it = snapshot.selected_game_id in (None, target.game_id)
    reasons = target.reasons or (snapshot.global_reasons if is_about_it else [])
    was_tried = snapshot.selected_game_id == target.game_id
    if was_tried and snapshot.finding == "pass":
        await _save_miss(tx, chain, control, [], None)
    elif was_tried and snapshot.finding:
        await planner_state.save(
            tx, chain, control=control.model_copy(update={"target_miss": None})
        )
    elif was_tried:
        await _save_miss(tx, chain, control, reasons or None, " ".join(snapshot.notes) or None)
    elif reasons:
        # The rest that follows a refused throw must not hide the refusal.
        earlier = control.target_miss.note if control.target_miss else None
        await _save_miss(tx, chain, control, reasons, None if earlier == _PAUSED else earlier)


async def _save_miss(
    tx: Transaction, chain: str, control: Control, reasons: list[Reason] | None, note: str | None
) -> None:
    miss = TargetMiss(game_id=control.target_game_id or "", reasons=reasons, note=note)
    await planner_state.save(tx, chain, control=control.model_copy(update={"target_miss": miss}))
