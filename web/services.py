"""What a route may use: the store to read, and the mesh to command."""

from dataclasses import dataclass
from typing import Any

from mesh.message import Done, Message
from shared.config.home import Home
from shared.config.settings import Settings
from shared.markets.venues import Venues
from shared.names import COMANAGER, PLANNER
from shared.protocol.manager import Answer
from shared.services.commands import Operator
from shared.services.listings import Listings
from shared.services.manager_view import View
from shared.services.steering import Steering
from shared.store.database import Database

Json = dict[str, Any]


@dataclass(frozen=True)
class Services:
    home: Home
    settings: Settings
    database: Database
    venues: Venues
    listings: Listings
    operator: Operator
    view: View

    @property
    def steering(self) -> Steering:
        return Steering(self.operator, self.view)

    async def tell(self, agent: str, message: Message) -> None:
        await self.operator.request(agent, message, Done)

    async def ask(self, agent: str, message: Message, timeout_s: float = 30.0) -> Json:
        return (await self.operator.request(agent, message, Answer, timeout_s)).content

    async def version(self) -> tuple[object, ...]:
        """Return a value that changes whenever anything that a polled route may read does."""
        path = self.view.settings_file
        file = path.stat() if path.exists() else None
        return (
            await self.database.version(),
            file and (file.st_ino, file.st_size, file.st_mtime_ns),
            *map(self.home.runtime.is_running, (PLANNER, COMANAGER)),
        )
