"""Three more processes on the mesh under test: `python -m tests.faults.extras ROLE HOME`.

The sender and the receiver add bulk, keeping the rules of docs/architecture.md for any agent.
The spender starts duels on a priced model, so that the daily budget is reached.
"""

import asyncio
import sqlite3
import sys
from base64 import b64encode
from contextlib import suppress
from pathlib import Path

from mesh import loop
from mesh.envelope import derived_id, new_id
from mesh.errors import MeshError
from mesh.message import Raw
from shared.config.home import Home
from shared.duel.lineup import Lineup
from shared.markets.offline import example_market
from shared.protocol.duel import StartDuel
from shared.services.commands import Operator, join

PRICED = "anthropic:priced"
_BATCH = 50
_TTL_S = 3 * 24 * 3600


def ledger(home, role):
    db = sqlite3.connect(home / f"{role}.db", timeout=60)
    db.executescript(
        "PRAGMA journal_mode = WAL; CREATE TABLE IF NOT EXISTS numbers (n INTEGER);"
        " CREATE TABLE IF NOT EXISTS seen (seq BLOB PRIMARY KEY)"
    )
    return db


async def sender(node, db):
    """`numbers` holds those that the router has accepted."""
    while True:
        (first,) = db.execute("SELECT COALESCE(MAX(rowid), 0) FROM numbers").fetchone()
        batch = range(first, first + _BATCH)
        sends = (
            node.send("receiver", _raw(n), id=derived_id("bulk", n), ttl_s=_TTL_S) for n in batch
        )
        if not any(await asyncio.gather(*sends, return_exceptions=True)):
            with db:
                db.executemany("INSERT INTO numbers VALUES (?)", [(n,) for n in batch])
        await asyncio.sleep(0.1)


async def receiver(node, db):
    """It passes over only a redelivered row, so a message that is queued twice counts twice."""
    while True:
        batch = [await node.recv(), *iter(node.recv_nowait, None)]
        with db:
            for delivery in batch:
                seq, number = delivery.seq, int(delivery.message.content)
                if db.execute("INSERT OR IGNORE INTO seen VALUES (?)", [seq]).rowcount:
                    db.execute("INSERT INTO numbers VALUES (?)", [number])
        for delivery in batch:
            node.ack(delivery)


async def spender(node, _):
    models = Lineup(bull=PRICED, bear=PRICED, judge=PRICED)
    while True:
        duel = StartDuel(duel_id=new_id(), market=example_market(), turns=4, models=models)
        with suppress(MeshError):
            await Operator(node, timeout_s=5).start_duel(duel)
        await asyncio.sleep(3)


def _raw(number):
    return Raw(base64=b64encode(b"%d" % number).decode())


async def main(role, home):
    name = "operator" if role == "spender" else role
    async with join(Home(home), name).connected() as node:
        await globals()[role](node, ledger(home, role))


if __name__ == "__main__":
    loop.run(main(sys.argv[1], Path(sys.argv[2])))
