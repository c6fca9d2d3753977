"""A backtest as a job. A row's outcome stays here: a duel is told only its market."""

from agents.scheduler.duel_batch import Batch
from agents.scheduler.runner import Opened, Runner
from mesh.errors import MeshError
from shared.duel.lineup import describe_lineup
from shared.protocol.duel import StartDuel
from shared.protocol.jobs import BacktestSpec
from shared.services.duels.order import start_request
from shared.services.jobs.backtests.rows import Row
from shared.store import duels, jobs
from shared.store.database import Transaction


class BacktestRunner(Runner[BacktestSpec]):
    async def open(self, tx: Transaction, job_id: str, spec: BacktestSpec, asker: str) -> Opened:
        return Opened(job_id, f"{spec.source}; {describe_lineup(spec.setup.lineup)}")

    async def run(self, job_id: str) -> None:
        async with self.database.reading() as tx:
            spec = await jobs.spec_of(tx, job_id, BacktestSpec)
            rows = await jobs.items(tx, job_id, Row)

        async def request_for(duel_id: str) -> StartDuel:
            return start_request(duel_id, rows[duel_id].market, spec.setup)

        waiting = await self._unfinished(list(rows))
        batch = Batch(self, job_id, spec.setup, spec.at_once, request_for)
        failure = await batch.run(waiting, len(rows) - len(waiting))
        if left := await self._unfinished(waiting):
            cause = failure or MeshError("The log says why each failed.")
            raise MeshError(
                f"{len(left)} of {len(rows)} duels did not finish; start the same backtest again "
                f"to go on. {cause}",
                cause.code,
            )

    async def clean_up(self, job_id: str) -> None:
        """Cancel the duels that no other backtest of the same file shares."""
        async with self.database.reading() as tx:
            duel_ids = await jobs.unshared_keys(tx, job_id)
        await self.cancel_duels(job_id, duel_ids)

    async def _unfinished(self, duel_ids: list[str]) -> list[str]:
        async with self.database.reading() as tx:
            begun = await duels.statuses(tx, duel_ids)
        return [duel_id for duel_id in duel_ids if begun.get(duel_id) != "done"]
