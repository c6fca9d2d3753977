"""`mesh status`."""

from contextlib import suppress

from mesh import loop
from mesh.errors import NoAnswer
from mesh.frames import Report
from mesh.identity import ROUTER
from mesh.runtime_folder import SupervisorState
from scripts.views.terminal import HomeOption, JsonOption, new_app, out, print_json, say, table
from shared.config.home import Home
from shared.config.published import FACT, PublishedSettings
from shared.names import COMANAGER, OPERATOR
from shared.services.health import HOW_TO_RESTART, AgentHealth, agents_of, code_warning, version_of

app = new_app()

_SHOWN_AS = {COMANAGER: f"{COMANAGER} (the Assistant)"}
_LABELS = {
    "mesh_daily_budget_usd": "Daily budget, in dollars",
    "mesh_daily_budget_tokens": "Daily budget, in tokens, for models with no price",
}


@app.command(epilog="Example: mesh status --json")
def status(as_json: JsonOption = False, home_folder: HomeOption = None) -> None:
    """Show whether Oddsmesh is running, and how each of its programs is doing."""
    home = Home.find(home_folder)
    published = PublishedSettings.caught_up(home)
    warnings = published.warnings if published else []
    if state := home.runtime.supervisor():
        state.facts.pop(FACT, None)
    report = loop.run(_ask_router(home)) if state else None
    agents = agents_of(state, report) if state else []
    if as_json:
        print_json(
            {
                "running": state is not None,
                "home": home.root,
                "log": home.log,
                **(state.model_dump(include={"pid", "temporary"}) | state.facts if state else {}),
                "settings_warnings": warnings,
                "version": state and version_of(state),
                "code_warning": state and code_warning(state),
                "agents": agents,
                **(report.model_dump(exclude={"connected", "idle"}) if report else {}),
            }
        )
    elif state is None:
        say(f"Oddsmesh is not running in {home.root}; start it with `mesh start`.")
    else:
        _print(home, state, agents, report)
        for warning in warnings:
            say(warning, "yellow")


async def _ask_router(home: Home) -> Report | None:
    if home.runtime.is_running(ROUTER):
        # Imported here, since it brings every message and the settings with it.
        from shared.services.commands import join

        async with join(home, OPERATOR).connected() as node:
            with suppress(NoAnswer):
                return await node.report()
    return None


def _print(
    home: Home, state: SupervisorState, agents: list[AgentHealth], report: Report | None
) -> None:
    say(
        f"Oddsmesh is running in {home.root}{', until its commands end' * state.temporary}.", "bold"
    )
    if warning := code_warning(state):
        say(warning, "yellow")
        say(HOW_TO_RESTART)
    for name, value in {"version": version_of(state), **state.facts, "log": home.log}.items():
        if name == "lineup":
            continue  # It is `models` again, for programs.
        say(f"{_LABELS.get(name, name.capitalize())}: {value}", "dim")
    rows = [
        (agent.model_dump() | {"name": _SHOWN_AS.get(agent.name, agent.name)}).values()
        for agent in agents
    ]
    out.print(table(["Agent", "Pid", "State", "Restarts", "Last exit"], rows))
    if report is None:
        return
    for title, counts in (("Waiting mail", report.waiting), ("Refused", report.refused)):
        listed = ", ".join(f"{name} {count}" for name, count in counts.items())
        say(f"{title}: {listed or 'none'}")
    say(f"Undelivered messages: {report.dead_letter_count or 'none'}")
    if report.dead_letters:
        rows = [letter.model_dump().values() for letter in report.dead_letters[:5]]
        out.print(table(["From", "To", "Type", "Duel", "Why"], rows))
