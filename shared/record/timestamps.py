"""RFC 3161 stamps: asking for one, and checking one offline. See docs/record.md.

The built-in roots expire in January 2034 (IdenTrust) and April 2035 (Sigstore). A certificate is
judged as of its stamp's time, so a stamp outlives it.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from cryptography import x509
from rfc3161_client import (
    HashAlgorithm,
    TimeStampRequest,
    TimestampRequestBuilder,
    VerificationError,
    VerifierBuilder,
    decode_timestamp_response,
)

from mesh.errors import MeshError
from mesh.text import one_line

LONGEST_REPLY = 64 * 1024
GARBLED, OTHER_HASH, UNKNOWN_ROOT = "garbled", "for another hash", "from an unknown root"

_BUILT_IN = Path(__file__).with_name("roots.pem")
_LONGEST_ROOTS = 4 * 1024 * 1024
_GRANTED = 0
_CONSTRUCTED, _CERTIFICATES_TAG = 0x20, 0xA0
# The library passes on whatever its parsers raise.
_UNREADABLE = (
    *(ValueError, TypeError, LookupError, OverflowError),
    *(x509.InvalidVersion, x509.DuplicateExtension, x509.UnsupportedGeneralNameType),
)

Roots = Sequence[x509.Certificate]


class BadStamp(MeshError):
    """A stamp that does not count. The message completes "The stamp is", as `GARBLED` does."""


@dataclass(frozen=True)
class Stamp:
    reply: bytes
    at: datetime
    """The latest moment that it allows, given the accuracy that it states."""
    authority: str
    is_trusted: bool
    """Whether its signer chains to a trusted root. If not, nothing vouches for what it says."""


def trusted_roots(added: Iterable[Path] = ()) -> Roots:
    """Load the built-in roots and those in these PEM files, never any that an export brings."""
    roots = []
    for path in (_BUILT_IN, *added):
        with path.expanduser().open("rb") as file:
            content = file.read(_LONGEST_ROOTS)
        try:
            roots += x509.load_pem_x509_certificates(content)
        except _UNREADABLE:
            raise MeshError(f"{path} is not a root certificate in PEM form.") from None
    return roots


def request_for(message: bytes) -> TimeStampRequest:
    """Build a request that holds only the message's SHA-256 and a random number."""
    return TimestampRequestBuilder().data(message).hash_algorithm(HashAlgorithm.SHA256).build()


def read_stamp(reply: bytes, digest: bytes, roots: Roots, nonce: int | None = None) -> Stamp:
    try:
        return _read(reply, digest, roots, nonce)
    except _UNREADABLE:
        raise BadStamp(GARBLED) from None


def _read(reply: bytes, digest: bytes, roots: Roots, nonce: int | None) -> Stamp:
    if len(reply) > LONGEST_REPLY:
        raise BadStamp(GARBLED)
    response = decode_timestamp_response(_with_certificates_sorted(reply))
    if response.status != _GRANTED:
        raise BadStamp("a refusal")
    info, is_trusted = response.tst_info, True
    if info.message_imprint.message != digest:
        raise BadStamp(OTHER_HASH)
    if nonce is not None and info.nonce != nonce:
        raise BadStamp("an answer to another request")
    try:
        VerifierBuilder(roots=list(roots)).build().verify(response, digest)
    except VerificationError as error:
        # OpenSSL's words for a signer whose chain reaches no trusted root.
        if "certificate verify error" not in str(error):
            raise BadStamp(GARBLED) from None
        is_trusted = False
    (signer,) = response.signed_data.signer_infos
    names = signer.issuer.get_attributes_for_oid(x509.NameOID.COMMON_NAME)
    authority = str(names[0].value) if names else signer.issuer.rfc4514_string()
    slack = timedelta(seconds=(info.accuracy and info.accuracy.seconds) or 0)
    return Stamp(reply, info.gen_time + slack, one_line(authority, 80), is_trusted)


def _with_certificates_sorted(reply: bytes) -> bytes:
    """Return the reply with its certificates in DER's order, the only one the library takes.

    No signature covers their order.
    """
    inside = slice(0, len(reply))
    # Down through the response, its token and the token's content to SignedData, always the last.
    for _ in range(4):
        children = list(_elements(reply, inside))
        if not children or not reply[children[-1][0]] & _CONSTRUCTED:
            return reply  # A refusal has no token.
        inside = children[-1][1]
    for start, content in _elements(reply, inside):
        if reply[start] == _CERTIFICATES_TAG:
            ordered = sorted(reply[at : each.stop] for at, each in _elements(reply, content))
            return reply[: content.start] + b"".join(ordered) + reply[content.stop :]
    return reply


def _elements(der: bytes, within: slice) -> Iterator[tuple[int, slice]]:
    """Yield where each element starts, and where its content is."""
    at = within.start
    while at < within.stop:
        length, content = der[at + 1], at + 2
        if length >= 0x80:
            content += length - 0x80
            length = int.from_bytes(der[at + 2 : content])
        yield at, slice(content, content + length)
        at = content + length
