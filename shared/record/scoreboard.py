"""The duel desk's scores. A market counts once, by the first forecast made on it."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from operator import itemgetter
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from shared.duel.forecaster import is_formula
from shared.llm.providers import BASELINE, BASELINE_LABEL
from shared.protocol.record import BEAR_OPENING, BULL_OPENING, MEAN_OF_OPENINGS, MINE
from shared.record.standings import Standing, call_of
from shared.record.timeline import TimelinePoint, timeline
from shared.scoring.events import events_of
from shared.scoring.metrics import Bin, Difference, Scores, calibration, difference, score
from shared.scoring.trust import Bar, Trust, edge_sentence
from shared.store.record import Scored

T = TypeVar("T")
Places = NDArray[np.intp]
_JOINED_BY = Scored._fields.index("happened")
_MAIN = ("price", "judge", "final", "blend")


class Panel(BaseModel):
    """Each probability is scored, and set against the price, on the markets that have it."""

    n: int
    scores: dict[str, Scores]
    against_price: dict[str, Difference]
    judge_against_openings: Difference | None
    """The control: below zero, debating helped."""
    trust: Standing | None = None


_UNSCORED = Panel(n=0, scores={}, against_price={}, judge_against_openings=None)


class Panels(BaseModel):
    overall: Panel
    """All forecasters together. It describes, and proves nothing."""
    calibration: dict[str, list[Bin]]
    by_model: dict[str, Panel]
    """By forecaster."""
    by_prompt: dict[str, Panel]
    by_category: dict[str, Panel]
    self_reported: Panel
    """Apart from all the rest, since nobody else can vouch for these outcomes."""


class Scoreboard(Panels):
    sentence: str


def scoreboard(scored: Panels, trusts: Mapping[str, Trust], bar: Bar) -> Scoreboard:
    """A forecaster has a standing from its first open event, before it has any score."""
    by_model = dict(scored.by_model)
    for name in sorted({*by_model, *trusts} - {BASELINE_LABEL}):
        standing = Standing.of(trusts.get(name, Trust(bar=bar)))
        by_model[name] = (by_model.get(name) or _UNSCORED).model_copy(update={"trust": standing})
    return Scoreboard(**dict(scored) | {"by_model": by_model}, sentence=edge_sentence(trusts))


def headline(rows: Sequence[Scored]) -> list[Scored]:
    """Of the forecasts that count, oldest first, those that the overall scores rest on."""
    return [rows[place] for place in _Table(rows).headline.tolist()]


def panels(rows: Sequence[Scored]) -> tuple[Panels, list[TimelinePoint]]:
    """`rows` are the forecasts that count, oldest first."""
    table = _Table(rows)
    priced, firsts, self_reported = table.priced, table.headline, table.self_reported
    forecaster, prompt = table.column("forecaster"), table.column("prompt_sha256")
    by_model = table.grouped(priced, str, forecaster)
    by_prompt = table.grouped(
        priced, lambda name, hash: hash and f"{name} {hash[:8]}", forecaster, prompt
    )
    by_category = table.grouped(
        firsts, lambda name: (name or "none").lower(), table.column("category")
    )
    scores = Panels(
        overall=table.panel(firsts, own=priced),
        calibration={
            name: calibration(*columns[:2])
            for name in _MAIN
            if (columns := table.having(firsts, name))
        },
        by_model={
            BASELINE_LABEL if name == BASELINE else name: table.panel(group)
            for name, group in by_model.items()
        },
        by_prompt={name: table.panel(group) for name, group in by_prompt.items()},
        by_category={name: table.panel(group) for name, group in by_category.items()},
        self_reported=table.panel(table.firsts_by_models(self_reported), own=self_reported),
    )
    return scores, timeline([rows[place] for place in firsts.tolist()])


def _is_by_models(forecaster: str) -> bool:
    return forecaster != BASELINE and not is_formula(forecaster)


def _numbered(values: Iterable[T]) -> tuple[Places, list[T]]:
    """Each value's place among the distinct ones, and those."""
    distinct: dict[T, int] = {}
    numbers = [distinct.setdefault(value, len(distinct)) for value in values]
    return np.array(numbers, np.intp), list(distinct)


