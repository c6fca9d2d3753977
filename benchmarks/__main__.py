"""Every benchmark in turn: `uv run --group ci --group peers python -m benchmarks`."""

import pkgutil
import subprocess
import sys

import benchmarks

failed = []
for module in pkgutil.iter_modules(benchmarks.__path__):
    if module.name not in ("__main__", "carriers", "rivals"):
        print(f"\n== {module.name}", flush=True)
        if subprocess.call([sys.executable, "-m", f"benchmarks.{module.name}"]):
            failed.append(module.name)
sys.exit(f"These did not finish: {', '.join(failed)}." if failed else 0)
