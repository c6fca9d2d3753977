"""`mesh keys`."""

import re
from pathlib import Path
from typing import Annotated

import typer

from mesh import rekeying
from mesh.errors import MeshError
from mesh.identity import Identity, fingerprint, key_path
from mesh.roster import ROSTER_FILE, enrol, entries_in
from scripts.runtime.processes import require_portable
from scripts.views.terminal import HomeOption, JsonOption, new_app, print_json, say
from shared.config.home import Home
from shared.names import BOOKKEEPER, IDENTITIES, INDISPENSABLE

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
    entries = entries_in(_enrolled(home_folder).keys)
    if as_json:
        print_json(
            {
                name: entry.model_dump()
                | {"fingerprint": entry.pubkey and fingerprint(bytes.fromhex(entry.pubkey))}
                for name, entry in entries.items()
            }
        )
        return
    for name, entry in entries.items():
        say(f"{name:<11} {entry.pubkey or 'revoked'}{' (remote)' if entry.remote else ''}")


@app.command(epilog="Example: mesh keys new judge")
def new(name: Name, home_folder: HomeOption = None) -> None:
    """On the machine that will join a mesh: make its one key, and print the public half."""
    require_portable(name)
    folder = Home.find(home_folder).keys
    if not key_path(folder, name).exists():
        Identity(name).save(folder)
    say(Identity.load(folder, name).public_key.hex())


@app.command(epilog="Example: mesh keys add judge 3b6a27bc...")
def add(
    name: Name,
    public_key: Annotated[str, typer.Argument(help="As `mesh keys new` printed it.")],
    home_folder: HomeOption = None,
) -> None:
    """Enrol an agent that runs on another machine. Any key that it had here is retired."""
    require_portable(name)
    if not re.fullmatch(r"[0-9a-fA-F]{64}", public_key.strip()):
        raise MeshError("A public key is 64 hexadecimal digits, as `mesh keys new` prints it.")
    home = _enrolled(home_folder)
    _require_idle(home, name)
    rekeying.admit_remote(home.keys, name, bytes.fromhex(public_key.strip()))
    say(f"Enrolled {name}. Copy {home.keys / ROSTER_FILE} into that machine's keys folder.")


@app.command(epilog="Example: mesh keys rotate bookkeeper")
def rotate(name: Name, home_folder: HomeOption = None) -> None:
    """Give an identity a new key in this home. What the old one signed still verifies."""
    home = _enrolled(home_folder)
    _require_idle(home, name)
    key = rekeying.rotate(home.keys, name).public_key
    say(f"{name} now signs with {key.hex()}.")
    if name == BOOKKEEPER:
        say(f"Tell those who verify your record its new fingerprint: {fingerprint(key)}.")
    if any(entry.remote for entry in entries_in(home.keys).values()):
        say(f"Copy {home.keys / ROSTER_FILE} to the other machines again.", "yellow")


@app.command(epilog="Example: mesh keys revoke weather")
def revoke(name: Name, home_folder: HomeOption = None) -> None:
    """Shut an identity out at once. What it signed before still verifies."""
    if name in INDISPENSABLE:
        raise MeshError(f"No mesh runs without the {name}; use `mesh keys rotate {name}`.")
    rekeying.revoke(_enrolled(home_folder).keys, name)
    say(f"Revoked {name}. `mesh keys rotate {name}` would give it a new key.")


def _enrolled(chosen: Path | None) -> Home:
    """A key that is lost or damaged is passed over, since replacing it is the cure."""
    home = Home.find(chosen)
    enrol(home.keys, set(IDENTITIES) - entries_in(home.keys).keys())
    return home


def _require_idle(home: Home, name: str) -> None:
    entry = entries_in(home.keys).get(name)
    is_running = home.runtime.supervisor() or home.runtime.is_running(name)
    if entry and entry.is_here and is_running:
        raise MeshError(f"The running mesh is using {name}'s key; run `mesh stop` first.")
