"""Asking for a market to be watched, and the watchlist."""

from dataclasses import replace
from decimal import Decimal

from pydantic import BaseModel, Field

from mesh.errors import BAD_REQUEST, NOT_FOUND, MeshError
from mesh.roster import Roster
from shared.clock import Moment
from shared.config.home import Home
from shared.config.settings import Settings
from shared.duel.assessment import Recommendation
from shared.duel.options import DuelOptions
from shared.duel.terms import Choice, frame
from shared.markets.venues import VENUES, Venues
from shared.money import Share
from shared.names import SCHEDULER
from shared.protocol.jobs import DAY_S, WatchSpec, WatchTerms
from shared.services.commands import Operator
from shared.services.jobs.control import JobPlan, follow_job, stop_job
from shared.store import alerts, duels, watches
from shared.store.database import Database, Transaction

_ALERTS_SHOWN = 20


class WatchOrder(DuelOptions):
    """Watching a market again changes only what is given."""

    market_id: str = Field(min_length=1, max_length=2000)
    champion_outcome: str | None = None
    every_s: float | None = Field(None, ge=1, le=366 * DAY_S, description="A day at first.")
    move: float | None = Field(None, ge=0.01, le=1, description="In price; 0.05 at first.")

    async def plan(self, database: Database, venues: Venues, settings: Settings) -> JobPlan:
        market = await venues.find(self.market_id)
        if market.venue not in VENUES:
            raise MeshError("Only a market at a venue can be watched.", BAD_REQUEST)
        market.require_open()
        async with database.reading() as tx:
            known = await watches.get(tx, market.ref)
        was = known.terms if known else WatchTerms(market=market)
        choice = Choice(champion=self.champion_outcome) if self.champion_outcome else was.choice
        if (framing := frame(market, choice)).mode in ("champion", "event"):
            # Otherwise YES would come to mean whoever is the favourite at the time.
            choice = Choice(champion=framing.bull_outcome)
        given = self.model_dump(include=set(DuelOptions.model_fields), exclude_none=True)
        options = was.options.model_copy(update=given)
        terms = WatchTerms(
            market=market,
            choice=choice,
            options=options,
            every_s=self.every_s or was.every_s,
            move=Decimal(str(self.move)) if self.move else was.move,
        )
        models = options.settled(settings).models if options.named_models else None
        return JobPlan(WatchSpec(terms=terms), models)


def with_webhook(plan: JobPlan, url: str, roster: Roster) -> JobPlan:
    """The address is a secret, so it crosses the mesh in a box that only the scheduler opens."""
    boxed = roster.box(SCHEDULER, url)
    return replace(plan, spec=plan.spec.model_copy(update={"boxed_webhook": boxed}))


class WatchAdvice(BaseModel):
    recommended_position: Recommendation
    proven: bool


class WatchLine(watches.WatchState):
    job_id: str
    market_id: str
    question: str
    every_s: float
    move: Share
    advice: WatchAdvice | None
    """That of its newest duel, once there is a verdict."""


class Alert(BaseModel):
    id: str
    event: str
    market_id: str
    message: str
    at: Moment
    duel_id: str | None = None
    position: Recommendation | None = None
    previous: Recommendation | None = None
    stake_usd: float | None = None
    resolution: str | None = None
    trouble: str | None
    """Why some channel has not taken it."""


class Watchlist(BaseModel):
    watches: list[WatchLine]
    alerts: list[Alert]
    """The newest."""


async def watchlist(tx: Transaction) -> Watchlist:
    lines = []
    for job_id, watch in (await watches.every(tx)).items():
        _, advice = await duels.verdict_of(tx, watch.duel_id or "")
        lines.append(
            WatchLine(
                **dict(watch),
                job_id=job_id,
                market_id=watch.terms.market.ref,
                question=watch.terms.market.question,
                every_s=watch.terms.every_s,
                move=watch.terms.move,
                advice=advice and WatchAdvice.model_validate(advice, from_attributes=True),
            )
        )
    newest = await alerts.newest(tx, ("position", "resolved"), _ALERTS_SHOWN)
    told = [Alert(**notice.model_dump(), trouble=trouble) for notice, trouble in newest]
    return Watchlist(watches=lines, alerts=told)


async def watch_on(database: Database, venues: Venues, typed: str) -> str:
    """Its job's id. A market's own id needs no venue, so a market that has gone is still found."""
    async with database.reading() as tx:
        job_id = await watches.job_of(tx, typed)
    if job_id is None:
        market = await venues.find(typed)
        async with database.reading() as tx:
            job_id = await watches.job_of(tx, market.ref)
    if job_id is None:
        raise MeshError("That market is not being watched.", NOT_FOUND)
    return job_id


async def unwatch(home: Home, operator: Operator, database: Database, job_id: str) -> None:
    await stop_job(operator, database, job_id)
    await follow_job(home, database, job_id)
