"""The processes that make up a mesh, in the order they are listed."""

from mesh.errors import MeshError
from mesh.identity import ROUTER
from shared.config.documents import nearest
from shared.protocol.names import (
    ARENA,
    BEAR,
    BOOKKEEPER,
    BULL,
    COMANAGER,
    JUDGE,
    MODERATOR,
    PLANNER,
)

GATEWAY = "gateway"

DUEL_DESK = (MODERATOR, BULL, BEAR, JUDGE)
COLLIDER_DESK = (PLANNER, ARENA)
PROCESSES = (ROUTER, BOOKKEEPER, *DUEL_DESK, *COLLIDER_DESK, COMANAGER, GATEWAY)
STOP_ORDER = dict.fromkeys(PROCESSES, 0) | {BOOKKEEPER: 1, MODERATOR: 1, ARENA: 1, ROUTER: 2}
"""Those that spend money stop first, while their last results can still be stored."""


def known_process(name: str) -> str:
    if name not in PROCESSES:
        guess = nearest(name, PROCESSES)
        hint = f"did you mean {guess}?" if guess else f"there are {', '.join(PROCESSES)}."
        raise MeshError(f"There is no agent {name!r}; {hint}")
    return name
