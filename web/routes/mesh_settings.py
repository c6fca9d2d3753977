"""The mesh's own settings, which its home's files and its environment give."""

from shared.services.settings_list import SettingsList, settings_list
from web.api import Routes
from web.services import Services

routes = Routes()


@routes.get("/api/setup/settings")
async def in_force(services: Services) -> SettingsList:
    """Every setting in force, less the values of secrets."""
    return settings_list(services.settings)
