"""The bookkeeper's process for one renewal of the stored figures. See `figures.py`."""

import sys
from pathlib import Path

from mesh import loop
from shared.record.standings import trusts_figure
from shared.scoring.trust import Bar, Trust
from shared.services.league import league_figure
from shared.services.overview import scores_figure
from shared.store import figures, record, stamps
from shared.store.database import Database, Transaction


async def renew_figures(store: Path, proven_markets: int) -> None:
    async def trusts(tx: Transaction) -> figures.Figure[dict[str, Trust]]:
        bar = Bar(proven_markets).among(await record.count_forecasters(tx))
        return await trusts_figure(tx, bar)

    of_the_record = (record.tally_figure, record.moves_figure, stamps.counts_figure)
    async with Database.open(store) as database:
        for figure_in in (trusts, scores_figure, league_figure, *of_the_record):
            await figures.renew(database, figure_in)


if __name__ == "__main__":
    loop.run(renew_figures(Path(sys.argv[1]), int(sys.argv[2])))
