"""Checks that save a duel from being paid for and then failing, or from ignoring this shell."""

from collections.abc import AsyncIterator, Collection
from contextlib import (
    AbstractAsyncContextManager,
    AbstractContextManager,
    AsyncExitStack,
    asynccontextmanager,
    nullcontext,
)
from decimal import Decimal

from mesh.errors import MeshError
from mesh.frames import Report
from mesh.identity import ROUTER
from mesh.node import Node
from mesh.runtime_folder import SupervisorState
from scripts.runtime.processes import specialists
from scripts.runtime.session import mesh_session
from shared.config.home import Home
from shared.config.in_force import BUDGETS
from shared.config.settings import DuelDepth, Settings
from shared.duel.depths import asks_specialists
from shared.duel.lineup import BASELINE_LINEUP, ROLES, Lineup, agent_for, models_in, require_usable
from shared.duel.prompts import prompts_of
from shared.llm.probe import rule_out_certain_failure
from shared.llm.providers import BASELINE_LABEL, Endpoint
from shared.names import JUDGE, MODERATOR, OPERATOR, SCHEDULER
from shared.services.commands import DUEL_AGENTS
from shared.services.duels.control import require_keys_in
from shared.services.jobs.control import JobPlan

STOPS_JOBS = (ROUTER, SCHEDULER, MODERATOR)
_RESTART = "run `mesh stop`, then start it again from here."


@asynccontextmanager
async def duel_session(
    home: Home,
    settings: Settings,
    lineup: Lineup | None,
    *,
    same_prompts: bool = False,
    identity: str = OPERATOR,
    depth: DuelDepth | None = None,
    is_example: bool = False,
    needs: Collection[str] = DUEL_AGENTS,
    meanwhile: AbstractContextManager[object] | None = None,
) -> AsyncIterator[Node]:
    """Yield a client's node, on a mesh that is able to run duels with these models.

    `meanwhile`, such as a spinner, lasts while the mesh starts.
    """
    running = home.runtime.supervisor()
    if running is None:
        require_usable(lineup, settings)
    _require_no_larger_budget(lineup, settings, running)
    await _try_the_judges(lineup, settings)
    has_research = asks_specialists(depth or settings.depth) and not is_example
    wants = specialists(home, with_built_in=has_research)
    async with AsyncExitStack() as stack:
        with meanwhile or nullcontext():
            node = await stack.enter_async_context(
                mesh_session(home, settings, needs, identity, wants)
            )
        report = await node.report(timeout_s=30)
        _require_same_providers(lineup, settings, report)
        if same_prompts:
            _require_same_prompts(report)
        yield node


def job_session(
    home: Home,
    settings: Settings,
    plan: JobPlan,
    *,
    identity: str = OPERATOR,
    meanwhile: AbstractContextManager[object] | None = None,
) -> AbstractAsyncContextManager[Node]:
    """Return a session on a mesh that is able to run this job."""
    return duel_session(
        home,
        settings,
        plan.models,
        # A backtest's ids hold the prompts' hashes.
        same_prompts=plan.spec.kind == "backtest",
        identity=identity,
        depth=plan.depth,
        needs=(*DUEL_AGENTS, SCHEDULER),
        meanwhile=meanwhile,
    )


async def _try_the_judges(lineup: Lineup | None, settings: Settings) -> None:
    """Try each provider that only a judge uses, which would otherwise fail after the debate."""
    models = models_in(lineup)
    debating = {model.provider for role, model in models.items() if agent_for(role) != JUDGE}
    for model in dict.fromkeys(models.values()):
        if model.provider not in debating:
            await rule_out_certain_failure(model, settings)


def _require_same_providers(lineup: Lineup | None, settings: Settings, report: Report) -> None:
    """Raise unless the running agents have the keys and addresses that this lineup needs."""
    require_keys_in(report, lineup)
    for role, model in models_in(lineup).items():
        agent, provider = report.connected.get(agent_for(role)), model.provider
        endpoint = Endpoint.of(provider, settings)
        is_chosen = provider.url_setting.lower() in settings.model_fields_set
        if agent and is_chosen and endpoint.fingerprint not in agent.abilities:
            raise MeshError(f"The running mesh has another {provider.url_setting}; {_RESTART}")


def _require_same_prompts(report: Report) -> None:
    """Raise if a prompt was edited after its agent read it, as the edit would not be used."""
    for role in ROLES:
        agent = report.connected.get(role)
        if agent and any(each.sha256 not in agent.abilities for each in prompts_of(role)):
            raise MeshError(f"The {role}'s prompt has changed since the mesh started; {_RESTART}")


def _require_no_larger_budget(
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
