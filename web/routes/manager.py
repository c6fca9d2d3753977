"""The planner's state, scores and logs."""

from typing import Annotated

from pydantic import Field
from starlette.responses import Response

from shared.clock import Moment
from shared.collider.camel_models import Camel
from shared.collider.eligibility import Eligibility
from shared.collider.log_entries import RunEntry, ThrowEntry
from shared.collider.result_entry import ArtifactDocument, ResultEntry
from shared.collider.search_results import LatestSearch
from shared.collider.units import Id
from shared.services import collider_history
from shared.services.collider_history import Games, Reveals
from shared.services.manager_view import HonestScore, ManagerState, SettingsAudit
from shared.store import collider_scores
from shared.store.score_range import ScoreRange
from web.api import Routes
from web.request_parsing import Flag, Limit, Page, Query
from web.services import Services

routes = Routes()


class ScoreQuery(Page):
    limit: Limit = 12
    with_artifacts: Flag = Field(False, alias="includeArtifacts")


class RevealQuery(ScoreQuery):
    limit: Limit = 10
    game_id: Id | None = Field(None, alias="gameId")
    decision_id: str | None = Field(None, alias="decisionId")


class GamePage(Page):
    game_id: Id | None = Field(None, alias="gameId")


class RangeQuery(Query):
    since: Moment | None = None
    until: Moment | None = None
    games: int | None = Field(None, ge=1, le=10**9, description="Only the newest so many.")


class CurrentEligibility(Camel):
    snapshot: Eligibility | None
    eligibility_code: str


class CurrentCandidates(Camel):
    latest: LatestSearch | None


@routes.get("/api/manager/state", polled=True)
async def state(services: Services) -> ManagerState:
    """The planner's whole state.

    It has the settings, candidates and scores, and the proposal queue.
    """
    return await services.view.state()


@routes.get("/api/manager/settings-audit", polled=True)
async def settings_audit(services: Services) -> SettingsAudit:
    """What each setting does."""
    return services.view.settings_audit()


@routes.get("/api/manager/eligibility", polled=True)
async def eligibility(services: Services) -> CurrentEligibility:
    """Why it did or did not throw."""
    now = await services.view.state()
    return CurrentEligibility(
        snapshot=now.latest_eligibility, eligibility_code=now.eligibility_code
    )


@routes.get("/api/manager/candidates", polled=True)
async def candidates(services: Services) -> CurrentCandidates:
    """The last search's best throws."""
    return CurrentCandidates(latest=(await services.view.state()).latest_candidates)


@routes.get("/api/manager/honest-score", polled=True)
async def honest_score(services: Services, query: ScoreQuery) -> HonestScore:
    """Scored throws.

    The newest is first. `includeArtifacts` adds their commits and reveals.
    """
    return await services.view.honest_score(
        query.limit, query.offset, with_artifacts=query.with_artifacts
    )


@routes.get("/api/manager/score-range", polled=True)
async def scores_in_range(services: Services, query: RangeQuery) -> ScoreRange:
    """Mean scores over a period.

    With `games`, it is over the period's last games. `points` holds the newest 100 throws.
    """
    async with services.database.reading() as tx:
        return await collider_history.scores_between(tx, **dict(query))


@routes.get("/api/manager/reveals", polled=True)
async def reveals(services: Services, query: RevealQuery) -> Reveals:
    """Forecasts beside their results.

    The newest is first. `includeArtifacts` adds their commits and reveals.
    """
    filters = query.model_dump(exclude={"limit", "offset"})
    async with services.database.reading() as tx:
        return await collider_history.reveals(tx, query.limit, query.offset, **filters)


@routes.get("/api/artifacts/{cid}")
async def artifact(services: Services, cid: str) -> Annotated[Response, ArtifactDocument]:
    """A commit or reveal, byte for byte."""
    async with services.database.reading() as tx:
        return Response(await collider_scores.artifact(tx, cid), media_type="application/json")


@routes.get("/api/manager/games", polled=True)
async def games(services: Services, query: GamePage) -> Games:
    """Games, live ones first.

    Each has the planner's part in it.
    """
    async with services.database.reading() as tx:
        return await collider_history.games(tx, query.limit, query.offset, query.game_id)


@routes.get("/api/logs/runs", polled=True)
async def runs(services: Services, query: Page) -> list[RunEntry]:
    """The log of cycles.

    The oldest is first.
    """
    async with services.database.reading() as tx:
        return await collider_history.runs(tx, query.limit, query.offset)


@routes.get("/api/logs/throws", polled=True)
async def throws(services: Services, query: GamePage) -> list[ThrowEntry]:
    """The log of throws.

    The oldest is first.
    """
    async with services.database.reading() as tx:
        return await collider_history.throws(tx, query.limit, query.offset, query.game_id)


@routes.get("/api/logs/results", polled=True)
async def results(services: Services, query: Page) -> list[ResultEntry]:
    """The log of results.

    The oldest is first.
    """
    async with services.database.reading() as tx:
        return await collider_history.results(tx, query.limit, query.offset)
