"""Late throws and profit at RC1's delay: `uv run python -m benchmarks.pace`.

It needs COLLIDER_SIM_WASM, the wallet extra, Linux, and the map in ../shared/data/collider. The
same games are played with delayed calls and with none, on a virtual clock. With `--real-seconds`,
delayed games are played in real time instead, through real processes and sockets.
"""

import argparse
import math
import statistics
import sys
import tempfile
from contextlib import aclosing
from pathlib import Path

from benchmarks.pace import games, processes, virtual_time
from tests.support.collider import DATA, WASM


async def _play(options: argparse.Namespace, enough, *, is_delayed: bool) -> list[dict]:
    played: list[dict] = []
    with tempfile.TemporaryDirectory() as folder:
        results = games.play(Path(folder), options.seed, options.slowdown, is_delayed=is_delayed)
        async with aclosing(results):
            while not enough(played):
                played.append(await anext(results))
    return played


def total(played: list[dict], name: str) -> int:
    return sum(game.get(name, 0) for game in played)


def describe(played: list[dict]) -> str:
    profits = [game["profit"] for game in played]
    margin = 1.96 * statistics.stdev(profits) / math.sqrt(len(profits))
    simulations = statistics.median([g["simulations"] for g in played if g["simulations"]] or [0])
    return (
        f"{len(played)} games, {total(played, 'throws')} throws, {total(played, 'late')} late, "
        f"{total(played, 'in_deadline_block')} more in the deadline's own block, "
        f"a median of {simulations:.0f} simulations, "
        f"{statistics.fmean(profits):.2f} ± {margin:.2f} USD a game"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=2027)
    parser.add_argument("--throws", type=int, default=200)
    parser.add_argument("--slowdown", type=float, default=4, help="the charge for a simulation")
    parser.add_argument("--real-seconds", type=float)
    parser.add_argument("--strict", action="store_true", help="take no throw in the last block")
    options = parser.parse_args()
    games.CountingArena.is_strict = options.strict
    if not (WASM and DATA.exists()):
        sys.exit("This needs COLLIDER_SIM_WASM, and V1 Classic in ../shared/data/collider.")
    if options.real_seconds:
        with tempfile.TemporaryDirectory() as folder:
            print(processes.play(Path(folder), options.seed, options.real_seconds))
        return
    delayed = virtual_time.run(
        _play(options, lambda played: total(played, "throws") >= options.throws, is_delayed=True)
    )
    print("Delayed: ", describe(delayed), flush=True)
    prompt = virtual_time.run(
        _play(options, lambda played: len(played) >= len(delayed), is_delayed=False)
    )
    print("No delay:", describe(prompt))
    print(
        f"The delay leaves {total(delayed, 'profit') / total(prompt, 'profit'):.0%} of the profit."
    )


if __name__ == "__main__":
    main()
