import json

import pytest
from typer.testing import CliRunner

from mesh import loop
from scripts.commands import collider
from shared.config.home import Home
from shared.config.settings import Settings
from shared.store import collider_throws, planner_state
from shared.store.database import Database
from tests.released.test_released import HERE, lost, unpack

STORED = {
    "runs": planner_state.newest_runs,
    "throws": collider_throws.newest_throws,
    "results": collider_throws.newest_results,
}


@pytest.mark.parametrize("kind", STORED)
def test_a_log_prints_all_that_is_stored_of_its_newest_entries(kind, tmp_path, monkeypatch):
    unpack(HERE / "83d9132", tmp_path)
    home, settings = Home(tmp_path), Settings()
    # The real one would take over this process's logging.
    monkeypatch.setattr(collider, "open_home", lambda _: (home, settings))

    async def stored():
        async with Database.open(settings.database(home)) as database, database.reading() as tx:
            return await STORED[kind](tx, (await planner_state.latest(tx)).chain, 3)

    newest = loop.run(stored())
    printed = json.loads(CliRunner().invoke(collider.app, ["log", kind, "--limit", "3"]).stdout)
    assert len(printed) == len(newest) > 0
    for was, shown in zip(reversed(newest), printed, strict=True):
        assert lost(was, shown) == []