class _Table:
    """The rows' figures as columns, each read out once. A chance that a row lacks is NaN."""

    def __init__(self, rows: Sequence[Scored]) -> None:
        self._rows = rows
        named = json.loads(f"[{','.join(self.column('named'))}]")
        names = dict.fromkeys((BULL_OPENING, BEAR_OPENING, *chain.from_iterable(named), MINE))
        said = {name: np.array([each.get(name) for each in named], float) for name in names}
        price, final, blend, self._happened = (
            np.array(self.column(name), float) for name in ("price", "final", "blend", "happened")
        )
        bull, bear, mine = said.pop(BULL_OPENING), said.pop(BEAR_OPENING), said.pop(MINE)
        openings = {BULL_OPENING: bull, BEAR_OPENING: bear, MEAN_OF_OPENINGS: (bull + bear) / 2}
        self._chances = {"price": price, **openings, **said, "final": final, "blend": blend}
        self._chances[MINE] = mine
        self._events = np.array(events_of(call_of(row[:_JOINED_BY]) for row in rows))
        self._seq, self._market = (
            np.array(self.column("seq")),
            _numbered(self.column("counts_as"))[0],
        )
        forecaster, forecasters = _numbered(self.column("forecaster"))
        self._is_by_models = np.array([*map(_is_by_models, forecasters)], bool)[forecaster]
        is_self_reported = np.array(self.column("is_self_reported"), bool)
        self.self_reported = np.flatnonzero(is_self_reported)
        self.priced = np.flatnonzero(~is_self_reported & ~np.isnan(price))
        self.headline = self.firsts_by_models(self.priced)

    def column(self, name: str) -> list[Any]:
        return list(map(itemgetter(Scored._fields.index(name)), self._rows))

    def firsts(self, places: Places) -> Places:
        """Each market's first forecast among these. One of several outcomes has a row for each."""
        _, first, market = np.unique(self._market[places], return_index=True, return_inverse=True)
        seq = self._seq[places]
        return places[np.flatnonzero(seq == seq[first][market])]

    def firsts_by_models(self, places: Places) -> Places:
        return self.firsts(places[self._is_by_models[places]])

    def grouped(
        self, places: Places, name_of: Callable[..., str | None], *columns: list[Any]
    ) -> dict[str, Places]:
        """By the name that their values in these columns give them, if any."""
        kind, kinds = _numbered(zip(*columns, strict=True))
        group, names = _numbered(name_of(*each) for each in kinds)
        group = group[kind[places]]
        members = {name: places[group == n] for n, name in enumerate(names) if name}
        return {name: self.firsts(each) for name, each in sorted(members.items()) if len(each)}

    def having(self, places: Places, *names: str) -> list[Any]:
        """These chances, what happened and the event, where there are all of them. Or []."""
        if not self._chances.keys() >= {*names}:
            return []
        columns = [self._chances[name] for name in names]
        places = places[~np.isnan([column[places] for column in columns]).any(axis=0)]
        columns += [self._happened, self._events]
        return [column[places] for column in columns] if len(places) else []

    def panel(self, places: Places, own: Places | None = None) -> Panel:
        """Given `own`, it scores every probability, and the trader's first ones among those."""
        sources = dict.fromkeys(_MAIN if own is None else self._chances, places)
        if own is not None:
            sources[MINE] = self.firsts(own[~np.isnan(self._chances[MINE][own])])
        control = self.having(places, "judge", MEAN_OF_OPENINGS)
        return Panel(
            n=len(places),
            scores={
                name: score(*columns[:2])
                for name, each in sources.items()
                if (columns := self.having(each, name))
            },
            against_price={
                name: difference(*columns)
                for name, each in sources.items()
                if name != "price" and (columns := self.having(each, name, "price"))
            },
            judge_against_openings=difference(*control) if control else None,
        )
