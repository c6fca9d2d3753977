"""Starts, resumes, cancels and follows a duel. Every front end does these through here."""

import asyncio
import re
import time
from collections.abc import Callable

from mesh.envelope import derived_id
from mesh.errors import MeshError
from mesh.frames import Report
from mesh.message import Done
from shared.config.home import Home
from shared.config.settings import DuelDepth
from shared.duel.lineup import Lineup, agent_for, models_in
from shared.names import MODERATOR
from shared.protocol.duel import DUEL_EXISTS, ResumeDuel, StartDuel
from shared.services.commands import AGENT_DOWN, Operator
from shared.services.duels.report import DuelReport, find_duel, report_on
from shared.services.holdings.report import running_by_market
from shared.store import duels
from shared.store.database import Database

POLL_S = 0.05
_UNMODERATED_S = 15.0
_SETTLING_S = 2.0


async def launch(
    operator: Operator, database: Database, request: StartDuel | ResumeDuel
) -> DuelReport:
    """Start or resume a duel, and return its report once it is under way."""
    await require_keys(operator, request.models)
    await operator.request(MODERATOR, request, Done, thread=request.duel_id)
    return await report_on(database, request.duel_id)


async def join_or_launch(operator: Operator, database: Database, request: StartDuel) -> DuelReport:
    """Return the duel that is running on this market, or start one if there is none."""
    market_id = request.market.ref
    async with database.reading() as tx:
        running = (await running_by_market(tx)).get(market_id)
        count = await duels.count_on(tx, market_id)
    # Requests that race get one id, so the moderator starts only the first of them.
    duel_id = running or derived_id("duel", market_id, count)
    if not running:
        try:
            return await launch(operator, database, request.model_copy(update={"duel_id": duel_id}))
        except MeshError as error:
            if error.code != DUEL_EXISTS:
                raise
    return await report_on(database, duel_id)


async def depth_ahead(database: Database, request: StartDuel | ResumeDuel) -> DuelDepth | None:
    """Return the depth of the work left, which decides whether specialists are needed."""
    if isinstance(request, StartDuel):
        return request.depth
    stored = await report_on(database, request.duel_id)
    return "standard" if any(n.status == "due" or n.shortfall for n in stored.notes) else "quick"


async def cancel(operator: Operator, database: Database, typed_id: str) -> DuelReport:
    """Cancel a duel, and return its report. One that has ended is left as it is."""
    report = await find_duel(database, typed_id)
    if report.status == "running":
        await operator.cancel_duel(report.duel_id)
    return await report_on(database, report.duel_id)


async def follow(
    home: Home,
    database: Database,
    duel_id: str,
    tell: Callable[[DuelReport], None] = lambda report: None,
) -> DuelReport:
    """Wait until the duel ends, one way or another. `tell` is shown it often meanwhile."""
    moderated_at = judged_at = time.monotonic()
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
        tell(report)
        if report.status != "running":
            return report
        # The moderator keeps every other deadline, so nobody else would end this wait.
        if not is_mesh_up or time.monotonic() - moderated_at > _UNMODERATED_S:
            who = "moderator" if is_mesh_up else "mesh"
            raise MeshError(
                f"The {who} stopped in mid-duel. {_turns_saved(report)}.",
                AGENT_DOWN,
                hint=f"Go on with `run-duel --resume {report.duel_id}`.",
            )
        await asyncio.sleep(POLL_S)


async def final_report(database: Database, duel_id: str) -> DuelReport:
    """Return a duel's report, after a short wait for calls that are still being settled."""
    deadline = time.monotonic() + _SETTLING_S
    while True:
        report = await report_on(database, duel_id)
        is_settling = report.status != "done" and report.spend.calls_in_flight
        if not is_settling or time.monotonic() > deadline:
            return report
        await asyncio.sleep(POLL_S)


def how_to_resume(report: DuelReport) -> str:
    """Say, for a terminal, what is saved of a duel and which command goes on with it."""
    # A UUID would not fit the line, and its start is enough.
    typed = re.sub(r"^([0-9a-f]{8})(-[0-9a-f]+){4}$", r"\1", report.duel_id)
    return f"{_turns_saved(report)}; go on with `run-duel --resume {typed}`."


def _turns_saved(report: DuelReport) -> str:
    return f"{len(report.turns)} of {report.planned_turns} turns are saved"


async def require_keys(operator: Operator, lineup: Lineup | None) -> None:
    """Refuse a line-up whose agents lack a key, before any debate is paid for."""
    if models_in(lineup):
        require_keys_in(await operator.node.report(operator.timeout_s), lineup)


def require_keys_in(mesh: Report, lineup: Lineup | None) -> None:
    """Refuse a model whose agent started without its key. Keys never cross the mesh."""
    for role, model in models_in(lineup).items():
        agent = mesh.connected.get(agent_for(role))
        if agent and model.provider.id not in agent.abilities:
            raise MeshError(
                f"Oddsmesh was started without {model.provider.key_setting}, so it cannot use "
                f"{model}. Start Oddsmesh again, with that key in the home's .env.local.",
                hint="`mesh stop` ends the one that is running.",
            )
