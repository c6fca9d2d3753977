"""Checks the chances that a person or a bot gives against the market that they are for."""

from mesh.errors import BAD_REQUEST, MeshError
from mesh.text import one_line
from shared.markets.market import Market

_ROUNDING = 0.005
"""How far each of several chances may be off, since people give whole percentages."""
_MOST_LISTED = 12


def chances_on(market: Market, given: float | dict[str, float]) -> dict[str, float]:
    """Return the chances by the venue's names. Of two outcomes, only the first is kept.

    That is the one that every forecaster is scored on, so No at 38% is Yes at 62%.
    """
    first = market.outcomes[0].name
    if not isinstance(given, dict):
        if not (market.is_binary and first.casefold() == "yes"):
            raise MeshError(f"Name the outcome that it is for: {_listed(market)}.", BAD_REQUEST)
        return {first: given}
    chances = {market.outcomes[market.index_of(name)].name: each for name, each in given.items()}
    if len(chances) < len(given):
        raise MeshError("An outcome is given twice; give each one chance.", BAD_REQUEST)
    _require_coherent(market, chances)
    if not market.is_binary:
        return chances
    return {first: chances.get(first, round(1 - sum(chances.values()), 12))}


def _require_coherent(market: Market, chances: dict[str, float]) -> None:
    total, slack = sum(chances.values()), _ROUNDING * len(chances) + 1e-9
    is_all = market.exhaustive and len(chances) == len(market.outcomes)
    if market.exclusive and (total > 1 + slack or (is_all and total < 1 - slack)):
        how_many = "Exactly" if is_all else "At most"
        raise MeshError(
            f"{how_many} one of these outcomes happens, but their chances add up to {total:.0%}.",
            BAD_REQUEST,
        )


def _listed(market: Market) -> str:
    names = [one_line(each.name, 60) for each in market.open_by_interest]
    return ", ".join(names[:_MOST_LISTED]) + " and more" * (len(names) > _MOST_LISTED)
