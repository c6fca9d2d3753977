"""Turning settings into what a mesh publishes of them, and back."""

import hashlib
from collections.abc import Collection
from typing import Annotated, Any

from pydantic import SecretStr, TypeAdapter

from shared.config.limits import LIMITS
from shared.config.loader import names_in_shell
from shared.config.published import PublishedSettings
from shared.config.secrets import is_secret
from shared.config.settings import Settings

BUDGETS = ("mesh_daily_budget_usd", "mesh_daily_budget_tokens")


def publishable(settings: Settings) -> tuple[dict[str, Any], dict[str, list[str]]]:
    """Return the values that hold no secret, and the hashes of each secret list's items."""
    values, hashes = settings.model_dump(mode="json"), {}
    for name, value in settings:
        if value and is_secret(name, values[name]):
            del values[name]
            if isinstance(value, tuple):
                hashes[name] = [*map(_hash, value)]
    return values, hashes


def with_mesh_values(own: Settings, mesh: PublishedSettings, names: Collection[str]) -> Settings:
    """Return `own`, with the mesh's values for these names. A secret is never gained."""
    written, changes = own.model_dump(mode="json"), {}
    for name in Settings.model_fields.keys() & names:
        if name in mesh.values and mesh.values[name] != written[name]:
            field = Settings.model_fields[name]
            kind: Any = Annotated[field.annotation, field]
            changes[name] = TypeAdapter(kind).validate_python(mesh.values[name])
        elif name in mesh.hashes:
            kept = tuple(each for each in getattr(own, name) if _hash(each) in mesh.hashes[name])
            if kept != getattr(own, name):
                changes[name] = kept
    return own.model_copy(update=changes)


def for_command(own: Settings, mesh: PublishedSettings) -> Settings:
    """Return `own`, with the mesh's values for what agents enforce, unless this shell sets them.

    Models, depths, keys and addresses stay the command's: its request carries or checks them.
    """
    enforced = {name for name, limit in LIMITS.items() if limit.binds_commands}
    settings = with_mesh_values(own, mesh, enforced - names_in_shell())
    # A duel is refused when its command was given a lower budget than the mesh's.
    budgets = {name: getattr(own, name) for name in own.model_fields_set.intersection(BUDGETS)}
    return settings.model_copy(
        update={name: usd for name, usd in budgets.items() if usd < getattr(settings, name)}
    )


def _hash(address: SecretStr | str) -> str:
    text = address.get_secret_value() if isinstance(address, SecretStr) else address
    return hashlib.sha256(text.encode()).hexdigest()
