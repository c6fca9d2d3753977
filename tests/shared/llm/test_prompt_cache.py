import json
from contextlib import ExitStack
from dataclasses import replace
from decimal import Decimal
from unittest.mock import AsyncMock

import pytest

from shared.config.settings import ModelPrice
from shared.duel.model_answers import Ruling
from shared.llm.backend import ModelRequest
from shared.llm.models import Models
from shared.llm.prices import cost_micro_usd
from shared.llm.prompt import Prompt
from shared.llm.prompt_cache import SYSTEM, CachePlan, in_blocks
from shared.llm.providers import ModelRef
from shared.llm.usage import Usage
from tests.support.prompt_cache import bills

CALL = ModelRequest(ModelRef.parse("anthropic"), "Be fair.", "market, turn 1", None, 1000, None)
OPENING = replace(CALL, lasting=len("market,"))


def marks(plan, call):
    with plan.marked(call) as sent:
        return sent.marks


def test_what_an_opening_wrote_is_read_by_its_rebuttal_and_by_no_other_duel():
    plan = CachePlan()
    assert marks(plan, OPENING) == (SYSTEM, 7)
    assert marks(plan, replace(CALL, user="market, more evidence, turn 3")) == (SYSTEM, 7)
    assert marks(plan, replace(CALL, user="another market, turn 3")) == (SYSTEM,)


def test_nothing_is_marked_that_has_lapsed_or_was_never_written():
    now = [0]
    plan = CachePlan(lambda: now[0])
    with pytest.raises(TimeoutError), plan.marked(OPENING):
        raise TimeoutError
    assert 7 not in marks(plan, CALL)
    marks(plan, OPENING)
    now[0] = 301
    assert marks(plan, CALL) == ()


def test_of_calls_at_the_same_moment_only_one_pays_to_write():
    plan = CachePlan()
    with ExitStack() as together:
        sent = [together.enter_context(plan.marked(CALL)).marks for _ in range(5)]
    assert sent == [(), (SYSTEM,), (), (), ()]
    assert marks(plan, CALL) == (SYSTEM,)


def test_blocks_hold_the_same_text_and_end_at_the_marks():
    system, user = in_blocks(replace(CALL, marks=(SYSTEM, 7)), {"marked": True})
    assert [(each["text"], "marked" in each) for each in (*system, *user)] == [
        ("Be fair.", True),
        ("market,", True),
        (" turn 1", False),
    ]


@pytest.mark.parametrize(
    ("is_listed", "micro_usd"),
    [(True, 1000 * 3 + 2000 * 3.75 + 4000 * 0.3), (False, 1000 * 4 + 2000 * 5 + 4000 * 4)],
)
def test_cached_tokens_have_their_own_prices(is_listed, micro_usd):
    model = "anthropic:claude-sonnet-4-5"
    usage = Usage(
        input_tokens=7000, output_tokens=0, cache_write_tokens=2000, cache_read_tokens=4000
    )
    plain = {"input_usd_per_million": Decimal(4), "output_usd_per_million": Decimal(20)}
    prices = {} if is_listed else {model: ModelPrice(**plain)}
    assert cost_micro_usd(model, usage, prices) == micro_usd


async def ask_twice(server, model):
    start = json.dumps({"mode": "binary", "rules": "It must rain. " * 300})[:-1]
    meter = AsyncMock(**{"reserve.return_value": "call"})
    async with Models(server.settings) as models:
        for turn, lasting in enumerate((start, "")):
            user = f'{start}, "turn": {turn}}}'
            await models.ask(model, Prompt("Judge."), user, Ruling, meter, 40, lasting=lasting)
    return [call.args[1] for call in meter.reserve.await_args_list]


async def test_claude_reads_all_that_was_written_and_the_budget_allows_for_the_write(server):
    reserved, _ = await ask_twice(server, "anthropic")
    first, second = bills(server.calls)
    assert first.written == second.read > 1000
    assert (first.read, second.written) == (0, 0)
    assert reserved.cache_write_tokens > first.written


@pytest.mark.parametrize(
    ("model", "marks"), [("openai:gpt-5.6", 2), ("openai:gpt-5.4-mini", 0), ("local:gpt-6", 0)]
)
async def test_only_the_openai_models_that_take_marks_are_sent_them(server, model, marks):
    await ask_twice(server, model)
    for call in server.calls:
        assert json.dumps(call.body).count("prompt_cache_breakpoint") == marks
        assert ("prompt_cache_options" in call.body) == bool(marks)
