"""Starting, resuming and cancelling duels, and following them."""

from pydantic import BaseModel, ConfigDict

from shared.clock import Moment
from shared.duel.advice import VerdictAnswer
from shared.duel.assessment import Assessment
from shared.duel.lineup import Lineup
from shared.duel.options import DuelOptions
from shared.names import BEAR, BULL, JUDGE
from shared.services.commands import DUEL_AGENTS
from shared.services.duels import control
from shared.services.duels.ask import DuelQuestion, ask
from shared.services.duels.costs import DepthCosts, own_depth_costs
from shared.services.duels.example_duel import example_report
from shared.services.duels.order import NewDuel, ResumeOrder
from shared.services.duels.questions import AnsweredQuestion
from shared.services.duels.report import DuelReport, report_on
from shared.services.duels.summary import DuelLine, history
from shared.services.duels.verdict_brief import VerdictBrief
from shared.services.stop_orders import noting_a_failed_stop
from shared.store import duels
from shared.store.database import Transaction
from web.api import Routes
from web.request_parsing import Page, Query
from web.services import Services

routes = Routes()


class OneDuel(Query):
    duel_id: str


class DuelToPrice(DuelOptions):
    model_config = ConfigDict(extra="ignore", strict=False)


class DuelToCancel(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True)

    duel_id: str


class StartedDuel(BaseModel):
    duel_id: str
    market_id: str
    started_at: Moment


class RunningDuel(StartedDuel):
    alive: bool
    """Whether every agent that it needs is on the mesh."""


class RunningDuels(BaseModel):
    active: RunningDuel | None
    running: list[RunningDuel]


class DuelProgress(BaseModel):
    """A duel's status, so that a caller that polls can tell when no verdict is coming."""

    duel_id: str
    status: duels.Status | None = None
    failure: str | None = None
    failure_code: str | None = None
    waiting: str | None = None
    models: Lineup | None = None


class TranscriptReply(DuelProgress):
    turns: list[duels.TurnRecord]


class VerdictReply(DuelProgress):
    advice: VerdictAnswer | None
    brief: VerdictBrief | None = None
    verdict: duels.VerdictRecord | None
    assessment: Assessment | None


class DuelHistory(BaseModel):
    duels: list[DuelLine]


class AgentLink(BaseModel):
    reachable: bool
    public_key: str
    peering: bool


class DuelAgents(BaseModel):
    bull: bool
    bear: bool
    judge: bool
    detail: dict[str, AgentLink]


@routes.post("/api/start-duel")
async def start(services: Services, body: NewDuel) -> StartedDuel:
    """Start a duel.

    It answers as soon as the duel is stored. `market_id` is any market but a file. A `duel_id` of
    your own makes the request safe to repeat. With `unless_running`, a duel that is already running
    on the market is the reply, and nothing is bought. With `mine_for`, the order is refused unless
    the bull backs that outcome.
    """
    request = await body.request(services.venues, services.settings)
    launch = control.join_or_launch if body.unless_running else control.launch
    report = await launch(services.operator, services.database, request)
    return StartedDuel.model_validate(report, from_attributes=True)


@routes.post("/api/resume-duel")
async def resume(services: Services, body: ResumeOrder) -> DuelReport:
    """Continue a failed or cancelled duel.

    It goes on from its stored turns, with other models if the body names them.
    """
    request = await body.request(services.database)
    return await control.launch(services.operator, services.database, request)


@routes.post("/api/cancel-duel")
async def cancel(services: Services, body: DuelToCancel) -> DuelReport:
    """Stop a duel.

    One that has ended is left as it is.
    """
    with noting_a_failed_stop(services.home, "duel", body.duel_id):
        return await control.cancel(services.operator, services.database, body.duel_id)


@routes.post("/api/ask-duel")
async def ask_about(services: Services, body: DuelQuestion) -> AnsweredQuestion:
    """Ask about a finished duel.

    It waits for the answer. The same question within an hour is not paid for again.
    """
    return await ask(services.operator, services.database, services.settings, body)


@routes.get("/api/start-duel")
async def running(services: Services) -> RunningDuels:
    """The running duels.

    `active` is the newest, or null.
    """
    async with services.database.reading() as tx:
        found = await duels.running(tx)
    alive = bool(found) and await services.operator.connected_agents() >= set(DUEL_AGENTS)
    rows = [RunningDuel(**dict(duel), alive=alive) for duel in found]
    return RunningDuels(active=rows[0] if rows else None, running=rows)


@routes.get("/api/transcript", polled=True)
async def transcript(services: Services, query: OneDuel) -> TranscriptReply:
    """The turns so far."""
    async with services.database.reading() as tx:
        turns = await duels.turns_of(tx, query.duel_id)
        return TranscriptReply(**dict(await _progress(tx, query.duel_id)), turns=turns)


@routes.get("/api/verdict", polled=True)
async def verdict(services: Services, query: OneDuel) -> VerdictReply:
    """The verdict.

    `advice` is the answer, and is null until there is a verdict.
    """
    async with services.database.reading() as tx:
        found, assessment = await duels.verdict_of(tx, query.duel_id)
        progress = await _progress(tx, query.duel_id)
    advice = assessment and VerdictAnswer.of(assessment)
    brief = found and (await report_on(services.database, query.duel_id)).brief
    return VerdictReply(
        **dict(progress), verdict=found, assessment=assessment, advice=advice, brief=brief
    )


@routes.get("/api/duel", polled=True)
async def report(services: Services, query: OneDuel) -> DuelReport:
    """The whole report, as `run-duel --json` prints it."""
    return await report_on(services.database, query.duel_id)


@routes.get("/api/depths")
async def depths(services: Services, query: DuelToPrice) -> DepthCosts:
    """Each depth's likely cost.

    It is for the models that the query names, or else the mesh's own.
    """
    return await own_depth_costs(services.database, query, services.settings)


@routes.get("/api/example-duel")
async def example(services: Services) -> DuelReport:
    """A bundled example.

    Its `notice` says how it was made.
    """
    return example_report(services.settings)


@routes.get("/api/duels", polled=True)
async def past_duels(services: Services, query: Page) -> DuelHistory:
    """Past duels.

    The newest is first, and backtests are left out.
    """
    async with services.database.reading() as tx:
        return DuelHistory(duels=await history(tx, query.limit, query.offset))


@routes.get("/api/mesh-status")
async def mesh_status(services: Services) -> DuelAgents:
    """Whether the debaters and judge are connected."""
    up, keys = await services.operator.connected_agents(), services.operator.node.roster.keys
    detail = {
        name: AgentLink(
            reachable=name in up, public_key=keys.get(name, b"").hex(), peering=name in up
        )
        for name in DUEL_AGENTS
    }
    return DuelAgents(bull=BULL in up, bear=BEAR in up, judge=JUDGE in up, detail=detail)


async def _progress(tx: Transaction, duel_id: str) -> DuelProgress:
    duel = await duels.get(tx, duel_id)
    return DuelProgress(**dict(duel), failure=duel.error) if duel else DuelProgress(duel_id=duel_id)
