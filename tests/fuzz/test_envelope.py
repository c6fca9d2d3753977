import json

from hypothesis import given
from hypothesis import strategies as st

from mesh.envelope import Envelope, check_lifetime, seal, unseal
from mesh.errors import Refused
from mesh.identity import Identity
from mesh.roster import Roster
from shared.protocol import CATALOGUE
from tests.support.fuzz import (
    BYTE_EDITS,
    JSON,
    TREE_EDITS,
    cleanly,
    examples,
    with_byte_edits,
    with_tree_edits,
)

ANN = Identity("ann")
ROSTER = Roster({"ann": ANN.public_key})
FIELDS = {"id": "1", "sender": "ann", "recipient": "bob", "sent_ms": 1, "expires_ms": 2}
SOUND = Envelope(**FIELDS, type="ping", payload={"text": "hello"})


def check_signed(body):
    envelope = cleanly(unseal, ANN.public_key + ANN.key.sign(body), ROSTER)
    if isinstance(envelope, Refused):
        assert envelope.code in ("malformed", "forged")
        return
    assert (envelope.signer, envelope.id) == ("ann", json.loads(body)["id"])
    cleanly(check_lifetime, envelope)
    cleanly(CATALOGUE.read, envelope)


def check_payload(type, payload):
    kind = CATALOGUE.kinds[type]
    sender = "ann" if kind.senders == "anyone" else min(kind.senders)
    envelope = Envelope(**FIELDS | {"sender": sender}, type=type, payload=payload)
    message = cleanly(CATALOGUE.read, envelope)
    assert isinstance(message, kind) or message.code == "malformed"


@examples(200)
@given(BYTE_EDITS)
def test_damaged_bytes_are_refused(edits):
    sealed = seal(SOUND, ANN)
    damaged = with_byte_edits(sealed, edits)
    assert isinstance(cleanly(unseal, damaged, ROSTER), Refused) == (damaged != sealed)


@examples(200)
@given(st.binary() | BYTE_EDITS.map(lambda e: with_byte_edits(SOUND.model_dump_json().encode(), e)))
def test_signed_garbage(body):
    check_signed(body)


@examples(200)
@given(TREE_EDITS)
def test_signed_json_of_the_wrong_shape(edits):
    check_signed(json.dumps(with_tree_edits(SOUND.model_dump(), edits)).encode())


@examples(300)
@given(st.sampled_from(sorted(CATALOGUE.kinds)), st.data())
def test_any_payload_of_any_type(type, data):
    names = st.sampled_from(sorted(CATALOGUE.kinds[type].model_fields))
    check_payload(type, data.draw(st.dictionaries(names, JSON)))
