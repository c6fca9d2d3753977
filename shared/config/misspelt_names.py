"""Telling a misspelt setting, which would leave a limit at its default, from another program's."""

from collections.abc import Collection, Iterable

from mesh.errors import MeshError
from shared.config.json_toml import nearest
from shared.config.settings import Settings

_OUR_PREFIXES = ("mesh", "collider")
_COMMON_WORDS = {"api", "base", "dir", "id", "key", "limit", "max", "min", "ms", "s", "url", "usd"}
_OTHER_NAMES = {"openai_api_base": "openai_base_url", "claude_api_key": "anthropic_api_key"}


def refuse_near_misses(names: Collection[str], where: str, *, is_shell: bool) -> None:
    """Refuse a name that looks like a misspelt setting. The test is looser for a shell."""
    for name in names:
        if name in Settings.model_fields:
            continue
        if name.partition("_")[0] in _OUR_PREFIXES:
            meant = _with_our_prefix(name)
        else:
            meant = _without_our_prefix(name, is_shell=is_shell)
            # Beside the right name, it is another program's.
            meant = None if meant in names else meant
        if meant:
            raise MeshError(f"{where} sets {name.upper()}; did you mean {meant.upper()}?")


def _with_our_prefix(name: str) -> str | None:
    prefix, _, rest = name.partition("_")
    if rest in Settings.model_fields:
        return rest
    ours = _after(prefix)
    guess = nearest(rest, ours, cutoff=0.75) or _sharing_words(rest, ours)
    return guess and f"{prefix}_{guess}"


def _without_our_prefix(name: str, *, is_shell: bool) -> str | None:
    bare, ours = name.removeprefix("oddsmesh_"), _after("mesh")
    in_dollars = [each for each in ours if each.endswith("_usd")]
    # PORT, TOKEN and MODEL are everybody's.
    if bare in (in_dollars if is_shell else ours) and "_" in bare:
        return f"mesh_{bare}"
    if is_shell:
        return None
    if ("budget" in bare or "bankroll" in bare) and (guess := _sharing_words(bare, ours)):
        return f"mesh_{guess}"
    first, _, rest = name.partition("_")
    for guess in _after(first):
        if rest and guess.endswith(f"_{rest}"):
            return f"{first}_{guess}"
    return _OTHER_NAMES.get(name) or nearest(name, Settings.model_fields, cutoff=0.9)


def _after(prefix: str) -> list[str]:
    start = f"{prefix}_"
    return [name.removeprefix(start) for name in Settings.model_fields if name.startswith(start)]


def _sharing_words(name: str, choices: Iterable[str]) -> str | None:
    """Return the first choice that has every distinctive word of the name."""
    words = set(name.split("_")) - _COMMON_WORDS
    return next((each for each in choices if words and words <= set(each.split("_"))), None)
