"""A real Dask scheduler and its workers on loopback, started as an operator starts them."""

import os
import subprocess
import sys
from pathlib import Path

from distributed import Client

from tests.support.product import eventually, free_port, is_setting

_LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


class DaskCluster:
    def __init__(self, folder):
        self.folder = folder
        self.port = free_port()
        self.address = f"tcp://127.0.0.1:{self.port}"
        self.workers = {}
        self._spawned = []
        self._observer = None

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self._stop_observing()
        for process in self._spawned:
            process.kill()
            process.wait()

    def start_scheduler(self):
        announced = self.folder / f"scheduler-{len(self._spawned)}.json"
        self.scheduler = self._spawn(
            ["scheduler", "--port", str(self.port), "--scheduler-file", announced]
        )
        eventually(announced.exists)
        self._observer = Client(self.address, set_as_default=False)

    def kill_scheduler(self):
        self._stop_observing()
        for process in (self.scheduler, *self.workers.values()):
            process.kill()
            process.wait()
        self.workers.clear()

    def start_workers(self, **env_by_name):
        """Any that is already running is left alone."""
        for name, env in env_by_name.items():
            if name not in self.workers:
                options = ["--name", name, "--nthreads", "1", "--no-nanny"]
                options += ["--local-directory", self.folder]
                self.workers[name] = self._spawn(["worker", self.address, *options], env)
        eventually(lambda: self.workers.keys() == self._addresses().keys())

    def kill_worker(self, name):
        process = self.workers.pop(name)
        process.kill()
        process.wait()
        eventually(lambda: name not in self._addresses())

    def jobs_held_by(self, name):
        return len(self._observer.processing()[self._addresses()[name]])

    def jobs_done(self):
        """By each worker's name."""
        counts = self._observer.run(lambda dask_worker: dask_worker.state.executed_count)
        return {name: counts[address] for name, address in self._addresses().items()}

    def _addresses(self):
        workers = self._observer.scheduler_info(n_workers=-1)["workers"]
        return {each["name"]: at for at, each in workers.items() if each["status"] == "running"}

    def _stop_observing(self):
        if self._observer:
            self._observer.close()
            self._observer = None

    def _spawn(self, args, env=None):
        inherited = {name: value for name, value in os.environ.items() if not is_setting(name)}
        inherited.pop("PYTHONDONTWRITEBYTECODE", None)
        with (self.folder / f"{args[0]}-{len(self._spawned)}.txt").open("wb") as output:
            process = subprocess.Popen(
                [Path(sys.executable).with_name("dask"), *args, *_LOOPBACK],
                env=inherited | (env or {}),
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        self._spawned.append(process)
        return process


def starting_with(folder, source):
    """The environment of a Python that runs `source` before anything else."""
    folder.mkdir()
    (folder / "sitecustomize.py").write_text(source)
    return {"PYTHONPATH": str(folder)}
