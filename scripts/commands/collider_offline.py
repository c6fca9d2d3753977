"""`mesh collider simulate`, `plan` and `match`. They need no mesh and reach no chain."""

import math
import os
import time
from dataclasses import replace
from enum import StrEnum
from fractions import Fraction
from pathlib import Path
from typing import Annotated, Any

import typer
from rich.console import Group
from rich.text import Text

from agents.planner.choosing.overlay_scores import POINTS_PER_USD
from agents.planner.choosing.ranking import RISKS
from agents.planner.offline import match as matches
from agents.planner.offline.series import Series
from agents.planner.offline.what_if import plan_board, prices_on
from agents.planner.playing.cycle_log import listed
from agents.planner.search.pool import open_pool
from agents.planner.search.study import STUDY_SIMULATIONS, probe_map, study_map
from mesh.errors import MeshError
from scripts.views.terminal import JsonOption, new_app, out, print_json, progress, say, table
from shared.collider.board import MAX_FRAMES, Board
from shared.collider.engines import Engine, load_engine
from shared.collider.maps import MAP_NAMES, TOKENS, empty_board, read_board
from shared.collider.settings import PlannerSettings
from shared.collider.settlement import price_by_epoch, returned_usd, settle
from shared.collider.throws import CONTROL_KEYS
from shared.collider.units import E8, short_user
from shared.config.values import cluster_address

app = new_app()


def _cluster(typed: str) -> str:
    try:
        return cluster_address(typed.strip())
    except ValueError as error:
        raise typer.BadParameter(str(error)) from None


InputArgument = Annotated[
    Path, typer.Argument(metavar="INPUT", help="A sim input, as getSimInput gives it.")
]
WasmOption = Annotated[
    Path | None,
    typer.Option(envvar="COLLIDER_SIM_WASM", help="sim_core.wasm; else the practice engine runs."),
]
SeedOption = Annotated[int, typer.Option(help="The same seed gives the same result.")]
WorkersOption = Annotated[int, typer.Option(min=1, max=256, help="Threads to simulate on.")]
ClusterOption = Annotated[
    str | None,
    typer.Option(
        envvar="COLLIDER_CLUSTER",
        parser=_cluster,
        metavar="ADDRESS",
        help="A Dask scheduler, whose workers simulate in place of the threads.",
    ),
]
_CORES = min(os.cpu_count() or 1, 8)
_DEFAULTS = PlannerSettings()


class Rivals(StrEnum):
    BLIND = "blind"
    SEARCHING = "searching"
    BOTH = "both"


@app.command(epilog="Example: mesh collider simulate board.json --wasm sim_core.wasm")
def simulate(
    path: InputArgument,
    wasm: WasmOption = None,
    last_frame: Annotated[
        int | None, typer.Option(min=1, max=MAX_FRAMES, help="Stop here, not by the game's rule.")
    ] = None,
    positions: Annotated[
        bool, typer.Option("--positions", help="With --json, add every frame's positions.")
    ] = False,
    as_json: JsonOption = False,
) -> None:
    """Run one board, and show where each throw ends."""
    board, engine = read_board(path), load_engine(wasm)
    board = replace(board, last_frame=last_frame or board.last_frame)
    result = engine.run(board)
    if as_json:
        report: dict[str, Any] = {
            "engine": engine.name,
            "per_throw": [capture._asdict() for capture in result.per_throw],
            "end_frame": result.end_frame,
        }
        if positions:
            report["frames"] = [
                {"balls": [ball._asdict() for ball in frame.balls], "flippers": frame.flippers}
                for frame in engine.frames(board)
            ]
        print_json(report)
        return
    outcome, throws = result.outcome(board), board.throws
    payouts = settle(throws, outcome.holes, board.rules, board.game.no_winner_policy)
    returned = returned_usd(throws, payouts, price_by_epoch(throws))
    rows = [
        (
            *(throw.id[:8], short_user(throw.user)),
            board.rules[hole].name if hole in board.rules else "never entered",
            *(frame, f"${throw.value_usd_e8 / E8:,.2f}", f"${usd:,.2f}"),
        )
        for throw, hole, frame, usd in zip(throws, *outcome, returned, strict=True)
    ]
    say(f"{board.name}: {result.end_frame} frames on the {engine.name} engine", "bold")
    out.print(table(["Throw", "User", "Hole", "Frame", "Staked", "Returned"], rows))


