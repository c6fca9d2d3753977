"""Stops the calls to a provider that keeps losing them, since each lost one is charged in full."""

import math
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from mesh.errors import MeshError
from shared.protocol.budget import BUDGET_BUSY, Reserve, Settle
from shared.store import model_calls
from shared.store.database import Transaction

_TRIALS_BEFORE_A_REST = 2
_FIRST_REST_S, _LONGEST_REST_S = 60, 1800
_FORGOTTEN_AFTER_S = 2 * 3600

_Route = tuple[str, bool]
"""A provider, and whether the call searches. Its searches may fail while its other calls work."""


@dataclass
class _Outage:
    cause: MeshError
    lost_at: float
    failed_trials: int = 0
    trial_id: str | None = None

    @property
    def rest_s(self) -> float:
        rests = self.failed_trials - _TRIALS_BEFORE_A_REST
        return min(_FIRST_REST_S << rests, _LONGEST_REST_S) if rests >= 0 else 0


@dataclass
class CircuitBreaker:
    """After a lost call, admits one trial call at a time, until one is answered.

    Once two trials are lost too, it admits none for a rest that doubles with each further one.
    """

    clock: Callable[[], float] = time.monotonic
    _outages: dict[_Route, _Outage] = field(default_factory=dict)
    _in_flight: dict[str, _Route] = field(default_factory=dict)

    async def check(self, tx: Transaction, request: Reserve) -> None:
        """Raise if the call must wait for a trial, or may not be made."""
        if not (outage := self._outage(_route_of(request))):
            return
        if (left_s := outage.lost_at + outage.rest_s - self.clock()) > 0:
            raise MeshError(
                f"{outage.cause}. Lost calls are charged in full, so after several in a row none "
                f"is sent for {math.ceil(left_s / 60)} min.",
                outage.cause.code,
            )
        trial = outage.trial_id and await model_calls.get(tx, outage.trial_id)
        if trial and trial["status"] == "reserved":
            raise MeshError(f"{outage.cause}. One call is trying it again.", BUDGET_BUSY)

    def note_reserved(self, request: Reserve) -> None:
        route = self._in_flight[request.call_id] = _route_of(request)
        if outage := self._outage(route):
            outage.trial_id = request.call_id

    def note_settled(self, result: Settle) -> None:
        if not (route := self._in_flight.pop(result.call_id, None)):
            return
        if result.status in ("ok", "invalid"):
            self._outages.pop(route, None)
        elif result.status == "lost" and result.error and result.error_code:
            cause = MeshError(result.error, result.error_code)
            outage = self._outages.setdefault(route, _Outage(cause, self.clock()))
            # Calls that were sent together and lost together are one piece of news.
            if result.call_id == outage.trial_id:
                outage.cause, outage.lost_at = cause, self.clock()
                outage.failed_trials += 1

    def _outage(self, route: _Route) -> _Outage | None:
        outage = self._outages.get(route)
        if outage and self.clock() - outage.lost_at > _FORGOTTEN_AFTER_S:
            del self._outages[route]
        return self._outages.get(route)


def _route_of(request: Reserve) -> _Route:
    return request.model.partition(":")[0], bool(request.worst_case.web_searches)
