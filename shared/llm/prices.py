"""What a call costs: by the user's own table, by published prices, or else by a high guess."""

from collections.abc import Mapping
from contextlib import suppress
from decimal import Decimal

from shared.config.settings import ModelPrice, Settings
from shared.llm.providers import Endpoint, ModelRef
from shared.llm.usage import Usage
from shared.money import to_micro_usd

ASSUMED_PRICE = ModelPrice(input_usd_per_million=Decimal(10), output_usd_per_million=Decimal(50))
"""The price of a hosted model that has no known one, so that the dollar budget binds it."""
# genai-prices has no entry for Venice. This is from docs.venice.ai/overview/pricing, August 2026.
_PUBLISHED = {
    "venice:zai-org-glm-4.7": ModelPrice(
        input_usd_per_million=Decimal("0.55"), output_usd_per_million=Decimal("2.65")
    )
}
_MILLION = Decimal(10**6)
_WRITE_PREMIUM = Decimal("0.25")
_SEARCH_MICRO_USD = 10_000
_ENGINE_MICRO_USD = {"tavily": 8_000, "exa": 7_000}
"""A search's list price at the services that the budget counts as it does a model."""


def cost_micro_usd(model: str, usage: Usage, own_prices: Mapping[str, ModelPrice]) -> int | None:
    """Return a call's cost, or None if the model has no known price, which is not free."""
    if model in _ENGINE_MICRO_USD:
        return usage.web_searches * _ENGINE_MICRO_USD[model]
    if price := own_prices.get(model) or _PUBLISHED.get(model):
        return cost_at(price, usage)
    for_tokens = _listed_micro_usd(ModelRef.parse(model), usage)
    return None if for_tokens is None else for_tokens + usage.web_searches * _SEARCH_MICRO_USD


def cost_at(price: ModelPrice, usage: Usage) -> int:
    """Return a call's cost in micro-dollars at a plain price, with no discount for the cache."""
    read = usage.input_tokens + usage.cache_write_tokens * _WRITE_PREMIUM
    usd = read * price.input_usd_per_million + usage.output_tokens * price.output_usd_per_million
    return to_micro_usd(usd / _MILLION) + usage.web_searches * _SEARCH_MICRO_USD


def price_note(model: ModelRef, settings: Settings) -> str | None:
    """Return a sentence on what bounds a model with no known price, or None if it has one."""
    one_token = Usage(input_tokens=1, output_tokens=1)
    if cost_micro_usd(str(model), one_token, settings.mesh_prices) is not None:
        return None
    if not Endpoint.of(model.provider, settings).is_hosted(model):
        return f"{model} is unpriced, so the token budget bounds it."
    return (
        f"{model} has no known price, so the budget counts ${ASSUMED_PRICE.input_usd_per_million} "
        f"a million tokens in and ${ASSUMED_PRICE.output_usd_per_million} out; "
        "put its real price in MESH_PRICES."
    )


def _listed_micro_usd(model: ModelRef, usage: Usage) -> int | None:
    if model.provider.is_local:
        return None
    # Imported here because it takes most of a second, which a keyless duel need not wait for.
    import genai_prices
    from genai_prices.data_snapshot import get_snapshot

    name, sellers = model.name, [model.provider.id]
    if model.provider.id == "huggingface":
        # Its router picks one of several hosts, each with its own price, so take the dearest.
        name = name.partition(":")[0]
        sellers = [each.id for each in get_snapshot().providers if "huggingface_" in each.id]
    counts = usage.model_dump(exclude={"web_searches"})
    if usage.cache_read_tokens + usage.cache_write_tokens > usage.input_tokens:
        counts |= {"cache_read_tokens": 0, "cache_write_tokens": 0}
    costs = []
    for seller in sellers:
        with suppress(LookupError):
            priced = genai_prices.calc_price(genai_prices.Usage(**counts), name, provider_id=seller)
            # An entry with no figures would make the model look free, and leave it with no limit.
            if any(vars(priced.model_price).values()):
                costs.append(to_micro_usd(priced.total_price))
    return max(costs, default=None)
