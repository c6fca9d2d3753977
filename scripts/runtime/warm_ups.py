"""What libraries put off until their first use, done once in the template for every agent.

Each is here for the memory that `benchmarks.footprint` shows it to save. None may read a file of
the home, where its keys and settings are.
"""

import anyio
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from nacl.signing import SigningKey

from mesh.identity import Identity
from shared.http import http_client
from shared.protocol import CATALOGUE


def load_http_transport() -> None:
    """Import what a first client and its first request would, and make the TLS context."""
    http_client()
    anyio.run(anyio.sleep, 0)


def build_message_validators() -> None:
    for kind in CATALOGUE.kinds.values():
        kind.model_rebuild()


def build_key_decoders() -> None:
    """Have OpenSSL build its decoders, by reading a dummy key."""
    load_pem_private_key(Identity("nobody", SigningKey(bytes(32))).pem(), password=None)


def load_practice_engine() -> None:
    """Run the engine once, since numba sets up its compiler even for code that it has cached."""
    from shared.collider.board import Board
    from shared.collider.engines import load_engine
    from shared.collider.maps import MAP_NAMES, empty_board

    load_engine(None).run(Board.read(empty_board(MAP_NAMES[0])))
