"""What each process will import, so that a template can do it once for all of them."""

from mesh.identity import ROUTER
from shared.collider.play_mode import PlayMode
from shared.config.home import Home
from shared.config.settings import Settings
from shared.duel.lineup import choose_lineup, models_in
from shared.names import GATEWAY, IDENTITIES, MODEL_USERS, PLANNER
from shared.specialists.declaration import built_in

DAEMON = "scripts.runtime.daemon"
_WARM_UP = "scripts.runtime.warm_ups"
_AGENT = (DAEMON, f"{_WARM_UP}:messages", f"{_WARM_UP}:http")
# An import can empty Python's caches of which class is a subclass of which, and these fill them.
_LAST = ("mesh.log:set_levels", f"{_WARM_UP}:keys", f"{_WARM_UP}:settings")


def imports_of(name: str, home: Home, settings: Settings) -> list[str]:
    """Nothing for a user's specialist, whose code may count on an interpreter of its own."""
    imports = _particular_to(name, home, settings)
    return [*imports, *_LAST] if imports else []


def _particular_to(name: str, home: Home, settings: Settings) -> list[str]:
    if name == ROUTER:
        return [DAEMON, "mesh.mailbox", "mesh.router"]
    if name == GATEWAY:
        return [*_AGENT, "web.gateway"]
    if name in built_in():
        return [*_AGENT, "shared.roles.specialist", f"agents.{name}.agent"]
    if name not in IDENTITIES:
        return []
    imports = [*_AGENT, f"agents.{name}.agent"]
    if name in MODEL_USERS:
        imports += _for_models(settings)
    if name == PLANNER and not PlayMode.of(home, settings).wasm:
        imports.append(f"{_WARM_UP}:practice_engine")
    return imports


def _for_models(settings: Settings) -> list[str]:
    providers = [model.provider for model in models_in(choose_lineup(settings)).values()]
    prices = ["genai_prices.data"] if any(not each.is_local for each in providers) else []
    with_sdk = [each for each in providers if each.backend != "Ollama"]
    rehearsals = [f"{each.backend_module}:rehearse" for each in with_sdk]
    return [*(each.backend_module for each in providers), *rehearsals, *prices]
