"""Checking a home's set-up. Each finding that is not "ok" says what to change."""

import secrets
import socket
import sqlite3
import sys
from collections.abc import Awaitable, Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, TypeVar

import zmq

from mesh import loop
from mesh.errors import MeshError
from shared.clock import now
from shared.config.file_permissions import open_to_others
from shared.config.home import Home
from shared.config.loader import read_env_file
from shared.config.published import PublishedSettings
from shared.config.settings import Settings
from shared.duel.lineup import Lineup, choose_lineup, describe_lineup, models_in, require_usable
from shared.http import UNUSABLE_PROXY, is_proxy_usable
from shared.llm.prices import price_note
from shared.llm.probe import try_model
from shared.llm.providers import BASELINE_LABEL, HOW_TO_CONNECT
from shared.money import dollars
from shared.notices.channels import addresses, by_apprise
from shared.services.health import HOW_TO_RESTART, code_warning, version_of
from shared.services.upkeep import stored_chain
from shared.services.upkeep.damage import require_sound_spares
from shared.services.upkeep.keys import Keys
from shared.store import alerts, model_calls, stamps
from shared.store.database import Database, Transaction
from shared.store.schema import FORMAT_VERSION, migrate

_TO_TEST = "`mesh digest --send` tests it"

Level = Literal["ok", "note", "fail"]
Found = TypeVar("Found")
Findings = Iterator[tuple[Level, str]]


@dataclass(frozen=True)
class Finding:
    check: str
    level: Level
    detail: str


@dataclass(frozen=True)
class CheckedHome:
    home: Home
    settings: Settings
    database: Path
    listen: Callable[[Settings], socket.socket]
    """Opens the gateway's port."""

    def read(self, query: Callable[[Transaction], Awaitable[Found]]) -> Found:
        async def run() -> Found:
            async with Database.open(self.database) as database, database.reading() as tx:
                return await query(tx)

        return loop.run(run())


def examine(target: CheckedHome, *, online: bool) -> list[Finding]:
    """Run the checks. `online` also tries the model keys and stamping authorities, at no cost."""
    checks = [_settings, _transport, _keys, _privacy, _database, _mailbox, _arena, _mesh, _gateway]
    checks += [_models, _budget, _contact, _notices, _stamps]
    checks += [_providers, _authorities] if online else []
    return [finding for check in checks for finding in _run(check, target)]


def _run(check: Callable[[CheckedHome], Findings], target: CheckedHome) -> Iterator[Finding]:
    name, redact = check.__name__.lstrip("_"), target.settings.redactor()
    try:
        for level, detail in check(target):
            yield Finding(name, level, redact(detail))
    except MeshError as error:
        yield Finding(name, "fail", redact(error.with_hint))
    except (OSError, sqlite3.Error) as error:
        yield Finding(name, "fail", redact(str(error)))


def _settings(target: CheckedHome) -> Findings:
    home = target.home
    yield "ok", f"The home is {home.root}."
    if foreign := sorted(read_env_file(home.env_file).keys() - Settings.model_fields.keys()):
        yield "note", f"Passed over in {home.env_file}: {', '.join(foreign).upper()}."
    if (other := home.root / ".env").exists() and not home.env_file.exists():
        yield "note", f"{other} is not read; settings go in {home.env_file.name}."


def _transport(_: CheckedHome) -> Findings:
    if not zmq.has("curve"):
        raise MeshError("This ZeroMQ has no CURVE encryption; reinstall pyzmq from its wheel.")
    yield "ok", f"ZeroMQ {zmq.zmq_version()} with CURVE, on Python {sys.version.split()[0]}."
    if not is_proxy_usable():
        yield "fail", UNUSABLE_PROXY


def _keys(target: CheckedHome) -> Findings:
    Keys(target.home, target.database).enrol(is_thorough=True)
    yield "ok", "The keys match the roster and the record."


def _privacy(target: CheckedHome) -> Findings:
    paths = list(open_to_others(target.home, target.database))
    for path in paths:
        yield "fail", f"Other users can reach {path}; run `chmod go=` on it."
    if not paths:
        yield "ok", "The home's files are closed to other users."


def _database(target: CheckedHome) -> Findings:
    stored_chain.require_whole(target.database)
    migrate(target.database)
    yield "ok", f"{target.database} is sound, at format {FORMAT_VERSION}."


def _mailbox(target: CheckedHome) -> Findings:
    return _spare(target.home.mailbox)


def _arena(target: CheckedHome) -> Findings:
    return _spare(target.home.arena)


def _spare(path: Path) -> Findings:
    if path.exists():
        require_sound_spares([path])
        yield "ok", f"{path} is sound."


