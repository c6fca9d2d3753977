"""Reserves and settles model calls with the bookkeeper."""

import asyncio
import logging
import random
from dataclasses import dataclass
from datetime import timedelta

from mesh.envelope import new_id
from mesh.errors import MeshError, NoAnswer
from mesh.message import Done
from mesh.node import REPLY_TTL_S, Node
from mesh.text import one_line
from shared.clock import now
from shared.llm.usage import CallResult, Step, Usage
from shared.names import BOOKKEEPER, MODERATOR
from shared.protocol.budget import BUDGET_BUSY, Reserve, Settle
from shared.protocol.duel import Waiting

log = logging.getLogger(__name__)

_RESERVE_WAIT_S = 5.0
_SETTLE_WAIT_S = 10.0


@dataclass(frozen=True)
class BudgetMeter:
    """The account that one step of a duel is charged to."""

    node: Node
    step: Step

    async def reserve(
        self, model: str, worst_case: Usage, call_s: float, within_s: float, is_hosted: bool
    ) -> str:
        """Set the worst case aside, waiting while calls in flight hold the budget."""
        loop = asyncio.get_running_loop()
        deadline = loop.time() + within_s
        call_id, has_waited = new_id(), False
        while True:
            request = Reserve(
                call_id=call_id,
                model=model,
                step=self.step,
                worst_case=worst_case,
                is_hosted=is_hosted,
                ends_by=now() + timedelta(seconds=call_s),
            )
            # It is short-lived, so that one left by a process that has died is never granted.
            timeout_s = min(_RESERVE_WAIT_S, deadline - loop.time())
            try:
                await self.node.request(
                    BOOKKEEPER, request, Done, timeout_s=timeout_s, thread=self.step.duel_id
                )
                return call_id
            except MeshError as error:
                is_passing = isinstance(error, NoAnswer) or error.code == BUDGET_BUSY
                if not is_passing or deadline - loop.time() < 2:
                    raise
                if not has_waited:
                    await self.waiting(str(error))
                    has_waited = True
            await asyncio.sleep(random.uniform(0.2, 1.0))

    async def settle(self, result: CallResult) -> None:
        """Report a call's result and wait, so that a duel's cost is whole at its verdict."""
        try:
            await self.node.request(
                BOOKKEEPER,
                Settle(**dict(result)),
                Done,
                timeout_s=_SETTLE_WAIT_S,
                ttl_s=REPLY_TTL_S,
                thread=self.step.duel_id,
            )
        except NoAnswer:
            log.warning("the bookkeeper is slow; the call counts in full until it catches up")

    async def waiting(self, note: str) -> None:
        log.info("waiting: %s", note)
        if self.step.is_duel:
            message = Waiting(step=self.step, note=one_line(note, 500))
            await self.node.send(MODERATOR, message, thread=self.step.duel_id)
