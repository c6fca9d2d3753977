"""Exports damaged in transit, and exports whose every key is held by someone dishonest."""

import asyncio
import codecs
import hashlib
import io
import json
import shutil

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mesh.errors import MeshError
from shared.collider.canonical import Artifact
from shared.protocol.chain import NO_PREVIOUS, link, sha256
from shared.protocol.record import Commit, Reveal
from shared.record import verify as verifying
from shared.record.export import export
from shared.record.export_lines import Briers, Content, EntryLine, Trailer
from shared.store.database import Database
from shared.store.schema import migrate
from tests.support.fuzz import (
    BYTE_EDITS,
    TREE_EDITS,
    cleanly,
    examples,
    with_byte_edits,
    with_tree_edits,
)
from tests.support.record import Scribe


class Sample:
    def __init__(self, folder):
        self.path = folder / "export"
        plan = Artifact.of({"plan": 1})
        about = {"chain": "live", "game_id": "g", "data_commit": plan.sha256}
        with Scribe(folder) as self._scribe:
            self._scribe.forecast("a", 0.9)
            self._scribe.resolve("a", "Yes")
            self._scribe.append("planner", Commit(**about, artifact=plan.content.decode()))
            self._scribe.append("planner", Reveal(**about, artifact=None))
        self.keeper = self._scribe.keys["bookkeeper"]
        self.content = asyncio.run(self._exported())
        self.lines = [json.loads(line) for line in self.content.splitlines()]
        self.envelopes = [json.loads(line["content"]["envelope"]) for line in self.lines[1:-1]]

    async def _exported(self):
        scribe = self._scribe
        async with Database.open(scribe.path) as database, database.reading() as tx:
            await export(tx, file := io.BytesIO(), scribe.keys["bookkeeper"], scribe.roster)
        return file.getvalue()

    def verify(self, content):
        self.path.write_bytes(content)
        return cleanly(verifying.verify, self.path)

    def signed_again(self, envelopes, **claims):
        """Each stands in for the sample's own, signed by the same author and chained afresh."""
        keys, previous = self._scribe.keys, NO_PREVIOUS
        content = self.content.splitlines(keepends=True)[0]
        for seq, (envelope, original) in enumerate(zip(envelopes, self.envelopes, strict=True), 1):
            author, text = keys[original["sender"]], json.dumps(envelope)
            signature = author.key.sign(text.encode()).signature.hex()
            entry = Content(key=author.public_key.hex(), signature=signature, envelope=text)
            fields = {"seq": seq, "previous": previous, "type": original["type"]}
            signed = link(**fields, content_sha256=sha256(entry.sealed))
            content += EntryLine(
                **fields,
                content_sha256=sha256(entry.sealed),
                signature=keys["bookkeeper"].key.sign(signed).signature.hex(),
                content=entry,
            ).encoded()
            previous = sha256(signed)
        totals = {"head": previous, "lines_sha256": hashlib.sha256(content).hexdigest()}
        trailer = Trailer(**self.lines[-1] | totals | claims)
        trailer.signature = keys["bookkeeper"].key.sign(trailer.signed).signature.hex()
        return content + trailer.encoded()


@pytest.fixture
def sample(tmp_path, monkeypatch):
    migrate(template := tmp_path / "empty.db")
    # Making the working tables afresh would take most of each example's time.
    monkeypatch.setattr(verifying, "migrate", lambda path: shutil.copy(template, path))
    return Sample(tmp_path)


def check_changed(sample, content):
    """What mail and editors add, a byte-order mark and other line ends, is no change."""
    plain = content.removeprefix(codecs.BOM_UTF8).replace(b"\r\n", b"\n")
    is_same = plain.rstrip() == sample.content.rstrip()
    assert isinstance(sample.verify(content), MeshError) or is_same


def test_the_sample_verifies_when_signed_again(sample):
    assert sample.verify(sample.signed_again(sample.envelopes)).entries == 4


@examples(150)
@given(BYTE_EDITS)
def test_damaged_bytes_never_verify(sample, edits):
    check_changed(sample, with_byte_edits(sample.content, edits))


@examples(150)
@given(TREE_EDITS)
def test_changed_fields_never_verify(sample, edits):
    lines = with_tree_edits(sample.lines, edits)
    written = (json.dumps(line, separators=(",", ":"), ensure_ascii=False) for line in lines)
    check_changed(sample, "".join(f"{line}\n" for line in written).encode())


@examples(250)
@given(st.integers(0, 3), TREE_EDITS)
def test_signed_nonsense_verifies_with_the_right_totals_or_not_at_all(sample, which, edits):
    envelopes = list(sample.envelopes)
    envelopes[which] = with_tree_edits(envelopes[which], edits)
    found = sample.verify(sample.signed_again(envelopes))
    assert isinstance(found, MeshError) or found.brier.judge == pytest.approx(0.01)


@pytest.mark.parametrize(
    ("old", "new", "complaint"),
    [
        (b'"markets":1', b'"markets":1' + b"0" * 400, "signs the export, is damaged"),
        (b'"exported_at":"', b'"exported_at":"\\u001b[2J', "signs the export, is damaged"),
        (b'"roster":{', b'"roster":{"zero":"' + b"0" * 64 + b'",', "Line 1 lists a key"),
    ],
    ids=["count", "time", "key"],
)
def test_an_impossible_count_time_or_key_is_named_even_when_signed(sample, old, new, complaint):
    *lines, last = sample.content.replace(old, new).splitlines(keepends=True)
    trailer = Trailer.model_construct(**(fields := json.loads(last)))
    trailer.brier = Briers.model_construct(**fields["brier"])
    trailer.signature = sample.keeper.key.sign(trailer.signed).signature.hex()
    assert complaint in str(sample.verify(b"".join(lines) + trailer.encoded()))