@app.command(epilog="Example: mesh collider plan board.json --max-candidates 200 --seed 7")
def plan(
    path: InputArgument,
    wasm: WasmOption = None,
    max_candidates: Annotated[
        int, typer.Option(min=1, max=100_000, help="How many throws to examine.")
    ] = _DEFAULTS.max_candidates,
    max_ms: Annotated[
        int, typer.Option(min=1, max=600_000, help="The search stops here, done or not.")
    ] = _DEFAULTS.max_ms,
    seed: SeedOption = 0,
    workers: WorkersOption = _CORES,
    cluster: ClusterOption = None,
    as_json: JsonOption = False,
) -> None:
    """Find the best next throw for a board. It uses the default settings."""
    board, engine = read_board(path), load_engine(wasm)
    engine.run(board)  # A board that the engine cannot run should say so, not look like a pass.
    settings = PlannerSettings(max_candidates=max_candidates, max_ms=max_ms)
    simulations = RISKS[settings.profile.effective.risk_mode].budget(max_candidates, 0).simulations
    with open_pool(wasm, workers, cluster) as pool, progress("Searching", simulations) as advance:
        choice = plan_board(pool, board, settings, seed, advance)
    searched, ranked = choice.searched, listed(choice)
    if as_json:
        launch = choice.chosen and choice.chosen.candidate.controls.launch(board.physics)
        print_json(
            {
                "engine": engine.name,
                "simulations": searched.simulations,
                "search_seconds": searched.seconds,
                "examined": searched.examined,
                "stopped_by": searched.stopped_by,
                "chosen": ranked[0] | launch.wire() if launch else None,
                "candidates": ranked,
            }
        )
        return
    say(
        f"{searched.simulations} simulations of {searched.examined} throws in "
        f"{searched.seconds:.1f} s, on the {engine.name} engine ({searched.stopped_by}).",
        "dim",
    )
    out.print(candidates_table(ranked))
    say("Throw the first." if choice.chosen else "Pass: no throw found is worth making.", "bold")


def candidates_table(ranked: list[dict[str, Any]]) -> Any:
    rows = [
        (
            row["rank"],
            *(f"{row['candidate'][key]:.1f}" for key in CONTROL_KEYS),
            f"${row['basePrediction']['valueUsd']:,.2f}",
            f"{row['basePrediction']['winnerValuePct']:.0f}%",
            f"{row['baseScore']['weightedTotal'] / POINTS_PER_USD:+.2f}",
            f"{row['adjustedScore']['final']:.0f}",
            row["candidate"]["source"].replace("grid", "search"),
        )
        for row in ranked
    ]
    headings = ["#", "x", "y", "Angle", "Speed", "Spin", "Stake", "Wins", "Gain $", "Score", "From"]
    note = (
        "Wins and gains are simulated. The best of many tends to do less well in play.\n"
        f"Score ranks them: {POINTS_PER_USD:,} a dollar of gain, adjusted for risk and style."
    )
    title = Text("The best throws that the search found, each from the point x, y", "bold")
    return Group(title, table(headings, rows), Text(note, "dim"))


