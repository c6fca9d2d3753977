"""The bookkeeper's process for one renewal of the stored figures. See `figures.py`."""

import sys
from functools import partial
from pathlib import Path

from mesh import loop
from mesh.errors import MeshError
from shared.record.standings import advice_figure, trusts_figure
from shared.scoring.trust import Bar
from shared.services.league import league_figure
from shared.services.overview import scores_figure
from shared.store import figures, record, stamps
from shared.store.database import Database


async def renew_figures(store: Path, proven_markets: int) -> None:
    async with Database.open(store) as database:
        async with database.reading() as tx:
            bar = Bar(proven_markets).among(await record.count_forecasters(tx))
        await figures.renew(database, partial(trusts_figure, bar=bar))
        await figures.renew(database, partial(advice_figure, bar=bar))
        await figures.renew(database, scores_figure)
        await figures.renew(database, league_figure)
        await figures.renew(database, record.tally_figure)
        await figures.renew(database, record.moves_figure)
        await figures.renew(database, stamps.counts_figure)


if __name__ == "__main__":
    try:
        loop.run(renew_figures(Path(sys.argv[1]), int(sys.argv[2])))
    except MeshError as error:
        sys.exit(f"The scores could not be stored, so reading them will be slower. {error}")
