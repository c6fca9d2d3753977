"""The identities on the roster."""

from typing import Final

from mesh.identity import ROUTER

BULL: Final = "bull"
BEAR: Final = "bear"
JUDGE: Final = "judge"
MODERATOR: Final = "moderator"
SCHEDULER: Final = "scheduler"
BOOKKEEPER: Final = "bookkeeper"
PLANNER: Final = "planner"
ARENA: Final = "arena"
COMANAGER: Final = "comanager"
GATEWAY: Final = "gateway"
"""A process with no key of its own: it signs as the operator."""
OPERATOR: Final = "operator"
"""The command line and the gateway."""
MANAGER: Final = "manager"
"""An outside model, over MCP. It may propose, and never approve."""

CLIENTS: Final = (OPERATOR, MANAGER)
MODEL_USERS: Final = (BULL, BEAR, JUDGE)
INDISPENSABLE: Final = (ROUTER, OPERATOR, BOOKKEEPER, MODERATOR)
IDENTITIES: Final = (
    ROUTER,
    *CLIENTS,
    BOOKKEEPER,
    MODERATOR,
    SCHEDULER,
    *MODEL_USERS,
    PLANNER,
    ARENA,
    COMANAGER,
)
