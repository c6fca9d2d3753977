"""Markets with no venue behind them: a bare question, and the example."""

import hashlib
from datetime import timedelta
from decimal import Decimal

from pydantic import ValidationError

from mesh.errors import MeshError, explain
from mesh.text import one_line
from shared.clock import now
from shared.markets.market import BAD_MARKET, Market, Outcome


def id_for(question: str) -> str:
    """Return an id that is the same for the same wording."""
    return hashlib.sha256(one_line(question).casefold().encode()).hexdigest()[:16]


def question_market(question: str) -> Market:
    outcomes = [Outcome(name="Yes"), Outcome(name="No")]
    try:
        return Market(venue="question", id=id_for(question), question=question, outcomes=outcomes)
    except ValidationError as error:
        raise MeshError(f"That cannot be debated ({explain(error)}).", BAD_MARKET) from None


def example_market() -> Market:
    """Return a made-up market, dated from today so that it is always open."""
    closes_at = (now() + timedelta(days=60)).replace(hour=0, minute=0, second=0, microsecond=0)
    deadline = f"{closes_at.day} {closes_at:%B %Y}"
    price, spread, week_change = Decimal("0.34"), Decimal("0.04"), Decimal("0.05")
    yes_ask, no_ask = price + spread / 2, 1 - price + spread / 2
    return Market(
        venue="example",
        id="example",
        question=f"Will a magnitude 7.5 or larger earthquake strike before {deadline}?",
        rules=(
            "A made-up market, for trying Oddsmesh without a network. Resolves Yes if the USGS "
            "catalogue lists an earthquake of magnitude 7.5 or more, anywhere on Earth, between "
            "today and the close. A magnitude counts as it stands 48 hours after the event."
        ),
        outcomes=[
            Outcome(
                name="Yes",
                price=price,
                cost_to_back=yes_ask,
                cost_to_oppose=no_ask,
                spread=spread,
                week_change=week_change,
            ),
            Outcome(
                name="No",
                price=1 - price,
                cost_to_back=no_ask,
                cost_to_oppose=yes_ask,
                spread=spread,
                week_change=-week_change,
            ),
        ],
        closes_at=closes_at,
        category="science",
    )
