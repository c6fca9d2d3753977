"""A sample search of each keyless source, for `mesh doctor --online`."""

from collections.abc import Awaitable, Callable
from functools import partial

from agents.researcher.keyless_sources import Sources
from agents.researcher.source_client import explained
from shared.clock import now
from shared.config.settings import Settings
from shared.http import http_client, user_agent
from shared.services.drift.samples import Sampler

_ALWAYS_IN_THE_NEWS = "election"


def news_samplers(settings: Settings) -> dict[str, Sampler]:
    """Return a sampler for each source that research may use, and none if research is off."""
    if settings.depth == "quick":
        return {}
    searches: dict[str, tuple[Callable[[Sources, str], Awaitable[object]], float]] = {
        "GDELT": (Sources.gdelt, settings.mesh_gdelt_timeout_s),
        "Wikipedia": (Sources.wikipedia, settings.mesh_source_timeout_s),
    }
    if settings.news_rss_url:
        searches["The news feed"] = (Sources.news, settings.mesh_source_timeout_s)
    return {name: partial(_sample, settings, *each) for name, each in searches.items()}


async def _sample(
    settings: Settings, search: Callable[[Sources, str], Awaitable[object]], within_s: float
) -> list[bool]:
    headers = {"User-Agent": user_agent(settings.mesh_contact)}
    async with http_client(headers=headers, timeout=None) as client, explained(within_s):
        sources = Sources(settings, client, now())
        await search(sources, _ALWAYS_IN_THE_NEWS)
    return sources.were_readable
