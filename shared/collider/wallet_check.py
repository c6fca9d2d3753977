"""The wallet and the candidate set, as the planner finds them on the live boards."""

from shared.collider.camel_models import Camel
from shared.collider.eligibility import Reason
from shared.money import Amount


class CandidateStanding(Camel):
    """How one offered throw fares, in the live game that suits it best."""

    id: str
    refusals: list[Reason]
    moved_to: dict[str, float]
    """Each control that is beyond the board's bounds, as it would be thrown."""


class Appraisal(Camel):
    wallet_usd: Amount | None
    worth_usd: dict[str, Amount | None]
    """Each asset's worth. One with no price is None, and is not in the total."""
    usd_per_unit: dict[str, float] = {}
    """The price of one base unit of each asset that has a price."""
    candidates: list[CandidateStanding]
