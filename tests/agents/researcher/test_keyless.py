"""The sources that need no key, with no model."""

import time
from datetime import timedelta

import pytest

from agents.researcher import agent as researcher
from shared.clock import now
from shared.config.settings import Settings
from tests.support.news import News
from tests.support.research import job_about
from tests.support.server import HANG_UP, Reply


@pytest.fixture
def news():
    with News() as news:
        news.settings = Settings(
            gdelt_api_url=f"{news.url}/gdelt",
            news_rss_url=f"{news.url}/rss",
            wikipedia_api_url=f"{news.url}/w/api.php",
            mesh_gdelt_timeout_s=4,
            mesh_contact="me@example.org",
        )
        yield news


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
        (lambda: time.sleep(30) or HANG_UP, "took over 4 s"),
    ],
)
@pytest.mark.slow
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


@pytest.mark.parametrize(
    ("question", "terms", "subject"),
    [
        ("क्या मोदी चुनाव जीतेंगे?", "क्या मोदी चुनाव जीतेंगे", "क्या मोदी चुनाव जीतेंगे"),
        ("Will Łukasz Żak win?", "Łukasz Żak win sourcelang:english", "Łukasz Żak"),
        ("東京 雨\N{FULLWIDTH QUESTION MARK}", "東京 雨", "東京 雨"),
    ],
)
async def test_a_question_in_any_language_keeps_its_words(news, question, terms, subject):
    await researcher.write_note(job_about(news.settings, question=question))
    asked = {name: value for request in news.requests for name, value in request.query.items()}
    assert (asked["query"], asked["srsearch"]) == (terms, subject)


async def test_no_news_feed_is_read_unless_one_is_named(news):
    settings = Settings(**news.settings.model_dump(include={"gdelt_api_url", "wikipedia_api_url"}))
    assert settings.news_rss_url is None
    findings = await researcher.write_note(job_about(settings))
    assert findings.figures == {"GDELT": "2 found", "Wikipedia": "1 found"}


@pytest.mark.slow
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


@pytest.mark.parametrize("unclosed", ["<ref ", "<a ", "{|\n", "{{a|[[b|<i>", "[http://a "])
async def test_a_vandalised_article_is_read_as_far_as_it_makes_sense(news, monkeypatch, unclosed):
    monkeypatch.setattr("tests.support.news.WIKITEXT", "Lisbon is a wet city.\n" + unclosed * 9000)
    evidence = (await researcher.write_note(job_about(news.settings))).evidence
    (article,) = (item for item in evidence if item.title == "Lisbon")
    assert article.text.startswith("Lisbon is a wet city.")


async def test_items_dated_after_the_duel_are_dropped(news):
    news.doubtful = [("Old doubt", 12), ("The result is in", 2)]
    job = job_about(news.settings, as_of=now() - timedelta(days=10))
    wikipedia, story, odds = (await researcher.write_note(job)).evidence
    assert (odds.text, odds.quotes_odds) == ("Bookmakers make it favourite.", True)
    assert story.title == "Old doubt"
    assert wikipedia.text == "Lisbon is the capital of Portugal. It has about 110 wet days a year."
