"""The `mesh` command."""

import os

from scripts.commands import (
    access,
    backtest,
    backup,
    collider,
    doctor,
    duels,
    jobs,
    keys,
    lifecycle,
    markets,
    mcp,
    ping,
    record,
    rejudge,
    scan,
    specialists,
    start,
    status,
    watch,
)
from scripts.views.terminal import HomeOption, new_app, run_command

app = new_app(no_args_is_help=True, epilog="Example: mesh start")


@app.callback()
def mesh(home_folder: HomeOption = None) -> None:
    """Run and inspect a mesh of forecasting agents."""
    if home_folder:
        os.environ["MESH_HOME"] = str(home_folder)


for subject in (start, lifecycle, status, ping, doctor, access, backup, specialists, mcp):
    app.add_typer(subject.app)
app.add_typer(keys.app, name="keys")
markets.app.add_typer(scan.app)
markets.app.add_typer(watch.app)
app.add_typer(markets.app, name="markets")
duels.app.add_typer(rejudge.app)
duels.app.add_typer(backtest.app)
app.add_typer(record.app, name="record")
app.add_typer(duels.app, name="duels")
app.add_typer(jobs.app, name="jobs")
app.add_typer(collider.app, name="collider")


def main() -> None:
    run_command(app)
