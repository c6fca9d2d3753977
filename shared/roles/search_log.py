"""Stores and recalls a note's searches through the moderator."""

from dataclasses import dataclass

from mesh.node import REPLY_TTL_S, Node
from shared.llm.usage import Step
from shared.names import MODERATOR
from shared.protocol.specialist import KeepSearches, RecallSearches, StoredSearches
from shared.specialists.searches import Draft, ResearchSearch


@dataclass(frozen=True)
class ModeratorLog:
    node: Node
    step: Step
    within_s: float

    async def recall(self) -> tuple[list[ResearchSearch], Draft | None]:
        stored = await self.node.request(
            MODERATOR,
            RecallSearches(step=self.step),
            StoredSearches,
            timeout_s=self.within_s,
            thread=self.step.duel_id,
        )
        return stored.searches, stored.draft

    async def keep(self, *searches: ResearchSearch, draft: Draft | None = None) -> None:
        """Send searches to be stored. They are safe with the router, so this awaits no reply."""
        message = KeepSearches(step=self.step, searches=list(searches), draft=draft)
        await self.node.send(MODERATOR, message, thread=self.step.duel_id, ttl_s=REPLY_TTL_S)
