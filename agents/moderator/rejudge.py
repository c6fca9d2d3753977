"""Puts a stored debate to the judge again. The duel's own verdict and bet are never touched."""

import asyncio
from dataclasses import dataclass, field
from weakref import WeakValueDictionary

from mesh.envelope import unseal
from mesh.errors import MeshError
from mesh.message import Done
from mesh.node import Delivery
from shared.context import Context
from shared.duel.forecaster import Forecaster
from shared.duel.terms import Brief
from shared.llm.usage import Step
from shared.names import BOOKKEEPER, JUDGE
from shared.protocol.duel import DuelTranscript, DuelVerdict, Rejudge, Rejudged
from shared.protocol.record import Forecast, Probability, QuotedOutcome
from shared.services.duels.judge_examples import examples
from shared.services.duels.report import UNKNOWN_DUEL
from shared.store import duels, notes
from shared.store.database import Database


@dataclass(frozen=True)
class Rejudger:
    context: Context
    database: Database
    _locks: WeakValueDictionary[str, asyncio.Lock] = field(default_factory=WeakValueDictionary)

    async def rejudge(self, delivery: Delivery[Rejudge]) -> Rejudged:
        order, node = delivery.message, self.context.node
        id = f"rejudge-{order.id or delivery.envelope.id}"
        transcript = await self._transcript(
            order, Step(duel_id=id, attempt=1, name="verdict", is_duel=False)
        )
        timeout_s = min(self.context.settings.mesh_turn_timeout_s, delivery.envelope.seconds_left)
        sealed = await self._judged_once(order.duel_id, transcript, timeout_s)
        verdict = DuelVerdict(**unseal(sealed, node.roster, is_stored=True).payload)
        brief = transcript.brief
        chances = verdict.ruling.chances(brief.framing.bull_outcome)
        forecast = Forecast(
            id=id,
            mode="rejudge",
            market_id=transcript.market_id,
            question=brief.question,
            category=brief.category,
            made_at=verdict.produced_at,
            was_open=False,
            forecaster=Forecaster(models=(verdict.model,)),
            prompt_sha256=verdict.prompt_sha256,
            outcomes=[QuotedOutcome(name=outcome) for outcome in chances],
            probabilities=[Probability(name=JUDGE, chances=chances, signed=sealed)],
        )
        await node.request(BOOKKEEPER, forecast, Done, timeout_s=15, thread=id)
        return Rejudged(id=id, ruling=verdict.ruling)

    async def _judged_once(
        self, duel_id: str, transcript: DuelTranscript, timeout_s: float
    ) -> bytes:
        id = transcript.step.duel_id
        async with self._locks.setdefault(id, asyncio.Lock()):
            async with self.database.reading() as tx:
                if sealed := await duels.rejudging(tx, id):
                    return sealed
            answer = await self.context.node.exchange(
                JUDGE, transcript, DuelVerdict, timeout_s=timeout_s, thread=id
            )
            async with self.database.writing() as tx:
                await duels.add_rejudging(tx, id, duel_id, answer.sealed)
            return answer.sealed

    async def _transcript(self, order: Rejudge, step: Step) -> DuelTranscript:
        asked = {"step": step, "model": order.model, "prompt": order.prompt}
        if order.is_example:
            example = examples().get(order.duel_id)
            if example is None:
                raise MeshError(f"There is no example {order.duel_id}.", UNKNOWN_DUEL)
            turns = example.as_turns(order.duel_id)
            about = {"market_id": "example", "brief": example.brief, "turns": len(turns)}
            return DuelTranscript.model_validate(
                asked | about | {"sealed_turns": [], "example_turns": turns}
            )
        async with self.database.reading() as tx:
            duel, sealed = (
                await duels.get(tx, order.duel_id),
                await duels.sealed_turns(tx, order.duel_id),
            )
            if duel is None or duel.status != "done":
                raise MeshError(f"There is no judged duel {order.duel_id}.", UNKNOWN_DUEL)
            specialist_input = (await notes.of(tx, duel)).for_models()
        # It is told the date of the debate, not today's.
        brief = Brief.of(duel.market, duel.framing, duel.as_of)
        about = {"market_id": duel.market_id, "brief": brief, "turns": duel.turns}
        read = {"sealed_turns": sealed, "specialist_input": specialist_input}
        return DuelTranscript.model_validate(asked | about | read | {"of_duel": duel.duel_id})
