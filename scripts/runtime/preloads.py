"""What each process will import, so that a template can do it once for all of them."""

from mesh.identity import ROUTER
from shared.collider.play_mode import PlayMode
from shared.config.home import Home
from shared.config.settings import Settings
from shared.duel.lineup import choose_lineup, models_in
from shared.names import GATEWAY, IDENTITIES, MODEL_USERS, PLANNER
from shared.specialists.declaration import built_in

DAEMON = "scripts.runtime.daemon"
# So that an agent that starts later has the mesh's own files, whatever is on disk by then.
_READ_ONCE = ("shared.llm.prompt:built_in_prompts", "shared.specialists.declaration:built_in")
# Last, since an import can empty Python's caches of which class is a subclass of which.
_WARM_UPS = (
    "scripts.runtime.warm_ups:load_http_transport",
    "scripts.runtime.warm_ups:build_message_validators",
    "scripts.runtime.warm_ups:build_key_decoders",
    "mesh.log:set_levels",
)


def imports_of(name: str, home: Home, settings: Settings) -> list[str]:
    """Return what to import before forking a process.

    A user's specialist is no fork, and has none.
    """
    imports = _particular_to(name, home, settings)
    return [*imports, *_READ_ONCE, *_WARM_UPS] if imports else []


def _particular_to(name: str, home: Home, settings: Settings) -> list[str]:
    if name == ROUTER:
        return [DAEMON, "mesh.mailbox", "mesh.router"]
    if name == GATEWAY:
        return [DAEMON, "web.gateway", "web.pages:static_files"]
    if name in built_in():
        return [DAEMON, "shared.roles.specialist", f"agents.{name}.agent"]
    if name not in IDENTITIES:
        return []
    imports = [DAEMON, f"agents.{name}.agent"]
    if name in MODEL_USERS:
        imports += _for_models(settings)
    if name == PLANNER and not PlayMode.of(home, settings).wasm:
        imports.append("scripts.runtime.warm_ups:load_practice_engine")
    return imports


def _for_models(settings: Settings) -> list[str]:
    providers = [model.provider for model in models_in(choose_lineup(settings)).values()]
    prices = ["genai_prices.data"] if any(not each.is_local for each in providers) else []
    return [*(each.backend_module for each in providers), *prices]
