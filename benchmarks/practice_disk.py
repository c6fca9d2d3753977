"""What practice leaves on the disk: `uv run python -m benchmarks.practice_disk [THROWS]`."""

import sys
import tempfile

from tests.support.manager import write_settings
from tests.support.product import Product, eventually

STEPS = 6
HURRIED = {"MESH_ARENA_BLOCK_MS": "100", "MESH_ARENA_SEED": "3", "COLLIDER_WORKERS": "1"}
SETTINGS = {"pollMs": 100, "maxCandidates": 16, "maxThrowsPerGame": 3, "stopLossUsd": None}


def sizes(product: Product) -> dict[str, int]:
    """Without write-ahead logs, which SQLite holds to about 4 MB each."""
    product.run("mesh", "record", "export", "record.jsonl").check_returncode()
    files = ("data.db", "data/arena.db", "data/mailbox.db", "data/mesh.log", "record.jsonl")
    return {name: (product.home / name).stat().st_size for name in files}


def measure(label: str, throws: int, env: dict) -> None:
    with tempfile.TemporaryDirectory() as home, Product(home) as product:
        write_settings(product, minMillisBetweenLiveThrows=0, **SETTINGS)
        product.start("--no-monitor", only="collider", env=HURRIED | env)
        for made in range(throws // STEPS, throws + 1, throws // STEPS):
            eventually(
                lambda made=made: product.sql("SELECT 1 FROM collider_throws WHERE seq >= ?", made),
                timeout_s=1800,
            )
            shown = ", ".join(f"{name} {size / 1e6:.2f}" for name, size in sizes(product).items())
            print(f"{label}, {made} throws, in MB: {shown}", flush=True)


def main() -> None:
    throws = int(sys.argv[1]) if sys.argv[1:] else 1500
    measure("kept", throws // 10, {"COLLIDER_KEEP_PRACTICE": "1"})
    measure("pruned", throws, {})


if __name__ == "__main__":
    main()
