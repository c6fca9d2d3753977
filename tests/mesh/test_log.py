import asyncio
import logging
import os
import pty
import sys

import pytest

from mesh import loop
from mesh.log import ALERT, LineFormatter, relay, stderr_handler
from mesh.text import Redactor


def formatted(message, **fields):
    record = logging.makeLogRecord({"msg": message, "levelno": 20, "created": 0} | fields)
    return LineFormatter("bull", Redactor(["sk-very-secret"])).format(record)


def test_outside_text_cannot_forge_a_line_or_steer_the_terminal():
    line = formatted("a\n2026-01-01T00:00:00Z judge b \x1b[2J", topic="0123456789")
    assert line == "1970-01-01T00:00:00Z bull       01234567 a 2026-01-01T00:00:00Z judge b �[2J"


def test_a_childs_line_is_passed_on_as_it_is_but_for_what_would_steer_the_terminal():
    line = formatted("2026-01-01T00:00:00Z judge      -        b \x1b[2J", child="judge")
    assert line == "2026-01-01T00:00:00Z judge      -        b \N{REPLACEMENT CHARACTER}[2J"


@pytest.mark.parametrize(
    ("ends", "shows_all", "has_routine"),
    [(pty.openpty, False, False), (pty.openpty, True, True), (os.pipe, False, True)],
)
def test_only_a_terminal_is_spared_routine_lines(ends, shows_all, has_routine, monkeypatch, caplog):
    routine = [formatted(each) for each in ("ready", "it said ERROR: no", "DEBUG: no", "CPI: 3%")]
    levels = [ALERT, logging.WARNING, logging.ERROR]
    notable = [formatted("see", levelno=e, levelname=logging.getLevelName(e)) for e in levels]
    caplog.set_level(logging.INFO, "mesh.log")
    reading, writing = ends()
    screen, stderr = os.fdopen(reading), os.fdopen(writing, "w")
    with screen, stderr, monkeypatch.context() as patch:
        patch.setattr(sys, "stderr", stderr)
        handler = stderr_handler(shows_all=shows_all)
        handler.setFormatter(LineFormatter("supervisor", str))
        patch.setattr(logging.getLogger("mesh.log"), "handlers", [handler])
        for line in [*routine, *notable, "Segmentation fault"]:
            relay("bull", line)
        stderr.write("end\n")
        stderr.flush()
        *shown, stray = iter(lambda: screen.readline().rstrip(), "end")
    assert shown == routine * has_routine + notable
    assert stray.endswith("Z bull       -        Segmentation fault")
    own = [each.levelno for each in caplog.records if each.name == "mesh.log"]
    assert own == [logging.INFO] * len(routine) + levels + [ALERT]


def test_tracebacks_are_tagged_and_hold_no_secret():
    try:
        raise ValueError("key sk-very-" + "secret")
    except ValueError:
        lines = formatted("oops", exc_info=sys.exc_info()).splitlines()
    assert lines[-1].endswith("ValueError: key [secret]")
    assert all(" bull " in line for line in lines)


def test_the_loop_can_drive_zeromq_whatever_the_platforms_default(monkeypatch):
    async def running_loop():
        return asyncio.get_running_loop()

    monkeypatch.setattr(asyncio.events, "new_event_loop", None)
    assert isinstance(loop.run(running_loop()), asyncio.SelectorEventLoop)
