import json
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st
from pydantic import TypeAdapter

from shared.config.settings import ModelPrice
from shared.llm.prices import cost_micro_usd
from shared.llm.usage import Usage
from shared.money import Amount, dollars, from_micro_usd, to_micro_usd

OWN = {"local:m": ModelPrice(input_usd_per_million="0.15", output_usd_per_million=3)}
TOKENS = st.integers(0, 300_000)


@given(st.decimals(0, 10**6, places=12))
def test_a_cost_is_never_rounded_down(usd):
    assert 0 <= from_micro_usd(to_micro_usd(usd)) - usd < Decimal("0.000001")


@given(st.integers(0, 10**15 - 1))
def test_an_amount_survives_json_exactly(micro_usd):
    adapter, usd = TypeAdapter(Amount), from_micro_usd(micro_usd)
    assert adapter.validate_python(json.loads(adapter.dump_json(usd))) == usd


@given(st.integers(1, 10**9))
def test_a_cost_is_never_shown_as_nothing(micro_usd):
    assert Decimal(dollars(from_micro_usd(micro_usd))[1:].replace(",", "")) > 0


@given(TOKENS, TOKENS, TOKENS, st.sampled_from(["local:m", "anthropic:claude-sonnet-4-6"]))
def test_the_worst_case_covers_any_smaller_call(read, written, more, model):
    used = Usage(input_tokens=read, output_tokens=written)
    worst = Usage(input_tokens=read + more, output_tokens=written + more)
    assert cost_micro_usd(model, used, OWN) <= cost_micro_usd(model, worst, OWN)


@pytest.mark.parametrize(
    ("model", "micro_usd"),
    [
        ("local:m", 750),
        ("anthropic:claude-sonnet-4-6", 6000),
        ("anthropic:not-yet-released", None),
        ("ollama:gpt-4o", None),
        ("venice:zai-org-glm-4.7", 1080),
        ("huggingface:openai/gpt-oss-120b:groq", 500),
        ("venice:new", None),
    ],
)
def test_an_unknown_price_is_none_and_never_zero(model, micro_usd):
    assert cost_micro_usd(model, Usage(input_tokens=1000, output_tokens=200), OWN) == micro_usd
