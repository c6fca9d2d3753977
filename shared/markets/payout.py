"""What a venue pays for one outcome, once it has said that this is final."""

from decimal import Decimal
from typing import Literal, Self

from pydantic import BaseModel, ConfigDict

from shared.clock import Moment
from shared.money import Share


class Payout(BaseModel):
    model_config = ConfigDict(frozen=True)

    per_share: Share | None
    """What a share that backs the outcome pays: 1, 0 or a part. None if stakes are returned."""
    closed_at: Moment | None = None
    """When this outcome stopped trading, which can be long before the rest of its event."""

    @classmethod
    def of(cls, has_won: bool) -> Self:
        return cls(per_share=Decimal(has_won))

    @property
    def result(self) -> Literal["resolved", "split", "void"]:
        if self.per_share is None:
            return "void"
        return "resolved" if self.per_share in (0, 1) else "split"

    @property
    def opposite(self) -> Self:
        """What the other side of the same contract is paid."""
        other = None if self.per_share is None else 1 - self.per_share
        return self.model_copy(update={"per_share": other})
