#!/usr/bin/env python3
"""Takes answers on stdin, then waits for the next prompts and prints them.

    ./answer [FIRST-LAST] < /dev/null     only the markets with these numbers, such as 1-4
    ./answer [FIRST-LAST] <<'END'
    {"03-researcher-1": {...}, "04-researcher-1": {...}}
    END

A copy of this file lies in the spool folder. It imports nothing of the benchmark.
"""

import json
import sys
import time
from pathlib import Path

SECTION = "\n\n##### "
MOST_CHARS = 27_000
_WAIT_S, _GATHER_S = 240, 3


def write(path: Path, text: str) -> None:
    """Write a file so that no reader sees a part of it."""
    draft = path.with_suffix(".draft")
    draft.write_text(text, "utf-8")
    draft.replace(path)


def take(spool: Path, given: str) -> None:
    try:
        answers = json.loads(given).items()
    except (ValueError, AttributeError) as error:
        sys.exit(f"No answer was taken. Give one JSON object of answers by prompt id ({error}).")
    waiting = {path.stem for path in spool.glob("*.prompt")}
    for id, answer in answers:
        if id in waiting:
            write(spool / f"{id}.answer", json.dumps(answer))
        else:
            print(f"There is no prompt {id}, so its answer was left out.")


def pending(spool: Path, markets: range) -> list[Path]:
    prompts = sorted(path for path in spool.glob("*.prompt") if int(path.name[:2]) in markets)
    return [path for path in prompts if not path.with_suffix(".answer").exists()]


def is_over(spool: Path, markets: range) -> bool:
    return not any(int(path.stem) in markets for path in spool.glob("*.running"))


def show(prompts: list[Path], memory: Path) -> None:
    """Print as many prompts as fit. A system prompt or schema is printed once, then named."""
    seen = json.loads(memory.read_text("utf-8")) if memory.exists() else {}
    room, left = MOST_CHARS, 0
    for path in prompts:
        sections = path.read_text("utf-8").split(SECTION)[1:]
        shown = [
            f"{each.splitlines()[0]}: the same as in {seen[each]}"
            if seen.get(each, path.stem) != path.stem and not each.startswith("USER")
            else each
            for each in sections
        ]
        text = SECTION.join([f"\n======== PROMPT {path.stem} ========", *shown])
        if len(text) > MOST_CHARS:
            text = f"\n======== PROMPT {path.stem} is long: view the file {path} ========"
        if len(text) > room:
            left += 1
            continue
        print(text)
        room -= len(text)
        seen = dict.fromkeys(sections, path.stem) | seen
    write(memory, json.dumps(seen))
    print(f"\nAnswer the {len(prompts) - left} above. {left} more are waiting.")


def main() -> None:
    spool, wanted = Path(__file__).resolve().parent, (sys.argv[1:] or ["1-99"])[0]
    first, _, last = wanted.partition("-")
    markets = range(int(first), int(last or first) + 1)
    if given := "" if sys.stdin.isatty() else sys.stdin.read().strip():
        take(spool, given)
    deadline = time.monotonic() + _WAIT_S
    while not is_over(spool, markets):
        if pending(spool, markets):
            time.sleep(_GATHER_S)
            return show(pending(spool, markets), spool / f"{wanted}.seen")
        if time.monotonic() > deadline:
            return print("No prompt is waiting yet. Run this again.")
        time.sleep(0.2)
    return print("THE RUN IS OVER.")


if __name__ == "__main__":
    main()
