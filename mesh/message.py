"""Typed payloads, and the rule for who may send each type."""

from base64 import b64decode
from typing import ClassVar, Literal

from pydantic import BaseModel, ConfigDict, Field, ValidationError

from mesh.envelope import Envelope
from mesh.errors import Refused, explain

Senders = frozenset[str] | Literal["anyone"]


class Message(BaseModel):
    """The base of every payload.

    A subclass gives `type` a literal default, and names its `senders`.
    """

    # Every process imports every type and uses few, so each is built on first use.
    model_config = ConfigDict(frozen=True, allow_inf_nan=False, defer_build=True)

    senders: ClassVar[Senders] = frozenset()
    type: str


class Failure(Message):
    """The answer to any request that could not be carried out."""

    senders = "anyone"
    type: Literal["failure"] = "failure"
    reason: str
    code: str = "failed"
    hint: str | None = None


class Done(Message):
    """The answer to a request that was carried out and has nothing to report."""

    senders = "anyone"
    type: Literal["done"] = "done"


class Raw(Message):
    """Bytes that only their sender and recipient understand, between bridged agents."""

    senders = "anyone"
    type: Literal["raw"] = "raw"
    base64: str = Field(pattern=r"^(?:[A-Za-z0-9+/]{4})*(?:[A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?$")

    @property
    def content(self) -> bytes:
        return b64decode(self.base64)


class Catalogue:
    """Every message type that one mesh speaks."""

    def __init__(self, *kinds: type[Message]) -> None:
        every: list[type[Message]] = [Failure, Done, Raw, *kinds]
        self.kinds = {str(kind.model_fields["type"].default): kind for kind in every}

    def authorise(self, envelope: Envelope) -> type[Message]:
        kind = self.kinds.get(envelope.type)
        if kind is None:
            raise Refused(f"No message has the type {envelope.type}.", "unknown_type")
        if kind.senders != "anyone" and envelope.signer not in kind.senders:
            raise Refused(f"{envelope.signer} may not send {envelope.type}.", "unauthorised")
        return kind

    def read(self, envelope: Envelope) -> Message:
        kind = self.authorise(envelope)
        try:
            return kind.model_validate({**envelope.payload, "type": envelope.type})
        except ValidationError as error:
            raise Refused(
                f"The {envelope.type} payload is invalid ({explain(error)}).", "malformed"
            ) from None
