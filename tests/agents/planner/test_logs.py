"""The models that the API reads the planner's logs with fit what the planner writes."""

from pydantic import BaseModel

from shared.collider.log_entries import RunEntry, ThrowEntry
from shared.collider.overlays import Overlay
from shared.collider.result_entry import ResultEntry
from shared.collider.search_results import LatestSearch
from shared.store import collider_throws, planner_state


def undeclared(value):
    if isinstance(value, BaseModel):
        yield from (f"{type(value).__name__}.{name}" for name in value.model_extra or ())
        value = dict(value)
    if isinstance(value, dict | list):
        for inner in value.values() if isinstance(value, dict) else value:
            yield from undeclared(inner)


async def test_each_entry_is_served_as_written_and_every_field_is_declared(bench):
    await bench.cycle()
    await bench.save(overlay=Overlay(pnl_bias_usd=1, candidate_source_score_deltas={"grid": 5}))
    await bench.cycle()
    await bench.cycle(minGameStakeUsd=10**8)
    bench.chain.settle_all()
    await bench.position()
    async with bench.planner.database.reading() as tx:
        state = await planner_state.latest(tx)
    logs = {
        RunEntry: await bench.read(planner_state.newest_runs),
        ThrowEntry: await bench.read(collider_throws.newest_throws),
        ResultEntry: await bench.read(collider_throws.newest_results),
        LatestSearch: [state.sighting.latest_candidates],
    }
    assert {"decisionId" in run for run in logs[RunEntry]} == {True, False}
    for model, entries in logs.items():
        assert entries
        for entry in entries:
            read = model(**entry)
            assert (read.as_json(), set(undeclared(read))) == (entry, set())
    assert RunEntry(**logs[RunEntry][0], newer=1).as_json()["newer"] == 1
