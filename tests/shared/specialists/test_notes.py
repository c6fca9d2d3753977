"""Each specialist's note, and the handling of evidence, with no mesh."""

import time
from dataclasses import replace
from datetime import UTC, datetime, timedelta

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agents.calendar import agent as calendar
from agents.researcher import agent as researcher
from agents.researcher.sources import Sources
from shared.clock import now
from shared.config.settings import Settings
from shared.specialists.evidence import held_by, numbered, quotes_odds
from shared.specialists.findings import Item
from shared.specialists.job import Job
from tests.support.news import News
from tests.support.server import HANG_UP, Reply

ITEMS = st.builds(
    Item,
    title=st.sampled_from(["Rain", "RAIN!", "Sun", "Hail", "The odds shorten"]),
    source=st.just("wire"),
    side=st.sampled_from(["both", "bull", "bear"]),
    published_at=st.none() | st.datetimes(datetime(2020, 1, 1), datetime(2022, 1, 1)),  # noqa: DTZ001
)


def job_about(settings=None, is_replay=False, **brief):
    job = Job.example()
    changes = {"brief": job.brief.model_copy(update=brief), "is_replay": is_replay}
    request = job.request.model_copy(update=changes)
    return replace(job, request=request, settings=settings or job.settings)


@pytest.fixture
def news(monkeypatch):
    monkeypatch.setattr(Sources, "_gdelt_free_at", 0.0)
    with News() as news:
        news.settings = Settings(
            gdelt_api_url=f"{news.url}/gdelt",
            news_rss_url=f"{news.url}/rss",
            wikipedia_api_url=f"{news.url}/w/api.php",
            mesh_gdelt_timeout_s=4,
            mesh_contact="me@example.org",
        )
        yield news


@given(st.lists(ITEMS, max_size=12))
def test_a_replay_numbers_only_distinct_earlier_items_that_quote_no_odds(items):
    before = datetime(2021, 1, 1, tzinfo=UTC)
    shown = [item for item in numbered(items, before) if item.number]
    earlier = [item for item in items if item.published_at and item.published_at < before]
    topics = {item.title.lower().rstrip("!") for item in earlier} - {"the odds shorten"}
    assert sorted(item.title.lower().rstrip("!") for item in shown) == sorted(topics)
    assert [item.number for item in shown] == list(range(1, len(topics) + 1))


def test_a_debater_holds_the_common_items_its_own_and_those_it_heard_cited():
    sides = ["both", "bull", "bear", "bear"]
    evidence = numbered(
        [Item(title=f"t{n}", source="s", side=s) for n, s in enumerate(sides)], None
    )
    assert [item.number for item in held_by("bull", evidence, ["See [4, 9]."])] == [1, 2, 4]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Kalshi traders expect a cut", True),
        ("Futures markets are pricing in two cuts", True),
        ("Analysts see a 70% chance of a deal", True),
        ("Traders put Lisbon rain at 44 cents", True),
        ("Markets see 44% shot of rain", True),
        ("Lisbon rain is 5/4 with William Hill", True),
        ("Delphi market has Yes at 62%", True),
        ("Chances of a cut jump to 85 percent", True),
        ("Chiefs are -150 favorites", True),
        ("Yes shares trade at 62 cents", True),
        ("Met office: 70% chance of rain in Lisbon", False),
        ("Trump at odds with Powell", False),
        ("Apple raises pricing in China", False),
        ("Inflation fell to 3% in May", False),
    ],
)
def test_odds_are_recognised(text, expected):
    assert quotes_odds(text) is expected


@pytest.mark.parametrize(
    ("reply", "outcome"),
    [
        (lambda: Reply(b"Please limit requests"), "answered in a form that cannot be read"),
        (lambda: Reply([1]), "answered in a form that cannot be read"),
        (lambda: Reply(b"[" * 100_000), "answered in a form that cannot be read"),
        (lambda: Reply({}, 429), "answered HTTP 429"),
        (lambda: Reply({}, 302, {"location": "/story/1"}), "answered HTTP 302"),
        (lambda: Reply(b" " * 3_000_001), "sent too much"),
        (lambda: HANG_UP, "cannot be reached"),
        (lambda: time.sleep(5) or HANG_UP, "took over 4 s"),
    ],
)
async def test_a_broken_source_costs_only_itself(news, reply, outcome):
    news.broken = {"/gdelt": reply, "/w/api.php": reply}
    findings = await researcher.write_note(job_about(news.settings))
    assert findings.figures == {
        "GDELT": outcome,
        "Wikipedia": outcome,
        "News for the bull": "2 found",
        "News for the bear": "1 found",
    }
    assert {request.path for request in news.requests} == {"/gdelt", "/rss", "/w/api.php"}


