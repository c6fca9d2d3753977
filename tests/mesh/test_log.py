import asyncio
import logging
import sys

from mesh import loop
from mesh.log import LineFormatter, is_trouble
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


def test_the_terminal_is_shown_only_warnings_and_stray_output():
    def is_shown(line):
        return is_trouble(logging.makeLogRecord({"msg": line, "levelno": 20, "child": "bull"}))

    assert not is_shown(formatted("ready"))
    assert not is_shown(formatted("it said ERROR: no", topic="0123456789"))
    assert is_shown(formatted("no quote", levelno=30, levelname="WARNING"))
    assert is_shown("Segmentation fault")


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
