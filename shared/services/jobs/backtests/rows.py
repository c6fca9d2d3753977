"""Past markets from a file: ForecastBench's sets, its JSON Lines extract, or a CSV."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ConfigDict, ValidationError

from mesh.errors import MeshError, explain
from shared.clock import Moment
from shared.config.json_toml import read_text
from shared.config.venues import VENUES
from shared.markets.dates import day_comes_first, read_deadline
from shared.markets.market import MAX_RULES_CHARS, Market, Outcome
from shared.markets.offline import id_for
from shared.markets.price_scale import PriceScale
from shared.markets.row_files import (
    Raw,
    fields_of,
    find_sheet,
    is_blank,
    is_json,
    json_rows,
    parse_json,
    yes_or_no,
)

MAX_FILE_BYTES = 100_000_000
_IN_CENTS = ("price_cents", "price_(cents)", "price_(¢)", "cents")
_NAMES = {
    "id": ("id", "market_id"),
    "question": ("question", "title"),
    "price": ("freeze_datetime_value", "price", "market_price", "probability", *_IN_CENTS),
    "forecast_at": ("freeze_datetime", "forecast_date", "date", "as_of"),
    "outcome": ("resolved_to", "outcome", "result", "resolution"),
    "resolved_at": ("resolution_date", "resolved_at", "resolved_date"),
    "closes_at": ("market_info_close_datetime", "close_date", "closes_at"),
    "category": ("category", "source"),
}
_NEEDED = ("question", "price", "forecast_at", "outcome", "resolved_at")
_DATES = ("forecast_at", "resolved_at", "closes_at")
_RULES = (
    "rules",
    "description",
    "background",
    "resolution_criteria",
    "market_info_resolution_criteria",
)
_CROWDS = (*VENUES, "metaculus", "infer")


class Row(BaseModel):
    model_config = ConfigDict(frozen=True)

    market: Market
    """All that the mesh is told. Its `fetched_at` is the moment of the forecast."""
    happened: int
    resolved_at: Moment

    def may_be_remembered(self, cutoff: date | None) -> bool:
        """Return whether a model trained up to `cutoff` may know it. With no cut-off, it may."""
        return cutoff is None or self.resolved_at.date() <= cutoff

    @property
    def price(self) -> float:
        return float(self.market.outcomes[0].price or 0)


@dataclass
class Dataset:
    rows: list[Row] = field(default_factory=list)
    skipped: list[str] = field(default_factory=list)


def read_dataset(path: Path, resolutions: Path | None = None) -> Dataset:
    text = read_text(path, MAX_FILE_BYTES)

    def read_resolutions(name: str) -> str:
        return read_text(resolutions or path.with_name(name), MAX_FILE_BYTES)

    return parse_dataset(path, text, read_resolutions)


def parse_dataset(
    path: Path, text: str, read_resolutions: Callable[[str], str] | None = None
) -> Dataset:
    """Parse a dataset's text. `path` only names it, and its suffix gives the format."""
    if not is_json(path, text):
        raws = list(_csv_rows(path, text))
    elif isinstance(document := parse_json(text), dict) and {"questions", "resolutions"} & set(
        document
    ):
        raws = list(_native_rows(path, document, read_resolutions))
    else:
        raws = list(json_rows(text))
    dates = (str(_pick(raw, name)) for _, raw in raws if isinstance(raw, dict) for name in _DATES)
    day_first, dataset, seen = day_comes_first(dates), Dataset(), dict[str, str]()
    scale = PriceScale.of(_price(raw) for _, raw in raws if isinstance(raw, dict))
    for where, raw in raws:
        try:
            row = _row(raw, day_first, scale)
            if (first := seen.setdefault(row.market.id, where)) != where:
                raise ValueError(f"it repeats the market of {first}")
            dataset.rows.append(row)
        except ValidationError as error:
            dataset.skipped.append(f"{where}: {explain(error)}")
        except ValueError as error:
            dataset.skipped.append(f"{where}: {error}")
    if not dataset.rows:
        raise MeshError(f"{path} has no usable row ({next(iter(dataset.skipped), 'it is empty')}).")
    return dataset


def _pick(raw: dict[str, Any], name: str) -> Any:
    """Return a field from the first of its columns that the file has, or None if blank."""
    value = next((raw[key] for key in _NAMES[name] if key in raw), None)
    return None if is_blank(value) else value


