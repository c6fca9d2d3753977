"""The settings in force, for display. One that holds a secret is only said to be set."""

from pydantic import BaseModel, JsonValue
from pydantic_core import to_json, to_jsonable_python

from shared.config.in_force import publishable
from shared.config.settings import Settings


class SettingInForce(BaseModel):
    name: str
    """Its environment variable."""
    value: str | None
    """Null if it is not set, or is secret."""
    is_secret: bool
    is_default: bool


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
                is_default=name in values
                and values[name]
                == to_jsonable_python(field.get_default(call_default_factory=True)),
            )
            for name, field in sorted(Settings.model_fields.items())
        ]
    )


def _as_typed(value: JsonValue) -> str | None:
    return value if value is None or isinstance(value, str) else to_json(value).decode()
