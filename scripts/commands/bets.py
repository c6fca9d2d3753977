"""`mesh bets`."""

from typing import Annotated

import typer

from mesh import loop
from scripts.runtime.session import database_in_use
from scripts.views.bets import show_bets
from scripts.views.terminal import HomeOption, JsonOption, new_app, open_home, print_json
from shared.services.bets import BetsReport, bets_report
from shared.store.database import Database
from shared.store.paper_bets import Book

app = new_app()


@app.command(epilog="Example: mesh bets --open --book shadow")
def bets(
    book: Annotated[Book | None, typer.Option(case_sensitive=False, help="Only this one.")] = None,
    only_open: Annotated[bool, typer.Option("--open", help="Only those still open.")] = False,
    skipped: Annotated[
        bool, typer.Option("--skipped", help="Also the duels that placed none, and why.")
    ] = False,
    limit: Annotated[int, typer.Option(min=1, max=10_000, help="How many to show.")] = 20,
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
) -> None:
    """List the paper and shadow books' bets, newest first. No real money moves."""
    home, settings = open_home(home_folder)

    async def read() -> BetsReport:
        async with Database.open(database_in_use(home, settings)) as store, store.reading() as tx:
            return await bets_report(tx, limit, book, only_open=only_open, with_skipped=skipped)

    (print_json if as_json else show_bets)(loop.run(read()))
