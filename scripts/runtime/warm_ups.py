"""What libraries put off until their first use. Done in the template, it is done once and shared.

None of these may read a file of the home, where its keys and settings are.
"""

from contextlib import suppress
from functools import partial
from pathlib import Path

import anyio
from cryptography.hazmat.primitives.serialization import load_pem_private_key
from nacl.signing import SigningKey

from mesh.forks import run_aside
from mesh.identity import Identity
from shared.config.settings import Settings
from shared.http import http_client
from shared.protocol import CATALOGUE
from shared.specialists.declaration import built_in


def messages() -> None:
    for kind in CATALOGUE.kinds.values():
        kind.model_rebuild()
    built_in()


def settings() -> None:
    """From the environment alone, which every process inherits. An agent reports any mistake."""
    with suppress(ValueError):
        Settings()


def keys() -> None:
    """OpenSSL builds its decoders for the first key that it reads. This one is nobody's."""
    load_pem_private_key(Identity("nobody", SigningKey(bytes(32))).pem(), password=None)


def http() -> None:
    """The first client imports its transports, and the first request an event loop's adapter."""
    http_client()
    anyio.run(anyio.sleep, 0)


def practice_engine() -> None:
    """numba sets up its compiler even for code that it has cached, at some 40 MB a process."""
    from shared.collider.board import Board
    from shared.collider.engines import kernel, load_engine
    from shared.collider.maps import MAP_NAMES, empty_board

    run = partial(load_engine(None).run, Board.read(empty_board(MAP_NAMES[0])))
    # Compiling leaves as much again behind, so a fork fills the cache after an install.
    cached = Path(str(kernel.advance.stats.cache_path)).glob("kernel.advance-*.nbi")
    if not any(each.stat().st_mtime > Path(kernel.__file__).stat().st_mtime for each in cached):
        run_aside(run)
    run()
