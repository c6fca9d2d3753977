"""`mesh collider simulate`, `plan` and `match`. They need no mesh and reach no chain."""

import json
import math
import os
import time
from dataclasses import replace
from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer

from agents.planner.choosing.ranking import RISKS
from agents.planner.choosing.scores import POINTS_PER_USD
from agents.planner.offline import match as matches
from agents.planner.offline.what_if import plan_board, table_of
from agents.planner.playing.journal import listed
from agents.planner.search.pool import open_pool
from mesh.errors import MeshError
from scripts.views.terminal import JsonOption, new_app, out, print_json, progress, say, table
from shared.collider.board import MAX_FRAMES, Board
from shared.collider.engines import load_engine
from shared.collider.maps import MAP_NAMES, TOKENS, empty_board
from shared.collider.settings import PlannerSettings
from shared.collider.settlement import price_by_epoch, returned_usd, settle
from shared.collider.units import E8
from shared.config.documents import read_text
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
    board, engine = _read_board(path), load_engine(wasm)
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
            *(throw.id[:8], throw.user[:8]),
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
    board, engine = _read_board(path), load_engine(wasm)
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
            *(
                f"{row['candidate'][key]:.1f}"
                for key in ("x", "y", "angleDeg", "speedPct", "spinPct")
            ),
            f"${row['basePrediction']['valueUsd']:,.2f}",
            f"{row['basePrediction']['winnerValuePct']:.0f}%",
            f"{row['baseScore']['weightedTotal'] / POINTS_PER_USD:+.2f}",
            f"{row['adjustedScore']['final']:.0f}",
            row["candidate"]["source"],
        )
        for row in ranked
    ]
    headings = ["#", "x", "y", "Angle", "Speed", "Spin", "Stake", "Wins", "Gain $", "Score", "From"]
    return table(headings, rows)


@app.command(epilog="Example: mesh collider match --games 50 --rivals blind")
def match(
    games: Annotated[int, typer.Option(min=1, max=100_000, help="For each kind of rival.")] = 200,
    seed: SeedOption = 0,
    simulations: Annotated[
        int, typer.Option(min=10, max=3300, help="For each searching player, in each game.")
    ] = 100,
    rivals: Annotated[
        Rivals, typer.Option(help="Whether half of the rivals search for a quick win.")
    ] = Rivals.BOTH,
    map_input: Annotated[
        Path | None, typer.Option("--map", help="Play on this sim input's map, not on ours.")
    ] = None,
    wasm: WasmOption = None,
    workers: WorkersOption = _CORES,
    cluster: ClusterOption = None,
    as_json: JsonOption = False,
) -> None:
    """Play seeded games. Our planner meets the reference agent's search, and random throws."""
    engine, began = load_engine(wasm), time.monotonic()
    prices = {token.id: token.unit_price for token in TOKENS.values()}
    tables = [matches.Table(Board.read(empty_board(name)), prices) for name in MAP_NAMES]
    if map_input:
        tables = [table_of(_read_board(map_input))]
    kinds = [Rivals.BLIND, Rivals.SEARCHING] if rivals is Rivals.BOTH else [rivals]
    played: dict[str, list[matches.Played]] = {kind: [] for kind in kinds}
    with (
        open_pool(wasm, workers, cluster) as pool,
        pool.engage(math.inf) as engaged,
        progress("Playing", games * len(kinds)) as advance,
    ):
        jobs = [
            (
                kind,
                engaged.executor.submit(
                    matches.play_game,
                    *(wasm, tables[number % len(tables)], f"{seed} {kind} {number}", simulations),
                    rivals_search=kind is Rivals.SEARCHING,
                ),
            )
            for kind in kinds
            for number in range(games)
        ]
        for done, (kind, job) in enumerate(jobs, 1):
            played[kind].append(job.result())
            advance(done)
    by_rivals = {kind: matches.summarise(each) for kind, each in played.items()}
    if as_json:
        overall = matches.summarise([game for each in played.values() for game in each])
        about = {"engine": engine.name, "seed": seed, "simulations": simulations}
        seconds = time.monotonic() - began
        print_json(about | overall | {"by_rivals": by_rivals, "seconds": seconds})
        return
    say(
        f"Profit per game in USD, staking ${matches.STAKE_USD}, on the {engine.name} engine", "bold"
    )
    headings = ["Rivals", "Games", "Planner", "Reference", "Random", "Gain", "95% interval"]
    out.print(table(headings, [_match_row(kind, each) for kind, each in by_rivals.items()]))
    say("These rivals are simple. The figures say nothing of earnings in live play.", "dim")


def _match_row(kind: str, summary: dict[str, Any]) -> tuple[object, ...]:
    gain = summary["paired_gain"]
    share, interval = gain["share_of_reference"], gain["interval_95"]
    return (
        kind,
        summary["games"],
        *(f"{profit:+.2f}" for profit in summary["profit_per_game"].values()),
        f"{gain['usd']:+.2f}" + ("" if share is None else f" ({share:+.0%})"),
        f"{interval[0]:+.2f} to {interval[1]:+.2f}" if interval else "too few games",
    )


def _read_board(path: Path) -> Board:
    try:
        document = json.loads(read_text(path))
    except (ValueError, RecursionError) as error:
        raise MeshError(f"{path} is not valid JSON: {error}.") from None
    # The whole reply to getSimInput is as likely to have been saved as its result.
    return Board.read(document.get("result", document) if isinstance(document, dict) else document)
