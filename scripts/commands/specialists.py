"""`mesh new-agent` and `mesh bridge`."""

import shlex
import signal
import socket
import sys
from importlib.resources import files
from string import Template
from typing import Annotated

import typer

from mesh import loop
from mesh.errors import MeshError
from scripts.runtime.daemon import process_lock
from scripts.runtime.processes import remote_or_revoked
from scripts.runtime.session import database_in_use
from scripts.runtime.stop_signals import StopFlag
from scripts.views.terminal import HomeOption, new_app, open_home, say
from shared.config.folder_trust import trust
from shared.config.home import Home
from shared.config.tokens import token_for
from shared.names import IDENTITIES
from shared.services.commands import join
from shared.services.upkeep.keys import Keys
from shared.socket_owner import can_tell_users
from shared.specialists.declaration import Declaration, discover, require_free
from shared.specialists.findings import Stage

app = new_app()


@app.command("new-agent", epilog="Example: mesh new-agent fine-print")
def new_agent(
    name: Annotated[str, typer.Argument(help="Lower-case letters, digits, - and _.")],
    home_folder: HomeOption = None,
) -> None:
    """Start a specialist of your own. It is one folder, with its code, prompt and test."""
    require_free(name)
    home = Home.find(home_folder)
    folder = home.specialists / name
    if folder.exists():
        raise MeshError(f"{folder} exists already.")
    folder.mkdir(parents=True)
    if not home.is_chosen:
        trust(folder)
    title = name.replace("-", " ").replace("_", " ").capitalize()
    for template in files("scripts").joinpath("scaffold").iterdir():
        text = Template(template.read_text("utf-8")).substitute(name=name, title=title)
        (folder / template.name.removesuffix(".txt")).write_text(text, "utf-8")
    say(f"Made {folder}. Edit agent.py and system-prompt.md there.", "bold")
    say(f"Test it:  {shlex.join([sys.executable, str(folder / 'test_agent.py')])}")
    say(f"Try it:   run-duel example (on a mesh that is already up, first `mesh agent {name}`)")


@app.command(epilog="Example: mesh bridge weather --port 9032 --fires before_debate")
def bridge(
    name: Annotated[str, typer.Argument(help="The identity; it is made if it is new.")],
    port: Annotated[int, typer.Option(min=1, max=65535, help="On 127.0.0.1.")] = 9032,
    fires: Annotated[Stage | None, typer.Option(help="Have each duel ask it for a note.")] = None,
    timeout: Annotated[float, typer.Option(min=1, max=600, help="Seconds for a note.")] = 30,
    home_folder: HomeOption = None,
) -> None:
    """Let an agent in any language join. It calls /send, /recv and /topology."""
    from mesh.bridge import MAX_BODY_BYTES, Bridge
    from shared.loopback import Access, serving

    require_free(name)
    home, settings = open_home(home_folder)
    if name in discover(home):
        raise MeshError(f"{name} is a specialist's folder already; choose another name.")
    if name in remote_or_revoked(home):
        raise MeshError(f"The roster lists {name} as remote or revoked; see `mesh keys`.")
    try:
        listener = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        raise MeshError(f"Port {port} cannot be used ({error.strerror}); see --port.") from None
    declared = fires and Declaration(title=name, fires=fires, timeout_s=timeout)
    stopped = StopFlag()

    async def serve() -> None:
        node = join(home, name, [declared.ability] if declared else [])
        access = Access(token_for(name, home, settings), command=f"mesh token {name}")
        application = Bridge(node).application()
        async with node.connected(), serving(application, listener, access, MAX_BODY_BYTES):
            say(f"{name} is on http://127.0.0.1:{port}, as {node.identity.public_key.hex()}.")
            if not can_tell_users():
                say(f"Each call needs `Authorization: Bearer {access.token}`.")
            await stopped.in_loop().wait()

    with listener, process_lock(name, home, wait=False):
        Keys(home, database_in_use(home, settings)).enrol([*IDENTITIES, name])
        loop.run(serve())
    if stopped.signal == signal.SIGINT:
        raise typer.Exit(130)
