"""The duel desk's scores. A market counts once, by the first forecast made on it."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

from shared.duel.forecaster import FORMULA
from shared.llm.providers import BASELINE, BASELINE_LABEL
from shared.protocol.record import BEAR_OPENING, BULL_OPENING, MEAN_OF_OPENINGS, MINE
from shared.record.standings import Standing, call_of
from shared.scoring.events import join
from shared.scoring.metrics import Bin, Difference, Scores, calibration, difference, score
from shared.scoring.trust import Bar, Trust, edge_sentence

Row = dict[str, Any]
_MAIN = ("price", "judge", "final", "blend")


class Panel(BaseModel):
    """Each probability is scored, and set against the price, on the markets that have it."""

    n: int
    scores: dict[str, Scores]
    against_price: dict[str, Difference]
    judge_against_openings: Difference | None
    """The control: below zero, debating helped."""
    trust: Standing | None = None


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
        by_model[name] = (by_model.get(name) or _Table([]).panel([])).model_copy(
            update={"trust": standing}
        )
    return Scoreboard(**dict(scored) | {"by_model": by_model}, sentence=edge_sentence(trusts))


def headline(rows: Iterable[Row]) -> list[Row]:
    """Of the forecasts that count, oldest first, those that the overall scores rest on."""
    return _first_on_each_market(filter(_is_by_models, _priced(rows)))


def panels(rows: Sequence[Row]) -> Panels:
    """`rows` are the forecasts that count, oldest first."""
    table = _Table(rows)
    priced, firsts = _priced(rows), headline(rows)
    by_model = _grouped(priced, lambda row: row["forecaster"])
    by_prompt = _grouped(
        (row for row in priced if row["prompt_sha256"]),
        lambda row: f"{row['forecaster']} {row['prompt_sha256'][:8]}",
    )
    by_category = _grouped(firsts, lambda row: (row["category"] or "none").lower())
    self_reported = [row for row in rows if row["is_self_reported"]]
    by_models = _first_on_each_market(filter(_is_by_models, self_reported))
    places = _places(firsts)
    return Panels(
        overall=table.panel(firsts, own=priced),
        calibration={
            name: calibration(*columns[:2])
            for name in _MAIN
            if (columns := table.having(places, name))
        },
        by_model={
            BASELINE_LABEL if name == BASELINE else name: table.panel(group)
            for name, group in by_model.items()
        },
        by_prompt={name: table.panel(group) for name, group in by_prompt.items()},
        by_category={name: table.panel(group) for name, group in by_category.items()},
        self_reported=table.panel(by_models, own=self_reported),
    )


def _is_by_models(row: Row) -> bool:
    return row["forecaster"] != BASELINE and not row["forecaster"].endswith(f" ({FORMULA})")


def _priced(rows: Iterable[Row]) -> list[Row]:
    return [row for row in rows if not row["is_self_reported"] and row["price"] is not None]


def _first_on_each_market(rows: Iterable[Row]) -> list[Row]:
    """A forecast of several outcomes has a row for each."""
    firsts: dict[str, int] = {}
    return [row for row in rows if firsts.setdefault(row["counts_as"], row["seq"]) == row["seq"]]


def _grouped(rows: Iterable[Row], key: Callable[[Row], str]) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return {name: _first_on_each_market(group) for name, group in sorted(groups.items())}


def _places(rows: Iterable[Row]) -> NDArray[np.intp]:
    return np.array([row["place"] for row in rows], np.intp)


class _Table:
    """The rows' figures as columns, each read out once. A chance that a row lacks is NaN."""

    def __init__(self, rows: Sequence[Row]) -> None:
        for place, row in enumerate(rows):
            row["place"] = place
        named = json.loads(f"[{','.join(row['named'] for row in rows)}]")
        names = dict.fromkeys((BULL_OPENING, BEAR_OPENING, *chain.from_iterable(named), MINE))
        said = {name: np.array([each.get(name) for each in named], float) for name in names}
        price, final, blend, self._happened = (
            np.array([row[name] for row in rows], float)
            for name in ("price", "final", "blend", "happened")
        )
        bull, bear, mine = said.pop(BULL_OPENING), said.pop(BEAR_OPENING), said.pop(MINE)
        openings = {BULL_OPENING: bull, BEAR_OPENING: bear, MEAN_OF_OPENINGS: (bull + bear) / 2}
        self._chances = {"price": price, **openings, **said, "final": final, "blend": blend}
        self._chances[MINE] = mine
        self._events = np.array(join(map(call_of, rows))[0])

    def having(self, places: NDArray[np.intp], *names: str) -> list[Any]:
        """These chances, what happened and the event, where there are all of them. Or []."""
        if not self._chances.keys() >= {*names}:
            return []
        columns = [self._chances[name] for name in names]
        places = places[~np.isnan([column[places] for column in columns]).any(axis=0)]
        columns += [self._happened, self._events]
        return [column[places] for column in columns] if len(places) else []

    def panel(self, rows: Sequence[Row], own: Sequence[Row] | None = None) -> Panel:
        """Given `own`, it scores every probability, and the trader's first ones among those."""
        places = _places(rows)
        sources = dict.fromkeys(_MAIN if own is None else self._chances, places)
        if own is not None:
            lacks = np.isnan(self._chances[MINE]).tolist()
            sources[MINE] = _places(_first_on_each_market(r for r in own if not lacks[r["place"]]))
        control = self.having(places, "judge", MEAN_OF_OPENINGS)
        return Panel(
            n=len(rows),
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
