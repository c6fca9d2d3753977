"""The tokens with which another user of this machine may call the gateway or a bridge."""

import secrets

from mesh.files import replace_file
from shared.config.home import Home
from shared.config.settings import Settings
from shared.names import GATEWAY


def token_for(name: str, home: Home, settings: Settings) -> str:
    """A bridge has its own, so that its agent never holds the operator's."""
    if name == GATEWAY and settings.mesh_token:
        return settings.mesh_token.get_secret_value()
    path = home.tokens / name
    with home.runtime.lock(".tokens"):
        if not (path.exists() and path.read_text("utf-8").strip()):
            replace_file(path, secrets.token_urlsafe(32).encode())
    return path.read_text("utf-8").strip()
