"""A proposal, and the changes of status that it allows.

The old values are stored before a change is made. If an agent dies in between, the proposal stays
`applying` until its owner reports whether it made the change, so none is applied twice. A proposal
is stale if the planner is on another chain, if what it would change has changed, or if it would
loosen other limits than it names.
"""

from typing import Any, Literal

from pydantic import Field

from mesh.errors import BAD_REQUEST, MeshError
from shared.clock import Moment, now
from shared.collider.camel_models import Camel
from shared.collider.search_results import CandidateThrow, Prediction
from shared.protocol.manager import Change, Kind

Status = Literal["open", "applying", "applied", "reverting", "reverted", "rejected", "failed"]
Move = Literal["apply", "reject", "guide", "revert", "hide"]
Event = Literal[
    "proposed",
    "applied",
    "apply_failed",
    "rejected",
    "guided",
    "hidden",
    "reverted",
    "revert_failed",
]

_NEEDS: dict[Move, tuple[Status, ...]] = {
    "apply": ("open",),
    "reject": ("open",),
    "guide": ("open",),
    "revert": ("applied",),
    "hide": ("applied", "reverted", "rejected", "failed"),
}
_LASTING = {
    "duel": "it began a duel, whose forecast stays on the record",
    "autopilot": "what it forecast stays on the record; switch the autopilot off instead",
}
"""The kinds that cannot be reverted, and why."""


class DryRunChoice(Camel):
    eligibility_code: str
    candidate_hash: str | None
    candidate: CandidateThrow | None
    base_prediction: Prediction | None
    expected_gain_usd: float
    """The gain in the simulations that chose the throw, which overstates its gain in play."""


class DryRunResult(Camel):
    """The next throw on one board, chosen without a change and with it."""

    game_id: str
    board: str
    before: DryRunChoice
    after: DryRunChoice
    same_throw: bool
    expected_gain_change_usd: float


class NoDryRun(Camel):
    unavailable: str


class Proposal(Camel):
    id: str
    kind: Kind
    title: str
    why: str
    payload: dict[str, Any] | None
    proposed_by: str
    before: dict[str, Any] = {}
    after: dict[str, Any] = {}
    revision: str | None = None
    """The revision of the state that it was made against."""
    loosens: list[str] = []
    """The money limits that it would loosen."""
    dry_run: DryRunResult | NoDryRun | None = None
    status: Status = "open"
    created_at: Moment = Field(default_factory=now)
    applied_at: Moment | None = None
    reverted_at: Moment | None = None
    rejected_at: Moment | None = None
    rejection: str | None = None
    guided_at: Moment | None = None
    guide_message: str | None = None
    hidden_at: Moment | None = None
    failed_at: Moment | None = None
    failure: str | None = None

    @property
    def change(self) -> Change:
        return Change(kind=self.kind, payload=self.payload)

    @property
    def is_revertible(self) -> bool:
        return self.status in _NEEDS["revert"] and self.kind not in _LASTING

    def require_able_to(self, move: Move) -> None:
        if move == "revert" and self.kind in _LASTING:
            objection = _LASTING[self.kind]
        elif move == "hide" and self.hidden_at:
            objection = "it is hidden already"
        elif self.status not in _NEEDS[move]:
            objection = f"its status is {self.status}"
        else:
            return
        raise MeshError(f"Cannot {move} this proposal: {objection}.", BAD_REQUEST)


class AuditEntry(Camel):
    id: str
    action_id: str
    ts: Moment = Field(default_factory=now)
    event: Event
    title: str
    note: str | None
    action: Proposal
    snapshot: dict[str, Any] | None = None
    result: dict[str, Any] | None = None
    """The change's result.

    It and `snapshot` keep the setting names of their time, so are untyped.
    """