def _mesh(target: CheckedHome) -> Findings:
    state = target.home.runtime.supervisor()
    if state is None:
        return
    if warning := code_warning(state):
        yield "fail", f"{warning} {HOW_TO_RESTART}"
    idle = [child.name for child in state.children if child.state == "idle"]
    down = [child for child in state.children if child.state not in ("running", "idle")]
    for child in down:
        level: Level = "note" if child.state == "restarting" else "fail"
        yield level, f"The {child.name} is down ({child.state}); see `mesh status`."
    if not (warning or down):
        resting = f" Idle until mail comes: {', '.join(idle)}." if idle else ""
        yield "ok", f"Oddsmesh {version_of(state)} is running.{resting}"


def _gateway(target: CheckedHome) -> Findings:
    settings, state = target.settings, target.home.runtime.supervisor()
    if state and "gateway" in state.facts:
        yield "ok", f"The running mesh has it at {state.facts['gateway']}."
        return
    try:
        target.listen(settings).close()
    except MeshError as error:
        yield "note", str(error)
    else:
        yield "ok", f"Port {settings.mesh_port} is free."


def _models(target: CheckedHome) -> Findings:
    settings = target.settings
    lineup = choose_lineup(settings)
    # The mesh may hold a key from its own shell, which this one lacks.
    if mesh := target.home.runtime.supervisor():
        lineup = Lineup.model_validate_json(mesh.facts["lineup"])
    if lineup is None or not models_in(lineup):
        yield "note", f"Duels use the {BASELINE_LABEL}. {HOW_TO_CONNECT}"
        return
    dropped = published.tightened if (published := PublishedSettings.of(mesh)) else []
    if not mesh or any(name.endswith(("_key", "_token")) for name in dropped):
        require_usable(lineup, settings)
    yield "ok", f"Duels use {describe_lineup(lineup)}."
    for model in dict.fromkeys(models_in(lineup).values()):
        if note := price_note(model, settings):
            yield "note", note


def _budget(target: CheckedHome) -> Findings:
    settings = target.settings
    spent = target.read(lambda tx: model_calls.spent_on(tx, now(), in_flight=False))
    usd, tokens = settings.mesh_daily_budget_usd, settings.mesh_daily_budget_tokens
    yield (
        "ok" if spent.priced_usd < usd and spent.unpriced_tokens < tokens else "note",
        f"Used today: {dollars(spent.priced_usd)} of {dollars(usd)}{spent.assumptions}, "
        f"and {spent.unpriced_tokens:,} of {tokens:,} tokens on models with no price.",
    )


def _contact(target: CheckedHome) -> Findings:
    settings = target.settings
    if settings.depth != "quick" and not settings.mesh_contact:
        yield "note", "Wikipedia may refuse a nameless bot; put your email or site in MESH_CONTACT."


def _notices(target: CheckedHome) -> Findings:
    """Check the notification addresses, without sending anything."""
    settings = target.settings
    for name, address in addresses(settings).items():
        trouble = loop.run(by_apprise(name, address, None))
        yield ("fail", trouble) if trouble else ("ok", f"{name} is well formed; {_TO_TEST}.")
    if settings.mesh_webhook_url:
        yield "ok", f"A webhook is set; {_TO_TEST}."

    if trouble := target.read(alerts.last_trouble):
        yield "note", trouble


def _stamps(target: CheckedHome) -> Findings:
    # Imported here, as below, because certificates' libraries would slow every command's start.
    from shared.record.timestamps import trusted_roots

    settings = target.settings
    if settings.mesh_timestamp_roots:
        trusted_roots([settings.mesh_timestamp_roots])

    found = target.read(lambda tx: stamps.stamping(tx, is_on=bool(settings.mesh_timestamp_urls)))
    yield "ok" if found.stamped == found.forecasts else "note", found.sentence
    if found.warning:
        remedy = f" {found.remedy} The file's path is {target.home.env_file}."
        yield "note", found.warning + remedy * bool(found.remedy)


def _authorities(target: CheckedHome) -> Findings:
    """Ask each authority for a stamp. A failure is only a note while another one works."""
    from shared.record.authorities import Authorities, host_of

    authorities, urls = Authorities(target.settings), target.settings.mesh_timestamp_urls
    troubles = []
    for url in urls:
        try:
            stamp = loop.run(authorities.ask(url, secrets.token_bytes()))
        except MeshError as error:
            troubles.append(str(error))
            continue
        if stamp.is_trusted:
            yield "ok", f"{host_of(url)} gives a stamp that verifies."
        else:
            yield "note", f"{host_of(url)} has an unknown root; name it in MESH_TIMESTAMP_ROOTS."
    for trouble in troubles:
        yield "fail" if len(troubles) == len(urls) else "note", trouble


def _providers(target: CheckedHome) -> Findings:
    settings = target.settings
    for model in dict.fromkeys(models_in(choose_lineup(settings)).values()):
        try:
            doubt = loop.run(try_model(model, settings))
        except MeshError as error:
            yield "fail", str(error)
        else:
            yield ("note", doubt) if doubt else ("ok", f"{model} is there, and takes the key.")
