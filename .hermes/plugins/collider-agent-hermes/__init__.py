from pathlib import Path
from typing import Any

_NAME = "collider-agent-manager"
_SKILL = Path(__file__).parents[3] / "plugins/collider-agent-claw/skills" / _NAME / "SKILL.md"


def register(ctx: Any) -> None:
    ctx.register_skill(_NAME, _SKILL)
