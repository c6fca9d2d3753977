"""A reader who types each step of a page into a terminal."""

import os
import re
import signal
import subprocess
import sys
from contextlib import suppress

from shared.config.home import Home
from tests.manual.steps import ROOT
from tests.support.product import eventually

_STAYS_UP = {
    r"\bmesh start\b": "The mesh is up",
    r"\bmesh bridge\b": " is on http",
    r"\bmesh agent\b": "",
    r"\bdask scheduler\b": "Scheduler at",
    r"\bdask worker\b": "Registered to",
    r"^sh \S+\.sh$": "",
}
"""The commands that get a terminal of their own, with what each prints once it is ready."""
_NEEDS_THE_API = r"localhost:\d+/api|Client\("
_VENUE_LINK = r"(run-duel|mesh) .*https://(polymarket|kalshi)\.com/"
_TIMEOUT_S = 300


class Failed(Exception):
    pass


def reaches_outside(text):
    """Whether it names another machine. A venue's link is only read for its id."""
    hosts = re.findall(r"://([\w.-]+)|\b(\d+\.\d+\.\d+\.\d+)\b", re.sub(_VENUE_LINK, "", text))
    return any("".join(host) not in ("localhost", "127.0.0.1") for host in hosts)


class Reader:
    def __init__(self, world):
        self.world, self.product = world, world.product
        self._terminals, self._mesh = [], None

    def follow(self, step):
        """Carry out one step, and return what it printed."""
        if step.kind == "file":
            return self._save(step.name, self.world.filled(step.text))
        text = self.world.filled(step.text)
        if reaches_outside(text):
            raise Failed("It names an address for which there is no stand-in.")
        if re.search(_NEEDS_THE_API, text) and not Home(self.product.home).runtime.supervisor():
            self._type("mesh start")
        if step.kind == "python":
            (program := self.world.folder / "program.py").write_text(text)
            text = f"PYTHONPATH={ROOT / 'web/client'} {sys.executable} {program}"
        # This environment has every extra and group already.
        return self._type(re.sub(r"\buv run( --(extra|group) \w+)* ", "", text))

    def close(self):
        """Close each terminal, and return the commands that had failed in theirs meanwhile."""
        failed = [each for each in self._terminals if each.poll()]
        for terminal in reversed(self._terminals):
            self._end(terminal)
        return [f"{each.args[-1]}\n{each.output.read_text()}" for each in failed]

    def _save(self, name, text):
        (self.product.home / name).write_text(text)
        return self._type(f"sh {name}") if name.endswith(".sh") else ""

    def _type(self, command):
        ready = next((said for kind, said in _STAYS_UP.items() if re.search(kind, command)), None)
        is_start = ready == "The mesh is up"
        if is_start and self._mesh:
            self._end(self._mesh)
        process = self._spawn(command)
        if is_start:
            self._mesh = process
        if ready is None:
            with suppress(subprocess.TimeoutExpired):
                process.wait(_TIMEOUT_S)
            self._end(process)
        else:
            self._terminals.append(process)
            with suppress(AssertionError):
                eventually(lambda: ready in _said(process) or process.poll() is not None, 120)
        if process.poll() or (ready or "") not in _said(process):
            self._end(process)
            raise Failed(f"It ended with {process.returncode}.\n{_said(process)}")
        return _said(process)

    def _spawn(self, command):
        env = self.product.environment()
        env["PATH"] = f"{self.product.scripts}{os.pathsep}{env['PATH']}"
        answers = self.world.folder / "answers"
        answers.write_text("1\n" if command == "run-duel" else "y\n" * 3)
        output = self.world.folder / f"output-{len([*self.world.folder.glob('output-*')])}"
        with answers.open() as typed, output.open("w") as printed:
            process = subprocess.Popen(
                ["bash", "-eo", "pipefail", "-c", command],
                env=env,
                cwd=self.product.home,
                stdin=typed,
                stdout=printed,
                stderr=printed,
                start_new_session=True,
            )
        process.output = output
        return process

    def _end(self, process):
        if process.poll() is None:
            os.killpg(process.pid, signal.SIGTERM)
            try:
                process.wait(30)
            except subprocess.TimeoutExpired:
                os.killpg(process.pid, signal.SIGKILL)
                process.wait()
        if process in self._terminals:
            self._terminals.remove(process)


def _said(process):
    return process.output.read_text("utf-8", "replace")
