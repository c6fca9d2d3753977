"""The settings in force, for display. A secret's value is left out."""

from pydantic import BaseModel, JsonValue
from pydantic_core import to_json

from shared.config.in_force import publishable
from shared.config.settings import Settings


class SettingInForce(BaseModel):
    name: str
    """Its environment variable."""
    value: str | None
    """Null if it is not set, or is secret."""
    is_secret: bool
    is_default: bool
    """Whether no flag, variable or file gives it."""


class SettingsList(BaseModel):
    settings: list[SettingInForce]


def settings_list(settings: Settings) -> SettingsList:
    values, _ = publishable(settings)
    return SettingsList(
        settings=[
            SettingInForce(
                name=name.upper(),
                value=_as_typed(values.get(name)),
                is_secret=name not in values,
                is_default=name not in settings.model_fields_set,
            )
            for name in sorted(Settings.model_fields)
        ]
    )


def _as_typed(value: JsonValue) -> str | None:
    return value if value is None or isinstance(value, str) else to_json(value).decode()
