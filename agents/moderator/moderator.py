"""Starts, resumes and cancels duels, and stores their turns and notes.

Each handler changes the store in one transaction, then asks for whatever has become due.
"""

import logging

from agents.moderator.final_quote import fresh_quote
from agents.moderator.last_duel import earlier_duels, last_duel_note
from agents.moderator.outside_forecasts import OutsideForecasts
from agents.moderator.panel import SpecialistPanel
from agents.moderator.progress import (
    Progress,
    advance,
    due_requests,
    existing,
    fail,
    is_unchanged,
    renew,
    without_research,
)
from agents.moderator.requests import DuelState
from agents.moderator.shared_research import share_research
from mesh.errors import BAD_REQUEST, MeshError
from mesh.message import Done, Failure
from mesh.node import Delivery
from shared.clock import now
from shared.context import Context
from shared.duel.depths import NoteStep
from shared.duel.lineup import BASELINE_LINEUP, checked, choose_lineup, describe_lineup
from shared.duel.terms import frame
from shared.manager.approval import approved
from shared.markets.venues import Venues
from shared.names import MANAGER, SCHEDULER
from shared.protocol.duel import (
    CANCELLED,
    DUEL_EXISTS,
    NO_RESEARCH,
    TOO_MANY_DUELS,
    CancelDuel,
    ResumeDuel,
    StartDuel,
    Turn,
    Waiting,
)
from shared.protocol.manager import Answer, CarryOut
from shared.protocol.specialist import INTERRUPTIONS, Note
from shared.services.duels.order import DuelOrder
from shared.specialists.findings import Findings
from shared.specialists.traders_note import traders_note
from shared.store import duels, model_calls, notes
from shared.store.database import Database
from shared.store.duels import Duel

log = logging.getLogger(__name__)

MAX_RUNNING_DUELS = 200


