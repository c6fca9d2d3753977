"""A scan as a job: debating the best markets until its budget is spent."""

import asyncio
import time
from collections.abc import Collection
from datetime import timedelta
from decimal import Decimal

from agents.scheduler.candidates import Candidate, Shortlist, list_candidates, to_debate
from agents.scheduler.duel_batch import Batch
from agents.scheduler.event_ranking import Covered, each_game_once, for_a_scan
from agents.scheduler.new_events import begin_if_new
from agents.scheduler.runner import RETRY_S, Opened, Runner
from mesh.envelope import derived_id
from mesh.errors import BAD_REQUEST, MeshError
from mesh.text import counted
from shared.clock import now
from shared.context import Context
from shared.duel.forecaster import Forecaster
from shared.duel.lineup import describe_lineup
from shared.markets.venues import Venues
from shared.names import OPERATOR
from shared.protocol.budget import SCAN_BUDGET_SPENT
from shared.protocol.duel import ResumeDuel, StartDuel
from shared.protocol.jobs import SCAN_BUDGET_TOKENS, SCAN_BUDGET_USD, ScanSpec
from shared.record.forecaster_trust import trust_for_advice
from shared.services.duels.order import start_request
from shared.services.duels.summary import lines_in_scan
from shared.store import drift, duels, jobs, model_calls, scans
from shared.store.database import Database, Transaction

_AT_ONCE = 4
_MOST_BESIDE_AN_OUTSIDER = 1
_RECENT = timedelta(hours=24)
"""How long an unfinished scan can be resumed, and a forecast is too new to pay for again."""
_WAITS_FOR_A_VENUE_S, _LONGEST_PAUSE_S = 3600, 60


class ScanRunner(Runner[ScanSpec]):
    def __init__(self, context: Context, database: Database, venues: Venues) -> None:
        super().__init__(context, database, venues)
        self._up_since = now()

    async def open(self, tx: Transaction, job_id: str, spec: ScanSpec, asker: str) -> Opened:
        recipe = derived_id(spec.filters.model_dump_json(), spec.setup.model_dump_json())
        about = f"{spec.filters.describe()}; {describe_lineup(spec.setup.lineup)}"
        same = await scans.get(tx, job_id)
        if not (same or spec.afresh):
            same = await _unfinished(tx, recipe, spec)
        if asker != OPERATOR:
            await _require_no_raise(tx, spec, same)
            await _require_room(tx, same)
        if same:
            job_id = same.scan_id
        await scans.open_scan(tx, job_id, recipe, about, spec)
        return Opened(job_id, about)

    async def run(self, job_id: str) -> None:
        async with self.database.reading() as tx:
            spec = await jobs.spec_of(tx, job_id, ScanSpec)
        markets = await self._choose(job_id, spec)
        async with self.database.writing() as tx:
            await scans.note(tx, job_id, len(markets), stopped_at_budget=False)
        is_spent = False

        async def request_for(duel_id: str) -> StartDuel:
            chosen = markets[duel_id]
            market, choice = await to_debate(self.venues, chosen.event, chosen.markets)
            return start_request(duel_id, market, spec.setup, choice, scan_id=job_id)

        async def may_start(running: int) -> bool:
            nonlocal is_spent
            is_spent = not await self._fits(job_id, spec, running)
            return not is_spent

        async def begin(job_id: str, request: StartDuel | ResumeDuel) -> None:
            forecaster, chosen = self._forecaster(spec).id, markets[request.duel_id]
            await begin_if_new(self, job_id, request, forecaster, chosen, now() - _RECENT)

        batch = Batch(
            self, job_id, spec.setup, _AT_ONCE, request_for, may_start, scan_id=job_id, begin=begin
        )
        failure = await batch.run(*await self._left(job_id, markets, spec.limit))
        waiting, _ = await self._left(job_id, markets, spec.limit)
        if waiting and (is_spent or (failure and failure.code == SCAN_BUDGET_SPENT)):
            async with self.database.writing() as tx:
                await scans.note(tx, job_id, len(markets), stopped_at_budget=True)
        elif failure:
            raise failure

    async def clean_up(self, job_id: str) -> None:
        async with self.database.reading() as tx:
            lines = await lines_in_scan(tx, job_id)
        await self.cancel_duels(job_id, [line.duel_id for line in lines])

    def _forecaster(self, spec: ScanSpec) -> Forecaster:
        return Forecaster.of(spec.setup.lineup, spec.setup.depth or self.settings.depth)

    async def _choose(self, job_id: str, spec: ScanSpec) -> dict[str, Candidate]:
        """Return the events to debate, best first, by the id of a half-paid duel or a new one."""
        shortlist = await self._list(job_id, spec)
        listed, notices = shortlist.candidates, shortlist.notices
        async with self.database.writing() as tx:
            await scans.note_partial(tx, job_id, shortlist.partial)
            await drift.add(tx, shortlist.drift)
        forecaster = self._forecaster(spec)
        async with self.database.reading() as tx:
            trust = await trust_for_advice(tx, forecaster, self.settings)
            covered = await Covered.by(tx, [forecaster.id], now() - _RECENT)
            own = {line.duel_id for line in await lines_in_scan(tx, job_id)}
            begun = await duels.resumable_by_scan(tx, job_id, SCAN_BUDGET_SPENT, now() - _RECENT)
        by_name = {
            name: duel.duel_id
            for duel in begun
            for name in (duel.market_id, Candidate.of(duel.market).event)
        }

        def duel_id_of(each: Candidate) -> str:
            if (new := derived_id(job_id, each.event)) in own:
                return new
            return next(filter(None, map(by_name.get, (each.event, *each.markets))), new)

        wanted = [
            each for each in listed.values() if not covered.has(each) or duel_id_of(each) in own
        ]
        if repeats := len(listed) - len(wanted):
            notices.append(
                f"Left out {counted(repeats, 'event')} already forecast in the last day."
            )
        # Where a game has several events, one that this scan has begun is kept, or the most liquid.
        wanted.sort(key=lambda each: (duel_id_of(each) not in own, -each.liquidity_usd))
        if twice := len(wanted) - len(once := each_game_once(wanted)):
            notices.append(f"Left out {counted(twice, 'event')} on a game that another one has.")
        for notice in notices:
            await self.notify(job_id, notice)
        ranked = for_a_scan(once, covered, is_proven=trust.is_proven)
        return {duel_id_of(each): each for each in ranked}

    async def _list(self, job_id: str, spec: ScanSpec) -> Shortlist:
        """List the candidates. If no venue answers, a new scan fails and a resumed one waits."""
        async with self.database.reading() as tx:
            job = await jobs.get(tx, job_id)
        is_resumed = job is not None and job.asked_at < self._up_since
        deadline, pause_s = time.monotonic() + _WAITS_FOR_A_VENUE_S, RETRY_S
        while True:
            try:
                return await list_candidates(self.venues, spec.filters, self.settings)
            except MeshError:
                if not is_resumed or time.monotonic() >= deadline:
                    raise
            await self.notify(job_id, "No venue answered at first; each gets up to an hour.")
            await asyncio.sleep(pause_s)
            pause_s = min(2 * pause_s, _LONGEST_PAUSE_S)

    async def _left(
        self, scan_id: str, duel_ids: Collection[str], limit: int
    ) -> tuple[list[str], int]:
        """Return the duels still to finish, and how many are finished.

        Those half paid for come first, and last any that failed for a cause of their own.
        """
        async with self.database.reading() as tx:
            lines = await lines_in_scan(tx, scan_id)
            begun = await duels.statuses(tx, [line.duel_id for line in lines])
            paid_for = await duels.statuses(tx, duel_ids)
        failed = (line for line in lines if line.status == "failed")
        doubtful = {line.duel_id for line in failed if line.failure_code != SCAN_BUDGET_SPENT}
        # One that is running is seen out, even if its market is no longer listed.
        running = [id for id, status in begun.items() if status == "running"]
        waiting = [id for id in duel_ids if begun.get(id) not in ("done", "running")]
        waiting.sort(key=lambda id: (id in doubtful, id not in paid_for))
        finished = sum(status == "done" for status in begun.values())
        return running + waiting[: max(limit - finished - len(running), 0)], finished

    async def _fits(self, scan_id: str, spec: ScanSpec, running: int) -> bool:
        """Return whether one more duel is likely to fit. The bookkeeper holds the hard limit."""
        async with self.database.reading() as tx:
            spent = await model_calls.spent_by_scan(tx, scan_id, in_flight=False)
            finished = await duels.finished_in_scan(tx, scan_id)
        growth = 1 + Decimal(running + 1) / finished if finished else 1
        return (
            spent.priced_usd * growth <= spec.budget_usd
            and spent.unpriced_tokens * growth <= spec.budget_tokens
        )


