"""Each handler changes the store in one transaction, then asks for whatever has become due."""

import logging

from agents.moderator.borrowing import borrow_research
from agents.moderator.memory import earlier_duels, reminder
from agents.moderator.progress import (
    Progress,
    advance,
    existing,
    fail,
    is_unchanged,
    outstanding,
    renew,
)
from agents.moderator.quotes import fresh_quote
from agents.moderator.specialists import SpecialistPanel
from mesh.errors import BAD_REQUEST, MeshError
from mesh.message import Done, Failure
from mesh.node import Delivery
from shared.clock import now
from shared.context import Context
from shared.duel.lineup import BASELINE_LINEUP, checked, choose_lineup, describe_lineup
from shared.duel.terms import due_rounds, frame, role_of
from shared.manager.approval import approved
from shared.markets.venues import Venues
from shared.names import MODEL_USERS
from shared.protocol.duel import (
    CANCELLED,
    DUEL_EXISTS,
    TOO_MANY_DUELS,
    CancelDuel,
    ResumeDuel,
    StartDuel,
    Turn,
    Waiting,
)
from shared.protocol.manager import Answer, CarryOut
from shared.protocol.specialist import Note
from shared.services.duels.order import DuelOrder
from shared.specialists.findings import Findings
from shared.specialists.traders_note import traders_note
from shared.store import duels, notes
from shared.store.database import Database
from shared.store.duels import Duel

log = logging.getLogger(__name__)

MAX_RUNNING_DUELS = 200


class Moderator:
    def __init__(
        self, context: Context, database: Database, venues: Venues, progress: Progress
    ) -> None:
        self._node = context.node
        self._settings = context.settings
        self._database = database
        self._venues = venues
        self._progress = progress
        self._panel = SpecialistPanel(context)

    async def start(self, delivery: Delivery[StartDuel]) -> Done:
        return await self.begin(delivery.message, delivery.envelope.id)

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

    async def begin(self, request: StartDuel, request_id: str) -> Done:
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
            asked_at=now(),
            started_at=now(),
        )
        panel = await self._panel.for_duel(request)
        if request.note:
            panel.append(traders_note(request.note))
        async with self._database.reading() as tx:
            earlier_ones = await earlier_duels(tx, duel)
            panel += await reminder(tx, duel, earlier_ones)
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
            await borrow_research(tx, self._settings, duel, request.research_from)
            requests = await outstanding(tx, duel)
        log.info("%s (%s; %s)", duel.market.question, duel.market_id, describe_lineup(models))
        log.info("%s", duel.framing.describe())
        await self._progress.send(duel, requests)
        return Done()

    async def resume(self, delivery: Delivery[ResumeDuel]) -> Done:
        request_id = delivery.envelope.id
        async with self._database.reading() as tx:
            duel = await existing(tx, delivery.message.duel_id)
        if duel.status in ("running", "done") or duel.request_id == request_id:
            return Done()
        models = checked(delivery.message.models or duel.models).at(duel.depth)
        if (models == BASELINE_LINEUP) != (duel.models == BASELINE_LINEUP):
            raise MeshError("A duel cannot change between the baseline and a model.", BAD_REQUEST)
        if quote := await fresh_quote(self._venues, duel.market):
            quote.require_open()
        async with self._database.writing() as tx:
            if not await is_unchanged(tx, duel):
                return Done()
            scan_id = delivery.message.scan_id or duel.scan_id
            duel = await renew(tx, duel, request_id=request_id, models=models, scan_id=scan_id)
            requests = await outstanding(tx, duel)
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
        """A turn is kept even if its duel has since stopped, because it has been paid for."""
        turn = delivery.message
        async with self._database.writing() as tx:
            duel = await existing(tx, turn.duel_id)
            stored = {each.round for each in await duels.turns_of(tx, duel.duel_id)}
            if turn.round in stored:
                return
            due = due_rounds(duel.turns, stored)
            is_own = delivery.envelope.signer == turn.role == role_of(turn.round)
            if not is_own or turn.round not in due or turn.market_id != duel.market_id:
                raise MeshError(f"Round {turn.round} is not due from {delivery.envelope.signer}.")
            await duels.add_turn(tx, duel, turn, delivery.sealed)
            if duel.status != "running":
                return
            if len(due) > 1:
                if (duel.waiting or "").startswith(turn.role):
                    await duels.update(tx, duel, waiting=None)
                return
            duel, requests = await advance(tx, duel)
        await self._progress.send(duel, requests)

    async def store_note(self, delivery: Delivery[Note]) -> None:
        note = delivery.message
        findings = Findings(**{name: getattr(note, name) for name in Findings.model_fields})
        outcome = {"status": "done", "findings": findings}
        await self._progress.close_note(
            note.duel_id, delivery.envelope.signer, outcome, delivery.sealed
        )

    async def note_failure(self, delivery: Delivery[Failure]) -> None:
        envelope = delivery.envelope
        async with self._database.writing() as tx:
            duel = await duels.get(tx, envelope.thread or "")
            if duel is None or duel.status != "running":
                return
            asked = {(each.recipient, each.id): each for each in await outstanding(tx, duel)}
            request = asked.get((envelope.signer, envelope.cause or ""))
            if request is None:
                return
            if envelope.signer in MODEL_USERS:
                reason = f"The {request.role} failed: {delivery.message.reason}"
                await fail(tx, duel, reason, delivery.message.code)
                return
        await self._progress.skip_note(duel.duel_id, envelope.signer, delivery.message.reason)

    async def note_waiting(self, delivery: Delivery[Waiting]) -> None:
        step = delivery.message.step
        async with self._database.writing() as tx:
            if await duels.wants(tx, step, delivery.envelope.signer):
                note = f"{delivery.envelope.signer}: {delivery.message.note}"
                await duels.update(tx, await existing(tx, step.duel_id), waiting=note)
