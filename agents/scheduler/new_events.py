"""Starting a duel only if no other job, and no person, has taken up its event meanwhile."""

from datetime import datetime
from typing import Any

from agents.scheduler.candidates import Candidate, Candidates
from agents.scheduler.event_ranking import Covered
from agents.scheduler.runner import Runner
from mesh.errors import MeshError
from shared.protocol.duel import ResumeDuel, StartDuel
from shared.store import duels
from shared.store.autopilot import EventPick

EVENT_TAKEN = "event_taken"

_starting: dict[tuple[str, str], str] = {}
"""By forecaster and event, the duel that some job has asked for and the store may not show yet."""


async def begin_if_new(
    runner: Runner[Any],
    job_id: str,
    request: StartDuel | ResumeDuel,
    forecaster: str,
    chosen: Candidate | EventPick,
    since: datetime | None = None,
) -> None:
    """Begin the duel, or raise `EVENT_TAKEN`. A forecast from before `since` is no obstacle."""
    key, duel_id = (forecaster, chosen.event), request.duel_id
    taken = MeshError("Another duel took up its event meanwhile.", EVENT_TAKEN)
    if _starting.setdefault(key, duel_id) != duel_id:
        raise taken
    try:
        async with runner.database.reading() as tx:
            # A scheduler that was killed may have begun this very duel.
            is_own = (await duels.statuses(tx, [duel_id])).get(duel_id) in ("running", "done")
            covered = Covered() if is_own else await Covered.by(tx, [forecaster], since)
        read = [Candidates.alone(request.market)] if isinstance(request, StartDuel) else []
        if covered.has(chosen) or any(map(covered.has_twin_of, read)):
            raise taken
        await runner.begin_duel(job_id, request)
    finally:
        _starting.pop(key, None)
