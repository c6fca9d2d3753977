"""The planner's cycle in this process, with a real store and the arena over a real socket."""

import json
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import httpx2
import pytest

from agents.planner.accounting import open_stakes
from agents.planner.context import PlannerContext
from agents.planner.playing.cycle import Cycles
from agents.planner.playing.onboarding import ensure_address
from agents.planner.search.workers import Workers
from shared.collider.chain import Chain
from shared.collider.connection import Connection
from shared.collider.play_mode import PlayMode
from shared.config.home import Home
from shared.config.settings import Settings
from shared.store import collider_throws, planner_state
from shared.store.database import Database
from tests.support.collider import ME, ChainServer

QUICK = {"user": ME, "maxCandidates": 40, "minMillisBetweenLiveThrows": 0}


class Bench:
    def __init__(self, planner, chain):
        self.planner, self.chain = planner, chain
        self.restart()

    def restart(self, **mode):
        planner, mode = self.planner, replace(self.planner.mode, **mode)
        connection = Connection(planner.chain, mode, ensure_address(mode, planner.environment))
        self.planner = replace(planner, mode=mode, connection=connection)
        self.cycles = Cycles(self.planner)

    def set(self, **settings):
        path = self.planner.mode.settings_file
        path.write_text(json.dumps(json.loads(path.read_text()) | settings))

    async def cycle(self, **settings):
        """Returns the cycle's last row in the log."""
        self.set(**settings)
        async with self.planner.database.writing() as tx:
            await planner_state.note_playing(tx, self.planner.mode.chain)
        await self.cycles.run_one()
        return (await self.read(planner_state.newest_runs))[0]

    async def label(self, **settings):
        return (await self.cycle(**settings))["eligibilityCode"]

    async def read(self, newest):
        async with self.planner.database.reading() as tx:
            return await newest(tx, self.planner.mode.chain, 1000)

    async def fates(self):
        return [row["fate"] for row in reversed(await self.read(collider_throws.newest_throws))]

    async def save(self, **columns):
        async with self.planner.database.writing() as tx:
            await planner_state.save(tx, self.planner.mode.chain, **columns)

    async def control(self, action=None, game_id=None):
        control = (await self.planner.standing())[0].control
        if action:
            await self.save(control=(control := control.after(action, "", game_id)))
        return control

    async def position(self):
        await open_stakes.reconcile(self.planner)
        return (await self.planner.standing())[1]

    def fund(self, asset, amount):
        self.chain.call("mirrorDeposit", asset, ME, str(amount), f"{amount:064x}")


@pytest.fixture
def is_signed():
    """A module that overrides this gets an arena that speaks RC1."""
    return False


@pytest.fixture
async def bench(tmp_path, is_signed):
    (tmp_path / "data").mkdir()
    (tmp_path / "data" / "settings.json").write_text(json.dumps(QUICK))
    environment = Settings()
    mode = PlayMode.of(Home(tmp_path), environment)
    with ChainServer(tmp_path, is_signed=is_signed) as server, ThreadPoolExecutor(1) as pool:
        async with Database.open(tmp_path / "data.db") as database, httpx2.AsyncClient() as client:
            async with database.writing() as tx:
                await planner_state.note_playing(tx, mode.chain)
            chain = Chain(client, lambda: server.url, mode.redact)
            yield Bench(
                PlannerContext(mode, environment, database, chain, None, Workers(None, pool, 1)),
                server,
            )
