"""The `mesh` command."""

import os

from scripts.commands.lazy_commands import LazyCommands
from scripts.views.terminal import HomeOption, VersionOption, new_app, run_command

app = new_app(cls=LazyCommands, no_args_is_help=True)


@app.callback()
def mesh(home_folder: HomeOption = None, _version: VersionOption = False) -> None:
    """Run and inspect a mesh of forecasting agents."""
    if home_folder:
        os.environ["MESH_HOME"] = str(home_folder)


def main() -> None:
    run_command(app)


if __name__ == "__main__":
    main()
