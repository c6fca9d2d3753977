"""Deliberately awkward children, as real processes."""

import asyncio
import sys

import psutil
import pytest

from mesh.child import CRASH_LOOP_AFTER, ChildSpec
from mesh.errors import MeshError
from mesh.runtime import Runtime
from mesh.supervisor import Supervisor
from mesh.text import Redactor


def supervisor_of(runtime, code, silent_s=60):
    spec = ChildSpec("awkward", [sys.executable, "-c", code], silent_s=silent_s)
    return Supervisor(runtime, [spec], temporary=False, facts={}, redact=Redactor(["hunter2!"]))


async def run_until(runtime, code, condition, silent_s=60):
    supervisor, stop = supervisor_of(runtime, code, silent_s), asyncio.Event()
    with supervisor.claim():
        running = asyncio.create_task(supervisor.run(stop))
        while not ((children := runtime.supervisor().children) and condition(children[0])):  # noqa: ASYNC110
            await asyncio.sleep(0.02)
        stop.set()
        await running
    return children[0]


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


async def test_a_child_is_replaced_when_its_pulse_stops_and_not_before(tmp_path, caplog):
    caplog.set_level("INFO")
    code = "import os, time\nfor _ in range(30): os.write(1, b'\\n'); time.sleep(0.1)\n"
    code += "print('stuck', flush=True); time.sleep(600)"
    child = await run_until(Runtime(tmp_path), code, lambda child: child.restarts, silent_s=1.5)
    assert child.last_error == "hung, and was killed"
    assert "stuck" in caplog.messages


def test_a_home_has_one_supervisor(tmp_path):
    first, second = (supervisor_of(Runtime(tmp_path), "") for _ in range(2))
    with first.claim(), pytest.raises(MeshError, match="already running"), second.claim():
        pass
