"""Prints a duel: as it unfolds, or all at once with its answer first."""

import time

from rich.console import Console
from rich.text import Text

from mesh.text import printable
from scripts.views.duel import heading, own_notes, ruling_view, sides, sources, turn_view
from scripts.views.terminal import err, say
from scripts.views.verdict import verdict_card
from shared.config.home import Home
from shared.llm.providers import HOW_TO_CONNECT
from shared.services.duels.control import follow, how_to_resume
from shared.services.duels.report import DuelReport
from shared.store.database import Database

_SEE_A_DEBATE = "To read a debate that a model wrote, run `mesh duels show example`."


def show_duel(report: DuelReport, console: Console) -> None:
    """Print a duel's answer and brief, or why it has none, and then its debate."""
    _print_heading(report, console)
    if report.verdict:
        _print_card(report, console)
    elif report.status == "running":
        _warn(f"No verdict yet. Under way: {under_way(report)}.", console)
    else:
        ending = "failed" if report.status == "failed" else "was stopped"
        _warn(f"No verdict: this duel {ending}. {report.error or ''}", console)
        say(how_to_resume(report), "dim", console)
    if report.no_research and not report.verdict:
        _warn(report.no_research, console)
    if report.turns:
        console.print()
        console.print(sides(report))
    for turn in report.turns:
        console.print(turn_view(turn, report))
    _print_ruling(report, console)
    _print_notice(report, console)


class LiveDuel:
    """Prints each part of a duel once, however often it is shown the same report."""

    def __init__(self, console: Console) -> None:
        self._console = console
        # One console must own the spinner and all else on a terminal, or they overwrite each other.
        self.notices = console if console.is_terminal else err
        self._has_begun = False
        self._rounds: set[int] = set()
        self._no_research: str | None = None
        self._delay: str | None = None

    def tell(self, report: DuelReport) -> None:
        console = self._console
        if not self._has_begun:
            self._has_begun = True
            _print_heading(report, console)
            console.print(sides(report))
        if report.no_research and report.no_research != self._no_research:
            _warn(report.no_research, console)
        self._no_research = report.no_research
        # Turns are printed before there is an answer, so none is restated for its outcome.
        debating = report.model_copy(update={"advice": None})
        for turn in report.turns:
            if turn.round not in self._rounds:
                self._rounds.add(turn.round)
                console.print(turn_view(turn, debating))
        if report.waiting and report.waiting != self._delay:
            _warn(f"Delayed. {report.waiting}", self.notices)
        self._delay = report.waiting
        if report.verdict:
            _print_ruling(report, console)
            _print_card(report, console)
            _print_notice(report, console)


def _print_heading(report: DuelReport, console: Console) -> None:
    console.print(heading(report))
    if report.framing.is_head_to_head:
        console.print(Text(printable(report.framing.describe()), "dim"))


def _print_card(report: DuelReport, console: Console) -> None:
    if report.advice and report.assessment:
        console.print()
        console.print(verdict_card(report, report.advice, report.assessment))
    if report.market.url:
        say(report.market.url, "dim", console)


def _print_ruling(report: DuelReport, console: Console) -> None:
    for note in own_notes(report):
        console.print(note)
    if report.verdict:
        console.print(ruling_view(report, report.verdict))
    for line in sources(report):
        console.print(line)


def _print_notice(report: DuelReport, console: Console) -> None:
    if notice := HOW_TO_CONNECT if report.baseline else report.notice:
        _warn(notice, console)
    if report.baseline and report.market.venue == "example":
        _warn(_SEE_A_DEBATE, console)


def _warn(words: str, console: Console) -> None:
    console.print(Text(printable(words), "yellow"))


def under_way(report: DuelReport) -> str:
    """Return the steps that are being worked on, as one line."""
    due = ", ".join(step.label for step in report.steps if step.status == "due")
    return due or "Recording the verdict"


async def show_live_duel(home: Home, database: Database, duel_id: str, console: Console) -> None:
    view, began = LiveDuel(console), time.monotonic()
    with view.notices.status("") as spinner:

        def tell(report: DuelReport) -> None:
            view.tell(report)
            if report.status == "running":
                line = f"{under_way(report)} ({time.monotonic() - began:.0f} s)"
                spinner.update(Text(line, "dim"))

        await follow(home, database, duel_id, tell)
