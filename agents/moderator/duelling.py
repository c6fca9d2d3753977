"""Each handler changes the store in one transaction, then asks for whatever has become due."""

import asyncio
import logging
from collections.abc import Mapping
from datetime import timedelta

from agents.moderator.quotes import assess_against, fresh_quote, trust_in
from agents.moderator.recording import Recording
from agents.moderator.specialists import Panel
from agents.moderator.steps import Request, due_requests
from mesh.errors import MeshError, TryAgain
from mesh.log import topic
from mesh.message import Done, Failure
from mesh.node import Delivery
from mesh.runtime import SupervisorState
from mesh.text import one_line
from shared.clock import now
from shared.context import Context
from shared.duel.answers import HeadToHeadRuling
from shared.duel.assessment import Margins
from shared.duel.lineup import BASELINE_LINEUP, checked, choose_lineup, describe_lineup
from shared.duel.order import DuelOrder
from shared.duel.report import UNKNOWN_DUEL
from shared.duel.terms import due_rounds, frame, role_of
from shared.manager.approval import approved
from shared.markets.venues import Venues
from shared.protocol.duel import (
    DUEL_EXISTS,
    TOO_MANY_DUELS,
    CancelDuel,
    DuelVerdict,
    ResumeDuel,
    StartDuel,
    Turn,
    Waiting,
)
from shared.protocol.manager import Answer, CarryOut
from shared.protocol.names import MODEL_USERS
from shared.protocol.specialist import Note
from shared.specialists.findings import Findings
from shared.store import duels, notes, paper
from shared.store.database import Database, Transaction
from shared.store.duels import Duel

log = logging.getLogger(__name__)

MAX_RUNNING_DUELS = 200
_GRACE = timedelta(seconds=2)
"""Lets an agent that ran out of time say why, before the moderator says only that it did."""


