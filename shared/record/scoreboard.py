"""The duel desk's scores. A market counts once for each forecaster, by its first forecast."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import chain
from operator import itemgetter
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from shared.duel.forecaster import OUTSIDE, display_name, is_outside, runs_duels
from shared.llm.providers import BASELINE, BASELINE_LABEL
from shared.protocol.record import BEAR_OPENING, BULL_OPENING, MEAN_OF_OPENINGS, MINE
from shared.record.forecaster_trust import Standing, call_of
from shared.record.timeline import TimelinePoint, timeline
from shared.scoring.events import events_of
from shared.scoring.metrics import Bin, Difference, Scores, calibration, difference, score
from shared.scoring.trust import Bar, Trust, edge_sentence, leader
from shared.store.record import Scored

T = TypeVar("T")
Places = NDArray[np.intp]
_JOINED_BY = Scored._fields.index("happened")
_MAIN = ("price", "judge", "final", "blend")


class Panel(BaseModel):
    """A set of scores. Each probability is scored on the markets that have it."""

    name: str
    """Whose scores these are, for display."""
    n: int
    scores: dict[str, Scores]
    against_price: dict[str, Difference]
    judge_against_openings: Difference | None
    """The control: below zero, debating helped."""
    trust: Standing | None = None

    def with_scores_of(self, other: "Panel") -> "Panel":
        scores, gaps = self.scores | other.scores, self.against_price | other.against_price
        return self.model_copy(update={"scores": scores, "against_price": gaps})


class Scoreboard(BaseModel):
    sentence: str
    forecaster: str | None
    """The one that `sentence`, `overall`, `calibration` and `by_category` are about."""
    overall: Panel
    """That forecaster's scores, and the trader's own."""
    calibration: dict[str, list[Bin]]
    by_category: dict[str, Panel]
    by_model: dict[str, Panel]
    """Each forecaster's scores."""
    by_prompt: dict[str, Panel]
    self_reported: Panel
    """Scores on results given by hand, kept apart since nobody else can vouch for them."""


@dataclass(frozen=True)
class ForecasterScores:
    panel: Panel
    calibration: dict[str, list[Bin]] = field(default_factory=dict)
    by_category: dict[str, Panel] = field(default_factory=dict)
    timeline: list[TimelinePoint] = field(default_factory=list)


@dataclass(frozen=True)
class RecordScores:
    by_forecaster: dict[str, ForecasterScores]
    by_prompt: dict[str, Panel]
    mine: Panel
    self_reported: Panel

    def of(self, forecaster: str | None) -> ForecasterScores:
        """Return a forecaster's scores, which are empty until one of its markets resolves."""
        if forecaster in self.by_forecaster:
            return self.by_forecaster[forecaster]
        name = display_name(forecaster) if forecaster else ""
        return ForecasterScores(
            Panel(name=name, n=0, scores={}, against_price={}, judge_against_openings=None)
        )

    def headline(self, trusts: Mapping[str, Trust]) -> str | None:
        """Return the wealth test's leader, or else the models or name with most markets scored."""
        known = [id for id in self.by_forecaster if _is_by_models(id) or is_outside(id)]
        return leader(trusts) or max(known, key=lambda id: self.of(id).panel.n, default=None)


def scoreboard(scores: RecordScores, trusts: Mapping[str, Trust], bar: Bar) -> Scoreboard:
    """Join scores and standings. A forecaster has a standing before it has any score."""
    by_model = {}
    for id in sorted({*scores.by_forecaster, *trusts}):
        panel = scores.of(id).panel
        if id == BASELINE:
            by_model[BASELINE_LABEL] = panel
        else:
            standing = Standing.of(trusts.get(id, Trust(bar=bar)), id)
            by_model[id] = panel.model_copy(update={"trust": standing})
    headline = scores.headline(trusts)
    own = scores.of(headline)
    return Scoreboard(
        sentence=edge_sentence(own.panel.name, trusts.get(headline or "", Trust(bar=bar))),
        forecaster=headline,
        overall=own.panel.with_scores_of(scores.mine),
        calibration=own.calibration,
        by_category=own.by_category,
        by_model=by_model,
        by_prompt=scores.by_prompt,
        self_reported=scores.self_reported,
    )


