"""`mesh forecast`."""

from typing import Annotated

import typer

from mesh import loop
from mesh.identity import ROUTER
from mesh.text import one_line
from scripts.commands.options import build_order, parse_chance
from scripts.runtime.session import database_in_use, mesh_session
from scripts.views.terminal import (
    HomeOption,
    JsonOption,
    new_app,
    open_home,
    print_json,
    say_indented,
)
from shared.config.home import Home
from shared.config.settings import Settings
from shared.config.venues import EXAMPLE_MARKET
from shared.duel.forecaster import ME, display_name
from shared.names import BOOKKEEPER, MODERATOR
from shared.services.commands import Operator
from shared.services.forecasts.order import ForecastOrder, submit
from shared.services.forecasts.receipt import ForecastReceipt
from shared.store.database import Database

app = new_app()


@app.command(epilog=f"Example: mesh forecast {EXAMPLE_MARKET} 62%")
def forecast(
    market: Annotated[str, typer.Argument(metavar="MARKET", help="A venue's link or id.")],
    chances: Annotated[
        list[str],
        typer.Argument(metavar="CHANCE...", help="62% or 0.62. For several: Ann=55% Bo=30%."),
    ],
    outcome: Annotated[
        str | None, typer.Option(metavar="NAME", help="The outcome that it is for; else Yes.")
    ] = None,
    name: Annotated[
        str,
        typer.Option("--as", metavar="NAME", help="Whose it is. Each new name is harder to prove."),
    ] = ME,
    note: Annotated[
        str | None,
        typer.Option(metavar="TEXT", help="Why. If you share your record, its readers see this."),
    ] = None,
    client_id: Annotated[
        str | None, typer.Option("--id", metavar="ID", help="A repeat with this id counts once.")
    ] = None,
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
) -> None:
    """Put your own forecast on the record, for good. It needs no model or key.

    Only your first forecast of a market is scored.
    """
    stated = _stated(chances, outcome)
    order = build_order(
        ForecastOrder, market_id=market, name=name, note=note, client_id=client_id, **stated
    )
    home, settings = open_home(home_folder, may_start_mesh=True)
    (print_json if as_json else _show)(loop.run(_submit(home, settings, order)))


def _stated(typed: list[str], outcome: str | None) -> dict[str, object]:
    if len(typed) == 1 and "=" not in typed[0]:
        return {"probability": parse_chance(typed[0]), "outcome": outcome}
    pairs = [each.rpartition("=") for each in typed]
    if outcome or not all(name for name, _, _ in pairs):
        raise typer.BadParameter("give one chance, or else each with its outcome: Ann=55% Bo=30%")
    chances = {name: parse_chance(chance) for name, _, chance in pairs}
    if len(chances) < len(pairs):
        raise typer.BadParameter("an outcome is given twice")
    return {"probabilities": chances}


async def _submit(home: Home, settings: Settings, order: ForecastOrder) -> ForecastReceipt:
    async with (
        mesh_session(home, settings, (ROUTER, BOOKKEEPER, MODERATOR)) as node,
        Database.open(database_in_use(home, settings)) as database,
    ):
        return await submit(Operator(node), database, settings, order)


def _show(receipt: ForecastReceipt) -> None:
    say_indented(one_line(receipt.question), "bold", 0)
    for each in receipt.outcomes:
        say_indented(each.sentence, "" if each.is_scored else "yellow")
    if any(each.cost is not None for each in receipt.outcomes):
        say_indented(receipt.caution, "yellow")
    how = "Recorded" if receipt.is_new else "Already recorded"
    entry = f"{how} for {display_name(receipt.forecaster)}."
    say_indented(f"{entry} {receipt.proof} `mesh record show` has the scores.", indent=0)
