"""All that a user can call, read from the product itself, and what of it no call covers."""

import inspect
import re
from collections.abc import Iterable, Iterator
from importlib.resources import files

import oddsmesh
from benchmarks.year.timing import Call
from scripts.commands.lazy_commands import COMMANDS, LazyCommands
from scripts.mcp_server.server import SUBJECTS
from web.gateway import OPERATIONS

_SCRIPTS = files("web") / "static" / "js"


def everything() -> list[str]:
    """Each as a call's label begins."""
    methods = [name for name, _ in inspect.getmembers(oddsmesh.Client, inspect.isfunction)]
    tools = [name for subject in SUBJECTS for name in vars(subject)]
    return [
        *(f"command {words}" for words in ("run-duel", *_commands())),
        *(f"route {each.method} {each.path.partition('{')[0]}" for each in OPERATIONS),
        *(f"client {name}" for name in methods if not name.startswith("_")),
        *(f"tool {name}" for name in tools if not name.startswith("_")),
        *(f"page {place}" for place in _pages()),
    ]


def faults(calls: Iterable[Call], excused: Iterable[str]) -> list[str]:
    names = everything()
    timed = {call.label: _name_of(call.label, names) for call in calls}
    covered = {*timed.values(), *excused}
    return [
        *(f"{name} is neither timed nor excused" for name in names if name not in covered),
        *(f"{label} no longer exists" for label, name in timed.items() if name is None),
        *(f"{name} is excused, and no longer exists" for name in excused if name not in names),
    ]


def _name_of(label: str, names: list[str]) -> str | None:
    """The longest that it begins with, in whole words."""
    fitting = (name for name in names if re.match(rf"{re.escape(name)}($|[ ?{{]|/{{)", label))
    return max(fitting, key=len, default=None)


def _commands() -> Iterator[str]:
    for name in COMMANDS:
        top = LazyCommands()
        _, command, _ = top.resolve_command(top.context_class(top), [name])
        inner = getattr(command, "commands", {})
        if not inner or command.invoke_without_command:
            yield f"mesh {name}"
        yield from (f"mesh {name} {each}" for each in inner)


def _pages() -> Iterator[str]:
    def found(pattern: str, script: str) -> list[str]:
        return re.findall(pattern, (_SCRIPTS / script).read_text("utf-8"), re.MULTILINE)

    yield from found(r"^  (\w+): \{ title:", "shell/views.js")
    yield "record/forecaster"
    yield from (f"duels/{name}" for name in found(r'"(~\w+)"', "core/state.js"))
    for view in ("today", "system"):
        yield from (f"{view}/{tab}" for tab in found(r'^  \["(\w+)", \{', f"views/{view}.js"))
    for view in ("markets", "record"):
        tabs = found(rf'^ +\["[^"]+", hrefTo\("{view}", "(\w+)"', f"views/{view}.js")
        yield from (f"{view}/{tab}" for tab in tabs)
    (entries,) = found(r"TABS = new Map\(\s*Object.entries\(\{ (.*) \}", "views/collider.js")
    yield from (f"collider/{tab.partition(':')[0]}" for tab in entries.split(", "))
