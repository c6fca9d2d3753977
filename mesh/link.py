"""A node's encrypted connection to the router, made afresh whenever it drops."""

import asyncio
import itertools
from collections.abc import Callable
from dataclasses import dataclass

import zmq
import zmq.asyncio
from zmq.utils.monitor import parse_monitor_message

from mesh import frames
from mesh.async_socket import AsyncSocket
from mesh.errors import MeshError, Refused
from mesh.identity import ROUTER, Identity
from mesh.loop import first_of
from mesh.roster import Roster

Locator = Callable[[], str | None]
"""Gives the router's current endpoint, which changes when it restarts, or None."""

_FIRST_RETRY_S, _LONGEST_RETRY_S = 0.005, 0.1
"""A router that starts with this node is there in a moment, and one that is down may stay so."""
_WELCOME_S = 5.0
_LINK_ENDED = (
    zmq.EVENT_DISCONNECTED
    | zmq.EVENT_CLOSED
    | zmq.EVENT_HANDSHAKE_FAILED_AUTH
    | zmq.EVENT_HANDSHAKE_FAILED_PROTOCOL
    | zmq.EVENT_HANDSHAKE_FAILED_NO_DETAIL
)


@dataclass(frozen=True)
class _Call:
    parts: list[bytes]
    answer: asyncio.Future[bytes]


class _Lapsed(Exception):
    """The router no longer knows this connection."""


class Link:
    def __init__(
        self,
        identity: Identity,
        roster: Roster,
        locate: Locator,
        hello: frames.Hello,
        on_mail: Callable[[bytes, bytes], None],
    ) -> None:
        self._identity = identity
        self._roster = roster
        self._locate = locate
        self._hello = hello
        self._on_mail = on_mail
        self._tickets = itertools.count()
        self._unanswered: dict[bytes, _Call] = {}
        self._socket: AsyncSocket | None = None
        """Set while the router has welcomed this node."""

    @property
    def is_up(self) -> bool:
        return self._socket is not None

    async def call(self, verb: bytes, *parts: bytes) -> bytes:
        """Send a command, again after each reconnection, until the router answers it."""
        ticket = b"%d" % next(self._tickets)
        call = _Call([verb, ticket, *parts], asyncio.get_running_loop().create_future())
        self._unanswered[ticket] = call
        try:
            self.tell(*call.parts)
            return await call.answer
        finally:
            del self._unanswered[ticket]

    def tell(self, *parts: bytes) -> None:
        """Send a command that is safe to lose.

        An acknowledgement is held briefly, to be batched.
        """
        if self._socket is not None:
            self._socket.send(parts, can_wait=parts[0] == frames.ACK)

    async def maintain(self) -> None:
        """Stay connected until cancelled. Raises if the router will not have this node."""
        context = zmq.asyncio.Context()
        retry_s = _FIRST_RETRY_S
        try:
            while True:
                if endpoint := self._locate():
                    await self._hold_connection(context, endpoint)
                await asyncio.sleep(retry_s)
                retry_s = min(retry_s * 1.15, _LONGEST_RETRY_S)
        finally:
            context.destroy(linger=0)

    async def _hold_connection(self, context: zmq.asyncio.Context, endpoint: str) -> None:
        with context.socket(zmq.DEALER) as socket:
            frames.secure(socket, self._identity)
            socket.curve_serverkey = self._roster.current().curve_keys[ROUTER]
            # A silent reconnection would skip the hello, so ZeroMQ's own is turned off.
            socket.reconnect_ivl = -1
            socket.sndhwm = 0
            with socket.get_monitor_socket(_LINK_ENDED) as monitor:
                try:
                    socket.connect(endpoint)
                    connection = AsyncSocket(zmq.Socket.shadow(socket))
                    await first_of(self._converse(connection), self._await_end(monitor))
                except _Lapsed:
                    pass
                finally:
                    self._socket = None
                    socket.disable_monitor()

    async def _await_end(self, monitor: zmq.asyncio.Socket) -> None:
        event = parse_monitor_message(await monitor.recv_multipart())["event"]
        if event == zmq.EVENT_HANDSHAKE_FAILED_AUTH:
            raise Refused(
                f"The router does not know {self._identity.name}'s key; see `mesh keys`.",
                "unknown_key",
            )

    async def _converse(self, connection: AsyncSocket) -> None:
        welcome: asyncio.Future[float] = asyncio.get_running_loop().create_future()

        def take(parts: list[bytes]) -> None:
            if parts[0] != frames.WELCOME:
                self._take(parts)
            elif not welcome.done():
                welcome.set_result(int(parts[1]) / 1000)
                self._socket = connection
                for call in self._unanswered.values():
                    connection.send(call.parts)

        connection.send([frames.HELLO, self._hello.model_dump_json().encode()])
        await first_of(connection.run(take), self._renew(welcome))

    async def _renew(self, welcome: asyncio.Future[float]) -> None:
        """Keep renewing this node's lease. Return if the router sends no welcome."""
        await asyncio.wait([welcome], timeout=_WELCOME_S)
        while welcome.done():
            await asyncio.sleep(welcome.result() / 4)
            self.tell(frames.RENEW)

    def _take(self, parts: list[bytes]) -> None:
        match parts:
            case [frames.MAIL, seq, sealed]:
                self._on_mail(seq, sealed)
            case [frames.OK, ticket, body]:
                if answer := self._awaited(ticket):
                    answer.set_result(body)
            case [frames.REFUSED, ticket, code, reason]:
                if answer := self._awaited(ticket):
                    answer.set_exception(Refused(reason.decode(), code.decode()))
            case [frames.LAPSED]:
                raise _Lapsed
            case [frames.REPLACED]:
                raise MeshError(f"Another process has taken over as {self._hello.address}.")

    def _awaited(self, ticket: bytes) -> asyncio.Future[bytes] | None:
        call = self._unanswered.get(ticket)
        return call.answer if call and not call.answer.done() else None
