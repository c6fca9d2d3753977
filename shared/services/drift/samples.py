"""Reading a sample from each venue and source, for `mesh doctor --online`."""

import asyncio
from collections.abc import Awaitable, Callable, Iterator, Mapping, Sequence
from functools import partial

from mesh.errors import MeshError
from mesh.text import counted
from shared.config.settings import Settings
from shared.config.venues import VENUES
from shared.formulas.catalogue import allowed_formulas
from shared.formulas.feeds import Feeds
from shared.markets.market import Listing
from shared.markets.venues import Venues
from shared.services.drift.jumps import VENUE_JUMP
from shared.services.drift.tally import Tally
from shared.services.upkeep.doctor import Finding, Level
from shared.store.drift import DriftCount

Sampler = Callable[[], Awaitable[Sequence[bool]]]
"""Asks a source for a few records, and says of each whether it could be used."""

_LISTED, _SEARCHED = 200, 50
_MOST = 0.5


async def sample_all(settings: Settings, news: Mapping[str, Sampler]) -> list[Finding]:
    """Return findings on every venue, every formula's sources, and the given news sources."""
    async with Venues.open(settings) as venues, Feeds.open(settings, None) as feeds:
        sources: dict[str, Sampler] = {
            name: partial(sample, feeds)
            for formula in allowed_formulas(settings)
            for name, sample in formula.samples.items()
        }
        found = await asyncio.gather(
            *(_sample_venue(venues, name, settings) for name in VENUES),
            *(_sample_source(name, sample) for name, sample in {**sources, **news}.items()),
        )
    redact = settings.redactor()
    return [Finding(each.check, each.level, redact(each.detail)) for part in found for each in part]


async def _sample_venue(venues: Venues, name: str, settings: Settings) -> list[Finding]:
    listing = (await venues.open_markets(_LISTED, [name]))[name]
    if isinstance(listing, MeshError):
        level: Level = "note" if VENUES[name].lacks_key(settings) else "fail"
        return [Finding("venues", level, str(listing))]
    # A family's markets may all lie beyond the first page, so each is also searched for.
    answers = [
        (await venues.search(formula.search, _SEARCHED, [name]))[name]
        for formula in allowed_formulas(settings)
    ]
    listings = [listing, *(each for each in answers if isinstance(each, Listing))]
    tally = Tally(name, settings)
    for market in {each.id: each for part in listings for each in part.markets}.values():
        tally.add(market)
    troubles = [listing.partial, *(str(each) for each in answers if isinstance(each, MeshError))]
    return [
        *_venue_findings(VENUES[name].title, *tally.counts(listing)),
        *(Finding("venues", "note", each) for each in dict.fromkeys(troubles) if each),
    ]


def _venue_findings(title: str, own: DriftCount, *formulas: DriftCount) -> Iterator[Finding]:
    level: Level = "fail" if own.share > _MOST else "note" if own.share >= VENUE_JUMP else "ok"
    sentence = f"{title}: {_share(own.failed, own.read, 'market')} could not be read."
    yield Finding("venues", level, _with_reason(sentence, own))
    for each in formulas:
        sentence = f"{title}: the {each.formula} formula declines "
        sentence += f"{_share(each.failed, each.read, 'market')}."
        yield Finding(
            "formulas", "note" if each.share > _MOST else "ok", _with_reason(sentence, each)
        )


async def _sample_source(name: str, sample: Sampler) -> list[Finding]:
    """Sample one source. A failure is only a note, since a duel goes on without it."""
    try:
        usable = await sample()
    except MeshError as error:
        return [Finding("sources", "note", f"{name} gave no sample: {error}")]
    if not usable:
        return [Finding("sources", "note", f"{name} answers, but sent no records.")]
    failed = usable.count(False)
    sentence = f"{name}: {_share(failed, len(usable), 'record')} could not be read."
    return [Finding("sources", "note" if failed >= VENUE_JUMP * len(usable) else "ok", sentence)]


def _share(failed: int, read: int, noun: str) -> str:
    return f"{failed} of {counted(read, noun)} ({failed / max(read, 1):.0%})"


def _with_reason(sentence: str, count: DriftCount) -> str:
    return f"{sentence} {count.reason}" if count.reason else sentence
