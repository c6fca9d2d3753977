"""What a temperature market's rules ask: which station, which hours, which unit, which ranges."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta
from functools import cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

import airportsdata

from shared.duel.terms import Brief
from shared.formulas import rule_sentences
from shared.formulas.formula import Declined, Span
from shared.formulas.rule_sentences import DAY

_DAILY = re.compile(r"\b(high(est)?|low(est)?|max(imum)?|min(imum)?) temp", re.IGNORECASE)
_READINGS = (
    r"This market will resolve to the temperature range that contains the "
    r"(?P<extreme>highest|lowest) temperature recorded (?:by NOAA )?at .{1,100} "
    rf"in degrees (?P<unit>Fahrenheit|Celsius) on (?P<day>{DAY})"
)
_ROUTINE = (
    r"This market will resolve to the temperature range that contains the "
    r"(?P<extreme>highest|lowest) temperature reported at .{1,100} "
    rf"\((?P<station>[a-z][a-z0-9]{{3}})\) on (?P<day>{DAY})"
)
_ROUTINE_UNIT = r"Each market in this event states its range in whole degrees (Fahrenheit|Celsius)"
_ROUTINE_TERMS = {
    "which readings count": (
        r"The qualifying value is the {extreme} temperature reported in the hourly temperature "
        r"remark of any routine \(METAR\) observation for .+ \({station}\) on that date, "
        r"in tenths of a degree Celsius as reported"
    ),
    "whether special reports count": r"A report whose line begins with SPECI .+ does not count",
    "how it is rounded": (
        r"The qualifying value is (?:converted using °F = °C . 9/5 \+ 32 and )?rounded to the "
        r"nearest whole degree, with a value ending in exactly half rounded up to the next higher "
        r"whole degree, and that whole {unit} value determines which range contains it"
    ),
    "which hours count": (
        r"An observation counts if its time stamp, converted to the station's local time "
        r"\(including any daylight-saving shift in effect\), falls on the observation date"
    ),
}
"""The further sentences that the formula relies on. If one is reworded, it declines."""
_CLIMATE_REPORT = r"the National Weather Service's Climatological Report \(Daily\)"
_REPORT = (
    r"If the (?P<extreme>highest|lowest|maximum|minimum) temperature recorded (?:at|in) "
    rf"(?P<place>.{{1,100}}?) for (?P<day>{DAY})(?P<reported> as reported by {_CLIMATE_REPORT})?, "
    r"is (?P<level>(?:greater than|less than|between) [-\d]{1,9})°(?: fahrenheit)?"
    rf"(?(reported)| according to (?:The Weather Company|{_CLIMATE_REPORT})), "
    r"then the market resolves to Yes"
)
_STATION_LINK = re.compile(
    r"(?:weather\.gov/wrh/timeseries\?site=|wunderground\.com/history/daily/(?:[^/\s]+/){1,4}"
    r"|aviationweather\.gov/\S{0,200}?[?&]ids=)([a-z][a-z0-9]{3})(?![\w/-])",
    re.IGNORECASE,
)
_NAMED_PLACES = {
    "Central Park, New York": "KNYC",
    "Chicago Midway, IL": "KMDW",
    "Los Angeles Airport, CA": "KLAX",
    "Miami International Airport": "KMIA",
    "Philadelphia International Airport": "KPHL",
}


class Station(NamedTuple):
    code: str
    name: str
    country: str
    zone: str
    latitude: float
    longitude: float


_CENTRAL_PARK = Station("KNYC", "Central Park", "US", "America/New_York", 40.7789, -73.9692)


@dataclass(frozen=True)
class Terms:
    station: Station
    day: date
    is_high: bool
    unit: str
    is_climate_day: bool
    """Whether the day runs by standard time even in summer, and not by the clock."""
    is_continuous: bool
    """Whether a peak between two hourly readings counts."""
    is_routine_only: bool
    """Whether the special (SPECI) reports that changing weather sets off are left out."""
    spans: dict[str, Span]

    @property
    def starts_at(self) -> datetime:
        return self._midnight(self.day)

    @property
    def ends_at(self) -> datetime:
        return self._midnight(self.day + timedelta(days=1))

    def _midnight(self, day: date) -> datetime:
        local = datetime.combine(day, time(), ZoneInfo(self.station.zone))
        return local.astimezone(UTC) + (local.dst() or timedelta()) * self.is_climate_day


def is_daily_temperature(question: str) -> bool:
    return bool(_DAILY.search(question))


def read(brief: Brief) -> Terms:
    form, sentences = rule_sentences.deciding_sentences(brief.rules, (_ROUTINE, _READINGS, _REPORT))
    rule = rule_sentences.common_rule(
        sentences, but=None if rule_sentences.is_binary(brief) else "level"
    )
    day, is_report = rule_sentences.day_of(rule["day"], brief), form == _REPORT
    rule_sentences.require_near_the_close(day, brief)
    if is_report:
        code, unit = _reporting(rule["place"]), "F"
    elif form == _ROUTINE:
        code, unit = _only_station(brief.rules, rule["station"]), _routine_unit(rule, brief.rules)
    else:
        code, unit = _only_station(brief.rules), rule["unit"][0].upper()
    station = station_of(code)
    if set(re.findall("°([FC])", " ".join([brief.question, *brief.outcomes]))) - {unit}:
        raise Declined("The rules and the outcomes are in different units.")
    if not (is_report or "whole degrees" in brief.rules):
        raise Declined("The rules do not say that it settles in whole degrees.")
    # NOAA's page shows a US station every five minutes, unless its hourly view is chosen.
    is_frequent = station.country == "US" and "by NOAA" in rule.string
    return Terms(
        station=station,
        day=day,
        is_high=rule["extreme"].lower() in ("highest", "maximum"),
        unit=unit,
        is_climate_day=is_report,
        is_continuous=is_report or (is_frequent and "Hourly Data" not in brief.rules),
        is_routine_only=form == _ROUTINE,
        spans=rule_sentences.spans(brief, rule["level"] if is_report else None, step=1),
    )


def _routine_unit(rule: re.Match[str], rules: str) -> str:
    """Return "F" or "C", once the rules' further sentences are seen to be the standard ones."""
    sentences = rule_sentences.sentences_of(rules)
    units = {
        found[1] for each in sentences if (found := rule_sentences.full_match(_ROUTINE_UNIT, each))
    }
    if len(units) != 1:
        raise Declined("The rules do not give exactly one unit.")
    unit = units.pop()
    for what, form in _ROUTINE_TERMS.items():
        expected = form.format(unit=unit, **rule.groupdict())
        if not any(rule_sentences.full_match(expected, each) for each in sentences):
            raise Declined(f"The rules do not say in the standard words {what}.")
    return unit[0].upper()


def _reporting(place: str) -> str:
    if report := re.search(r"\(CLI([A-Z]{3})\)", place):
        return f"K{report[1]}"
    if place not in _NAMED_PLACES:
        raise Declined(f'"{place}" does not say for certain which station is meant.')
    return _NAMED_PLACES[place]


def _only_station(rules: str, *named: str) -> str:
    codes: set[str] = {code.upper() for code in (*named, *_STATION_LINK.findall(rules))}
    if len(codes) != 1:
        raise Declined("The rules do not name exactly one station.")
    return codes.pop()


def station_of(code: str) -> Station:
    if code not in _stations():
        raise Declined(f"The station {code} is not a known airport.")
    return _stations()[code]


@cache
def _stations() -> dict[str, Station]:
    airports = (
        Station(code, a["name"], a["country"], a["tz"], round(a["lat"], 4), round(a["lon"], 4))
        for code, a in airportsdata.load().items()
    )
    return {each.code: each for each in (*airports, _CENTRAL_PARK)}
