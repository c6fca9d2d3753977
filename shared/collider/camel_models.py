"""Base models and field types for documents with the game's camel-case field names."""

from decimal import Decimal
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    ValidationInfo,
    WithJsonSchema,
)
from pydantic.alias_generators import to_camel

T = TypeVar("T")

STRICT = {"strict_numbers": True}
"""A validation context for programs' input. A person's file may quote a number; they may not."""


def _a_number(written: object, info: ValidationInfo) -> object:
    if isinstance(written, bool) or (isinstance(written, str) and info.context == STRICT):
        raise ValueError("it must be a number")
    return written


def _within(least: float, most: float) -> AfterValidator:
    """Return a range check. Unlike a `Field` bound, a field's own bound does not replace it."""

    def check(number: float) -> float:
        if not least <= number <= most:
            raise ValueError(f"it must be from {least:.15g} to {most:.15g}")
        return number

    return AfterValidator(check)


Number = Annotated[float, BeforeValidator(_a_number), _within(-1e21, 1e21)]
Count = Annotated[int, BeforeValidator(_a_number), _within(0, 10**12)]
Usd = Annotated[
    Decimal,
    Field(ge=0, le=10**9),
    BeforeValidator(_a_number),
    PlainSerializer(float, return_type=float, when_used="json"),
    WithJsonSchema({"type": "number", "minimum": 0, "maximum": 10**9}),
]
Label = Annotated[str, Field(max_length=200)]
Notes = Annotated[list[Annotated[str, Field(max_length=2000)]], Field(max_length=50)]
Omissible = Annotated[T | None, Field(exclude_if=lambda value: value is None)]
"""An optional field that is left out of the JSON while it is None."""


class Camel(BaseModel):
    model_config = ConfigDict(
        defer_build=True,
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        extra="forbid",
        allow_inf_nan=False,
    )

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")


class Logged(Camel):
    """A model read back from a log. A field that another version wrote is passed on as it is."""

    model_config = ConfigDict(extra="allow")


class Verbatim(Logged):
    """The outline of a document whose whole form is fixed elsewhere, by a hash or by the chain."""

    model_config = ConfigDict(json_schema_extra={"x-verbatim": True})
