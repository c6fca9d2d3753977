import re
from datetime import date, datetime, timedelta

import pytest

from shared.config.settings import Settings
from shared.duel.deliberation import Deliberation
from shared.markets.offline import example_market
from shared.services.duels.example_duel import example_report
from shared.services.duels.verdict_brief import VerdictBrief
from shared.specialists.notes import Notes


def on(day, monkeypatch):
    at = datetime.fromisoformat(day)
    monkeypatch.setattr("shared.clock.now_ms", lambda: at.timestamp() * 1000)
    return at


@pytest.fixture
def example(monkeypatch):
    on("2026-09-01T12:00Z", monkeypatch)
    return example_report(Settings())


def brief_of(duel, reached):
    notes = Notes(duel.notes, None)
    return VerdictBrief.of(duel.advice, reached, notes, duel.market, duel.framing, duel.ended_at)


def test_facts_are_dated_and_the_price_is_that_of_the_answers_side(example):
    brief = example.brief
    assert brief.facts[0].citations[0].in_words == "[2] Made-up gazette, 2026-06-12"
    assert brief.price.in_words == (
        "No 59.0%; it was 72.0% on 2026-08-02, 68.0% on 2026-08-25, 56.0% on 2026-08-31"
    )
    assert brief.next_date == date(2026, 9, 17)


def test_an_invented_source_and_a_date_that_is_past_or_unreadable_are_not_shown(example):
    for day in ("2026-01-01", "next Tuesday"):
        said = {"key_facts": ["It passed [42]."], "next_date": day}
        brief = brief_of(
            example, Deliberation(blind=example.deliberation.blind.model_copy(update=said))
        )
        assert [(each.text, each.citations) for each in brief.facts] == [("It passed.", [])]
        assert (brief.next_date, brief.next_event) == (date(2026, 12, 31), "It closes")


def test_a_duel_from_the_first_release_shows_its_price_and_close(example):
    brief = brief_of(example, Deliberation())
    assert (brief.decided_by, brief.facts, brief.price.in_words) == ("", [], "No 59.0%")


@pytest.mark.parametrize(
    "day", ["2026-12-31T23:59Z", "2027-01-01T00:00Z", "2028-02-29T09:00Z", "2031-07-15T18:00Z"]
)
def test_the_examples_dates_agree_on_any_day(day, monkeypatch):
    today = on(day, monkeypatch)
    duel, market = example_report(Settings()), example_market()
    closes, vote = duel.market.closes_at, duel.brief.next_date

    def is_named(at, text):
        return re.search(rf"\b{at.day} {at:%B}", text)

    assert (closes.date() - today.date()).days == 121
    assert "121 days" in duel.brief.decided_by
    assert is_named(closes, duel.market.question)
    assert is_named(closes, duel.market.rules)
    assert today.date() < vote < closes.date()
    assert is_named(vote, duel.evidence[3].title)
    assert all(today - timedelta(90) < item.published_at < today for item in duel.evidence)
    assert all(is_named(fact.citations[0].published_at, fact.text) for fact in duel.brief.facts)
    assert [(today - past.at).days for past in duel.brief.price.earlier] == [30, 7, 1]
    assert market.closes_at > today
    assert is_named(market.closes_at, market.question)
