"""Making a chosen throw: commit, store the intent, send once."""

import asyncio
import logging
import secrets
import time
from dataclasses import replace
from typing import Any

from agents.planner.accounting import open_stakes
from agents.planner.choosing.ranking import Ranked
from agents.planner.playing.commit import write_commit
from agents.planner.playing.game_evaluation import GameEvaluation, Sending
from agents.planner.playing.preconditions import session_gate
from mesh.errors import MeshError
from shared.clock import now, stamp
from shared.collider.chain import GAME_CLOSED, RPC_ERROR
from shared.collider.engines import load_engine
from shared.collider.release import WALLET_BUSY, Draft
from shared.collider.reveal import COMMIT_SCHEMA
from shared.collider.throws import Order
from shared.store import collider_throws, planner_state
from shared.store.collider_throws import Decision

log = logging.getLogger(__name__)

_TOO_LATE = "The game closed just before the throw arrived, as can happen when aiming to be last."
_SENT_TO_TARGET = "Sent a throw to the target game."


async def throw(
    evaluation: GameEvaluation, chosen: Ranked, *, for_real: bool
) -> dict[str, Any] | None:
    """Store and send a throw. Return its log entry, or None if it was called off."""
    inputs, planner, candidate = evaluation.inputs, evaluation.inputs.planner, chosen.candidate
    wager, at = candidate.wager, now()
    identity = {
        "sessionId": inputs.state.control.session_id,
        "decisionId": secrets.token_hex(10),
        "gameId": evaluation.game_id,
        "botUser": inputs.user,
    }
    commit, coverage = await asyncio.to_thread(
        write_commit,
        *(
            load_engine(planner.mode.wasm),
            evaluation.board,
            candidate,
            inputs.settings.profile,
            identity,
            at,
        ),
    )
    order = Order(
        game_id=evaluation.game_id,
        user=inputs.user,
        asset=wager.asset,
        amount=wager.amount,
        data_commit=commit.sha256,
        **candidate.controls.launch(evaluation.board.physics).wire(),
    )
    decision = Decision(
        decision_id=identity["decisionId"],
        chain=planner.mode.chain,
        session_id=identity["sessionId"],
        map_name=evaluation.board.name,
        value_e8=wager.value_e8,
        controls=candidate.controls,
        fate="unknown" if for_real else "dry-run",
        ts=at,
        **order.model_dump(include={"game_id", "user", "asset", "amount", "data_commit"}),
    )
    figures = chosen.figures()
    committed = {"predictionCommit": commit.reference(COMMIT_SCHEMA), "coverage": coverage}
    entry = {
        "ts": stamp(at),
        **identity,
        "dryRun": not for_real,
        "eligibilityCode": "READY",
        "candidate": candidate.as_json(),
        "payload": order.model_dump(mode="json"),
        **figures,
        "score": figures["adjustedScore"],
        "prediction": figures["basePrediction"] | committed,
        "basePrediction": figures["basePrediction"] | committed,
        "predictionCommit": committed["predictionCommit"],
    }

    draft, is_outdated = await asyncio.gather(
        _draft(evaluation, order, for_real=for_real), _is_outdated(evaluation)
    )
    if is_outdated:
        evaluation.drop_search()
        evaluation.snapshot.add_reasons(["waiting_for_close"])
    if is_outdated or (for_real and not draft):
        return None
    intent = draft.intent if draft else None

    # A search takes seconds, in which the operator may have paused or tightened a limit.
    settings = planner.settings()
    async with planner.database.writing() as tx:
        control = (await planner_state.get(tx, planner.mode.chain)).control
        position = await collider_throws.session_totals(tx, planner.mode.chain, control.session_id)
        latest = replace(inputs, settings=settings, position=position)
        gate = session_gate(settings, position, now()) if for_real else None
        objections = [
            *filter(None, [gate]),
            *latest.objections(evaluation.game_id, evaluation.board, wager),
        ]
        in_flight = {each.network_domain for _, each in await collider_throws.pending(tx)}
        if intent and intent.network_domain in in_flight:
            objections.append("cooldown")
        if control.state == "paused" or objections:
            evaluation.snapshot.add_reasons(objections)
            _call_off(evaluation)
            return None
        is_passing_plan = not for_real and planner.drops_unstaked
        await collider_throws.add(
            tx, decision, commit, entry, intent, is_passing_plan=is_passing_plan
        )
    if not draft:
        return entry | {"submitted": False}

    return entry | {"submitted": await _send(evaluation, decision, draft)}


