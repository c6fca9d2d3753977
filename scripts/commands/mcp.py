"""`mesh mcp`."""

from importlib.util import find_spec

from mesh import loop
from mesh.errors import MeshError
from scripts.views.terminal import HomeOption, new_app, open_home

app = new_app()


@app.command(epilog="Example: claude mcp add oddsmesh -- mesh mcp --home ~/oddsmesh")
def mcp(home_folder: HomeOption = None) -> None:
    """Serve an outside model over MCP. It can read, run duels and propose, but not approve."""
    if find_spec("mcp") is None:
        raise MeshError(
            "This needs the mcp extra: `uv sync --extra mcp`, or `uv tool install '.[mcp]'`."
        )
    from scripts.mcp_server.server import serve

    loop.run(serve(*open_home(home_folder)))
