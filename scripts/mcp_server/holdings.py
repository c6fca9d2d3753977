"""Tools that read what the operator holds, and the paper books."""

from scripts.mcp_server.tools import Json, Tools, clamp_limit, to_json_object
from shared.services.bets import bets_report
from shared.services.my_markets.report import my_markets_report


class HoldingTools(Tools):
    async def get_holdings(self) -> Json:
        """What the operator really holds, what each would sell for, and the answer on each.

        It also has their `watches`, the `news` of what moved, and their `exposure` by event.
        Give `advice.sentence` as it is. A `look` is an unproven forecaster's opinion: make no
        trade, size or limit of it. Where `advice` is null or `is_outdated`, run_duel on its
        `market_id` gives new advice, unless it has a `running_duel_id`.
        """
        async with self._store() as database, database.reading() as tx:
            return to_json_object(await my_markets_report(tx))

    async def get_bets(self, limit: int = 20, only_open: bool = False) -> Json:
        """The paper and shadow books' bets, newest first. No real money moves."""
        async with self._store() as database, database.reading() as tx:
            found = await bets_report(
                tx, clamp_limit(limit), None, only_open=only_open, with_skipped=False
            )
            return to_json_object(found)
