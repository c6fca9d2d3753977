"""`mesh record`."""

from pathlib import Path
from typing import Annotated

import typer

from mesh import loop
from mesh.identity import ROUTER
from mesh.message import Done
from mesh.text import counted
from scripts.commands import log_audit
from scripts.runtime.session import database_in_use, mesh_session
from scripts.views.record import show_answer, show_in_full
from scripts.views.terminal import HomeOption, JsonOption, new_app, open_home, print_json, say
from shared.config.home import Home
from shared.config.settings import Settings
from shared.names import BOOKKEEPER
from shared.protocol.record import ReadResults
from shared.services.forecaster_record import forecaster_record
from shared.services.overview import overview, short_answer
from shared.services.upkeep.exports import Form
from shared.store.database import Database
from shared.store.outside_forecasts import awaits_a_result

app = new_app(help="The signed list of forecasts and results: who is good?", no_args_is_help=True)
app.command(epilog=log_audit.EXAMPLE)(log_audit.audit)


@app.command(epilog="Example: mesh record show me")
def show(
    forecaster: Annotated[
        str | None,
        typer.Argument(help="Its name, or a part of it. Otherwise the one nearest to proven."),
    ] = None,
    in_full: Annotated[
        bool, typer.Option("--all", help="Also the scores, bets and time stamps behind the answer.")
    ] = False,
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
) -> None:
    """Say whether a model, a formula, a bot or you have been any good."""
    home, settings = open_home(home_folder)

    async def run() -> None:
        async with Database.open(database_in_use(home, settings)) as database:
            await _catch_up(home, settings, database)
            if as_json and forecaster is None:
                print_json(await overview(database, settings))
                return
            async with database.reading() as tx:
                answer = await short_answer(tx, settings, forecaster)
                own = None
                if answer.chosen and (in_full or as_json):
                    own = await forecaster_record(tx, settings, answer.chosen)
            if as_json:
                print_json(own)
            elif in_full:
                show_in_full(answer, own, await overview(database, settings))
            else:
                show_answer(answer)

    loop.run(run())


async def _catch_up(home: Home, settings: Settings, database: Database) -> None:
    """Read the results that outside forecasts await, since their author may never run a mesh."""
    async with database.reading() as tx:
        if home.runtime.supervisor() or not await awaits_a_result(tx):
            return
    async with mesh_session(home, settings, (ROUTER, BOOKKEEPER)) as node:
        await node.request(BOOKKEEPER, ReadResults(), Done, timeout_s=30)


@app.command("export", epilog="Example: mesh record export record.jsonl")
def export(
    path: Annotated[Path, typer.Argument(metavar="FILE")],
    as_csv: Annotated[bool, typer.Option("--csv", help="For a spreadsheet; unsigned.")] = False,
    as_html: Annotated[
        bool, typer.Option("--html", help="A page to share, with the signed record inside.")
    ] = False,
    practice: Annotated[
        bool, typer.Option("--practice", help="Include the practice arena's throws.")
    ] = False,
    home_folder: HomeOption = None,
) -> None:
    """Write the record to one file that anybody can verify."""
    # Imported here, as below, because certificates' libraries would slow every command's start.
    from scripts.runtime.read_only_home import open_to_copy
    from shared.services.record import export_record

    if as_csv and as_html:
        raise typer.BadParameter("Give --csv or --html, not both.")
    form: Form = "csv" if as_csv else "html" if as_html else "jsonl"
    with open_to_copy(home_folder, path) as (home, settings):
        store = settings.database(home)
        written = loop.run(export_record(home, store, path, form, practice=practice))
    say(f"Wrote {counted(written.entries, 'entry', 'entries')} to {path}.")
    if written.head:
        say(f"Its head is {written.head}.")
        say(f"The signing key's fingerprint is {written.fingerprint}.")


@app.command(epilog="Example: mesh record verify record.jsonl --expect-key FINGERPRINT")
def verify(
    path: Annotated[Path, typer.Argument(metavar="FILE", help="An export, or a shared page.")],
    expect_key: Annotated[
        str | None, typer.Option(metavar="FINGERPRINT", help="Fail unless this key signed it.")
    ] = None,
    expect_head: Annotated[
        str | None, typer.Option(metavar="HASH", help="Fail unless it has, or once had, this head.")
    ] = None,
    extends: Annotated[
        Path | None,
        typer.Option(metavar="EARLIER_EXPORT", help="Fail unless it holds all of that export."),
    ] = None,
    root: Annotated[
        list[Path] | None,
        typer.Option(metavar="PEM_FILE", help="Also trust time stamps under this root."),
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Check an export's signatures, order, time stamps and scores. It needs no home or network."""
    from scripts.views.verified import show_verified
    from shared.services.record import verify_export

    found = verify_export(path, key=expect_key, head=expect_head, extends=extends, roots=root or ())
    if as_json:
        print_json(found)
        return
    show_verified(found, is_key_known=expect_key is not None or extends is not None)
    if extends is not None:
        say(f"It holds every entry of {extends}, in the same order.")
    if expect_head is not None:
        entry = [*found.hashes].index(expect_head.strip().lower())
        say(f"The head expected is that of entry {entry} of {found.entries}.")
    if found.is_page_text_checked:
        say("The page's text is just what its signed record gives.", "green")
    elif found.is_page_text_checked is False:
        say("The page's text is not checked: it says that another release wrote it.", "bold yellow")
        say("Trust the figures above, and not the page's.", "bold yellow")
