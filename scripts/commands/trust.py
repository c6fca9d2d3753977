"""`mesh trust`."""

from pathlib import Path
from typing import Annotated

import typer

from mesh.errors import MeshError
from scripts.views.terminal import new_app, say
from shared.config import trust as marks

app = new_app()


@app.command(epilog="Example: mesh trust")
def trust(
    folder: Annotated[Path, typer.Argument(help="The current folder, unless given.")] = Path(),
    forget: Annotated[bool, typer.Option("--forget", help="Stop trusting it.")] = False,
) -> None:
    """Let a folder's own files set addresses, raise limits and run specialists."""
    folder = folder.expanduser().resolve()
    if forget:
        marks.distrust(folder)
        say(f"{folder} is no longer trusted.")
    elif folder.is_dir():
        marks.trust(folder)
        say(f"{folder} is trusted. Its files may now send your keys anywhere, and spend with them.")
    else:
        raise MeshError(f"{folder} is not a folder.")
