"""Counting what a listing had that could not be parsed, or that a formula declines."""

from collections import Counter, defaultdict

from mesh.errors import MeshError
from mesh.text import one_line
from shared.clock import now
from shared.config.settings import Settings
from shared.duel.terms import Brief, Choice, frame
from shared.formulas.catalogue import formula_for
from shared.markets.market import Listing, Market
from shared.store.drift import DriftCount

_REASON_CHARS = 200


class Tally:
    """A count of one venue's markets, kept as they are listed."""

    def __init__(self, venue: str, settings: Settings) -> None:
        self._venue, self._settings = venue, settings
        self._read = Counter[str]()
        self._declined: dict[str, Counter[str]] = defaultdict(Counter)

    def add(self, market: Market) -> None:
        """Count a market, and whether its formula can read its rules. No source is called."""
        if formula := formula_for(market.question, self._settings):
            self._read[formula.name] += 1
            try:
                formula.read(Brief.of(market, frame(market, Choice()), now()))
            except MeshError as reason:
                self._declined[formula.name][str(reason)] += 1

    def counts(self, listing: Listing) -> list[DriftCount]:
        """Return the venue's own count, and then one for each formula that had a market."""
        return [
            self._count("", listing.read, Counter(listing.skipped)),
            *(self._count(name, read, self._declined[name]) for name, read in self._read.items()),
        ]

    def _count(self, formula: str, read: int, reasons: Counter[str]) -> DriftCount:
        reason = next((one_line(each, _REASON_CHARS) for each, _ in reasons.most_common(1)), None)
        return DriftCount(
            day=now().date(),
            venue=self._venue,
            formula=formula,
            read=read,
            failed=reasons.total(),
            reason=reason,
        )
