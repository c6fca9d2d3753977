"""`mesh doctor` and `mesh repair`."""

import os
from pathlib import Path
from typing import Annotated

import typer

from mesh import loop
from mesh.errors import MeshError
from scripts.runtime.session import database_in_use
from scripts.views.terminal import HomeOption, JsonOption, new_app, open_home, print_json, say
from shared.config.in_force import with_mesh_values
from shared.config.loader import load_settings, names_in_shell
from shared.config.published import PublishedSettings
from shared.config.settings import Settings
from shared.services.limits import differing
from shared.services.upkeep import damage, restore
from shared.services.upkeep.collider_node import examine_node
from shared.services.upkeep.doctor import CheckedHome, Finding, examine
from web.listener import listen

app = new_app()

_COLOURS = {"ok": "", "note": "yellow", "fail": "red"}


@app.command(epilog="Example: mesh doctor --online")
def doctor(
    online: Annotated[
        bool, typer.Option("--online", help="Also try venues, sources and model keys, at no cost.")
    ] = False,
    rc1: Annotated[bool, typer.Option("--rc1", help="Check the public RC1 network.")] = False,
    rpc: Annotated[
        str | None, typer.Option(help="A Collider node to check. Nothing is staked.")
    ] = None,
    wasm: Annotated[Path | None, typer.Option(help="The real engine, for that node.")] = None,
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
) -> None:
    """Check the set-up, and say what to change."""
    flags = {"COLLIDER_RC1": rc1, "COLLIDER_RPC_URL": rpc, "COLLIDER_SIM_WASM": wasm}
    os.environ.update({name: str(value) for name, value in flags.items() if value})
    try:
        home, settings = open_home(home_folder)
        database = database_in_use(home, settings)
    except MeshError as error:
        check = "database" if error.code == damage.DAMAGED else "settings"
        findings = [Finding(check, "fail", str(error))]
    else:
        findings = []
        if mesh := PublishedSettings.caught_up(home):
            asked = {name.lower() for name, value in flags.items() if value}
            own = load_settings(home)
            settings = with_mesh_values(own, mesh, Settings.model_fields.keys() - asked)
            findings += _disagreements(mesh, own, settings)
        findings += examine(CheckedHome(home, settings, database, listen), online=online)
        findings += _samples(settings) if online else []
        findings += loop.run(examine_node(home, settings))
    is_healthy = all(finding.level != "fail" for finding in findings)
    if as_json:
        print_json({"ok": is_healthy, "checks": findings})
    else:
        width = max(len(finding.check) for finding in findings)
        for each in findings:
            say(f"{each.level:<5} {each.check:<{width}} {each.detail}", _COLOURS[each.level])
    raise typer.Exit(0 if is_healthy else 1)


def _samples(settings: Settings) -> list[Finding]:
    # Imported here, because the sources' parsers would slow every command's start.
    from agents.researcher.doctor_samples import news_samplers
    from shared.services.drift.samples import sample_all

    return loop.run(sample_all(settings, news_samplers(settings)))


def _disagreements(mesh: PublishedSettings, own: Settings, in_force: Settings) -> list[Finding]:
    """Return a note for each way in which the files or this shell differ from the running mesh."""
    notes = list(mesh.warnings)
    if names := [name.upper() for name in differing(own, in_force) if name in names_in_shell()]:
        notes.append(
            f"This shell sets {', '.join(names)} otherwise than the running mesh, whose settings "
            "are the ones checked here. A restart from this shell is due for them to count."
        )
    return [Finding("settings", "note", note) for note in notes]


@app.command(epilog="Example: mesh repair")
def repair(home_folder: HomeOption = None) -> None:
    """Set aside a damaged mailbox or practice chain. The mesh then makes a new one."""
    home, settings = open_home(home_folder)
    moved = restore.repair(home, settings.database(home))
    for path in moved:
        say(f"Moved the damaged file to {path}. The next mesh makes a new one.")
    if not moved:
        say("No database is damaged, so nothing was changed.")
