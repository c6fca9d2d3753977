"""What every command shares: its consoles, its common options and how it ends."""

import io
import json
import logging
import os
import re
import sqlite3
import sys
import textwrap
import time
import traceback
from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Protocol

import typer
from pydantic_core import to_jsonable_python
from rich.console import Console
from rich.padding import Padding
from rich.text import Text

from mesh.errors import Interrupted, MeshError
from mesh.log import configure_logging
from mesh.text import Redactor, one_line, printable
from scripts.views.columns import Columns
from shared.config.file_permissions import PRIVATE_UMASK, make_private
from shared.config.home import Home
from shared.version import VERSION

if TYPE_CHECKING:
    from shared.config.settings import Settings

# Markup is off, so that no bracket in a market or a model's words is ever obeyed.
out = Console(markup=False, highlight=False, emoji=False)
err = Console(markup=False, highlight=False, emoji=False, stderr=True)
silent = Console(quiet=True)

HomeOption = Annotated[
    Path | None,
    typer.Option("--home", help="The folder for keys, data and settings.", envvar="MESH_HOME"),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON, alone, to stdout.")]


def _print_version(is_asked: bool) -> None:
    if is_asked:
        print(f"oddsmesh {VERSION}")
        raise typer.Exit


VersionOption = Annotated[
    bool,
    typer.Option("--version", help="Print the version.", callback=_print_version, is_eager=True),
]

_redact = Redactor()


def new_app(**options: Any) -> typer.Typer:
    # Typer's own tracebacks can show local variables, and so keys.
    # Its plain help fits 80 columns, and shows no type beside a flag.
    return typer.Typer(
        add_completion=False, pretty_exceptions_enable=False, rich_markup_mode=None, **options
    )


def open_home(chosen: Path | None, *, may_start_mesh: bool = False) -> tuple[Home, "Settings"]:
    """Find the home, load its settings and set up logging.

    With `may_start_mesh`, it first forks a standby, so that a new mesh reuses this command's
    imports.
    """
    # Imported here, so that `--help` need not wait for them.
    from mesh.processes import standby
    from shared.config.in_force import for_command
    from shared.config.loader import load_settings
    from shared.config.published import PublishedSettings
    from shared.services.upkeep.damage import require_not_lost

    global _redact
    home = Home.find(chosen)
    if may_start_mesh and home.runtime.supervisor() is None:
        standby.keep()
    settings = load_settings(home)
    _redact = settings.redactor()
    warnings = logging.StreamHandler()
    warnings.setLevel(logging.WARNING)
    configure_logging("command", _redact, warnings)
    make_private(home, settings.database(home))
    require_not_lost(home, settings.database(home))
    if home.stop_orders():
        _carry_out_stops(home, settings.database(home))
    if (
        (mesh := home.runtime.supervisor())
        and not mesh.temporary
        and (published := PublishedSettings.caught_up(home))
    ):
        settings = for_command(settings, published)
    return home, settings


def _carry_out_stops(home: Home, database: Path) -> None:
    """Store any pending stop orders, so that the command's output reflects them."""
    from mesh import loop
    from shared.services.stop_orders import carry_out_orders

    with suppress(MeshError, OSError, sqlite3.Error):
        loop.run(carry_out_orders(home, database))


def say(text: str, style: str = "", console: Console = out) -> None:
    """Print one line, unwrapped so that it can be searched for and copied.

    On a terminal, an error or a hint is wrapped, so that the edge cuts no word or command.
    """
    text = printable(_redact(text))
    if console.is_terminal and (console.stderr or "`" in text or " --" in text):
        text = "\n".join(_wrap_around_commands(line, console.width) for line in text.split("\n"))
    console.print(Text(text, style), soft_wrap=True)


def _wrap_around_commands(line: str, width: int) -> str:
    joined = re.sub("`[^`]*`", lambda command: command[0].replace(" ", "\0"), line)
    wrapped = textwrap.fill(joined, width, break_long_words=False, break_on_hyphens=False)
    return wrapped.replace("\0", " ")


def say_indented(text: str, style: str = "", indent: int = 2) -> None:
    """Print a paragraph, wrapped to the terminal."""
    words = Text(printable(_redact(text)), style)
    out.print(Padding(words, (0, 0, 0, indent), expand=False))


def print_json(content: object) -> None:
    print(json.dumps(to_jsonable_python(content), indent=2))


def table(headings: Iterable[str], rows: Iterable[Iterable[object]]) -> Columns:
    cells = [["-" if cell is None else one_line(str(cell)) for cell in row] for row in rows]
    return Columns(list(headings), cells)


class Advance(Protocol):
    def __call__(self, done: int, total: int | None = ...) -> None: ...


@contextmanager
def progress(doing: str, total: int | None = None) -> Iterator[Advance]:
    """Show progress: a bar on a terminal, or else a line every ten seconds."""
    from rich.progress import Progress

    said_at = time.monotonic()
    with Progress(console=err, transient=True, disable=not err.is_terminal) as bar:
        task = bar.add_task(doing, total=total)

        def advance(done: int, total: int | None = total) -> None:
            nonlocal said_at
            bar.update(task, completed=done, total=total)
            if total and not err.is_terminal and time.monotonic() - said_at >= 10:
                said_at = time.monotonic()
                say(f"{doing}: {done} of {total}", console=err)

        yield advance


def run_command(app: typer.Typer) -> None:
    """Exit with 0 for success, 1 for failure, 2 for bad usage and 130 when interrupted."""
    os.umask(PRIVATE_UMASK)  # The mesh's processes inherit it.
    # Or numpy starts a thread for each core as it is imported, for matrices larger than any here.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="replace")
    try:
        app()
    except Interrupted:
        sys.exit(130)
    except MeshError as error:
        _fail(str(error), error.hint)
    except OSError as error:
        _fail(f"{error.filename or 'A system call'} cannot be used: {error.strerror or error}.")
    except Exception as error:
        if os.environ.get("DEBUG"):
            _fail(traceback.format_exc())
        _fail(f"Oddsmesh hit a bug ({error!r}); set DEBUG=1 for the traceback.")
    finally:
        # wasmtime's finalisers can run after its own module has gone, and would say so.
        sys.unraisablehook = lambda _: None


def _fail(reason: str, hint: str | None = None) -> None:
    with suppress(OSError):
        say(reason, "red", err)
        if hint:
            say(hint, console=err)
    sys.exit(1)
