from pydantic import BaseModel, ConfigDict


class Model(BaseModel):
    """The base of every model. A field that a newer gateway adds is kept, under its JSON name."""

    model_config = ConfigDict(
        defer_build=True, extra="allow", validate_by_name=True, serialize_by_alias=True
    )
