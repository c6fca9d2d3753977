"""`mesh backup` and `mesh restore`."""

import sys
from pathlib import Path
from typing import Annotated

import typer

from mesh.errors import MeshError
from mesh.text import counted
from scripts.runtime.read_only_home import open_to_copy
from scripts.views.terminal import HomeOption, new_app, say
from shared.clock import stamp
from shared.config.home import Home
from shared.config.loader import load_settings
from shared.services.upkeep.backups import back_up
from shared.services.upkeep.restore import Restore, restoring

app = new_app()
File = Annotated[Path, typer.Argument(metavar="FILE")]


@app.command(epilog="Example: mesh backup oddsmesh.zip")
def backup(path: File, home_folder: HomeOption = None) -> None:
    """Copy this home's data and signing keys into one file. The mesh may be running."""
    with open_to_copy(home_folder, path) as (home, settings):
        manifest = back_up(home, settings, path)
    say(f"Wrote {path}. It holds the agents' private keys, so keep it private.")
    if manifest.left_out:
        say(f"Left out, as secret: {', '.join(manifest.left_out)}.")


@app.command(epilog="Example: mesh restore oddsmesh.zip --home ~/oddsmesh")
def restore(
    path: File,
    replace: Annotated[
        bool, typer.Option("--replace", help="Move the home's own data aside first.")
    ] = False,
    keys_only: Annotated[
        bool, typer.Option("--keys-only", help="Bring back lost keys, and keep the home's data.")
    ] = False,
    home_folder: HomeOption = None,
) -> None:
    """Bring a backup back. Nothing that the home holds is deleted."""
    home = Home.find(home_folder)
    has_settings = home.settings_file.exists()
    with restoring(home, load_settings(home), path) as backup:
        if keys_only:
            aside = backup.keys_only()
            wallet = " and the wallet" if backup.brings_wallet else ""
            say(f"Restored {home.keys}{wallet}. The record is as it was.")
        else:
            _require_consent(backup, replace=replace)
            aside, notes = backup.everything()
            _report(backup, home, has_settings=has_settings)
            for note in notes:
                say(note, "yellow")
        if backup.wallet_note:
            say(backup.wallet_note, "yellow")
    if aside:
        say(f"What it held before is in {aside}.")


def _require_consent(backup: Restore, *, replace: bool) -> None:
    warning = ""
    if backup.discards is None:
        warning = "This home's record cannot be read, so it may have entries that the backup lacks."
    elif backup.discards:
        lost = counted(backup.discards, "entry", "entries")
        warning = f"Restoring discards {lost} of this home's record."
    if backup.in_the_way and not replace:
        raise MeshError(
            f"{backup.in_the_way[0]} exists; pass --replace to move this home's data aside, "
            f"or choose another --home. {warning}".strip()
        )
    if warning:
        say(warning, "yellow")
        if sys.stdin.isatty() and not typer.confirm("Go on?"):
            raise MeshError("Nothing was restored.")


def _report(backup: Restore, home: Home, *, has_settings: bool) -> None:
    say(f"Restored {home.root} to how it stood at {stamp(backup.manifest.made_at)}.")
    if has_settings:
        say(f"{home.settings_file} was kept; the backup's settings are in its own mesh.toml.")
    for name in backup.dropped:
        say(f"The backup's {name} is damaged, so the mesh will make a new one.", "yellow")
    if backup.manifest.left_out:
        say(f"Not in a backup, being secret: {', '.join(backup.manifest.left_out)}.", "yellow")
