"""The duel desk's scores. A market counts once, by the first forecast made on it."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from pydantic import BaseModel

from shared.llm.providers import BASELINE, BASELINE_LABEL
from shared.scoring.fitting import fit_trust
from shared.scoring.metrics import (
    Bin,
    Difference,
    Scores,
    calibration,
    difference,
    edge_sentence,
    score,
)
from shared.scoring.trust import Bar

Row = dict[str, Any]
FORECASTERS = (
    "price",
    "bull_opening",
    "bear_opening",
    "mean_of_openings",
    "judge",
    "blend",
    "mine",
)


class Standing(BaseModel):
    resolved: int
    weight: float
    z: float | None
    proven: bool
    shortfall: str | None


class Panel(BaseModel):
    """Each forecaster is scored, and set against the price, on the markets that it forecast."""

    n: int
    scores: dict[str, Scores]
    against_price: dict[str, Difference]
    judge_against_openings: Difference | None
    """The control: below zero, debating helped."""
    trust: Standing | None = None


class Scoreboard(BaseModel):
    sentence: str
    overall: Panel
    calibration: dict[str, list[Bin]]
    by_model: dict[str, Panel]
    by_prompt: dict[str, Panel]
    by_category: dict[str, Panel]
    self_reported: Panel
    """Apart from all the rest, since nobody else can vouch for these outcomes."""


def scoreboard(rows: Sequence[Row], bar: Bar) -> Scoreboard:
    """`rows` are the forecasts that count, oldest first."""
    for row in rows:
        bull, bear = row["bull_opening"], row["bear_opening"]
        row["mean_of_openings"] = None if bull is None or bear is None else (bull + bear) / 2
    priced = [row for row in rows if not row["is_self_reported"] and row["price"] is not None]
    by_models = [row for row in priced if row["model"] != BASELINE]
    firsts = _first_on_each_market(by_models)
    overall = _panel(firsts, own=priced)
    by_model = {}
    for model, group in _grouped(priced, lambda row: row["model"]).items():
        panel = by_model[BASELINE_LABEL if model == BASELINE else model] = _panel(group)
        if model != BASELINE:
            trust = fit_trust([(row["price"], row["judge"], row["happened"]) for row in group], bar)
            panel.trust = Standing(
                **{name: getattr(trust, name) for name in ("resolved", "weight", "z", "shortfall")},
                proven=trust.is_proven,
            )
    by_prompt = _grouped(by_models, lambda row: f"{row['model']} {row['prompt_sha256'][:8]}")
    by_category = _grouped(firsts, lambda row: (row["category"] or "none").lower())
    self_reported = [row for row in rows if row["is_self_reported"]]
    return Scoreboard(
        sentence=edge_sentence(overall.against_price.get("judge")),
        overall=overall,
        calibration={
            name: calibration(*_columns(firsts, name))
            for name in ("price", "judge", "blend")
            if firsts
        },
        by_model=by_model,
        by_prompt={name: _panel(group) for name, group in by_prompt.items()},
        by_category={name: _panel(group) for name, group in by_category.items()},
        self_reported=_panel(
            _first_on_each_market(row for row in self_reported if row["model"] != BASELINE),
            own=self_reported,
        ),
    )


def _first_on_each_market(rows: Iterable[Row]) -> list[Row]:
    firsts: dict[str, Row] = {}
    for row in rows:
        firsts.setdefault(row["counts_as"], row)
    return list(firsts.values())


def _grouped(rows: Iterable[Row], key: Callable[[Row], str]) -> dict[str, list[Row]]:
    groups = defaultdict(list)
    for row in rows:
        groups[key(row)].append(row)
    return {name: _first_on_each_market(group) for name, group in sorted(groups.items())}


def _columns(rows: Sequence[Row], *names: str) -> list[list[Any]]:
    for name in names:
        rows = [row for row in rows if row[name] is not None]
    return [[row[name] for row in rows] for name in (*names, "happened")]


def _panel(rows: Sequence[Row], own: Sequence[Row] | None = None) -> Panel:
    """Given `own`, it is a full panel, which also scores the trader's forecasts among those."""
    sources = dict.fromkeys(("price", "judge", "blend") if own is None else FORECASTERS, rows)
    if own is not None:
        sources["mine"] = _first_on_each_market(row for row in own if row["mine"] is not None)
    alone = {name: _columns(source, name) for name, source in sources.items()}
    paired = {
        name: _columns(source, name, "price") for name, source in sources.items() if name != "price"
    }
    control = _columns(rows, "judge", "mean_of_openings")
    return Panel(
        n=len(rows),
        scores={name: score(*columns) for name, columns in alone.items() if columns[0]},
        against_price={
            name: difference(*columns) for name, columns in paired.items() if columns[0]
        },
        judge_against_openings=difference(*control) if control[0] else None,
    )
