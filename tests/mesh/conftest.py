"""A real router on a real socket, in a thread, with a small protocol of its own."""

import threading
from contextlib import AsyncExitStack, closing
from functools import partial

import pytest

from mesh.identity import Identity
from mesh.mailbox import Mailbox
from mesh.node import Node
from mesh.roster import Roster
from mesh.router import Router
from tests.support.product import eventually
from tests.support.toy_protocol import CATALOGUE


class Post:
    def __init__(self, folder):
        self.path = folder / "mailbox.db"
        self.identities = {name: Identity(name) for name in ("router", "ann", "bob", "cat")}
        self.roster = Roster({name: each.public_key for name, each in self.identities.items()})
        self.endpoint = None
        self.idle = set()
        """What the router last told its supervisor."""

    def start(self, capacity=10_000, lease_s=15.0, supervised=True):
        self._stop = threading.Event()

        def serve():
            with closing(Mailbox(self.path, capacity)) as mailbox:
                identity = self.identities["router"]
                self.router = Router(identity, self.roster, CATALOGUE, mailbox, lease_s)
                beat = (lambda idle: setattr(self, "idle", set(idle))) if supervised else None
                self.router.run(self._stop, partial(setattr, self, "endpoint"), beat=beat)

        self._thread = threading.Thread(target=serve)
        self._thread.start()
        eventually(lambda: self.endpoint)

    def stop(self):
        self.endpoint = None
        self._stop.set()
        self._thread.join()

    def restart(self, **options):
        self.stop()
        self.start(**options)

    def node(self, name, **options):
        return Node(self.identities[name], self.roster, CATALOGUE, lambda: self.endpoint, **options)

    def nodes(self, *names):
        return _Nodes([self.node(name) for name in names])


class _Nodes(AsyncExitStack):
    def __init__(self, nodes):
        super().__init__()
        self._nodes = nodes

    async def __aenter__(self):
        return [await self.enter_async_context(node.connected()) for node in self._nodes]


@pytest.fixture
def post(tmp_path):
    post = Post(tmp_path)
    post.start()
    yield post
    post.stop()
