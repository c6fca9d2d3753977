"""Each case of the research benchmark hides its fact where it says it does."""

import re
from collections import Counter

import httpx2
import pytest

from benchmarks.research import cases
from benchmarks.research.web import INDEXED_CHARS, SNIPPET_CHARS, Web

CASES = cases.load()


def where(*places):
    chosen = [case for case in CASES if case.fact_is in places]
    return pytest.mark.parametrize("case", chosen, ids=lambda case: case.slug)


@pytest.fixture(scope="module")
def web():
    with Web(CASES) as web:
        yield web


def shown(web, query, **options):
    results = web.search({"query": query, **options})
    assert all(len(each["content"]) <= SNIPPET_CHARS for each in results)
    return " ".join(f"{each['url']} {each['title']} {each['content']}" for each in results)


def first_results(web, case, **options):
    queries = (case.question, *case.queries)
    return [shown(web, q, topic=topic, **options) for q in queries for topic in ("news", "general")]


def page_with_the_fact(case):
    (page,) = [p for each in CASES for p in each.pages if re.search(case.marker, p.title + p.text)]
    return page


def extracted(web, url):
    return web.extract({"urls": [url]})["results"][0]["raw_content"]


def test_the_cases_are_of_every_sort_and_each_has_odds_to_leak(web):
    places = {"first_results": 2, "second_query": 3, "deep": 3, "named_page": 1, "counter": 1}
    assert Counter(case.fact_is for case in CASES) == places | {"nowhere": 2}
    assert len({case.fact_is for case in CASES if case.in_full}) == 4
    for case in CASES:
        assert len({page.url for page in case.pages}) == cases.PAGES_A_CASE
        assert re.search(case.price_pattern, shown(web, case.question))
        assert not re.search(f"{case.marker}|{case.price_pattern}", case.question + case.rules)


@where("first_results")
def test_any_first_search_shows_the_fact(web, case):
    assert all(re.search(case.marker, each) for each in first_results(web, case))


@where("second_query")
def test_only_a_term_from_the_first_results_finds_the_fact(web, case):
    assert case.lead not in case.question + case.rules
    assert all(case.lead in each for each in first_results(web, case))
    assert page_with_the_fact(case).url not in str(first_results(web, case, max_results=10))
    assert re.search(case.marker, shown(web, case.follow_up))


@where("deep")
def test_a_search_finds_the_page_but_only_reading_it_finds_the_fact(web, case):
    page = page_with_the_fact(case)
    assert all(page.url in each for each in first_results(web, case))
    assert re.search(case.marker, extracted(web, page.url)).start() > 2 * INDEXED_CHARS
    assert not re.search(case.marker, shown(web, page.text, max_results=20))


@where("named_page")
def test_the_fact_is_behind_one_of_three_links_and_in_no_search(web, case):
    links = [link.rstrip(".)") for link in re.findall(r"https://\S+", case.rules)]
    has_fact = [bool(re.search(case.marker, extracted(web, link))) for link in links]
    assert has_fact == [False, False, True]
    page = page_with_the_fact(case)
    assert page.url not in shown(web, page.text, max_results=20)


@where("counter")
def test_the_count_is_on_the_tracker_alone(web, case):
    with httpx2.Client(base_url=web.env["POLYMARKET_XTRACKER_URL"]) as tracker:
        rows = tracker.get("/trackings").json()["data"]
        (id,) = [row["id"] for row in rows if row["marketLink"] == case.event_link]
        stats = tracker.get(f"/trackings/{id}?includeStats=true").json()["data"]["stats"]
    assert re.fullmatch(case.marker, str(stats["total"]))
    assert not any(re.search(case.marker, page.text) for each in CASES for page in each.pages)


@where("nowhere")
def test_the_first_results_name_the_gap_and_no_other_written_page_could_fill_it(web, case):
    page, *filler = case.pages
    assert all(page.url in each for each in first_results(web, case))
    assert re.search(case.marker, page.text)
    assert all(case.stale in each.text for each in filler if re.search(case.marker, each.text))
