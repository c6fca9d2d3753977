"""The skill pack stays true to the product."""

import json
import re
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest
from pydantic.alias_generators import to_camel

from agents.comanager.rule_based_reply import _LABELS
from shared.collider.doctrine import PACKS
from shared.collider.overlays import CandidateSet, Overlay
from shared.collider.patch import SettingsPatch
from shared.collider.rules import PPM, STANDARD_RULES
from web.gateway import OPERATIONS

ROOT = Path(__file__).parents[2]
SKILL = ROOT / "plugins/collider-agent-claw/skills/collider-agent-manager"
PAGES = sorted([*SKILL.rglob("*.md"), *ROOT.glob(".[ch]*/skills/**/SKILL.md")])
FOLDERS = (
    "shared/collider",
    "shared/manager",
    "shared/services",
    "shared/store",
    "agents/planner",
    "web/routes",
)
WORDS = {
    spelling
    for folder in FOLDERS
    for path in (ROOT / folder).rglob("*.py")
    for word in re.findall(r"\w+", path.read_text("utf-8"))
    for spelling in (word, to_camel(word))
}


def reference(name):
    return (SKILL / "references" / name).read_text("utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_its_links_routes_fields_and_examples_are_real(page):
    text = page.read_text("utf-8")
    for target in re.findall(r"\]\(([^)]+)\)", text):
        assert (page.parent / target).is_file(), target
    routes = {(each.method, each.path) for each in OPERATIONS} | {("GET", "/api/openapi.json")}
    assert set(re.findall(r"`(GET|POST|DELETE) (/[^`]+)`", text)) <= routes
    for field in re.findall(r"`([a-z][\w.]+)`", text):
        assert set(field.split(".")) <= WORDS, field
    for example in map(json.loads, re.findall(r"```json\n(.*?)```", text, re.DOTALL)):
        shape = SettingsPatch if "doctrinePack" in example else Overlay
        (CandidateSet if "candidates" in example else shape).model_validate(example)
    if page.name == "SKILL.md":
        assert re.match(r"---\nname: collider-agent-manager\ndescription: .+\n---", text)


def test_its_tables_match_the_rules_packs_and_labels():
    for type, rule in STANDARD_RULES.items():
        shares = (f"{100 * part / PPM:g}%" if part else "0" for part in rule[1:3])
        assert f"| {type} | `{rule.name}` | {' | '.join(shares)} |" in reference(
            "game-mechanics.md"
        )
    for id, pack in PACKS.items():
        weights = ", ".join(f"{100 * weight:.0f}" for weight in pack.weights)
        assert f"| `{id}` | {weights} | `{pack.risk_mode}` |" in reference("doctrine-packs.md")
    assert all(f"`{label}`" in reference("manager-api.md") for label in _LABELS)


def test_each_adapter_leads_to_the_one_skill():
    (entry,) = json.loads((ROOT / ".agents/plugins/marketplace.json").read_text())["plugins"]
    plugin = ROOT / entry["source"]["path"]
    manifest = json.loads((plugin / ".codex-plugin/plugin.json").read_text())
    assert (manifest["name"], plugin / manifest["skills"]) == (entry["name"], SKILL.parent)
    registered = {}
    hermes = runpy.run_path(ROOT / ".hermes/plugins/collider-agent-hermes/__init__.py")
    hermes["register"](SimpleNamespace(register_skill=registered.__setitem__))
    assert registered == {SKILL.name: SKILL / "SKILL.md"}
