from pydantic import BaseModel, ConfigDict


class Model(BaseModel):
    """A field that a newer gateway has added is kept, under its name in the JSON."""

    model_config = ConfigDict(
        defer_build=True, extra="allow", validate_by_name=True, serialize_by_alias=True
    )
