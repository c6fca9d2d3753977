"""`mesh backup` and `mesh restore`."""

from pathlib import Path
from typing import Annotated

import typer
from filelock import Timeout

from mesh.errors import MeshError
from scripts import archive
from scripts.runtime.session import database_in_use
from scripts.views.terminal import HomeOption, new_app, open_home, say
from shared.clock import stamp
from shared.config.home import Home

app = new_app()
File = Annotated[Path, typer.Argument(metavar="FILE")]


@app.command(epilog="Example: mesh backup oddsmesh.zip")
def backup(path: File, home_folder: HomeOption = None) -> None:
    """Copy this home's data and signing keys into one file. The mesh may be running."""
    home, settings = open_home(home_folder)
    if path.exists() and not archive.is_backup(path):
        raise MeshError(f"{path} exists and is not an earlier backup; choose another name.")
    settings = settings.model_copy(update={"delphi_duel_db": database_in_use(home, settings)})
    manifest = archive.back_up(home, settings, path)
    say(f"Wrote {path}. It holds the agents' private keys, so keep it private.")
    if manifest.left_out:
        say(f"Left out, as secret: {', '.join(manifest.left_out)}.")


@app.command(epilog="Example: mesh restore oddsmesh.zip --home ~/oddsmesh")
def restore(
    path: File,
    replace: Annotated[
        bool, typer.Option("--replace", help="Move the home's own data aside first.")
    ] = False,
    home_folder: HomeOption = None,
) -> None:
    """Bring a backup back. Nothing that the home holds is deleted."""
    home = Home.find(home_folder)
    has_settings = home.settings_file.exists()
    try:
        with home.runtime.lock("supervisor").acquire(timeout=1):
            manifest, aside = archive.restore(home, path, replace=replace)
    except Timeout:
        raise MeshError("A mesh is running in this home; run `mesh stop` first.") from None
    say(f"Restored {home.root} to how it stood at {stamp(manifest.made_at)}.")
    if has_settings:
        say(f"{home.settings_file} was kept; the backup's settings are in its own mesh.toml.")
    if aside:
        say(f"What it held before is in {aside}.")
    if manifest.left_out:
        say(f"Not in a backup, being secret: {', '.join(manifest.left_out)}.", "yellow")
