"""Runs one process of the mesh: `python -m scripts.runtime.daemon NAME HOME`."""

import asyncio
import importlib
import logging
import os
import sqlite3
import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any

from filelock import Timeout
from pydantic import SecretStr

from mesh import loop
from mesh.agent import Handlers, serve
from mesh.code_changes import refuse_replaced_modules
from mesh.errors import MeshError
from mesh.identity import ROUTER, Identity
from mesh.idle import until_idle
from mesh.log import configure_logging
from mesh.node import Delivery, Node
from mesh.processes.pipes import IDLE_STATUS, Heartbeat, read_secret, stop_with_supervisor
from mesh.roster import Roster
from scripts.runtime.agent_settings import reopen_on_change, settings_source, unpack
from scripts.runtime.processes import may_idle, remote_or_revoked
from scripts.runtime.stop_signals import StopFlag
from shared.config.home import Home
from shared.config.settings import Settings
from shared.context import Context
from shared.duel.prompts import prompts_of
from shared.llm.providers import endpoints
from shared.names import ARENA, GATEWAY, IDENTITIES, MODEL_USERS, OPERATOR
from shared.protocol import CATALOGUE
from shared.protocol.ping import Ping, PingPeer, Pong
from shared.services.commands import join
from shared.specialists.declaration import named

log = logging.getLogger(__name__)

_LINK_POLL_S = 3.0


class _WentIdle(Exception):
    """The router has let this agent exit until mail comes."""


def run_process(
    name: str,
    home: Home,
    settings: Settings,
    *,
    supervised: bool,
    router: str | None = None,
    passphrase: SecretStr | None = None,
) -> int | None:
    """Run one process of the mesh, and return the signal that stopped it, if any."""
    configure_logging(name, settings.redactor(), logging.StreamHandler())
    refuse_replaced_modules()
    stopped = StopFlag()
    if supervised:
        stop_with_supervisor(stopped.set)
    if not router and name in remote_or_revoked(home):
        raise MeshError(f"The {name}'s key is revoked or remote; see `mesh keys`.")
    heartbeat = Heartbeat(is_supervised=supervised)
    idle_s = settings.mesh_idle_agent_s if supervised and may_idle(name) else 0

    async def run(in_force: Settings, outdated: asyncio.Event) -> None:
        if name == GATEWAY:
            await _run_gateway(home, in_force, stopped, outdated)
        else:
            is_research_cut = settings.mesh_research != in_force.mesh_research == "off"
            await _run_agent(
                name, home, in_force, stopped, router, passphrase, outdated, is_research_cut, idle_s
            )

    with process_lock(name, home, wait=supervised):
        if name == ROUTER:
            _run_router(home, settings, stopped, heartbeat)
        elif name == ARENA:  # It has no limit and makes no outside call.
            loop.run(heartbeat.during(run(settings, asyncio.Event())))
        else:
            source = settings_source(home, settings, supervised=supervised, is_remote=bool(router))
            loop.run(heartbeat.during(reopen_on_change(run, settings, source, stopped)))
    return stopped.signal


@contextmanager
def process_lock(name: str, home: Home, *, wait: bool) -> Iterator[None]:
    """Hold the lock that allows one process of this name. With `wait`, wait for it to be free."""
    lock = home.runtime.lock(name)
    try:
        if not wait and home.runtime.is_on_call(name):
            raise Timeout(lock.lock_file)
        lock.acquire(timeout=-1 if wait else 1)
    except Timeout:
        raise MeshError(
            f"The {name} is already running; to run it by hand, "
            f"start the mesh with `mesh start --without {name}`."
        ) from None
    try:
        home.runtime.forget(name)
        yield
    finally:
        lock.release()


def _run_router(home: Home, settings: Settings, stopped: StopFlag, heartbeat: Heartbeat) -> None:
    from mesh.mailbox import Mailbox
    from mesh.router import Router

    def announce(endpoint: str) -> None:
        home.runtime.announce(ROUTER, endpoint)
        log.info("listening on %s", endpoint)

    identity, roster = Identity.load(home.keys, ROUTER), Roster.load(home.keys)
    with closing(Mailbox(home.mailbox)) as mailbox:
        router = Router(identity, roster, CATALOGUE, mailbox)
        beat = heartbeat.beat if heartbeat.is_supervised else None
        router.run(stopped, announce, settings.mesh_listen, beat)


