"""Run every command in the manual as written: `python -m tests.manual [PAGE...]`.

Each page is followed from top to bottom in a new home, against the stand-ins. The commands that
need Collider's real engine are run if COLLIDER_SIM_WASM names its file.
"""

import argparse
import sys
import tempfile
import textwrap
from collections import Counter
from pathlib import Path

from tests.manual.reader import Failed, Reader
from tests.manual.steps import PAGES, steps_in
from tests.manual.world import World
from tests.support.collider import WASM


def follow(page):
    """Yield the outcome of each step, its title, and what it printed or why it was not run."""
    with tempfile.TemporaryDirectory() as folder, World(Path(folder), page) as world:
        reader = Reader(world)
        try:
            for step in steps_in(page):
                yield _outcome_of(reader, step)
        finally:
            failed = reader.close()
        for output in failed:
            yield "FAILED", "in the background", output


def _outcome_of(reader, step):
    if step.excuse:
        return "not run", step.title, step.excuse
    if "--wasm" in step.text and not WASM:
        return "not run", step.title, "it needs the real engine; set COLLIDER_SIM_WASM"
    try:
        return "saved" if step.kind == "file" else "ran", step.title, reader.follow(step)
    except Failed as failure:
        return "FAILED", step.title, str(failure)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pages", nargs="*", type=Path, default=PAGES)
    parser.add_argument("--show", action="store_true", help="also show what each step printed")
    args, counts = parser.parse_args(), Counter()
    for page in filter(steps_in, args.pages):
        print(page.name, flush=True)
        for outcome, title, detail in follow(page):
            counts[outcome] += 1
            print(f"  {outcome:<8}{title}", flush=True)
            if detail and (args.show or outcome in ("FAILED", "not run")):
                print(textwrap.indent(detail.rstrip(), " " * 12), flush=True)
    print(", ".join(f"{count} {outcome}" for outcome, count in counts.items()))
    sys.exit("FAILED" in counts)


if __name__ == "__main__":
    main()
