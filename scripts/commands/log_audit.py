"""`mesh record audit`."""

import gc
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from mesh import loop
from mesh.errors import MeshError
from mesh.files import replace_file
from scripts.views.terminal import HomeOption, JsonOption, err, open_home, print_json, say
from shared.config.json_toml import read_text

if TYPE_CHECKING:
    from shared.record.log_audit.report import LogAudit

EXAMPLE = "Example: mesh record audit bot.jsonl --column probability=est_prob"
_LOOK_UP_S = 600


def audit(
    path: Annotated[Path, typer.Argument(metavar="FILE", help="CSV, or JSON Lines.")],
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="COLUMN=NAME", help="The log's own name for a column. Repeat it."),
    ] = None,
    venue: Annotated[
        str | None, typer.Option(help="Where to look up market ids that name no venue.")
    ] = None,
    fee: Annotated[
        float,
        typer.Option(metavar="RATE", min=0, max=1, help="A share at p pays RATE * p * (1 - p)."),
    ] = 0,
    html: Annotated[Path | None, typer.Option(metavar="OUT", help="Also write a page.")] = None,
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
) -> None:
    """Score a log of forecasts that you or a bot kept. It touches no record.

    It reads the columns probability, price (or bid and ask) and result, and any of time,
    forecaster, market, outcome, question, event, starts, ends and category.
    """
    # Imported here, because the venues' clients would slow every other `mesh record` command.
    from scripts.commands.options import build_order
    from scripts.views.log_audit import show_audit
    from shared.markets.venues import Venues
    from shared.record.log_audit.page import audit_page
    from shared.services.log_audit.order import MAX_FILE_BYTES, AuditOrder

    columns = _mapping(column or [])
    if html and (html.suffix.lower() not in (".html", ".htm") or html.resolve() == path.resolve()):
        raise MeshError("The page's name must end in .html, and differ from the log's.")
    _, settings = open_home(home_folder)
    text = read_text(path, MAX_FILE_BYTES)
    order = build_order(
        AuditOrder, text=text, name=path.name, columns=columns, venue=venue, fee=fee
    )

    async def run() -> "LogAudit":
        async with Venues.open(settings) as venues:
            return await order.audit(settings, venues, _LOOK_UP_S)

    gc.disable()  # A long log makes millions of objects, and no cycles.
    try:
        found = loop.run(run())
    finally:
        gc.enable()
    if html:
        replace_file(html, audit_page(found).encode())
    (print_json if as_json else show_audit)(found)
    if html:
        say(f"Wrote the page to {html}.", "dim", err)


def _mapping(typed: list[str]) -> dict[str, str]:
    parts = [each.partition("=") for each in typed]
    if not all(equals for _, equals, _ in parts):
        raise typer.BadParameter("Write --column as COLUMN=NAME, such as probability=est_prob.")
    mapping = {column: name for column, _, name in parts}
    if len(mapping) < len(parts):
        raise typer.BadParameter("Give --column once for each column.")
    return mapping
