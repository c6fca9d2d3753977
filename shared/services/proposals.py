"""Approving a proposal, or undoing it. Only the operator's key can."""

from typing import Literal

from pydantic import BaseModel, TypeAdapter

from shared.names import COMANAGER
from shared.protocol.manager import Answer, Approval
from shared.services.commands import Operator
from shared.services.manager_view import ShownSettings
from shared.services.steering import CurrentCandidateSet, CurrentOverlay, Targeted
from shared.store import manager
from shared.store.database import Database


class ProposedDuel(BaseModel):
    duel_id: str


class ProposedJob(BaseModel):
    job_id: str


Applied = (
    ShownSettings | CurrentOverlay | CurrentCandidateSet | Targeted | ProposedDuel | ProposedJob
)
"""The resulting state after a proposal of each kind."""


async def approve(
    operator: Operator, database: Database, action_id: str, move: Literal["apply", "revert"]
) -> Applied:
    async with database.reading() as tx:
        proposal = await manager.existing(tx, action_id)
    proposal.require_able_to(move)
    await operator.require_up(proposal.change.owner)
    approval = Approval(
        action_id=action_id,
        change=proposal.change,
        revision=proposal.revision,
        is_revert=move == "revert",
    )
    answer = await operator.request(COMANAGER, approval, Answer)
    return TypeAdapter(Applied).validate_python(answer.content)
