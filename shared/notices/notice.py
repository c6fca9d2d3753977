"""What is sent: an alert, or a digest."""

from typing import Literal

from pydantic import BaseModel, ConfigDict

from shared.clock import Moment

Event = Literal[
    "position",
    "resolved",
    "holding",
    "proven",
    "suspended",
    "worse",
    "paused",
    "replaced",
    "digest",
]

_TITLES: dict[Event, str] = {
    "position": "advice on a watched market has changed",
    "resolved": "a watched market has ended",
    "holding": "news of a holding",
    "proven": "a forecaster is proven",
    "suspended": "a forecaster is suspended",
    "paused": "the autopilot has paused",
    "worse": "a forecaster is worse than the price",
    "replaced": "the mesh must be restarted",
    "digest": "daily digest",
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
