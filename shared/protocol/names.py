"""The identities on the roster."""

from typing import Final

from mesh.identity import ROUTER

BULL: Final = "bull"
BEAR: Final = "bear"
JUDGE: Final = "judge"
MODERATOR: Final = "moderator"
BOOKKEEPER: Final = "bookkeeper"
PLANNER: Final = "planner"
ARENA: Final = "arena"
OPERATOR: Final = "operator"
"""The command line and the gateway."""

MODEL_USERS: Final = (BULL, BEAR, JUDGE)
IDENTITIES: Final = (ROUTER, OPERATOR, BOOKKEEPER, MODERATOR, *MODEL_USERS, PLANNER, ARENA)
