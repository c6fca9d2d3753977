"""One identity's client of the router: send, receive, reply and request."""

import asyncio
import logging
import os
import secrets
import time
from collections import OrderedDict
from collections.abc import AsyncIterator, Sequence
from contextlib import asynccontextmanager
from dataclasses import dataclass
from typing import Generic, Self, TypeVar

from mesh import frames
from mesh.envelope import Envelope, check_lifetime, derived_id, new_id, now_ms, owner, seal, unseal
from mesh.errors import MeshError, NoAnswer, Refused
from mesh.identity import Identity
from mesh.link import Link, Locator
from mesh.loop import alongside
from mesh.message import Catalogue, Failure, Message
from mesh.roster import Roster

log = logging.getLogger(__name__)

DEFAULT_TTL_S = 600.0
REPLY_TTL_S = 24 * 3600.0
"""How long a reply waits for a recipient that is down. It may have cost money."""
_REMEMBER_S = 600.0

M = TypeVar("M", bound=Message)
M_co = TypeVar("M_co", bound=Message, covariant=True)


@dataclass(frozen=True)
class Delivery(Generic[M_co]):
    """A verified message. It is delivered again unless acknowledged, answered or rejected."""

    message: M_co
    envelope: Envelope
    sealed: bytes
    seq: bytes

    @property
    def key(self) -> tuple[str, str]:
        return self.envelope.signer, self.envelope.id