def score_record(rows: Sequence[Scored]) -> RecordScores:
    """Score the forecasts that count, which are given oldest first."""
    table = _Table(rows)
    forecasters = table.grouped(table.priced, str, table.column("forecaster"))
    prompts, categories = table.column("prompt_sha256"), table.column("category")
    by_forecaster, by_prompt = {}, {}
    for id, every in forecasters.items():
        name, firsts = display_name(id), table.firsts(every)
        by_category = table.grouped(firsts, lambda each: (each or "none").lower(), categories)
        by_forecaster[id] = ForecasterScores(
            panel=table.panel(name, firsts, table.said_by_forecasters),
            calibration={
                source: calibration(*columns[:2])
                for source in _MAIN
                if (columns := table.having(firsts, source))
            },
            by_category={key: table.panel(name, each) for key, each in by_category.items()},
            timeline=timeline([rows[place] for place in firsts.tolist()]),
        )
        for hash, each in table.grouped(every, lambda hash: hash and hash[:8], prompts).items():
            by_prompt[f"{id} {hash}"] = table.panel(f"{name} {hash}", table.firsts(each))
    return RecordScores(
        by_forecaster=by_forecaster,
        by_prompt=by_prompt,
        mine=table.mine(table.priced),
        self_reported=_self_reported(table, rows),
    )


def _self_reported(table: "_Table", rows: Sequence[Scored]) -> Panel:
    firsts = table.firsts_by_models(table.self_reported)
    names = sorted({display_name(rows[place].forecaster) for place in firsts.tolist()})
    panel = table.panel(" and ".join(names), firsts, table.said_by_forecasters)
    return panel.with_scores_of(table.mine(table.self_reported))


def _is_by_models(forecaster: str) -> bool:
    return forecaster != BASELINE and runs_duels(forecaster)


def _numbered(values: Iterable[T]) -> tuple[Places, list[T]]:
    """Return each value's place among the distinct ones, and those."""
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
        said.pop(OUTSIDE, None)  # It is its forecaster's only probability, and so `final`.
        price, final, blend, self._happened = (
            np.array(self.column(name), float) for name in ("price", "final", "blend", "happened")
        )
        bull, bear, mine = said.pop(BULL_OPENING), said.pop(BEAR_OPENING), said.pop(MINE)
        openings = {BULL_OPENING: bull, BEAR_OPENING: bear, MEAN_OF_OPENINGS: (bull + bear) / 2}
        self._chances = {"price": price, **openings, **said, "final": final, "blend": blend}
        self.said_by_forecasters = tuple(self._chances)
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

    def column(self, name: str) -> list[Any]:
        return list(map(itemgetter(Scored._fields.index(name)), self._rows))

    def firsts(self, places: Places) -> Places:
        """Return the rows of each market's first forecast among these, one for each outcome."""
        _, first, market = np.unique(self._market[places], return_index=True, return_inverse=True)
        seq = self._seq[places]
        return places[np.flatnonzero(seq == seq[first][market])]

    def firsts_by_models(self, places: Places) -> Places:
        return self.firsts(places[self._is_by_models[places]])

    def grouped(
        self, places: Places, name_of: Callable[[Any], str | None], column: list[Any]
    ) -> dict[str, Places]:
        """Group rows by the name that their value in a column gives them, if it gives one."""
        value, values = _numbered(map(column.__getitem__, places.tolist()))
        group, names = _numbered(map(name_of, values))
        group = group[value]
        return dict(sorted((name, places[group == n]) for n, name in enumerate(names) if name))

    def having(self, places: Places, *names: str) -> list[Any]:
        """Return columns of these chances, the result and the event, for rows with all; or []."""
        if not self._chances.keys() >= {*names}:
            return []
        columns = [self._chances[name] for name in names]
        places = places[~np.isnan([column[places] for column in columns]).any(axis=0)]
        columns += [self._happened, self._events]
        return [column[places] for column in columns] if len(places) else []

    def mine(self, places: Places) -> Panel:
        """Score the trader's first forecast of each market, whoever debated it."""
        return self.panel(MINE, self.firsts(places[~np.isnan(self._chances[MINE][places])]), [MINE])

    def panel(self, name: str, places: Places, sources: Sequence[str] = _MAIN) -> Panel:
        control = self.having(places, "judge", MEAN_OF_OPENINGS)
        return Panel(
            name=name,
            n=len(places),
            scores={
                source: score(*columns[:2])
                for source in sources
                if (columns := self.having(places, source))
            },
            against_price={
                source: difference(*columns)
                for source in sources
                if source != "price" and (columns := self.having(places, source, "price"))
            },
            judge_against_openings=difference(*control) if control else None,
        )
