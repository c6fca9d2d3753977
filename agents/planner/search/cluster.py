"""A Dask cluster as a pool of workers.

Dask reruns a lost worker's jobs, but waits for ever on a silent scheduler or for a first worker.
So its client runs on a loop of its own, where every wait can be given an end.

A frozen worker fails a search 2 s after its deadline, and may fail later ones until Dask drops it
(`distributed.scheduler.worker-ttl`, 5 minutes). The deadline is read on the planner's clock. The
workers see boards, candidate throws, the planner's address and the engine's file, but no key.
"""

import asyncio
import logging
import threading
import time
import uuid
from collections.abc import Awaitable, Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Any, TypeVar

import cloudpickle  # type: ignore[import-untyped]
from distributed import Client, KilledWorker
from distributed.client import FutureCancelledError
from distributed.comm.core import CommClosedError

from agents.planner.search import remote
from agents.planner.search.workers import Workers
from mesh.errors import MeshError
from mesh.text import one_line
from shared.collider.engines import load_engine
from shared.json_service import SERVICE_FAILED

T = TypeVar("T")

# Dask logs a traceback for each fault that is reported here in a sentence.
for _name in ("distributed", "distributed.client"):
    logging.getLogger(_name).setLevel(logging.CRITICAL + 1)

ANSWER_S = 5.0
SETUP_S = 120.0
GRACE_S = 2.0
"""The time allowed for jobs that stopped at the deadline to come back."""
NO_WORKERS_S = 30.0
"""How long to wait with no workers: enough for Dask to restart one that died."""
_COUNT_WORKERS_EVERY_S = 1.0
_CLOSE_S = 1.0
_MOST_JOBS_OUT = 2000
_LOST = "was lost in mid-search"
_CLOSED = "is no longer in use"


class Cluster:
    """A pool of Dask workers. It connects when first used, and again after any failure."""

    def __init__(self, address: str, wasm: Path | None) -> None:
        self.wasm = wasm
        self._link = _SchedulerClient(address)
        self._loop = asyncio.SelectorEventLoop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="dask", daemon=True)
        self._thread.start()
        self._is_closed = False
        self._closing = threading.Lock()
        self._engine_copy: remote.EngineCopy | None = None

    def check(self) -> None:
        self._start(self._link.open).result()

    def until(self, is_dropped: threading.Event) -> "Cluster":
        """Return this pool, since a job on another machine runs to its deadline."""
        return self

    @contextmanager
    def engage(self, seconds: float) -> Iterator[Workers]:
        unforkable_maps = load_engine(self.wasm).unforkable_maps
        # Read once, as the planner's own engine is, in case the file is replaced.
        self._engine_copy = copy = self._engine_copy or remote.EngineCopy(self.wasm)
        threads, ahead_s = self._start(partial(self._link.prepare, copy)).result()
        run_job = partial(remote.run_job, remote.CODE, copy.file_name, set(unforkable_maps))
        executor = _ClusterExecutor(self._link, self._start, run_job, seconds)
        try:
            yield Workers(self.wasm, executor, threads, partial(remote.planner_time, ahead_s))
        finally:
            executor.shutdown()

    def close(self) -> None:
        """Disconnect. A search that another thread is waiting on ends at once."""
        with self._closing:
            self._is_closed = True
        asyncio.run_coroutine_threadsafe(self._shut_down(), self._loop).result()
        self._loop.call_soon_threadsafe(self._loop.stop)
        self._thread.join()
        self._loop.close()

    def _start(self, work: Callable[[], Awaitable[T]]) -> Future[T]:
        with self._closing:
            if not self._is_closed:
                return asyncio.run_coroutine_threadsafe(self._until_closed(work), self._loop)
        raise self._link.failure(_CLOSED)

    async def _until_closed(self, work: Callable[[], Awaitable[T]]) -> T:
        try:
            return await work()
        except (MeshError, asyncio.CancelledError):
            # Closing breaks work off at any step, and each step would blame something else.
            if self._is_closed and (task := asyncio.current_task()):
                # If its caller has given up too, asyncio would log the failure as unread.
                task.add_done_callback(asyncio.Task.exception)
                raise self._link.failure(_CLOSED) from None
            raise

    async def _shut_down(self) -> None:
        await self._link.drop()
        while others := asyncio.all_tasks() - {asyncio.current_task()}:
            for task in others:
                task.cancel()
            await asyncio.wait(others, timeout=_CLOSE_S)


