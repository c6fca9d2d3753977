"""What is sent: an alert, or a digest."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from shared.clock import Moment

Event = Literal[
    "position",
    "resolved",
    "holding",
    "move",
    "reason",
    "rules",
    "proposed",
    "disputed",
    "closing",
    "redeem",
    "more",
    "proven",
    "suspended",
    "worse",
    "paused",
    "replaced",
    "digest",
]

MARKET_NEWS: tuple[Event, ...] = ("move", "rules", "proposed", "disputed", "closing", "redeem")
"""The news of the trader's markets that needs no model."""

_TITLES: dict[Event, str] = {
    "position": "advice on a watched market has changed",
    "resolved": "a watched market has ended",
    "holding": "news of a holding",
    "move": "one of your markets has moved",
    "reason": "why it moved",
    "rules": "a market's rules have changed",
    "proposed": "a result has been proposed",
    "disputed": "a result is disputed",
    "closing": "closing within a day",
    "redeem": "winnings to redeem",
    "more": "more news is in the daily summary",
    "proven": "a forecaster is proven",
    "suspended": "a forecaster is no longer proven",
    "paused": "the autopilot has paused",
    "worse": "a forecaster is worse than the price",
    "replaced": "a restart is needed",
    "digest": "daily summary",
}


class Notice(BaseModel):
    """An alert or a digest. Any further fields are facts for the program behind a webhook."""

    model_config = ConfigDict(extra="allow")

    id: str
    event: Event
    market_id: str | None = None
    message: str
    at: Moment

    @property
    def title(self) -> str:
        """The title. It holds no outside text, since services escape titles poorly."""
        return f"Oddsmesh: {_TITLES[self.event]}"
