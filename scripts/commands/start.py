"""`mesh start`."""

import logging
import os
import signal
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from agents.planner.search.pool import open_pool
from mesh import loop
from mesh.errors import MeshError
from scripts.runtime.passphrase import passphrase_for_planner
from scripts.runtime.processes import (
    COLLIDER_DESK,
    DUEL_DESK,
    known_process,
    processes,
    remote_or_revoked,
    specialists,
)
from scripts.runtime.session import await_agents
from scripts.runtime.supervise import supervise
from scripts.views.terminal import HomeOption, new_app, open_home, say
from shared.collider.engines import load_engine
from shared.collider.first_settings import stored_or_first
from shared.collider.play_mode import PlayMode
from shared.collider.rc1.ethereum import require_extra
from shared.config.home import Home
from shared.config.settings import Settings
from shared.duel.lineup import BASELINE_LINEUP, agent_for, choose_lineup, describe_lineup, models_in
from shared.llm.providers import HOW_TO_CONNECT, Endpoint
from shared.names import ARENA, GATEWAY, MODERATOR, OPERATOR, PLANNER
from shared.services.commands import await_specialists, join
from shared.store.database import Database
from web.listener import link

log = logging.getLogger(__name__)
app = new_app()


class Desk(StrEnum):
    DUEL = "duel"
    COLLIDER = "collider"


def _planner(help: str, *names: str) -> Any:
    return typer.Option(*names, help=help, rich_help_panel="Collider planner")


@app.command(epilog="Example: mesh start --only collider --rpc URL --wasm sim_core.wasm")
def start(
    port: Annotated[
        int | None,
        typer.Option("--port", "--monitor-port", min=1, max=65535, help="The gateway's; 8787."),
    ] = None,
    host: Annotated[
        str | None, typer.Option(help="The gateway's address. Off loopback it needs MESH_TOKEN.")
    ] = None,
    listen: Annotated[
        str | None, typer.Option(metavar="IP:PORT", help="Let enrolled remote agents join here.")
    ] = None,
    only: Annotated[Desk | None, typer.Option(help="Run one desk, not both.")] = None,
    no_monitor: Annotated[bool, typer.Option("--no-monitor", help="Run no gateway.")] = False,
    without: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Leave out an agent, to run it with `mesh agent`."),
    ] = None,
    home_folder: HomeOption = None,
    rc1: Annotated[
        bool, _planner("The public RC1 test network, in place of the arena.", "--rc1")
    ] = False,
    rpc: Annotated[str | None, _planner("An outside chain, in place of the arena.")] = None,
    wasm: Annotated[Path | None, _planner("The real engine, sim_core.wasm.")] = None,
    cluster: Annotated[
        str | None, _planner("A Dask scheduler's address, to search on its workers.")
    ] = None,
    live: Annotated[
        bool, _planner("Stake on the outside chain; else only plan.", "--live")
    ] = False,
    dry_run: Annotated[bool, _planner("Plan and log, and never stake.", "--dry-run")] = False,
    once: Annotated[
        bool | None, _planner("End after one cycle, or go on.", "--once/--loop", "--single-run")
    ] = None,
    max_cycles: Annotated[int | None, _planner("End after this many cycles.")] = None,
    data_dir: Annotated[Path | None, _planner("The folder that holds settings.json.")] = None,
    user: Annotated[str | None, _planner("The address to play as.")] = None,
    asset: Annotated[str | None, _planner("The one asset to stake.")] = None,
    amount: Annotated[str | None, _planner("Base units, if minThrowUsd is null.")] = None,
    max_candidates: Annotated[int | None, _planner("Throws examined in each game.")] = None,
    max_ms: Annotated[int | None, _planner("Time for each search.")] = None,
    poll_ms: Annotated[int | None, _planner("The wait between cycles.")] = None,
    max_throws_per_game: Annotated[int | None, _planner("Own throws in one game.")] = None,
    max_throws_per_session: Annotated[int | None, _planner("Then it pauses.")] = None,
    min_ms_between_live_throws: Annotated[int | None, _planner("The cooldown.")] = None,
    stop_on_winner: Annotated[
        bool, _planner("Stop screening once a throw gains $20.", "--stop-on-winner")
    ] = False,
) -> None:
    """Run Oddsmesh and its monitor in the browser, until Ctrl-C. `mesh stop` ends it too."""
    # Flags reach the agents as the variables that they stand for.
    flags = {
        "MESH_PORT": port,
        "MESH_HOST": host,
        "MESH_LISTEN": listen,
        "COLLIDER_RC1": rc1 or None,
        "COLLIDER_RPC_URL": rpc,
        "COLLIDER_SIM_WASM": wasm,
        "COLLIDER_CLUSTER": cluster,
        "COLLIDER_LIVE": live or None,
        "COLLIDER_DRY_RUN": dry_run or None,
        "COLLIDER_MAX_CYCLES": 1 if once else max_cycles,
        "COLLIDER_DATA_DIR": data_dir and data_dir.resolve(),
        "COLLIDER_BOT_USER": user,
        "COLLIDER_DEFAULT_ASSET": asset,
        "COLLIDER_DEFAULT_AMOUNT": amount,
        "COLLIDER_MAX_CANDIDATES": max_candidates,
        "COLLIDER_MAX_MS": max_ms,
        "COLLIDER_POLL_MS": poll_ms,
        "COLLIDER_MAX_THROWS_PER_GAME": max_throws_per_game,
        "COLLIDER_MAX_THROWS_PER_SESSION": max_throws_per_session,
        "COLLIDER_MIN_MS_BETWEEN_LIVE_THROWS": min_ms_between_live_throws,
        "COLLIDER_STOP_ON_WINNER": stop_on_winner or None,
    }
    if once is False:
        os.environ.pop("COLLIDER_MAX_CYCLES", None)
    os.environ.update({name: str(value) for name, value in flags.items() if value is not None})
    home, settings = open_home(home_folder, may_start_mesh=True)
    left_out = {*(known_process(name, home) for name in without or []), *[GATEWAY] * no_monitor}
    left_out.update(remote_or_revoked(home))
    every = specialists(home, with_built_in=True)
    left_out.update({Desk.DUEL: COLLIDER_DESK, Desk.COLLIDER: [*DUEL_DESK, *every], None: ()}[only])
    if settings.mesh_research == "off":
        left_out.update(set(every) - set(specialists(home, with_built_in=False)))
    _run(home_folder, [name for name in processes(home) if name not in left_out])


