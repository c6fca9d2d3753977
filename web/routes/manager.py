"""The planner's state, scores and logs."""

from collections.abc import Awaitable, Callable
from functools import partial

from pydantic import Field
from starlette.responses import Response

from shared.clock import Moment
from shared.collider.audit import audit
from shared.collider.settings import shown
from shared.collider.units import Id
from shared.services.manager_view import ManagerState
from shared.store import collider_games, collider_scores, planner_state, stakes
from shared.store.database import Transaction
from shared.store.score_range import score_range
from web.api import Routes
from web.reading import Flag, Limit, Page, Query
from web.services import Json, Services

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


@routes.get("/api/manager/state", polled=True)
async def state(services: Services) -> ManagerState:
    """All that a manager needs to begin."""
    return await services.view.state()


@routes.get("/api/manager/settings-audit", polled=True)
async def settings_audit(services: Services) -> Json:
    in_force = shown(services.view.settings()[1])
    return {"settings": in_force, "audit": audit(in_force)}


@routes.get("/api/manager/eligibility", polled=True)
async def eligibility(services: Services) -> Json:
    now = await services.view.state()
    return {"snapshot": now.latest_eligibility, "eligibilityCode": now.eligibility_code}


@routes.get("/api/manager/candidates", polled=True)
async def candidates(services: Services) -> Json:
    return {"latest": (await services.view.state()).latest_candidates}


@routes.get("/api/manager/honest-score", polled=True)
async def honest_score(services: Services, query: ScoreQuery) -> Json:
    return await services.view.honest_score(
        query.limit, query.offset, with_artifacts=query.with_artifacts
    )


@routes.get("/api/manager/score-range", polled=True)
async def scores_in_range(services: Services, query: RangeQuery) -> Json:
    chain = await _chain(services)
    async with services.database.reading() as tx:
        return await score_range(tx, chain, query.since, query.until, query.games)


@routes.get("/api/manager/reveals", polled=True)
async def reveals(services: Services, query: RevealQuery) -> Json:
    filters = query.model_dump(exclude={"limit", "offset"})
    return await services.view.reveals(query.limit, query.offset, **filters)


@routes.get("/api/artifacts/{cid}")
async def artifact(services: Services, cid: str) -> Response:
    """A commit or a reveal, byte for byte as it was hashed."""
    async with services.database.reading() as tx:
        return Response(await collider_scores.artifact(tx, cid), media_type="application/json")


@routes.get("/api/manager/games", polled=True)
async def games(services: Services, query: GamePage) -> Json:
    """Live games first, each with the planner's part in it."""
    chain = await _chain(services)
    async with services.database.reading() as tx:
        return {
            "totals": await collider_games.totals(tx, chain),
            "games": await collider_games.page(tx, chain, query.limit, query.offset, query.game_id),
        }


@routes.get("/api/logs/runs", polled=True)
async def runs(services: Services, query: Page) -> list[Json]:
    return await _log(services, planner_state.newest_runs, query)


@routes.get("/api/logs/throws", polled=True)
async def throws(services: Services, query: GamePage) -> list[Json]:
    return await _log(services, partial(stakes.newest_throws, game_id=query.game_id), query)


@routes.get("/api/logs/results", polled=True)
async def results(services: Services, query: Page) -> list[Json]:
    return await _log(services, stakes.newest_results, query)


async def _log(
    services: Services,
    newest: Callable[[Transaction, str, int, int], Awaitable[list[Json]]],
    page: Page,
) -> list[Json]:
    chain = await _chain(services)
    async with services.database.reading() as tx:
        return (await newest(tx, chain, page.limit, page.offset))[::-1]


async def _chain(services: Services) -> str:
    planner = await services.view.planner()
    return planner.chain if planner else ""
