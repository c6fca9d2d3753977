"""The model server's script: it spools a call for the answerer, or gives a scripted answer."""

import json
import shutil
import threading
import time
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from benchmarks.research import answer
from benchmarks.research.cases import Case

BLIND_ROLES = ("bull", "bear", "judge", "factcheck")
_SCRIPTED_ROLES = (*BLIND_ROLES, "reviewer", "calendar", "quant")


@dataclass
class Exchange:
    case: Case
    role: str
    system: str
    user: str
    answer: str = ""

    @property
    def is_research(self) -> bool:
        return self.role not in _SCRIPTED_ROLES


class Spool:
    """A folder of prompts and answers, which holds nothing of the key."""

    def __init__(self, folder: Path, cases: list[Case], *, in_full: bool, is_scripted: bool):
        self.folder, self.exchanges = folder, []
        self._cases, self._in_full, self._is_scripted = cases, in_full, is_scripted
        self._counts, self._lock = Counter(), threading.Lock()
        folder.mkdir(parents=True)
        shutil.copy(answer.__file__, folder / "answer")
        for case in cases:
            self._flag(case).touch()

    def _flag(self, case: Case) -> Path:
        return self.folder / f"{case.number:02}.running"

    def close(self, case: Case) -> None:
        self._flag(case).unlink(missing_ok=True)

    def __call__(self, call) -> str:
        # A search can return a page whose title is another case's question.
        asked = call.dossier["market"]["question"]
        case = next(each for each in self._cases if each.question == asked)
        system = call.body.get("system", "")
        system = system if isinstance(system, str) else "".join(each["text"] for each in system)
        schema = call.body.get("output_config", {}).get("format", {}).get("schema", {})
        exchange = Exchange(case, call.role, system, call.user)
        with self._lock:
            self.exchanges.append(exchange)
            self._counts[case.number, call.role] += 1
            id = f"{case.number:02}-{call.role}-{self._counts[case.number, call.role]}"
        if not (exchange.is_research or (self._in_full and case.in_full)):
            exchange.answer = _scripted(call, case, schema)
            return exchange.answer
        parts = [f"SYSTEM PROMPT\n{system}", f"USER MESSAGE\n{call.user}"]
        parts.append(f"JSON SCHEMA OF THE ANSWER\n{json.dumps(schema, separators=(',', ':'))}")
        answer.write(self.folder / f"{id}.prompt", answer.SECTION.join([id, *parts]))
        reply = self.folder / f"{id}.answer"
        if self._is_scripted:
            answer.write(reply, _scripted(call, case, schema))
        while not reply.exists() and self._flag(case).exists():
            time.sleep(0.2)
        exchange.answer = reply.read_text("utf-8") if reply.exists() else "{}"
        return exchange.answer


def _scripted(call, case: Case, schema: dict) -> str:
    """Return the test suite's answer, fitted to the schema of whichever release is asking."""
    try:
        given = json.loads(call.good_answer().replace("Lisbon rain", case.subject))
    except (KeyError, TypeError, AttributeError):
        given = {}
    return json.dumps(_fitted(given, schema, schema.get("$defs", {}), case.subject))


def _fitted(given, schema: dict, definitions: dict, words: str):
    if "$ref" in schema:
        schema = definitions[schema["$ref"].rpartition("/")[2]]
    if choices := schema.get("anyOf"):
        is_null = given is None and any(each.get("type") == "null" for each in choices)
        return None if is_null else _fitted(given, choices[0], definitions, words)
    if schema.get("type") == "object":
        given = given if isinstance(given, dict) else {}
        return {
            name: _fitted(given.get(name), part, definitions, words)
            for name, part in schema.get("properties", {}).items()
            if name in given or name in schema.get("required", ())
        }
    if schema.get("type") == "array":
        return [_fitted(each, schema["items"], definitions, words) for each in given or ()]
    if given is not None:
        return given
    blanks = {"string": words, "number": 0.5, "integer": 1, "boolean": False}
    return schema.get("enum", [blanks.get(schema.get("type"))])[0]
