"""Tracks signed throws until their outcome is known. Until then, nothing else is signed."""

import logging

from agents.planner.context import PlannerContext
from mesh.errors import MeshError
from shared.collider.chain import RPC_ERROR
from shared.collider.rc1.intents import Intent
from shared.collider.signed_release import Rc1
from shared.store import collider_throws
from shared.store.collider_throws import Decision, Fate

log = logging.getLogger(__name__)


async def follow_intents(planner: PlannerContext) -> None:
    async with planner.database.reading() as tx:
        pending = await collider_throws.pending(tx)
    for decision, intent in pending:
        release = await planner.connection.release()
        if isinstance(release, Rc1) and intent.network_domain == planner.mode.network.domain:
            await _follow(planner, release, decision, intent)
        elif decision.chain == planner.mode.chain:
            await _end(planner, decision, "refused", "The chain has left the network it was for.")


async def _follow(
    planner: PlannerContext, release: Rc1, decision: Decision, intent: Intent
) -> None:
    # The nonce is read before the board, so a throw that lands in between is found.
    nonce = await release.nonce_fate(intent)
    if nonce == "pending" or await _is_on_board(planner, decision):
        return
    if nonce == "expired":
        await _end(planner, decision, "void", "It expired before any block took it.")
    elif await release.spent_on(intent) not in (None, intent.payload_hash):
        await _end(planner, decision, "void", "The wallet's nonce went to another action.")
    else:
        # The board may come from a node that is behind, so the stake counts until the report.
        await _end(planner, decision, "refused", "Its nonce is spent, and its game lacks it.")


async def _end(planner: PlannerContext, decision: Decision, fate: Fate, why: str) -> None:
    async with planner.database.writing() as tx:
        await collider_throws.end_intent(tx, decision.decision_id, fate, why)
    log.warning("throw %s is %s. %s", decision.decision_id, fate, why)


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
            await collider_throws.confirm(tx, decision, throw)
    return bool(throw)
