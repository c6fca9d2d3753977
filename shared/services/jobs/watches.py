"""Asking for a market to be watched, and the watchlist."""

from dataclasses import replace
from decimal import Decimal

from pydantic import BaseModel, Field

from mesh.errors import BAD_REQUEST, NOT_FOUND, MeshError
from mesh.roster import Roster
from mesh.text import one_line
from shared.clock import Moment
from shared.config.home import Home
from shared.config.settings import Settings
from shared.config.venues import VENUES
from shared.duel.advice import VerdictAnswer
from shared.duel.assessment import Recommendation
from shared.duel.options import DuelOptions
from shared.duel.terms import Choice, frame
from shared.markets.market import Market
from shared.markets.venues import Venues
from shared.money import Share
from shared.names import SCHEDULER
from shared.protocol.jobs import DAY_S, TradersView, WatchSpec, WatchTerms
from shared.services.commands import Operator
from shared.services.jobs.control import JobPlan, follow_job, stop_job
from shared.store import alerts, duels, watches
from shared.store.database import Database, Transaction

_ALERTS_SHOWN = 20


class WatchOrder(TradersView, DuelOptions):
    """An order to watch a market.

    Watching an outcome again changes only what is given. `mine` and `note` go into one duel.
    """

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
            choice = self._choice(market, list(await watches.jobs_on(tx, market.ref)))
            known = await watches.get(tx, market.ref, choice.champion or "")
        was = known.terms if known else WatchTerms(market=market)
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
        view = TradersView(mine=self.mine, note=self.note)
        return JobPlan(WatchSpec(terms=terms, view=None if view == TradersView() else view), models)

    def _choice(self, market: Market, watched: list[str]) -> Choice:
        """Choose the named outcome, or else the one already watched, or else the favourite."""
        named = self.champion_outcome
        if not named and len(watched) > 1:
            raise MeshError(
                f"This market has watches on {' and '.join(watched)}; name the outcome.",
                BAD_REQUEST,
            )
        if not named and self.mine is not None and not market.is_binary:
            raise MeshError("Name the outcome that your own forecast is for.", BAD_REQUEST)
        already = next(iter(watched), None) or None
        framing = frame(market, Choice(champion=named or already))
        # It is pinned, or YES would come to mean whoever is the favourite at the time.
        return Choice(champion=already if market.is_binary else framing.bull_outcome)


def with_webhook(plan: JobPlan, url: str, roster: Roster) -> JobPlan:
    """Add a webhook to a plan, encrypted for the scheduler, since the address is a secret."""
    boxed = roster.box(SCHEDULER, url)
    return replace(plan, spec=plan.spec.model_copy(update={"boxed_webhook": boxed}))


class WatchLine(watches.WatchState):
    job_id: str
    market_id: str
    question: str
    outcome: str
    """The outcome that `price` is for."""
    mine: float | None
    """The trader's own forecast, until a duel has put it on the record."""
    every_s: float
    move: Share
    advice: VerdictAnswer | None
    """The answer of its newest duel, once there is a verdict."""


class Alert(BaseModel):
    id: str
    event: str
    market_id: str
    message: str
    at: Moment
    duel_id: str | None = None
    action: str | None = None
    outcome: str | None = None
    """The outcome that the answer is about."""
    position: Recommendation | None = None
    previous: Recommendation | None = None
    stake_usd: float | None = None
    resolution: str | None = None
    trouble: str | None
    """The last delivery error, if a channel has not taken it."""


class Watchlist(BaseModel):
    watches: list[WatchLine]
    alerts: list[Alert]
    """The newest alerts."""


async def watchlist(tx: Transaction) -> Watchlist:
    lines = []
    for job_id, watch in (await watches.every(tx)).items():
        _, advice = await duels.verdict_of(tx, watch.duel_id or "")
        lines.append(
            WatchLine(
                **watch.model_dump(include=set(watches.WatchState.model_fields)),
                job_id=job_id,
                market_id=watch.terms.market.ref,
                question=watch.terms.market.question,
                outcome=watch.terms.outcome or watch.terms.market.outcomes[0].name,
                mine=watch.view and watch.view.mine,
                every_s=watch.terms.every_s,
                move=watch.terms.move,
                advice=advice and VerdictAnswer.of(advice),
            )
        )
    newest = await alerts.newest(tx, ("position", "resolved"), _ALERTS_SHOWN)
    told = [Alert(**notice.model_dump(), trouble=trouble) for notice, trouble in newest]
    return Watchlist(watches=lines, alerts=told)


async def watches_on(
    database: Database, venues: Venues, typed: str, outcome: str | None = None
) -> list[str]:
    """Return the job ids of a market's watches. A market's own id is found without its venue."""
    async with database.reading() as tx:
        found = await watches.jobs_on(tx, typed)
    if not found:
        market = await venues.find(typed)
        async with database.reading() as tx:
            found = await watches.jobs_on(tx, market.ref)
    wanted = outcome and one_line(outcome).casefold()
    job_ids = [
        id for name, id in found.items() if not (wanted and name) or name.casefold() == wanted
    ]
    if not job_ids:
        raise MeshError(f"That {'outcome' if found else 'market'} is not being watched.", NOT_FOUND)
    return job_ids


async def unwatch(home: Home, operator: Operator, database: Database, job_ids: list[str]) -> None:
    for job_id in job_ids:
        await stop_job(operator, database, job_id)
        await follow_job(home, database, job_id)
