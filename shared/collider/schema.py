"""The planner's settings, steering and logs use the game's own camel-case field names."""

from decimal import Decimal
from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, PlainSerializer
from pydantic.alias_generators import to_camel


def _not_a_flag(written: object) -> object:
    if isinstance(written, bool):
        raise ValueError("it must be a number")
    return written


Number = Annotated[float, BeforeValidator(_not_a_flag), Field(ge=-1e21, le=1e21)]
Count = Annotated[int, BeforeValidator(_not_a_flag), Field(ge=0, le=10**12)]
Usd = Annotated[
    Decimal,
    Field(ge=0, le=10**9),
    PlainSerializer(float, return_type=float, when_used="json"),
]
Label = Annotated[str, Field(max_length=200)]
Notes = Annotated[list[Annotated[str, Field(max_length=2000)]], Field(max_length=50)]


class Camel(BaseModel):
    model_config = ConfigDict(
        alias_generator=to_camel,
        validate_by_name=True,
        serialize_by_alias=True,
        extra="forbid",
        allow_inf_nan=False,
    )

    def as_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")
