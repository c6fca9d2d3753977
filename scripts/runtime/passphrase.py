"""Reading secrets from stdin, since other processes could read an argument or a variable."""

import getpass
import sys

from pydantic import SecretStr

from mesh.errors import MeshError
from shared.collider.play_mode import PlayMode
from shared.config.home import Home
from shared.config.settings import Settings

_LONGEST = 1024


def ask_secret(what: str, *, twice: bool = False) -> SecretStr:
    if not sys.stdin.isatty():
        return SecretStr(sys.stdin.readline(_LONGEST).rstrip("\r\n"))
    try:
        typed = getpass.getpass(f"{what}: ")
        if twice and getpass.getpass("And again: ") != typed:
            raise MeshError("The two differ, so nothing was saved.")
    except EOFError:
        raise MeshError("Nothing was typed.") from None
    return SecretStr(typed)


def passphrase_for_planner(home: Home, settings: Settings) -> SecretStr | None:
    """Ask for the wallet's passphrase, if the planner might sign and has no file for it."""
    mode = PlayMode.of(home, settings)
    may_sign = mode.is_staking and (mode.rpc or settings.mesh_arena_protocol == "rc1")
    if may_sign and home.wallet.exists() and not mode.passphrase_file and sys.stdin.isatty():
        return ask_secret("The wallet's passphrase") or None
    return None
