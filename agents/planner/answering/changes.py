"""Making an approved change, or undoing one: once, and with its snapshot stored first."""

from typing import Any

from agents.planner.context import PlannerContext
from mesh.errors import BAD_REQUEST, MeshError
from shared.collider.settings import write_settings
from shared.manager.approval import Approved
from shared.manager.planner_config import PlannerConfig, Values
from shared.protocol.manager import STALE, Approval
from shared.store import collider_changes, planner_state
from shared.store.database import Transaction


async def carry_out(planner: PlannerContext, approved: Approved) -> dict[str, Any]:
    order, kind = approved.order, approved.order.change.kind
    async with planner.database.writing() as tx:
        if await collider_changes.get(tx, order.action_id, is_revert=order.is_revert) is None:
            approved.require_fresh()
            await _begin(tx, planner, order)
    # The settings are a file, which no transaction can hold. So they follow their snapshot.
    async with planner.database.writing() as tx:
        change = await collider_changes.get(tx, order.action_id, is_revert=order.is_revert)
        assert change, "it was stored above"
        if not change.is_done:
            write_settings(planner.mode.settings_file, change.after)
            await collider_changes.mark_done(tx, order.action_id)
        now = await _config(tx, planner)
    outcome = now.snapshot(planner.environment) | now.values("target_game")
    shown = {
        "settings_patch": ("settings", "runtime"),
        "overlay": ("overlay",),
        "candidate_set": ("managerCandidateSet",),
    }.get(kind, ("control", "targetGameId"))
    return {"snapshot": change.snapshot, "result": {key: outcome[key] for key in shown}}


async def _begin(tx: Transaction, planner: PlannerContext, order: Approval) -> None:
    config, kind = await _config(tx, planner), order.change.kind
    if order.is_revert:
        before, after = await _values_to_revert(tx, config, order)
    elif config.revision(order.change) != order.revision:
        raise MeshError("The proposal is stale: what it rests on has changed since.", STALE)
    else:
        before, after = config.difference(order.change)
    await collider_changes.add(
        tx,
        order.action_id,
        is_revert=order.is_revert,
        snapshot=config.snapshot(planner.environment),
        before=before,
        after=after,
        is_done=kind != "settings_patch",
    )
    if kind != "settings_patch" and after:
        new = config.having(kind, after)
        await planner_state.save(
            tx, new.chain, control=new.control, overlay=new.overlay, candidate_set=new.candidate_set
        )


async def _values_to_revert(
    tx: Transaction, config: PlannerConfig, order: Approval
) -> tuple[Values, Values]:
    made = await collider_changes.get(tx, order.action_id, is_revert=False)
    if made is None or made.snapshot["chain"] != config.chain:
        raise MeshError("That proposal was not applied on this chain.", BAD_REQUEST)
    current = config.values(order.change.kind)
    if moved := [key for key, value in made.after.items() if current[key] != value]:
        raise MeshError(f"The revert is stale: {moved[0]} has been changed again since.", STALE)
    return made.after, made.before


async def _config(tx: Transaction, planner: PlannerContext) -> PlannerConfig:
    state = await planner_state.get(tx, planner.mode.chain)
    return state.planner_config(planner.stored_settings())
