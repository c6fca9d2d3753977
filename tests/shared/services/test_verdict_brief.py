from datetime import date

from shared.config.settings import Settings
from shared.duel.deliberation import Deliberation
from shared.services.duels.example_duel import example_report
from shared.services.duels.verdict_brief import VerdictBrief
from shared.specialists.notes import Notes

EXAMPLE = example_report(Settings())


def brief_of(reached):
    duel = EXAMPLE
    notes = Notes(duel.notes, None)
    return VerdictBrief.of(duel.advice, reached, notes, duel.market, duel.framing, duel.ended_at)


def test_facts_are_dated_and_the_price_is_that_of_the_answers_side():
    brief = EXAMPLE.brief
    assert brief.facts[0].citations[0].in_words == "[2] Made-up gazette, 2026-06-12"
    assert brief.price.in_words == (
        "No 59.0%; it was 72.0% on 2026-08-02, 68.0% on 2026-08-25, 56.0% on 2026-08-31"
    )
    assert brief.next_date == date(2026, 9, 17)


def test_an_invented_source_and_a_date_that_is_past_or_unreadable_are_not_shown():
    for day in ("2026-01-01", "next Tuesday"):
        said = {"key_facts": ["It passed [42]."], "next_date": day}
        brief = brief_of(Deliberation(blind=EXAMPLE.deliberation.blind.model_copy(update=said)))
        assert [(each.text, each.citations) for each in brief.facts] == [("It passed.", [])]
        assert (brief.next_date, brief.next_event) == (date(2026, 12, 31), "It closes")


def test_a_duel_from_the_first_release_shows_its_price_and_close():
    brief = brief_of(Deliberation())
    assert (brief.decided_by, brief.facts, brief.price.in_words) == ("", [], "No 59.0%")
