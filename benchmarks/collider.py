"""The engines and the planner's responsiveness: `uv run python -m benchmarks.collider`.

It needs COLLIDER_SIM_WASM, and the engine's test vectors in ../shared/data/collider. Engines are
timed beside the reference agent's method, in turns within each round, and ratios are per round.
"""

import json
import statistics
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path
from random import Random

import psutil
import wasmtime

from agents.planner.search.candidate import Candidate
from agents.planner.search.simulator import Simulator, Valuer
from agents.planner.search.staged_search import EXPECTED
from agents.planner.search.workers import Workers
from mesh import loop
from mesh.message import Done
from shared.collider.board import Board, Wager
from shared.collider.engines.sandbox import Sandbox, decode
from shared.collider.rivals import random_controls
from shared.collider.settlement import implied_prices
from shared.collider.units import E8
from shared.config.home import Home
from shared.protocol.collider import ControlPlanner
from shared.services.commands import join
from tests.support.collider import DATA, ME, WASM, crowded
from tests.support.product import Product, eventually

ROUNDS = 5
BATCH = 100
"""The most launches that the search gives a worker at once."""


def boards() -> dict[str, Board]:
    def read(name: str) -> dict:
        return json.loads((DATA / f"{name}.input.json").read_text("utf-8"))

    five, twenty = read("engine/02-five-throws"), read("engine/03-twenty-throws-flippers")
    classic = Board.read(read("live/v1-classic"))
    rng, found = Random(0), {}
    while len(classic.throws) < 20:
        launch = random_controls(rng, classic.physics).launch(classic.physics)
        classic = classic.plus(stake_on(classic), launch)
        if len(classic.throws) in (5, 20):
            found[f"V1 Classic, {len(classic.throws)} throws"] = classic
    return {
        "5 throws": Board.read(five),
        "20 throws, flippers": Board.read(twenty),
        "20 throws, no flippers": Board.read(twenty | {"map": five["map"]}),
    } | found


def stake_on(board: Board) -> Wager:
    asset, price = next(iter(implied_prices(board.throws).items()))
    return Wager(ME, asset, round(5 * E8 / price), 5 * E8)


def candidates_for(board: Board, count: int, seed: int) -> list[Candidate]:
    rng = Random(seed)
    return [Candidate(random_controls(rng, board.physics), stake_on(board)) for _ in range(count)]


def reference_method(sandbox: Sandbox, board: Board, candidates: list[Candidate]) -> None:
    """Parse the whole input for each throw, then step in 32s until the cap is passed."""
    cap = board.document.get("frame_cap_override") or board.game.frame_cap
    for each in candidates:
        thrown = board.plus(each.wager, each.controls.launch(board.physics))
        handle = sandbox.begin(thrown.to_json())
        while (frame := sandbox.call("sim_step", handle, 32)) < cap:
            pass
        decode(sandbox.finish(handle), replace(thrown, last_frame=frame))


def our_method(workers: Workers, board: Board, candidates: list[Candidate]) -> None:
    """As the search does it, with the fork's check and the settlement of every result."""
    valuer = Valuer(ME, implied_prices(board.throws))
    trials = Simulator(workers, board, valuer, lambda _: None).run([(EXPECTED, candidates)], 1e18)
    if len(trials) < len(candidates):
        sys.exit("Some simulations failed.")


def rate(method: Callable[..., None], means: object, board: Board, count: int, seed: int) -> float:
    candidates = candidates_for(board, count, seed)
    began = time.perf_counter()
    method(means, board, candidates)
    return count / (time.perf_counter() - began)


def compare_engines(wasm: Path) -> None:
    runtime = wasmtime.Engine()
    sandbox = Sandbox(runtime, wasmtime.Module(runtime, wasm.read_bytes()))
    with ThreadPoolExecutor(1) as one, ThreadPoolExecutor(2) as two:
        for name, board in boards().items():
            methods = {
                "reference": (reference_method, sandbox, 20),
                "real": (our_method, Workers(wasm, one, 1), BATCH),
                "real, two cores": (our_method, Workers(wasm, two, 2), 2 * BATCH),
            }
            if b'"Flipper"' not in board.to_json():
                methods["practice"] = (our_method, Workers(None, one, 1), 10 * BATCH)
                rate(*methods["practice"][:2], board, 1, 0)
            rounds = [
                {
                    label: rate(*method[:2], board, method[2], seed)
                    for label, method in methods.items()
                }
                for seed in range(ROUNDS)
            ]
            print(name)
            for label in methods:
                against = "real" if label == "real, two cores" else "reference"
                speed = statistics.median(each[label] for each in rounds)
                ratio = statistics.median(each[label] / each[against] for each in rounds)
                print(f"  {label:<16} {speed:7,.0f} a second  {ratio:6.2f}x {against}")


def watch_memory(wasm: Path | None) -> None:
    board, process, sizes = crowded(throws=1), psutil.Process(), []
    with ThreadPoolExecutor(2) as pool:
        for seed in range(100):
            our_method(Workers(wasm, pool, 2), board, candidates_for(board, 1000, seed))
            sizes.append(process.memory_info().rss / 1e6)
    told = ", ".join(f"{sizes[at - 1]:.0f} MB at {at},000" for at in (10, 50, 100))
    print(f"memory over simulations, {'real' if wasm else 'practice'} engine: {told}")


def time_control(wasm: Path | None) -> None:
    async def ask(home: Home) -> list[float]:
        waits = []
        async with join(home, "operator").connected() as node:
            await node.report(10)
            for _ in range(200):
                began = time.perf_counter()
                order = ControlPlanner(action="clear_target_game")
                await node.request("planner", order, Done, timeout_s=10)
                waits.append(1000 * (time.perf_counter() - began))
        return waits

    with tempfile.TemporaryDirectory() as home, Product(home) as product:
        endless = ("--max-candidates", "100000", "--max-ms", "600000")
        product.start(*endless, *(["--wasm", str(wasm)] if wasm else []), only="collider")
        (planner,) = product.processes("planner")
        eventually(lambda: "faucet" in product.log() and planner.cpu_percent(0.5) > 80)
        waits = loop.run(ask(Home(Path(home))))
        if product.sql("SELECT 1 FROM collider_runs"):
            sys.exit("The search ended before the commands did.")
    told = f"median {statistics.median(waits):.0f} ms, slowest of {len(waits)} {max(waits):.0f} ms"
    print(f"control during a search, {'real' if wasm else 'practice'} engine: {told}")


def main() -> None:
    if not WASM or not DATA.exists():
        sys.exit(__doc__)
    compare_engines(WASM)
    for measure in (time_control, watch_memory):
        for wasm in (None, WASM):
            measure(wasm)


if __name__ == "__main__":
    main()
