"""`mesh doctor`."""

import os
import sqlite3
import stat
import sys
from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import dataclass
from typing import Annotated, Literal

import typer
import zmq

from mesh import loop
from mesh.errors import MeshError
from mesh.identity import key_path
from mesh.roster import enrol
from scripts.runtime.session import database_in_use
from scripts.views.terminal import HomeOption, JsonOption, new_app, open_home, print_json, say
from shared.clock import now
from shared.config.home import Home
from shared.config.settings import Settings
from shared.duel.lineup import choose_lineup, describe_lineup, models_in, require_usable
from shared.json_service import NEEDS_KEY
from shared.llm.prices import is_priced
from shared.llm.probe import has_model_list
from shared.llm.providers import BASELINE_LABEL, HOW_TO_CONNECT, Endpoint
from shared.markets.venues import Venues
from shared.money import dollars
from shared.names import IDENTITIES
from shared.store import model_calls
from shared.store.database import Database
from shared.store.schema import FORMAT_VERSION, migrate
from web.listener import listen

app = new_app()

Level = Literal["ok", "note", "fail"]
Findings = Iterator[tuple[Level, str]]
Check = Callable[[Home, Settings], Findings]


@dataclass(frozen=True)
class Finding:
    check: str
    level: Level
    detail: str


@app.command(epilog="Example: mesh doctor --online")
def doctor(
    online: Annotated[
        bool, typer.Option("--online", help="Also try the venues and model keys, at no cost.")
    ] = False,
    as_json: JsonOption = False,
    home_folder: HomeOption = None,
) -> None:
    """Check the set-up, and say what to change."""
    checks: list[Check] = [_transport, _keys, _database, _gateway, _models, _budget]
    try:
        home, settings = open_home(home_folder)
    except MeshError as error:
        findings = [Finding("settings", "fail", str(error))]
    else:
        findings = [Finding("settings", "ok", f"The home is {home.root}.")]
        for check in checks + ([_providers, _venues] if online else []):
            findings += _run(check, home, settings)
    is_healthy = all(finding.level != "fail" for finding in findings)
    if as_json:
        print_json({"ok": is_healthy, "checks": findings})
    else:
        for finding in findings:
            colour = {"ok": "", "note": "yellow", "fail": "red"}[finding.level]
            say(f"{finding.level:<5} {finding.check:<10} {finding.detail}", colour)
    raise typer.Exit(0 if is_healthy else 1)


def _run(check: Check, home: Home, settings: Settings) -> Iterator[Finding]:
    name, redact = check.__name__.lstrip("_"), settings.redactor()
    try:
        for level, detail in check(home, settings):
            yield Finding(name, level, redact(detail))
    except (MeshError, OSError, sqlite3.Error) as error:
        yield Finding(name, "fail", redact(str(error)))


def _transport(_home: Home, _settings: Settings) -> Findings:
    if not zmq.has("curve"):
        raise MeshError("This ZeroMQ has no CURVE encryption; reinstall pyzmq from its wheel.")
    yield "ok", f"ZeroMQ {zmq.zmq_version()} with CURVE, on Python {sys.version.split()[0]}."


def _keys(home: Home, _: Settings) -> Findings:
    enrol(home.keys, IDENTITIES)
    for path in [*(key_path(home.keys, name) for name in IDENTITIES), home.env_file]:
        if os.name == "posix" and path.exists() and stat.S_IMODE(path.stat().st_mode) & 0o077:
            level: Level = "note" if path == home.env_file else "fail"
            yield level, f"Other users can read {path}; run `chmod 600` on it."
    yield "ok", f"{len(IDENTITIES)} identities match the roster."


def _database(home: Home, settings: Settings) -> Findings:
    path = database_in_use(home, settings)
    migrate(path)
    with closing(sqlite3.connect(path)) as db:
        (result,) = db.execute("PRAGMA quick_check(1)").fetchone()
    if result != "ok":
        raise MeshError(f"{path} is damaged ({result}); restore it from a backup.")
    yield "ok", f"{path} is sound, at format {FORMAT_VERSION}."


def _gateway(home: Home, settings: Settings) -> Findings:
    state = home.runtime.supervisor()
    if state and "gateway" in state.facts:
        yield "ok", f"The running mesh has it at {state.facts['gateway']}."
        return
    try:
        listen(settings).close()
    except MeshError as error:
        yield "note", str(error)
    else:
        yield "ok", f"Port {settings.mesh_port} is free."


def _models(_: Home, settings: Settings) -> Findings:
    lineup = choose_lineup(settings)
    if lineup is None or not models_in(lineup):
        yield "note", f"Duels use the {BASELINE_LABEL}. {HOW_TO_CONNECT}"
        return
    require_usable(lineup, settings)
    yield "ok", f"Duels use {describe_lineup(lineup)}."
    for model in sorted({name for _, name in lineup}):
        if not is_priced(model, settings.mesh_prices):
            yield "note", f"{model} is unpriced, so the token budget bounds it."


def _budget(home: Home, settings: Settings) -> Findings:
    async def spent_today() -> model_calls.Spend:
        path = database_in_use(home, settings)
        async with Database.open(path) as database, database.reading() as tx:
            return await model_calls.spent_on(tx, now())

    spent = loop.run(spent_today())
    usd, tokens = settings.mesh_daily_budget_usd, settings.mesh_daily_budget_tokens
    yield (
        "ok" if spent.priced_usd < usd and spent.unpriced_tokens < tokens else "note",
        f"Used today: {dollars(spent.priced_usd)} of {dollars(usd)}, "
        f"and {spent.unpriced_tokens:,} of {tokens:,} unpriced tokens.",
    )


def _providers(_: Home, settings: Settings) -> Findings:
    for provider in {model.provider for model in models_in(choose_lineup(settings)).values()}:
        if not loop.run(has_model_list(Endpoint.of(provider, settings))):
            yield "fail", f"{provider.name} has no model list; check {provider.url_setting}."
        else:
            yield "ok", f"{provider.name} answers."


def _venues(_: Home, settings: Settings) -> Findings:
    async def look() -> list[tuple[Level, str]]:
        async with Venues.open(settings) as venues:
            listings = await venues.open_markets(1)
            is_keyless = not venues.delphi.has_key
        return [
            ("note" if found.code == NEEDS_KEY and is_keyless else "fail", str(found))
            if isinstance(found, MeshError)
            else ("ok", f"{name.capitalize()} answers.")
            for name, found in listings.items()
        ]

    yield from loop.run(look())
