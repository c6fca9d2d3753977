"""The loop that an agent runs: hand each message to its handler, and answer for it."""

import asyncio
import logging
from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from mesh.errors import MeshError, TryAgain
from mesh.log import topic
from mesh.loop import alongside, first_of
from mesh.message import Failure, Message
from mesh.node import Delivery, Node

log = logging.getLogger(__name__)

Handler = Callable[[Delivery[Any]], Awaitable[Message | None]]
"""Returns the reply, if any. A `MeshError` becomes a `Failure` reply.

A handler may see a message twice, after a crash, so its effect must be keyed by a stable id.
"""
Handlers = Mapping[type[Message], Handler]

DRAIN_S = 2.0
HANDOVER_S = 40.0
_RETRY_S = 1.0


async def serve(
    node: Node, handlers: Handlers, stop: asyncio.Event, handover: asyncio.Event | None = None
) -> None:
    """Handle messages side by side until `stop`, then give those in hand a moment to finish.

    `handover` ends it too, but gives them longer, since work that is cut off may be paid for twice.
    """
    working: set[asyncio.Task[None]] = set()

    async def accept() -> None:
        while True:
            task = asyncio.create_task(_handle(node, handlers, await node.recv()))
            working.add(task)
            task.add_done_callback(working.discard)

    try:
        async with alongside(accept()):
            await first_of(stop.wait(), *[handover.wait()] if handover else [])
        if working and not stop.is_set():
            await first_of(stop.wait(), asyncio.wait(set(working), timeout=HANDOVER_S))
        if working:
            await asyncio.wait(working, timeout=DRAIN_S)
    finally:
        for task in working:
            task.cancel()
        await asyncio.gather(*working, return_exceptions=True)


async def _handle(node: Node, handlers: Handlers, delivery: Delivery[Message]) -> None:
    envelope = delivery.envelope
    topic.set(envelope.thread)
    handler = handlers.get(type(delivery.message))
    # Answering a reply could start an endless exchange, so only requests are told of failure.
    is_request = envelope.cause is None
    try:
        if handler is not None:
            reply = await _call_with_retries(handler, delivery)
        elif is_request:
            raise MeshError(f"The {node.identity.name} does not take {envelope.type} messages.")
        else:
            reply = None  # The answer to a request that nobody waits for any longer.
        if reply is None:
            node.ack(delivery)
        else:
            await node.reply(delivery, reply)
        return
    except MeshError as error:
        log.warning("%s from %s failed: %s", envelope.type, envelope.signer, error)
        failure = Failure(reason=str(error), code=error.code, hint=error.hint)
    except Exception as error:
        log.exception("%s from %s hit a bug", envelope.type, envelope.signer)
        failure = Failure(
            reason=f"The {node.identity.name} hit a bug ({type(error).__name__}); see the log."
        )
    await _report(node, delivery, failure, is_request)


async def _call_with_retries(handler: Handler, delivery: Delivery[Message]) -> Message | None:
    while True:
        try:
            return await handler(delivery)
        except TryAgain as error:
            if delivery.envelope.seconds_left <= _RETRY_S:
                raise
            log.warning("will try %s again: %s", delivery.envelope.type, error)
            await asyncio.sleep(_RETRY_S)


async def _report(
    node: Node, delivery: Delivery[Message], failure: Failure, is_request: bool
) -> None:
    if is_request:
        try:
            await node.reply(delivery, failure)
            return
        except MeshError as error:
            log.warning("could not tell %s: %s", delivery.envelope.signer, error)
    node.reject(delivery, failure.reason)
