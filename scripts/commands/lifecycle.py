"""`mesh start`, `mesh stop` and `mesh agent`."""

import logging
import os
import signal
import time
from contextlib import suppress
from typing import Annotated

import typer

from mesh.errors import MeshError
from scripts.daemon import run_process
from scripts.processes import GATEWAY, PROCESSES
from scripts.session import STOP_S, await_agents, database_in_use
from scripts.supervise import prepare, supervise
from scripts.terminal import HomeOption, err, new_app, open_home, say
from shared.commands import join
from shared.config.documents import nearest
from shared.config.home import Home
from shared.duel.lineup import (
    BASELINE_LINEUP,
    choose_lineup,
    describe_lineup,
    models_in,
)
from shared.llm.providers import HOW_TO_CONNECT, Endpoint
from shared.protocol.names import OPERATOR

log = logging.getLogger(__name__)
app = new_app()


def _known(name: str) -> str:
    if name not in PROCESSES:
        guess = nearest(name, PROCESSES)
        hint = f"did you mean {guess}?" if guess else f"there are {', '.join(PROCESSES)}."
        raise typer.BadParameter(f"There is no agent {name!r}; {hint}")
    return name


@app.command(epilog="Example: mesh start --port 8800")
def start(
    port: Annotated[
        int | None, typer.Option(min=1, max=65535, help="The gateway's port; 8787 by default.")
    ] = None,
    no_monitor: Annotated[bool, typer.Option("--no-monitor", help="Run no gateway.")] = False,
    without: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Leave out an agent, to run it with `mesh agent`."),
    ] = None,
    home_folder: HomeOption = None,
) -> None:
    """Run the mesh in the foreground, until Ctrl-C or `mesh stop`."""
    left_out = {*map(_known, without or []), *([GATEWAY] if no_monitor else [])}
    names = [name for name in PROCESSES if name not in left_out]
    if port:
        os.environ["MESH_PORT"] = str(port)  # The gateway process reads it from there.
    home, settings = open_home(home_folder)
    lineup = choose_lineup(settings) or BASELINE_LINEUP
    for role, model in models_in(lineup).items():
        if role in names:
            Endpoint.of(model.provider, settings).require_usable()

    async def announce() -> None:
        try:
            async with join(home, OPERATOR).connected() as node:
                await await_agents(node, home, names)
        except MeshError as error:
            log.error("%s", error)
            return
        say(f"The mesh is up, in {home.root}.", "bold")
        advice = f" {HOW_TO_CONNECT}" if lineup == BASELINE_LINEUP else ""
        say(f"Duels use: {describe_lineup(lineup)}.{advice}")
        if GATEWAY in names:
            say(f"Gateway: http://localhost:{settings.mesh_port}")

    if supervise(home, settings, names, companion=announce) == signal.SIGINT:
        raise typer.Exit(130)


@app.command(epilog="Example: mesh stop")
def stop(home_folder: HomeOption = None) -> None:
    """End the running mesh. A duel in progress goes on at the next start."""
    # No settings are read: a mistake in them must not keep a mesh from being stopped.
    runtime = Home.find(home_folder).runtime
    state = runtime.supervisor()
    if state is None:
        say("No mesh is running in this home.")
        return
    runtime.stop_request.touch()
    deadline = time.monotonic() + STOP_S
    while (current := runtime.supervisor()) and current.pid == state.pid:
        if time.monotonic() > deadline:
            # Its children see their lifelines close, and follow.
            with suppress(ProcessLookupError):
                os.kill(state.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
        time.sleep(0.05)
    say("The mesh has stopped.")


@app.command(epilog="Example: mesh agent judge, beside mesh start --without judge")
def agent(
    name: Annotated[str, typer.Argument(help=f"One of {', '.join(PROCESSES)}.")],
    home_folder: HomeOption = None,
) -> None:
    """Run one agent in the foreground, with its log on this terminal."""
    _known(name)
    home, settings = open_home(home_folder)
    settings = settings.model_copy(update={"delphi_duel_db": database_in_use(home, settings)})
    prepare(home, settings)
    if home.runtime.supervisor() is None:
        say(f"No mesh is running yet; start it with `mesh start --without {name}`.", "yellow", err)
    if run_process(name, home, settings, supervised=False) == signal.SIGINT:
        raise typer.Exit(130)
