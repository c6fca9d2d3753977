"""The signed unit that crosses the mesh: public key, signature, then the JSON it covers."""

import secrets
import time
import uuid
from typing import Annotated, Any, Literal

from nacl.exceptions import BadSignatureError
from nacl.signing import VerifyKey
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from mesh.errors import Refused, explain
from mesh.identity import NAME_PATTERN, Identity
from mesh.roster import Roster

MAX_ENVELOPE_BYTES = 4 * 1024 * 1024
MAX_LIFETIME_MS = 7 * 24 * 3600 * 1000
_KEY_BYTES = 32
_HEADER_BYTES = _KEY_BYTES + 64
_ID_NAMESPACE = uuid.UUID("0dd53e5b-6f0c-4b57-9a53-5c1d1e7f0a11")

Address = Annotated[str, Field(pattern=f"^{NAME_PATTERN}(/[a-z0-9]{{1,32}})?$")]
"""An agent's name, or `name/session` for one connection of a client."""
Token = Annotated[str, Field(pattern=r"^[A-Za-z0-9][A-Za-z0-9_.-]{0,63}$")]
EpochMs = Annotated[int, Field(ge=0, lt=2**53)]


class Envelope(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", strict=True)

    version: Literal[1] = 1
    id: Token
    sender: Address
    recipient: Address
    type: Token
    cause: Token | None = None
    """The id of the envelope that this one answers."""
    thread: Token | None = None
    """The piece of work that it belongs to, such as a duel."""
    sent_ms: EpochMs
    expires_ms: EpochMs
    payload: dict[str, Any]

    @property
    def signer(self) -> str:
        return owner(self.sender)

    @property
    def seconds_left(self) -> float:
        return (self.expires_ms - now_ms()) / 1000


def owner(address: str) -> str:
    return address.partition("/")[0]


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def new_id() -> str:
    """Return a random id. It starts with the time, so that an index of ids grows at one end."""
    return f"{now_ms():012x}{secrets.token_hex(10)}"


def derived_id(*parts: object) -> str:
    """Return an id fixed by `parts`, so that a message resent after a crash is a duplicate."""
    return uuid.uuid5(_ID_NAMESPACE, " ".join(map(str, parts))).hex


def seal(envelope: Envelope, identity: Identity) -> bytes:
    sealed = identity.public_key + identity.key.sign(envelope.model_dump_json().encode())
    _check_size(sealed)
    return sealed


def unseal(sealed: bytes, roster: Roster, *, is_stored: bool = False) -> Envelope:
    """Verify an envelope's signature, then parse it. A stored one may have a retired key."""
    _check_size(sealed)
    if len(sealed) <= _HEADER_BYTES:
        raise Refused("The envelope is too short to hold a signature.", "malformed")
    public_key = sealed[:_KEY_BYTES]
    signer = roster.name_of(public_key, or_retired=is_stored)
    if signer is None:
        raise Refused("The envelope's key is not on the roster.", "unknown_key")
    try:
        body = VerifyKey(public_key).verify(sealed[_KEY_BYTES:])
    except BadSignatureError:
        raise Refused(f"The envelope does not match {signer}'s signature.", "altered") from None
    try:
        envelope = Envelope.model_validate_json(body)
    except ValidationError as error:
        raise Refused(f"The envelope is malformed ({explain(error)}).", "malformed") from None
    if envelope.signer != signer:
        raise Refused(f"{signer} signed an envelope in {envelope.signer}'s name.", "forged")
    return envelope


def check_lifetime(envelope: Envelope) -> None:
    left_ms = envelope.expires_ms - now_ms()
    if left_ms <= 0:
        raise Refused("The envelope has expired.", "expired")
    if left_ms > MAX_LIFETIME_MS:
        raise Refused("The envelope asks to live longer than 7 days.", "malformed")


def _check_size(sealed: bytes) -> None:
    if len(sealed) > MAX_ENVELOPE_BYTES:
        raise Refused(
            f"The envelope is {len(sealed):,} bytes; the limit is {MAX_ENVELOPE_BYTES:,}.",
            "oversized",
        )
