"""Measures whether research finds the deciding fact in twelve invented markets.

With `--spool`, the research prompts wait there for a model that has not seen `cases.toml`; it runs
the folder's `answer` command. Without it a script answers, which tests only the harness.
"""

import argparse
import json
import sys
from pathlib import Path
from tempfile import mkdtemp

from benchmarks.research import cases, harness, results
from benchmarks.research.model import Spool
from benchmarks.research.web import Web


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    installed = Path(sys.executable).parent
    parser.add_argument("--commands", type=Path, default=installed, help="an install's bin folder")
    parser.add_argument("--spool", type=Path, help="a new folder, for the answerer")
    parser.add_argument("--out", type=Path, help="a folder for the results, which show the key")
    parser.add_argument("--in-full", action="store_true", help="spool every call of four duels")
    parser.add_argument("--only", type=int, nargs="+", metavar="N", help="these markets, of 1-12")
    given = parser.parse_args()
    if given.spool and given.spool.exists():
        parser.error(f"{given.spool} exists; name a new folder")
    out = given.out or Path(mkdtemp(prefix="research-"))
    out.mkdir(parents=True, exist_ok=True)
    every = cases.load()
    chosen = [case for case in every if not given.only or case.number in given.only]
    folder = given.spool or Path(mkdtemp(prefix="spool-", dir=out)) / "prompts"
    spool = Spool(folder, chosen, in_full=given.in_full, is_scripted=not given.spool)
    try:
        with Web(every) as web:
            reports = harness.run(given.commands.absolute(), chosen, web, spool, out)
    finally:
        for case in chosen:
            spool.close(case)
    marked = results.mark(chosen, reports, spool.exchanges, web.requests)
    for each in marked:
        calls = [{"role": e.role, "user": e.user, "answer": e.answer} for e in each.exchanges]
        trace = {"queries": each.queries, "pages_read": each.pages_read, "calls": calls}
        (out / f"{each.case.slug}.calls.json").write_text(json.dumps(trace, indent=1), "utf-8")
    summary = results.summary(marked)
    (out / "summary.txt").write_text(f"{summary}\n", "utf-8")
    print(f"{summary}\n\nEach duel's report, card and calls are in {out}.")
    sys.exit(any("failure" in report for report in reports.values()))


main()
