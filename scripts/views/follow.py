"""Showing a duel as it unfolds."""

import asyncio
import time

from rich.console import Console
from rich.text import Text

from mesh.errors import MeshError
from scripts.views.duel import awaited, evidence_view, heading, note_view, turn_view, verdict_card
from scripts.views.terminal import err, say
from shared.config.home import Home
from shared.names import MODERATOR
from shared.services.duels.report import DuelReport, report_on
from shared.specialists.findings import Stage
from shared.store.database import Database

_POLL_S = 0.05
_UNMODERATED_S = 15.0


class Narrator:
    """Prints each part of a duel once, however often it is shown the same report."""

    def __init__(self, console: Console) -> None:
        self._console = console
        # One console must own the spinner and all else on a terminal, or they overwrite each other.
        self.notices = console if console.is_terminal else err
        self._has_begun = False
        self._rounds: set[int] = set()
        self._stages: set[Stage] = set()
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
                self._console.print(turn_view(turn, report.framing))
        if len(report.turns) == report.planned_turns:
            self._tell_notes(report, "before_verdict")
        if report.waiting and report.waiting != self._waiting:
            say(f"Waiting. {report.waiting}", "yellow", self.notices)
        self._waiting = report.waiting
        if report.verdict and report.assessment:
            self._console.print()
            self._console.print(verdict_card(report, report.verdict, report.assessment))
            if report.notice:
                say(report.notice, "yellow", self._console)

    def _tell_notes(self, report: DuelReport, stage: Stage) -> None:
        """All of a stage together, since evidence has its numbers only once every note is in."""
        notes = [note for note in report.notes if note.fires == stage]
        if stage not in self._stages and all(note.status != "due" for note in notes):
            self._stages.add(stage)
            for note in notes:
                self._console.print(note_view(note))
            if stage == "before_debate" and report.evidence:
                self._console.print(evidence_view(report.evidence))


async def follow(home: Home, database: Database, duel_id: str, console: Console) -> None:
    """Narrate until the duel ends, one way or another."""
    narrator = Narrator(console)
    began = moderated_at = judged_at = time.monotonic()
    with narrator.notices.status("") as spinner:
        while True:
            is_mesh_up = home.runtime.is_running("supervisor")
            if home.runtime.is_running(MODERATOR):
                moderated_at = time.monotonic()
            report = await report_on(database, duel_id)
            if report.status == "running":
                judged_at = time.monotonic()
            # The card shows the paper bet, and a temporary mesh must live until it is recorded.
            is_recording = report.status == "done" and not report.recorded and is_mesh_up
            if is_recording and time.monotonic() - judged_at < _UNMODERATED_S:
                report.status, report.verdict = "running", None
            narrator.tell(report)
            if report.status != "running":
                return
            # The moderator keeps every other deadline, so nobody else would end this wait.
            if not is_mesh_up or time.monotonic() - moderated_at > _UNMODERATED_S:
                who = "moderator" if is_mesh_up else "mesh"
                raise MeshError(f"The {who} stopped in mid-duel. {how_to_resume(report)}")
            spinner.update(Text(f"{awaited(report)} ({time.monotonic() - began:.0f} s)", "dim"))
            await asyncio.sleep(_POLL_S)


async def final_report(database: Database, duel_id: str) -> DuelReport:
    """When one side fails, the other's call may be a moment from being settled."""
    deadline = time.monotonic() + 2
    while True:
        report = await report_on(database, duel_id)
        is_settling = report.status != "done" and report.spend.unsettled_calls
        if not is_settling or time.monotonic() > deadline:
            return report
        await asyncio.sleep(_POLL_S)


def how_to_resume(report: DuelReport) -> str:
    return (
        f"{len(report.turns)} of {report.planned_turns} turns are saved; "
        f"go on with `run-duel --resume {report.duel_id}`."
    )