class Moderator:
    def __init__(
        self,
        context: Context,
        database: Database,
        venues: Venues,
        progress: Progress,
        outside: OutsideForecasts,
    ) -> None:
        self._node = context.node
        self._settings = context.settings
        self._database = database
        self._venues = venues
        self._progress = progress
        self._outside = outside
        self._panel = SpecialistPanel(context)

    async def start(self, delivery: Delivery[StartDuel]) -> Done:
        request, signer = delivery.message, delivery.envelope.signer
        await self.begin(request, delivery.envelope.id, is_unattended=signer == SCHEDULER)
        # An outside model cannot forecast as the trader, so its `mine` stays with the duel.
        if request.mine is not None and signer != MANAGER:
            async with self._database.reading() as tx:
                duel = await existing(tx, request.duel_id)
            await self._outside.record_mine(duel)
        return Done()

    async def start_approved(self, delivery: Delivery[CarryOut]) -> Answer:
        approval = approved(delivery.message, self._node.roster)
        duel_id = approval.order.action_id
        async with self._database.reading() as tx:
            has_begun = await duels.get(tx, duel_id)
        if not has_begun:
            approval.require_fresh()
            order = DuelOrder.model_validate(approval.order.change.payload)
            await self.begin(await order.checked(duel_id, self._venues, self._settings), duel_id)
        return Answer(content={"result": {"duel_id": duel_id}})

    async def begin(
        self, request: StartDuel, request_id: str, *, is_unattended: bool = False
    ) -> Done:
        request.market.require_open()
        depth = request.depth or self._settings.depth
        models = checked(
            (request.models or choose_lineup(self._settings) or BASELINE_LINEUP).at(depth)
        )
        duel = Duel(
            duel_id=request.duel_id,
            request_id=request_id,
            market_id=request.market.ref,
            market=request.market,
            framing=frame(request.market, request.choice),
            models=models,
            depth=depth,
            turns=request.turns,
            mode="backtest" if request.market.venue == "backtest" else "live",
            mine=request.mine,
            scan_id=request.scan_id,
            is_unattended=is_unattended,
            asked_at=now(),
            started_at=now(),
        )
        panel = await self._panel.notes_for(duel)
        if request.note:
            panel.append(traders_note(request.note))
        async with self._database.reading() as tx:
            earlier_ones = await earlier_duels(tx, duel)
            panel += await last_duel_note(tx, duel, earlier_ones)
        duel.previous_id = earlier_ones[0].duel_id if earlier_ones else None
        async with self._database.writing() as tx:
            if earlier := await duels.get(tx, duel.duel_id):
                if earlier.request_id == duel.request_id:
                    return Done()
                raise MeshError(f"There is already a duel {duel.duel_id}.", DUEL_EXISTS)
            if await duels.count_running(tx) >= MAX_RUNNING_DUELS:
                raise MeshError(
                    f"{MAX_RUNNING_DUELS} duels are running, which is the limit.", TOO_MANY_DUELS
                )
            await duels.add(tx, duel)
            for note in panel:
                await notes.save(tx, duel.duel_id, note)
            await share_research(tx, self._settings, duel, request.research_from)
            requests = await due_requests(tx, await DuelState.read(tx, duel))
        log.info("%s (%s; %s)", duel.market.question, duel.market_id, describe_lineup(models))
        log.info("%s", duel.framing.describe())
        await self._progress.send(duel, requests)
        return Done()

    async def resume(self, delivery: Delivery[ResumeDuel]) -> Done:
        request_id = delivery.envelope.id
        async with self._database.reading() as tx:
            duel = await existing(tx, delivery.message.duel_id)
            state = await DuelState.read(tx, duel)
            is_debated = state.turns or await model_calls.any_in_flight(tx, [duel.duel_id])
        if duel.status in ("running", "done") or duel.request_id == request_id:
            return Done()
        models = checked(delivery.message.models or duel.models).at(duel.depth)
        if (models == BASELINE_LINEUP) != (duel.models == BASELINE_LINEUP):
            raise MeshError("A duel cannot change between the baseline and a model.", BAD_REQUEST)
        if quote := await fresh_quote(self._venues, duel.market):
            quote.require_open()
        lacking = None if is_debated else state.plan.lacking
        retried = lacking and await self._panel.asked_again(lacking)
        async with self._database.writing() as tx:
            if not await is_unchanged(tx, duel):
                return Done()
            if retried:
                await notes.save(tx, duel.duel_id, retried)
            duel = await renew(
                tx,
                duel,
                request_id=request_id,
                models=models,
                scan_id=delivery.message.scan_id or duel.scan_id,
                is_unattended=delivery.envelope.signer == SCHEDULER,
                no_research=None if retried else duel.no_research,
            )
            requests = await due_requests(tx, await DuelState.read(tx, duel))
        log.info("attempt %d, from the stored turns", duel.attempt)
        await self._progress.send(duel, requests)
        return Done()

    async def cancel(self, delivery: Delivery[CancelDuel]) -> Done:
        async with self._database.writing() as tx:
            duel = await existing(tx, delivery.message.duel_id)
            if duel.status == "running":
                await duels.end(tx, duel, "cancelled", code=CANCELLED)
                log.info("cancelled")
        return Done()

    async def store_turn(self, delivery: Delivery[Turn]) -> None:
        """Store a turn, even if its duel has since stopped, because it has been paid for."""
        turn = delivery.message
        async with self._database.writing() as tx:
            duel, signer = await existing(tx, turn.duel_id), delivery.envelope.signer
            state = await DuelState.read(tx, duel)
            if any(each.round == turn.round for each in state.turns):
                return
            is_due = any((t.name, t.agent) == (str(turn.round), signer) for t in state.plan.due)
            if not (is_due and turn.role == signer and turn.market_id == duel.market_id):
                raise MeshError(f"Round {turn.round} is not due from {signer}.")
            await duels.add_turn(tx, duel, turn, delivery.sealed)
            duel, requests = await advance(tx, state, signer)
        await self._progress.send(duel, requests)

    async def store_note(self, delivery: Delivery[Note]) -> None:
        note = delivery.message
        findings = Findings(**{name: getattr(note, name) for name in Findings.model_fields})
        outcome = {"status": "done", "findings": findings}
        await self._progress.close_note(
            note.duel_id, delivery.envelope.signer, outcome, delivery.sealed
        )

    async def note_failure(self, delivery: Delivery[Failure]) -> None:
        """Stop the duel, so that the task is asked for again on resume, or else skip a note."""
        envelope, reason, code = delivery.envelope, delivery.message.reason, delivery.message.code
        async with self._database.writing() as tx:
            duel = await duels.get(tx, envelope.thread or "")
            if duel is None or duel.status != "running":
                return
            if self._progress.was_suspended(duel):
                return  # The suspend may be the cause, and `Deadlines` will ask again.
            state = await DuelState.read(tx, duel)
            asked = {(task.agent, state.request_id(task)): task for task in state.plan.due}
            task = asked.get((envelope.signer, envelope.cause or ""))
            if task is None:
                return
            if code in INTERRUPTIONS or not isinstance(task.step, NoteStep):
                await fail(tx, duel, f"The {task.role} failed: {reason}", code)
                return
            if state.must_finish(task):
                code = NO_RESEARCH if code == "failed" else code
                await fail(tx, duel, without_research(reason), code)
                return
        await self._progress.skip_note(duel.duel_id, envelope.signer, reason)

    async def note_waiting(self, delivery: Delivery[Waiting]) -> None:
        step = delivery.message.step
        async with self._database.writing() as tx:
            if await duels.wants(tx, step, delivery.envelope.signer):
                note = f"{delivery.envelope.signer}: {delivery.message.note}"
                await duels.update(tx, await existing(tx, step.duel_id), waiting=note)
