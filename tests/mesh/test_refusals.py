"""Peers that break the rules, speaking raw frames to a router that these tests started."""

import sqlite3
from contextlib import closing, contextmanager

import pytest
import zmq

from mesh import frames
from mesh.envelope import MAX_ENVELOPE_BYTES, Envelope, now_ms
from mesh.errors import Refused
from mesh.identity import Identity
from mesh.node import Node
from tests.support.toy_protocol import CATALOGUE, Note


@contextmanager
def raw_peer(post, name, address=None):
    with zmq.Context() as context, context.socket(zmq.DEALER) as socket:
        frames.secure(socket, post.identities[name])
        socket.curve_serverkey = post.roster.curve_keys["router"]
        socket.rcvtimeo = 20_000
        socket.connect(post.endpoint)
        hello = frames.Hello(address=address or name, pid=1)
        tell(socket, [frames.HELLO, hello.model_dump_json().encode()])
        yield socket


def tell(socket, parts):
    socket.send(*frames.pack([parts]))


def next_frames(socket):
    while True:
        for parts in frames.unpack(socket.recv()):
            if parts[0] not in (frames.WELCOME, frames.PROBE):
                return parts


def signed(identity, **changes):
    fields = {"id": "1", "sender": "cat", "recipient": "bob", "type": "note"}
    fields |= {"sent_ms": now_ms(), "expires_ms": now_ms() + 60_000, "payload": {"text": "evil"}}
    body = Envelope(**fields | changes).model_dump_json().encode()
    return identity.public_key + identity.key.sign(body)


CHEATS = {
    "forged": lambda keys: signed(keys["cat"], sender="ann"),
    "altered": lambda keys: signed(keys["cat"]).replace(b"evil", b"good"),
    "replayed": lambda keys: signed(keys["ann"], sender="ann"),
    "expired": lambda keys: signed(keys["cat"], expires_ms=now_ms() - 1),
    "oversized": lambda keys: signed(keys["cat"], payload={"text": "x" * MAX_ENVELOPE_BYTES}),
    "unauthorised": lambda keys: signed(keys["cat"], type="decree"),
    "unknown_key": lambda keys: signed(Identity("cat")),
    "unknown_type": lambda keys: signed(keys["cat"], type="spell"),
    "unknown_recipient": lambda keys: signed(keys["cat"], recipient="nobody"),
    "malformed": lambda keys: b"{}",
}


@pytest.mark.parametrize("code", CHEATS)
async def test_a_bad_envelope_is_refused_and_counted_and_the_mesh_carries_on(post, code):
    with raw_peer(post, "cat") as cat:
        tell(cat, [frames.SEND, b"7", CHEATS[code](post.identities), b""])
        assert next_frames(cat)[:3] == [frames.REFUSED, b"7", code.encode()]
    async with post.nodes("ann", "bob") as (ann, bob):
        await ann.send("bob", Note(text="honest"))
        assert (await bob.recv()).message.text == "honest"
        report, traffic = await ann.report(20), await ann.traffic(20)
    assert report.refused == {code: 1}
    assert [(each.sender, each.outcome) for each in traffic] == [
        ("ann", "verified"),
        ("cat", code),
    ]


async def test_a_handled_envelope_sent_again_is_not_delivered_again(post):
    sealed = signed(post.identities["cat"])
    async with post.nodes("bob") as (bob,):
        with raw_peer(post, "cat") as cat:
            tell(cat, [frames.SEND, b"1", sealed, b""])
            bob.ack(await bob.recv())
            await bob.report(20)
            post.restart()
        with raw_peer(post, "cat") as cat:
            tell(cat, [frames.SEND, b"2", sealed, b""])
            assert next_frames(cat)[0] == frames.OK
        report = await bob.report(20)
    assert (report.waiting, report.refused) == ({}, {"duplicate": 1})


async def test_a_peer_can_neither_read_nor_acknowledge_anothers_mail(post):
    async with post.nodes("ann") as (ann,):
        await ann.send("bob", Note(text="for bob"))
        with raw_peer(post, "cat", address="bob") as impostor:
            tell(impostor, [frames.RENEW])
            assert next_frames(impostor) == [frames.LAPSED]
        with raw_peer(post, "cat") as cat:
            tell(cat, [frames.ACK, b"1"])
            tell(cat, [frames.REPORT, b"1"])
            report = frames.Report.model_validate_json(next_frames(cat)[2])
    assert (report.waiting, report.refused) == ({"bob": 1}, {"forged": 1})


def test_nonsense_frames_are_counted(post):
    nonsense = [[b""], [b"what"], [frames.ACK, b"x"], [frames.ACK, b"9" * 40], [frames.HELLO, b"{"]]
    with raw_peer(post, "cat") as cat:
        cat.send_multipart([b"no", b"parcel"])
        for parts in [*nonsense, [frames.REPORT, b"1"]]:
            tell(cat, parts)
        report = frames.Report.model_validate_json(next_frames(cat)[2])
    assert report.refused == {"malformed": len(nonsense) + 1}


async def test_a_key_that_is_not_on_the_roster_cannot_connect(post):
    stranger = Node(Identity("ann"), post.roster, CATALOGUE, lambda: post.endpoint)
    with pytest.raises(Refused, match="does not know ann's key"):
        async with stranger.connected():
            await stranger.report(20)
    async with post.nodes("bob") as (bob,):
        while not (refused := (await bob.report(20)).refused):
            pass
    assert refused == {"unknown_key": 1}


async def test_the_sender_refuses_an_oversized_message_itself(post):
    async with post.nodes("ann") as (ann,):
        with pytest.raises(Refused, match="the limit is 4,194,304"):
            await ann.send("bob", Note(text="x" * MAX_ENVELOPE_BYTES))


@pytest.mark.parametrize(
    "forgery",
    [
        lambda keys: signed(keys["router"], sender="ann"),
        lambda keys: signed(keys["cat"], recipient="ann"),
        lambda keys: signed(keys["cat"], type="decree"),
        lambda keys: signed(keys["cat"], payload={"text": 5}),
    ],
)
async def test_the_recipient_does_not_take_the_routers_word(post, forgery):
    async with post.nodes("ann") as (ann,):
        for text in ("to be swapped", "honest"):
            await ann.send("bob", Note(text=text))
    with closing(sqlite3.connect(post.path)) as mailbox, mailbox:
        mailbox.execute("UPDATE mail SET sealed = ? WHERE seq = 1", [forgery(post.identities)])
    async with post.nodes("bob") as (bob,):
        assert (await bob.recv()).message.text == "honest"
        assert (await bob.report(20)).dead_letter_count == 1
