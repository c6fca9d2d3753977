"""Opening the workers that the settings ask for."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from importlib.util import find_spec
from pathlib import Path

from agents.planner.search.workers import WorkerPool, Workers
from mesh.errors import MeshError


@contextmanager
def open_pool(wasm: Path | None, threads: int, cluster: str | None) -> Iterator[WorkerPool]:
    if cluster:
        if not find_spec("distributed"):
            raise MeshError("A cluster needs Dask; install Oddsmesh with its cluster extra.")
        from agents.planner.search.cluster import Cluster

        with closing(Cluster(cluster, wasm)) as pool:
            yield pool
        return
    executor = ThreadPoolExecutor(threads, "search")
    try:
        yield Workers(wasm, executor, threads)
    finally:
        executor.shutdown(wait=False, cancel_futures=True)
