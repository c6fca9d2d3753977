"""Showing a duel as it unfolds."""

import asyncio
import time

from rich.console import Console
from rich.text import Text

from mesh.errors import MeshError
from scripts.duel_view import awaited, heading, turn_view, verdict_card
from scripts.terminal import err, say
from shared.config.home import Home
from shared.duel.report import DuelReport, report_on
from shared.store.database import Database

_POLL_S = 0.05


class Narrator:
    """Prints each part of a duel once, however often it is shown the same report."""

    def __init__(self, console: Console) -> None:
        self._console = console
        self._has_begun = False
        self._rounds: set[int] = set()
        self._waiting: str | None = None

    def tell(self, report: DuelReport) -> None:
        if not self._has_begun:
            self._has_begun = True
            for line, style in heading(report):
                say(line, style, self._console)
        for turn in report.turns:
            if turn.round not in self._rounds:
                self._rounds.add(turn.round)
                self._console.print(turn_view(turn, report.framing))
        if report.waiting and report.waiting != self._waiting:
            say(f"Waiting. {report.waiting}", "yellow", err)
        self._waiting = report.waiting
        if report.verdict and report.assessment:
            self._console.print()
            self._console.print(verdict_card(report, report.verdict, report.assessment))
            if report.notice:
                say(report.notice, "yellow", self._console)


async def follow(home: Home, database: Database, duel_id: str, console: Console) -> DuelReport:
    """Narrate until the duel ends, one way or another."""
    narrator, began = Narrator(console), time.monotonic()
    # One console must own the spinner and the turns, or they write over each other.
    with (console if console.is_terminal else err).status("") as spinner:
        while True:
            is_mesh_up = home.runtime.is_running("supervisor")
            report = await report_on(database, duel_id)
            narrator.tell(report)
            if report.status != "running":
                return report
            if not is_mesh_up:
                raise MeshError(f"The mesh stopped in mid-duel. {how_to_resume(report)}")
            spinner.update(Text(f"{awaited(report)} ({time.monotonic() - began:.0f} s)", "dim"))
            await asyncio.sleep(_POLL_S)


def how_to_resume(report: DuelReport) -> str:
    return (
        f"{len(report.turns)} of {report.planned_turns} turns are saved; "
        f"go on with `run-duel --resume {report.duel_id}`."
    )
