"""Tools for the planner's state, and for proposing changes to the operator."""

from scripts.mcp_server.tools import Json, Tools, clamp_limit, to_json_object
from shared.names import COMANAGER, PLANNER
from shared.protocol.collider import DrawReplay
from shared.protocol.manager import Kind, Propose, Suggestion
from shared.services.manager_view import View
from shared.store import manager


class ManagerTools(Tools):
    async def get_state(self) -> Json:
        """The planner's settings, label, ranked candidates and scores, and the proposal queue."""
        async with self._store() as database:
            return (await View(database, self._home, self._settings).state()).as_json()

    async def get_honest_score(self, limit: int = 5, include_artifacts: bool = False) -> Json:
        """How well the planner foresaw its games, with the newest settled throws."""
        async with self._store() as database:
            view = View(database, self._home, self._settings)
            return to_json_object(
                await view.honest_score(clamp_limit(limit), 0, with_artifacts=include_artifacts)
            )

    async def get_audit(self, limit: int = 20) -> Json:
        """What became of each proposal, newest first."""
        async with self._store() as database, database.reading() as tx:
            return to_json_object({"rows": await manager.audit(tx, clamp_limit(limit), 0)})

    async def propose(self, kind: Kind, title: str, why: str, payload: Json | None = None) -> Json:
        """Queue a change for the operator, and get its before, after and dry run.

        The payload is some settings, an overlay, a candidate set, {gameId} or {market_id}.
        """
        async with self._tool_errors():
            suggestion = Suggestion(kind=kind, title=title, why=why, payload=payload)
            return await self._ask(COMANAGER, Propose(suggestion=suggestion))

    async def draw_replay(self, game_id: str, frames: list[int]) -> Json:
        """Up to 24 frames of a Collider game, as SVG and as ball positions."""
        async with self._tool_errors():
            return await self._ask(PLANNER, DrawReplay(game_id=game_id, frames=frames, exact=True))
