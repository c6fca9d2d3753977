"""A forecaster's summary on the terminal."""

from collections.abc import Iterable

from mesh.text import one_line
from scripts.views.terminal import say, say_indented
from shared.record.summary import Finding, ForecasterSummary

_STYLES = {"good": "bold green", "bad": "bold red", "plain": "bold"}


def show_summary(summary: ForecasterSummary) -> None:
    say(one_line(f"{summary.name}: {summary.word}"), _STYLES[summary.tone])
    say_indented(summary.sentence, indent=0)
    if summary.caveat:
        say_indented(summary.caveat, "yellow", 0)
    show_findings(summary.findings)


def show_findings(findings: Iterable[Finding]) -> None:
    say("")
    for each in findings:
        say(f"{each.question:<36}{each.figure}", _STYLES[each.tone])
        say_indented(each.sentence, "dim")
