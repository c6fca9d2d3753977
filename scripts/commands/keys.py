"""`mesh keys`."""

from mesh.identity import fingerprint
from mesh.roster import enrol
from scripts.terminal import HomeOption, JsonOption, new_app, print_json, say
from shared.config.home import Home
from shared.protocol.names import IDENTITIES

app = new_app()


@app.command(epilog="Example: mesh keys --json")
def keys(as_json: JsonOption = False, home_folder: HomeOption = None) -> None:
    """List the roster's public keys, making any identity that is missing."""
    roster = sorted(enrol(Home.find(home_folder).keys, IDENTITIES).keys.items())
    if as_json:
        print_json(
            {name: {"pubkey": key.hex(), "fingerprint": fingerprint(key)} for name, key in roster}
        )
    else:
        for name, key in roster:
            say(f"{name:<11} {key.hex()}")
