"""Runs the cases' duels, all at once, through an installed Oddsmesh."""

import json
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.research.cases import Case
from benchmarks.research.model import Spool
from benchmarks.research.web import Web
from tests.support.product import CLAUDE, Product

_PATIENCE_S = 4 * 3600
_PACKAGES = ("agents", "mesh", "scripts", "shared", "web")
_SETTINGS = CLAUDE | {
    "MESH_RESEARCH": "on",
    "MESH_SEARCH": "tavily",
    "MESH_CALL_TIMEOUT_S": "3600",
    "MESH_TURN_TIMEOUT_S": str(_PATIENCE_S),
    "MESH_IDLE_AGENT_S": str(_PATIENCE_S),
    "MESH_DAILY_BUDGET_USD": "1000",
    "MESH_DAILY_BUDGET_TOKENS": "1000000000",
    "COLUMNS": "100",
}


def run(commands: Path, cases: list[Case], web: Web, spool: Spool, out: Path) -> dict[str, dict]:
    """Return each case's report by slug, and save it and its terminal card in `out`."""
    with TemporaryDirectory() as folder, Product(Path(folder) / "home") as product:
        code = _patient_copy(commands, Path(folder) / "code")
        product.scripts, product.model.script = commands, spool
        product.env |= _SETTINGS | web.env | {"PYTHONPATH": str(code)}
        product.gamma.markets = [case.market() for case in cases]
        product.start()

        def duel(case: Case) -> dict:
            asked = (f"polymarket:{case.number}", "--depth", "standard", "--json")
            ran = product.run("run-duel", *asked, timeout_s=_PATIENCE_S)
            spool.close(case)
            report = json.loads(ran.stdout or "{}")
            if ran.returncode:
                report["failure"] = ran.stderr[-500:]
            (out / f"{case.slug}.json").write_text(json.dumps(report, indent=1), "utf-8")
            if id := report.get("duel_id") or report.get("id"):
                card = product.run("mesh", "duels", "show", id).stdout
                (out / f"{case.slug}.txt").write_text(card, "utf-8")
            return report

        with ThreadPoolExecutor(len(cases)) as pool:
            reports = list(pool.map(duel, cases))
        (out / "mesh.log").write_text(product.log(), "utf-8")
    return {case.slug: report for case, report in zip(cases, reports, strict=True)}


def _patient_copy(commands: Path, copy: Path) -> Path:
    """Copy the installed code with the specialists' time limits raised, which no setting can do."""
    where = [commands / "python", "-P", "-c", "import agents; print(agents.__path__[0])"]
    installed = Path(subprocess.check_output(where, text=True).strip()).parent
    for package in _PACKAGES:
        shutil.copytree(installed / package, copy / package)
    limits = dict.fromkeys(copy.glob("agents/*/specialist.toml"), r"(?m)(^timeout_s = )\d+")
    limits[copy / "shared/specialists/declaration.py"] = r"(timeout_s: .*le=)\d+"
    for path, limit in limits.items():
        path.write_text(re.sub(limit, rf"\g<1>{_PATIENCE_S}", path.read_text("utf-8")), "utf-8")
    return copy
