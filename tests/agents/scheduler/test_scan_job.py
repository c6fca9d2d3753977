import pytest

from agents.scheduler.scan_job import ScanRunner
from mesh.envelope import new_id
from shared.config.home import Home
from shared.config.settings import Settings
from shared.context import Context
from shared.names import OPERATOR
from shared.protocol.jobs import StartJob
from shared.services.jobs.scans import ScanOrder
from shared.store import jobs, scans
from shared.store.database import Database


@pytest.mark.parametrize(
    ("status", "at_budget", "again", "resumes"),
    [
        ("running", False, {}, True),
        ("stopped", False, {}, True),
        ("failed", False, {}, True),
        ("stopped", False, {"new": True}, False),
        ("done", False, {}, False),
        ("done", False, {"budget_usd": 2}, False),
        ("done", True, {}, False),
        ("done", True, {"budget_usd": 2}, True),
        ("done", True, {"budget_tokens": 300_000}, True),
    ],
)
async def test_only_an_unfinished_scan_resumes(tmp_path, status, at_budget, again, resumes):
    first, second = (ScanOrder(model="baseline", **more).plan(Settings()) for more in ({}, again))
    async with Database.open(tmp_path / "data.db") as database, database.writing() as tx:
        scanning = ScanRunner(Context(Home(tmp_path), Settings(), None), database, None)
        id = (await scanning.open(tx, first.job_id, first.spec, OPERATOR)).job_id
        await jobs.start(tx, id, "", StartJob(job_id=id, spec=first.spec), new_id())
        await scans.note(tx, id, 9, stopped_at_budget=at_budget)
        await jobs.end(tx, await jobs.get(tx, id), status, None, None)
        opened = await scanning.open(tx, second.job_id, second.spec, OPERATOR)
    assert (opened.job_id == id) == resumes
