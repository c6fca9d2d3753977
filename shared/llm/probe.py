"""Asking a provider for its list of models, which tries the key and costs nothing."""

from shared.http import http_client
from shared.json_service import JsonService
from shared.llm.providers import Endpoint


async def has_model_list(endpoint: Endpoint) -> bool:
    """Raises if the provider cannot be reached, or refuses the key."""
    provider, key = endpoint.provider, endpoint.key and endpoint.key.get_secret_value()
    path, headers = "/models", {"Authorization": f"Bearer {key or 'none'}"}
    if provider.id == "anthropic":
        path, headers = "/v1/models", {"x-api-key": str(key), "anthropic-version": "2023-06-01"}
    async with http_client(timeout=10) as client:
        api = JsonService(provider.name, client, endpoint.base_url, headers, provider.key_setting)
        return await api.get(path) is not None
