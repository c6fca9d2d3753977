"""Finding the shares that have jumped, for the digest."""

from collections.abc import Iterable, Iterator
from datetime import date
from itertools import groupby
from statistics import median

from shared.config.venues import VENUES
from shared.store.drift import DriftCount

VENUE_JUMP, FORMULA_JUMP = 0.05, 0.25
"""A formula's share moves with the mix of markets on offer, and a venue's should stay near 0."""
_FEWEST_FAILED = 5
_USUAL_OVER_DAYS = 7


def jumps(history: Iterable[DriftCount], since: date) -> Iterator[str]:
    """Yield a sentence for each share whose latest day, if recent, is well above the usual."""
    for (venue, formula), days in groupby(history, lambda each: (each.venue, each.formula)):
        *earlier, latest = days
        # A formula declines some wordings by design, so its first day only sets the level.
        if latest.day < since or venue not in VENUES or (formula and not earlier):
            continue
        usual = median([each.share for each in earlier[-_USUAL_OVER_DAYS:]] or [0])
        is_jump = latest.share - usual >= (FORMULA_JUMP if formula else VENUE_JUMP)
        if is_jump and latest.failed >= _FEWEST_FAILED:
            title, share = VENUES[venue].title, f"{latest.share:.0%}"
            what = (
                f"The {formula} formula declined {share} of its markets on {title}"
                if formula
                else f"{share} of {title}'s markets could not be read"
            )
            yield (
                f"{what}, against {usual:.0%} usually. {title} may have changed, so look "
                f"for an upgrade of Oddsmesh. {latest.reason}"
            )
