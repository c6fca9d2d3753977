"""`mesh trust` and `mesh token`."""

from pathlib import Path
from typing import Annotated

import typer

from mesh.errors import MeshError
from mesh.roster import entries_in
from scripts.views.terminal import HomeOption, new_app, open_home, say
from shared.config import folder_trust as marks
from shared.config.tokens import token_for
from shared.names import GATEWAY

app = new_app()


@app.command(epilog="Example: mesh trust")
def trust(
    folder: Annotated[Path, typer.Argument(help="The current folder, unless given.")] = Path(),
    forget: Annotated[bool, typer.Option("--forget", help="Stop trusting it.")] = False,
) -> None:
    """Trust a folder. Its files may then set addresses, raise limits and run specialists."""
    folder = folder.expanduser().resolve()
    if forget:
        marks.distrust(folder)
        say(f"{folder} is no longer trusted.")
    elif folder.is_dir():
        marks.trust(folder)
        say(f"{folder} is trusted. Its files may now send your keys anywhere, and spend with them.")
    else:
        raise MeshError(f"{folder} is not a folder.")


@app.command(epilog="Example: mesh token")
def token(
    name: Annotated[str, typer.Argument(help="A bridge's name, or the gateway.")] = GATEWAY,
    home_folder: HomeOption = None,
) -> None:
    """Print the token for the gateway or a bridge. Other users need it to call them."""
    home, settings = open_home(home_folder)
    if name != GATEWAY and name not in entries_in(home.keys):
        raise MeshError(f"There is no bridge {name!r}; start it with `mesh bridge` first.")
    print(token_for(name, home, settings))
