from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass

from agents.comanager.approvals import Approvals
from agents.comanager.chat import ChatTurns
from agents.comanager.model_connection import Connection, detect
from agents.comanager.proposal_builder import ProposalBuilder
from mesh.agent import Handlers
from mesh.loop import alongside
from mesh.message import Done
from mesh.node import Delivery
from shared.context import Context
from shared.markets.venues import Venues
from shared.protocol.manager import (
    Answer,
    Approval,
    Chat,
    ClearChat,
    ConfigureModel,
    DetectModel,
    Dismiss,
    Propose,
    ProviderChange,
)
from shared.services.manager_view import View
from shared.store import manager
from shared.store.database import Database


@dataclass(frozen=True)
class CoManager:
    context: Context
    database: Database
    connection: Connection
    builder: ProposalBuilder

    async def propose(self, delivery: Delivery[Propose]) -> Answer:
        envelope = delivery.envelope
        proposal = await self.builder.draft(
            envelope.id, delivery.message.suggestion, envelope.signer
        )
        async with self.database.writing() as tx:
            if await manager.find(tx, proposal.id) is None:
                await manager.log(tx, "proposed", proposal, proposal.why)
        return Answer(content=proposal.as_json())

    async def clear(self, delivery: Delivery[ClearChat]) -> Done:
        async with self.database.writing() as tx:
            await manager.clear_chat(tx)
            if delivery.message.empties_queue:
                await manager.empty_queue(tx)
        return Done()

    async def configure(self, delivery: Delivery[ConfigureModel]) -> Done:
        await self._configure(delivery.message)
        return Done()

    async def detect(self, delivery: Delivery[DetectModel]) -> Answer:
        found = await detect(self.context.settings.mesh_detect_ports, delivery.message.prefer)
        id, model, url = found[0].values()
        change = ProviderChange(enabled=True, model=model, endpoint_url=url)
        await self._configure(ConfigureModel(active_provider=id, providers={id: change}))
        return Answer(content={"detected": found[0], "candidates": found, "setupPlan": None})

    async def _configure(self, order: ConfigureModel) -> None:
        async with self.database.writing() as tx:
            self.connection.configure(order, self.context.node.identity)
            await manager.set_status(tx, config=self.connection.view(), last_error=None)


@asynccontextmanager
async def open_agent(context: Context) -> AsyncIterator[Handlers]:
    home, settings = context.home, context.settings
    connection = Connection(home.provider_keys, settings)
    async with Database.open(settings.database(home)) as database, Venues.open(settings) as venues:
        async with database.writing() as tx:
            await manager.set_status(tx, config=connection.view(), busy=False)
        builder = ProposalBuilder(context, database, View(database, home, settings), venues)
        comanager = CoManager(context, database, connection, builder)
        approvals = Approvals(context.node, database)
        context.work_checks.append(approvals.has_unfinished)
        async with alongside(approvals.follow_up()):
            yield {
                Chat: ChatTurns(context, database, connection, builder).chat,
                Propose: comanager.propose,
                ClearChat: comanager.clear,
                ConfigureModel: comanager.configure,
                DetectModel: comanager.detect,
                Approval: approvals.approve,
                Dismiss: approvals.dismiss,
            }
