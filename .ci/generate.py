"""Write the monitor's types, the client's models and the manual's two references from the code.

uv run --group ci .ci/generate.py            # after any change to a route, a reply or a setting
uv run --group ci .ci/generate.py --check    # fail if what is committed is stale
"""

import argparse
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from references import PAGES, with_reference

from web.gateway import OPERATIONS
from web.openapi import document

ROOT = Path(__file__).parents[1]
NOTICE = "Generated from the OpenAPI document by `uv run --group ci .ci/generate.py`. Do not edit."
# The gateway applies these. Repeated in a client, they would only put it at odds with a newer one.
LIMITS = {
    *("minimum", "maximum", "exclusiveMinimum", "exclusiveMaximum", "pattern", "propertyNames"),
    *("minLength", "maxLength", "minProperties", "maxProperties", "examples", "default"),
}


def shape_of(schema: Any) -> Any:
    """A schema with its types and names, and none of its limits."""
    if isinstance(schema, list):
        return [shape_of(each) for each in schema]
    if not isinstance(schema, dict):
        return schema
    dropped = LIMITS if "prefixItems" in schema else {*LIMITS, "minItems", "maxItems"}
    shape = {}
    for key, value in schema.items():
        if key == "properties":
            shape[key] = {name: shape_of(each) for name, each in value.items()}
        elif key == "patternProperties":
            (shape["additionalProperties"],) = shape_of(list(value.values()))
        elif key not in dropped and (key != "format" or value == "date-time"):
            shape[key] = shape_of(value)
    return shape


def typescript(schemas: dict[str, Any]) -> str:
    every = [{"$ref": f"#/components/schemas/{name}"} for name in schemas]
    if "JsonValue" in schemas:  # Named and unconstrained, it would be taken for an object.
        schemas = schemas | {"JsonValue": {"tsType": "unknown"}}
    root = {"title": "Schema", "anyOf": every, "components": {"schemas": schemas}}
    return run(
        # The generator reads an older draft of JSON Schema, which has this name for a tuple.
        json.dumps(root).replace('"prefixItems":', '"items":'),
        *("node", ROOT / "node_modules/json-schema-to-typescript/dist/src/cli.js"),
        *("--no-additionalProperties", "--style.printWidth=100"),
        f"--bannerComment=// {NOTICE}\n\nexport as namespace Api;",
    )


def python(schemas: dict[str, Any]) -> str:
    return run(
        json.dumps({"openapi": "3.1.0", "components": {"schemas": schemas}}),
        *(sys.executable, "-m", "datamodel_code_generator", "--input-file-type=openapi"),
        *("--output-model-type=pydantic_v2.BaseModel", "--base-class=._base.Model"),
        *("--target-python-version=3.11", "--enum-field-as-literal=all", "--snake-case-field"),
        *("--use-schema-description", "--use-type-alias", "--use-annotated", "--strict-nullable"),
        *(
            "--collapse-root-models",
            "--use-double-quotes",
            "--formatters=builtin",
            f"--custom-file-header=# {NOTICE}",
        ),
    )


def run(given: str, *command: str | Path) -> str:
    done = subprocess.run(command, input=given, capture_output=True, encoding="utf-8", cwd=ROOT)
    if done.returncode:
        sys.exit(f"{done.stderr}\nA generator failed. Have `uv sync` and `npm install` been run?")
    return done.stdout


OUTPUTS = {"web/types/api.d.ts": typescript, "web/client/oddsmesh/models.py": python}


def main() -> None:
    parser = argparse.ArgumentParser(description=NOTICE)
    parser.add_argument("--check", action="store_true", help="write nothing, and fail if stale")
    is_check = parser.parse_args().check
    described = document(OPERATIONS)["components"]["schemas"]
    schemas = {name: shape_of(schema) for name, schema in described.items()}
    with ThreadPoolExecutor() as pool:
        written = pool.map(lambda write: write(schemas), OUTPUTS.values())
        texts = dict(zip(OUTPUTS, written, strict=True))
    texts |= {name: with_reference(name, (ROOT / name).read_text("utf-8")) for name in PAGES}
    for name, text in texts.items():
        if not is_check:
            (ROOT / name).write_text(text, "utf-8")
        elif (ROOT / name).read_text("utf-8") != text:
            sys.exit(f"{name} is stale; run `uv run --group ci .ci/generate.py`.")


if __name__ == "__main__":
    main()
