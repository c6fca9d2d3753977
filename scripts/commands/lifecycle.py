"""`mesh stop` and `mesh agent`."""

import os
import signal
import time
from contextlib import suppress
from typing import Annotated

import typer

from scripts.daemon import run_process
from scripts.processes import known_process
from scripts.session import STOP_S, database_in_use
from scripts.supervise import prepare
from scripts.terminal import HomeOption, err, new_app, open_home, say
from shared.config.home import Home

app = new_app()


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
    name: Annotated[str, typer.Argument(help="Such as judge, planner, or a specialist.")],
    home_folder: HomeOption = None,
) -> None:
    """Run one agent in the foreground, with its log on this terminal."""
    home, settings = open_home(home_folder)
    known_process(name, home)
    settings = settings.model_copy(update={"delphi_duel_db": database_in_use(home, settings)})
    prepare(home, settings)
    if home.runtime.supervisor() is None:
        say(f"No mesh is running yet; start it with `mesh start --without {name}`.", "yellow", err)
    if run_process(name, home, settings, supervised=False) == signal.SIGINT:
        raise typer.Exit(130)
