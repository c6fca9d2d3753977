import json
from contextlib import suppress
from datetime import UTC, datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mesh.errors import MeshError
from shared.markets.dates import read_deadline
from shared.markets.file import file_market
from shared.markets.offline import example_market

CLEAN = {"question": "Rain?", "rules": "1 mm.", "price": 0.35, "closes_at": "2099-03-04"}


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    folder = tmp_path_factory.mktemp("markets")

    def read(content, name="market.json"):
        text = content if isinstance(content, str) else json.dumps(content)
        (folder / name).write_bytes(text.encode())
        return file_market(folder / name)

    return read


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("m.json", "\ufeff" + json.dumps(CLEAN, indent=1).replace("\n", "\r\n")),
        ("m.JSON", {key.upper(): value for key, value in CLEAN.items()}),
        ("m.json", CLEAN | {"price": "35 %", "closes_at": "4 March 2099", "note": "mine"}),
        ("m.json", CLEAN | {"price": "0,35", "closes_at": "2099/03/04"}),
        ("m.json", CLEAN | {"price": None, "outcomes": {"Yes": 0.35, "No": 0.65}}),
        ("m.json", CLEAN | {"price": "", "outcomes": [{"Name": "Yes", "price": 0.35}, "No"]}),
        (
            "m.json",
            {
                "prompt": "Rain?\n1 mm.",
                "outcomes": ["Yes", "No"],
                "implied_probabilities": [0.35, 0.65],
                "close_date": "2099-03-05T01:59:59+02:00",
            },
        ),
        (
            "m.toml",
            'question = "Rain?"\r\nrules = "1 mm."\r\nprice = 0.35\r\nend-date = 2099-03-04',
        ),
    ],
)
def test_the_same_market_however_it_was_saved(read, name, content):
    market = read(content, name)
    assert (market.question, market.rules, market.is_binary) == ("Rain?", "1 mm.", True)
    assert [each.price for each in market.outcomes] == [Decimal("0.35"), Decimal("0.65")]
    assert market.closes_at == datetime(2099, 3, 4, 23, 59, 59, tzinfo=UTC)


def test_what_markets_show_prints_is_a_market_file(read):
    shown = example_market()
    assert read(shown.model_dump_json()).outcomes == shown.outcomes


def test_no_price_is_unknown_and_a_past_date_is_closed(read):
    market = read({"question": "Rain?", "closes_at": "2020-01-01"})
    assert ([each.price for each in market.outcomes], market.status) == ([None, None], "closed")


@pytest.mark.parametrize(
    ("start", "reason"), [("2099-03-04", None), ("2020-01-01 20:00", "its event is in play")]
)
def test_a_game_is_tradable_until_it_begins(read, start, reason):
    assert read(CLEAN | {"starts_at": start}).untradable_reason == reason


def test_two_long_shots_are_not_a_binary_market(read):
    assert not read({"question": "Who?", "outcomes": {"Ann": 0.1, "Bob": 0.2}}).is_binary


@pytest.mark.parametrize(
    ("content", "complaint"),
    [
        ("", "not valid JSON"),
        ("[]", "one JSON object"),
        ("[" * 100_000, "nested too deeply"),
        (" " * 1_000_001, "larger than the limit"),
        ('{"question": "a", "question": "b"}', "given twice"),
        ({"rules": "x"}, "no question"),
        (CLEAN | {"price": 35}, "write 35 cents as 0.35"),
        (CLEAN | {"price": float("nan")}, "not from 0 to 1"),
        (CLEAN | {"price": True}, "not from 0 to 1"),
        (CLEAN | {"prices": [0.3, 0.7]}, "in one place"),
        (CLEAN | {"closes_at": "03/04/2099"}, "more than one day"),
        (CLEAN | {"closes_at": "March 2099"}, "more than one day"),
        (CLEAN | {"closes_at": "2099-03-04 17:00 XST"}, "as an offset"),
        (CLEAN | {"closes_at": "soon"}, "not a date"),
        ({"question": "Q", "pirce": 0.3}, "did you mean price"),
        ({"question": "Q", "outcomes": ["A"]}, "at least 2"),
        ({"question": "Q", "outcomes": ["A", "a"]}, "listed twice"),
        ({"question": "Q", "outcomes": ["A", "B", "C"], "prices": [0.5]}, "3 outcomes but 1"),
        ({"question": "Q", "outcomes": {"A": 0.9, "B": 0.9}}, "add up to 1.8"),
        ({"question": "Q", "outcomes": {"A": 0.5, "B": 0.4}, "exclusive": False}, "together"),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_bad_file_is_refused_with_the_cause(read, content, complaint):
    with pytest.raises(MeshError, match=complaint):
        read(content)


@pytest.mark.parametrize(
    "written", ["13/04/2099 10:00", "4/13/2099 10:00", "13 Apr 2099 12:00 UTC+2", "2099-04-13T10Z"]
)
def test_a_date_with_one_meaning_is_read(written):
    assert read_deadline(written) == datetime(2099, 4, 13, 10, tzinfo=UTC)


FIELDS = ["outcomes", "price", "prices", "closes_at", "fee_rate", "status", "exhaustive", "id"]
VALUES = st.recursive(
    st.none() | st.booleans() | st.floats() | st.integers() | st.text(max_size=12),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=5), inner),
    max_leaves=5,
)


@given(st.dictionaries(st.sampled_from(FIELDS), VALUES, max_size=3))
def test_any_file_gives_a_sound_market_or_a_sentence(read, fields):
    with suppress(MeshError):
        market = read({"question": "Q?"} | fields)
        assert all(each.price is None or 0 <= each.price <= 1 for each in market.outcomes)
