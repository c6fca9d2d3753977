"""A re-judging as a job. Each ruling is stored with its case as it lands."""

import asyncio

from agents.scheduler.runner import Opened, Runner
from mesh.envelope import derived_id
from mesh.errors import MeshError
from shared.names import MODERATOR
from shared.protocol.duel import Rejudge, Rejudged
from shared.protocol.jobs import RejudgingSpec
from shared.services.jobs.rejudgings import RejudgedCase
from shared.store import jobs
from shared.store.database import Transaction

_AT_ONCE = 8


class RejudgingRunner(Runner[RejudgingSpec]):
    async def open(self, tx: Transaction, job_id: str, spec: RejudgingSpec, asker: str) -> Opened:
        return Opened(job_id, f"{'examples' if spec.of_examples else 'stored duels'}; {spec.model}")

    async def run(self, job_id: str) -> None:
        async with self.database.reading() as tx:
            spec = await jobs.spec_of(tx, job_id, RejudgingSpec)
            cases = list((await jobs.items(tx, job_id, RejudgedCase)).values())
        waiting = [case for case in reversed(cases) if case.new_winner is None]
        done, failures = len(cases) - len(waiting), list[MeshError]()

        async def judge_next() -> None:
            nonlocal done
            case = waiting.pop()
            try:
                case = await self._judged(job_id, spec, case)
                done += 1
            except MeshError as error:
                case.error = self.settings.redactor()(str(error))
                failures.append(error)
            async with self.database.writing() as tx:
                await jobs.save_item(tx, job_id, case.duel_id, case)
                await jobs.advance(tx, job_id, done, len(cases))

        async def work() -> None:
            # After one failure the rest would most likely fail too, and cost as much.
            while waiting and not failures:
                await judge_next()

        await self.advance(job_id, done, len(cases))
        if waiting:
            await judge_next()
        await asyncio.gather(*(work() for _ in range(_AT_ONCE)))
        if failures:
            first = failures[0]
            raise MeshError(f"Stopped after {done} of {len(cases)}. {first}", first.code)

    async def _judged(self, job_id: str, spec: RejudgingSpec, case: RejudgedCase) -> RejudgedCase:
        order = Rejudge(
            id=derived_id(job_id, case.duel_id),
            duel_id=case.duel_id,
            is_example=spec.of_examples,
            model=spec.model,
            prompt=spec.prompt,
        )
        timeout_s = self.settings.mesh_turn_timeout_s + 20
        ruling = (await self.operator.request(MODERATOR, order, Rejudged, timeout_s)).ruling
        again = {
            "new_winner": ruling.winner,
            "new_probability": ruling.probability,
            "new_reasoning": ruling.reasoning,
            "error": None,
        }
        return case.model_copy(update=again)
