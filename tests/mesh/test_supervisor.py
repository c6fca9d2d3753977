"""Deliberately awkward children, as real processes."""

import asyncio
import os
import sys
import time
from contextlib import asynccontextmanager
from textwrap import indent
from types import SimpleNamespace

import psutil
import pytest

from mesh.errors import MeshError
from mesh.processes.child import CRASH_LOOP_AFTER, ChildSpec
from mesh.processes.supervisor import Supervisor
from mesh.runtime_folder import Runtime
from mesh.text import Redactor

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux forks.")
SAYS_WHO_IMPORTED = "import library, os; print(library.pid, flush=True); os.read(0, 1)"


@pytest.fixture(autouse=True)
def modules(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    (tmp_path / "library.py").write_text("import os; pid = os.getpid()")


def supervisor_of(runtime, code, silent_s=60, imports=("library",)):
    module = f"def main():\n{indent(code, '    ')}\nif __name__ == '__main__': main()"
    (runtime.folder / "awkward.py").write_text(module)
    spec = ChildSpec("awkward", ["awkward"], silent_s=silent_s, imports=imports)
    return Supervisor(
        runtime, [spec], temporary=False, version="1", facts={}, redact=Redactor(["hunter2!"])
    )


@asynccontextmanager
async def running(runtime, code, **options):
    supervisor, stop = supervisor_of(runtime, code, **options), asyncio.Event()
    with supervisor.claim():
        task = asyncio.create_task(supervisor.run(stop))
        try:
            yield supervisor
        finally:
            stop.set()
            await task


async def until(runtime, condition):
    while not ((children := runtime.supervisor().children) and condition(children[0])):  # noqa: ASYNC110
        await asyncio.sleep(0.02)
    return children[0]


async def run_until(runtime, code, condition, **options):
    async with running(runtime, code, **options):
        return await until(runtime, condition)


def importers(caplog):
    return [int(message) for message in caplog.messages if message.isdigit()]


@on_linux
async def test_a_fork_outlives_its_template_and_is_restarted_from_a_new_one(tmp_path, caplog):
    caplog.set_level("INFO")
    runtime = Runtime(tmp_path)
    async with running(runtime, SAYS_WHO_IMPORTED):
        first = await until(runtime, lambda child: child.pid and importers(caplog))
        child, template = psutil.Process(first.pid), psutil.Process(importers(caplog)[0])
        assert (child.name(), template.name()) == ("awkward", "template")
        assert (child.ppid(), os.getpgid(child.pid)) == (os.getpid(), child.pid)
        assert child.num_fds() == 3
        template.kill()
        await until(runtime, lambda _: not template.is_running())
        child.terminate()
        second = await until(runtime, lambda child: child.pid and len(importers(caplog)) == 2)
        assert (second.restarts, second.last_error) == (1, "was killed by signal 15")
        assert importers(caplog)[1] not in (template.pid, second.pid)
    assert not any(map(psutil.pid_exists, [second.pid, *importers(caplog)]))


@on_linux
async def test_a_frozen_template_is_done_without(tmp_path, caplog):
    caplog.set_level("INFO")
    runtime = Runtime(tmp_path)
    async with running(runtime, SAYS_WHO_IMPORTED) as supervisor:
        first = await until(runtime, lambda child: child.pid and importers(caplog))
        template_socket = supervisor._launcher._template._socket
        assert template_socket.gettimeout()
        template_socket.settimeout(0.2)
        psutil.Process(importers(caplog)[0]).suspend()
        psutil.Process(first.pid).kill()
        second = await until(runtime, lambda child: child.pid and len(importers(caplog)) == 2)
        assert importers(caplog)[1] == second.pid


@pytest.mark.parametrize(
    "unsafe",
    [
        "import threading; threading.Timer(600, print).start()",
        "import sqlite3; db = sqlite3.connect(__file__ + '.db'); db.execute('VACUUM')",
        "import asyncio; loop = asyncio.new_event_loop()",
        "import zmq; context = zmq.Context()",
        "raise ImportError",
    ],
)
async def test_nothing_is_forked_from_a_template_that_is_not_safe(tmp_path, caplog, unsafe):
    caplog.set_level("INFO")
    (tmp_path / "unsafe.py").write_text(unsafe)
    child = await run_until(
        Runtime(tmp_path),
        SAYS_WHO_IMPORTED,
        lambda child: child.pid and importers(caplog),
        imports=["library", "unsafe"],
    )
    assert (importers(caplog), child.restarts) == ([child.pid], 0)


async def test_a_crash_loop_is_named_with_its_cause_after_growing_waits(tmp_path, caplog):
    code = "raise SystemExit('bad key hunter2!')"
    child = await run_until(Runtime(tmp_path), code, lambda child: child.state == "crash loop")
    assert child.restarts == CRASH_LOOP_AFTER
    assert child.last_error == "exited with status 1: bad key [secret]"
    waits = [record.args[2] for record in caplog.records if "restarting it" in record.msg]
    assert waits == [0.1, 0.2, 0.4, 0.8, 1.6]


async def test_a_child_that_will_not_stop_is_killed_and_reaped(tmp_path):
    runtime = Runtime(tmp_path)
    child = await run_until(runtime, "import time; time.sleep(600)", lambda child: child.pid)
    assert not psutil.pid_exists(child.pid)
    assert runtime.supervisor() is None


async def test_a_child_is_replaced_when_its_pulse_stops_and_not_before(
    tmp_path, caplog, monkeypatch
):
    def monotonic():
        """Half a second passes with each pulse, and no other time until the child is stuck."""
        return caplog.messages.count("pulse") / 2 + time.monotonic() * ("stuck" in caplog.messages)

    caplog.set_level("INFO")
    monkeypatch.setattr("mesh.processes.child.time", SimpleNamespace(monotonic=monotonic))
    code = "import os, time\nfor _ in range(30): os.write(1, b'pulse\\6\\n'); time.sleep(0.1)\n"
    code += "print('stuck', flush=True); time.sleep(600)"
    child = await run_until(Runtime(tmp_path), code, lambda child: child.restarts, silent_s=2)
    assert child.last_error == "hung, and was killed"
    assert "stuck" in caplog.messages


def test_a_home_has_one_supervisor(tmp_path):
    first, second = (supervisor_of(Runtime(tmp_path), "") for _ in range(2))
    with first.claim(), pytest.raises(MeshError, match="already running"), second.claim():
        pass
