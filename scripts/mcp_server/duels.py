"""Tools that run, stop and read duels."""

from collections.abc import Callable

from mesh.errors import MeshError
from mesh.identity import ROUTER
from scripts.mcp_server.tools import Json, Tools, clamp_limit, to_json_object
from scripts.runtime.preflight import duel_session
from scripts.runtime.session import mesh_session
from shared.duel.options import DuelOptions, ModelChoice
from shared.markets.venues import Venues
from shared.names import MANAGER, MODERATOR
from shared.protocol.duel import ResumeDuel, StartDuel
from shared.services.commands import Operator
from shared.services.duels import control
from shared.services.duels.ask import (
    DuelQuestion,
    ask,
    depth_to_answer,
    duel_to_ask,
    lineup_to_answer,
)
from shared.services.duels.costs import own_depth_costs
from shared.services.duels.order import NewDuel, ResumeOrder
from shared.services.duels.report import find_duel, newest_duels
from shared.services.duels.summary import history
from shared.services.stop_orders import noting_a_failed_stop


class DuelTools(Tools):
    async def get_duel(self, duel_id: str | None = None) -> Json:
        """One duel's turns and verdict; with no id, the newest."""
        async with self._store() as database:
            if duel_id:
                return to_json_object(await find_duel(database, duel_id))
            if newest := await newest_duels(database, 1):
                return to_json_object(newest[0])
            raise MeshError("No duel has been run yet.")

    async def get_duels(self, limit: int = 20) -> Json:
        """Duels a line each, newest first, with those that are running."""
        async with self._store() as database, database.reading() as tx:
            return to_json_object({"duels": await history(tx, clamp_limit(limit), 0)})

    async def get_depths(self, options: DuelOptions | None = None) -> Json:
        """What a quick, a standard and a deep duel do, and what each is likely to cost."""
        async with self._store() as database:
            asked = (options or DuelOptions(), self._settings, self._home.runtime.supervisor())
            return to_json_object(await own_depth_costs(database, *asked))

    async def run_duel(
        self,
        market: str,
        champion_outcome: str | None = None,
        bull_outcome: str | None = None,
        bear_outcome: str | None = None,
        options: DuelOptions | None = None,
        mine: float | None = None,
        note: str | None = None,
        wait: bool = True,
    ) -> Json:
        """Debate a market (a link, venue:id, a question, or `example`) and wait for the verdict.

        With no outcome named, an event is priced whole. Give `advice.sentence` first, then the
        `brief`. Only an `advice.action` of `buy` is advice to trade, whatever
        `recommended_position` says. Outside `advice`, YES is the bull's outcome and NO is the
        bear's.

        It spends the operator's daily model budget. Any bet is on paper. Give `mine` only if the
        operator has stated their own probability, and `note` only for what they say they know.
        `mine` is scored beside this duel, and not for `me`; your own forecasts go to `forecast`.
        get_depths has the likely cost. With `wait` false, follow it with get_duel.
        """
        async with self._tool_errors(), Venues.open(self._settings) as venues:
            order = NewDuel(
                market_id=market,
                champion_outcome=champion_outcome,
                bull_outcome=bull_outcome,
                bear_outcome=bear_outcome,
                mine=mine,
                note=note,
                **dict(options or {}),
            )
            request = await order.request(venues, self._settings)
        return await self._duel(request, wait)

    async def resume_duel(
        self, duel_id: str, models: ModelChoice | None = None, wait: bool = True
    ) -> Json:
        """Go on with a failed or cancelled duel from its stored turns, and wait for the verdict."""
        async with self._store() as database:
            request = await ResumeOrder(duel_id=duel_id, **dict(models or {})).request(database)
        return await self._duel(request, wait)

    async def ask_duel(self, duel_id: str, question: str) -> Json:
        """Ask about a finished duel, such as "What if he is out?", and get a cited answer.

        It may search once, and spends the operator's daily model budget. No verdict changes.
        """
        home, settings = self._home, self._settings
        async with self._store() as database:
            order = DuelQuestion(duel_id=duel_id, question=question)
            lineup = lineup_to_answer(await duel_to_ask(database, duel_id))
            depth = depth_to_answer(settings)
            async with duel_session(home, settings, lineup, depth=depth, identity=MANAGER) as node:
                return to_json_object(await ask(Operator(node), database, settings, order))

    async def cancel_duel(self, duel_id: str) -> Json:
        """Stop a running duel. Its turns are kept, and it can be resumed."""
        session = mesh_session(self._home, self._settings, (ROUTER, MODERATOR), MANAGER)
        with noting_a_failed_stop(self._home, "duel", duel_id):
            async with self._store() as database, session as node:
                return to_json_object(await control.cancel(Operator(node), database, duel_id))

    async def _duel(self, request: StartDuel | ResumeDuel, wait: bool) -> Json:
        async def run(begun: Callable[[Json], None]) -> Json:
            async with self._store() as database:
                depth = await control.depth_ahead(database, request)
            session = duel_session(
                self._home, self._settings, request.models, depth=depth, identity=MANAGER
            )
            async with self._store() as database, session as node:
                begun(to_json_object(await control.launch(Operator(node), database, request)))
                await control.follow(self._home, database, request.duel_id)
                return to_json_object(await control.final_report(database, request.duel_id))

        return await self._run_work(run, wait)
