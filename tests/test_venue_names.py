"""All that is particular to a venue is in its package."""

import re
from pathlib import Path

from shared.config.venues import VENUES

ROOT = Path(__file__).parents[1]
SOURCE = ("agents", "mesh", "scripts", "shared", "web")
GENERATED = "web/client/oddsmesh/models.py"
# DELPHI_DUEL_TURNS and its like are the reference project's variables, and are about duels.
NAMED = re.compile(rf"(?<![a-z])({'|'.join(VENUES)}|mana\b)(?!_(duel|bull|bear)_)", re.IGNORECASE)


def test_only_the_registry_names_a_venue():
    files = [
        path.relative_to(ROOT).as_posix()
        for folder in SOURCE
        for path in (ROOT / folder).rglob("*")
        if path.suffix in (".py", ".js", ".html") or path.name.endswith("prompt.md")
    ]
    outside = [name for name in files if not name.startswith(("shared/venues/", GENERATED))]
    naming = [name for name in outside if NAMED.search((ROOT / name).read_text("utf-8"))]
    assert naming == ["shared/config/venues.py"]
