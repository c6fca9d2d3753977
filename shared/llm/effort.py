"""How hard to ask a model to think."""

import re
from typing import NamedTuple

from shared.config.settings import Effort, Settings
from shared.llm.providers import ModelRef


class _Efforts(NamedTuple):
    """None sends no effort, which leaves the model at its own default."""

    light: Effort | None
    hard: Effort | None


_THINKS_UNASKED = _Efforts(light="low", hard=None)
_THINKS_IF_ASKED = _Efforts(light=None, hard="medium")
_FAMILIES = {
    r"(anthropic:|openrouter:anthropic/)claude-[a-z]+-([5-9]|[1-9]\d)\b": _THINKS_UNASKED,
    r"openai:gpt-.*(chat|pro|search)": _Efforts(None, None),
    r"openai:gpt-5\.[1-4]\b": _THINKS_IF_ASKED,
    r"openai:(gpt-[5-9]|o[3-9])": _THINKS_UNASKED,
    r"google:gemini-(?!.*lite)(2\.5|[3-9]|flash-latest|pro-latest)": _THINKS_UNASKED,
    r"(openrouter|huggingface):openai/gpt-oss": _THINKS_UNASKED,
}
"""The first match counts. Any other model is sent no effort, since many refuse one."""


def effort_for(model: ModelRef, settings: Settings, *, thinks_hard: bool) -> Effort | None:
    # OpenAI refuses a temperature beside an effort, and the user chose the temperature.
    if settings.mesh_effort or settings.mesh_temperature is not None:
        return settings.mesh_effort
    return usual_effort(model, thinks_hard=thinks_hard)


def usual_effort(model: ModelRef, *, thinks_hard: bool) -> Effort | None:
    """Return the effort to send when no setting bears on it."""
    efforts = _efforts_of(model)
    return efforts.hard if thinks_hard else efforts.light


def thinks(model: ModelRef, effort: Effort | None) -> bool:
    """Return whether a call sent with this effort is billed for thinking."""
    return effort is not None or _efforts_of(model) is _THINKS_UNASKED


def _efforts_of(model: ModelRef) -> _Efforts:
    found = (efforts for family, efforts in _FAMILIES.items() if re.match(family, str(model)))
    return next(found, _Efforts(None, None))