class Moderator:
    def __init__(self, context: Context, database: Database, venues: Venues) -> None:
        self._node = context.node
        self._settings = context.settings
        self._database = database
        self._venues = venues
        self._timeout = timedelta(seconds=context.settings.mesh_turn_timeout_s)
        self.recording = Recording(context.node, database)
        self._panel = Panel(context)
        self._interrupted: list[str] = []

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
        models = checked(request.models or choose_lineup(self._settings) or BASELINE_LINEUP)
        duel = Duel(
            duel_id=request.duel_id,
            request_id=request_id,
            market_id=request.market.ref,
            market=request.market,
            framing=frame(request.market, request.choice),
            models=models,
            turns=request.turns,
            mode="backtest" if request.market.venue == "backtest" else "live",
            mine=request.mine,
            scan_id=request.scan_id,
            asked_at=now(),
            started_at=now(),
        )
        panel = await self._panel.for_duel(request)
        async with self._database.writing() as tx:
            if existing := await duels.get(tx, duel.duel_id):
                if existing.request_id == duel.request_id:
                    return Done()
                raise MeshError(f"There is already a duel {duel.duel_id}.", DUEL_EXISTS)
            if await duels.count_running(tx) >= MAX_RUNNING_DUELS:
                raise MeshError(
                    f"{MAX_RUNNING_DUELS} duels are running, which is the limit.", TOO_MANY_DUELS
                )
            await duels.add(tx, duel)
            for note in panel:
                await notes.save(tx, duel.duel_id, note)
            requests = await _due(tx, duel)
        log.info("%s (%s; %s)", duel.market.question, duel.market_id, describe_lineup(models))
        log.info("%s", duel.framing.describe())
        await self._send(duel, requests)
        return Done()

    async def resume(self, delivery: Delivery[ResumeDuel]) -> Done:
        request_id = delivery.envelope.id
        async with self._database.reading() as tx:
            duel = await _existing(tx, delivery.message.duel_id)
        if duel.status in ("running", "done") or duel.request_id == request_id:
            return Done()
        models = checked(delivery.message.models or duel.models)
        if (models == BASELINE_LINEUP) != (duel.models == BASELINE_LINEUP):
            raise MeshError("A duel cannot change between the baseline and a model.")
        if quote := await fresh_quote(self._venues, duel.market):
            quote.require_open()
        async with self._database.writing() as tx:
            if not await _is_unchanged(tx, duel):
                return Done()
            duel = await _renew(tx, duel, request_id=request_id, models=models)
            requests = await _due(tx, duel)
        log.info("attempt %d, from the stored turns", duel.attempt)
        await self._send(duel, requests)
        return Done()

    async def cancel(self, delivery: Delivery[CancelDuel]) -> Done:
        async with self._database.writing() as tx:
            duel = await _existing(tx, delivery.message.duel_id)
            if duel.status == "running":
                await duels.end(tx, duel, "cancelled")
                log.info("cancelled")
        return Done()

    async def store_turn(self, delivery: Delivery[Turn]) -> None:
        """A turn is kept even if its duel has since stopped, because it has been paid for."""
        turn = delivery.message
        async with self._database.writing() as tx:
            duel = await _existing(tx, turn.duel_id)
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
            duel = await duels.update(tx, duel, asked_at=now(), waiting=None)
            requests = await _due(tx, duel)
        await self._send(duel, requests)

    async def store_note(self, delivery: Delivery[Note]) -> None:
        note = delivery.message
        findings = Findings(**{name: getattr(note, name) for name in Findings.model_fields})
        outcome = {"status": "done", "findings": findings}
        await self._close_note(note.duel_id, delivery.envelope.signer, outcome, delivery.sealed)

    async def _skip_note(self, duel_id: str, specialist: str, reason: str) -> None:
        log.warning("going on without the %s's note: %s", specialist, reason)
        outcome = {"status": "skipped", "error": one_line(reason, 500)}
        await self._close_note(duel_id, specialist, outcome)

    async def _close_note(
        self,
        duel_id: str,
        specialist: str,
        outcome: Mapping[str, object],
        sealed: bytes | None = None,
    ) -> None:
        """A note that is not awaited is dropped, so the evidence stays as the debaters saw it."""
        async with self._database.writing() as tx:
            duel = await _existing(tx, duel_id)
            awaited = [request.recipient for request in await _due(tx, duel)]
            records = (await notes.of(tx, duel)).records
            record = next((each for each in records if each.specialist == specialist), None)
            if record is None or specialist not in awaited:
                return
            await notes.save(tx, duel_id, record.model_copy(update=outcome), sealed)
            if duel.status != "running" or len(awaited) > 1:
                return
            duel = await duels.update(tx, duel, asked_at=now(), waiting=None)
            requests = await _due(tx, duel)
        await self._send(duel, requests)

    async def store_verdict(self, delivery: Delivery[DuelVerdict]) -> None:
        verdict = delivery.message
        async with self._database.reading() as tx:
            duel = await _existing(tx, verdict.duel_id)
            is_complete = len(await duels.turns_of(tx, duel.duel_id)) == duel.turns
            trust = await trust_in(tx, duel, self._settings)
            bankroll_usd = (await paper.rules(tx, self._settings)).bankroll_usd
        fits = isinstance(verdict.ruling, HeadToHeadRuling) == duel.framing.is_head_to_head
        if not (is_complete and fits and verdict.market_id == duel.market_id):
            raise MeshError("That verdict does not fit its duel.")
        quote = await fresh_quote(self._venues, duel.market)
        assessment = assess_against(
            quote, duel, verdict.ruling, Margins.of(self._settings, bankroll_usd), trust
        )
        async with self._database.writing() as tx:
            if (await _existing(tx, duel.duel_id)).status == "done":
                return
            await duels.add_verdict(tx, verdict, delivery.sealed, assessment, quote)
            await duels.end(tx, duel, "done")
        log.info("verdict: %s, %s", assessment.suggested_lean, assessment.recommended_position)
        await self.recording.record(duel.duel_id)

    async def note_failure(self, delivery: Delivery[Failure]) -> None:
        envelope = delivery.envelope
        async with self._database.writing() as tx:
            duel = await duels.get(tx, envelope.thread or "")
            if duel is None or duel.status != "running":
                return
            asked = {(request.recipient, request.id) for request in await _due(tx, duel)}
            if (envelope.signer, envelope.cause) not in asked:
                return
            if envelope.signer in MODEL_USERS:
                await _fail(tx, duel, f"The {envelope.signer} failed: {delivery.message.reason}")
                return
        await self._skip_note(duel.duel_id, envelope.signer, delivery.message.reason)

    async def note_waiting(self, delivery: Delivery[Waiting]) -> None:
        step = delivery.message.step
        async with self._database.writing() as tx:
            if await duels.wants(tx, step, delivery.envelope.signer):
                note = f"{delivery.envelope.signer}: {delivery.message.note}"
                await duels.update(tx, await _existing(tx, step.duel_id), waiting=note)

    async def take_over(self, mesh: SupervisorState | None) -> None:
        """Give an earlier mesh's duels a fresh attempt, since their requests are old.

        A temporary mesh sets them aside instead: its user asked for something else, and it would
        not live to see them finish.
        """
        async with self._database.writing() as tx:
            for duel in await duels.left_over(tx, mesh):
                if mesh and mesh.temporary:
                    await duels.end(tx, duel, "cancelled", "The mesh stopped in mid-duel.")
                else:
                    await _renew(tx, duel)
            self._interrupted = [duel.duel_id for duel in await duels.running(tx)]

    async def keep_time(self) -> None:
        while True:
            # The first wait lets answers that are already in the mailbox land.
            await asyncio.sleep(1)
            try:
                await asyncio.gather(*map(self._pick_up, self._interrupted))
                self._interrupted = []
                await self._follow_the_clock_back()
                await self._skip_late_notes()
                await self._fail_overdue()
            except TryAgain as error:
                log.warning("%s", error)

    async def _pick_up(self, duel_id: str) -> None:
        topic.set(duel_id)
        async with self._database.reading() as tx:
            market = (await _existing(tx, duel_id)).market
        quote = await fresh_quote(self._venues, market)
        async with self._database.writing() as tx:
            duel = await _existing(tx, duel_id)
            if duel.status != "running" or self._seconds_left(duel) < 1:
                return
            if quote and quote.status != "open":
                await _fail(tx, duel, "The market closed while the duel was interrupted.")
                return
            requests = await _due(tx, duel)
        log.info("resuming after a restart")
        await self._send(duel, requests)

    async def _follow_the_clock_back(self) -> None:
        """Otherwise a deadline would be as far off as the clock was wrong."""
        async with self._database.reading() as tx:
            early = await duels.asked_after(tx, now() + _GRACE)
        for duel in early:
            async with self._database.writing() as tx:
                if await _is_unchanged(tx, duel):
                    await duels.update(tx, duel, asked_at=now())

    async def _skip_late_notes(self) -> None:
        late = []
        async with self._database.reading() as tx:
            for duel_id in await notes.duels_awaiting(tx):
                duel = await _existing(tx, duel_id)
                waited_s = (now() - duel.asked_at).total_seconds()
                for request in await _due(tx, duel):
                    limit_s = min(request.within_s, self._timeout.total_seconds())
                    if request.recipient not in MODEL_USERS and waited_s > limit_s:
                        late.append((duel_id, request.recipient, f"It took over {limit_s:g} s."))
        for each in late:
            await self._skip_note(*each)

    async def _fail_overdue(self) -> None:
        async with self._database.reading() as tx:
            overdue = await duels.running(tx, now() - self._timeout - _GRACE)
        for duel in overdue:
            topic.set(duel.duel_id)
            async with self._database.writing() as tx:
                if await _is_unchanged(tx, duel):
                    late = " and the ".join(request.recipient for request in await _due(tx, duel))
                    limit = f"{self._timeout.total_seconds():g} s (MESH_TURN_TIMEOUT_S)"
                    await _fail(tx, duel, f"The {late} did not answer within {limit}.")

    async def _send(self, duel: Duel, requests: list[Request]) -> None:
        try:
            for request in requests:
                await self._node.send(
                    request.recipient,
                    request.message,
                    thread=duel.duel_id,
                    ttl_s=min(self._seconds_left(duel), request.within_s),
                    id=request.id,
                )
        except MeshError as error:
            async with self._database.writing() as tx:
                if await _is_unchanged(tx, duel):
                    await _fail(tx, duel, f"The next step could not be sent. {error}")

    def _seconds_left(self, duel: Duel) -> float:
        return (duel.asked_at + self._timeout - now()).total_seconds()


async def _existing(tx: Transaction, duel_id: str) -> Duel:
    duel = await duels.get(tx, duel_id)
    if duel is None:
        raise MeshError(f"There is no duel {duel_id}.", UNKNOWN_DUEL)
    return duel


async def _is_unchanged(tx: Transaction, seen: Duel) -> bool:
    duel = await _existing(tx, seen.duel_id)
    return (duel.status, duel.attempt, duel.asked_at) == (seen.status, seen.attempt, seen.asked_at)


async def _due(tx: Transaction, duel: Duel) -> list[Request]:
    turns = await duels.turns_of(tx, duel.duel_id)
    sealed = await duels.sealed_turns(tx, duel.duel_id) if len(turns) == duel.turns else []
    return due_requests(duel, turns, sealed, await notes.of(tx, duel))


async def _renew(tx: Transaction, duel: Duel, **changes: object) -> Duel:
    cleared = dict.fromkeys(("error", "waiting", "ended_at"))
    return await duels.update(
        tx, duel, attempt=duel.attempt + 1, status="running", asked_at=now(), **cleared, **changes
    )


async def _fail(tx: Transaction, duel: Duel, reason: str) -> None:
    await duels.end(tx, duel, "failed", reason)
    log.error("failed: %s", reason)
