"""The duel desk's scores. A market counts once, by the first forecast made on it."""

import json
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any

import numpy as np
from pydantic import BaseModel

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
        by_model[name] = (by_model.get(name) or _panel([])).model_copy(update={"trust": standing})
    return Scoreboard(**dict(scored) | {"by_model": by_model}, sentence=edge_sentence(trusts))


def headline(rows: Iterable[Row]) -> list[Row]:
    """Of the forecasts that count, oldest first, those that the overall scores rest on."""
    return _first_on_each_market(row for row in _priced(rows) if row["forecaster"] != BASELINE)


def panels(rows: Sequence[Row]) -> Panels:
    """`rows` are the forecasts that count, oldest first."""
    names = _spread_out(rows)
    priced, firsts = _priced(rows), headline(rows)
    by_model = _grouped(priced, lambda row: row["forecaster"])
    by_prompt = _grouped(
        (row for row in priced if row["prompt_sha256"]),
        lambda row: f"{row['forecaster']} {row['prompt_sha256'][:8]}",
    )
    by_category = _grouped(firsts, lambda row: (row["category"] or "none").lower())
    self_reported = [row for row in rows if row["is_self_reported"]]
    by_models = _first_on_each_market(row for row in self_reported if row["forecaster"] != BASELINE)
    main = _Table(firsts, _MAIN)
    return Panels(
        overall=_panel(firsts, names, own=priced),
        calibration={
            name: calibration(*columns[:2]) for name in _MAIN if (columns := main.having(name))
        },
        by_model={
            BASELINE_LABEL if name == BASELINE else name: _panel(group)
            for name, group in by_model.items()
        },
        by_prompt={name: _panel(group) for name, group in by_prompt.items()},
        by_category={name: _panel(group) for name, group in by_category.items()},
        self_reported=_panel(by_models, names, own=self_reported),
    )


def _spread_out(rows: Sequence[Row]) -> list[str]:
    """Gives each row its event's number and its `chances` by name, and lists all the names."""
    names = dict.fromkeys(("price", BULL_OPENING, BEAR_OPENING, MEAN_OF_OPENINGS))
    named = json.loads(f"[{','.join(row['named'] for row in rows)}]")
    for row, chances, event in zip(rows, named, join(map(call_of, rows))[0], strict=True):
        names |= chances
        if BULL_OPENING in chances and BEAR_OPENING in chances:
            chances[MEAN_OF_OPENINGS] = (chances[BULL_OPENING] + chances[BEAR_OPENING]) / 2
        chances.update(price=row["price"], final=row["final"], blend=row["blend"])
        row["chances"], row["cluster"] = chances, event
    return [*(name for name in names if name != MINE), "final", "blend"]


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


class _Table:
    """Some rows as columns, each read out once. A chance that a row lacks is NaN."""

    def __init__(self, rows: Sequence[Row], names: Sequence[str]) -> None:
        self.chances = {
            name: np.array([row["chances"].get(name) for row in rows], float) for name in names
        }
        self._happened = np.array([row["happened"] for row in rows], float)
        self._events = np.array([row["cluster"] for row in rows], int)

    def having(self, *names: str) -> list[Any]:
        """These chances, what happened and the event, from the rows that have them all. Or []."""
        chances = [self.chances[name] for name in names if name in self.chances]
        if len(chances) < len(names) or not (has := ~np.isnan(chances).any(axis=0)).any():
            return []
        return [column[has] for column in (*chances, self._happened, self._events)]


def _panel(rows: Sequence[Row], names: Sequence[str] = _MAIN, own: Sequence[Row] = ()) -> Panel:
    """The trader's forecasts are taken from `own`, since theirs may come with a later duel."""
    table = _Table(rows, names)
    mine = _Table(_first_on_each_market(r for r in own if MINE in r["chances"]), (MINE, "price"))
    tables = dict.fromkeys(names, table) | {MINE: mine}
    control = table.having("judge", MEAN_OF_OPENINGS)
    return Panel(
        n=len(rows),
        scores={
            name: score(*columns[:2])
            for name, each in tables.items()
            if (columns := each.having(name))
        },
        against_price={
            name: difference(*columns)
            for name, each in tables.items()
            if name != "price" and (columns := each.having(name, "price"))
        },
        judge_against_openings=difference(*control) if control else None,
    )
