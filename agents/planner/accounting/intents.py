"""Learning what became of a signed throw. Until that is known, nothing else is signed."""

import logging

from agents.planner.context import PlannerContext
from mesh.errors import MeshError
from shared.collider.chain import RPC_ERROR
from shared.collider.rc1.intents import Intent
from shared.collider.signed_release import Rc1
from shared.store import stakes
from shared.store.stakes import Decision, Fate

log = logging.getLogger(__name__)


async def follow_intents(planner: PlannerContext) -> None:
    async with planner.database.reading() as tx:
        pending = await stakes.pending(tx, planner.mode.network.domain)
    if pending and isinstance(release := await planner.connection.release(), Rc1):
        for decision, intent in pending:
            await _follow(planner, release, decision, intent)


async def _follow(
    planner: PlannerContext, release: Rc1, decision: Decision, intent: Intent
) -> None:
    # The nonce is read before the board, so a throw that lands in between is found.
    nonce = await release.nonce_fate(intent)
    if nonce == "pending" or await _is_on_board(planner, decision):
        return
    fate: Fate
    if nonce == "expired":
        fate, why = "void", "It expired before any block took it."
    elif await release.spent_on(intent) not in (None, intent.payload_hash):
        fate, why = "void", "The wallet's nonce went to another action."
    else:
        # The board may come from a node that is behind, so the stake counts until the report.
        fate, why = "refused", "Its nonce is spent, and its game does not show it."
    async with planner.database.writing() as tx:
        await stakes.end_intent(tx, decision.decision_id, fate, why)
    log.warning("throw %s was not made. %s", decision.decision_id, why)


async def _is_on_board(planner: PlannerContext, decision: Decision) -> bool:
    try:
        return await confirm_from_board(planner, decision)
    except MeshError as error:
        if error.code != RPC_ERROR:
            raise
        return False


async def confirm_from_board(planner: PlannerContext, decision: Decision) -> bool:
    throw = decision.find_in((await planner.chain.board(decision.game_id)).throws)
    if throw:
        async with planner.database.writing() as tx:
            await stakes.confirm(tx, decision, throw)
    return bool(throw)
