"""The commands, programs and files in a page of the manual, in a reader's order."""

import re
import textwrap
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]

NOT_RUN = {
    r"(uv (sync|tool install)|pipx? install|git clone|cd oddsmesh)\b": "it installs Oddsmesh",
    r"(systemctl|loginctl)\b": "it changes this machine's services",
    r"ssh\b": "it needs another machine",
    r"claude mcp add\b": "it sets up another program",
    r"uv run .*\bpytest\b": "it is the test suite",
    r"uv run .*-m (benchmarks|tests)\b": "it is a benchmark or a long test, with a run of its own",
}
"""Each kind of command that is not run, with the reason."""

_UNNAMED_FILES = {
    ("my-markets.md", "csv"): ["positions.csv"],
    ("planner.md", "json"): ["overlay.json", "candidates.json"],
    ("score-anyone.md", "csv"): ["bot.csv"],
}
"""The names that a page's commands give to its examples, where the format has no comments."""

_BLOCK = re.compile(r"^ *```(\w*)\n(.*?)^ *```", re.DOTALL | re.MULTILINE)


class Step(NamedTuple):
    kind: str
    """`sh` for one command, `python` for a program, or `file` for a file to save."""
    text: str
    name: str = ""

    @property
    def title(self):
        return self.name or self.text.splitlines()[0] + " ..." * ("\n" in self.text.strip())

    @property
    def excuse(self):
        reasons = (why for kind, why in NOT_RUN.items() if re.match(kind, self.text))
        return next(reasons, None) if self.kind == "sh" else None


def steps_in(page):
    """The examples that a page's commands name come first, since one may stand below its use."""
    examples, steps = [], []
    unnamed = {kind: [*names] for (at, kind), names in _UNNAMED_FILES.items() if at == page.name}
    for language, indented in _BLOCK.findall(page.read_text("utf-8")):
        text = textwrap.dedent(indented)
        if named := re.match(r"# ([\w./-]+\.\w+)\n", text):
            steps.append(Step("file", text, named[1]))
        elif unnamed.get(language):
            examples.append(Step("file", text, unnamed[language].pop(0)))
        elif language == "python":
            steps.append(Step("python", text))
        elif language in ("sh", "bash", "shell", "console"):
            lines = re.split(r"(?<!\\)\n", re.sub(r"(?m)(^| +)# .*", "", text))
            steps += [Step("sh", line) for line in lines if line.strip()]
    return examples + steps