def _run(home_folder: Path | None, names: list[str]) -> None:
    home, settings = open_home(home_folder)
    lines = [f"The mesh is up (Oddsmesh's background programs), in {home.root}."]
    if MODERATOR in names:
        lines.append(_check_duel_desk(settings, names))
    if PLANNER in names:
        mode = _check_collider_desk(home, settings)
        home, settings = open_home(home_folder)
        names = [name for name in names if name != ARENA or not mode.rpc]
        until = "; it stakes only with --live" if mode.rpc and not mode.is_staking else ""
        lines += [f"Collider: {mode.describe()}.", f"See `mesh collider status`{until}."]
    elif settings.collider_max_cycles:
        raise MeshError("--once and --max-cycles count the planner's cycles, and it is left out.")
    lines.append(f"Its log is {home.log}. Ctrl-C stops it.")
    if GATEWAY in names:
        lines.append(f"\nMonitor and API: {link(home, settings)}")

    async def announce() -> None:
        try:
            async with join(home, OPERATOR).connected() as node:
                optional = specialists(home, with_built_in=True)
                await await_agents(node, home, set(names) - set(optional))
                await await_specialists(node, home, optional)
        except MeshError as error:
            log.error("%s", error.with_hint)
        else:
            say("\n".join(lines), "bold")

    passphrase = passphrase_for_planner(home, settings) if PLANNER in names else None
    ended_by = supervise(home, settings, names, companion=announce, passphrase=passphrase)
    if ended_by == signal.SIGINT:
        raise typer.Exit(130)
    if settings.collider_max_cycles and not ended_by:
        loop.run(_raise_any_problem(home, settings))


def _check_collider_desk(home: Home, settings: Settings) -> PlayMode:
    mode = PlayMode.of(home, settings)
    if settings.collider_rc1 or (settings.mesh_arena_protocol == "rc1" and not mode.rpc):
        require_extra()
    if mode.wasm:
        load_engine(mode.wasm)
    with open_pool(mode.wasm, settings.collider_workers, settings.collider_cluster) as pool:
        pool.check()
    if "mesh_port" not in settings.model_fields_set:
        os.environ["MESH_PORT"] = str(stored_or_first(mode.settings_file, settings).monitor_port)
    return mode


def _check_duel_desk(settings: Settings, names: list[str]) -> str:
    lineup = (choose_lineup(settings) or BASELINE_LINEUP).at(settings.depth)
    for role, model in models_in(lineup).items():
        if agent_for(role) in names:
            Endpoint.of(model.provider, settings).require_usable()
    advice = f" {HOW_TO_CONNECT}" if lineup == BASELINE_LINEUP else ""
    return f"Duels use: {describe_lineup(lineup)}.{advice}"


async def _raise_any_problem(home: Home, settings: Settings) -> None:
    # Imported here, since the supervisor would keep it in memory for as long as it runs.
    from shared.services.planner_status import planner_status

    async with Database.open(settings.database(home)) as database:
        status = await planner_status(database, home, settings)
    if status and status.problem:
        raise MeshError(status.problem)
