"""Matches on upstream's map: `uv run python -m benchmarks.matches`.

It needs COLLIDER_SIM_WASM, and the map in ../shared/data/collider. It writes the map's variants to
a temporary folder and plays `mesh collider match` on each, which takes about an hour of one core.
"""

import copy
import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from shared.collider.maps import empty_board
from tests.support.collider import DATA, WASM

CLOSING = ("min_throws", "idle_blocks", "anti_snipe_window", "max_extensions", "max_age_blocks")
PLACES = ("pos", "center_px", "hinge_anchor_world")
"""Points on the board. Every other point is relative to one of these."""


def mirrored(document: dict) -> dict:
    document = copy.deepcopy(document)
    physics = document["map"]["physicsConfig"]
    width = physics["bounds"][0] + physics["bounds"][2]

    def flip(part: Any, key: str = "") -> None:
        if isinstance(part, list):
            if key == "vertices":
                part.reverse()
            for each in part:
                flip(each)
        elif isinstance(part, dict):
            if "x" in part:
                part["x"] = (width if key in PLACES else 0) - part["x"]
            if "angle_rad" in part:
                part["angle_rad"] = -part["angle_rad"]
            for name, each in part.items():
                flip(each, name)

    flip(document["map"]["geometry_objects"])
    left, top, right, bottom = physics["input_bounds"]
    physics["input_bounds"] = [width - right, top, width - left, bottom]
    return document


def closing_like_the_arena(document: dict) -> dict:
    """The file's own closing rules are a test's: one throw arms a game, and two blocks end it."""
    rules = empty_board("Orchard")["game"]
    return document | {"game": document["game"] | {name: rules[name] for name in CLOSING}}


def main() -> None:
    if not WASM or not DATA.exists():
        sys.exit(__doc__)
    classic = json.loads((DATA / "live" / "v1-classic.input.json").read_text("utf-8"))
    matches = (
        (classic, "--rivals blind --followers 0 --games 200"),
        (mirrored(classic), "--rivals blind --followers 0 --games 200"),
        (classic, "--rivals blind --followers 3 --games 1000 --simulations 10"),
        (closing_like_the_arena(classic), "--whole-games --games 48 --simulations 30"),
    )
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "map.json")
        for document, options in matches:
            path.write_text(json.dumps(document), "utf-8")
            command = ["mesh", "collider", "match", "--seed", "1", "--map", str(path)]
            subprocess.run([*command, *options.split()], check=True)


if __name__ == "__main__":
    main()
