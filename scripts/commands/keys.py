"""`mesh keys`."""

from pathlib import Path
from typing import Annotated

import typer

from mesh.identity import fingerprint
from mesh.roster import ROSTER_FILE
from scripts.runtime.processes import require_portable
from scripts.runtime.session import database_in_use
from scripts.views.terminal import HomeOption, JsonOption, new_app, open_home, print_json, say
from shared.names import BOOKKEEPER
from shared.services.upkeep.keys import Keys

app = new_app(epilog="Example: mesh keys --json")
Name = Annotated[str, typer.Argument(help="An identity, such as judge.")]


@app.callback(invoke_without_command=True)
def keys(
    context: typer.Context, as_json: JsonOption = False, home_folder: HomeOption = None
) -> None:
    """List the roster's public keys, or change one."""
    if context.invoked_subcommand:
        context.default_map = {context.invoked_subcommand: {"home_folder": home_folder}}
        return
    entries = _keys(home_folder).listing()
    if as_json:
        print_json(entries)
        return
    for name, entry in entries.items():
        say(f"{name:<11} {entry.pubkey or 'revoked'}{' (remote)' if entry.remote else ''}")


@app.command(epilog="Example: mesh keys new judge")
def new(name: Name, home_folder: HomeOption = None) -> None:
    """Make the key of a machine that will join a mesh. The public half is printed."""
    require_portable(name)
    say(_keys(home_folder).own_key(name).hex())


@app.command(epilog="Example: mesh keys add judge 3b6a27bc...")
def add(
    name: Name,
    public_key: Annotated[str, typer.Argument(help="As `mesh keys new` printed it.")],
    home_folder: HomeOption = None,
) -> None:
    """Enrol an agent that runs on another machine. Any key that it had here is retired."""
    require_portable(name)
    keys = _keys(home_folder)
    keys.admit_remote(name, public_key)
    say(f"Enrolled {name}. Copy {keys.home.keys / ROSTER_FILE} into that machine's keys folder.")


@app.command(epilog="Example: mesh keys rotate bookkeeper")
def rotate(name: Name, home_folder: HomeOption = None) -> None:
    """Give an identity a new key in this home. What the old one signed still verifies."""
    keys = _keys(home_folder)
    key = keys.rotate(name)
    say(f"{name} now signs with {key.hex()}.")
    if name == BOOKKEEPER:
        say(f"Tell those who verify your record its new fingerprint: {fingerprint(key)}.")
    if any(entry.remote for entry in keys.listing().values()):
        say(f"Copy {keys.home.keys / ROSTER_FILE} to the other machines again.", "yellow")


@app.command(epilog="Example: mesh keys revoke weather")
def revoke(name: Name, home_folder: HomeOption = None) -> None:
    """Shut an identity out at once. What it signed before still verifies."""
    _keys(home_folder).revoke(name)
    say(f"Revoked {name}. `mesh keys rotate {name}` would give it a new key.")


@app.command("start-over", epilog="Example: mesh keys start-over")
def start_over(home_folder: HomeOption = None) -> None:
    """Begin a new record, when its keys are lost for good. The old data is set aside."""
    aside = _keys(home_folder).start_over()
    say(f"The old record, its duels and any keys are in {aside}. The next duel begins a new one.")
    say("What was spent or staked today is forgotten; check a live wallet first.", "yellow")


def _keys(chosen: Path | None) -> Keys:
    home, settings = open_home(chosen)
    return Keys(home, database_in_use(home, settings))
