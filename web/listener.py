"""The gateway's port, which is the only fixed one."""

import errno
import socket

from mesh.errors import MeshError
from shared.config.home import Home
from shared.config.settings import Settings
from shared.config.tokens import token_for
from shared.names import GATEWAY
from shared.socket_owner import can_tell_users

_CHOOSE = "set MESH_PORT to another"
_PORT_HINT = "Or use `mesh start --port PORT`, or `mesh start --no-monitor`."


def listen(settings: Settings) -> socket.socket:
    host, port = settings.mesh_host, settings.mesh_port
    if not host.is_loopback and not settings.mesh_token:
        raise MeshError(f"Serving on {host} needs MESH_TOKEN: a secret of 16 or more characters.")
    try:
        family = socket.AF_INET6 if host.version == 6 else socket.AF_INET
        return socket.create_server((str(host), port), family=family)
    except PermissionError:
        raise MeshError(f"Port {port} needs more privilege; {_CHOOSE}.", hint=_PORT_HINT) from None
    except OSError as error:
        if error.errno == errno.EADDRNOTAVAIL:
            raise MeshError(f"{host} is not an address of this machine.") from None
        raise MeshError(f"Port {port} is in use; {_CHOOSE}.", hint=_PORT_HINT) from None


def link(home: Home, settings: Settings) -> str:
    """Return the monitor's link.

    It carries the token where the gateway cannot tell its own user.
    """
    if settings.mesh_token or can_tell_users():
        return address(settings)
    # A browser sends what follows the # to no server.
    return f"{address(settings)}/#token={token_for(GATEWAY, home, settings)}"


def address(settings: Settings) -> str:
    host = settings.mesh_host
    name = f"[{host}]" if host.version == 6 else str(host)
    is_usual = host.is_unspecified or name == "127.0.0.1"
    return f"http://{'localhost' if is_usual else name}:{settings.mesh_port}"
