"""The event loop that every entry point runs on, and two ways to share it."""

import asyncio
import gc
from collections.abc import AsyncIterator, Coroutine
from contextlib import asynccontextmanager
from typing import Any, TypeVar

T = TypeVar("T")


def run(main: Coroutine[Any, Any, T]) -> T:
    # All that was imported lives to the end, and the collector need not walk it again.
    gc.freeze()
    # Windows defaults to a proactor loop, which cannot watch ZeroMQ sockets.
    with asyncio.Runner(loop_factory=asyncio.SelectorEventLoop) as runner:
        return runner.run(main)


async def first_of(*jobs: Coroutine[Any, Any, object]) -> None:
    """Run jobs together until one returns or raises, then cancel the rest."""
    tasks = [asyncio.create_task(job) for job in jobs]
    try:
        finished, _ = await asyncio.wait(tasks, return_when=asyncio.FIRST_COMPLETED)
    finally:
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
    for task in finished:
        task.result()


@asynccontextmanager
async def alongside(job: Coroutine[Any, Any, object]) -> AsyncIterator[None]:
    """Run a job for the length of a block. If either raises, both end, with that error."""
    try:
        async with asyncio.TaskGroup() as group:
            task = group.create_task(job)
            yield
            task.cancel()
    except BaseExceptionGroup as errors:
        error = errors.exceptions[0]
        raise error from error.__cause__
