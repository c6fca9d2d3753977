"""The temperature formula: from the rules, the readings and the forecast to a probability."""

import asyncio
import math
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
from itertools import pairwise
from zoneinfo import ZoneInfo

from mesh.errors import MeshError
from shared.duel.terms import Brief
from shared.formulas.feeds import Feeds, or_error
from shared.formulas.formula import (
    Declined,
    Formula,
    FormulaEvidence,
    FormulaResult,
    Span,
    for_every_outcome,
    in_utc,
)
from shared.formulas.temperature import model, rules, sources
from shared.formulas.temperature.model import Peak
from shared.formulas.temperature.rules import Terms
from shared.formulas.temperature.sources import Outlook, Point, StationReport
from shared.specialists.findings import Item

_HOUR, _SIX_HOURS = timedelta(hours=1), timedelta(hours=6)
_LONGEST_SILENCE = timedelta(hours=2, minutes=10)
"""The longest gap allowed between readings: one missed hour, but not two."""
_FRESH_FORECAST = timedelta(hours=18)
_RAW_MODEL_ERROR = 1.25
"""How much more MET Norway errs: unlike the NWS, it does not fit its model to stations."""


async def _answer(brief: Brief, feeds: Feeds, gathered: FormulaEvidence) -> FormulaResult:
    terms = rules.read(brief)
    if feeds.is_replay:
        raise Declined("Past weather forecasts are not published, so it cannot be replayed.")
    if feeds.at > terms.ends_at + timedelta(days=2):
        raise Declined("The day ended over two days ago.")
    day = _Day(terms, feeds.at, gathered)
    reports, outlook = await asyncio.gather(
        or_error(sources.reports(feeds, terms.station, terms.starts_at)),
        or_error(sources.outlook(feeds, terms.station)),
    )
    if isinstance(reports, MeshError):
        gathered.missing["Readings"], reports = str(reports), []
    peak = day.observed_peak(reports)
    if feeds.at < terms.ends_at:
        if isinstance(outlook, MeshError):
            raise outlook
        peak = day.with_forecast(peak, outlook, reports)
    day.require_readings(reports)
    found = {
        name: peak.chance_of(span if terms.is_high else Span(-span.high, -span.low))
        for name, span in terms.spans.items()
    }
    data_at = max(each.published_at for each in gathered.evidence if each.published_at)
    return FormulaResult(_reading(terms), for_every_outcome(brief, found, model.DOUBT), data_at)


