"""Tools that read the record, and add a forecast to it."""

from datetime import date

from mesh.identity import ROUTER
from scripts.mcp_server.tools import Json, Tools, to_json_object
from scripts.runtime.session import mesh_session
from shared.names import BOOKKEEPER, MANAGER, MODERATOR
from shared.services.commands import Operator
from shared.services.digest.builder import read_digest
from shared.services.forecasts.order import ForecastOrder, submit
from shared.services.league import league
from shared.services.overview import overview


class RecordTools(Tools):
    async def get_scoreboard(self) -> Json:
        """Whether the duel desk has beaten market prices, and its paper books."""
        async with self._store() as database:
            return to_json_object(await overview(database, self._settings))

    async def forecast(
        self,
        market: str,
        probability: float | None = None,
        outcome: str | None = None,
        probabilities: dict[str, float] | None = None,
        name: str = "assistant",
        note: str | None = None,
        client_id: str | None = None,
    ) -> Json:
        """Put your own forecast of a market (a link or venue:id) on the record, for good.

        Give `probability`, from 0 to 1, of Yes or of `outcome`; or `probabilities` for several
        outcomes of one event. Only your first forecast of a market is scored. Keep to one `name`:
        each new one faces a higher bar, and `me` is the operator's. A repeat with the same
        `client_id` counts once. The reply's figures rest on your number, and are not advice.
        """
        async with self._store() as database:
            order = ForecastOrder(
                market_id=market,
                probability=probability,
                outcome=outcome,
                probabilities=probabilities,
                name=name,
                note=note,
                client_id=client_id,
            )
            needs = ROUTER, BOOKKEEPER, MODERATOR
            async with mesh_session(self._home, self._settings, needs, MANAGER) as node:
                return to_json_object(await submit(Operator(node), database, self._settings, order))

    async def get_league(self) -> Json:
        """Which forecaster to pay for, and whether the debate, review and depth earn their cost."""
        async with self._store() as database, database.reading() as tx:
            return to_json_object(await league(tx, self._settings))

    async def get_digest(self, day: date | None = None) -> Json:
        """The last day's results, changed advice, largest disagreements, progress and spend.

        Given a day, it is the digest that was sent then.
        """
        async with self._store() as database, database.reading() as tx:
            mesh = self._home.runtime.supervisor()
            return to_json_object(await read_digest(tx, self._settings, mesh, day))
