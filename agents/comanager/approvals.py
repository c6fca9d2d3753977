"""The operator's decisions on proposals. An approval is passed on, signed, until it is answered."""

import asyncio
import logging
from contextlib import suppress
from dataclasses import dataclass, field

from mesh.errors import BAD_REQUEST, MeshError, NoAnswer, Refused
from mesh.message import Done
from mesh.node import Delivery, Node
from shared.clock import now
from shared.manager.proposal import Proposal
from shared.protocol.manager import EXPIRED, Answer, Approval, CarryOut, Dismiss
from shared.store import manager
from shared.store.database import Database

log = logging.getLogger(__name__)

_ANSWER_S = 30.0
_RETRY_S = 3.0
_TRANSIENT_ERRORS = ("try_again", "no_answer")


@dataclass(frozen=True)
class Approvals:
    node: Node
    database: Database
    _in_progress: set[str] = field(default_factory=set)

    async def approve(self, delivery: Delivery[Approval]) -> Answer:
        order = delivery.message
        async with self.database.writing() as tx:
            proposal = await manager.existing(tx, order.action_id)
            proposal.require_able_to("revert" if order.is_revert else "apply")
            if (order.change, order.revision) != (proposal.change, proposal.revision):
                raise MeshError("The approval is not for what was proposed.", BAD_REQUEST)
            proposal.status = "reverting" if order.is_revert else "applying"
            await manager.save(tx, proposal, delivery.sealed)
        return await self._carry_out(proposal, delivery.sealed)

    async def dismiss(self, delivery: Delivery[Dismiss]) -> Done:
        order = delivery.message
        async with self.database.writing() as tx:
            proposal = await manager.existing(tx, order.action_id)
            proposal.require_able_to(order.how)
            if order.how == "hide":
                proposal.hidden_at = now()
                await manager.log(tx, "hidden", proposal)
            else:
                proposal.status, proposal.rejected_at = "rejected", now()
                proposal.rejection = order.note
                await manager.log(tx, "rejected", proposal, order.note)
        return Done()

    async def has_unfinished(self) -> bool:
        async with self.database.reading() as tx:
            return bool(await manager.in_flight(tx))

    async def follow_up(self) -> None:
        """Keep resending unanswered approvals.

        After a crash or a silence, only the owner knows whether a change was made.
        """
        while True:
            await asyncio.sleep(_RETRY_S)
            with suppress(MeshError):
                async with self.database.reading() as tx:
                    waiting = [
                        (await manager.existing(tx, id), sealed)
                        for id, sealed in (await manager.in_flight(tx)).items()
                        if id not in self._in_progress
                    ]
                chased = (self._carry_out(*each) for each in waiting)
                await asyncio.gather(*chased, return_exceptions=True)

    async def _carry_out(self, proposal: Proposal, sealed: bytes) -> Answer:
        self._in_progress.add(proposal.id)
        owner, request = proposal.change.owner, CarryOut(approval=sealed)
        try:
            try:
                answer = await self.node.request(owner, request, Answer, timeout_s=_ANSWER_S)
            except MeshError as error:
                if error.code in _TRANSIENT_ERRORS or isinstance(error, Refused):
                    raise NoAnswer(f"{error} Its outcome is unknown until it does.") from None
                await self._record(proposal.id, sealed, error)
                raise
            await self._record(proposal.id, sealed, answer)
            return Answer(content=answer.content["result"])
        finally:
            self._in_progress.discard(proposal.id)

    async def _record(self, action_id: str, sealed: bytes, outcome: Answer | MeshError) -> None:
        async with self.database.writing() as tx:
            if (await manager.in_flight(tx)).get(action_id) != sealed:
                return
            proposal = await manager.existing(tx, action_id)
            is_revert = proposal.status == "reverting"
            if isinstance(outcome, Answer) and is_revert:
                proposal.status, proposal.reverted_at = "reverted", now()
                await manager.log(tx, "reverted", proposal, **outcome.content)
            elif isinstance(outcome, Answer):
                proposal.status, proposal.applied_at = "applied", now()
                await manager.log(tx, "applied", proposal, **outcome.content)
            elif is_revert:
                proposal.status = "applied"
                await manager.log(tx, "revert_failed", proposal, str(outcome))
            else:
                proposal.status = "open" if outcome.code == EXPIRED else "failed"
                if proposal.status == "failed":
                    proposal.failed_at, proposal.failure = now(), str(outcome)
                await manager.log(tx, "apply_failed", proposal, str(outcome))
        log.info("proposal %s is %s: %s", action_id[:8], proposal.status, proposal.title)
