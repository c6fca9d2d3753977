"""Refreshes the status that the operator sees: wallet, live games and target game."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from agents.planner.context import PlannerContext
from shared.collider.chain import LIVE, AssetMeta
from shared.collider.control import Holding, TargetMiss
from shared.collider.eligibility import Eligibility
from shared.store import collider_games, planner_state
from shared.store.database import Transaction


async def refresh_status(planner: PlannerContext) -> None:
    """Refresh the wallet, the live games and the target game while play is paused."""
    chain, user = planner.chain, await planner.connection.user()
    await report_wallet(planner, await chain.assets(), await chain.balances(user))
    target = (await planner.standing())[0].control.target_game_id
    live = {game.game_id for game in await chain.games(LIVE)}
    async with planner.database.writing() as tx:
        await collider_games.note_closed(tx, planner.mode.chain, live)
    await drop_if_closed(planner, target, live)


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
    has_passed = is_about_it and snapshot.finding == "pass"
    if has_passed or (reasons and not (is_about_it and snapshot.finding)):
        miss = TargetMiss(game_id=target.game_id, reasons=[] if has_passed else reasons)
        await planner_state.save(
            tx, chain, control=control.model_copy(update={"target_miss": miss})
        )
