"""Which settings, and which parts of an address, are secret."""

import re
from urllib.parse import parse_qsl, urlsplit

from mesh.text import Redactor
from shared.config.values import listed

TOKEN_LENGTH = 16


def is_secret(name: str, value: object) -> bool:
    if name in ("mesh_notify_urls", "mesh_webhook_url"):
        return True
    if name.endswith("_urls"):
        urls = listed(value)
        return isinstance(urls, list) and any(without_secrets(url) != url for url in map(str, urls))
    if name.endswith("_url"):
        return without_secrets(str(value)) != value
    return name.endswith(("_key", "_token"))


def without_secrets(url: str) -> str:
    parts = urlsplit(url)
    bare = parts._replace(netloc=parts.netloc.rpartition("@")[2], query="", fragment="").geturl()
    return Redactor(tokens_in(url))(bare)


def tokens_in(url: str) -> list[str]:
    """Return the parts of a URL that may hold a key: user, password, query and long segments."""
    parts = urlsplit(url)
    segments = [segment for segment in parts.path.split("/") if len(segment) >= TOKEN_LENGTH]
    values = [value for _, value in parse_qsl(parts.query)]
    return [parts.username or "", parts.password or "", parts.query, *segments, *values]


def parts_of(address: str) -> list[str]:
    """Return the parts of an Apprise address that may be its key. It need not be a URL."""
    return [address, *re.findall(rf"[^:/@?&=,]{{{TOKEN_LENGTH},}}", address)]
