"""Search on a real Dask scheduler, with two workers that share no folder with the planner."""

import asyncio
import json
import math
import shutil
import signal
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, chdir
from dataclasses import replace
from pathlib import Path

import pytest

pytest.importorskip("distributed", reason="it needs the `ci` group's Dask")

from typer.testing import CliRunner

from agents.planner.offline.what_if import plan_board
from agents.planner.search import cluster as clusters
from agents.planner.search.pool import open_pool
from mesh.errors import MeshError
from scripts.mesh_cli import app
from shared.collider.engines import load_engine
from shared.collider.settings import PlannerSettings
from tests.support.cluster import DaskCluster, starting_with
from tests.support.collider import EACH_ENGINE, crowded
from tests.support.product import eventually, free_port

ROOT = Path(__file__).parents[3]
BOARD = crowded()
PATIENT_MS = 120_000
NO_ODDSMESH = "import sys; sys.modules['agents'] = None"
AN_HOUR_FAST = "import time; true_time = time.time; time.time = lambda: true_time() + 3600"


@pytest.fixture(scope="module")
def standing(tmp_path_factory):
    folder = tmp_path_factory.mktemp("dask")
    with DaskCluster(folder) as dask:
        dask.start_scheduler()
        yield dask, starting_with(folder / "clock", AN_HOUR_FAST)


@pytest.fixture
def dask(standing):
    """One worker's clock is wrong, which must never show."""
    dask, wrong_clock = standing
    dask.start_workers(fast=wrong_clock, doomed={})
    return dask


def figures(pool, max_ms=PATIENT_MS):
    settings = PlannerSettings(max_candidates=60, max_ms=max_ms)
    choice = plan_board(pool, BOARD, settings, 7, lambda _: None)
    assert choice.chosen
    return choice.searched.simulations, [each.figures() for each in choice.ranked]


def figures_here():
    with open_pool(None, 1, None) as pool:
        return figures(pool)


def freeze(dask, name):
    """A frozen worker is still given jobs, so a test can be sure that it dies holding some."""
    with open_pool(None, 1, dask.address) as pool, pool.engage(60):
        dask.workers[name].send_signal(signal.SIGSTOP)


@EACH_ENGINE
def test_plan_and_match_give_what_one_machine_gives(product, dask, wasm):
    (product.home / "board.json").write_bytes(BOARD.to_json())
    # A relative path, which leads nowhere from a worker's folder.
    engine = ["--wasm", Path(shutil.copy(wasm, product.home)).name] if wasm else []
    plan = ["plan", "board.json", "--max-candidates", "60", "--max-ms", str(PATIENT_MS)]
    match = ["match", "--games", "3", "--simulations", "12"]
    for command, timing in (plan, "search_seconds"), (match, "seconds"):
        args, before = ("mesh", "collider", *command, "--seed", "7", *engine), dask.jobs_done()
        # In this process, which has loaded the engine already.
        with chdir(product.home):
            printed = CliRunner().invoke(app, [*args[1:], "--json"], env=product.environment())
        here = json.loads(printed.stdout)
        there = product.json(*args, "--cluster", dask.address)
        assert there | {timing: 0} == here | {timing: 0}
        assert all(done > before[name] for name, done in dask.jobs_done().items())


def test_a_killed_worker_does_not_change_the_choice(dask):
    freeze(dask, "doomed")
    with ThreadPoolExecutor(1) as thread, open_pool(None, 1, dask.address) as pool:
        searching = thread.submit(figures, pool)
        eventually(lambda: dask.jobs_held_by("doomed"))
        dask.kill_worker("doomed")
        assert searching.result() == figures_here()


def test_the_mesh_throws_while_a_worker_is_killed_and_obeys_while_a_search_is_stuck(product, dask):
    def throws():
        return len(product.sql("SELECT 1 FROM collider_throws"))

    freeze(dask, "doomed")
    mesh = product.start(
        *("--cluster", dask.address, "--max-ms", str(PATIENT_MS), "--max-candidates", "60"),
        *("--no-monitor", "--poll-ms", "200", "--min-ms-between-live-throws", "0"),
        env={"MESH_ARENA_BLOCK_MS": "200", "MESH_ARENA_SEED": "3"},
        only="collider",
    )
    eventually(lambda: dask.jobs_held_by("doomed"))
    assert throws() == 0
    dask.kill_worker("doomed")
    eventually(throws)

    dask.workers["fast"].send_signal(signal.SIGSTOP)
    eventually(lambda: dask.jobs_held_by("fast"))
    dask.kill_worker("fast")
    made = throws()
    assert product.run("mesh", "collider", "pause").returncode == 0
    assert product.run("mesh", "stop").returncode == 0
    assert (mesh.wait(), throws()) == (0, made)
    assert "Traceback" not in product.log()


def test_a_shortcut_that_the_planner_distrusts_is_not_taken_on_a_worker(dask, monkeypatch):
    monkeypatch.setattr(load_engine(None), "unforkable_maps", {"Quarry"})
    with open_pool(None, 1, dask.address) as pool, pool.engage(60) as workers:
        asked = workers.executor.submit(lambda wasm: load_engine(wasm).unforkable_maps, None)
        assert asked.result() == {"Quarry"}


