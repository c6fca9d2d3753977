"""Passing the mesh's settings to an agent, and reopening it whenever they are tightened.

Opening it again, and not changing a value under it, leaves nothing that was worked out from the
old settings, whatever the agent keeps.
"""

import asyncio
import base64
import logging
import pickle
from collections.abc import Awaitable, Callable

from pydantic import SecretStr

from mesh import loop
from scripts.runtime.stop_signals import StopFlag
from shared.config.home import Home
from shared.config.in_force import with_mesh_values
from shared.config.published import PublishedSettings
from shared.config.settings import Settings
from shared.services.limits import differing
from shared.services.live_settings import FileFollower, for_agent_run_by_hand

log = logging.getLogger(__name__)

_POLL_S = 2.0

Source = Callable[[], Settings | None]
"""Returns the settings in force, or None if nothing new has been published."""


def pack(settings: Settings, passphrase: SecretStr | None) -> str:
    """Return the line that the supervisor writes to a child's pipe, so that no key is on disk."""
    return base64.b64encode(pickle.dumps((settings, passphrase))).decode()


def unpack(line: str) -> tuple[Settings, SecretStr | None]:
    settings, passphrase = pickle.loads(base64.b64decode(line))
    return settings, passphrase


def settings_source(home: Home, first: Settings, *, supervised: bool, is_remote: bool) -> Source:
    """Return a function that reads a process's settings. A remote one reads its own home's."""
    follower = FileFollower(home, first) if is_remote else None
    seen = None

    def read() -> Settings | None:
        nonlocal seen
        if follower:
            follower.poll()
            return follower.settings
        earlier, seen = seen, home.runtime.published_version()
        if seen == earlier or not (mesh := PublishedSettings.of(home.runtime.supervisor())):
            return None
        if supervised:
            return with_mesh_values(first, mesh, mesh.tightened) if mesh.tightened else first
        return for_agent_run_by_hand(home, first, mesh)

    return read


async def reopen_on_change(
    run: Callable[[Settings, asyncio.Event], Awaitable[None]],
    first: Settings,
    source: Source,
    stopped: StopFlag,
) -> None:
    """Call `run` until stopped. A change of settings sets its event, and it is called again."""
    settings, outdated = source() or first, asyncio.Event()

    async def watch() -> None:
        nonlocal settings
        while True:
            await asyncio.sleep(_POLL_S)
            if (latest := source()) and (names := differing(settings, latest)):
                log.info("taking up %s", ", ".join(names).upper())
                settings = latest
                outdated.set()

    async with loop.alongside(watch()):
        while True:
            outdated.clear()
            await run(settings, outdated)
            if stopped.is_set() or not outdated.is_set():
                return
