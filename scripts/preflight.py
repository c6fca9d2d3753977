"""Checks that save a duel from being paid for and then failing, or from ignoring this shell."""

import asyncio
from contextlib import suppress
from decimal import Decimal

from mesh.errors import MeshError
from mesh.frames import Report
from mesh.runtime import SupervisorState
from shared.config.settings import Settings
from shared.duel.lineup import BASELINE_LINEUP, models_in
from shared.json_service import NEEDS_KEY
from shared.llm.probe import has_model_list
from shared.llm.providers import BASELINE_LABEL, Endpoint
from shared.protocol.duel import Lineup

BUDGETS = ("mesh_daily_budget_usd", "mesh_daily_budget_tokens")
_RESTART = "run `mesh stop`, then start it again from here."


async def try_judges_key(lineup: Lineup | None, settings: Settings) -> None:
    """A key that only the judge uses would otherwise be tried after the whole debate."""
    models = models_in(lineup)
    if not models or models["judge"].provider in (models["bull"].provider, models["bear"].provider):
        return
    endpoint = Endpoint.of(models["judge"].provider, settings)
    try:
        with suppress(TimeoutError):
            if endpoint.key:
                await asyncio.wait_for(has_model_list(endpoint), 5)
    except MeshError as error:
        if error.code == NEEDS_KEY:
            raise


def require_same_providers(lineup: Lineup | None, settings: Settings, report: Report) -> None:
    """Keys and addresses never cross the mesh, so an agent has only those it started with."""
    for role, model in models_in(lineup).items():
        agent, provider = report.connected.get(role), model.provider
        endpoint = Endpoint.of(provider, settings)
        if agent and provider.id not in agent.abilities:
            raise MeshError(
                f"The running mesh was started without {provider.key_setting}, "
                f"so it cannot use {model}; {_RESTART}"
            )
        is_chosen = provider.url_setting.lower() in settings.model_fields_set
        if agent and is_chosen and endpoint.fingerprint not in agent.abilities:
            raise MeshError(f"The running mesh has another {provider.url_setting}; {_RESTART}")


def require_no_larger_budget(
    lineup: Lineup | None, settings: Settings, mesh: SupervisorState | None
) -> None:
    if mesh is None or lineup == BASELINE_LINEUP:
        return
    if lineup is None and mesh.facts["models"] == BASELINE_LABEL:
        return
    for name in settings.model_fields_set.intersection(BUDGETS):
        if getattr(settings, name) < Decimal(mesh.facts[name]):
            raise MeshError(
                f"The running mesh has a larger {name.upper()}, {mesh.facts[name]}; {_RESTART}"
            )
