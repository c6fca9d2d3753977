"""The wire protocol between a node and the router. See docs/architecture.md.

A ZeroMQ frame holds many commands. A command is a line that gives its parts' lengths, such as
`3 2\\n`, and then the parts: `ack17`.
"""

from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import zmq
from pydantic import BaseModel, Field

from mesh.envelope import MAX_ENVELOPE_BYTES, Address
from mesh.identity import Identity

MOST_COMMANDS = 256
_FULL_BYTES = 1024 * 1024
_LONGEST_LINE = 64

# Node to router.
HELLO = b"hello"
SEND = b"send"
ACK = b"ack"
REJECT = b"reject"
RENEW = b"renew"
IDLE = b"idle"
REPORT = b"report"
TRAFFIC = b"traffic"

# Router to node.
WELCOME = b"welcome"
OK = b"ok"
REFUSED = b"refused"
MAIL = b"mail"
PROBE = b"probe"
LAPSED = b"lapsed"
REPLACED = b"replaced"


class Hello(BaseModel):
    address: Address
    pid: int
    abilities: list[str] = Field(default=[], max_length=64)
    """What this process can do that another under its name might not."""


class DeadLetter(BaseModel):
    sender: str
    recipient: str
    type: str
    thread: str | None
    reason: str


class Passage(BaseModel):
    """One envelope that reached the router. Of one that cannot be read, little is known."""

    at_ms: int
    sender: str
    recipient: str | None
    type: str | None
    thread: str | None
    bytes: int
    outcome: str
    """`verified`, or the code that it was refused with."""


class Report(BaseModel):
    """The router's view of the mesh."""

    connected: dict[str, Hello]
    """Who is on the mesh. An idle agent keeps its place, since mail for it will be answered."""
    idle: list[str] = []
    """The agents in `connected` that have exited until mail comes, or are being started for it."""
    waiting: dict[str, int]
    refused: dict[str, int]
    dead_letter_count: int
    dead_letters: list[DeadLetter]
    """The newest few."""


class Traffic(BaseModel):
    """The latest envelopes that reached the router."""

    passages: list[Passage]
    """Newest first."""


def pack(commands: Iterable[Sequence[bytes]]) -> Iterator[bytes]:
    """Encode commands as few frames, since a frame costs more than a small command does."""
    pieces: list[bytes] = []
    count = size = 0
    for parts in commands:
        lengths = [len(part) for part in parts]
        pieces += [b" ".join([b"%d" % length for length in lengths]), b"\n", *parts]
        count, size = count + 1, size + sum(lengths)
        if count == MOST_COMMANDS or size >= _FULL_BYTES:
            yield b"".join(pieces)
            pieces, count, size = [], 0, 0
    if pieces:
        yield b"".join(pieces)


def unpack(frame: bytes) -> list[list[bytes]]:
    """Decode a frame's commands. Raises `ValueError` unless the whole frame is sound."""
    commands: list[list[bytes]] = []
    at = 0
    while at < len(frame):
        line_end = frame.index(b"\n", at, at + _LONGEST_LINE)
        lengths, parts, at = frame[at:line_end].split(b" "), [], line_end + 1
        for length in lengths:
            if not length.isdigit():
                raise ValueError("a length is not a number")
            parts.append(frame[at : (at := at + int(length))])
        if at > len(frame) or len(commands) == MOST_COMMANDS:
            raise ValueError("the frame is cut short, or holds too much")
        commands.append(parts)
    return commands


def secure(socket: zmq.Socket[Any], identity: Identity) -> None:
    """Set the options that both ends of a link share."""
    secret = identity.key.to_curve25519_private_key()
    socket.curve_secretkey = bytes(secret)
    socket.curve_publickey = bytes(secret.public_key)
    socket.linger = 0
    socket.heartbeat_ivl = 5_000
    socket.heartbeat_timeout = 15_000
    # ZeroMQ drops a larger frame in silence; the headroom lets the router refuse it by name.
    socket.maxmsgsize = 8 * MAX_ENVELOPE_BYTES
