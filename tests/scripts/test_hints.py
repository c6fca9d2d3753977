"""Every command and option that the product or its manual names exists, and is in its place."""

import ast
import io
import re
from functools import cache
from pathlib import Path
from typing import NamedTuple

import pytest
from rich.console import Console

from scripts.views.terminal import say
from tests.support.command_tree import commands, faults_in, options_in, options_of

ROOT = Path(__file__).parents[2]
PACKAGES = ("mesh", "shared", "agents", "web", "scripts")
PAGES = [
    *(ROOT / name for name in ("README.md", "AGENTS.md", "CONTRIBUTING.md")),
    *(page for top in ("docs", "plugins", "keys") for page in (ROOT / top).rglob("*.md")),
]
OTHER_PROGRAMS_OPTIONS = {"--max-model-len", "--no-dashboard", "--dashboard-address", "--protocol"}

PRINTED_BY = {
    "scripts/commands/lazy_commands.py": ["mesh"],
    "scripts/views/funds.py": ["mesh wallet fund", "mesh wallet withdraw"],
    "scripts/views/holdings.py": ["mesh holdings", "mesh holdings list"],
    "scripts/views/my_markets.py": ["mesh holdings", "mesh holdings list"],
    "scripts/views/verified.py": ["mesh record verify"],
    "shared/collider/engines/world.py": ["mesh collider simulate", "mesh collider plan"],
    "shared/config/folder_trust.py": ["mesh", "run-duel"],
    "shared/record/log_audit/": ["mesh record audit"],
    "shared/record/page.py": ["mesh record verify"],
    "shared/services/jobs/autopilot/": ["mesh autopilot on"],
    "shared/services/record.py": ["mesh record verify"],
}
"""The files, outside scripts/commands/, that name an option without its command. Each of the
commands that print their sentences must have it. Any other file names the command too."""

NEVER_ON_A_PAGE = (
    "scripts/commands/",
    "scripts/run_duel.py",
    "scripts/runtime/",
    "scripts/views/",
    "shared/services/funds/",
    "shared/services/upkeep/",
    "shared/collider/rc1/wallet.py",
    "shared/config/folder_trust.py",
    "shared/record/page.py",  # The shared page says how to verify it.
    "shared/services/record.py",
    "shared/store/schema.py",
    "mesh/identity.py",
    "mesh/key_rotation.py",
    "mesh/link.py",
    "mesh/mailbox.py",
    "mesh/processes/supervisor.py",
    "mesh/roster.py",
    "web/client/",
)
"""Their sentences come from a command, or from a mesh that could not start."""

_COMMAND = r"(?:mesh|run-duel)(?![\w./-])"
_QUOTED = re.compile(rf"`(?:uv run (?:--extra \w+ )*)?(?:[A-Z_]+=\S+ )*({_COMMAND}[^`]*)`")
_IN_SOURCE = re.compile(rf"(?:^Example: |^(?=mesh \w+ \w+ .*--))({_COMMAND}[^`]*)")
_IN_SCRIPT = re.compile(
    rf"^ *(?:uv run (?:--extra \w+ )*)?(?:[A-Z_]+=\S+ )*({_COMMAND}[^#|;&>\n]*)", re.MULTILINE
)


class Sentence(NamedTuple):
    path: str
    line: int
    text: str
    """With X for each value that is filled in."""
    function: str | None
    role: str
    """`docstring`, `hint` or `other`."""

    def __repr__(self):
        return f"{self.path}:{self.line}: {self.text}"


def _sentences_in(node, path, function=None, role="other"):
    match node:
        case ast.Constant(str(text)):
            yield Sentence(path, node.lineno, text, function, role)
            return
        case ast.JoinedStr(parts):
            text = "".join(each.value if isinstance(each, ast.Constant) else "X" for each in parts)
            yield Sentence(path, node.lineno, text, function, role)
            return
        case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
            function = function or name
            role = "hint" if name.startswith("how_to_") else role
        case ast.Expr(ast.Constant()):
            role = "docstring"
        case ast.keyword("hint") | ast.Assign([ast.Name("hint" | "HOW_TO_RESTART")]):
            role = "hint"
        case ast.Assign([ast.Name(name)]) if name.endswith("_HINT"):
            role = "hint"
    for child in ast.iter_child_nodes(node):
        yield from _sentences_in(child, path, function, role)


