"""autogen-core's gRPC workers, publishing to a topic: unsigned, in clear, and in memory."""

import asyncio
from contextlib import asynccontextmanager
from dataclasses import dataclass

from autogen_core import (
    DefaultTopicId,
    MessageContext,
    RoutedAgent,
    default_subscription,
    message_handler,
    try_get_known_serializers_for_type,
)
from autogen_ext.runtimes.grpc import GrpcWorkerAgentRuntime, GrpcWorkerAgentRuntimeHost

from benchmarks.carriers import TEXT, Case


@dataclass
class Note:
    text: str


def broker(case: Case, ready) -> None:
    async def host() -> None:
        running = GrpcWorkerAgentRuntimeHost(f"127.0.0.1:{case.port}")
        running.start()
        await asyncio.sleep(0.5)
        ready()
        await asyncio.Event().wait()

    asyncio.run(host())


async def _worker(case: Case) -> GrpcWorkerAgentRuntime:
    runtime = GrpcWorkerAgentRuntime(f"127.0.0.1:{case.port}")
    runtime.add_message_serializer(try_get_known_serializers_for_type(Note))
    await runtime.start()
    return runtime


@asynccontextmanager
async def sender(case: Case):
    runtime = await _worker(case)
    yield lambda: runtime.publish_message(Note(TEXT), DefaultTopicId())


@asynccontextmanager
async def receiver(case: Case, count):
    @default_subscription
    class Taker(RoutedAgent):
        @message_handler
        async def take(self, message: Note, ctx: MessageContext) -> None:
            count()

    runtime = await _worker(case)
    await Taker.register(runtime, "taker", lambda: Taker("Counts notes."))
    yield
