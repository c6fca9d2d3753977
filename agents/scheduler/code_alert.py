"""The alert that the mesh's code has been replaced on disk."""

import asyncio

from agents.scheduler.alert_delivery import announce
from mesh import code_changes
from mesh.runtime_folder import SupervisorState
from shared.config.settings import Settings
from shared.store.database import Database


async def alert_if_replaced(
    settings: Settings, database: Database, mesh: SupervisorState | None
) -> None:
    """Queue the alert, once for each run of the mesh."""
    if mesh is None or mesh.code is None:
        return
    if await asyncio.to_thread(mesh.code.is_replaced):
        async with database.writing() as tx:
            await announce(tx, settings, str(mesh.started_at), "replaced", code_changes.REPLACED)