async def _send(evaluation: GameEvaluation, decision: Decision, draft: Draft) -> bool:
    """Send a stored throw and watch it land. Return False if the chain turned it down."""
    planner, chain = evaluation.inputs.planner, decision.chain
    receipt, answered_at_s = await draft.send(), time.monotonic()
    async with planner.database.writing() as tx:
        if receipt.answer == "unsent":
            await collider_throws.end_intent(tx, decision.decision_id, "void", receipt.detail)
            await collider_throws.make_void(tx, decision.decision_id)
        else:
            await collider_throws.note_answer(
                tx, decision.decision_id, receipt.answer, receipt.detail
            )
        control = (await planner_state.get(tx, chain)).control
        window, is_target = control.window, control.target_game_id == decision.game_id
        if is_target and receipt.answer in ("accepted", "unknown"):
            control = control.after("clear_target_game", _SENT_TO_TARGET, decision.game_id)
            await planner_state.save(tx, chain, control=control)
    is_late = receipt.answer == "refused" and GAME_CLOSED in receipt.detail
    if receipt.answer == "accepted":
        await open_stakes.await_acceptance(planner, decision, is_signed=bool(draft.intent))
    elif not is_late:
        log.warning("%s The board will show whether the throw was made.", receipt.detail)

    async with planner.database.writing() as tx:
        fate, detail, height = await collider_throws.outcome(tx, decision.decision_id)
        is_refused = fate in ("refused", "void")
        control = (await planner_state.get(tx, chain)).control
        is_untold = (
            control.last_message == _SENT_TO_TARGET or control.target_game_id == decision.game_id
        )
        if is_target and is_untold and (is_refused or fate == "placed"):
            refusal = f"The chain refused the throw in the target game. {detail}"
            told = refusal if is_refused else "Threw in the target game."
            control = control.model_copy(update={"last_message": told})
        if not is_refused and control.window == window:
            control = control.after_throw()
        await planner_state.save(tx, chain, control=control)
    evaluation.sending = Sending(answered_at_s, height)
    if is_refused and receipt.answer == "accepted":
        evaluation.snapshot.notes.append(f"The chain took the throw, and then refused it. {detail}")
    elif receipt.detail:
        evaluation.snapshot.notes.append(_TOO_LATE if is_late else receipt.detail)
    if is_refused:
        evaluation.snapshot.finding = None
    return not is_refused


async def _is_outdated(evaluation: GameEvaluation) -> bool:
    """Return whether somebody has thrown since a search for the close began."""
    return evaluation.ready_at_s is not None and await evaluation.board_has_changed()


async def _draft(evaluation: GameEvaluation, order: Order, *, for_real: bool) -> Draft | None:
    """Prepare the throw for sending.

    Return None if the chain will not take this throw now. A node that lies about it is an error.
    """
    if not for_real:
        return None
    release = await evaluation.inputs.planner.connection.release()
    try:
        return await release.draft(order, evaluation.board.assets[order.asset].decimals)
    except MeshError as error:
        if error.code not in (RPC_ERROR, WALLET_BUSY):
            raise
        evaluation.snapshot.notes.append(str(error))
        _call_off(evaluation)
        return None


def _call_off(evaluation: GameEvaluation) -> None:
    evaluation.snapshot.finding = None
    evaluation.snapshot.notes.append("The throw was called off just before sending.")