def test_a_frozen_worker_fails_the_search_at_its_deadline(dask, monkeypatch):
    monkeypatch.setattr(clusters, "GRACE_S", 0.2)
    for name in ("doomed", "fast"):  # Or a slow search could end before it gave one any job.
        freeze(dask, name)
    try:
        with (
            open_pool(None, 1, dask.address) as pool,
            pytest.raises(MeshError, match="did not finish the search within maxMs"),
        ):
            figures(pool, max_ms=1000)
    finally:
        for name in ("doomed", "fast"):
            dask.workers[name].send_signal(signal.SIGCONT)


def test_closing_ends_a_search_that_another_thread_waits_on(dask):
    freeze(dask, "doomed")
    with ThreadPoolExecutor(1) as thread:
        with open_pool(None, 1, dask.address) as pool:
            searching = thread.submit(figures, pool)
            eventually(lambda: dask.jobs_held_by("doomed"))
        dask.workers["doomed"].send_signal(signal.SIGCONT)
        with pytest.raises(MeshError, match="no longer in use"):
            searching.result()


@pytest.mark.parametrize("finished", range(0, 40, 5))
def test_closing_while_results_are_being_fetched_says_only_that_it_closed(dask, finished):
    with ExitStack() as search, open_pool(None, 1, dask.address) as pool:
        workers = search.enter_context(pool.engage(math.inf))
        jobs = [workers.executor.submit(str, None) for _ in range(80)]
        jobs[finished].result()
    errors = {str(error) for job in jobs if (error := job.exception())}
    assert errors <= {f"The Dask cluster at {dask.address} is no longer in use."}


def test_closing_ends_the_wait_for_a_silent_scheduler():
    with socket.create_server(("127.0.0.1", 0)) as silent, ThreadPoolExecutor(1) as thread:
        with open_pool(None, 1, f"tcp://127.0.0.1:{silent.getsockname()[1]}") as pool:
            checking = thread.submit(pool.check)
            connection, _ = silent.accept()
        with connection, pytest.raises(MeshError, match="no longer in use"):
            checking.result()


def test_a_frozen_scheduler_fails_even_a_match(dask, monkeypatch):
    with open_pool(None, 1, dask.address) as pool, pool.engage(math.inf) as workers:
        monkeypatch.setattr(clusters, "ANSWER_S", 0.5)
        dask.scheduler.send_signal(signal.SIGSTOP)
        try:
            with pytest.raises(MeshError, match="did not answer within"):
                workers.executor.submit(str, None).result()
        finally:
            dask.scheduler.send_signal(signal.SIGCONT)


async def test_nothing_is_staked_until_a_broken_cluster_is_mended(
    bench, product, tmp_path, monkeypatch
):
    other = tmp_path / "other"
    for package in ("agents", "mesh", "shared"):
        shutil.copytree(ROOT / package, other / package)
    with (other / "shared" / "collider" / "rules.py").open("a") as rules:
        rules.write("WIN = 1\n")
    monkeypatch.setattr(clusters, "NO_WORKERS_S", 0.5)

    with DaskCluster(tmp_path) as dask, open_pool(None, 1, dask.address) as pool:
        bench.planner = replace(bench.planner, pool=pool)
        bench.restart()
        dask.start_scheduler()
        with pytest.raises(MeshError, match="has no workers; start a Dask"):
            await bench.cycle(maxMs=PATIENT_MS)

        dask.start_workers(bare=starting_with(tmp_path / "bare", NO_ODDSMESH))
        for _ in range(2):
            with pytest.raises(MeshError, match="needs this version of Oddsmesh installed"):
                await bench.cycle()
        dask.kill_worker("bare")

        dask.start_workers(other={"PYTHONPATH": str(other)})
        with pytest.raises(MeshError, match=r"worker at tcp://127.* has another version"):
            await bench.cycle()

        with pool.engage(math.inf) as workers:
            dask.kill_worker("other")
            with pytest.raises(MeshError, match="has had no workers"):
                workers.executor.submit(str, None).result()

        dask.start_workers(sound={})
        freeze(dask, "sound")
        match = product.spawn(
            "mesh",
            "collider",
            "match",
            "--games",
            "1",
            "--rivals",
            "blind",
            "--cluster",
            dask.address,
        )
        eventually(lambda: dask.jobs_held_by("sound"))
        cycle = asyncio.create_task(bench.cycle())
        await asyncio.to_thread(eventually, lambda: dask.jobs_held_by("sound") > 1)
        dask.kill_scheduler()
        with pytest.raises(MeshError, match="was lost"):
            await cycle
        assert await bench.fates() == []
        assert match.wait() == 1
        assert match.output() == f"The Dask cluster at {dask.address} was lost in mid-search.\n"

        dask.start_scheduler()
        dask.start_workers(sound={})
        assert await bench.label() == "READY"
        assert len(bench.chain.calls_of("placeThrow")) == 1


def test_a_bad_address_no_scheduler_and_no_dask_each_get_a_sentence(product, tmp_path):
    match, nobody = ("mesh", "collider", "match"), f"127.0.0.1:{free_port()}"
    assert "tcp://HOST:PORT" in product.run(*match, "--cluster", "127.0.0.1").stderr
    assert "COLLIDER_CLUSTER is invalid" in product.refuses("mesh", "start", "--cluster", "x://y")
    assert f"{nobody} cannot be reached" in product.refuses("mesh", "start", "--cluster", nobody)
    no_dask = starting_with(tmp_path / "bare", "import sys; sys.modules['distributed'] = None")
    assert "its cluster extra" in product.refuses(
        *match, env=no_dask | {"COLLIDER_CLUSTER": nobody}
    )
