import json
import stat

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mesh.envelope import Envelope, seal, unseal
from mesh.errors import MeshError, Refused
from mesh.identity import Identity
from mesh.roster import Roster, enrol

ANN = Identity("ann")
ROSTER = Roster({"ann": ANN.public_key})
JSON = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**53), 2**53) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(), inner, max_size=3),
    max_leaves=10,
)


def envelope(**payload):
    return Envelope(
        id="1", sender="ann", recipient="bob", type="note", sent_ms=1, expires_ms=2, payload=payload
    )


@given(JSON)
def test_what_is_sealed_unseals_unchanged(value):
    assert unseal(seal(envelope(value=value), ANN), ROSTER) == envelope(value=value)


@given(st.data())
def test_a_change_to_any_bit_is_refused(data):
    sealed = bytearray(seal(envelope(text="hello"), ANN))
    sealed[data.draw(st.integers(0, len(sealed) - 1))] ^= 1 << data.draw(st.integers(0, 7))
    with pytest.raises(Refused) as refusal:
        unseal(bytes(sealed), ROSTER)
    assert refusal.value.code in ("altered", "unknown_key")


@given(st.binary(min_size=1) | JSON.map(lambda value: json.dumps(value).encode()))
def test_signed_rubbish_is_refused_as_malformed(body):
    with pytest.raises(Refused) as refusal:
        unseal(ANN.public_key + ANN.key.sign(body), ROSTER)
    assert refusal.value.code == "malformed"


def test_a_refusal_quotes_a_strange_field_briefly_and_inertly():
    body = envelope().model_dump() | {"\x1b[2J" + "x" * 100_000: 1}
    with pytest.raises(Refused) as refusal:
        unseal(ANN.public_key + ANN.key.sign(json.dumps(body).encode()), ROSTER)
    assert str(refusal.value).isprintable()
    assert len(str(refusal.value)) < 200


def test_deep_nesting_is_refused():
    body = envelope(x=1).model_dump_json().replace('"x":1', '"x":' + "[" * 9999 + "]" * 9999)
    with pytest.raises(Refused, match="malformed"):
        unseal(ANN.public_key + ANN.key.sign(body.encode()), ROSTER)


def test_keys_are_made_once_and_kept_private(tmp_path):
    first = enrol(tmp_path, ["ann"])
    second = enrol(tmp_path, ["ann", "bob"])
    assert second.keys["ann"] == first.keys["ann"] == Identity.load(tmp_path, "ann").public_key
    assert Roster.load(tmp_path).keys == second.keys
    assert (tmp_path / "ann.pem").read_text().startswith("-----BEGIN PRIVATE KEY-----")
    assert stat.S_IMODE((tmp_path / "ann.pem").stat().st_mode) == 0o600


@pytest.mark.parametrize(
    ("damage", "complaint"),
    [
        (lambda folder: (folder / "ann.pem").unlink(), "ann.pem is missing"),
        (lambda folder: (folder / "ann.pem").write_text("oops"), "not an unencrypted ed25519"),
        (lambda folder: Identity("ann").save(folder), "not the key that public-keys.json lists"),
        (lambda folder: (folder / "public-keys.json").write_text("{"), "is damaged"),
    ],
)
def test_a_damaged_key_is_named_and_never_replaced(tmp_path, damage, complaint):
    enrol(tmp_path, ["ann"])
    damage(tmp_path)
    roster = (tmp_path / "public-keys.json").read_bytes()
    with pytest.raises(MeshError, match=complaint):
        enrol(tmp_path, ["ann"])
    assert (tmp_path / "public-keys.json").read_bytes() == roster
