"""One turn of conversation, from the operator's words to a reply and its proposals."""

import asyncio
import json
from dataclasses import dataclass, field
from typing import Any

from pydantic import ValidationError

from agents.comanager import chat_context, rule_based_reply
from agents.comanager.answer import Advice
from agents.comanager.model_connection import Connection
from agents.comanager.proposal_builder import ProposalBuilder
from mesh.envelope import derived_id
from mesh.errors import BAD_REQUEST, MeshError, explain
from mesh.node import Delivery
from mesh.text import one_line, printable
from shared.clock import now, stamp
from shared.context import Context
from shared.llm.models import Models
from shared.llm.prompt import Prompt
from shared.llm.usage import Step
from shared.manager.conversation import Said
from shared.manager.proposal import Proposal
from shared.names import COMANAGER
from shared.protocol.manager import Answer, Chat
from shared.roles.meter import BudgetMeter
from shared.store import manager
from shared.store.database import Database

_REMEMBERED = 10
_LISTED = {"id", "kind", "title", "status", "rejection", "failure"}


@dataclass(frozen=True)
class ChatTurns:
    context: Context
    database: Database
    connection: Connection
    builder: ProposalBuilder
    _turn: asyncio.Lock = field(default_factory=asyncio.Lock)

    async def chat(self, delivery: Delivery[Chat]) -> Answer:
        if self._turn.locked():
            raise MeshError("The co-manager is still answering the last message.", BAD_REQUEST)
        async with self._turn:
            try:
                return await self._take_turn(delivery)
            except MeshError as error:
                reason = self.connection.redact(str(error))
                async with self.database.writing() as tx:
                    await manager.set_status(tx, last_error=reason)
                raise MeshError(reason, BAD_REQUEST) from None
            finally:
                async with self.database.writing() as tx:
                    await manager.set_status(tx, busy=False)

    async def _take_turn(self, delivery: Delivery[Chat]) -> Answer:
        turn_id, model = delivery.envelope.id, self.connection.model()
        text = printable(self.connection.redact(delivery.message.text))
        guided = await self._store_message(turn_id, text, delivery.message.about)
        state = await self.builder.view.state()
        collider = chat_context.collider_desk(state)
        duels = await chat_context.duel_desk(self.database, self.context.settings, text)
        if model is None:
            advice = Advice(reply=one_line(rule_based_reply.explain(text, collider, duels), 1900))
        else:
            talk = state.llm_manager
            dossier = {
                "you_are": COMANAGER,
                "now": stamp(now()),
                "collider_desk": collider,
                "duel_desk": duels,
                "proposals_so_far": [p.model_dump(include=_LISTED) for p in talk.pending_actions],
                "conversation": [
                    {"role": each.role, "content": each.content}
                    for each in talk.history[-_REMEMBERED:-1]
                ],
                "operator_is_correcting": guided and guided.change.model_dump(),
                "operator_says": text,
            }
            step = Step(duel_id=turn_id, attempt=1, name="chat", is_duel=False)
            async with Models(model[1]) as models:
                advice = await models.ask(
                    model[0],
                    Prompt.of("agents.comanager"),
                    self.connection.redact(json.dumps(dossier, ensure_ascii=False)),
                    Advice,
                    BudgetMeter(self.context.node, step),
                    self.context.settings.mesh_turn_timeout_s,
                )
        return await self._reply(turn_id, advice, model and model[0])

    async def _store_message(self, turn_id: str, text: str, about: str | None) -> Proposal | None:
        async with self.database.writing() as tx:
            guided = await manager.existing(tx, about) if about else None
            if guided:
                guided.require_able_to("guide")
            is_new = await manager.add_message(tx, Said(id=turn_id, role="user", content=text))
            if guided and is_new:
                guided.guided_at, guided.guide_message = now(), text
                await manager.log(tx, "guided", guided, text)
            await manager.set_status(tx, busy=True, last_error=None)
        return guided

    async def _reply(self, turn_id: str, advice: Advice, model: str | None) -> Answer:
        proposals, paragraphs = await self._draft_all(turn_id, advice, model or "")
        said = Said(
            id=derived_id(turn_id, "reply"),
            role="assistant",
            content="\n\n".join([advice.reply, *paragraphs]),
            rule_based=model is None,
        )
        summary = advice.summary or None
        async with self.database.writing() as tx:
            # After a crash the turn may be taken again, and the first answer stands.
            if await manager.add_message(tx, said):
                for proposal in proposals:
                    await manager.log(tx, "proposed", proposal, proposal.why)
            provider = model and model.partition(":")[0]
            await manager.set_status(tx, last_summary=summary, last_provider=provider)
        content: dict[str, Any] = {
            "assistantMessage": said.as_json(),
            "summary": summary,
            "actions": [proposal.as_json() for proposal in proposals],
        }
        return Answer(content=content)

    async def _draft_all(
        self, turn_id: str, advice: Advice, model: str
    ) -> tuple[list[Proposal], list[str]]:
        """Return the valid proposals, and a sentence on each one that was dropped."""
        proposals, dropped = [], []
        for number, draft in enumerate(advice.proposals):
            try:
                id = derived_id(turn_id, number)
                proposals.append(await self.builder.draft(id, draft.suggestion(), model))
                continue
            except ValidationError as error:
                reason = f"It is not a proposal ({explain(error)})."
            except (ValueError, RecursionError):
                reason = "Its payload is not JSON."
            except MeshError as error:
                reason = str(error)
            dropped.append(f'Dropped "{one_line(draft.title or draft.kind, 80)}". {reason}')
        return proposals, dropped
