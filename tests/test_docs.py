"""The manual stays true to the code."""

import re
from pathlib import Path

import pytest

from shared.config.settings import Settings
from shared.llm.providers import PROVIDERS
from shared.markets.file import file_market

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
GUIDES = [ROOT / "AGENTS.md", ROOT / "CONTRIBUTING.md"]


def page(name):
    return (ROOT / "docs" / name).read_text("utf-8")


def anchors_in(path):
    """Return the anchors that GitHub gives a page's headings."""
    prose = re.sub(r"```.*?```", "", path.read_text("utf-8"), flags=re.DOTALL)
    headings = re.findall(r"^#+ (.+)", prose, re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("path", PAGES + GUIDES, ids=lambda path: path.name)
def test_links_lead_somewhere_and_the_readme_lists_every_page(path):
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", path.read_text("utf-8")):
        target = path.parent / name if name else path
        assert target.exists(), name
        assert not anchor or anchor in anchors_in(target), f"{name}#{anchor}"
    title = path.read_text("utf-8").partition("\n")[0].removeprefix("# ")
    assert path.parent == ROOT or f"[{title}](docs/{path.name})" in PAGES[0].read_text("utf-8")


def test_every_setting_and_default_model_is_documented():
    text = "".join(path.read_text("utf-8") for path in PAGES)
    assert [name for name in Settings.model_fields if f"`{name.upper()}`" not in text] == []
    for provider in PROVIDERS.values():
        assert re.search(f"`{provider.id}`.*`{provider.default_model}`", page("models.md"))


def test_the_example_market_file_is_valid(tmp_path):
    (example,) = re.findall(r"```toml\n(.*?)```", page("markets.md"), re.DOTALL)
    (tmp_path / "rain.toml").write_text(example)
    assert file_market(tmp_path / "rain.toml").status == "open"
