"""The one process that every envelope passes through. It checks, stores and forwards.

It uses blocking sockets and `sqlite3` where the rest of the project is asyncio: with one commit
for each batch of commands, that is the fastest arrangement measured.
"""

import logging
import threading
import time
from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from socket import socketpair

import zmq
from zmq.auth.thread import ThreadAuthenticator

from mesh import frames
from mesh.envelope import Envelope, check_lifetime, now_ms, owner, unseal
from mesh.errors import Refused
from mesh.identity import Identity
from mesh.mailbox import Mailbox
from mesh.message import Catalogue
from mesh.roster import Roster

log = logging.getLogger(__name__)

LEASE_S = 15.0
WINDOW = 256
_BATCH = 128
_TICK_S = 1.0
_MORE_TO_COME = int(zmq.NOBLOCK | zmq.SNDMORE)
_TRAFFIC_KEPT = 100

Beat = Callable[[Collection[str]], None]
"""Tells the supervisor that the router is alive, and which agents need not be running."""


@dataclass
class _Lane:
    last_seq: int = 0
    was_full: bool = False
    """Whether the window was full. If so, each acknowledgement checks for waiting mail."""
    unacknowledged: set[int] = field(default_factory=set)


@dataclass
class _Connection:
    route: bytes
    hello: frames.Hello
    key: bytes
    heard_at: float = field(default_factory=time.monotonic)
    # Replies have a window of their own. Otherwise an agent with a full window of requests
    # could never receive the answers that it needs to finish them.
    lanes: dict[bool, _Lane] = field(default_factory=lambda: {True: _Lane(), False: _Lane()})

    @property
    def address(self) -> str:
        return self.hello.address


class _KeyAuthenticator:
    """Answers ZeroMQ's authentication thread: only keys on the roster may connect."""

    def __init__(self, roster: Roster) -> None:
        self._roster = roster
        self.refused_keys: deque[bytes] = deque()

    def callback(self, _domain: str, curve_key: bytes) -> bool:
        if curve_key.decode() in self._roster.current().curve_names:
            return True
        self.refused_keys.append(curve_key)
        return False


@contextmanager
def _readable_on(event: threading.Event) -> Iterator[int]:
    """Yield a descriptor that becomes readable when `event` is set."""
    watched, other_end = socketpair()

    def ring() -> None:
        with other_end:
            event.wait()

    threading.Thread(target=ring, daemon=True).start()
    with watched:
        yield watched.fileno()


