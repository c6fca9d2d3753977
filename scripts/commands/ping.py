"""`mesh ping`."""

import secrets

import typer

from mesh import loop
from mesh.errors import MeshError
from mesh.identity import ROUTER
from scripts.runtime.session import mesh_session
from scripts.views.terminal import HomeOption, new_app, open_home, say
from shared.config.home import Home
from shared.config.settings import Settings
from shared.names import BEAR, BULL
from shared.protocol.ping import PingPeer, Pong

app = new_app()


@app.command(epilog="Example: mesh ping")
def ping(home_folder: HomeOption = None) -> None:
    """Check the transport: the bull sends the bear a signed message. No model is called."""
    home, settings = open_home(home_folder, may_start_mesh=True)
    try:
        loop.run(_ping(home, settings))
    except MeshError as error:
        say(f"FAIL: {error.with_hint}", "red")
        raise typer.Exit(1) from None
    say("PASS — bull → bear ping over /send + /recv works", "green")


async def _ping(home: Home, settings: Settings) -> None:
    text = secrets.token_hex(8)
    async with mesh_session(home, settings, (ROUTER, BULL, BEAR)) as node:
        pong = await node.request(BULL, PingPeer(peer=BEAR, text=text), Pong, timeout_s=10)
    if pong != Pong(text=text, heard_from=BULL):
        raise MeshError(f"The bear heard {pong.text!r} from {pong.heard_from}.")
