"""Which model the co-manager talks to. Its keys are in one owner-only file, and go nowhere else.

A stored key is deleted when its provider's origin changes, and a key from the environment is sent
only to the origin that it was set for.
"""

import asyncio
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from pydantic import SecretStr, ValidationError

from mesh.errors import BAD_REQUEST, NOT_FOUND, MeshError, explain
from mesh.files import replace_file
from mesh.identity import Identity
from mesh.text import Redactor, one_line
from shared.collider.camel_models import Camel
from shared.config.json_toml import read_document
from shared.config.secrets import without_secrets
from shared.config.settings import Settings
from shared.http import http_client
from shared.json_service import JsonService
from shared.llm.providers import BASELINE, PROVIDERS, Endpoint, ModelRef, first_choice
from shared.manager.conversation import ConfigView, ProviderView
from shared.protocol.manager import ConfigureModel, ProviderChange

_CALL_PATHS = {"/chat/completions": "", "/responses": "", "/v1/messages": "", "/api/chat": "/v1"}
_SHORTEST_TO_PREVIEW = 16
_DETECT_S = 2.0


class _Chosen(Camel):
    """The operator's choices for one provider. None defers to the mesh's settings."""

    enabled: bool | None = None
    model: str | None = None
    endpoint_url: str | None = None
    api_key: str | None = None
    key_origin: str | None = None
    uses_environment_key: bool = True


class _File(Camel):
    active_provider: str | None = None
    auto_apply: bool = False
    providers: dict[str, _Chosen] = {}


class Connection:
    def __init__(self, path: Path, environment: Settings) -> None:
        self._path = path
        self._environment = environment
        named = environment.mesh_model or first_choice(environment) or BASELINE
        self._usual = None if named.lower() == BASELINE else ModelRef.parse(named)
        try:
            self._file = _File.model_validate(read_document(path) if path.exists() else {})
        except ValidationError as error:
            raise MeshError(f"{path} is damaged ({explain(error)}); fix or delete it.") from None

    def view(self) -> ConfigView:
        return ConfigView(
            active_provider=self._active,
            auto_apply=self._file.auto_apply,
            providers={id: self._view_of(id) for id in PROVIDERS},
        )

    def model(self) -> tuple[str, Settings] | None:
        """Return the active model and the settings that reach it. None if it is not enabled."""
        provider, view = PROVIDERS[self._active], self._view_of(self._active)
        if not view.enabled:
            return None
        key = self._key(provider.id)
        if key is None and not provider.is_local:
            raise MeshError(f"{provider.name} has no key; give it an apiKey.", BAD_REQUEST)
        reach = {
            provider.key_setting.lower(): key and SecretStr(key),
            provider.url_setting.lower(): self._base_url(provider.id),
        }
        return f"{provider.id}:{view.model}", self._environment.model_copy(update=reach)

    def redact(self, text: str) -> str:
        stored = Redactor(each.api_key or "" for each in self._file.providers.values())
        return stored(self._environment.redactor()(text))

    def configure(self, order: ConfigureModel, identity: Identity) -> None:
        providers = self._file.providers | {
            id: self._changed(id, change, identity) for id, change in order.providers.items()
        }
        file = _File(
            active_provider=order.active_provider or self._file.active_provider,
            auto_apply=self._file.auto_apply if order.auto_apply is None else order.auto_apply,
            providers=providers,
        )
        replace_file(self._path, file.model_dump_json(indent=2).encode())
        self._file = file

    def _changed(self, id: str, change: ProviderChange, identity: Identity) -> _Chosen:
        given = change.model_dump(include={"enabled", "model", "endpoint_url"}, exclude_none=True)
        chosen = self._chosen(id).model_copy(update=given)
        if change.endpoint_url and _origin(change.endpoint_url) != _origin(self._base_url(id)):
            chosen.api_key = None
        if change.clear_api_key:
            chosen.api_key, chosen.uses_environment_key = None, False
        elif change.boxed_key:
            chosen.api_key = identity.unbox(change.boxed_key)
            chosen.key_origin = _origin(change.endpoint_url or self._base_url(id))
        return chosen

    @property
    def _active(self) -> str:
        return self._file.active_provider or (self._usual.provider.id if self._usual else "venice")

    def _chosen(self, id: str) -> _Chosen:
        return self._file.providers.get(id, _Chosen())

    def _base_url(self, id: str) -> str:
        """Return the provider's base URL.

        Clients give the call's full address, and the SDKs want only what comes before its path.
        """
        url = self._chosen(id).endpoint_url
        if url is None:
            return Endpoint.of(PROVIDERS[id], self._environment).base_url
        path = next(filter(url.endswith, _CALL_PATHS), "")
        return url.removesuffix(path) + _CALL_PATHS.get(path, "")

    def _key(self, id: str) -> str | None:
        """Return the provider's API key, if any.

        A key goes only to the origin that it was given for.
        """
        chosen, usual = self._chosen(id), Endpoint.of(PROVIDERS[id], self._environment)
        origin = _origin(self._base_url(id))
        if chosen.api_key and chosen.key_origin == origin:
            return chosen.api_key
        if usual.key and origin == _origin(usual.base_url) and chosen.uses_environment_key:
            return usual.key.get_secret_value()
        return None

    def _view_of(self, id: str) -> ProviderView:
        chosen, key = self._chosen(id), self._key(id)
        usual = self._usual if self._usual and self._usual.provider.id == id else None
        return ProviderView(
            enabled=usual is not None if chosen.enabled is None else chosen.enabled,
            model=chosen.model or (usual.name if usual else PROVIDERS[id].default_model),
            endpoint_url=without_secrets(chosen.endpoint_url or self._base_url(id)),
            api_key_configured=key is not None,
            api_key_preview=key and "..." + key[-4:] * (len(key) >= _SHORTEST_TO_PREVIEW),
        )


def _origin(url: str) -> str:
    parts = urlsplit(url)
    port = parts.port or (443 if parts.scheme == "https" else 80)
    return f"{parts.scheme}://{parts.hostname}:{port}"


async def detect(ports: list[int], prefer: str) -> list[dict[str, str]]:
    """Return the models served on this machine, those of the preferred kind first."""

    async def ask(port: int) -> list[dict[str, str]]:
        base = f"http://127.0.0.1:{port}"
        server = JsonService("It", client, base)
        for id, path, listing, field in (
            ("ollama", "/api/tags", "models", "name"),
            ("local", "/v1/models", "data", "id"),
        ):
            with suppress(MeshError, TimeoutError, LookupError, TypeError):
                listed = (await asyncio.wait_for(server.get(path), _DETECT_S))[listing][:20]
                names = [one_line(each[field], 200) for each in listed if type(each[field]) is str]
                return [{"provider": id, "model": n, "endpointUrl": f"{base}/v1"} for n in names]
        return []

    async with http_client() as client:
        found = [model for each in await asyncio.gather(*map(ask, ports)) for model in each]
    if not found:
        listed = ", ".join(map(str, ports))
        raise MeshError(f"No model is served on this machine's ports {listed}.", NOT_FOUND)
    return sorted(found, key=lambda each: each["provider"] != prefer)