@app.command(epilog="Example: mesh collider match --games 50 --rivals blind --followers 0")
def match(
    games: Annotated[int, typer.Option(min=1, max=100_000, help="For each kind of rival.")] = 200,
    seed: SeedOption = 0,
    simulations: Annotated[
        int, typer.Option(min=10, max=3300, help="For each searching player, for each throw.")
    ] = 100,
    rivals: Annotated[
        Rivals | None,
        typer.Option(
            help="Whether half of the rivals search for a quick win.", show_default="both"
        ),
    ] = None,
    followers: Annotated[
        int | None,
        typer.Option(
            min=0,
            max=50,
            help="Rivals that throw after the player; 0 means that it is last.",
            show_default=str(matches.FOLLOWERS),
        ),
    ] = None,
    whole_games: Annotated[
        bool,
        typer.Option("--whole-games", help="Play to the close, against rivals that wait for it."),
    ] = False,
    map_input: Annotated[
        Path | None, typer.Option("--map", help="Play on this sim input's map, not on ours.")
    ] = None,
    study: Annotated[
        int,
        typer.Option(
            min=0, max=100_000, help="Simulations to learn a map that later throws rewrite."
        ),
    ] = STUDY_SIMULATIONS,
    wasm: WasmOption = None,
    workers: WorkersOption = _CORES,
    cluster: ClusterOption = None,
    as_json: JsonOption = False,
) -> None:
    """Play seeded games. Our planner meets the reference agent's search, and random throws."""
    if whole_games and (rivals or followers is not None):
        raise MeshError("Whole games have their own rivals; leave out --rivals and --followers.")
    engine, began = load_engine(wasm), time.monotonic()
    prices = {token.id: token.unit_price for token in TOKENS.values()}
    boards = [Board.read(empty_board(name)) for name in MAP_NAMES]
    if map_input:
        boards = [read_board(map_input)]
        prices = prices_on(boards[0])
    with open_pool(wasm, workers, cluster) as pool:
        tables = [_table(engine, board, prices, study) for board in boards]
        with pool.engage(math.inf) as engaged:
            series = Series(engaged, tables, games, seed, simulations)
            if whole_games:
                with progress("Playing", games) as advance:
                    report = series.whole_games(advance)
            else:
                kinds = [rivals] if rivals and rivals is not Rivals.BOTH else list(Rivals)[:2]
                after = matches.FOLLOWERS if followers is None else followers
                with progress("Playing", games * len(kinds)) as advance:
                    report = series.single_throws(kinds, after, advance)
    studied = {each.board.name: each.known for each in tables if each.known.is_rewritten}
    if as_json:
        about = {"engine": engine.name, "seed": seed, "simulations": simulations}
        learnt = {name: known.model_dump(mode="json") for name, known in studied.items()}
        print_json(about | report | {"studied": learnt, "seconds": time.monotonic() - began})
        return
    (_show_whole_games if whole_games else _show_single_throws)(report, engine.name)
    if whole_games and not studied:
        say(
            "No later throw rewrites a game here, so the planner does not wait, and the two are "
            "one player. Give a map that is rewritten with --map."
        )
    for name, known in studied.items():
        say(f"{name}: {known.describe()}")
    say("These rivals are simple. The figures say nothing of earnings in live play.", "dim")


def _table(
    engine: Engine, board: Board, prices: dict[str, Fraction], simulations: int
) -> matches.Table:
    board = Board.read(board.document | {"throws": []})
    known = probe_map(engine, board)
    if known.is_rewritten and simulations:
        with progress("Learning the map", simulations) as advance:
            for done, latest in enumerate(study_map(engine, board, known, simulations)):
                known = latest
                advance(done)
    return matches.Table(board, prices, known)


def _show_single_throws(report: dict[str, Any], engine: str) -> None:
    stake, followers = matches.STAKE_USD, report["followers"]
    place = f"followed by {followers}" if followers else "last"
    say(f"Profit per game in USD, staking ${stake} {place}, on the {engine} engine", "bold")
    headings = ["Rivals", "Games", "Planner", "Reference", "Random", "Gain", "95% interval"]
    rows = [
        (
            *(kind, each["games"]),
            *(f"{profit:+.2f}" for profit in each["profit_per_game"].values()),
            *_gain_cells(each["paired_gain"]),
        )
        for kind, each in report["by_rivals"].items()
    ]
    out.print(table(headings, rows))
    say(
        "Gain over random throws: {}; 95% interval: {}.".format(
            *_gain_cells(report["gain_over_random"])
        )
    )


def _show_whole_games(report: dict[str, Any], engine: str) -> None:
    say(f"Means over {report['games']} whole games, in USD, on the {engine} engine", "bold")
    rows = [
        (
            *(player.title(), f"{each['profit']:+.2f}", f"{each['staked']:.2f}"),
            *(f"{each['throws']:.1f}", f"{each['last']:.0%}"),
        )
        for player, each in report["per_game"].items()
    ]
    out.print(table(["Player", "Profit", "Staked", "Throws", "Was last"], rows))
    say("Gain from waiting: {}; 95% interval: {}.".format(*_gain_cells(report["paired_gain"])))


def _gain_cells(gain: dict[str, Any]) -> tuple[str, str]:
    share, interval = gain.get("share_of_reference"), gain["interval_95"]
    return (
        f"{gain['usd']:+.2f}" + ("" if share is None else f" ({share:+.0%})"),
        f"{interval[0]:+.2f} to {interval[1]:+.2f}" if interval else "too few games",
    )
