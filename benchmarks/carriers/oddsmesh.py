"""Signed, encrypted, and on disk before it is confirmed. Router and receiver both verify."""

import asyncio
import itertools
import sqlite3
import threading
from contextlib import AsyncExitStack, asynccontextmanager, closing

from benchmarks.carriers import TEXT, Case
from mesh.envelope import now_ms
from mesh.identity import ROUTER, Identity
from mesh.mailbox import Mailbox
from mesh.node import Node
from mesh.roster import Roster
from mesh.router import Router
from tests.support.toy_protocol import CATALOGUE, Note


def broker(case: Case, ready) -> None:
    path = case.folder / "mailbox.db"
    Mailbox(path).close()
    with closing(sqlite3.connect(path)) as db, db:
        # A tenth is still waiting, for agents that are away.
        db.execute(
            "WITH RECURSIVE n(i) AS (SELECT 1 WHERE ?1 UNION ALL SELECT i + 1 FROM n WHERE i < ?1)"
            " INSERT INTO mail (signer, id, recipient, type, is_reply, expires_ms, state, sealed)"
            " SELECT 'sender0', printf('%012x', ?2 - ?1 + i) || lower(hex(randomblob(10))),"
            " 'away' || (i % 1000), 'note', 0, ?2 + 3600000 + i, IIF(i % 10, 'done', 'waiting'),"
            " zeroblob(IIF(i % 10, 0, 1300)) FROM n",
            [case.stored_rows, now_ms()],
        )
    identity, roster = Identity.load(case.folder, ROUTER), Roster.load(case.folder)
    router = Router(identity, roster, CATALOGUE, Mailbox(path, syncs=case.syncs))
    router.run(threading.Event(), lambda _: ready(), f"127.0.0.1:{case.port}")


@asynccontextmanager
async def _nodes(case: Case, role: str):
    roster, endpoint = Roster.load(case.folder), f"tcp://127.0.0.1:{case.port}"
    async with AsyncExitStack() as stack:
        nodes = [
            Node(Identity.load(case.folder, name), roster, CATALOGUE, lambda: endpoint)
            for name in case.names(role)
        ]
        for node in nodes:
            await stack.enter_async_context(node.connected())
            await node.report(30)
        yield nodes


@asynccontextmanager
async def sender(case: Case):
    async with _nodes(case, "sender") as nodes:
        pairs = itertools.cycle(zip(nodes, case.names("receiver"), strict=True))

        async def send() -> None:
            node, recipient = next(pairs)
            await node.send(recipient, Note(text=TEXT))

        yield send


@asynccontextmanager
async def receiver(case: Case, count):
    async def take(node: Node) -> None:
        while True:
            node.ack(await node.recv())
            count()

    async with _nodes(case, "receiver") as nodes, asyncio.TaskGroup() as group:
        for node in nodes:
            group.create_task(take(node))
        yield