async def _unfinished(tx: Transaction, recipe: str, spec: ScanSpec) -> scans.Scan | None:
    """Return a like scan to resume. One that spent its budget needs a larger one."""
    scan = await scans.newest_like(tx, recipe, now() - _RECENT)
    if not (scan and (job := await jobs.get(tx, scan.scan_id))):
        return None
    is_raised = spec.budget_usd > scan.budget_usd or spec.budget_tokens > scan.budget_tokens
    return scan if job.status != "done" or (scan.stopped_at_budget and is_raised) else None


async def _require_no_raise(tx: Transaction, spec: ScanSpec, earlier: scans.Scan | None) -> None:
    usd = earlier.budget_usd if earlier else SCAN_BUDGET_USD
    tokens = earlier.budget_tokens if earlier else SCAN_BUDGET_TOKENS
    if spec.budget_usd > usd or spec.budget_tokens > tokens:
        raise MeshError(
            f"Only the operator can raise a scan's budget above ${usd:,.2f} and {tokens:,} tokens.",
            BAD_REQUEST,
        )
    if earlier and spec.limit > (most := (await jobs.spec_of(tx, earlier.scan_id, ScanSpec)).limit):
        raise MeshError(f"Only the operator can raise this scan's limit of {most}.", BAD_REQUEST)


async def _require_room(tx: Transaction, earlier: scans.Scan | None) -> None:
    """Refuse one scan too many, since each has its own budget and so raises the total."""
    own = earlier and earlier.scan_id
    others = [job for job in await jobs.unfinished(tx) if job.kind == "scan" and job.job_id != own]
    if len(others) > _MOST_BESIDE_AN_OUTSIDER:
        raise MeshError(
            f"{len(others)} scans are running; wait for one to end, or stop it. "
            "Only the operator can run more.",
            BAD_REQUEST,
        )
