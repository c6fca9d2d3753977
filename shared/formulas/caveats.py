"""Warnings on the formulas that scored worse than real prices, shown wherever each is named.

They are kept apart from the formulas, so that reading the record imports no data source.
"""

from shared.duel.forecaster import Forecaster

CAVEATS = {
    "temperature": (
        "On 231 past markets this formula scored worse than the price, and following it lost "
        "about 12% of the money staked."
    ),
}


def caveat_of(forecaster_id: str) -> str | None:
    """Return the warning that goes with a forecaster, if it is a formula that has one."""
    by_id = {Forecaster.formula(name).id: caveat for name, caveat in CAVEATS.items()}
    return by_id.get(forecaster_id)
