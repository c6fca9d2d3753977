"""An answer's shape as a model is shown it."""

import json
from functools import lru_cache
from typing import Any

from pydantic import BaseModel

# Claude may refuse to fill a field called `reasoning`, as a request for its own thinking.
_WIRE_NAMES = {"reasoning": "explanation", "own_reasoning": "own_explanation"}
_PROBABILITIES = [0.001, 0.005, *(percent / 100 for percent in range(1, 100)), 0.995, 0.999]


def for_a_model(fields: dict[str, Any]) -> dict[str, Any]:
    """Return the same fields, under the names that a model reads and writes."""
    names = {ours: theirs for ours, theirs in _WIRE_NAMES.items() if theirs not in fields}
    return {names.get(name, name): value for name, value in fields.items()}


def field_names(shape: type[BaseModel]) -> dict[str, str]:
    """Return our name for each field, by the model's."""
    return for_a_model({name: name for name in shape.model_fields})


@lru_cache(maxsize=16)
def schema_text(shape: type[BaseModel]) -> str:
    return json.dumps(shape.model_json_schema())


def schema_of(shape: type[BaseModel]) -> dict[str, Any]:
    schema: dict[str, Any] = json.loads(schema_text(shape))
    theirs = dict(zip(schema["properties"], for_a_model(schema["properties"]), strict=True))
    schema["properties"] = {
        theirs[name]: {key: value for key, value in field.items() if key != "title"}
        for name, field in schema["properties"].items()
    }
    schema["required"] = [theirs[name] for name in schema.get("required", [])]
    return schema


def strict_schema_of(shape: type[BaseModel], *, for_grammar: bool) -> dict[str, Any]:
    """Return the schema with every field required and no other allowed, as some servers want."""
    schema = schema_of(shape)
    for table in (schema, *schema.get("$defs", {}).values()):
        if "properties" in table:
            table |= {"additionalProperties": False, "required": list(table["properties"])}
            for field in table["properties"].values():
                field.pop("default", None)
    for field in schema["properties"].values():
        # A grammar cannot bound a fraction, but it can hold a small model to a list of them.
        is_fraction = field.get("type") == "number" and field.get("maximum") == 1
        if for_grammar and is_fraction and field.get("minimum") == 0:
            field["enum"] = _PROBABILITIES
    return schema
