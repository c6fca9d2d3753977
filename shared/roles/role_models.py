"""The model interface, made ready for one role."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

from shared.config.settings import Settings
from shared.duel.lineup import choose_lineup, models_in
from shared.llm.models import Models
from shared.llm.providers import Endpoint


@asynccontextmanager
async def open_models(settings: Settings, role: str) -> AsyncIterator[Models]:
    """Load the role's usual SDK now, so that the first duel does not wait for it."""
    usual = models_in(choose_lineup(settings)).get(role)
    async with Models(settings) as models:
        if usual and Endpoint.of(usual.provider, settings).is_usable:
            await models.connect(usual.provider)
        yield models
