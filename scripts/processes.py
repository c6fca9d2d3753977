"""The processes that make up a mesh, in the order they are listed."""

from mesh.identity import ROUTER
from shared.protocol.names import BEAR, BOOKKEEPER, BULL, JUDGE, MODERATOR

GATEWAY = "gateway"

STOP_ORDER = {ROUTER: 2, BOOKKEEPER: 1, MODERATOR: 1, BULL: 0, BEAR: 0, JUDGE: 0, GATEWAY: 0}
"""Those that call models stop first, while their last results can still be stored."""
PROCESSES = tuple(STOP_ORDER)
