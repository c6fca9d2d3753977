"""Asking for stored debates to be judged again, and what came of it."""

from dataclasses import replace
from statistics import fmean

from pydantic import BaseModel, ConfigDict, Field

from mesh.errors import BAD_REQUEST, MeshError
from shared.config.settings import Settings
from shared.duel.lineup import Lineup, models_in
from shared.duel.options import DuelOptions, ModelName
from shared.llm.providers import HOW_TO_CONNECT
from shared.protocol.jobs import MAX_PROMPT_CHARS, RejudgingSpec
from shared.services.duels.judge_examples import examples
from shared.services.duels.report import find_duel
from shared.services.jobs.control import JobPlan
from shared.store import duels, jobs, record
from shared.store.database import Database, Transaction

MOST_CASES = 10_000
_RECENT_JOBS = 200


class RejudgedCase(BaseModel):
    duel_id: str
    question: str
    winner: str
    probability: float | None = None
    happened: int | None = None
    new_winner: str | None = None
    new_probability: float | None = None
    new_reasoning: str | None = None
    error: str | None = None

    @property
    def is_flip(self) -> bool:
        return self.new_winner not in (None, self.winner)


class BrierChange(BaseModel):
    n: int
    before: float
    after: float
    change: float


class RejudgingReport(BaseModel):
    model: str
    n: int
    """How many of the cases have been judged again."""
    flips: int
    brier: BrierChange | None
    """The change in Brier score, on the cases whose market has resolved."""
    cases: list[RejudgedCase]


class RejudgingOrder(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    duel_ids: list[str] = Field([], max_length=MOST_CASES, description="Else the newest duels.")
    limit: int = Field(50, ge=1, le=MOST_CASES, description="How many of the newest.")
    examples: bool = Field(False, description="Use the bundled debates instead.")
    prompt: str | None = Field(None, pattern=r"\S", max_length=MAX_PROMPT_CHARS)
    model: ModelName | None = None

    async def plan(self, database: Database, settings: Settings) -> JobPlan:
        judge = models_in(DuelOptions(model=self.model).settled(settings).models).get("judge")
        if judge is None:
            raise MeshError(f"Re-judging needs a model. {HOW_TO_CONNECT}", BAD_REQUEST)
        cases = _example_cases() if self.examples else await self._stored_cases(database)
        if not cases:
            raise MeshError(
                "No stored duel was judged by a model; try the examples.",
                BAD_REQUEST,
                hint="`mesh duels rejudge --examples` judges them.",
            )
        model = str(judge)
        spec = RejudgingSpec(model=model, prompt=self.prompt, of_examples=self.examples)
        lineup = Lineup(bull=model, bear=model, judge=model)
        plan = JobPlan(spec, lineup, {case.duel_id: case for case in cases})
        async with database.reading() as tx:
            return replace(plan, job_id=await _unfinished_job_id(tx, plan) or plan.job_id)

    async def _stored_cases(self, database: Database) -> list[RejudgedCase]:
        """Return the stored cases, less the baseline's, whose turns quote the price."""
        cases, scored_markets = dict[str, RejudgedCase](), set[str]()
        async with database.reading() as tx:
            wanted = self.duel_ids or await duels.newest_ids(tx, MOST_CASES)
        for typed in wanted:
            report = await find_duel(database, typed)
            is_new = not report.baseline and report.duel_id not in cases
            if report.verdict and is_new:
                debated = report.framing.backed_by("bull")
                # A judge is compared with a judge, and not with a review that saw the price.
                blind = report.deliberation.blind
                async with database.reading() as tx:
                    happened = await record.happened(tx, report.duel_id, debated)
                if report.market_id in scored_markets:
                    happened = None  # A market counts once.
                elif happened is not None:
                    scored_markets.add(report.market_id)
                cases[report.duel_id] = RejudgedCase(
                    duel_id=report.duel_id,
                    question=report.market.question,
                    winner=report.verdict.winner,
                    probability=blind.probabilities[debated]
                    if blind
                    else report.verdict.probability,
                    happened=happened,
                )
            if len(cases) == self.limit and not self.duel_ids:
                break
        return list(cases.values())


async def _unfinished_job_id(tx: Transaction, plan: JobPlan) -> str | None:
    """Return the id of a recent unfinished job on the same cases, whose rulings are paid for."""
    for job in await jobs.newest(tx, _RECENT_JOBS):
        if (
            job.kind == "rejudging"
            and job.status in ("stopped", "failed")
            and await jobs.spec_of(tx, job.job_id, RejudgingSpec) == plan.spec
            and (await jobs.items(tx, job.job_id, RejudgedCase)).keys() == plan.items.keys()
        ):
            return job.job_id
    return None


def _example_cases() -> list[RejudgedCase]:
    return [
        RejudgedCase(duel_id=name, question=example.brief.question, winner=example.winner)
        for name, example in examples().items()
    ]


async def rejudging_report(tx: Transaction, job_id: str) -> RejudgingReport:
    cases = list((await jobs.items(tx, job_id, RejudgedCase)).values())
    pairs = [
        ((case.probability - case.happened) ** 2, (case.new_probability - case.happened) ** 2)
        for case in cases
        if case.happened is not None
        and case.probability is not None
        and case.new_probability is not None
    ]
    brier = None
    if pairs:
        before, after = map(fmean, zip(*pairs, strict=True))
        brier = BrierChange(n=len(pairs), before=before, after=after, change=after - before)
    return RejudgingReport(
        model=(await jobs.spec_of(tx, job_id, RejudgingSpec)).model,
        n=sum(case.new_winner is not None for case in cases),
        flips=sum(case.is_flip for case in cases),
        brier=brier,
        cases=cases,
    )
