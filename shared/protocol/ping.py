"""The transport check."""

from typing import Literal

from mesh.envelope import Address
from mesh.message import Message
from shared.names import OPERATOR


class Ping(Message):
    senders = "anyone"
    type: Literal["ping"] = "ping"
    text: str


class Pong(Message):
    senders = "anyone"
    type: Literal["pong"] = "pong"
    text: str
    heard_from: str


class PingPeer(Message):
    """Asks an agent to ping another, and to answer with the `Pong` that it gets."""

    senders = frozenset({OPERATOR})
    type: Literal["ping_peer"] = "ping_peer"
    peer: Address
    text: str


MESSAGES = (Ping, Pong, PingPeer)
