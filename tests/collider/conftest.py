"""The planner's cycle in this process, with a real store and the arena over a real socket."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import httpx2
import pytest

from agents.planner import books
from agents.planner.cycle import Cycles
from agents.planner.desk import Desk
from agents.planner.onboarding import ensure_address
from agents.planner.search.workers import Workers
from shared.collider.chain import Chain
from shared.collider.seat import Seat
from shared.config.home import Home
from shared.config.settings import Settings
from shared.store import planner_state, stakes
from shared.store.database import Database
from tests.support.collider import ME, ChainServer

QUICK = {"user": ME, "maxCandidates": 40, "minMillisBetweenLiveThrows": 0}


class Bench:
    def __init__(self, desk, chain):
        self.desk, self.chain = desk, chain
        self.restart()

    def restart(self, **seat):
        self.desk = replace(self.desk, seat=replace(self.desk.seat, **seat))
        self._cycles = Cycles(self.desk, ensure_address(self.desk.seat, self.desk.environment))

    def set(self, **settings):
        path = self.desk.seat.settings_file
        path.write_text(json.dumps(json.loads(path.read_text()) | settings))

    async def cycle(self, **settings):
        """Returns the cycle's last row in the log."""
        self.set(**settings)
        async with self.desk.database.writing() as tx:
            await planner_state.take_seat(tx, self.desk.seat.chain)
        await self._cycles.run_one()
        return (await self.read(planner_state.newest_runs))[0]

    async def label(self, **settings):
        return (await self.cycle(**settings))["eligibilityCode"]

    async def read(self, newest):
        async with self.desk.database.reading() as tx:
            return await newest(tx, self.desk.seat.chain, 1000)

    async def fates(self):
        return [row["fate"] for row in reversed(await self.read(stakes.newest_throws))]

    async def save(self, **columns):
        async with self.desk.database.writing() as tx:
            await planner_state.save(tx, self.desk.seat.chain, **columns)

    async def control(self, action=None, game_id=None):
        control = (await self.desk.standing())[0].control
        if action:
            await self.save(control=(control := control.after(action, "", game_id)))
        return control

    async def position(self):
        await books.reconcile(self.desk)
        return (await self.desk.standing())[1]

    def fund(self, asset, amount):
        self.chain.call("mirrorDeposit", asset, ME, str(amount), f"{amount:064x}")


@pytest.fixture
async def bench(tmp_path):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "settings.json").write_text(json.dumps(QUICK))
    environment = Settings()
    seat = Seat.take(Home(tmp_path), environment)
    with ChainServer(tmp_path) as server, ThreadPoolExecutor(1) as pool:
        async with Database.open(tmp_path / "data.db") as database, httpx2.AsyncClient() as client:
            async with database.writing() as tx:
                await planner_state.take_seat(tx, seat.chain)
            chain = Chain(client, lambda: server.url, seat.redact)
            yield Bench(
                Desk(seat, environment, database, chain, chain, Workers(None, pool, 1)), server
            )
