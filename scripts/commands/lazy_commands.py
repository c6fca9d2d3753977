"""The commands of `mesh`, each imported only when it is run, and the one screen that lists them."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from typer.core import TyperCommand, TyperGroup
from typer.main import get_group

from scripts.entry import import_and_freeze_gc


class CommandEntry(NamedTuple):
    module: str
    """The name of a module in this package.

    Its `app` holds the command or, for a group, is the command.
    """
    summary: str = ""
    """An everyday command's line in `mesh --help`. A test checks that its own help begins so."""
    more: Sequence[str] = ()
    """Modules with further commands of the group."""


EVERYDAY = {
    "Understand a market": {
        "markets": CommandEntry("markets", "Find, scan and watch markets.", ["scan", "watch"]),
        "duels": CommandEntry(
            "duels", "Read past duels (debates), and ask about a verdict.", ["rejudge", "backtest"]
        ),
    },
    "Guard what you hold": {
        "holdings": CommandEntry("holdings", "Your markets: what moved, and what to do about it."),
        "digest": CommandEntry("digest", "Show the daily summary."),
    },
    "Find out whom to trust": {
        "forecast": CommandEntry("forecast", "Put your own forecast on the record, for good."),
        "record": CommandEntry("record", "The signed list of forecasts and results: who is good?"),
        "autopilot": CommandEntry("autopilot", "Have duels run by themselves, on a daily budget."),
    },
    "Run Oddsmesh": {
        "start": CommandEntry(
            "start", "Run Oddsmesh and its monitor in the browser, until Ctrl-C."
        ),
        "stop": CommandEntry("stop", "Stop Oddsmesh, and all its spending."),
        "doctor": CommandEntry("doctor", "Check the set-up, and say what to change."),
    },
}
OCCASIONAL = {
    "Look closer": {
        "league": CommandEntry("league"),
        "bets": CommandEntry("bets"),
        "jobs": CommandEntry("jobs"),
        "status": CommandEntry("status"),
    },
    "Play Collider": {"collider": CommandEntry("collider"), "wallet": CommandEntry("wallet")},
    "Keep it safe": {
        "backup": CommandEntry("backup"),
        "restore": CommandEntry("backup"),
        "repair": CommandEntry("doctor"),
        "keys": CommandEntry("keys"),
        "token": CommandEntry("access"),
        "trust": CommandEntry("access"),
    },
    "Extend it": {
        "mcp": CommandEntry("mcp"),
        "new-agent": CommandEntry("specialists"),
        "bridge": CommandEntry("specialists"),
        "agent": CommandEntry("agent"),
        "ping": CommandEntry("ping"),
    },
}
COMMANDS = {
    name: entry for group in (EVERYDAY | OCCASIONAL).values() for name, entry in group.items()
}

_USAGE = """\
Usage: run-duel MARKET   Debate a market, for a verdict. Try: run-duel example
       mesh COMMAND      All the rest. Each command has its own --help.
"""
_OPTIONS = "Options: --version, --home FOLDER (for keys, data and settings; else MESH_HOME)"


class LazyCommands(TyperGroup):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        for name in COMMANDS:
            self.add_command(TyperCommand(name))  # So that a misspelt one gets a suggestion.

    def format_help(self, ctx: Any, formatter: Any) -> None:
        lines = [_USAGE]
        for task, group in EVERYDAY.items():
            lines += [f"{task}:", *(f"  {name:<11}{each.summary}" for name, each in group.items())]
        lines.append("")
        lines += [f"{task + ':':<15}{', '.join(group)}" for task, group in OCCASIONAL.items()]
        formatter.write("\n".join([*lines, _OPTIONS]))

    def resolve_command(self, ctx: Any, args: list[str]) -> Any:
        if listed := COMMANDS.get(name := args[0]):
            group = _group_in(listed.module)
            if group.commands.keys().isdisjoint(args[1:2]):
                for module in listed.more:
                    group.commands.update(_group_in(module).commands)
            command = group.commands.get(name, group)
            command.name = name
            self.add_command(command)
        return super().resolve_command(ctx, args)


def _group_in(module: str) -> TyperGroup:
    return get_group(import_and_freeze_gc(f"{__package__}.{module}").app)
