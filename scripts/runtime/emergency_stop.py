"""Stopping a job, a duel or the planner, even with a mistyped setting or a full disk."""

import sqlite3
from collections.abc import Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar

from mesh import loop
from mesh.errors import MeshError
from scripts.runtime.stop_signals import end_mesh
from scripts.views.terminal import err, open_home, say
from shared.config.home import Home
from shared.config.in_force import with_mesh_values
from shared.config.published import PublishedSettings
from shared.config.settings import Settings
from shared.services.stop_orders import OWNERS, UNKNOWN_ID, Kind, carry_out_orders, leave_order
from shared.services.upkeep.damage import require_writable

T = TypeVar("T")

_FAULTS = (MeshError, OSError, sqlite3.Error)


def stop_or_leave_order(
    chosen: Path | None,
    kind: Kind,
    typed_id: str,
    ask: Callable[[Home, Settings], Coroutine[Any, Any, T]],
) -> T | None:
    """Return the result of `ask`. If that fails, leave a stop order on disk and return None."""
    home, settings = Home.find(chosen), None
    try:
        settings = _any_settings(chosen)
        require_writable(home, settings.database(home))
        return loop.run(ask(home, settings))
    except _FAULTS as error:
        if isinstance(error, MeshError) and error.code in UNKNOWN_ID:
            raise
        say(str(error), "yellow", err)
    try:
        order = leave_order(home, kind, typed_id)
    except OSError as error:
        _end_mesh_with(home, OWNERS[kind])
        raise MeshError(
            f"The stop cannot be noted in {home.data}: {error.strerror}. No mesh is acting on "
            "it now, but give this command again before you start one."
        ) from None
    _try_orders(home, settings)
    if order.exists():
        _end_mesh_with(home, OWNERS[kind])
        _try_orders(home, settings)
    if order.exists():
        say("The stop is noted, and is stored before any mesh starts.", "yellow", err)
    return None


def _any_settings(chosen: Path | None) -> Settings:
    """Return the home's settings or, if they are invalid, those of the running mesh."""
    state = Home.find(chosen).runtime.supervisor()
    if state is None:
        return open_home(chosen)[1]
    try:
        settings = open_home(chosen)[1]
    except MeshError as error:
        say(str(error), "yellow", err)
        settings = Settings.model_construct()
        if mesh := PublishedSettings.of(state):
            settings = with_mesh_values(settings, mesh, Settings.model_fields)
    return settings.model_copy(update={"delphi_duel_db": Path(state.facts["database"])})


def _try_orders(home: Home, settings: Settings | None) -> None:
    state = home.runtime.supervisor()
    if store := Path(state.facts["database"]) if state else settings and settings.database(home):
        with suppress(*_FAULTS):
            loop.run(carry_out_orders(home, store))


def _end_mesh_with(home: Home, agent: str) -> None:
    """Stop the mesh that runs this agent, which would otherwise spend again after the fault."""
    state = home.runtime.supervisor()
    if state and (
        agent in {each.name for each in state.children} or home.runtime.is_running(agent)
    ):
        end_mesh(home.runtime, state)
        say(f"The {agent} could not be told, so the whole mesh was stopped.", "yellow", err)
    if home.runtime.is_running(agent):
        raise MeshError(
            f"The {agent} was started by hand and is still running; end it with Ctrl-C."
        )
