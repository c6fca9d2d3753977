"""Which search a duel's research uses, and what that is likely to cost."""

from dataclasses import dataclass
from typing import Literal

from shared.config.settings import Settings
from shared.llm.providers import BASELINE, ModelRef
from shared.llm.usage import Usage
from shared.llm.web_search import SEARCHING_PROVIDERS

RESEARCHER = "researcher"

Engine = Literal["tavily", "exa", "searxng"]
ENGINE_SETTINGS: dict[Engine, str] = {
    "tavily": "TAVILY_API_KEY",
    "exa": "EXA_API_KEY",
    "searxng": "SEARXNG_URL",
}
BILLED_ENGINES = ("tavily", "exa")
ONE_SEARCH = Usage(input_tokens=0, output_tokens=0, web_searches=1)

# docs/research.md says where these come from.
_PROVIDER_SEARCH = Usage(input_tokens=11_000, output_tokens=500, web_searches=1)
_WRITING_QUERIES = Usage(input_tokens=1500, output_tokens=300)
_SIFTING = Usage(input_tokens=6000, output_tokens=800)


@dataclass(frozen=True)
class Route:
    kind: Literal["provider", "keyless"] | Engine
    searcher: str = ""
    """The model that searches, where its provider does."""


def route_for(settings: Settings, model: str) -> Route:
    """Return how a duel searches, from the settings and the judge's model."""
    choice, named = settings.mesh_search, settings.mesh_web_search_model
    if model == BASELINE or choice == "keyless":
        return Route("keyless")
    for engine, setting in ENGINE_SETTINGS.items():
        is_set_up = getattr(settings, setting.lower())
        if choice == engine or (choice == "auto" and is_set_up and not named):
            return Route(engine)
    searcher = ModelRef.parse(named or model)
    if searcher.provider.id in SEARCHING_PROVIDERS:
        return Route("provider", str(searcher))
    return Route("keyless")


def likely_calls(settings: Settings, model: str, searches: int) -> list[tuple[str, Usage]]:
    """Return the model and the likely usage of each call that so many searches take."""
    if model == BASELINE:
        return []
    route = route_for(settings, model)
    if route.kind == "provider":
        return [*[(route.searcher, _PROVIDER_SEARCH)] * searches, (model, _SIFTING)]
    billed = [(str(route.kind), ONE_SEARCH)] * searches * (route.kind in BILLED_ENGINES)
    return [(model, _WRITING_QUERIES), *billed, (model, _SIFTING)]
