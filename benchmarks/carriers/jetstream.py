"""Our signed envelopes over NATS JetStream: file store, ids de-duplicated, both legs confirmed.

It has no TLS, its broker verifies nothing, and it does not sync the disk for each message.
"""

import os
from contextlib import asynccontextmanager

import nats

from benchmarks.carriers import TEXT, Case
from mesh.envelope import Envelope, check_lifetime, new_id, now_ms, seal, unseal
from mesh.identity import Identity
from mesh.roster import Roster
from tests.support.toy_protocol import CATALOGUE, Note


def broker(case: Case, ready) -> None:
    ready()
    options = ["-a", "127.0.0.1", "-p", str(case.port), "-js", "-sd", str(case.folder)]
    os.execvp("nats-server", ["nats-server", *options, "-l", str(case.folder / "log")])


async def _stream(case: Case):
    async def ignore(error: Exception) -> None:
        """The server may still be starting."""

    return (await nats.connect(f"nats://127.0.0.1:{case.port}", error_cb=ignore)).jetstream()


@asynccontextmanager
async def sender(case: Case):
    stream, identity = await _stream(case), Identity.load(case.folder, "sender0")

    async def send() -> None:
        envelope = Envelope(
            id=new_id(),
            sender="sender0",
            recipient="receiver0",
            type="note",
            sent_ms=now_ms(),
            expires_ms=now_ms() + 600_000,
            payload=Note(text=TEXT).model_dump(mode="json", exclude={"type"}),
        )
        await stream.publish("mail", seal(envelope, identity), headers={"Nats-Msg-Id": envelope.id})

    yield send


@asynccontextmanager
async def receiver(case: Case, count):
    stream, roster = await _stream(case), Roster.load(case.folder)

    async def take(message) -> None:
        envelope = unseal(message.data, roster)
        check_lifetime(envelope)
        CATALOGUE.read(envelope)
        await message.ack()
        count()

    await stream.add_stream(name="mail", subjects=["mail"])
    await stream.subscribe("mail", durable="receiver0", cb=take, manual_ack=True)
    yield
