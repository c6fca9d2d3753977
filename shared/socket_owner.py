"""Which user of this machine holds a TCP socket. Only Linux tells, through `sock_diag(7)`."""

import socket
import struct
import sys

Address = tuple[str, int]

_NETLINK_SOCK_DIAG, _BY_FAMILY, _IS_REQUEST = 4, 20, 1
_EVERY_STATE, _NO_COOKIE = 0xFFFFFFFF, b"\xff" * 8
_HEADER = struct.Struct("=IHHII")
_ANSWER = struct.Struct("=4xH10x" + "4x4s44x12xII")
"""The header's type; then `inet_diag_msg`'s two ports, uid and inode."""


def owner(near: Address, far: Address) -> int | None:
    """Return the uid of the socket at `near` that is connected to `far`, or None if unknown."""
    if sys.platform != "linux":
        return None
    family = socket.AF_INET6 if ":" in near[0] else socket.AF_INET
    ports = struct.pack("!HH", near[1], far[1])
    try:
        hosts = [socket.inet_pton(family, host).ljust(16, b"\0") for host, _ in (near, far)]
        query = struct.pack("=BB2xI", family, socket.IPPROTO_TCP, _EVERY_STATE)
        query += b"".join([ports, *hosts, bytes(4), _NO_COOKIE])
        with socket.socket(socket.AF_NETLINK, socket.SOCK_DGRAM, _NETLINK_SOCK_DIAG) as kernel:
            kernel.send(
                _HEADER.pack(_HEADER.size + len(query), _BY_FAMILY, _IS_REQUEST, 0, 0) + query
            )
            kind, found, uid, inode = _ANSWER.unpack_from(kernel.recv(4096, socket.MSG_DONTWAIT))
    except (OSError, struct.error):
        return None
    # Failing a match, the kernel offers a listener on that port. It calls a closed socket root's.
    return uid if kind == _BY_FAMILY and found == ports and inode else None


def can_tell_users() -> bool:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return owner(probe.getsockname(), ("0.0.0.0", 0)) is not None