@pytest.mark.parametrize(
    ("question", "terms", "subject"),
    [
        ("Will the UK rejoin the EU?", '"United Kingdom" "European Union" rejoin', "UK"),
        ("Who will win the 2028 US election?", '"United States" win 2028 election', "US"),
        ("Will the S&P 500 close above 7,000 in 2027?", '"S&P" 500 close above "7,000"', "S&P"),
        ("Will GPT-6 be released by June 30?", '"GPT-6" released', "GPT-6"),
        ("Will it rain in Lisbon on New Year's Day?", "Lisbon New Year rain", "Lisbon"),
    ],
)
async def test_a_search_keeps_the_questions_subject(news, question, terms, subject):
    await researcher.write_note(job_about(news.settings, question=question))
    asked = {name: value for request in news.requests for name, value in request.query.items()}
    assert (asked["query"], asked["srsearch"]) == (f"{terms} sourcelang:english", subject)


async def test_no_news_feed_is_read_unless_one_is_named(news):
    settings = Settings(**news.settings.model_dump(include={"gdelt_api_url", "wikipedia_api_url"}))
    assert settings.news_rss_url is None
    findings = await researcher.write_note(job_about(settings))
    assert findings.figures == {"GDELT": "2 found", "Wikipedia": "1 found"}


async def test_gdelt_may_be_slower_than_the_other_sources(news):
    news.broken = {"/gdelt": lambda: time.sleep(5.2) or Reply({})}
    settings = Settings(**news.settings.model_dump(include={"gdelt_api_url", "wikipedia_api_url"}))
    assert (await researcher.write_note(job_about(settings))).figures["GDELT"] == "0 found"


async def test_wikipedia_is_sent_a_contact_or_its_refusal_asks_for_one(news):
    await researcher.write_note(job_about(news.settings))
    assert all("(me@example.org)" in each.headers["user-agent"] for each in news.requests)
    news.broken = {"/w/api.php": lambda: Reply({}, 429)}
    nameless = job_about(news.settings.model_copy(update={"mesh_contact": None}))
    assert "MESH_CONTACT" in (await researcher.write_note(nameless)).figures["Wikipedia"]


async def test_a_feed_with_entities_is_not_expanded(news):
    bomb = b'<!DOCTYPE rss [<!ENTITY a "aaaa">]><rss><item><title>&a;</title></item></rss>'
    news.broken = {"/rss": lambda: Reply(bomb)}
    findings = await researcher.write_note(job_about(news.settings))
    assert findings.figures["News for the bull"] == "answered in a form that cannot be read"


async def test_a_replay_drops_later_items_even_if_the_source_sends_them(news):
    news.doubtful = [("Old doubt", 12), ("The result is in", 2), ("That very day", 10.5)]
    job = job_about(news.settings, is_replay=True, as_of=now() - timedelta(days=10))
    wikipedia, story = (await researcher.write_note(job)).evidence
    assert story.title == "Old doubt"
    assert wikipedia.text == "Lisbon is the capital of Portugal. It has about 110 wet days a year."


async def test_the_calendar_reads_the_zone_and_the_dates_in_the_rules():
    job = job_about(
        question="Will it pass by Jan 5?",
        rules="Counts from December 20, 2026 until 11:59 PM ET. Not February 30.",
        as_of=datetime(2027, 1, 1, 2, tzinfo=UTC),
        closes_at=datetime(2027, 1, 6, 4, 59, tzinfo=UTC),
    )
    assert (await calendar.write_note(job)).for_models == (
        "The rules keep time in America/New_York. "
        "It closes on Tuesday 05 January 2027 at 23:59 EST, in 5.1 days. "
        '"Jan 5" is Tuesday 05 January 2027, in 5 days. '
        '"December 20, 2026" is Sunday 20 December 2026, 11 days ago.'
    )
