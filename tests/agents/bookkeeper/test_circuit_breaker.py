"""The breaker over a real store, with a clock that the test moves."""

import pytest

from agents.bookkeeper.circuit_breaker import CircuitBreaker
from mesh.envelope import new_id
from mesh.errors import MeshError
from shared.clock import now
from shared.llm import error_codes
from shared.llm.usage import Step, Usage
from shared.protocol.budget import BUDGET_BUSY, Reserve, Settle
from shared.store import model_calls
from shared.store.database import Database

CHARGE = model_calls.Charge(1, 1)


class Calls:
    def __init__(self, tx):
        self.tx, self.at_s = tx, 0
        self.breaker = CircuitBreaker(lambda: self.at_s)

    async def reserve(self, model="openai:a", searches=0):
        """Return the call's id, or else the code of its refusal."""
        request = Reserve(
            call_id=new_id(),
            model=model,
            step=Step(duel_id=new_id(), attempt=1, name="0"),
            worst_case=Usage(input_tokens=1, output_tokens=0, web_searches=searches),
            ends_by=now(),
        )
        try:
            await self.breaker.check(self.tx, request)
        except MeshError as error:
            return error.code
        await model_calls.reserve(self.tx, "bull", request, CHARGE, now())
        self.breaker.note_reserved(request)
        return request.call_id

    async def settle(self, call_id, status):
        assert await model_calls.get(self.tx, call_id), f"refused with {call_id}"
        error = {"error": "Too slow", "error_code": error_codes.TIMED_OUT}
        result = Settle(call_id=call_id, status=status, usage=None, **error)
        await model_calls.settle(self.tx, result, CHARGE)
        self.breaker.note_settled(result)

    async def make(self, status, **about):
        await self.settle(await self.reserve(**about), status)


@pytest.fixture
async def calls(tmp_path):
    async with Database.open(tmp_path / "data.db") as database, database.writing() as tx:
        yield Calls(tx)


async def test_after_one_blip_a_single_trial_lets_all_go_on(calls):
    for call_id in [await calls.reserve() for _ in range(30)]:
        await calls.settle(call_id, "lost")
    trial = await calls.reserve()
    assert await calls.reserve() == BUDGET_BUSY
    await calls.settle(trial, "ok")
    for call_id in [await calls.reserve() for _ in range(30)]:
        await calls.settle(call_id, "ok")


async def test_each_lost_trial_after_the_first_brings_a_longer_rest(calls):
    for status in ("lost", "refused", "lost"):
        await calls.make(status)
    for minutes in (1, 2, 4, 8, 16, 30, 30):
        await calls.make("lost")
        calls.at_s += 60 * minutes - 1
        assert await calls.reserve("openai:b") == error_codes.TIMED_OUT
        await calls.make("ok", model="anthropic:a")
        calls.at_s += 1
    calls.at_s += 3 * 3600
    for _ in range(3):
        await calls.make("lost")


async def test_lost_searches_are_stopped_though_other_calls_work(calls):
    for _ in range(3):
        await calls.make("lost", searches=1)
        await calls.make("ok")
    assert await calls.reserve(searches=1) == error_codes.TIMED_OUT
