"""Asking for an audit. The command, the route and the client all come through here."""

import asyncio
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from mesh.text import one_line
from shared.clock import now
from shared.config.settings import Settings
from shared.duel.assessment import bar_of
from shared.markets.venues import Venues, venue_named
from shared.record.log_audit.reader import read_log
from shared.record.log_audit.report import LogAudit, audit_log
from shared.services.log_audit.lookups import fill_from_venues

MAX_FILE_BYTES = 500_000_000


class AuditOrder(BaseModel):
    """A log to audit, with the file's text. Only a command may name a file to read."""

    model_config = ConfigDict(extra="forbid")

    text: str = Field(description="A CSV, or JSON Lines.")
    name: str = Field("log", max_length=255, description="What to call it in the report.")
    columns: dict[str, str] = Field(
        {}, description="The log's own name for any column, such as `est_prob` for `probability`."
    )
    venue: str | None = Field(None, description="The venue of market ids that name none.")
    fee: float = Field(
        0, ge=0, le=1, description="The venue's fee rate: a share at p pays this * p * (1 - p)."
    )

    async def audit(self, settings: Settings, venues: Venues, look_up_s: float) -> LogAudit:
        """Audit the log, and spend at most `look_up_s` on reading what it lacks from venues."""
        source, venue = one_line(self.name) or "log", self.venue and venue_named(self.venue)
        text = self.text.removeprefix("\N{BYTE ORDER MARK}")
        log = await asyncio.to_thread(read_log, Path(source), text, self.columns)
        await fill_from_venues(log, venues, venue, look_up_s)
        bar, moment = bar_of(settings), now().timestamp()
        return await asyncio.to_thread(audit_log, source, log, bar, self.fee, moment)
