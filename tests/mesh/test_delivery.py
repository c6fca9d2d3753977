import asyncio
import time
from types import SimpleNamespace

import pytest

from mesh.agent import serve
from mesh.errors import MeshError, NoAnswer, Refused, TryAgain
from mesh.loop import alongside
from mesh.message import Done
from mesh.router import WINDOW
from tests.support.product import eventually
from tests.support.toy_protocol import Decree, Note


def serving(node, handlers):
    return alongside(serve(node, handlers, asyncio.Event()))


async def report_when(node, condition):
    async with asyncio.timeout(20):
        while not condition(report := await node.report(20)):  # noqa: ASYNC110
            await asyncio.sleep(0.05)
    return report


async def echo(delivery):
    return delivery.message


async def test_mail_waits_through_a_router_restart_for_an_absent_agent(post):
    async with post.nodes("ann") as (ann,):
        await ann.send("bob", Note(text="hello 世界"), thread="t1")
    post.restart()
    async with post.nodes("bob") as (bob,):
        delivery = await bob.recv()
    assert delivery.message == Note(text="hello 世界")
    assert (delivery.envelope.signer, delivery.envelope.thread) == ("ann", "t1")


async def test_send_waits_for_a_router_that_is_down(post):
    post.stop()
    async with post.nodes("ann", "bob") as (ann, bob):
        sending = asyncio.create_task(ann.send("bob", Note(text="patient")))
        with pytest.raises(NoAnswer, match="router"):
            await ann.send("bob", Note(text="hasty"), ttl_s=0.3)
        assert not sending.done()
        post.start()
        await sending
        assert (await bob.recv()).message.text == "patient"


async def test_only_unacknowledged_mail_comes_again(post):
    async with post.nodes("ann", "bob") as (ann, bob):
        for text in ("handled", "dropped"):
            await ann.send("bob", Note(text=text))
        bob.ack(await bob.recv())
        await bob.recv()
        await report_when(ann, lambda report: report.waiting == {"bob": 1})
    async with post.nodes("bob") as (bob,):
        assert (await bob.recv()).message.text == "dropped"


async def test_work_in_hand_is_not_repeated_when_the_router_restarts(post):
    started, release = [], asyncio.Event()

    async def slowly(delivery):
        started.append(delivery.message.text)
        await release.wait()
        return Done()

    async with post.nodes("ann", "bob") as (ann, bob), serving(bob, {Note: slowly}):
        asking = asyncio.create_task(ann.request("bob", Note(text="once"), Done, timeout_s=30))
        await report_when(ann, lambda _: started)
        post.restart()
        await report_when(ann, lambda report: "bob" in report.connected)
        release.set()
        assert await asking == Done()
        await report_when(ann, lambda report: not report.waiting)
    assert started == ["once"]


async def test_a_repeated_id_has_one_effect_and_the_first_wins(post):
    async with post.nodes("ann", "bob", "cat") as (ann, bob, cat):
        await ann.send("bob", Note(text="first"), id="same")
        await ann.send("bob", Note(text="second"), id="same")
        await cat.send("bob", Note(text="another sender's"), id="same")
        texts = [(await bob.recv()).message.text for _ in range(2)]
        report = await ann.report(20)
    assert texts == ["first", "another sender's"]
    assert (report.waiting, report.refused) == ({"bob": 2}, {"duplicate": 1})


async def test_a_lease_lapses_unless_the_agent_renews_it(post, caplog, monkeypatch):
    clock = SimpleNamespace(at=0, monotonic=lambda: clock.at)
    monkeypatch.setattr("mesh.router.time", clock)
    post.restart(lease_s=1.0)

    def has_renewed():
        return post.router._by_address["bob"].heard_at == clock.at

    def has_lapsed_a_moment_later():
        clock.at += 1
        return "bob fell silent" in caplog.text

    async with post.nodes("ann", "bob") as (ann, bob):
        await ann.send("bob", Note(text="long job"))
        delivery = await bob.recv()
        for _ in range(3):
            clock.at += 1
            await asyncio.to_thread(eventually, has_renewed)
        assert "bob fell silent" not in caplog.text
        eventually(has_lapsed_a_moment_later)  # This holds up bob's event loop.
        bob.ack(delivery)
        await report_when(ann, lambda report: not report.waiting)


