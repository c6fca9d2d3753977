"""What a call costs: from the user's own table, or else from the genai-prices package."""

from collections.abc import Mapping
from decimal import Decimal

from shared.config.settings import ModelPrice
from shared.llm.providers import ModelRef
from shared.llm.usage import Usage
from shared.money import to_micro_usd

_MILLION = Decimal(10**6)
_SEARCH_MICRO_USD = 10_000


def cost_micro_usd(model: str, usage: Usage, own_prices: Mapping[str, ModelPrice]) -> int | None:
    """None if the model has no known price, which is not the same as free."""
    for_tokens = _tokens_micro_usd(model, usage, own_prices)
    return None if for_tokens is None else for_tokens + usage.web_searches * _SEARCH_MICRO_USD


def _tokens_micro_usd(model: str, usage: Usage, own_prices: Mapping[str, ModelPrice]) -> int | None:
    if price := own_prices.get(model):
        usd = (
            usage.input_tokens * price.input_usd_per_million
            + usage.output_tokens * price.output_usd_per_million
        )
        return to_micro_usd(usd / _MILLION)
    ref = ModelRef.parse(model)
    if ref.provider.is_local:
        return None
    # Imported here because it takes most of a second, which a keyless duel need not wait for.
    import genai_prices

    counts = usage.model_dump(exclude={"web_searches"})
    if usage.cache_read_tokens + usage.cache_write_tokens > usage.input_tokens:
        counts |= {"cache_read_tokens": 0, "cache_write_tokens": 0}
    try:
        priced = genai_prices.calc_price(
            genai_prices.Usage(**counts), ref.name, provider_id=ref.provider.id
        )
    except LookupError:
        return None
    # An entry with no figures would make the model look free, and leave it with no limit at all.
    return to_micro_usd(priced.total_price) if any(vars(priced.model_price).values()) else None


def is_priced(model: str, own_prices: Mapping[str, ModelPrice]) -> bool:
    return cost_micro_usd(model, Usage(input_tokens=1, output_tokens=1), own_prices) is not None