class Router:
    def __init__(
        self,
        identity: Identity,
        roster: Roster,
        catalogue: Catalogue,
        mailbox: Mailbox,
        lease_s: float = LEASE_S,
    ) -> None:
        self._identity = identity
        self._roster = roster
        self._catalogue = catalogue
        self._mailbox = mailbox
        self._lease_s = lease_s
        self._authenticator = _KeyAuthenticator(roster)
        self._by_route: dict[bytes, _Connection] = {}
        self._by_address: dict[str, _Connection] = {}
        self._idle: dict[str, frames.Hello] = {}
        """Agents that have exited, and for which no mail waits."""
        self._waking: dict[str, tuple[frames.Hello, float]] = {}
        """Idle agents for which mail has come, each with when it came."""
        self._beat: Beat | None = None
        self._answers: dict[bytes, list[Sequence[bytes]]] = defaultdict(list)
        self._may_have_mail: set[tuple[str, bool]] = set()
        """Addresses, each with whether it is the lane of replies."""
        self._traffic: deque[tuple[object, ...]] = deque(maxlen=_TRAFFIC_KEPT)

    def run(
        self,
        stop: threading.Event,
        announce: Callable[[str], None],
        also_on: str | None = None,
        beat: Beat | None = None,
    ) -> None:
        """Serve on a free loopback port, which `announce` is told, until `stop` is set.

        With no `beat`, nobody could wake an agent, so none is allowed to go idle.
        """
        self._beat = beat
        with zmq.Context() as context, context.socket(zmq.ROUTER) as socket:
            authenticator = ThreadAuthenticator(context)
            authenticator.start()
            try:
                authenticator.configure_curve_callback("*", self._authenticator)
                frames.secure(socket, self._identity)
                socket.curve_server = True
                socket.router_mandatory = True
                socket.sndhwm = 16 * WINDOW
                if also_on:
                    socket.bind(f"tcp://{also_on}")
                announce(f"tcp://127.0.0.1:{socket.bind_to_random_port('tcp://127.0.0.1')}")
                with _readable_on(stop) as alarm:
                    self._serve(socket, alarm, stop)
            finally:
                authenticator.stop()

    def _serve(self, socket: zmq.Socket[bytes], alarm: int, stop: threading.Event) -> None:
        swept_at, poller = 0.0, zmq.Poller()
        poller.register(socket, zmq.POLLIN)
        poller.register(alarm, zmq.POLLIN)
        while not stop.is_set():
            poller.poll(int(_TICK_S * 1000))
            self._roster.current()
            self._receive_batch(socket)
            if time.monotonic() - swept_at >= 0.9 * _TICK_S:
                self._sweep()
                self._tell_supervisor()
                swept_at = time.monotonic()
            # Nobody hears "ok", and nothing is forwarded, before it is on disk.
            self._mailbox.commit()
            self._forward_mail()
            self._flush(socket)

    def _receive_batch(self, socket: zmq.Socket[bytes]) -> None:
        taken = 0
        while taken < _BATCH:
            try:
                route = socket.recv(zmq.NOBLOCK)
            except zmq.Again:
                return
            frame = socket.recv(copy=False)
            while socket.rcvmore:
                frame = socket.recv(copy=False)
            # A peer chooses its routing id, so only the key that it proved says who it is.
            name = self._roster.curve_names.get(str(frame.get("User-Id")))
            taken += 1
            if name is None:  # Its key has been retired since it connected.
                self._dismiss(route)
                continue
            try:
                for parts in frames.unpack(frame.bytes):
                    taken += 1
                    self._handle(route, name, parts)
            except Refused as refusal:
                self._count(refusal, name)
            except (ValueError, OverflowError):
                self._count(Refused("The frame follows no known form.", "malformed"), name)

    def _handle(self, route: bytes, name: str, parts: list[bytes]) -> None:
        if parts[0] == frames.HELLO:
            _, hello = parts
            self._admit(route, name, frames.Hello.model_validate_json(hello))
            return
        connection = self._by_route.get(route)
        if connection is None or owner(connection.address) != name:
            self._tell(route, frames.LAPSED)
            return
        connection.heard_at = time.monotonic()
        match parts:
            case [frames.SEND, ticket, sealed, answered_seq]:
                self._tell(route, *self._take(connection, ticket, sealed, answered_seq))
            case [frames.ACK, seq]:
                self._finish(connection, int(seq))
            case [frames.REJECT, seq, reason]:
                self._finish(connection, int(seq), reason.decode(errors="replace")[:500])
            case [frames.REPORT, ticket]:
                report = self._report().model_dump_json().encode()
                self._tell(route, frames.OK, ticket, report)
            case [frames.TRAFFIC, ticket]:
                traffic = self._latest_traffic().model_dump_json().encode()
                self._tell(route, frames.OK, ticket, traffic)
            case [frames.IDLE, ticket]:
                self._tell(route, frames.OK, ticket, b"1" if self._let_exit(connection) else b"")
            case [frames.RENEW]:
                pass
            case _:
                raise ValueError

    def _admit(self, route: bytes, name: str, hello: frames.Hello) -> None:
        if owner(hello.address) != name:
            raise Refused(f"{name} asked for the mail of {hello.address}.", "forged")
        self._drop(route)
        if previous := self._by_address.get(hello.address):
            self._drop(previous.route)
            self._tell(previous.route, frames.REPLACED)
        connection = _Connection(route, hello, self._roster.curve_keys[name])
        self._by_route[route] = self._by_address[hello.address] = connection
        self._waking.pop(hello.address, None)
        if self._idle.pop(hello.address, None):
            self._tell_supervisor()
        self._tell(route, frames.WELCOME, str(int(self._lease_s * 1000)).encode())
        self._may_have_mail.update((hello.address, is_reply) for is_reply in connection.lanes)

    def _let_exit(self, connection: _Connection) -> bool:
        """Mark an agent as idle, unless it has mail. Any later mail finds it so, and wakes it."""
        address = connection.address
        if self._beat is None or address != owner(address) or self._mailbox.waiting[address]:
            return False
        self._drop(connection.route)
        self._idle[address] = connection.hello
        self._tell_supervisor()
        return True

    def _wake(self, address: str) -> None:
        if hello := self._idle.pop(address, None):
            self._waking[address] = hello, time.monotonic()
            self._tell_supervisor()

    def _tell_supervisor(self) -> None:
        if self._beat:
            self._beat(self._idle.keys())

    def _take(
        self, connection: _Connection, ticket: bytes, sealed: bytes, answered_seq: bytes
    ) -> list[bytes]:
        name, envelope = owner(connection.address), None
        try:
            envelope = unseal(sealed, self._roster)
            if envelope.signer != name:
                raise Refused(f"{name} passed on {envelope.signer}'s envelope.", "replayed")
            check_lifetime(envelope)
            self._catalogue.authorise(envelope)
            if owner(envelope.recipient) not in self._roster.keys:
                raise Refused(f"{envelope.recipient} is not on the roster.", "unknown_recipient")
            seq = self._mailbox.put(envelope, sealed)
        except Refused as refusal:
            self._count(refusal, name)
            self._log_traffic(name, envelope, sealed, refusal.code)
            return [frames.REFUSED, ticket, refusal.code.encode(), str(refusal).encode()]
        self._log_traffic(name, envelope, sealed, "verified" if seq else "duplicate")
        if seq:
            self._wake(envelope.recipient)
            self._offer(envelope.recipient, envelope.cause is not None, seq, sealed)
        else:
            # Confirmed all the same, or a sender that missed the first "ok" would try for ever.
            self._mailbox.count_refusal("duplicate")
        if answered_seq:
            self._finish(connection, int(answered_seq))
        return [frames.OK, ticket, b""]

    def _log_traffic(
        self, name: str, envelope: Envelope | None, sealed: bytes, outcome: str
    ) -> None:
        about = (envelope.recipient, envelope.type, envelope.thread) if envelope else (None,) * 3
        self._traffic.appendleft((now_ms(), name, *about, len(sealed), outcome))

    def _finish(self, connection: _Connection, seq: int, rejection: str | None = None) -> None:
        self._mailbox.finish(connection.address, seq, rejection)
        for is_reply, lane in connection.lanes.items():
            lane.unacknowledged.discard(seq)
            if lane.was_full:
                self._may_have_mail.add((connection.address, is_reply))

    def _offer(self, address: str, is_reply: bool, seq: int, sealed: bytes) -> None:
        """Forward new mail at once if its lane has no backlog, to save reading it back."""
        connection = self._by_address.get(address)
        if connection and (address, is_reply) not in self._may_have_mail:
            lane = connection.lanes[is_reply]
            if not lane.was_full:
                self._hand_over(connection, lane, seq, sealed)
                lane.was_full = len(lane.unacknowledged) >= WINDOW

    def _hand_over(self, connection: _Connection, lane: _Lane, seq: int, sealed: bytes) -> None:
        lane.last_seq = seq
        lane.unacknowledged.add(seq)
        self._tell(connection.route, frames.MAIL, b"%d" % seq, sealed)

    def _forward_mail(self) -> None:
        for address, is_reply in self._may_have_mail:
            if connection := self._by_address.get(address):
                lane = connection.lanes[is_reply]
                room = WINDOW - len(lane.unacknowledged)
                for seq, sealed in self._mailbox.next_for(
                    address, is_reply=is_reply, after_seq=lane.last_seq, most=room
                ):
                    self._hand_over(connection, lane, seq, sealed)
                lane.was_full = len(lane.unacknowledged) >= WINDOW
        self._may_have_mail.clear()

    def _tell(self, route: bytes, *parts: bytes) -> None:
        self._answers[route].append(parts)

    def _flush(self, socket: zmq.Socket[bytes]) -> None:
        for route, answers in self._answers.items():
            try:
                for frame in frames.pack(answers):
                    socket.send(route, _MORE_TO_COME)
                    socket.send(frame, zmq.NOBLOCK)
            except zmq.ZMQError as error:
                if error.errno not in (zmq.EHOSTUNREACH, zmq.EAGAIN):
                    raise
                self._drop(route)
        self._answers.clear()

    def _sweep(self) -> None:
        for letter in self._mailbox.expire(now_ms()):
            log.warning(
                "dead letter: %s from %s to %s expired",
                *(letter.type, letter.sender, letter.recipient),
                extra={"topic": letter.thread},
            )
        while self._authenticator.refused_keys:
            self._authenticator.refused_keys.popleft()
            self._count(Refused("Its key is not on the roster.", "unknown_key"), "a stranger")
        for address, (_, since) in list(self._waking.items()):
            if time.monotonic() - since > self._lease_s:
                log.warning("%s did not wake for its mail", address)
                del self._waking[address]
        for connection in list(self._by_route.values()):
            if self._roster.curve_keys.get(owner(connection.address)) != connection.key:
                self._dismiss(connection.route)
            elif time.monotonic() - connection.heard_at > self._lease_s:
                log.warning("%s fell silent; its mail will be delivered again", connection.address)
                self._drop(connection.route)
            else:
                # A ROUTER socket learns that a peer has gone only by sending to it.
                self._tell(connection.route, frames.PROBE)

    def _dismiss(self, route: bytes) -> None:
        self._drop(route)
        self._tell(route, frames.LAPSED)

    def _drop(self, route: bytes) -> None:
        """Forget a connection. Its next one starts again from the oldest waiting message."""
        if connection := self._by_route.pop(route, None):
            del self._by_address[connection.address]

    def _count(self, refusal: Refused, name: str) -> None:
        log.warning("refused %s (%s): %s", name, refusal.code, refusal)
        self._mailbox.count_refusal(refusal.code)

    def _report(self) -> frames.Report:
        idle = self._idle | {address: hello for address, (hello, _) in self._waking.items()}
        return frames.Report(
            connected=idle | {address: link.hello for address, link in self._by_address.items()},
            idle=list(idle),
            waiting=dict(self._mailbox.waiting),
            refused=self._mailbox.refusals(),
            dead_letter_count=self._mailbox.dead_letter_count(),
            dead_letters=self._mailbox.dead_letters(),
        )

    def _latest_traffic(self) -> frames.Traffic:
        fields = frames.Passage.model_fields
        return frames.Traffic(
            passages=[
                frames.Passage.model_validate(dict(zip(fields, each, strict=True)))
                for each in self._traffic
            ],
        )
