"""Stamps, from the asking to what `verify` makes of them. The authority is `openssl ts`."""

import base64
import hashlib
import json
import os
import random
from datetime import timedelta
from pathlib import Path

import pytest
from cryptography import x509
from cryptography.hazmat.primitives.hashes import SHA256
from rfc3161_client import VerifierBuilder, decode_timestamp_response

from agents.bookkeeper.stamper import Stamper
from mesh.errors import MeshError
from shared.clock import now
from shared.config.home import Home
from shared.config.settings import Settings
from shared.record import authorities
from shared.record.authorities import Authorities
from shared.record.timestamps import BadStamp, read_stamp, request_for, trusted_roots
from shared.services.record import export_record, verify_export
from shared.store import stamps
from shared.store.database import Database
from tests.support.authority import Authority
from tests.support.record import MODEL, Scribe, unrelated_question
from tests.support.server import HANG_UP, Reply

HOUR = timedelta(hours=1)
HELLO = hashlib.sha256(b"hello").digest()


@pytest.fixture
def second(tmp_path):
    with Authority(tmp_path / "second", "Second root") as authority:
        yield authority


@pytest.fixture
def scribe(tmp_path):
    return Scribe(tmp_path / "home")


@pytest.fixture(autouse=True)
def addresses_from_arguments(no_real_settings, monkeypatch):
    """Every `Settings` here comes from `asking`, and the environment would outrank it."""
    monkeypatch.delenv("MESH_TIMESTAMP_URLS")


def asking(*each, root=None):
    return Settings(mesh_timestamp_urls=[one.url for one in each], mesh_timestamp_roots=root)


async def stamped(scribe, authority, *, knows_root=True):
    async with Database.open(scribe.path) as database:
        settings = asking(authority, root=authority.root if knows_root else None)
        await Stamper(settings, database).catch_up()
        async with database.reading() as tx:
            return await stamps.stamping(tx, is_on=True)


async def exported(scribe):
    path = scribe.path.with_name("record.jsonl")
    await export_record(Home(scribe.path.parent), scribe.path, path, "jsonl")
    return path


def pass_time(monkeypatch, later):
    for module in ("shared.record.export", "shared.record.verify"):
        monkeypatch.setattr(f"{module}.now", lambda: now() + later)


async def test_verify_and_openssl_accept_the_stamp_and_only_a_hash_is_sent(scribe, authority):
    with scribe:
        scribe.forecast("a", 0.9, ends_at=now() + HOUR)
        scribe.forecast("b", 0.9, ends_at=now() + HOUR)
    assert (await stamped(scribe, authority)).predating == 2
    path = await exported(scribe)
    found = verify_export(path, roots=[authority.root])
    line = json.loads(path.read_text().split("\n")[3])
    assert (found.time.stamps, found.time.predating) == ({"Test root": 1}, 2)
    assert authority.openssl_accepts(base64.b64decode(line["stamp"]), found.head)
    assert not authority.openssl_accepts(base64.b64decode(line["stamp"]), [*found.hashes][1])
    (request,) = authority.requests
    assert bytes.fromhex(found.head) in request.body
    assert len(request.body) < 80


async def test_the_wealth_is_given_on_the_predating_forecasts_alone(scribe, authority, monkeypatch):
    ends_at = now() + HOUR
    with scribe:
        scribe.forecast("loser", 0.9, question=unrelated_question(1), ends_at=ends_at)
    await stamped(scribe, authority)
    with scribe:
        scribe.forecast("winner", 0.9, question=unrelated_question(2), ends_at=ends_at)
        scribe.resolve("loser", "No")
        scribe.resolve("winner", "Yes")
    pass_time(monkeypatch, 2 * HOUR)
    found = verify_export(await exported(scribe), roots=[authority.root])
    assert (found.time.forecasts, found.time.predating) == (2, 1)
    assert (found.trust[MODEL].counted, found.time.trust[MODEL].counted) == (2, 1)
    assert found.time.trust[MODEL].wealth < found.trust[MODEL].wealth < 1


@pytest.mark.parametrize(("losers", "proven"), [(0, [MODEL]), (40, [])])
async def test_unstamped_losers_are_not_made_up_for_by_winners_added_afterwards(
    scribe, authority, monkeypatch, losers, proven
):
    def forecast(numbers, **changes):
        for number in numbers:
            scribe.forecast(f"m{number}", 0.6, question=unrelated_question(number), **changes)

    with scribe:
        forecast(range(100), ends_at=now() + HOUR)
    await stamped(scribe, authority)
    with scribe:
        forecast(range(100, 200 + losers), ends_at=now() + HOUR)
        for number in range(200 + losers):
            scribe.resolve(f"m{number}", "No" if 100 <= number < 100 + losers else "Yes")
    pass_time(monkeypatch, 2 * HOUR)
    found = verify_export(await exported(scribe), roots=[authority.root])
    assert (found.trust[MODEL].proven, found.time.trust[MODEL].proven) == (True, True)
    assert found.time.proven == proven


