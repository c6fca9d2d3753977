"""The one way to make an HTTP client, for our own calls and for the providers' SDKs."""

import ssl
from functools import cache
from typing import Any

import httpx2

from mesh.errors import MeshError
from shared.version import VERSION

_THIS_MACHINE = (
    *("*localhost", "*localhost.", "127.0.0.0/8", "0.0.0.0"),
    *("[::1]", "[::]", "[::ffff:127.0.0.0]/104"),
)
# Callers bound their own concurrency, and one model may be allowed 256 calls at once.
_LIMITS = httpx2.Limits(max_connections=1000, max_keepalive_connections=100)
UNUSABLE_PROXY = (
    "HTTP_PROXY, HTTPS_PROXY or ALL_PROXY is not an http://, https://, socks5:// or socks5h:// "
    "address; correct it or unset it."
)


def http_client(**options: Any) -> httpx2.AsyncClient:
    """Make an `httpx2.AsyncClient` that uses the shell's proxy, except for this machine."""
    direct = dict.fromkeys(f"all://{host}" for host in _THIS_MACHINE)
    options = {"verify": _tls(), "limits": _LIMITS, **options}
    try:
        return httpx2.AsyncClient(mounts=direct, **options)
    except (ValueError, httpx2.InvalidURL):
        # Bypassing a proxy could expose its user, so only calls to this machine still work.
        return httpx2.AsyncClient(
            mounts={"all://": _RefusingTransport(), **direct}, trust_env=False, **options
        )


@cache
def user_agent(contact: str | None) -> str:
    """Return the User-Agent in Wikimedia's form: a bot's name, a contact and the library."""
    about = contact or "self-hosted forecasting agents; the operator has set no contact"
    return f"OddsmeshBot/{VERSION} ({about}) httpx2/{httpx2.__version__}"


def is_proxy_usable() -> bool:
    return http_client().trust_env


class _RefusingTransport(httpx2.AsyncBaseTransport):
    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        raise MeshError(UNUSABLE_PROXY)


@cache
def _tls() -> ssl.SSLContext:
    return httpx2.create_ssl_context()
