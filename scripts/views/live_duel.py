"""Showing a duel as it unfolds."""

import time
from collections.abc import Sequence
from itertools import groupby

from rich.console import Console
from rich.text import Text

from scripts.views.duel import evidence_view, heading, note_view, turn_view, verdict_card
from scripts.views.research import search_view
from scripts.views.terminal import err, say
from shared.config.home import Home
from shared.services.duels.control import follow
from shared.services.duels.report import DuelReport
from shared.specialists.notes import TRADER, NoteRecord
from shared.store.database import Database

_SEE_A_DEBATE = "To read a debate that a model wrote, run `mesh duels show example`."


class LiveDuel:
    """Prints each part of a duel once, however often it is shown the same report."""

    def __init__(self, console: Console) -> None:
        self._console = console
        # One console must own the spinner and all else on a terminal, or they overwrite each other.
        self.notices = console if console.is_terminal else err
        self._has_begun = False
        self._rounds: set[int] = set()
        self._notes: set[str] = set()
        self._no_research: str | None = None
        self._searches: set[tuple[str, str, int]] = set()
        self._evidence_printed = 0
        self._waiting: str | None = None

    def tell(self, report: DuelReport) -> None:
        if not self._has_begun:
            self._has_begun = True
            for line, style in heading(report):
                say(line, style, self._console)
        if report.no_research and report.no_research != self._no_research:
            say(report.no_research, "yellow", self._console)
        self._no_research = report.no_research
        self._print_steps(report)
        if report.waiting and report.waiting != self._waiting:
            say(f"Waiting. {report.waiting}", "yellow", self.notices)
        self._waiting = report.waiting
        self._print_verdict(report)

    def _print_verdict(self, report: DuelReport) -> None:
        if report.verdict and report.assessment:
            self._console.print()
            self._console.print(verdict_card(report, report.verdict, report.assessment))
            if report.market.url:
                # Below the card, whose border would break a long link in two.
                self._console.print(Text(f"Market: {report.market.url}", "dim"), soft_wrap=True)
            if report.notice:
                say(report.notice, "yellow", self._console)
            if report.baseline and report.market.venue == "example":
                say(_SEE_A_DEBATE, "yellow", self._console)

    def _print_steps(self, report: DuelReport) -> None:
        """Print turns and searches as they end, and a stage's notes once it has ended.

        Evidence is numbered only then.
        """
        notes = [note for note in report.notes if note.is_given]
        for _, steps in groupby(report.steps, lambda step: step.stage):
            stage = list(steps)
            names, rounds = {s.name for s in stage}, {n for s in stage for n in s.rounds}
            own = [note for note in report.notes if note.step in names]
            if notes and not own:
                self._print_notes(report, notes)
            self._print_searches(own)
            for turn in report.turns:
                if turn.round in rounds - self._rounds:
                    self._rounds.add(turn.round)
                    view = turn_view(turn, report.framing, is_baseline=report.baseline)
                    self._console.print(view)
            if any(step.status in ("due", "not_reached") for step in stage):
                return
            if own:
                self._print_notes(report, own + notes)
            notes = []

    def _print_searches(self, notes: Sequence[NoteRecord]) -> None:
        for note in notes:
            for search in note.searches:
                key = (note.step, search.id, search.attempt)
                if search.status != "due" and key not in self._searches:
                    self._searches.add(key)
                    self._console.print(search_view(search))

    def _print_notes(self, report: DuelReport, notes: Sequence[NoteRecord]) -> None:
        if not (unprinted := [note for note in notes if note.step not in self._notes]):
            return
        self._notes |= {note.step for note in unprinted}
        for note in (each for each in unprinted if each.specialist != TRADER):
            self._console.print(note_view(note))
        if evidence := report.evidence[self._evidence_printed :]:
            self._evidence_printed = len(report.evidence)
            self._console.print(evidence_view(evidence))


def waiting_line(report: DuelReport) -> str:
    """Return the steps that are due and whom they wait for, as one line."""
    due = [step for step in report.steps if step.status == "due"]
    roles = " and the ".join(role for step in due for role in step.waiting_for)
    labels = ", ".join(step.label for step in due)
    return f"{labels}: waiting for the {roles}" if due else "Recording the verdict"


async def show_live_duel(home: Home, database: Database, duel_id: str, console: Console) -> None:
    view, began = LiveDuel(console), time.monotonic()
    with view.notices.status("") as spinner:

        def tell(report: DuelReport) -> None:
            view.tell(report)
            if report.status == "running":
                line = f"{waiting_line(report)} ({time.monotonic() - began:.0f} s)"
                spinner.update(Text(line, "dim"))

        await follow(home, database, duel_id, tell)
