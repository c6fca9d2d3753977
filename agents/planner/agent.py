"""The planner's process: the two loops that play and settle."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress

import httpx2

from agents.planner import books
from agents.planner.cycle import Cycles
from agents.planner.desk import Desk
from agents.planner.onboarding import ensure_address
from agents.planner.publishing import publish
from agents.planner.requests import Requests
from agents.planner.search.workers import open_pool
from mesh.agent import Handlers
from mesh.errors import MeshError, TryAgain
from mesh.loop import alongside
from mesh.node import Node
from mesh.runtime import Runtime
from shared.clock import now
from shared.collider.chain import Chain
from shared.collider.seat import Seat
from shared.context import Context
from shared.protocol.names import ARENA
from shared.store import planner_state, stakes
from shared.store.database import Database

log = logging.getLogger(__name__)

_SETTLE_EVERY_S = 2.0
_RETRY_S = 3.0


class Planner:
    def __init__(self, desk: Desk, user: str, runtime: Runtime, node: Node) -> None:
        self._node = node
        self._desk = desk
        self._cycles = Cycles(desk, user)
        self._runtime = runtime
        self._woken = asyncio.Event()
        self._problem: str | None = None

    def wake(self) -> None:
        self._woken.set()

    async def play(self) -> None:
        desk, mesh = self._desk, self._runtime.supervisor()
        began, most = mesh.started_at if mesh else now(), desk.environment.collider_max_cycles
        while desk.seat.rpc is None and not self._runtime.locate(ARENA):  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        while True:
            self._woken.clear()
            # Counted from the store, so that a crash does not earn `--once` a second throw.
            async with desk.database.reading() as tx:
                done = await planner_state.cycles_since(tx, desk.seat.chain, began) if most else 0
                done = max(
                    done, await stakes.decisions_since(tx, desk.seat.chain, began) if most else 0
                )
                is_paused = (await planner_state.get(tx, desk.seat.chain)).control.state == "paused"
            if most and (done >= most or is_paused or self._problem):
                await self._publish()
                self._runtime.stop_request.touch()
                return
            wait_s = None if is_paused else await self._cycle()
            if not (most and (done + 1 >= most or self._problem)):
                with suppress(TimeoutError):
                    await asyncio.wait_for(self._woken.wait(), wait_s)

    async def _cycle(self) -> float:
        """Returns how long to wait before the next."""
        try:
            await self._cycles.run_one()
            self._problem = None
            return self._desk.settings().poll_ms / 1000
        except MeshError as error:
            problem = self._desk.seat.redact(str(error))
        if problem != self._problem:
            log.error("not playing: %s", problem)
        self._problem = problem
        with suppress(TryAgain):
            await self._desk.sight(problem=problem)
        return _RETRY_S

    async def settle(self) -> None:
        said: set[str] = set()
        while True:
            await asyncio.sleep(_SETTLE_EVERY_S)
            with suppress(TryAgain):
                troubles = set(await books.reconcile(self._desk))
                for trouble in sorted(troubles - said):
                    log.warning("%s", trouble)
                said = troubles
            await self._publish()

    async def _publish(self) -> None:
        try:
            await publish(self._desk, self._node)
        except MeshError as error:
            log.warning("the record will have to wait: %s", error)


@asynccontextmanager
async def open_agent(context: Context) -> AsyncIterator[Handlers]:
    home, environment = context.home, context.settings
    seat = Seat.take(home, environment)
    user = ensure_address(seat, environment)
    async with (
        Database.open(environment.database(home)) as database,
        httpx2.AsyncClient(timeout=20, trust_env=seat.rpc is not None) as client,
    ):
        chain = Chain(client, lambda: seat.rpc or home.runtime.locate(ARENA), seat.redact)
        with open_pool(
            seat.wasm, environment.collider_workers, environment.collider_cluster
        ) as pool:
            desk = Desk(seat, environment, database, chain, chain, pool)
            async with database.writing() as tx:
                await planner_state.take_seat(tx, seat.chain)
            await desk.sight(seat=seat.describe(), user=user, problem=None)
            log.info("%s", seat.describe())
            if (control := (await desk.standing())[0].control).state == "paused":
                log.info("%s", control.last_message)
            planner = Planner(desk, user, home.runtime, context.node)
            async with alongside(planner.play()), alongside(planner.settle()):
                yield Requests(desk, user, context.node.roster, planner.wake).handlers()
