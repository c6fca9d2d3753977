"""Showing a duel as it unfolds."""

import time

from rich.console import Console
from rich.text import Text

from scripts.views.duel import awaited, evidence_view, heading, note_view, turn_view, verdict_card
from scripts.views.research import search_view
from scripts.views.terminal import err, say
from shared.config.home import Home
from shared.services.duels.control import follow
from shared.services.duels.report import DuelReport
from shared.specialists.notes import TRADER, NoteStage
from shared.store.database import Database

_SEE_A_DEBATE = "To read a debate that a model wrote, run `mesh duels show example`."


class Narrator:
    """Prints each part of a duel once, however often it is shown the same report."""

    def __init__(self, console: Console) -> None:
        self._console = console
        # One console must own the spinner and all else on a terminal, or they overwrite each other.
        self.notices = console if console.is_terminal else err
        self._has_begun = False
        self._rounds: set[int] = set()
        self._stages: set[NoteStage] = set()
        self._searches: set[tuple[str, str]] = set()
        self._evidence_told = 0
        self._waiting: str | None = None

    def tell(self, report: DuelReport) -> None:
        if not self._has_begun:
            self._has_begun = True
            for line, style in heading(report):
                say(line, style, self._console)
        self._tell_notes(report, "before_debate")
        for turn in report.turns:
            if turn.round not in self._rounds:
                self._rounds.add(turn.round)
                self._console.print(turn_view(turn, report.framing, is_baseline=report.baseline))
            if len(self._rounds) >= 2:
                self._tell_notes(report, "after_openings")
        if len(report.turns) == report.planned_turns:
            self._tell_notes(report, "before_verdict")
        if report.waiting and report.waiting != self._waiting:
            say(f"Waiting. {report.waiting}", "yellow", self.notices)
        self._waiting = report.waiting
        self._tell_verdict(report)

    def _tell_verdict(self, report: DuelReport) -> None:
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

    def _tell_notes(self, report: DuelReport, stage: NoteStage) -> None:
        """Searches as they end. Notes come together, since evidence is numbered once all are in."""
        notes = [note for note in report.notes if note.fires == stage]
        for note in notes:
            for search in note.searches:
                if search.status != "due" and (note.key, search.id) not in self._searches:
                    self._searches.add((note.key, search.id))
                    self._console.print(search_view(search))
        if stage not in self._stages and all(note.status != "due" for note in notes):
            self._stages.add(stage)
            for note in (each for each in notes if each.specialist != TRADER):
                self._console.print(note_view(note))
            if untold := report.evidence[self._evidence_told :]:
                self._evidence_told = len(report.evidence)
                self._console.print(evidence_view(untold))


async def narrate(home: Home, database: Database, duel_id: str, console: Console) -> None:
    narrator, began = Narrator(console), time.monotonic()
    with narrator.notices.status("") as spinner:

        def tell(report: DuelReport) -> None:
            narrator.tell(report)
            if report.status == "running":
                spinner.update(Text(f"{awaited(report)} ({time.monotonic() - began:.0f} s)", "dim"))

        await follow(home, database, duel_id, tell)
