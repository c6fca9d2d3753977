"""The gateway's port, which is the only fixed one."""

import socket

from mesh.errors import MeshError

HOST = "127.0.0.1"


def listen(port: int) -> socket.socket:
    try:
        return socket.create_server((HOST, port))
    except PermissionError:
        raise MeshError(f"Port {port} needs more privilege; choose another with --port.") from None
    except OSError:
        raise MeshError(
            f"Port {port} is in use; choose another with --port, or pass --no-monitor."
        ) from None
