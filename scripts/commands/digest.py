"""`mesh digest`."""

from datetime import datetime
from typing import Annotated

import typer

from mesh import loop
from scripts.runtime.session import database_in_use
from scripts.views.terminal import (
    HomeOption,
    JsonOption,
    err,
    new_app,
    open_home,
    out,
    print_json,
    say,
)
from shared.services.digest.builder import read_digest
from shared.services.digest.contents import Digest
from shared.services.digest.send_now import send_now
from shared.store.database import Database

app = new_app()


@app.command(epilog="Example: mesh digest --send")
def digest(
    day: Annotated[
        datetime | None,
        typer.Option(
            formats=["%Y-%m-%d"], metavar="YYYY-MM-DD", help="That day's, as it was sent."
        ),
    ] = None,
    send: Annotated[
        bool, typer.Option("--send", help="Also send it to each address, to test them.")
    ] = False,
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
) -> None:
    """Show the daily summary. It has results, changed advice, disagreements and spend."""
    home, settings = open_home(home_folder)

    async def read() -> Digest:
        store = Database.open(database_in_use(home, settings))
        async with store as database, database.reading() as tx:
            return await read_digest(tx, settings, home.runtime.supervisor(), day and day.date())

    found = loop.run(read())
    sent = loop.run(send_now(settings, found)) if send else []
    if as_json:
        print_json(found)
    else:
        out.print(found.text)
    for each in sent:
        say(each.trouble or f"{each.channel} took it.", "red" if each.trouble else "", err)
    raise typer.Exit(any(each.trouble for each in sent))
