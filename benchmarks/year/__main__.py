"""`uv run --group ci python -m benchmarks.year [--homes FOLDER] [PATTERN]`.

It needs Linux, Chromium on PATH, and about 3 GB of disk. Every figure is CPU time.
"""

import argparse
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import oddsmesh
from benchmarks.year import disk, homes, registries
from benchmarks.year.bench import Bench
from benchmarks.year.calls import CALLS, EXCUSED, TENFOLD
from benchmarks.year.timing import Call, Failed

MOST_GROWTH = {"read": 2, "write": 2, "whole": 100, "tenfold": 10}
_TITLES = {
    "read": "Reads, on a new home and on a year's",
    "write": "Writes, on a new home and on a year's",
    "whole": "Passes over the whole home, new and a year's",
    "tenfold": "The usual input, and ten times as much",
}


class Pair(NamedTuple):
    label: str
    small_s: float
    large_s: float

    @property
    def growth(self) -> float:
        return self.large_s / self.small_s


def time_on(home: Path, calls: list[Call], faults: list[str]) -> dict[str, float]:
    times = {}
    with Bench.on(home) as bench:
        for call in calls:
            try:
                times[call.label] = spent = call.seconds(bench)
                print(f"{home.name}: {1000 * spent:.1f} ms {call.label}", file=sys.stderr)
            except (Failed, AssertionError, oddsmesh.OddsmeshError) as error:
                faults.append(f"{call.label} failed on the {home.name} home: {str(error)[:300]}")
    return times


def show(job: str, pairs: list[Pair]) -> None:
    over = sum(each.growth > MOST_GROWTH[job] for each in pairs)
    print(f"\n{_TITLES[job]}: {over} of {len(pairs)} grew more than {MOST_GROWTH[job]} times.")
    for each in sorted(pairs, key=lambda each: -each.growth):
        times = f"{1000 * each.small_s:9.1f} ms {1000 * each.large_s:9.1f} ms"
        print(f"{each.growth:6.1f}x {times}  {each.label}")


def run(cache: Path, pattern: str) -> list[str]:
    def is_wanted(job: str, call: Call) -> bool:
        return bool(re.search(pattern, f"{job} {call.label}"))

    faults = registries.faults(CALLS, EXCUSED)
    calls = [call for call in CALLS if is_wanted(call.job, call)]
    sized = [pair for pair in TENFOLD if is_wanted("tenfold", pair[1])]
    new = time_on(homes.home(cache, "new"), [*calls, *(e for pair in sized for e in pair)], faults)
    year = time_on(homes.home(cache, "year"), calls, faults) if calls else {}
    found = [(e.job, e.label, new.get(e.label), year.get(e.label)) for e in calls]
    found += [("tenfold", ten.label, new.get(one.label), new.get(ten.label)) for one, ten in sized]
    for job in _TITLES:
        if pairs := [Pair(*each) for its_job, *each in found if its_job == job and all(each)]:
            show(job, pairs)
    disk.report(homes.home(cache, "year"))
    return faults


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--homes", type=Path, help="keep the homes here, and use them again")
    parser.add_argument("pattern", nargs="?", default="", help="such as '^read route' or league")
    given = parser.parse_args()
    with TemporaryDirectory() as folder:
        faults = run((given.homes or Path(folder)).resolve(), given.pattern)
    sys.exit("\n".join(faults) or 0)


main()
