"""Connecting a command to a mesh: the one that is running, or else a temporary one."""

import asyncio
import time
from collections.abc import AsyncIterator, Collection
from contextlib import asynccontextmanager, suppress
from pathlib import Path

from mesh import code_changes
from mesh.errors import MeshError, NoAnswer
from mesh.identity import ROUTER
from mesh.node import Node
from mesh.processes.standby import Process, launch
from mesh.roster import entries_in
from mesh.runtime_folder import SupervisorState
from scripts.runtime.processes import specialists
from scripts.runtime.stop_signals import STOP_S
from shared.config.home import Home
from shared.config.settings import Settings
from shared.names import IDENTITIES, OPERATOR
from shared.services.commands import await_specialists, join
from shared.services.health import HOW_TO_RESTART, other_version, pids_on_mesh
from shared.services.upkeep.damage import mark_has_record
from shared.services.upkeep.keys import Keys
from shared.store.schema import migrate

_START_S = 90.0
_REMOTE_S = 15.0
_POLL_S = 0.02


def prepare(home: Home, settings: Settings) -> None:
    """Give a home the keys and the store that a mesh needs."""
    database = settings.database(home)
    Keys(home, database).enrol([*IDENTITIES, *specialists(home, with_built_in=True)])
    migrate(database)
    mark_has_record(home)


def database_in_use(home: Home, settings: Settings) -> Path:
    own, state = settings.database(home), home.runtime.supervisor()
    if state is None or state.stopping:
        return own
    running = Path(state.facts["database"])
    if settings.delphi_duel_db and own != running:
        raise MeshError(
            f"The running mesh stores duels in {running}, not in DELPHI_DUEL_DB; "
            "unset that, or run `mesh stop` first."
        )
    return running


def require_same_version(home: Home) -> None:
    """Refuse to join a mesh of another release, whose messages may differ."""
    state = home.runtime.supervisor()
    if state and not state.stopping and (advice := other_version(state)):
        raise MeshError(advice, "other_version", hint=HOW_TO_RESTART)


@asynccontextmanager
async def mesh_session(
    home: Home,
    settings: Settings,
    needs: Collection[str],
    identity: str = OPERATOR,
    wants: Collection[str] = (),
) -> AsyncIterator[Node]:
    """Yield a client's node once these agents are on the mesh."""
    require_same_version(home)
    prepare(home, settings)
    temporary = _TemporaryMesh(home)
    try:
        with home.runtime.using([*needs, *wants]):
            async with join(home, identity).connected() as node:
                await await_agents(node, home, needs, temporary)
                await await_specialists(node, home, wants)
                yield node
    finally:
        temporary.await_end()


async def await_agents(
    node: Node, home: Home, needs: Collection[str], temporary: "_TemporaryMesh | None" = None
) -> None:
    began = time.monotonic()
    deadline = began + _START_S
    while True:
        state = home.runtime.supervisor()
        missing = set(needs)
        if state is None and temporary:
            temporary.start()
        elif state and not state.stopping:
            with suppress(NoAnswer):
                missing -= {ROUTER, *pids_on_mesh(await node.report(timeout_s=0.5))}
            # The router lists a process for a moment after its death.
            missing |= {
                child.name
                for child in state.children
                if child.name in needs and not home.runtime.is_running(child.name)
            }
            if not missing:
                return
            _require_obtainable(home, state, missing, time.monotonic() - began)
        if time.monotonic() > deadline:
            late = ", ".join(sorted(missing))
            raise MeshError(f"After {_START_S:.0f} s the mesh still lacks {late}; see {home.log}.")
        await asyncio.sleep(_POLL_S)


def _require_obtainable(
    home: Home, state: SupervisorState, missing: set[str], waited_s: float
) -> None:
    away = {name: entry for name, entry in entries_in(home.keys).items() if not entry.is_here}
    for name in sorted(missing & away.keys()):
        if not away[name].remote:
            raise MeshError(f"The {name}'s key is revoked; run `mesh keys rotate {name}`.")
        if "listening" not in state.facts:
            raise MeshError(
                f"The {name} is remote, so the mesh needs MESH_LISTEN.",
                hint="Or use `mesh start --listen HOST:PORT`.",
            )
        if waited_s > _REMOTE_S and missing <= away.keys():
            raise MeshError(
                f"The {name} has not joined; start it on its own machine.",
                hint=f"There, run `mesh agent {name} --connect HOST:PORT`.",
            )
    _require_startable(state, missing)
    if state.children and not state.temporary:
        for name in sorted(missing - away.keys() - {child.name for child in state.children}):
            if not home.runtime.is_running(name):
                raise MeshError(
                    f"The mesh was started without the {name}; run `mesh agent {name}`."
                )


def _require_startable(state: SupervisorState, missing: set[str]) -> None:
    for child in state.children:
        if child.name in missing and child.state == "crash loop":
            raise MeshError(f"The {child.name} is in a crash loop: it {child.last_error}")
        if child.name in missing and child.state == "needs restart":
            raise MeshError(f"The {child.name} cannot be started. {code_changes.REPLACED}")


class _TemporaryMesh:
    """Starts a temporary supervisor. It ends by itself when its last user has gone."""

    def __init__(self, home: Home) -> None:
        self._home = home
        self._process: Process | None = None

    def start(self) -> None:
        if self._process:
            if (status := self._process.poll()) is None:
                return
            assert self._process.stdout
            with self._process.stdout as output:
                last_line = output.read().decode(errors="replace").strip().rpartition("\n")[2]
            if status:
                raise MeshError(last_line or "The temporary mesh died as it started.")
        command = ["scripts.runtime.supervise", str(self._home.root)]
        self._process = launch("supervisor", command, detached=True)

    def await_end(self) -> None:
        """Wait for a temporary mesh to end, if this is the last command to leave it."""
        runtime = self._home.runtime
        deadline = time.monotonic() + STOP_S
        while time.monotonic() < deadline:
            state = runtime.supervisor()
            is_ours_alive = self._process is not None and self._process.poll() is None
            with runtime.gate():
                if runtime.needed() or not (is_ours_alive or (state and state.temporary)):
                    return
            time.sleep(0.01)
