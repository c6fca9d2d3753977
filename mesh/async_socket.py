"""A ZeroMQ socket on an asyncio loop, sending one frame for each turn of the loop.

`zmq.asyncio` makes a future for every send and receive, which cost as much as the signatures.
"""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress

import zmq

from mesh import frames

_READABLE = int(zmq.POLLIN)
_ENOUGH = 32
"""Commands per frame. A larger frame would leave the router idle while it was filled."""
_WAIT_S = 0.1


class AsyncSocket:
    def __init__(self, socket: zmq.Socket[bytes]) -> None:
        self._socket = socket
        self._outgoing: list[Sequence[bytes]] = []
        self._is_due = False
        self._woken = asyncio.Event()
        self._reminder: asyncio.TimerHandle | None = None

    def send(self, parts: Sequence[bytes], *, can_wait: bool = False) -> None:
        self._outgoing.append(parts)
        if len(self._outgoing) >= _ENOUGH:
            self._flush()
            self._woken.set()
        elif not can_wait:
            self._hurry()
        elif self._reminder is None:
            self._reminder = asyncio.get_running_loop().call_later(_WAIT_S, self._hurry)

    async def run(self, take: Callable[[list[bytes]], None]) -> None:
        """Hand each command that arrives to `take`, until cancelled or `take` raises."""
        loop, socket = asyncio.get_running_loop(), self._socket
        loop.add_reader(descriptor := socket.fileno(), self._woken.set)
        try:
            while True:
                self._woken.clear()
                if self._is_due:
                    self._flush()
                # The descriptor signals only changes, and any use of the socket may swallow one.
                while int(socket.getsockopt(zmq.EVENTS)) & _READABLE:
                    for parts in frames.unpack(socket.recv()):
                        take(parts)
                await self._woken.wait()
        finally:
            loop.remove_reader(descriptor)
            self._flush()

    def _hurry(self) -> None:
        self._is_due = True
        self._woken.set()

    def _flush(self) -> None:
        outgoing, self._outgoing, self._is_due = self._outgoing, [], False
        if self._reminder:
            self._reminder.cancel()
            self._reminder = None
        # If the connection has gone, whatever matters is sent again on the next.
        with suppress(zmq.Again):
            for frame in frames.pack(outgoing):
                self._socket.send(frame, zmq.NOBLOCK)
