"""The OpenAPI document, made from the routes' own annotations."""

import inspect
import json
import re
from collections.abc import Sequence
from typing import Any, Literal

from pydantic import BaseModel, TypeAdapter
from pydantic.json_schema import GenerateJsonSchema, JsonSchemaMode, JsonSchemaValue
from pydantic_core import core_schema

from shared.collider.camel_models import Camel
from shared.version import VERSION
from web.api import Operation

Json = dict[str, Any]


class Error(BaseModel):
    ok: Literal[False] = False
    error: str
    code: str | None = None


class Ok(BaseModel):
    """What the reply to every write has, beside its own fields."""

    ok: Literal[True]


class _Schemas(GenerateJsonSchema):
    """Describes a reply as it is sent, and leaves it room to gain fields."""

    def field_is_required(self, field: Any, total: bool) -> bool:
        if self.mode == "serialization" and field["type"] != "typed-dict-field":
            return "serialization_exclude_if" not in field
        return super().field_is_required(field, total)

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        if self.mode == "serialization":
            return self.generate_inner(schema["schema"])
        return super().default_schema(schema)

    def model_schema(self, schema: core_schema.ModelSchema) -> JsonSchemaValue:
        described = super().model_schema(schema)
        if self.mode == "serialization" and not described.pop("x-verbatim", False):
            described.pop("additionalProperties", None)
        return described

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False


def document(operations: Sequence[Operation]) -> Json:
    shapes: list[tuple[Any, JsonSchemaMode]] = [(Error, "serialization"), (Ok, "serialization")]
    for each in operations:
        shapes.append((each.hints.get("body", Camel), "validation"))
        shapes.append((each.reply, "serialization"))
    refs, definitions = TypeAdapter.json_schemas(
        [(shape, mode, TypeAdapter(shape)) for shape, mode in dict.fromkeys(shapes)],
        ref_template="#/components/schemas/{model}",
        schema_generator=_Schemas,
    )
    paths: dict[str, Json] = {}
    for each in operations:
        methods = paths.setdefault(each.path.replace(":path}", "}"), {})
        methods[each.method.lower()] = _describe(each, refs)
    described = {
        "openapi": "3.1.0",
        "info": {"title": "Oddsmesh", "version": VERSION},
        "paths": paths,
        "components": {
            "schemas": definitions["$defs"],
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
        "security": [{}, {"token": []}],
    }
    return _renamed(described)


def _renamed(described: Json) -> Json:
    """Rename the two schemas of a model that is both taken and sent to `XInput` and `X`."""
    text = re.sub(r'(\w)-Output"', r'\1"', json.dumps(described))
    renamed: Json = json.loads(re.sub(r'(\w)-Input"', r'\1Input"', text))
    for name, schema in renamed["components"]["schemas"].items():
        schema["title"] = name
    return renamed


def _describe(operation: Operation, refs: dict[Any, Json]) -> Json:
    hints, handler = operation.hints, operation.handler
    parameters = [
        {"name": name, "in": "path", "required": True, "schema": {"type": "string"}}
        for name in re.findall(r"{(\w+)", operation.path)
    ]
    query = hints["query"].model_json_schema() if "query" in hints else {}
    parameters += [
        {"name": name, "in": "query", "required": name in query.get("required", ()), "schema": each}
        for name, each in query.get("properties", {}).items()
    ]
    answer = refs[operation.reply, "serialization"]
    if operation.method != "GET":
        answer = {"allOf": [refs[Ok, "serialization"], answer]}
    subject = handler.__module__.rpartition(".")[2]
    described: Json = {
        "operationId": f"{subject}_{handler.__name__}",
        "tags": [subject],
        "summary": operation.summary,
        "description": inspect.getdoc(handler) or "",
        "parameters": parameters,
        "responses": {
            "200": {"description": "Done", **_as_json(answer)},
            "default": {"description": "Refused", **_as_json(refs[Error, "serialization"])},
        },
    }
    if operation.method == "POST":
        body = refs[hints.get("body", Camel), "validation"]
        described["requestBody"] = {"required": True, **_as_json(body)}
    return described


def _as_json(schema: Json) -> Json:
    return {"content": {"application/json": {"schema": schema}}}
