"""`mesh agent`."""

import signal
from typing import Annotated

import typer

from mesh.errors import MeshError
from mesh.identity import ROUTER, Identity, key_path
from mesh.roster import ROSTER_FILE, Roster
from scripts.runtime.daemon import run_process
from scripts.runtime.passphrase import passphrase_for_planner
from scripts.runtime.processes import known_process, require_portable
from scripts.runtime.session import database_in_use, prepare, require_same_version
from scripts.views.terminal import HomeOption, err, new_app, open_home, say
from shared.config.home import Home
from shared.config.values import host_and_port
from shared.names import PLANNER

app = new_app()


@app.command(epilog="Example: mesh agent judge, beside `mesh start --without judge`")
def agent(
    name: Annotated[str, typer.Argument(help="Such as judge, planner, or a specialist.")],
    connect: Annotated[
        str | None, typer.Option(metavar="HOST:PORT", help="Join another machine's mesh.")
    ] = None,
    home_folder: HomeOption = None,
) -> None:
    """Run one agent in the foreground, with its log on this terminal."""
    home, settings = open_home(home_folder)
    known_process(name, home)
    if connect:
        connect = _checked_for_joining(home, name, connect)
    else:
        require_same_version(home)
        settings = settings.model_copy(update={"delphi_duel_db": database_in_use(home, settings)})
        prepare(home, settings)
        if home.runtime.supervisor() is None:
            say(f"No mesh is running yet; see `mesh start --without {name}`.", "yellow", err)
    passphrase = passphrase_for_planner(home, settings) if name == PLANNER else None
    ended_by = run_process(
        name, home, settings, supervised=False, router=connect, passphrase=passphrase
    )
    if ended_by == signal.SIGINT:
        raise typer.Exit(130)


def _checked_for_joining(home: Home, name: str, address: str) -> str:
    """Return the router's address, after checking this home's key and roster.

    The roster is copied by hand, since a router that supplied it could forge any sender.
    """
    try:
        address = host_and_port(address)
    except ValueError as error:
        raise typer.BadParameter(str(error), param_hint="--connect") from None
    require_portable(name)
    if not key_path(home.keys, name).exists():
        raise MeshError(f"This home has no key for the {name}; run `mesh keys new {name}`.")
    keys = Roster.load(home.keys).keys
    if ROUTER not in keys or keys.get(name) != Identity.load(home.keys, name).public_key:
        raise MeshError(
            f"{home.keys / ROSTER_FILE} does not list this {name}'s key; run `mesh keys add` on "
            "the mesh's machine, then copy its roster here."
        )
    return address