async def test_an_export_dated_in_the_future_ends_no_market_early(scribe, authority, monkeypatch):
    with scribe:
        scribe.forecast("a", 0.9, ends_at=now() + HOUR)
    await stamped(scribe, authority)
    with scribe:
        scribe.resolve("a", "Yes")
    with monkeypatch.context() as patch:
        pass_time(patch, 2 * HOUR)
        path = await exported(scribe)
    assert verify_export(path, roots=[authority.root]).time.trust[MODEL].wealth == 1


async def test_a_record_rewritten_afterwards_does_not_predate_its_results(scribe, authority):
    with scribe:
        scribe.forecast("past its end", 0.99)
        scribe.forecast("closed early", 0.99, ends_at=now() + HOUR)
        scribe.forecast("result first", 0.99, ends_at=now() + HOUR)
        scribe.forecast("no end", 0.99, ends_at=None)
        scribe.resolve("result first", "Yes")
    assert (await stamped(scribe, authority)).stamped == 4
    with scribe:
        scribe.resolve("past its end", "Yes")
        scribe.resolve("closed early", "Yes", closed_at=now() - HOUR / 2)
    found = verify_export(await exported(scribe), roots=[authority.root])
    assert (found.time.stamps, found.time.predating, found.time.trust) == ({"Test root": 1}, 0, {})
    assert found.trust[MODEL].wealth > 1


async def test_bad_stamps_are_named_by_entry_and_never_counted(scribe, authority, second):
    for market in "abcde":
        with scribe:
            scribe.forecast(market, 0.9, ends_at=now() + HOUR)
        await stamped(scribe, second if market == "e" else authority)
    path = await exported(scribe)
    lines = path.read_text().splitlines()
    good, cut, forged, moved = (json.loads(lines[at])["stamp"] for at in (2, 4, 6, 8))
    reply = base64.b64decode(forged)
    changes = {
        cut: cut[:99],
        forged: base64.b64encode(reply[:-1] + bytes([reply[-1] ^ 1])).decode(),
    }
    for old, new in (changes | {moved: good}).items():
        path.write_text(path.read_text().replace(old, new))
    time = verify_export(path, roots=[authority.root]).time
    assert {each.entry: each.why for each in time.refused} == {
        2: "garbled",
        3: "garbled",
        4: "for another hash",
        5: "from an unknown root",
    }
    assert time.predating == 1
    assert verify_export(path).time.predating == 0
    assert verify_export(path, roots=[authority.root, second.root]).time.predating == 5
    with pytest.raises(MeshError, match="is not a root certificate in PEM form"):
        verify_export(path, roots=[path])


@pytest.mark.filterwarnings("ignore:Parsed a serial number", "ignore:Attribute's length")
def test_no_changed_byte_moves_a_stamps_time(authority):
    reply = authority.reply_to(request_for(b"hello").as_bytes())
    roots = trusted_roots([authority.root])
    true, chance, refused = read_stamp(reply, HELLO, roots), random.Random(1), 0
    for at in range(0, len(reply), 3):
        changed = reply[:at] + bytes([reply[at] ^ chance.randrange(1, 256)]) + reply[at + 1 :]
        try:
            found = read_stamp(changed, HELLO, roots)
            assert not found.is_trusted or found.at == true.at
        except BadStamp:
            refused += 1
    assert refused > 100


async def test_an_authority_that_lies_costs_only_its_stamp(authority, second):
    lies = {
        "answered with HTTP 503": Reply(b"", 503),
        "answered with HTTP 307": Reply(b"", 307, {"location": second.url}),
        "could not be reached": HANG_UP,
        "is garbled": Reply(b"<html>" * 100_000),
        "is a refusal": Reply(authority.reply_to(b"no request")),
        "is for another hash": Reply(authority.reply_to(request_for(b"other").as_bytes())),
        "answer to another request": Reply(authority.reply_to(request_for(b"hello").as_bytes())),
    }
    both = Authorities(asking(authority, second, root=second.root), head_start_s=60)
    for trouble, reply in lies.items():
        authority.upcoming.append(reply)
        attempt = await both.stamp(b"hello")
        assert trouble in attempt.troubles[0]
        assert attempt.stamp.authority == "Second root"
    assert (await both.stamp(b"hello")).stamp.authority == "Second root", (
        "a known root is preferred"
    )


