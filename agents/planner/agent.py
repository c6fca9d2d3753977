"""The planner's process: the loops that play, settle, watch for a close and learn maps."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import httpx2

from agents.planner.accounting import open_stakes
from agents.planner.accounting.record_entries import publish
from agents.planner.accounting.retention import prune_periodically
from agents.planner.answering.dispatch import Requests
from agents.planner.context import PlannerContext
from agents.planner.playing.cycle import Cycles
from agents.planner.playing.onboarding import ensure_address
from agents.planner.playing.status_refresh import count_closed_games, refresh_status
from agents.planner.search.pool import open_pool
from mesh.agent import Handlers
from mesh.errors import MeshError, TryAgain
from mesh.loop import alongside
from mesh.node import Node
from mesh.runtime_folder import Runtime
from shared.clock import now
from shared.collider.chain import Chain
from shared.collider.connection import Connection
from shared.collider.play_mode import PlayMode
from shared.context import Context
from shared.http import http_client
from shared.names import ARENA
from shared.services.stop_orders import obey_orders
from shared.store import collider_throws, planner_state
from shared.store.database import Database

log = logging.getLogger(__name__)

_SETTLE_EVERY_S = 2.0
_RETRY_S = 3.0
_REFRESH_EVERY_S = 5.0
_KEPT_WARM = httpx2.Limits(max_connections=100, keepalive_expiry=60)
"""Connections outlast the wait between cycles, since a new one takes a second longer on RC1."""


class Loops:
    def __init__(self, planner: PlannerContext, runtime: Runtime, node: Node) -> None:
        self._node = node
        self._planner = planner
        self._cycles = Cycles(planner)
        self._runtime = runtime
        self._woken = asyncio.Event()
        self._problem: str | None = None

    def wake(self) -> None:
        self._woken.set()

    async def play(self) -> None:
        planner, mesh = self._planner, self._runtime.supervisor()
        began, most = mesh.started_at if mesh else now(), planner.environment.collider_max_cycles
        while planner.mode.rpc is None and not self._runtime.locate(ARENA):  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        while True:
            self._woken.clear()
            # Counted from the store, so that a crash does not earn `--once` a second throw.
            async with planner.database.reading() as tx:
                done = (
                    await planner_state.cycles_since(tx, planner.mode.chain, began) if most else 0
                )
                done = max(
                    done,
                    await collider_throws.decisions_since(tx, planner.mode.chain, began)
                    if most
                    else 0,
                )
                is_paused = (
                    await planner_state.get(tx, planner.mode.chain)
                ).control.state == "paused"
            if most and (done >= most or is_paused or self._problem):
                await self._publish()
                self._runtime.stop_request.touch()
                return
            wait_s = await self._refresh_status() if is_paused else await self._cycle()
            if not (most and (done + 1 >= most or self._problem)):
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._woken.wait(), wait_s)

    async def _refresh_status(self) -> float:
        with suppress(MeshError):
            await refresh_status(self._planner)
        return _REFRESH_EVERY_S

    async def _cycle(self) -> float:
        """Run one cycle, and return the seconds to wait before the next."""
        try:
            with self._cycles.studies.held():
                rested_at = await self._cycles.run_one()
            self._problem = None
            poll_s = self._planner.settings().poll_ms / 1000
            return min(poll_s, (rested_at - now()).total_seconds()) if rested_at else poll_s
        except MeshError as error:
            problem = self._planner.mode.redact(str(error))
        if problem != self._problem:
            log.error("not playing: %s", problem)
        self._problem = problem
        with suppress(TryAgain):
            await self._planner.report(problem=problem)
        return _RETRY_S

    async def watch(self) -> None:
        await self._cycles.close_watcher.watch(self.wake)

    async def study(self) -> None:
        await self._cycles.studies.run()

    async def settle(self) -> None:
        logged: set[str] = set()
        while True:
            await asyncio.sleep(_SETTLE_EVERY_S)
            with suppress(TryAgain):
                troubles = set(await open_stakes.reconcile(self._planner))
                for trouble in sorted(troubles - logged):
                    log.warning("%s", trouble)
                logged = troubles
            # A node that is down is reported by the cycle, and the counts wait for it.
            with suppress(MeshError):
                await count_closed_games(self._planner)
            await self._publish()

    async def _publish(self) -> None:
        try:
            await publish(self._planner, self._node)
        except MeshError as error:
            log.warning("the record will have to wait: %s", error)


@asynccontextmanager
async def open_agent(context: Context) -> AsyncIterator[Handlers]:
    home, environment = context.home, context.settings
    mode = PlayMode.of(home, environment)
    address = ensure_address(mode, environment)
    async with (
        Database.open(environment.database(home)) as database,
        http_client(timeout=20, limits=_KEPT_WARM) as client,
    ):
        chain = Chain(client, lambda: mode.rpc or home.runtime.locate(ARENA), mode.redact)
        with open_pool(
            mode.wasm, environment.collider_workers, environment.collider_cluster
        ) as pool:
            connection = Connection(chain, mode, address, context.passphrase)
            planner = PlannerContext(mode, environment, database, chain, connection, pool)
            async with database.writing() as tx:
                is_pruned = mode.rpc is None and not environment.collider_keep_practice
                await planner_state.note_playing(tx, mode.chain, is_pruned=is_pruned)
            await planner.report(seat=mode.describe(), user=address, problem=None)
            log.info("%s", mode.describe())
            if (control := (await planner.standing())[0].control).state == "paused":
                log.info("%s", control.last_message)
            loops = Loops(planner, home.runtime, context.node)
            async with (
                alongside(obey_orders(home, database, "planner")),
                alongside(loops.play()),
                alongside(loops.settle()),
                alongside(prune_periodically(planner, home.runtime)),
                alongside(loops.watch()),
                alongside(loops.study()),
            ):
                yield Requests(planner, context.node.roster, loops.wake).handlers()
