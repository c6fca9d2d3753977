"""The temperature formula's error and its score beside the price, on recorded markets.

The folder holds `forecasts.jsonl` and `markets.jsonl`, which have a line for each station at each
reading, and a `SERIES_nws.csv` of results for each city.
The first two are in `data/history/` of github.com/dchaniel/weather-trading at 29dff29. The results
are in `neural-net/data/nws_daily/` of github.com/maxz073/kalshi-weather at 00475cd.

They hold only US highs and daily forecasts, where the formula reads hourly ones, and no readings.
"""

import csv
import json
import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path
from statistics import fmean, quantiles
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

from shared.formulas.formula import Span
from shared.formulas.temperature import model
from shared.formulas.temperature.rules import station_of

_HOUR = timedelta(hours=1)
_PEAK_AT = "15:00"
_LEADS_H = ((3, 9), (9, 15), (15, 24))
_OVERNIGHT_H = 9
"""With less time to go, the price knows the morning's readings, which the data lack."""
_FEE, _MARGIN, _WIDE_GAP = 0.07, 0.10, 0.15
_FOLDS = 4


class Contract(NamedTuple):
    span: Span
    bid: float
    ask: float


@dataclass(frozen=True)
class Case:
    """One city's day, as it looked at one moment. Temperatures are in °F."""

    station: str
    day: str
    lead: timedelta
    forecast: float
    result: float
    contracts: list[Contract]

    @property
    def miss(self) -> float:
        return self.result - self.forecast

    def chances(self, error: float) -> list[float]:
        peak = model.Peak(to_come=self.forecast + 1.8 * model.BETWEEN_READINGS_C, error=error)
        share = model.DOUBT / len(self.contracts)
        return [(1 - model.DOUBT) * peak.chance_of(each.span) + share for each in self.contracts]

    @property
    def prices(self) -> list[float]:
        middles = [(each.bid + each.ask) / 2 for each in self.contracts]
        return [each / sum(middles) for each in middles]

    @property
    def winner(self) -> int:
        return next(n for n, each in enumerate(self.contracts) if self.result < each.span.high)


def read_cases(folder: Path) -> Iterator[Case]:
    """Yields each full set of prices that has a result, and a forecast from the minute before."""
    results = {
        (row["ticker"], row["date"]): float(row["nws_high"])
        for path in folder.glob("*_nws.csv")
        for row in csv.DictReader(path.read_text("utf-8").splitlines())
        if row["nws_high"]
    }
    rows = [
        json.loads(line)
        for name in ("forecasts.jsonl", "markets.jsonl")
        for line in (folder / name).read_text("utf-8").splitlines()
    ]
    latest: dict[tuple[str, str], tuple[datetime, float | None]] = {}
    for row in sorted(rows, key=lambda each: (each["timestamp"], "contracts" in each)):
        at, station, day = datetime.fromisoformat(row["timestamp"]), row["station"], row["date"]
        if "models" in row:
            latest[station, day] = at, row["models"].get("nws")
        elif len(row["contracts"]) > 2:
            issued_at, forecast = latest.get((station, day), (at, None))
            result = results.get((row["contracts"][0]["ticker"].split("-")[0], day))
            if forecast is None or result is None or at - issued_at > timedelta(minutes=1):
                continue
            zone = ZoneInfo(station_of(station).zone)
            peak_at = datetime.fromisoformat(f"{day}T{_PEAK_AT}").replace(tzinfo=zone)
            yield Case(station, day, peak_at - at, forecast, result, _contracts(row["contracts"]))


def _contracts(rows: list[dict[str, Any]]) -> list[Contract]:
    """Reads tickers that end in T75 (under 75), B75.5 (75 or 76), and so on up to T82 (over 82)."""
    levels = sorted((float(row["ticker"].split("-", 2)[2][1:]), n) for n, row in enumerate(rows))
    edges = [-math.inf, levels[0][0] - 0.5, *(level + 1 for level, _ in levels[1:-1]), math.inf]
    return [
        Contract(Span(low, high), rows[n].get("yes_bid") or 0, rows[n].get("yes_ask") or 1)
        for (_, n), low, high in zip(levels, edges[:-1], edges[1:], strict=True)
    ]


def _first_of_each_day(cases: Sequence[Case], least_h: float, most_h: float) -> list[Case]:
    within = [each for each in cases if least_h <= each.lead / _HOUR < most_h]
    return list({(each.station, each.day): each for each in reversed(within)}.values())


