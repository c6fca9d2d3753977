"""Every command with its options, and the check of a command line against them."""

import re
from functools import cache

from typer import Context
from typer.main import get_command

from scripts import mesh_cli, run_duel
from scripts.commands.lazy_commands import COMMANDS

_OPTION = re.compile(r"(?<![\w-])--[a-z][a-z0-9-]*")


@cache
def commands():
    """Each command and group, by the words that call it."""
    mesh = get_command(mesh_cli.app)
    found = {"mesh": mesh, "run-duel": get_command(run_duel.app)}
    for name in COMMANDS:
        found[f"mesh {name}"] = command = mesh.resolve_command(Context(mesh), [name])[1]
        for inner, subcommand in getattr(command, "commands", {}).items():
            found[f"mesh {name} {inner}"] = subcommand
    return found


def options_of(name):
    parameters = commands()[name].params
    return {"--help", *(word for each in parameters for word in each.opts + each.secondary_opts)}


def options_in(text):
    return _OPTION.findall(text)


def faults_in(line):
    """What a line that begins with `mesh` or `run-duel` names that does not exist."""
    line = re.sub(r"^mesh --home \S+ ", "mesh ", re.sub(r"'[^']*'|\"[^\"]*\"", "TEXT", line))
    name, *words = line.split()
    while words and f"{name} {words[0]}" in commands():
        name += f" {words.pop(0)}"
    if hasattr(commands()[name], "commands") and words and re.match("[a-z]", words[0]):
        return [f"`{name}` has no command {words[0]}"]
    unknown = (each for each in options_in(" ".join(words)) if each not in options_of(name))
    return [f"`{name}` has no option {each}" for each in unknown]