@cache
def sentences():
    """Each string in the source that may name a command, an option or a page of the manual."""
    found = []
    for path in (path for package in PACKAGES for path in (ROOT / package).rglob("*.py")):
        source = path.read_text("utf-8")
        if re.search(r"`mesh |run-duel|[ \"]--[a-z]|: mesh |docs/", source):
            found += _sentences_in(ast.parse(source), path.relative_to(ROOT).as_posix())
    return found


def command_lines(sentence):
    return _QUOTED.findall(sentence.text) + _IN_SOURCE.findall(sentence.text)


def lone_options(sentence):
    """The options that it names outside any command line. An option's own name is not one."""
    if sentence.role == "docstring" or re.fullmatch(r"[\w/-]+", sentence.text):
        return []
    return options_in(_IN_SOURCE.sub("", re.sub(r"`[a-z][^`]*`", "", sentence.text)))


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("mesh duel list", "`mesh` has no command duel"),
        ("mesh duels scan", "`mesh duels` has no command scan"),
        ("mesh duels rejudge --depth quick", "`mesh duels rejudge` has no option --depth"),
        ("run-duel example --note '--turns' --budget 2", "`run-duel` has no option --budget"),
    ],
)
def test_a_wrong_command_or_option_is_noticed(line, fault):
    assert faults_in(line) == [fault]


def test_every_command_that_the_source_names_exists_with_its_options():
    named = [(each, line) for each in sentences() for line in command_lines(each)]
    assert len(named) > 150
    assert [(each, fault) for each, line in named for fault in faults_in(line)] == []


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_every_command_that_a_page_names_exists_with_its_options(page):
    parts = page.read_text("utf-8").replace("\\\n", "").split("```")
    prose, scripts = " ".join(parts[::2]), (each for each in parts[1::2] if each.startswith("sh"))
    lines = _QUOTED.findall(prose) + _IN_SCRIPT.findall("".join(scripts))
    assert [fault for line in lines for fault in faults_in(line)] == []
    known = {option for name in commands() for option in options_of(name)}
    known |= OTHER_PROGRAMS_OPTIONS
    if page.parent.name == "docs" and page.name != "performance.md":
        assert set(re.findall(r"`(--[a-z][a-z0-9-]*)", prose)) - known == set()


def _printers_of(sentence):
    """The commands that print a sentence, as groups of which one must have each option."""
    module = sentence.path.removesuffix(".py").replace("/", ".")
    own = {
        name: command.callback.__name__
        for name, command in commands().items()
        if getattr(command.callback, "__module__", None) == module
    }
    if own:
        return [[name for name, function in own.items() if function == sentence.function] or own]
    listed = (names for start, names in PRINTED_BY.items() if sentence.path.startswith(start))
    return [[name] for name in next(listed, ())] or [[]]


def test_an_option_that_is_named_alone_belongs_to_the_command_that_prints_it():
    strays = [
        (each, option)
        for each in sentences()
        for option in lone_options(each)
        for names in _printers_of(each)
        if not any(option in options_of(name) for name in names)
    ]
    assert strays == []


def test_no_sentence_that_can_reach_a_page_or_a_program_names_a_command_or_an_option():
    """Such a sentence gives them as the `hint` of its error, or leaves them to a view."""
    assert [
        each
        for each in sentences()
        if each.role == "other"
        and not each.path.startswith(NEVER_ON_A_PAGE)
        and (command_lines(each) or lone_options(each))
    ] == []


def test_a_hint_fits_80_columns():
    hints = [
        each
        for each in sentences()
        if each.role == "hint" or each.text.startswith("Example: ")
        if command_lines(each) or lone_options(each)
    ]
    assert [each for each in hints if max(map(len, each.text.splitlines())) > 80] == []


@pytest.mark.parametrize("is_terminal", [True, False])
def test_a_terminal_wraps_a_long_hint_around_its_command_and_a_pipe_gets_one_line(is_terminal):
    console = Console(file=io.StringIO(), width=80, force_terminal=is_terminal)
    lines = [
        "The key keys/judge.pem is missing, so nothing is signed; bring it back with",
        "`mesh restore FILE --keys-only`.",
    ]
    say(" ".join(lines), console=console)
    assert console.file.getvalue().splitlines() == (lines if is_terminal else [" ".join(lines)])


def test_every_page_that_the_source_names_exists():
    named = {page for each in sentences() for page in re.findall(r"docs/[\w-]+\.md", each.text)}
    assert [page for page in sorted(named) if not (ROOT / page).exists()] == []
