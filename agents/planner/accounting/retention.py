"""Prunes old practice data, and old plans and games in which nothing was staked."""

import asyncio
from contextlib import suppress

from agents.planner.context import PlannerContext
from mesh.errors import TryAgain
from mesh.runtime_folder import Runtime
from shared.clock import now
from shared.store import collider_retention

_EVERY_S = 15.0


async def prune_periodically(planner: PlannerContext, runtime: Runtime) -> None:
    mesh = runtime.supervisor()
    while True:
        # A limit on cycles is counted from this run's own rows, so those must stay.
        before = mesh.started_at if mesh and planner.environment.collider_max_cycles else now()
        with suppress(TryAgain):
            async with planner.database.writing() as tx:
                await collider_retention.prune(tx, planner.mode.chain, before)
                await collider_retention.prune_plans(tx, before)
                if planner.drops_unstaked:
                    await collider_retention.prune_games_seen(tx, planner.mode.chain)
        await asyncio.sleep(_EVERY_S)