@dataclass(frozen=True)
class _Day:
    terms: Terms
    now: datetime
    gathered: FormulaEvidence

    def observed_peak(self, reports: list[StationReport]) -> Peak:
        terms, readings = self.terms, self._readings(reports)
        if not readings:
            return Peak()
        extremes = self._six_hour_extremes(reports)
        best, latest = max(readings, key=self._height), readings[-1]
        code = terms.station.code
        text = f"The last of {len(readings)} readings was {self._describe(latest)}."
        if extremes:
            record = self._describe(max(extremes, key=self._height))
            text += f" Between readings, the station's six-hour reports give {record}."
        self.gathered.evidence.append(
            Item(
                title=f"The {self._word} reading so far at {code} is {self._describe(best)}",
                text=text,
                source=sources.AVIATION_WEATHER,
                url=f"https://aviationweather.gov/data/metar/?ids={code}",
                published_at=latest.at,
            )
        )
        read = self._sign * _rounded(self._sign * max(map(self._height, readings + extremes)))
        unwatched = [
            self._height(each)
            for each in readings
            if terms.is_continuous
            and not any(end.at - _SIX_HOURS <= each.at <= end.at for end in extremes)
        ]
        return Peak(read, max(unwatched, default=-math.inf), self._width(model.BETWEEN_READINGS_C))

    def with_forecast(self, peak: Peak, outlook: Outlook, reports: list[StationReport]) -> Peak:
        terms, start = self.terms, max(self.now, self.terms.starts_at)
        if self.now - outlook.issued_at > _FRESH_FORECAST:
            raise Declined(f"The forecast is stale: it was issued at {in_utc(outlook.issued_at)}.")
        hours = [each for each in outlook.hours if start <= each.at <= terms.ends_at]
        if not hours or _longest_gap(start, hours, terms.ends_at) > _HOUR:
            raise Declined("The hourly forecast does not cover that day yet.")
        miss = self._present_miss(outlook, reports)
        corrected = (
            Point(at, celsius + (miss or 0) * model.lasting_share(at - self.now))
            for at, celsius in hours
        )
        best, told = max(corrected, key=self._height), self._describe(max(hours, key=self._height))
        course = ", ".join(map(self._describe, hours[::2]))
        running = f" The latest reading is {self._width(miss):+.1f}° from it." if miss else ""
        self.gathered.evidence.append(
            Item(
                title=f"The {self._word} still forecast for {terms.day} at the station is {told}",
                text=f"Issued at {in_utc(outlook.issued_at)}, in local time: {course}.{running}",
                source=outlook.source,
                published_at=outlook.issued_at,
            )
        )
        error = model.forecast_error_c(best.at - self.now)
        error *= 1 if miss is None else model.unexplained_share(best.at - self.now)
        error *= 1 if outlook.source == sources.NWS else _RAW_MODEL_ERROR
        to_come = self._height(best) + self._width(model.BETWEEN_READINGS_C) * terms.is_continuous
        return replace(peak, to_come=to_come, error=self._width(error))

    def require_readings(self, reports: list[StationReport]) -> None:
        start, end = self.terms.starts_at, min(self.now, self.terms.ends_at)
        if _longest_gap(start, self._readings(reports), end) > _LONGEST_SILENCE:
            raise Declined(f"Some of the day's readings at {self.terms.station.code} are missing.")

    def _readings(self, reports: list[StationReport]) -> list[Point]:
        start, end = self.terms.starts_at, self.terms.ends_at
        counted = [e for e in reports if not (self.terms.is_routine_only and e.is_special)]
        return [each for each in _points(counted) if start <= each.at < end]

    def _six_hour_extremes(self, reports: list[StationReport]) -> list[Point]:
        """Return the six-hour extremes that lie wholly in the day, if the rules count them."""
        terms = self.terms
        found = ((e.at, e.six_hour_high if terms.is_high else e.six_hour_low) for e in reports)
        return [
            Point(at, celsius)
            for at, celsius in found
            if terms.is_climate_day
            and celsius is not None
            and terms.starts_at + _SIX_HOURS <= at <= terms.ends_at
        ]

    def _present_miss(self, outlook: Outlook, reports: list[StationReport]) -> float | None:
        """Return how far the latest reading is above the forecast, if there is a current one."""
        for reading in _points(reports)[-1:]:
            nearest = min(outlook.hours, key=lambda each: abs(each.at - reading.at))
            if abs(nearest.at - reading.at) <= _HOUR / 2 and self.now - reading.at <= 2 * _HOUR:
                return reading.celsius - nearest.celsius
        return None

    @property
    def _sign(self) -> int:
        return 1 if self.terms.is_high else -1

    @property
    def _word(self) -> str:
        return "highest" if self.terms.is_high else "lowest"

    def _width(self, celsius: float) -> float:
        return celsius * 1.8 if self.terms.unit == "F" else celsius

    def _degrees(self, point: Point) -> float:
        return self._width(point.celsius) + 32 * (self.terms.unit == "F")

    def _height(self, point: Point) -> float:
        return self._sign * self._degrees(point)

    def _describe(self, point: Point) -> str:
        local = point.at.astimezone(ZoneInfo(self.terms.station.zone))
        return f"{_rounded(self._degrees(point))}°{self.terms.unit} at {local:%H:%M}"


def _points(reports: list[StationReport]) -> list[Point]:
    return [Point(each.at, each.celsius) for each in reports if each.celsius is not None]


def _rounded(degrees: float) -> int:
    """Round to a whole degree as weather stations do: a half goes up, even below zero."""
    return math.floor(round(degrees, 6) + 0.5)


def _longest_gap(start: datetime, points: list[Point], end: datetime) -> timedelta:
    return max(b - a for a, b in pairwise([start, *(each.at for each in points), end]))


def _reading(terms: Terms) -> str:
    extreme = "highest" if terms.is_high else "lowest"
    reading = "routine (not SPECI) reading" if terms.is_routine_only else "reported reading"
    counted = "temperature at any moment" if terms.is_continuous else reading
    clock = "standard" if terms.is_climate_day else "clock"
    return (
        f"Read as the {extreme} {counted} at {terms.station.name} ({terms.station.code}) on "
        f"{terms.day} in local {clock} time, from {in_utc(terms.starts_at)} to "
        f"{in_utc(terms.ends_at)}, in whole °{terms.unit}."
    )


TEMPERATURE = Formula(
    name="temperature",
    concerns=rules.is_daily_temperature,
    read=rules.read,
    answer=_answer,
    search="highest temperature",
    samples={
        sources.AVIATION_WEATHER: sources.sample_reports,
        sources.NWS: partial(sources.sample_outlook, station="KLGA"),
        "MET Norway": partial(sources.sample_outlook, station="EGLC"),
    },
)
