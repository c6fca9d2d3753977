"""What models must answer, how it is found in a reply, and that the prompts ask for just that."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from shared.duel.answers import (
    MAX_VERDICT_SENTENCES,
    Argument,
    HeadToHeadRuling,
    Ruling,
    count_sentences,
)
from shared.llm.prompt import Prompt
from shared.llm.strict_json import InvalidAnswer, read_answer

GOOD = {"reasoning": "A {brace}.", "winner": "bear", "confidence": 1, "probability": 0.2}
TEXT = json.dumps(GOOD)


@pytest.mark.parametrize(
    ("agent", "shape"), [("bull", Argument), ("bear", Argument), ("judge", HeadToHeadRuling)]
)
def test_each_prompt_describes_exactly_what_is_validated(agent, shape):
    section = Prompt.of(f"agents.{agent}").text.partition("## Your answer")[2]
    described = dict(re.findall(r"^- `(\w+)`: (.*?)\.(?:\s|$)", section, re.MULTILINE))

    def in_words(field):
        if "enum" in field:
            return "one of " + ", ".join(f"`{value}`" for value in field["enum"])
        if field["type"] == "string":
            return f"text, at most {field['maxLength']} characters"
        return f"a number from {field['minimum']} to {field['maximum']}"

    fields = shape.model_json_schema()["properties"]
    assert list(described.items()) == [(name, in_words(field)) for name, field in fields.items()]


def test_the_judges_prompt_has_its_sections_and_the_sentence_limit():
    text = Prompt.of("agents.judge").text
    assert "## What good looks like" in text
    assert "## Anti-patterns to avoid" in text
    assert f"more than {MAX_VERDICT_SENTENCES} sentences" in text


@pytest.mark.parametrize(
    "reply",
    [
        f"```json\n{TEXT}\n```",
        f'Here is {{my}} view on {{"x": 1}}: {TEXT} Hope that helps :}}',
        f'{{"verdict": {TEXT}}}',
        f"<think>{json.dumps(GOOD | {'winner': 'bull'})}</think>{TEXT}",
        f'{TEXT} and, cut off, {{"reasoning": "mo',
        TEXT + TEXT,
    ],
)
def test_a_complete_answer_is_found_inside_other_text(reply):
    assert read_answer(reply, Ruling) == Ruling(**GOOD)


@pytest.mark.parametrize(
    ("reply", "problem"),
    [
        ("I think the bear won, 0.2.", "no complete JSON"),
        (TEXT[:-8], "no complete JSON"),
        (f"<think>{TEXT}", "no complete JSON"),
        ('{"a":' * 30_000, "no complete JSON"),
        (TEXT + json.dumps(GOOD | {"probability": 0.9}), "more than one answer"),
        (json.dumps(GOOD | {"probability": 65}), "probability: .* less than or equal to 1"),
        (json.dumps(GOOD | {"probability": True}), "probability"),
        (json.dumps(GOOD | {"probability": float("nan")}), "probability"),
        (json.dumps(GOOD | {"winner": "draw"}), "winner"),
        (json.dumps(GOOD | {"reasoning": "  "}), "reasoning"),
        (json.dumps(GOOD | {"reasoning": "One. Two. Three. Four."}), "4 sentences"),
    ],
    ids=lambda value: value[:25],
)
def test_nothing_is_made_up_from_a_bad_reply(reply, problem):
    with pytest.raises(InvalidAnswer, match=problem):
        read_answer(reply, Ruling)


@given(st.text(max_size=30), st.text(max_size=30), st.floats(0, 1))
def test_surrounding_text_never_changes_the_answer(before, after, probability):
    reply = before + json.dumps(GOOD | {"probability": probability}) + after
    assert read_answer(reply, Ruling).probability == probability


def test_two_outcomes_cannot_be_more_than_certain():
    assert read_answer(json.dumps(GOOD | {"bear_probability": 0.8}), HeadToHeadRuling)
    with pytest.raises(InvalidAnswer, match="more than 1"):
        read_answer(json.dumps(GOOD | {"bear_probability": 0.81}), HeadToHeadRuling)


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("The U.S. Senate, Dr. Who and Stephen A. Smith vs. Mr. Big put it at 0.65.", 1),
        ('It said "never." Then it did! Why? Nobody knows.', 4),
        ("It closes on Jan. 5, e.g. Monday. That is soon.", 2),
        ("牛方获胜。熊方没有回应。", 2),
    ],
)
def test_sentences_are_counted_as_a_reader_would(text, count):
    assert count_sentences(text) == count
