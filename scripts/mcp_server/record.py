"""Tools that read the record."""

from datetime import date

from scripts.mcp_server.tools import Json, Tools, to_json_object
from shared.services.digest.builder import read_digest
from shared.services.league import league
from shared.services.overview import overview


class RecordTools(Tools):
    async def get_scoreboard(self) -> Json:
        """Whether the duel desk has beaten market prices, and its paper books."""
        async with self._store() as database:
            return to_json_object(await overview(database, self._settings))

    async def get_league(self) -> Json:
        """Which forecaster to pay for, and whether the debate, review and depth earn their cost."""
        async with self._store() as database, database.reading() as tx:
            return to_json_object(await league(tx))

    async def get_digest(self, day: date | None = None) -> Json:
        """The last day's results, changed advice, largest disagreements, progress and spend.

        Given a day, it is the digest that was sent then.
        """
        async with self._store() as database, database.reading() as tx:
            mesh = self._home.runtime.supervisor()
            return to_json_object(await read_digest(tx, self._settings, mesh, day))
