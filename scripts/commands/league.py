"""`mesh league`."""

from mesh import loop
from scripts.runtime.session import database_in_use
from scripts.views.league import show_league
from scripts.views.terminal import HomeOption, JsonOption, new_app, open_home, print_json
from shared.record.league.table import League
from shared.services import league as service
from shared.store.database import Database

app = new_app()


@app.command(epilog="Example: mesh league")
def league(as_json: JsonOption = False, home_folder: HomeOption = None) -> None:
    """Say which forecaster to pay for. It also shows if each step earns its cost."""
    home, settings = open_home(home_folder)

    async def read() -> League:
        store = Database.open(database_in_use(home, settings))
        async with store as database, database.reading() as tx:
            return await service.league(tx, settings)

    (print_json if as_json else show_league)(loop.run(read()))
