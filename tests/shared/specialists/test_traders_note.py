import pytest
from hypothesis import given
from hypothesis import strategies as st

from shared.specialists.notes import Notes
from shared.specialists.traders_note import MAX_NOTE_CHARS, traders_note


def evidence(text):
    return [(item.number, item.text) for item in Notes([traders_note(text)], None).evidence]


def test_each_paragraph_is_an_item_however_its_lines_end():
    expected = [(1, "One. Still one."), (2, "Two.")]
    assert (
        evidence("One.\nStill one.\n\nTwo.")
        == evidence("One.\r\nStill one.\r\n \r\nTwo.\r\n")
        == expected
    )


@pytest.mark.parametrize(
    "sentence",
    [
        "Polymarket is too low.",
        "I give it a 70% chance.",
        "It is trading at 62¢.",
        "The price is 0.62.",
        "The line is Notre Dame -24.5.",
        "They see a 7-in-10 likelihood.",
    ],
)
def test_odds_are_taken_out_of_their_paragraph(sentence):
    assert evidence(f"The striker is injured. {sentence} He limped.") == [
        (1, "The striker is injured. He limped."),
        (None, sentence),
    ]


@pytest.mark.parametrize(
    "sentence", ["The price of oil rose 5%.", "Bitcoin is trading at $66,000."]
)
def test_other_prices_are_evidence(sentence):
    assert evidence(sentence) == [(1, sentence)]


@given(st.lists(st.tuples(st.integers(1, 400), st.booleans()), min_size=1, max_size=40))
def test_no_word_of_a_long_note_is_lost(shapes):
    words = iter(range(10**6))
    paragraphs = [
        " ".join(f"w{next(words)}" for _ in range(size)) + ". Kalshi agrees." * has_odds
        for size, has_odds in shapes
    ]
    text = "\n\n".join(paragraphs)[:MAX_NOTE_CHARS]
    assert set(text.split()) == {word for _, part in evidence(text) for word in part.split()}
