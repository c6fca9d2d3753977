"""Which search a duel's research uses, and what that is likely to cost."""

from dataclasses import dataclass
from typing import Literal

from shared.config.settings import Settings
from shared.llm.providers import BASELINE, ModelRef
from shared.llm.usage import Usage
from shared.llm.web_search import SEARCHES_AT_ONCE, SEARCHING_PROVIDERS

RESEARCHER = "researcher"

Engine = Literal["tavily", "exa", "searxng"]
ENGINE_SETTINGS: dict[Engine, str] = {
    "tavily": "TAVILY_API_KEY",
    "exa": "EXA_API_KEY",
    "searxng": "SEARXNG_URL",
}
BILLED_ENGINES = ("tavily", "exa")
ONE_SEARCH = Usage(input_tokens=0, output_tokens=0, web_searches=1)

# One recorded Claude search used 8,984 tokens in and 520 out, and our prompt adds 2,000. The
# sifting figure is its prompt near its cap. The largest search allows for 15,000 tokens of results,
# and for the model trying one search more than it may.
_PROVIDER_SEARCH = Usage(input_tokens=11_000, output_tokens=500, web_searches=1)
_PLANNING = Usage(input_tokens=1800, output_tokens=400)
_SIFTING = Usage(input_tokens=8000, output_tokens=800)
_LARGEST_SEARCH = Usage(input_tokens=45_000, output_tokens=4000, web_searches=1)
_LARGEST_SIFTING = Usage(input_tokens=20_000, output_tokens=4000)


@dataclass(frozen=True)
class Route:
    kind: Literal["provider", "keyless"] | Engine
    model: str = ""
    """The model that plans and sifts, and that searches where its provider does."""

    @property
    def can_read_pages(self) -> bool:
        """Whether its service hands over a whole page's text."""
        is_claude = self.kind == "provider" and self.model.startswith("anthropic:")
        return is_claude or self.kind in BILLED_ENGINES


def route_for(settings: Settings, model: str) -> Route:
    """Return how a duel searches, from the settings and the judge's model."""
    choice, named = settings.mesh_search, settings.mesh_web_search_model
    if model == BASELINE:
        return Route("keyless")
    worker = ModelRef.parse(named or model)
    if not (named and ":" in named):
        worker = ModelRef(worker.provider, worker.provider.cheap_model or worker.name)
    for engine, setting in ENGINE_SETTINGS.items():
        is_set_up = getattr(settings, setting.lower())
        if choice == engine or (choice == "auto" and is_set_up and not named):
            return Route(engine, str(worker))
    can_search = choice != "keyless" and worker.provider.id in SEARCHING_PROVIDERS
    return Route("provider" if can_search else "keyless", str(worker))


def most_rounds(allowance: int) -> int:
    """Return how many times a follow-up may search and sift. The rebuttals wait for each."""
    return allowance // 2


def likely_calls(
    settings: Settings, model: str, searches: int, *, is_follow_up: bool = False
) -> list[tuple[str, Usage]]:
    """Return the model and the likely usage of each call that so many searches take."""
    others = [_SIFTING] if is_follow_up else [_PLANNING, _SIFTING]
    return _calls(route_for(settings, model), searches, _PROVIDER_SEARCH, others)


def worst_calls(settings: Settings, model: str, allowance: int) -> list[tuple[str, Usage]]:
    """Return the most that a follow-up uses, or with no allowance the first research."""
    others = [_LARGEST_SIFTING] * (most_rounds(allowance) if allowance else 2)
    searches = allowance or SEARCHES_AT_ONCE
    return _calls(route_for(settings, model), searches, _LARGEST_SEARCH, others)


def _calls(route: Route, searches: int, one: Usage, others: list[Usage]) -> list[tuple[str, Usage]]:
    calls = [(route.model, usage) for usage in others if route.model]
    if route.kind == "provider":
        return [*[(route.model, one)] * searches, *calls]
    return [*[(str(route.kind), ONE_SEARCH)] * searches * (route.kind in BILLED_ENGINES), *calls]
