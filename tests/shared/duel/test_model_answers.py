"""What models must answer, how it is found in a reply, and that the prompts ask for just that."""

import json
import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.factcheck.agent import Check
from shared.duel.model_answers import (
    MAX_VERDICT_SENTENCES,
    MOST_KEY_FACTS,
    Argument,
    HeadToHeadReviewAnswer,
    HeadToHeadRuling,
    Ruling,
)
from shared.duel.prompts import as_sent
from shared.llm.answer_schema import schema_of
from shared.llm.prompt import Prompt
from shared.llm.strict_json import InvalidAnswer, read_answer
from shared.llm.truncate import first_sentences, shortened

GOOD = {"reasoning": "A {brace}.", "winner": "bear", "confidence": 1, "probability": 0.2}
TEXT = json.dumps(GOOD)
DRAFT = json.dumps(GOOD | {"winner": "bull"})


@pytest.mark.parametrize(
    ("agent", "name", "shape"),
    [
        ("bull", "system", Argument),
        ("bear", "system", Argument),
        ("judge", "system", HeadToHeadRuling),
        ("judge", "review", HeadToHeadReviewAnswer),
    ],
)
def test_each_prompt_describes_exactly_what_is_validated(agent, name, shape):
    section = Prompt.of(f"agents.{agent}", f"{name}-prompt.md").text.partition("## Your answer")[2]
    described = dict(re.findall(r"^- `(\w+)`: (.*?)\.(?:\s|$)", section, re.MULTILINE))

    def in_words(field):
        if "enum" in field:
            return "one of " + ", ".join(f"`{value}`" for value in field["enum"])
        if field["type"] == "array":
            return f"a list of at most {MOST_KEY_FACTS} texts"
        if field["type"] == "boolean":
            return "true or false"
        if field["type"] == "string":
            return f"text, at most {field['maxLength']} characters"
        return f"a number from {field['minimum']} to {field['maximum']}"

    fields = schema_of(shape)["properties"]
    assert list(described.items()) == [(name, in_words(field)) for name, field in fields.items()]


def test_the_judges_prompt_has_its_sections_and_the_sentence_limit():
    text = Prompt.of("agents.judge").text
    assert "## What good looks like" in text
    assert "## Anti-patterns to avoid" in text
    assert f"first {MAX_VERDICT_SENTENCES} sentences" in text


def test_the_judge_and_the_reviewer_are_told_the_same_about_a_whole_event():
    prompts = (Prompt.of("agents.judge", f"{name}-prompt.md") for name in ("system", "review"))
    judge, reviewer = (each.text.partition("## Pricing a whole event")[2] for each in prompts)
    assert judge == reviewer != ""


def test_only_a_whole_event_is_sent_its_section():
    whole = Prompt("Judge.\n\n## Pricing a whole event\n\nQuantiles.\n\n## Mine\n\nBe brief.\n")
    assert as_sent(whole, is_event=True) == whole
    assert as_sent(whole, is_event=False).text == "Judge.\n\n## Mine\n\nBe brief.\n"
    assert "quantiles" not in as_sent(Prompt.of("agents.judge"), is_event=False).text


@pytest.mark.parametrize(
    "reply",
    [
        f"```json\n{TEXT}\n```",
        f'Here is {{my}} view on {{"x": 1}}: {TEXT} Hope that helps :}}',
        f'{{"verdict": {TEXT}}}',
        f"<think>{DRAFT}</think>{TEXT}",
        f"Perhaps {DRAFT}, or not.\n</think>\n\n{TEXT}",
        f"Sure. <Thinking>{DRAFT}</Thinking>{TEXT}",
        f"{TEXT}<think>{DRAFT}</think>",
        f"<think>a</think>{TEXT}<think>{DRAFT}",
        f"<think>Maybe {DRAFT}. No:\n```json\n{TEXT}\n```\n</think>",
        f"[THINK]{DRAFT}[/THINK]{TEXT}",
        f"<seed:think>{DRAFT}</seed:think>{TEXT}",
        f"<|channel>thought\n{DRAFT}<channel|>{TEXT}",
        f"<|channel|>analysis<|message|>{DRAFT}<|end|><|channel|>final<|message|>{TEXT}",
        f"analysis{DRAFT}assistantfinal{TEXT}",
        TEXT.replace("reasoning", "Explanation").replace("bear", " BEAR"),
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
        (json.dumps(GOOD | {"reasoning": "  "}), "explanation"),
        (f"<think>{TEXT} No, wait. It is far likelier.</think>", "no complete JSON"),
        (f"<think>{TEXT}</think>I cannot say.", "no complete JSON"),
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


def test_a_mark_of_thinking_inside_the_answer_is_only_text():
    words = "The rules say </think> and <think>."
    assert read_answer(json.dumps(GOOD | {"reasoning": words}), Ruling).reasoning == words


def test_a_draft_in_thinking_that_was_cut_off_is_no_answer():
    assert read_answer(f"```json\n{TEXT}\nAnd so", Ruling, is_cut_off=True) == Ruling(**GOOD)
    for reply, thinking in [(f"Let me try {DRAFT} but", ""), ("", f"So: {DRAFT}")]:
        with pytest.raises(InvalidAnswer):
            read_answer(reply, Ruling, thinking=thinking, is_cut_off=True)


def test_case_and_length_are_put_right_at_any_depth():
    claim = {"round": 0, "claim": "word " * 200, "why": "", "evidence": [], "mark": "Supported"}
    (checked,) = read_answer(json.dumps({"Claims": [claim]}), Check).claims
    assert (checked.mark, checked.claim[-10:]) == ("supported", "word word…")


@pytest.mark.parametrize(
    "first",
    [
        "The U.S. Senate, Dr. Who and Stephen A. Smith vs. The Rock put it at 0.65.",
        "It hangs on the Dec. CPI print at 8:30 a.m. ET, says Gen. Caine of Acme Corp. Ltd.",
        "It closes on Jan. 5, e.g. Monday, at Mt. Fuji.",
        "Nothing like it has happened in the U.S.",
        'It said "never."',
        "The bear cited the Fed. [3]",
        "The answer is No.",
        "Why?",
        "牛方获胜。",
    ],
)
def test_a_sentence_ends_where_a_reader_would_end_it(first):
    assert first_sentences(f"{first} The rest goes.", 1) == first


@given(st.text("aB .!。\n", max_size=300), st.integers(2, 200))
def test_shortened_text_fits_and_adds_nothing(text, most):
    short = shortened(text, most)
    assert 0 < len(short) <= most or short == text == ""
    assert text.startswith(short.removesuffix("…"))
