"""Where the planner plays, on which engine, and whether it may stake."""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Self
from urllib.parse import urlsplit

from mesh.errors import MeshError
from mesh.text import Redactor
from shared.collider.control import DRY_RUN, PLANNING_ONLY, TEST_TOKENS
from shared.collider.first_settings import stored_or_first
from shared.collider.rc1.bridge import ENGINE_SOURCE
from shared.collider.rc1.network import ARENA, Network
from shared.collider.settings import in_force
from shared.config.home import Home
from shared.config.published import PublishedSettings
from shared.config.settings import PLANNER_FILES, Settings

PRACTICE = "practice"
_ENGINE_HINT = "Or name it with `mesh start --wasm FILE`."


def settings_path(home: Home, environment: Settings) -> Path:
    return home.root / (environment.collider_data_dir or "data") / environment.planner_file_name


def settings_path_in_use(home: Home, environment: Settings) -> Path:
    """Return the running mesh's settings file, which may be another network's than a command's."""
    mesh = PublishedSettings.of(home.runtime.supervisor())
    return (mesh and mesh.planner_file) or settings_path(home, environment)


def settings_paths(home: Home, environment: Settings) -> list[Path]:
    """Return each of the planner's settings files, whichever is in force."""
    return [settings_path(home, environment).with_name(name) for name in PLANNER_FILES]


@dataclass(frozen=True)
class PlayMode:
    settings_file: Path
    rpc: str | None = field(repr=False)
    """The node's address, or None for the practice arena."""
    wasm: Path | None
    is_staking: bool
    redact: Redactor
    network: Network
    """The only network that anything is signed for."""
    wallet_file: Path
    passphrase_file: Path | None
    is_test_network: bool = False

    @classmethod
    def of(cls, home: Home, environment: Settings) -> Self:
        path = settings_path(home, environment)
        settings = in_force(stored_or_first(path, environment), environment)
        if environment.collider_rc1 and not settings.wasm:
            raise MeshError(
                "RC1 needs Collider's engine, which has no licence for us to ship; download "
                f"{ENGINE_SOURCE} and set COLLIDER_SIM_WASM to its path.",
                hint=_ENGINE_HINT,
            )
        if settings.rpc and not settings.wasm:
            raise MeshError(
                "An outside chain needs the real engine, since the practice one cannot predict it; "
                "set COLLIDER_SIM_WASM to its path.",
                hint=_ENGINE_HINT,
            )
        base = Path.cwd() if environment.collider_sim_wasm else home.root
        return cls(
            settings_file=path,
            rpc=settings.rpc,
            wasm=settings.wasm and base / settings.wasm.expanduser(),
            is_staking=(environment.collider_live or not settings.rpc)
            and not environment.collider_dry_run,
            redact=environment.model_copy(update={"collider_rpc_url": settings.rpc}).redactor(),
            network=Network.pinned_by(environment) if settings.rpc else ARENA,
            wallet_file=home.wallet,
            passphrase_file=environment.passphrase_file(home),
            is_test_network=environment.collider_rc1,
        )

    @property
    def chain(self) -> str:
        """The name that this chain's stakes, caps and pauses are kept under. It holds no token.

        They follow the planner to any other address of the same network.
        """
        if self.rpc is None:
            return PRACTICE
        url = urlsplit(self.rpc)
        if chain_id := url.path.partition("/ext/bc/")[2].partition("/")[0]:
            return chain_id
        host = (url.hostname or "").replace("localhost", "127.0.0.1")
        port = url.port or (443 if url.scheme == "https" else 80)
        return f"{host}:{port}{self.redact(url.path)}"

    def describe(self) -> str:
        engine = "the real engine" if self.wasm else "the practice engine (imitation physics)"
        if self.rpc is None:
            doing = f"playing with {TEST_TOKENS}" if self.is_staking else DRY_RUN
            return f"practice arena, {doing}, on {engine}"
        doing = "LIVE" if self.is_staking else PLANNING_ONLY
        doing += f" with {TEST_TOKENS}" * self.is_test_network
        return f"outside chain {self.chain}, {doing}, on {engine}"