class Node:
    def __init__(
        self,
        identity: Identity,
        roster: Roster,
        catalogue: Catalogue,
        locate: Locator,
        *,
        is_client: bool = False,
        abilities: Sequence[str] = (),
    ) -> None:
        """Create a node.

        A client gets an address of its own, so that many can share one identity.
        """
        self.identity = identity
        self.roster = roster
        self.catalogue = catalogue
        self.address = f"{identity.name}/{secrets.token_hex(6)}" if is_client else identity.name
        hello = frames.Hello(address=self.address, pid=os.getpid(), abilities=list(abilities))
        self._link = Link(identity, roster, locate, hello, self._on_mail)
        self._inbox: asyncio.Queue[Delivery[Message]] = asyncio.Queue()
        self._requests: dict[tuple[str, str | None], asyncio.Future[Delivery[Message]]] = {}
        self._in_hand: set[tuple[str, str]] = set()
        self._handled_at: OrderedDict[tuple[str, str], float] = OrderedDict()
        self._last_handled_at = time.monotonic()

    @property
    def is_connected(self) -> bool:
        return self._link.is_up

    @property
    def idle_s(self) -> float:
        """How long it has had no message in hand, and no request that awaits its answer."""
        return 0 if self._in_hand or self._requests else time.monotonic() - self._last_handled_at

    @asynccontextmanager
    async def connected(self) -> AsyncIterator[Self]:
        async with alongside(self._link.maintain()):
            yield self

    async def send(
        self,
        recipient: str,
        message: Message,
        *,
        thread: str | None = None,
        ttl_s: float = DEFAULT_TTL_S,
        id: str | None = None,
    ) -> None:
        """Send, and return once the router has it on disk. A repeated `id` has no effect."""
        await self._post(self._wrap(recipient, message, id or new_id(), None, thread, ttl_s))

    async def recv(self) -> Delivery[Message]:
        return await self._inbox.get()

    def recv_nowait(self) -> Delivery[Message] | None:
        return None if self._inbox.empty() else self._inbox.get_nowait()

    def ack(self, delivery: Delivery[Message]) -> None:
        self._link.tell(frames.ACK, delivery.seq)
        self._remember(delivery)

    def reject(self, delivery: Delivery[Message], reason: str) -> None:
        """Move a message to the dead letters."""
        self._link.tell(frames.REJECT, delivery.seq, reason.encode())
        self._remember(delivery)

    async def reply(self, delivery: Delivery[Message], message: Message) -> None:
        """Answer and acknowledge in one commit, so answered work is never handed out again."""
        asked = delivery.envelope
        reply_id = derived_id(asked.id, asked.sender, message.type)
        # No client comes back for its mail, so an answer to one need not wait long.
        ttl_s = REPLY_TTL_S if asked.sender == asked.signer else max(asked.seconds_left, 60)
        reply = self._wrap(asked.sender, message, reply_id, asked.id, asked.thread, ttl_s)
        await self._post(reply, answered_seq=delivery.seq)
        self._remember(delivery)

    async def request(
        self,
        recipient: str,
        message: Message,
        expect: type[M],
        *,
        timeout_s: float,
        thread: str | None = None,
        ttl_s: float | None = None,
    ) -> M:
        """Send and wait for the answer. Unless `ttl_s` is given, it expires with the wait."""
        answer = await self.exchange(
            recipient, message, expect, timeout_s=timeout_s, thread=thread, ttl_s=ttl_s
        )
        return answer.message

    async def exchange(
        self,
        recipient: str,
        message: Message,
        expect: type[M],
        *,
        timeout_s: float,
        thread: str | None = None,
        ttl_s: float | None = None,
    ) -> Delivery[M]:
        """Send as `request` does, and return the answer with its signed envelope."""
        envelope = self._wrap(recipient, message, new_id(), None, thread, ttl_s or timeout_s)
        key = (owner(recipient), envelope.id)
        pending = self._requests[key] = asyncio.get_running_loop().create_future()
        try:
            async with asyncio.timeout(timeout_s):
                await self._post(envelope)
                delivery = await pending
        except TimeoutError:
            raise NoAnswer(f"The {recipient} did not answer within {timeout_s:.0f} s.") from None
        finally:
            del self._requests[key]
        answer = delivery.message
        if isinstance(answer, Failure):
            raise MeshError(answer.reason, answer.code, hint=answer.hint)
        if not isinstance(answer, expect):
            raise MeshError(f"The {recipient} answered {message.type} with {answer.type}.")
        return Delivery(answer, delivery.envelope, delivery.sealed, delivery.seq)

    def attest(self, message: Message) -> bytes:
        """Seal a message to be kept, not sent."""
        return seal(self._wrap(self.address, message, new_id(), None, None, 0), self.identity)

    async def report(self, timeout_s: float = 3.0) -> frames.Report:
        return frames.Report.model_validate_json(await self._call(timeout_s, frames.REPORT))

    async def go_idle(self) -> bool:
        """Ask the router for permission to exit until mail comes.

        False if some has come already.
        """
        # It has no timeout, since a late permission would cut off a node that stayed.
        return bool(await self._link.call(frames.IDLE))

    async def traffic(self, timeout_s: float = 3.0) -> list[frames.Passage]:
        reply = await self._call(timeout_s, frames.TRAFFIC)
        return frames.Traffic.model_validate_json(reply).passages

    def _wrap(
        self,
        recipient: str,
        message: Message,
        id: str,
        cause: str | None,
        thread: str | None,
        ttl_s: float,
    ) -> Envelope:
        sent_ms = now_ms()
        return Envelope(
            id=id,
            sender=self.address,
            recipient=recipient,
            type=message.type,
            cause=cause,
            thread=thread,
            sent_ms=sent_ms,
            expires_ms=sent_ms + round(ttl_s * 1000),
            payload=message.model_dump(mode="json", exclude={"type"}),
        )

    async def _post(self, envelope: Envelope, answered_seq: bytes = b"") -> None:
        sealed = seal(envelope, self.identity)
        await self._call(envelope.seconds_left, frames.SEND, sealed, answered_seq)

    async def _call(self, timeout_s: float, verb: bytes, *parts: bytes) -> bytes:
        try:
            async with asyncio.timeout(timeout_s):
                return await self._link.call(verb, *parts)
        except TimeoutError:
            raise NoAnswer(f"The router did not answer within {timeout_s:.0f} s.") from None

    def _on_mail(self, seq: bytes, sealed: bytes) -> None:
        try:
            delivery = self._verify(seq, sealed)
        except Refused as refusal:
            log.warning("refused a delivery (%s): %s", refusal.code, refusal)
            self._link.tell(frames.REJECT, seq, str(refusal).encode())
            return
        pending = self._requests.get((delivery.envelope.signer, delivery.envelope.cause))
        if delivery.key in self._handled_at:
            self._link.tell(frames.ACK, seq)
        elif pending is not None and not pending.done():
            pending.set_result(delivery)
            self.ack(delivery)
        elif delivery.key not in self._in_hand:
            self._in_hand.add(delivery.key)
            self._inbox.put_nowait(delivery)

    def _verify(self, seq: bytes, sealed: bytes) -> Delivery[Message]:
        """Repeat the router's checks, so that not even the router can forge or misdirect."""
        envelope = unseal(sealed, self.roster)
        if envelope.recipient != self.address:
            raise Refused(f"The envelope is addressed to {envelope.recipient}.", "replayed")
        check_lifetime(envelope)
        return Delivery(self.catalogue.read(envelope), envelope, sealed, seq)

    def _remember(self, delivery: Delivery[Message]) -> None:
        """Mark a delivery as handled, so that a copy sent after a router crash is skipped."""
        now = self._last_handled_at = time.monotonic()
        self._in_hand.discard(delivery.key)
        self._handled_at[delivery.key] = now
        while next(iter(self._handled_at.values())) < now - _REMEMBER_S:
            self._handled_at.popitem(last=False)
