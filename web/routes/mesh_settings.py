"""The mesh's own settings, which its home's files and its environment give."""

from shared.services.settings_list import SettingsList, settings_list
from web.api import Routes
from web.services import Services

routes = Routes()


@routes.get("/api/setup/settings")
async def in_force(services: Services) -> SettingsList:
    """Every setting in force. One that holds a secret is only said to be set."""
    return settings_list(services.settings)