class _SchedulerClient:
    """The connection to the scheduler. Its methods raise only `MeshError`."""

    def __init__(self, address: str) -> None:
        self._address = address
        self._client: Any = None
        self._is_prepared = self._has_failed = False
        self._turn = asyncio.Lock()

    @property
    def _is_running(self) -> bool:
        return self._client is not None and self._client.status == "running"

    def failure(self, what: str) -> MeshError:
        return MeshError(f"The Dask cluster at {self._address} {what}.", SERVICE_FAILED)

    async def open(self) -> None:
        if self._is_running and not self._has_failed:
            return
        await self.drop()
        try:
            self._client = Client(  # type: ignore[no-untyped-call]
                self._address, timeout=ANSWER_S, asynchronous=True, set_as_default=False
            )
            await asyncio.wait_for(self._client, ANSWER_S + 1)
        except Exception as error:
            await self.drop()
            cause = error.__cause__ or error
            if isinstance(cause, TimeoutError) or "ConnectionRefusedError" in str(cause):
                raise self.failure("cannot be reached; start a Dask scheduler there") from None
            raise self.failure(
                f"cannot be reached ({_described(cause)}); see docs/search.md"
            ) from None

    async def drop(self) -> None:
        client, self._client = self._client, None
        self._is_prepared = self._has_failed = False
        if client:
            with suppress(Exception):
                await asyncio.wait_for(client.close(), _CLOSE_S)

    async def prepare(self, copy: remote.EngineCopy) -> tuple[int, float]:
        """Send the engine to the workers.

        Return the number of threads, and how far this clock is ahead of the scheduler's.
        """
        async with self._turn:
            await self.open()
            if not (threads := await self.threads()):
                raise self.failure(f"has no workers; start a Dask worker for {self._address}")
            if not self._is_prepared:
                await self._ask(partial(_register_engine, copy), SETUP_S)
                self._is_prepared = True
            asked_at = time.time()
            there: float = await self._ask(lambda client: client.run_on_scheduler(time.time))
            return threads, (asked_at + time.time()) / 2 - there

    async def threads(self) -> int:
        return sum((await self._ask(lambda client: client.nthreads())).values())

    async def run(self, job: Callable[[bytes], Any], call: bytes) -> Any:
        future = None
        try:
            future = self._client.submit(job, call, key=f"oddsmesh-{uuid.uuid4().hex}")
            return await future
        except remote.UnfitWorker as error:
            raise MeshError(str(error), SERVICE_FAILED) from None
        except MeshError:
            raise
        except KilledWorker:
            raise self.failure("lost every worker that it gave one job to") from None
        except Exception as error:
            if future is None or isinstance(error, FutureCancelledError | CommClosedError):
                raise self.failure(_LOST) from None
            raise self.failure(_failed_with(error)) from None
        finally:
            if future is not None:
                future.release()

    async def _ask(self, question: Callable[[Any], Any], within_s: float | None = None) -> Any:
        within_s = within_s or ANSWER_S
        try:
            return await asyncio.wait_for(question(self._client), within_s)
        except TimeoutError:
            what = f"did not answer within {within_s:.0f} s"
        except Exception as error:
            what = _failed_with(error) if self._is_running else _LOST
        self._has_failed = True
        raise self.failure(what)


class _ClusterExecutor(Executor):
    """The jobs of one search or match. If they cannot all be done, those left all fail."""

    def __init__(
        self,
        link: _SchedulerClient,
        start: Callable[[Callable[[], Awaitable[Any]]], Future[Any]],
        run_job: Callable[[bytes], Any],
        seconds: float,
    ) -> None:
        self._link = link
        self._start = start
        self._run_job = run_job
        self._room = asyncio.Semaphore(_MOST_JOBS_OUT)
        self._running: set[asyncio.Task[Any]] = set()
        self._trouble: MeshError | None = None
        self._watching = start(partial(self._watch, max(seconds, 0) + GRACE_S))

    def submit(self, job: Any, /, *args: Any, **kwargs: Any) -> Future[Any]:
        """Submit a job. Each worker replaces its first argument with its own engine file."""
        return self._start(partial(self._run, (job, args[1:], kwargs)))

    def shutdown(self, wait: bool = True, *, cancel_futures: bool = False) -> None:
        self._watching.cancel()

    async def _run(self, call: object) -> Any:
        async with self._room:
            if self._trouble:
                raise self._trouble
            task = asyncio.create_task(self._link.run(self._run_job, cloudpickle.dumps(call)))
            self._running.add(task)
            try:
                return await task
            except asyncio.CancelledError:
                raise self._trouble or self._link.failure(_LOST) from None
            finally:
                self._running.discard(task)

    async def _watch(self, seconds: float) -> None:
        try:
            await asyncio.wait_for(self._until_no_workers(), seconds)
            self._trouble = self._link.failure(f"has had no workers for {NO_WORKERS_S:.0f} s")
        except TimeoutError:
            self._trouble = self._link.failure(
                "did not finish the search within maxMs; a worker may be lost, frozen or busy"
            )
        except MeshError as error:
            self._trouble = error
        finally:
            self._trouble = self._trouble or self._link.failure(_CLOSED)
            for task in self._running:
                task.cancel()

    async def _until_no_workers(self) -> None:
        had_workers_at = time.monotonic()
        while time.monotonic() - had_workers_at < NO_WORKERS_S:
            await asyncio.sleep(_COUNT_WORKERS_EVERY_S)
            if await self._link.threads():
                had_workers_at = time.monotonic()


async def _register_engine(copy: remote.EngineCopy, client: Any) -> None:
    try:
        await client.register_plugin(copy)
    except Exception:
        # Left with the scheduler, it would pass as delivered on the next try.
        with suppress(Exception):
            await client.unregister_worker_plugin(copy.name)
        raise


def _failed_with(error: Exception) -> str:
    # Dask passes on some of a worker's errors only as text.
    if "ModuleNotFoundError" in repr(error) + repr(error.__cause__):
        return "needs this version of Oddsmesh installed on its scheduler and every worker"
    return f"failed ({_described(error)})"


def _described(error: BaseException) -> str:
    return one_line(f"{type(error).__name__}: {error}", 200)