def _log_loss(cases: Sequence[Case], chances: Callable[[Case], list[float]]) -> float:
    return fmean(-math.log(chances(each)[each.winner]) for each in cases)


def fitted_error(cases: Sequence[Case]) -> float:
    """Returns the deviation, to a tenth of a degree, that makes the exact results likeliest."""

    def likelihood(error: float) -> float:
        peak = model.Peak(to_come=1.8 * model.BETWEEN_READINGS_C, error=error)
        chances = (peak.chance_of(Span(each.miss - 0.5, each.miss + 0.5)) for each in cases)
        return sum(math.log(max(each, 1e-12)) for each in chances)

    return max((tenths / 10 for tenths in range(5, 80)), key=likelihood)


def held_out_errors(cases: Sequence[Case]) -> dict[str, float]:
    """Returns each day's deviation as fitted without the run of days that it lies in."""
    days = sorted({each.day for each in cases})
    fold = {day: n * _FOLDS // len(days) for n, day in enumerate(days)}
    fits = [fitted_error([each for each in cases if fold[each.day] != n]) for n in range(_FOLDS)]
    return {day: fits[fold[day]] for day in days}


def _bets(case: Case, chances: list[float]) -> Iterator[tuple[float, bool]]:
    """Yields the cost and the outcome of each side that the formula rates well above its cost."""
    for n, (chance, contract) in enumerate(zip(chances, case.contracts, strict=True)):
        won = n == case.winner
        for said, price, pays in (
            (chance, contract.ask, won),
            (1 - chance, 1 - contract.bid, not won),
        ):
            cost = price + _FEE * price * (1 - price)
            if said - cost >= _MARGIN:
                yield cost, pays


def _return(cases: Sequence[Case], chances: Callable[[Case], list[float]]) -> str:
    """Describes the return on one share a bet, with a 95% interval from resampling city-days."""
    bets = [list(_bets(each, chances(each))) for each in cases]
    totals = [(sum(cost for cost, _ in each), sum(pays for _, pays in each)) for each in bets]

    def of(sample: list[tuple[float, int]]) -> float:
        return sum(paid for _, paid in sample) / sum(cost for cost, _ in sample) - 1

    draw = random.Random(0)
    cuts = quantiles((of(draw.choices(totals, k=len(totals))) for _ in range(2000)), n=40)
    return f"{of(totals):+.0%} ({cuts[0]:+.0%} to {cuts[-1]:+.0%}) on {sum(map(len, bets))} bets"


def _print_score(name: str, cases: Sequence[Case], error: Callable[[Case], float]) -> None:
    def chances(case: Case) -> list[float]:
        return case.chances(error(case))

    gaps = [
        (chance, price, n == each.winner)
        for each in cases
        for n, (chance, price) in enumerate(zip(chances(each), each.prices, strict=True))
        if chance - price >= _WIDE_GAP
    ]
    said, priced, happened = (fmean(column) for column in zip(*gaps, strict=True))
    print(f"{name}: log loss {_log_loss(cases, chances):.2f}, return {_return(cases, chances)}")
    print(f"  Far above the price it said {said:.0%}, the price {priced:.0%}; {happened:.0%} won")


def print_temperature(folder: Path) -> None:
    cases = list(read_cases(folder))
    print("Hours before the peak: city-days, mean miss, root mean square miss, fitted deviation")
    for least, most in _LEADS_H:
        found = _first_of_each_day(cases, least, most)
        misses = [each.miss for each in found]
        size = math.sqrt(fmean(each**2 for each in misses))
        fit = fitted_error(found)
        print(f"{least} to {most}: {len(found)}, {fmean(misses):+.1f}, {size:.1f}, {fit}")
    cases = _first_of_each_day(cases, _OVERNIGHT_H, 24)
    lead_h, held_out = fmean(each.lead / _HOUR for each in cases), held_out_errors(cases)
    print(f"\n{len(cases)} city-days on {len(held_out)} days, {lead_h:.0f} hours before the peak")
    fits = sorted({*held_out.values()})
    print(f"Fitted deviation: {fitted_error(cases)}; with days held out: {fits}")
    print(f"The price: log loss {_log_loss(cases, lambda each: each.prices):.2f}")
    _print_score("A deviation of 2.0", cases, lambda _: 2.0)
    _print_score("Fitted on other days", cases, lambda each: held_out[each.day])
    _print_score("As shipped", cases, lambda each: 1.8 * model.forecast_error_c(each.lead))
