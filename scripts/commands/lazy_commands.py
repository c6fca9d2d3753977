"""The commands of `mesh`, each imported only when it is run."""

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
    summary: str
    """The line in `mesh --help`. A test checks that it matches the command's own help."""
    more: Sequence[str] = ()
    """Modules with further commands of the group."""


COMMANDS = {
    "start": CommandEntry("start", "Run the mesh in the foreground, until Ctrl-C or `mesh stop`."),
    "stop": CommandEntry(
        "stop", "End the running mesh. A duel in progress goes on at the next start."
    ),
    "agent": CommandEntry(
        "lifecycle", "Run one agent in the foreground, with its log on this terminal."
    ),
    "status": CommandEntry("status", "List the agents, refused envelopes and dead letters."),
    "ping": CommandEntry(
        "ping", "Check the transport: the bull sends the bear a signed message. No model is called."
    ),
    "doctor": CommandEntry("doctor", "Check the set-up, and say what to change."),
    "repair": CommandEntry(
        "doctor",
        "Set aside a damaged mailbox or practice chain. The mesh then makes a new one.",
    ),
    "trust": CommandEntry(
        "access",
        "Trust a folder. Its files may then set addresses, raise limits and run specialists.",
    ),
    "token": CommandEntry(
        "access", "Print the token for the gateway or a bridge. Other users need it to call them."
    ),
    "backup": CommandEntry(
        "backup", "Copy this home's data and signing keys into one file. The mesh may be running."
    ),
    "restore": CommandEntry(
        "backup", "Bring a backup back. Nothing that the home holds is deleted."
    ),
    "new-agent": CommandEntry(
        "specialists",
        "Start a specialist of your own. It is one folder, with its code, prompt and test.",
    ),
    "bridge": CommandEntry(
        "specialists",
        "Let an agent in any language join. It calls /send, /recv and /topology.",
    ),
    "mcp": CommandEntry(
        "mcp",
        "Serve an outside model over MCP. It can read, run duels and propose, but not approve.",
    ),
    "keys": CommandEntry("keys", "List the roster's public keys, or change one."),
    "markets": CommandEntry("markets", "Find, scan and watch markets.", ["scan", "watch"]),
    "forecast": CommandEntry(
        "forecast", "Put your own forecast on the record, for good. It needs no model or key."
    ),
    "record": CommandEntry("record", "The signed record of forecasts, and its scores."),
    "league": CommandEntry(
        "league", "Say which forecaster to pay for. It also shows if each step earns its cost."
    ),
    "digest": CommandEntry(
        "digest", "Show the last day. It has results, changed advice, disagreements and spend."
    ),
    "duels": CommandEntry(
        "duels", "List, show, ask about, cancel and replay duels.", ["rejudge", "backtest"]
    ),
    "bets": CommandEntry(
        "bets", "List the paper and shadow books' bets, newest first. No real money moves."
    ),
    "holdings": CommandEntry(
        "holdings", "Your markets: what moved, and the advice. It never trades."
    ),
    "autopilot": CommandEntry("autopilot", "Build a record unattended, within a daily budget."),
    "jobs": CommandEntry("jobs", "Follow and stop scans, watches, backtests and re-judgings."),
    "wallet": CommandEntry("wallet", "Make, fund and empty the wallet that plays on Collider RC1."),
    "collider": CommandEntry(
        "collider", "Watch and steer the Collider planner, or run it on a file."
    ),
}


class LazyCommands(TyperGroup):
    def __init__(self, **options: Any) -> None:
        super().__init__(**options)
        for name, listed in COMMANDS.items():
            self.add_command(TyperCommand(name, help=listed.summary))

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
