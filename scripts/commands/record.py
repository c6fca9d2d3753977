"""`mesh record`."""

from pathlib import Path
from typing import Annotated

import typer

from mesh import loop
from mesh.files import drafting
from mesh.identity import Identity, fingerprint
from scripts.runtime.session import database_in_use
from scripts.views.record import show_overview, show_standing
from scripts.views.terminal import HomeOption, JsonOption, new_app, open_home, print_json, say
from shared.names import BOOKKEEPER
from shared.record.export import export, export_csv
from shared.record.verify import verify
from shared.services.overview import Overview, overview
from shared.services.upkeep.exports import require_exportable
from shared.store.database import Database

app = new_app(help="The signed record of forecasts, and its scores.", no_args_is_help=True)


@app.command(epilog="Example: mesh record show")
def show(as_json: JsonOption = False, home_folder: HomeOption = None) -> None:
    """Show whether the agents have been any good."""
    home, settings = open_home(home_folder)

    async def read() -> Overview:
        async with Database.open(database_in_use(home, settings)) as database:
            return await overview(database, settings)

    (print_json if as_json else show_overview)(loop.run(read()))


@app.command("export", epilog="Example: mesh record export record.jsonl")
def export_record(
    path: Annotated[Path, typer.Argument(metavar="FILE")],
    as_csv: Annotated[bool, typer.Option("--csv", help="For a spreadsheet; unsigned.")] = False,
    home_folder: HomeOption = None,
) -> None:
    """Write the whole record to one file that anybody can verify."""
    home, settings = open_home(home_folder)
    store = database_in_use(home, settings)
    roster = require_exportable(home, store, path, is_signed=not as_csv)
    keeper = Identity.load(home.keys, BOOKKEEPER)

    async def write(draft: Path) -> int:
        async with Database.open(store) as database, database.reading() as tx:
            if as_csv:
                # Without the mark, Excel reads UTF-8 as the local code page.
                with draft.open("w", encoding="utf-8-sig", newline="") as sheet:
                    return await export_csv(tx, sheet)
            with draft.open("wb") as file:
                return (await export(tx, file, keeper, roster)).entries

    with drafting(path) as draft:
        count = loop.run(write(draft))
    say(f"Wrote {count} entries to {path}.")
    if not as_csv:
        say(f"The signing key's fingerprint is {fingerprint(keeper.public_key)}.")


@app.command("verify", epilog="Example: mesh record verify record.jsonl --expect-key FINGERPRINT")
def verify_record(
    path: Annotated[Path, typer.Argument(metavar="FILE")],
    expect_key: Annotated[
        str | None, typer.Option(metavar="FINGERPRINT", help="Fail unless this key signed it.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Check an export's signatures, order, commits and scores. It needs no home and no network."""
    found = verify(path, expect_key)
    if as_json:
        print_json(found)
        return
    kinds = ", ".join(f"{count} {type}" for type, count in found.by_type.items())
    say(f"The export is whole: {found.entries} entries ({kinds or 'none'}).", "bold green")
    say(f"Signed by the key {found.fingerprint}. Its head is {found.head}.")
    if expect_key is None:
        say("Anybody can make a key, so compare that with one you trust: --expect-key.", "yellow")
    if found.questions_unsigned:
        say(
            f"In {found.questions_unsigned} of the forecasts the judge signed the market's id, the "
            "time and the probability, but not the question or which outcome it was for.",
            "yellow",
        )
    if found.results_revised:
        say(f"Entries that complete or correct an earlier result: {found.results_revised}.")
    if found.by_type.get("commit"):
        say(
            f"Commits never revealed: {found.commits_never_revealed} ({found.commits_withheld} in "
            f"games still open, {found.commits_never_thrown} said to have no result)."
        )
    if (brier := found.brier).markets:
        say(
            f"Brier scores over {brier.markets} markets, recomputed: price {brier.price:.4f}, "
            f"judge {brier.judge:.4f}, blend {brier.blend:.4f}."
        )
    for name, standing in found.trust.items():
        show_standing(name, standing)