async def _run_gateway(
    home: Home, settings: Settings, stopped: StopFlag, outdated: asyncio.Event
) -> None:
    from web.gateway import run_gateway
    from web.listener import listen

    with listen(settings) as listener:
        async with join(home, OPERATOR, [GATEWAY]).connected() as node:
            await run_gateway(Context(home, settings, node), listener, stopped.in_loop(), outdated)


async def _run_agent(
    name: str,
    home: Home,
    settings: Settings,
    stopped: StopFlag,
    router: str | None,
    passphrase: SecretStr | None,
    outdated: asyncio.Event,
    is_research_cut: bool,
    idle_s: float,
) -> None:
    usable = [each for each in endpoints(settings) if each.is_usable and name in MODEL_USERS]
    abilities = [tag for each in usable for tag in (each.provider.id, each.fingerprint)]
    if name in MODEL_USERS:
        abilities += [prompt.sha256 for prompt in prompts_of(name)]
    specialist = None if name in IDENTITIES else named(home, name)
    if specialist:
        abilities.append(specialist.declaration.ability)
    node = join(home, name, abilities, router)
    context = Context(home, settings, node, passphrase)
    if specialist:
        from shared.roles.specialist import open_specialist

        agent = open_specialist(context, specialist)
    else:
        agent = importlib.import_module(f"agents.{name}.agent").open_agent(context)
    # It joins last, so that being on the mesh means being ready.
    narration = loop.alongside(_log_link_changes(node, router)) if router else nullcontext()
    idling = loop.alongside(_exit_when_idle(context, idle_s)) if idle_s else nullcontext()
    async with agent as handlers, node.connected(), narration, idling:
        log.info("ready")
        is_off = is_research_cut and specialist and specialist.is_built_in
        taken: Handlers = dict.fromkeys(handlers, _refuse_research) if is_off else handlers
        await serve(node, {**_ping_handlers(node), **taken}, stopped.in_loop(), outdated)


async def _refuse_research(_: Delivery[Any]) -> None:
    raise MeshError("Research was switched off while the mesh ran (MESH_RESEARCH).")


async def _exit_when_idle(context: Context, after_s: float) -> None:
    await until_idle(context.node, after_s, context.work_checks)
    log.info("idle, so it exits until mail comes")
    raise _WentIdle


async def _log_link_changes(node: Node, router: str) -> None:
    """Log each change in the link of a remote agent, which has no `mesh status` to ask."""
    was_connected = None
    while True:
        await asyncio.sleep(_LINK_POLL_S)
        if node.is_connected and not was_connected:
            log.info("joined the mesh at %s", router)
        elif not node.is_connected and was_connected is not False:
            log.warning(
                "no answer from %s; check that the mesh listens there, and the roster. Trying on.",
                router,
            )
        was_connected = node.is_connected


def _ping_handlers(node: Node) -> Handlers:
    async def answer(delivery: Delivery[Ping]) -> Pong:
        return Pong(text=delivery.message.text, heard_from=delivery.envelope.signer)

    async def ping_peer(delivery: Delivery[PingPeer]) -> Pong:
        order = delivery.message
        timeout_s = delivery.envelope.seconds_left - 1
        return await node.request(order.peer, Ping(text=order.text), Pong, timeout_s=timeout_s)

    return {Ping: answer, PingPeer: ping_peer}


def main() -> None:
    name, root = sys.argv[1:]
    home = Home(Path(root))
    if not (line := read_secret()):
        return  # Its supervisor has gone.
    settings, passphrase = unpack(line)
    try:
        run_process(name, home, settings, supervised=True, passphrase=passphrase)
    except _WentIdle:
        os._exit(IDLE_STATUS)
    except MeshError as error:
        sys.exit(str(error))
    except sqlite3.OperationalError as error:
        # Nothing uncommitted was confirmed, so starting again from the file is the cure.
        sys.exit(f"The {name}'s database is unavailable: {error}.")
    # All is closed. A normal shutdown of Python would only delay the next process's stop.
    sys.stdout.flush()
    os._exit(0)


if __name__ == "__main__":
    main()
