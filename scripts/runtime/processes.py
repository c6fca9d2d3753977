"""The processes that make up a mesh, in the order they are listed."""

from mesh.errors import MeshError
from mesh.identity import ROUTER
from mesh.roster import entries_in
from shared.config.home import Home
from shared.config.json_toml import nearest
from shared.names import (
    ARENA,
    BOOKKEEPER,
    BULL,
    COMANAGER,
    GATEWAY,
    MODEL_USERS,
    MODERATOR,
    PLANNER,
    SCHEDULER,
)
from shared.specialists.declaration import built_in, discover, require_free
from shared.specialists.research import RESEARCHER

DUEL_DESK = (MODERATOR, SCHEDULER, *MODEL_USERS)
COLLIDER_DESK = (PLANNER, ARENA)
_STOPPED_LATER = {BOOKKEEPER: 1, MODERATOR: 1, ARENA: 1, ROUTER: 2}


def processes(home: Home) -> list[str]:
    return [ROUTER, BOOKKEEPER, *DUEL_DESK, *discover(home), *COLLIDER_DESK, COMANAGER, GATEWAY]


def specialists(home: Home, *, with_built_in: bool) -> list[str]:
    return [name for name, each in discover(home).items() if with_built_in or not each.is_built_in]


def remote_or_revoked(home: Home) -> set[str]:
    """Return the agents that this home holds no key for."""
    return {name for name, entry in entries_in(home.keys).items() if not entry.is_here}


def require_portable(name: str) -> None:
    if name in (ROUTER, BOOKKEEPER, MODERATOR, SCHEDULER, *COLLIDER_DESK, COMANAGER, GATEWAY):
        raise MeshError(
            f"The {name} cannot run on another machine; a debater, the judge or a specialist can."
        )
    if name not in (*MODEL_USERS, *built_in()):
        require_free(name)


def may_idle(name: str) -> bool:
    """Whether an agent only answers requests. A user's specialist may keep state, so it stays."""
    return name in (*MODEL_USERS, *built_in(), COMANAGER)


def needed_after(name: str) -> list[str]:
    """Return the agents that a duel goes on to ask, if it asks this one first."""
    return {RESEARCHER: [*built_in(), *MODEL_USERS], BULL: [*MODEL_USERS]}.get(name, [])


def stop_order(name: str) -> int:
    """Return a process's rank in shutdown.

    Those that spend money stop first, while their last results can still be stored.
    """
    return _STOPPED_LATER.get(name, 0)


def known_process(name: str, home: Home) -> str:
    if name not in (known := processes(home)):
        guess = nearest(name, known)
        hint = f"did you mean {guess}?" if guess else f"there are {', '.join(known)}."
        raise MeshError(f"There is no agent {name!r}; {hint}")
    return name
