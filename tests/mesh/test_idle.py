"""The router's and an agent's sides of going idle."""

import asyncio

from mesh.idle import until_idle
from tests.support.toy_protocol import Note


async def test_an_idle_agent_keeps_its_place_and_is_asked_for_when_mail_comes(post):
    async with post.nodes("ann") as (ann,):
        async with post.node("bob", abilities=["sums"]).connected() as bob:
            await until_idle(bob, 0.01)
        assert post.idle == {"bob"}
        await ann.send("bob", Note(text="wake up"))
        assert post.idle == set()
        report = await ann.report(20)
        assert (report.idle, report.connected["bob"].abilities) == (["bob"], ["sums"])
        async with post.nodes("bob") as (bob,):
            assert (await bob.recv()).message.text == "wake up"
            assert (await ann.report(20)).idle == []


async def test_an_agent_may_not_exit_while_it_has_mail(post):
    async with post.nodes("ann", "bob") as (ann, bob):
        await ann.send("bob", Note(text="just in time"))
        assert not await bob.go_idle()
        delivery = await bob.recv()
        assert bob.idle_s == 0
        bob.ack(delivery)
        assert await bob.go_idle()


async def test_mail_that_races_an_exit_either_stops_it_or_wakes_the_agent(post):
    async with post.nodes("ann") as (ann,):
        for number in range(20):
            async with post.nodes("bob") as (bob,):
                await bob.report(20)
                racing = [bob.go_idle(), ann.send("bob", Note(text=str(number)))]
                await asyncio.gather(*racing[:: 1 if number % 2 else -1])
            assert post.idle == set()
            async with post.nodes("bob") as (bob,):
                delivery = await bob.recv()
                assert delivery.message.text == str(number)
                bob.ack(delivery)
                await bob.report(20)


async def test_an_agent_stays_for_as_long_as_it_has_work_of_its_own(post):
    left = [False, True, True]

    async def has_work():
        return left.pop()

    async with post.nodes("bob") as (bob,):
        await until_idle(bob, 0.01, [has_work])
    assert left == []


async def test_nobody_may_exit_who_could_not_be_woken(post):
    async with post.node("ann", is_client=True).connected() as client:
        assert not await client.go_idle()
    post.restart(supervised=False)
    async with post.nodes("bob") as (bob,):
        assert not await bob.go_idle()


async def test_an_agent_that_does_not_wake_loses_its_place(post):
    post.restart(lease_s=1)
    async with post.nodes("ann") as (ann,):
        async with post.nodes("bob") as (bob,):
            assert await bob.go_idle()
        await ann.send("bob", Note(text="anyone there?"))
        while "bob" in (await ann.report(20)).connected:  # noqa: ASYNC110
            await asyncio.sleep(0.05)
        assert (await ann.report(20)).waiting == {"bob": 1}