async def test_a_new_registration_replaces_the_old_and_gets_its_mail(post):
    async def old_bob(has_mail):
        async with post.nodes("bob") as (bob,):
            await bob.recv()
            has_mail.set()
            await asyncio.Event().wait()

    has_mail = asyncio.Event()
    old = asyncio.create_task(old_bob(has_mail))
    async with post.nodes("ann") as (ann,):
        await ann.send("bob", Note(text="pending"))
    await has_mail.wait()
    async with post.nodes("bob") as (bob,):
        assert (await bob.recv()).message.text == "pending"
        with pytest.raises(MeshError, match="taken over"):
            await old


async def test_a_full_mailbox_refuses_and_drops_nothing(post):
    post.restart(capacity=2)
    async with post.nodes("ann") as (ann,):
        for text in "ab":
            await ann.send("bob", Note(text=text))
        with pytest.raises(Refused, match="full"):
            await ann.send("bob", Note(text="c"))
    async with post.nodes("bob") as (bob,):
        assert [(await bob.recv()).message.text for _ in range(2)] == ["a", "b"]


async def test_an_unanswered_request_ends_at_its_deadline_as_a_dead_letter(post, monkeypatch):
    clock = SimpleNamespace(ns=time.time_ns(), time_ns=lambda: clock.ns)
    monkeypatch.setattr("mesh.envelope.time", clock)
    async with post.nodes("ann") as (ann,):
        await ann.report(20)
        with pytest.raises(NoAnswer, match="bob did not answer"):
            await ann.request("bob", Note(text="anyone?"), Note, timeout_s=0.5)
        assert (await ann.report(20)).waiting == {"bob": 1}
        clock.ns += 500_000_000
        report = await report_when(ann, lambda report: report.dead_letters)
    (letter,) = report.dead_letters
    assert (letter.sender, letter.recipient, letter.type) == ("ann", "bob", "note")
    assert report.waiting == {}


async def test_clients_that_share_a_key_each_get_their_own_answers(post):
    async with (
        post.nodes("bob") as (bob,),
        serving(bob, {Note: echo}),
        post.node("ann", is_client=True).connected() as one,
        post.node("ann", is_client=True).connected() as two,
    ):
        answers = await asyncio.gather(
            one.request("bob", Note(text="one"), Note, timeout_s=20),
            two.request("bob", Note(text="two"), Note, timeout_s=20),
        )
    assert [answer.text for answer in answers] == ["one", "two"]


async def test_an_agent_with_a_full_window_still_gets_the_answers_it_needs(post):
    async with post.nodes("ann", "bob", "cat") as (ann, bob, cat):

        async def ask_cat(delivery):
            return await bob.request("cat", delivery.message, Note, timeout_s=60)

        notes = [Note(text=str(number)) for number in range(2 * WINDOW)]
        async with serving(bob, {Note: ask_cat}), serving(cat, {Note: echo}):
            asked = (ann.request("bob", note, Note, timeout_s=60) for note in notes)
            assert await asyncio.gather(*asked) == notes


async def test_an_agent_answers_for_its_failures_and_carries_on(post):
    faults = [MeshError("Not today.", "busy"), KeyError("bug"), TryAgain("The disk is full.")]

    async def troubled(delivery):
        if faults:
            raise faults.pop(0)
        return delivery.message

    note = Note(text="hi")
    async with post.nodes("ann", "bob") as (ann, bob), serving(bob, {Note: troubled}):
        with pytest.raises(MeshError, match="Not today") as refusal:
            await ann.request("bob", note, Note, timeout_s=20)
        assert refusal.value.code == "busy"
        with pytest.raises(MeshError, match=r"hit a bug \(KeyError\)"):
            await ann.request("bob", note, Note, timeout_s=20)
        assert await ann.request("bob", note, Note, timeout_s=20) == note
        with pytest.raises(MeshError, match="does not take decree"):
            await ann.request("bob", Decree(), Done, timeout_s=20)
