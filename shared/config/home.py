"""The folder that holds one mesh's keys, data and settings."""

import os
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from platformdirs import user_data_path

from mesh.errors import MeshError
from mesh.runtime_folder import Runtime


@dataclass(frozen=True)
class Home:
    root: Path
    is_chosen: bool = True
    """False if it is the home only because the user stands in it. See `folder_trust.py`."""

    @classmethod
    def find(cls, chosen: Path | None = None) -> Self:
        named = chosen or os.environ.get("MESH_HOME")
        here = Path.cwd()
        root = user_data_path("oddsmesh", appauthor=False)
        if named:
            root = Path(named).expanduser().resolve()
        elif (here / "mesh.toml").is_file() or _is_checkout(here):
            # Whoever runs a checkout's code has trusted that checkout already.
            return cls(
                here, is_chosen=here in (root.resolve(), Path(__file__).resolve().parents[2])
            )
        if root.exists() and not root.is_dir():
            raise MeshError(f"The home {root} is a file; choose a folder.")
        return cls(root)

    @property
    def keys(self) -> Path:
        return self.root / "keys"

    @property
    def specialists(self) -> Path:
        return self.root / "specialists"

    @property
    def env_file(self) -> Path:
        return self.root / ".env.local"

    @property
    def settings_file(self) -> Path:
        return self.root / "mesh.toml"

    @property
    def data(self) -> Path:
        return self.root / "data"

    @property
    def tokens(self) -> Path:
        return self.data / "tokens"

    @property
    def log(self) -> Path:
        return self.data / "mesh.log"

    @property
    def mailbox(self) -> Path:
        return self.data / "mailbox.db"

    @property
    def has_record(self) -> Path:
        """An empty file, by which a deleted `data.db` is told from one that is yet to be made."""
        return self.data / "has-record"

    @property
    def arena(self) -> Path:
        return self.data / "arena.db"

    @property
    def wallet(self) -> Path:
        return self.data / "wallet.json"

    @property
    def provider_keys(self) -> Path:
        return self.data / "manager-llm.json"

    def stop_orders(self) -> list[Path]:
        """Return the orders that `shared/services/stop_orders.py` has yet to carry out."""
        return sorted(self.data.glob("stop-*-*"))

    @property
    def runtime(self) -> Runtime:
        return Runtime(self.data / "run")


def _is_checkout(folder: Path) -> bool:
    return all((folder / part).is_file() for part in ("pyproject.toml", "shared/config/home.py"))