def _price(raw: dict[str, Any]) -> Any:
    """Return the price, with any unit that its column's name gives it."""
    written = _pick(raw, "price")
    is_in_cents = next((key for key in _NAMES["price"] if key in raw), None) in _IN_CENTS
    return f"{written}¢" if is_in_cents and str(written)[-1:].isdigit() else written


def _row(raw: dict[str, Any] | str, day_first: bool | None, scale: PriceScale) -> Row:
    if isinstance(raw, str):
        raise ValueError(raw)
    fields = {name: _pick(raw, name) for name in _NAMES}
    if missing := next((name for name in _NEEDED if fields[name] is None), None):
        raise ValueError(
            f"it has no {_NAMES[missing][missing in ('price', 'forecast_at', 'outcome')]}"
        )
    if (happened := yes_or_no(fields["outcome"])) is None:
        written = str(fields["outcome"]).strip().lower()
        raise ValueError(f"its outcome, {written[:20]}, is not yes or no")
    forecast_at, resolved_at = (read_deadline(fields[name], day_first) for name in _DATES[:2])
    closes_at = read_deadline(fields["closes_at"], day_first) if fields["closes_at"] else None
    if resolved_at <= forecast_at:
        raise ValueError("it had resolved by its forecast date")
    price, question = scale.read(_price(raw)), str(fields["question"])
    rules = (str(raw.get(name) or "").strip() for name in _RULES)
    market = Market(
        venue="backtest",
        # A question that recurs is another market each time that it resolves.
        id=id_for(f"{raw.get('source')} {fields['id']} {question} {resolved_at}"),
        question=question,
        rules="\n\n".join(part for part in rules if part not in ("", "N/A"))[:MAX_RULES_CHARS],
        outcomes=[
            Outcome(name=name, price=each, cost_to_back=each, cost_to_oppose=1 - each)
            for name, each in (("Yes", price), ("No", 1 - price))
        ],
        closes_at=closes_at,
        category=fields["category"] and str(fields["category"]),
        fetched_at=forecast_at,
    )
    return Row(market=market, happened=happened, resolved_at=resolved_at)


def _native_rows(
    path: Path, document: dict[str, Any], read_resolutions: Callable[[str], str] | None
) -> Iterator[Raw]:
    if not isinstance(document.get("questions"), list):
        raise MeshError(
            f"{path} holds no questions; give the question set, with this one beside it."
        )
    due = Path(str(document.get("forecast_due_date"))).name
    if read_resolutions is None:
        raise MeshError(
            "A ForecastBench question set is two files; backtest it from the command line."
        )
    found = parse_json(read_resolutions(f"{due}_resolution_set.json"))
    if not isinstance(found, dict) or not isinstance(found.get("resolutions"), list):
        raise MeshError(f"The resolutions for {path} are not a ForecastBench resolution set.")
    # Until `resolved` is true, `resolved_to` is only the latest price.
    results = {
        str((each.get("source"), each.get("id"))): each
        for each in found["resolutions"]
        if isinstance(each, dict) and each.get("resolved") is True
    }
    for number, question in enumerate(document["questions"], 1):
        where, raw = f"question {number}", fields_of(question)
        if isinstance(raw, str):
            yield where, raw
        elif raw.get("source") not in _CROWDS or not isinstance(raw.get("id"), str):
            yield where, "it is a dataset or combination question, with no market price"
        elif result := results.get(str((raw["source"], raw["id"]))):
            yield where, raw | {key: result.get(key) for key in ("resolved_to", "resolution_date")}
        else:
            yield where, "it has not resolved"


def _csv_rows(path: Path, text: str) -> Iterator[Raw]:
    read = {key for keys in (*_NAMES.values(), _RULES) for key in keys}
    sheet = find_sheet(path, text, _is_header, read)
    if sheet is None:
        raise MeshError(
            f"{path} has no header row with a question column; see docs/score-anyone.md."
        )
    for name in _NEEDED:
        if not set(_NAMES[name]) & set(sheet.columns):
            raise MeshError(f"{path} has no column called {' or '.join(_NAMES[name])}.")
    return sheet.rows()


def _is_header(names: list[str]) -> bool:
    return len(names) > 2 and bool(set(_NAMES["question"]) & set(names))
