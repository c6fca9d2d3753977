"""Having a note's searches kept, by way of the moderator."""

from dataclasses import dataclass

from mesh.node import REPLY_TTL_S, Node
from shared.llm.usage import Step
from shared.names import MODERATOR
from shared.protocol.specialist import KeepSearches, RecallSearches, StoredSearches
from shared.specialists.searches import ResearchSearch


@dataclass(frozen=True)
class ModeratorLog:
    node: Node
    step: Step
    within_s: float

    async def recall(self) -> list[ResearchSearch]:
        stored = await self.node.request(
            MODERATOR,
            RecallSearches(step=self.step),
            StoredSearches,
            timeout_s=self.within_s,
            thread=self.step.duel_id,
        )
        return stored.searches

    async def keep(self, *searches: ResearchSearch) -> None:
        """They are safe once the router has them, so this does not wait for the moderator."""
        message = KeepSearches(step=self.step, searches=list(searches))
        await self.node.send(MODERATOR, message, thread=self.step.duel_id, ttl_s=REPLY_TTL_S)
