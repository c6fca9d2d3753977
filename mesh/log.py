"""One line per event: time, agent, the duel or other topic, then what happened."""

import logging
import re
import time
from contextvars import ContextVar

from mesh.code_changes import PACKAGES
from mesh.text import Redactor, one_line, printable

topic: ContextVar[str | None] = ContextVar("topic", default=None)

ALERT = logging.INFO + 5
"""The level of a line that is no fault, but is for whoever watches the terminal."""
logging.addLevelName(ALERT, "ALERT")

_FORMATTED = re.compile(r"\d{4}-\d\d-\d\dT\d\d:\d\d:\d\dZ \S+ +\S+ *(?:([A-Z]+): )?")
"""The start of a line from `LineFormatter`, with its level if that is above INFO."""


class LineFormatter(logging.Formatter):
    def __init__(self, agent: str, redact: Redactor) -> None:
        super().__init__()
        self._agent = agent
        self._redact = redact

    def format(self, record: logging.LogRecord) -> str:
        message = self._redact(record.getMessage())
        child = getattr(record, "child", None)
        if child and _FORMATTED.match(message):
            return printable(message)
        stamp = time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(record.created))
        subject = getattr(record, "topic", None) or topic.get() or "-"
        level = f"{record.levelname}: " if record.levelno >= ALERT and not child else ""
        lines = [one_line(message)]
        if record.exc_info:
            lines += self._redact(self.formatException(record.exc_info)).splitlines()
        prefix = f"{stamp} {child or self._agent:<10} {subject[:8]:<8} {level}"
        return "\n".join(prefix + one_line(line) for line in lines)


def stderr_handler(*, shows_all: bool) -> logging.Handler:
    """Return a handler that keeps routine lines off a terminal, unless it `shows_all`."""
    handler = logging.StreamHandler()
    if handler.stream.isatty() and not shows_all:
        handler.setLevel(ALERT)
    return handler


def configure_logging(agent: str, redact: Redactor, *handlers: logging.Handler) -> None:
    for handler in handlers:
        handler.setFormatter(LineFormatter(agent, redact))
    logging.raiseExceptions = False  # On a full disk, each line would cost a traceback.
    logging.basicConfig(handlers=handlers, force=True)
    set_levels()


def set_levels() -> None:
    # Libraries stay at WARNING: below it, HTTP clients log whole URLs.
    levels = {"root": logging.WARNING} | dict.fromkeys((*PACKAGES, "__main__"), logging.INFO)
    for name, level in levels.items():
        # Setting one writes to every logger, and a fork would then need its own copy of them all.
        if (logger := logging.getLogger(name)).level != level:
            logger.setLevel(level)


def relay(child: str, line: str) -> None:
    """Copy a child's line into this process's log at its own level. Stray output is an alert."""
    level = ALERT
    if formatted := _FORMATTED.match(line):
        level = max(logging.getLevelNamesMapping().get(formatted[1], 0), logging.INFO)
    logging.getLogger(__name__).log(level, "%s", line, extra={"child": child})