async def test_an_authority_that_hangs_holds_up_nothing(authority, second):
    authority.is_answering.clear()
    both = Authorities(asking(authority, second, root=second.root), 60, head_start_s=0.01)
    assert (await both.stamp(b"hello")).stamp.is_trusted
    attempt = await Authorities(asking(authority), timeout_s=0.05).stamp(b"hello")
    assert attempt.troubles == [
        f"{authority.url.removeprefix('http://')} did not answer in 0.05 s."
    ]


async def test_a_wrong_clock_or_a_default_authority_under_another_root(authority, monkeypatch):
    monkeypatch.setattr(authorities, "now", lambda: now() - 2 * HOUR)
    with pytest.raises(MeshError, match="its clock or this machine's is wrong"):
        await Authorities(asking(authority)).ask(authority.url, b"hello")
    monkeypatch.setattr(authorities, "TIMESTAMP_URLS", [authority.url])
    with pytest.raises(MeshError, match="is from an unknown root"):
        await Authorities(asking(authority)).ask(authority.url, b"hello")


async def test_only_live_forecasts_are_stamped_and_a_miss_is_made_up_for(scribe, authority):
    with scribe:
        scribe.forecast("example", 0.6)
        scribe.forecast("backtest:1", 0.6, mode="backtest")
    assert (await stamped(scribe, authority)).forecasts == len(authority.requests) == 0
    with scribe:
        scribe.forecast("a", 0.9, ends_at=now() + HOUR)
    authority.upcoming.append(Reply(b"", 503))
    missed = await stamped(scribe, authority)
    assert missed.stamped == 0
    assert "HTTP 503" in missed.warning
    made_up = await stamped(scribe, authority)
    assert (made_up.stamped, made_up.warning) == (1, None)
    await stamped(scribe, authority)
    assert len(authority.requests) == 2


async def test_a_stamp_under_a_root_that_the_owner_did_not_name_is_kept(scribe, authority):
    with scribe:
        scribe.forecast("a", 0.9, ends_at=now() + HOUR)
    shown = await stamped(scribe, authority, knows_root=False)
    assert shown.stamped == 0
    assert "certificate is unknown" in shown.warning
    assert "MESH_TIMESTAMP_ROOTS" in shown.remedy
    assert verify_export(await exported(scribe), roots=[authority.root]).time.predating == 1


def test_the_built_in_roots_are_sigstores_and_identrusts():
    assert [root.fingerprint(SHA256()).hex() for root in trusted_roots()] == [
        "2aca8fea5d3ce48b01cc77076293c280e6c23ffe44034757ee7833ca9f45d633",
        "5d56499be4d2e08bcfcad08a3e38723d50503bde706948e42f55603019e528ae",
    ]


def test_the_built_in_roots_verify_the_real_authorities_recorded_replies():
    """TIMESTAMP_RECORDINGS names a folder with clones of three repositories on GitHub.

    They are trailofbits/rfc3161-client, sigstore/root-signing and sigstore/sigstore-conformance.
    """
    if not (folder := os.environ.get("TIMESTAMP_RECORDINGS")):
        pytest.skip("TIMESTAMP_RECORDINGS is not set")
    fixtures, roots = Path(folder, "rfc3161-client/test/fixtures"), trusted_roots()
    reply = (fixtures / "identrust/issue-104.tsr").read_bytes()
    assert read_stamp(reply, hashlib.sha512(b"hello").digest(), roots).is_trusted

    # Sigstore's staging service has the same names under another key.
    reply = (fixtures / "sigstage/response-sha256.tsr").read_bytes()
    assert not read_stamp(reply, HELLO, roots).is_trusted
    assert read_stamp(reply, HELLO, trusted_roots([fixtures / "sigstage/ts_chain.pem"])).is_trusted

    # This reply was asked for without the signer's certificate, so that is supplied.
    published = json.loads(Path(folder, "root-signing/targets/trusted_root.json").read_text())
    signer = published["timestampAuthorities"][0]["certChain"]["certificates"][0]["rawBytes"]
    signer = x509.load_der_x509_certificate(base64.b64decode(signer))
    case = Path(folder, "sigstore-conformance/test/assets/bundle-verify/managed-key-happy-path")
    bundle = json.loads((case / "bundle.sigstore.json").read_text())
    (stamp,) = bundle["verificationMaterial"]["timestampVerificationData"]["rfc3161Timestamps"]
    verifier = VerifierBuilder(tsa_certificate=signer, roots=roots).build()
    assert verifier.verify_message(
        decode_timestamp_response(base64.b64decode(stamp["signedTimestamp"])),
        base64.b64decode(bundle["messageSignature"]["signature"]),
    )
