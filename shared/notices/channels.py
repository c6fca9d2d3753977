"""Where notices go. An address is a secret, so a channel is known by its place and its scheme."""

import asyncio
import json
import os
import sys
from collections.abc import Awaitable, Callable
from contextlib import suppress
from functools import partial
from subprocess import DEVNULL, PIPE
from urllib.request import getproxies_environment

from shared.config.settings import Settings
from shared.notices import apprise_sender, webhook
from shared.notices.apprise_sender import Outcome
from shared.notices.notice import Notice

_SEND_S = 90.0
_THIS_MACHINE = "localhost,127.0.0.0/8,::1"

Channel = Callable[[Notice], Awaitable[str | None]]
"""Sends a notice, and returns why that failed, or None."""


def channels(settings: Settings, own_webhook: str | None = None) -> dict[str, Channel]:
    found: dict[str, Channel] = {}
    if url := own_webhook or settings.mesh_webhook_url:
        found["The webhook"] = partial(webhook.post, url)
    for name, address in addresses(settings).items():
        found[name] = partial(by_apprise, name, address)
    return found


def addresses(settings: Settings) -> dict[str, str]:
    """Return the Apprise addresses, each under a name that is safe to show."""
    urls = [each.get_secret_value() for each in settings.mesh_notify_urls]
    return {f"Address {n} ({url.partition('://')[0]})": url for n, url in enumerate(urls, 1)}


async def by_apprise(name: str, address: str, notice: Notice | None) -> str | None:
    """Send a notice, and return why that failed. With no notice, only check the address.

    Apprise and its libraries log addresses, block, and hold memory for 200 services. In a process
    with no output, they leak nothing, can be cut off, and cost nothing between two messages.
    """
    order = [address, notice.title, notice.message] if notice else [address, "", None]
    direct = f"{getproxies_environment().get('no', '')},{_THIS_MACHINE}"
    try:
        status = await _run_sender(json.dumps(order).encode(), os.environ | {"no_proxy": direct})
    except TimeoutError:
        return f"{name} did not answer in {_SEND_S:.0f} seconds."
    except OSError as error:
        return f"{name} could not be tried ({error.strerror})."
    if status == Outcome.NOT_AN_ADDRESS:
        return (
            f"{name} in MESH_NOTIFY_URLS is not one that Apprise can read; see docs/my-markets.md."
        )
    return f"{name} cannot be reached, or refused the message." if status else None


async def _run_sender(order: bytes, env: dict[str, str]) -> int:
    process = await asyncio.create_subprocess_exec(
        *(sys.executable, "-P", "-m", apprise_sender.__name__),
        stdin=PIPE,
        stdout=DEVNULL,
        stderr=DEVNULL,
        env=env,
    )
    try:
        async with asyncio.timeout(_SEND_S):
            await process.communicate(order)
    finally:
        if process.returncode is None:
            with suppress(ProcessLookupError):
                process.kill()
        status = await process.wait()
    return status
