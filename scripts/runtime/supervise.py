"""Running the supervisor: in the foreground for `mesh start`, or as a temporary mesh's parent."""

import asyncio
import logging
import logging.handlers
import os
import socket
import sys
from collections.abc import Callable, Collection, Coroutine
from contextlib import nullcontext
from ipaddress import IPv4Address
from pathlib import Path
from typing import Any

from pydantic import SecretStr

from mesh import loop
from mesh.errors import MeshError
from mesh.log import configure_logging, stderr_handler
from mesh.processes import standby
from mesh.processes.child import ChildSpec
from mesh.processes.supervisor import ALREADY_RUNNING, Supervisor
from scripts.runtime.agent_settings import pack
from scripts.runtime.preloads import DAEMON, imports_of
from scripts.runtime.processes import (
    may_idle,
    needed_after,
    remote_or_revoked,
    specialists,
    stop_order,
)
from scripts.runtime.session import prepare
from scripts.runtime.stop_signals import StopFlag
from shared.config.home import Home
from shared.config.loader import load_settings
from shared.config.published import FACT
from shared.config.settings import Settings
from shared.duel.lineup import BASELINE_LINEUP, choose_lineup, describe_lineup
from shared.names import ARENA, GATEWAY, PLANNER, SCHEDULER
from shared.services.commands import DUEL_AGENTS
from shared.services.live_settings import FileFollower
from shared.services.upkeep.damage import require_sound_spares
from shared.version import VERSION
from web.listener import address, listen

_LOG_BYTES = 10_000_000
_LOGS_KEPT = 5
_SETTINGS_POLL_S = 0.5


def supervise(
    home: Home,
    settings: Settings,
    names: Collection[str],
    *,
    companion: Callable[[], Coroutine[Any, Any, None]] | None = None,
    passphrase: SecretStr | None = None,
) -> int | None:
    """Run the supervisor, and return the signal that stopped it, if any.

    With no `companion`, the mesh is temporary.
    """
    follower = FileFollower(home, settings)
    away = remote_or_revoked(home)
    facts = _facts(home, follower, names)
    specs = [
        ChildSpec(
            name,
            [DAEMON, name, str(home.root)],
            stop_order(name),
            imports=imports_of(name, home, settings),
            may_idle=may_idle(name),
            wakes=needed_after(name),
            secret=pack(settings, passphrase if name == PLANNER else None),
        )
        for name in names
        if name not in away
    ]
    supervisor = Supervisor(
        home.runtime,
        specs,
        temporary=companion is None,
        version=VERSION,
        facts=facts,
        redact=settings.redactor(),
    )
    stopped = StopFlag()

    async def follow_settings() -> None:
        while True:
            await asyncio.sleep(_SETTINGS_POLL_S)
            if follower.poll():
                supervisor.facts = _facts(home, follower, names)

    async def run() -> None:
        async with (
            loop.alongside(follow_settings()),
            loop.alongside(companion()) if companion else nullcontext(),
        ):
            await supervisor.run(stopped.in_loop())

    with supervisor.claim():
        if GATEWAY in names:
            listen(settings).close()
        if settings.mesh_listen:
            _require_bindable(settings.mesh_listen)
        prepare(home, settings)
        if home.stop_orders():
            # Imported here, since the supervisor would keep its 5 MB for a rare case.
            from shared.services.stop_orders import carry_out_orders

            loop.run(carry_out_orders(home, settings.database(home)))
        require_sound_spares([home.mailbox, *[home.arena] * (ARENA in names)])
        handlers: list[logging.Handler] = [
            logging.handlers.RotatingFileHandler(home.log, "a", _LOG_BYTES, _LOGS_KEPT, "utf-8")
        ]
        if companion:
            # On a screen, routine lines bury the address, unless the run is only to see them.
            handlers.append(stderr_handler(shows_all=bool(settings.collider_max_cycles)))
        configure_logging("supervisor", settings.redactor(), *handlers)
        loop.run(run())
    return stopped.signal


def _facts(home: Home, follower: FileFollower, names: Collection[str]) -> dict[str, str]:
    settings = follower.settings
    lineup = choose_lineup(settings) or BASELINE_LINEUP
    facts = {
        "database": str(settings.database(home)),
        "models": describe_lineup(lineup.at(settings.depth)),
        "lineup": lineup.model_dump_json(),
        "depth": settings.depth,
        "mesh_daily_budget_usd": str(settings.mesh_daily_budget_usd),
        "mesh_daily_budget_tokens": str(settings.mesh_daily_budget_tokens),
        FACT: follower.published().model_dump_json(),
    }
    if GATEWAY in names:
        facts["gateway"] = address(settings)
    if settings.mesh_listen:
        facts["listening"] = settings.mesh_listen
    return facts


def _require_bindable(address: str) -> None:
    host, _, port = address.rpartition(":")
    try:
        socket.create_server((str(IPv4Address(host)), int(port))).close()
    except ValueError:
        raise MeshError("MESH_LISTEN needs an IPv4 address, such as 0.0.0.0:7878.") from None
    except OSError as error:
        cause = os.strerror(error.errno or 0)
        raise MeshError(f"The router cannot listen on {address}: {cause}.") from None


def main() -> None:
    standby.keep()
    home = Home(Path(sys.argv[1]))
    try:
        names = [*DUEL_AGENTS, SCHEDULER, *specialists(home, with_built_in=True)]
        supervise(home, load_settings(home), names)
    except MeshError as error:
        # Two commands may each start one. The loser's command joins the winner's mesh.
        sys.exit(0 if error.code == ALREADY_RUNNING else str(error))
    # Its last command waits for this exit, and all is closed.
    os._exit(0)


if __name__ == "__main__":
    main()
