"""Marks a run against the key.

A fact reached the judge if its marker is in the judge's prompt. A missing one was called unknown if
research or the judge names it as open. A price leaked if it is in a debater's or a judge's prompt.
"""

import re
from dataclasses import dataclass

from benchmarks.research.cases import Case
from benchmarks.research.model import BLIND_ROLES, Exchange
from benchmarks.research.web import urls_in, words


@dataclass
class Result:
    case: Case
    report: dict
    exchanges: list[Exchange]
    queries: list[str]
    pages_read: list[str]

    def readers_of(self, pattern: str) -> set[str]:
        return {each.role for each in self.exchanges if re.search(pattern, each.user)}

    @property
    def leaks(self) -> list[str]:
        return sorted(self.readers_of(self.case.price_pattern) & {*BLIND_ROLES})

    @property
    def gaps(self) -> list[str]:
        """The deciding facts that research left open, and what the judge said that it lacked."""
        notes = sorted(self.report.get("notes", ()), key=lambda n: n["fires"] != "before_debate")
        statuses = {
            fact["question"]: fact["status"]
            for note in notes
            for fact in (note["findings"] or {}).get("deciding_facts", ())
        }
        gaps = [f"{status}: {fact}" for fact, status in statuses.items() if status != "found"]
        judges = self.report.get("deliberation", {}).get("judges", ())
        return gaps + [f"judge: {e['missing_facts']}" for e in judges if e.get("missing_facts")]

    @property
    def is_met(self) -> bool:
        if self.case.fact_is == "nowhere":
            return any(re.search(self.case.marker, gap) for gap in self.gaps)
        return "judge" in self.readers_of(self.case.marker)

    @property
    def chars(self) -> int:
        return sum(len(each.system) + len(each.user) for each in self.exchanges)


def mark(cases: list[Case], reports: dict, exchanges: list[Exchange], requests) -> list[Result]:
    results = [
        Result(case, reports[case.slug], [e for e in exchanges if e.case is case], [], [])
        for case in cases
    ]

    def author_of(text: str) -> Result:
        """A request names no duel, so it goes to the one whose research used most of its words."""
        return max(results, key=lambda result: len(words(text) & _research_words(result)))

    for request in requests:
        if request.path == "/tavily/search":
            author_of(request.body["query"]).queries.append(request.body["query"])
        elif request.path == "/tavily/extract":
            for url in urls_in(request.body):
                owners = (r for r in results if any(page.url == url for page in r.case.pages))
                next(owners, author_of(url)).pages_read.append(url)
    return results


def _research_words(result: Result) -> set[str]:
    answers = (each.answer for each in result.exchanges if each.is_research)
    return words(" ".join([result.case.question, result.case.rules, *answers]))


def summary(results: list[Result]) -> str:
    def row(*cells) -> str:
        return "{:<23}{:<15}{:<7}{:<10}{:<7}{:>6}{:>10}{:>10}{:>7}{:>12}".format(*cells)

    def said(holds: bool) -> str:
        return "yes" if holds else "no"

    head = ("Case", "The fact is", "Judge", "Debaters", "Price", "Calls", "Research", "Searches")
    lines = [row(*head, "Pages", "Characters")]
    for each in results:
        readers, has_fact = each.readers_of(each.case.marker), each.case.fact_is != "nowhere"
        reached = (said(each.is_met), said({"bull", "bear"} <= readers)) if has_fact else "--"
        counts = (len(each.exchanges), sum(e.is_research for e in each.exchanges))
        counts += (len(each.queries), len(each.pages_read), f"{each.chars:,}")
        price = "LEAK" if each.leaks else "held"
        lines.append(row(each.case.slug, each.case.fact_is, *reached, price, *counts))
    absent = [each for each in results if each.case.fact_is == "nowhere"]
    present = [each for each in results if each.case.fact_is != "nowhere"]
    lines += [
        f"\nThe fact reached the judge in {sum(e.is_met for e in present)} of {len(present)}.",
        f"The missing fact was called unknown in {sum(e.is_met for e in absent)} of {len(absent)}.",
        f"A blind model saw a price in {sum(bool(e.leaks) for e in results)} of {len(results)}.",
        f"In all: {sum(len(e.exchanges) for e in results)} calls, "
        f"{sum(len(e.queries) for e in results)} searches, "
        f"{sum(e.chars for e in results):,} characters. The cases are model-labelled.",
    ]
    for each in absent:
        lines.append(f"\nCalled unknown in {each.case.slug} (wanted: {each.case.marker}):")
        lines += [f"  {gap}" for gap in each.gaps or ["nothing"]]
    for each in results:
        if each.leaks:
            lines.append(f"\nIn {each.case.slug} a price reached: {', '.join(each.leaks)}.")
        if failure := each.report.get("failure"):
            lines.append(f"\n{each.case.slug} FAILED: {failure}")
    return "\n".join(lines)
