from contextlib import ExitStack
from dataclasses import replace
from decimal import Decimal

import pytest

from shared.config.settings import ModelPrice
from shared.llm.backend import ModelRequest
from shared.llm.caching import SYSTEM, CachePlan, in_blocks
from shared.llm.prices import cost_micro_usd
from shared.llm.providers import ModelRef
from shared.llm.usage import Usage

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
