"""Tools that read the record."""

from scripts.mcp_server.tools import Json, Tools, plain
from shared.services.overview import overview


class RecordTools(Tools):
    async def get_scoreboard(self) -> Json:
        """Whether the duel desk has beaten market prices, and its paper books."""
        async with self._store() as database:
            return plain(await overview(database, self._settings))
