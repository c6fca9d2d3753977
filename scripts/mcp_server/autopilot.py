"""Tools for the autopilot. Only the operator can switch it on."""

from scripts.mcp_server.tools import Json, Tools, to_json_object
from shared.names import COMANAGER
from shared.protocol.manager import Propose, Suggestion
from shared.services.jobs.autopilot.order import AutopilotOrder
from shared.services.jobs.autopilot.status import autopilot_status


class AutopilotTools(Tools):
    async def get_autopilot(self) -> Json:
        """Whether the autopilot is on, each forecaster's progress and spend, and what it chose."""
        async with self._store() as database, database.reading() as tx:
            return to_json_object(
                await autopilot_status(tx, self._settings, self._home.runtime.supervisor())
            )

    async def propose_autopilot(self, why: str, order: AutopilotOrder) -> Json:
        """Ask the operator to switch the autopilot on, or to change it. It spends every day.

        Nothing happens until the operator approves. stop_job("autopilot") switches it off.
        """
        async with self._tool_errors():
            payload = order.model_dump(mode="json", exclude_unset=True)
            title = "Switch the autopilot on"
            suggestion = Suggestion(kind="autopilot", title=title, why=why, payload=payload)
            return await self._ask(COMANAGER, Propose(suggestion=suggestion))
