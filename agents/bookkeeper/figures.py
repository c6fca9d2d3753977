"""Keeping the stored figures up with a long record, so that nobody who asks has to wait."""

import asyncio
import logging
import sys
import time
from contextlib import suppress
from pathlib import Path

from mesh.errors import MeshError
from shared.clock import now
from shared.store import duel_costs, record, stamps
from shared.store.database import Database, Transaction

log = logging.getLogger(__name__)

_FEWEST_ENTRIES = 2000
"""A shorter record is scored in less time than a process takes to start."""
_LOOK_EVERY_S = 10.0
_REST_PER_SECOND_WORKED = 20


async def keep_figures(database: Database, store: Path, proven_markets: int) -> None:
    renewed: object = None
    while True:
        await asyncio.sleep(_LOOK_EVERY_S)
        # Readers work the figures out for themselves meanwhile, and will meet the same trouble.
        with suppress(MeshError):
            async with database.reading() as tx:
                revision = await _revision(tx)
            if revision not in (None, renewed):
                began, renewed = time.monotonic(), revision
                await renew_apart(store, proven_markets)
                await asyncio.sleep(_REST_PER_SECOND_WORKED * (time.monotonic() - began))


async def _revision(tx: Transaction) -> object:
    if (
        max(await record.last_forecast(tx) or 0, await record.last_result(tx) or 0)
        < _FEWEST_ENTRIES
    ):
        return None
    at = now()
    return (
        await record.wealth_revision(tx, at),
        await record.league_revision(tx, at),
        await duel_costs.revision(tx),
        await record.last_move(tx),
        await stamps.last_stamp(tx),
    )


async def renew_apart(store: Path, proven_markets: int) -> None:
    """In a process of its own, which holds up no model call and gives its memory back."""
    command = ("-P", "-m", "agents.bookkeeper.renewal", str(store), str(proven_markets))
    try:
        process = await asyncio.create_subprocess_exec(sys.executable, *command)
    except OSError as error:
        log.warning("the scores could not be stored, so reading them will be slower: %s", error)
        return
    try:
        await process.wait()
    finally:
        with suppress(ProcessLookupError):
            process.kill()
