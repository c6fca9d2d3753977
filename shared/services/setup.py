"""How this mesh was set up. No agent is asked."""

import asyncio

from pydantic import BaseModel

from shared.config.home import Home
from shared.config.published import PublishedSettings
from shared.config.settings import Settings
from shared.llm.providers import BASELINE_LABEL, PROVIDERS
from shared.names import MODERATOR, PLANNER
from shared.notices.channels import channels
from shared.version import VERSION


class Desks(BaseModel):
    duel: bool
    collider: bool


class ProviderHint(BaseModel):
    """The setting that connects a provider."""

    id: str
    name: str
    is_local: bool
    setting: str
    example: str


class Setup(BaseModel):
    version: str
    home: str
    view_only: bool
    desks: Desks
    models: str | None
    baseline: bool
    daily_budget_usd: float
    check_every_s: float
    """How often the price of each held or watched market is read."""
    alert_addresses: int
    """How many addresses and webhooks are sent each alert."""
    settings_warnings: list[str]
    """Where the home's files say something else than is in force, such as a restart being due."""
    providers: list[ProviderHint]


async def setup_of(home: Home, settings: Settings) -> Setup:
    mesh = await asyncio.to_thread(home.runtime.supervisor)
    models = mesh.facts.get("models") if mesh else None
    started = {child.name for child in mesh.children} if mesh else set()

    def has(agent: str) -> bool:
        return agent in started or home.runtime.is_running(agent)

    return Setup(
        version=VERSION,
        home=str(home.root),
        view_only=settings.mesh_view_only,
        desks=Desks(duel=has(MODERATOR), collider=has(PLANNER)),
        models=models,
        baseline=models == BASELINE_LABEL,
        daily_budget_usd=settings.mesh_daily_budget_usd,
        check_every_s=settings.mesh_watch_every_s,
        alert_addresses=len(channels(settings)),
        settings_warnings=published.warnings if (published := PublishedSettings.of(mesh)) else [],
        providers=[
            ProviderHint(
                id=each.id,
                name=each.name,
                is_local=each.is_local,
                setting=each.url_setting if each.is_local else each.key_setting,
                example=each.default_url if each.is_local else "your-key",
            )
            for each in PROVIDERS.values()
        ],
    )
