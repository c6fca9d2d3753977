"""Every route says what it answers with."""

import re

import pytest
from pydantic import BaseModel

from web.api import Routes
from web.gateway import OPERATIONS
from web.openapi import document

DOCUMENT = document(OPERATIONS)
FREE_FORM = {
    # Settings, under whichever names a change touches.
    *("Proposal.payload", "Proposal.before", "Proposal.after", "AuditRow.currentValue"),
    *("AuditEntry.snapshot", "AuditEntry.result"),
    # The chain's own.
    *("SimInput.game", "SimInput.map", "SimInput.throws", "SimInput.assets", "GameBonus.kind"),
}


def replies(described):
    for path, methods in described["paths"].items():
        for method, operation in methods.items():
            done = operation["responses"]["200"]
            yield f"{method} {path}", done["content"]["application/json"]["schema"]


def parts_of(schema):
    yield from (schema[key] for key in ("items", "additionalProperties") if key in schema)
    for key in ("anyOf", "allOf", "oneOf", "prefixItems"):
        yield from schema.get(key, [])
    yield from schema.get("patternProperties", {}).values()


def untyped(described):
    """Each place in a reply where any value at all would fit the document."""
    schemas, seen = described["components"]["schemas"], set()

    def walk(schema, where):
        if schema is True:
            yield where
        elif name := schema.get("$ref", "").rpartition("/")[2]:
            if "properties" not in schemas[name]:
                yield from walk(schemas[name], where)
            elif name not in seen:
                seen.add(name)
                for field, inner in schemas[name]["properties"].items():
                    yield from walk(inner, f"{name}.{field}")
        elif not schema.keys() & {"type", "anyOf", "allOf", "oneOf", "enum", "const"}:
            yield where
        else:
            for part in parts_of(schema):
                yield from walk(part, where)

    for route, reply in replies(described):
        yield from walk(reply, route)


def test_every_reply_is_a_model_with_a_type_for_each_field():
    assert set(untyped(DOCUMENT)) == FREE_FORM


class Bag(BaseModel):
    rows: list[dict] | None


@pytest.mark.parametrize(
    ("reply", "found"),
    [(dict, "post /it"), (object, "post /it"), (list[dict], "post /it"), (Bag, "Bag.rows")],
)
def test_a_reply_without_one_is_found(reply, found):
    routes = Routes()

    @routes.post("/it")
    async def handler(services) -> reply: ...

    assert list(untyped(document(routes))) == [found]


def test_no_two_models_share_a_name():
    """Each would get its module's path as its name in the monitor and the client."""
    assert [name for name in DOCUMENT["components"]["schemas"] if re.search(r"[\W_]", name)] == []
