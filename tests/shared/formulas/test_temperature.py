"""The temperature formula against its sources' stand-in."""

import math
from datetime import timedelta

import numpy as np
import pytest

from shared.formulas.formula import Declined, Span
from shared.formulas.temperature.model import Peak
from shared.formulas.temperature.rules import read
from shared.specialists.evidence import numbered
from tests.support.rule_texts import at, brief, climate_report, routine_readings, station_readings
from tests.support.server import Reply

TITLE = "Highest temperature in NYC on October 6?"
RANGES = ["63°F or below", "64-65°F", "66-67°F", "68-69°F", "70-71°F", "72°F or higher"]
LABELS = ["67° or below", "68° to 69°", "70° or above"]
REPORT = climate_report("less than 68", "between 68-69", "greater than 69")
EVE, NIGHT = "2026-10-05T16:00", "2026-10-07T02:30"
OLDER_REPORT = (
    "If the highest temperature recorded in Central Park, New York for October 06, 2026 as "
    "reported by the National Weather Service's Climatological Report (Daily), is between -2--1°, "
    "then the market resolves to Yes."
)
UNDERGROUND = (
    "This market will resolve to the temperature range that contains the highest temperature "
    "recorded at the Incheon Intl Airport Station in degrees Celsius on 6 Oct '26.\n\n"
    "See https://www.wunderground.com/history/daily/kr/incheon/RKSI.\n\nThis market can not "
    'resolve to "Yes" until all data for this date has been finalized. It uses whole degrees.'
)
IN_CHONGQING = routine_readings("Chongqing Jiangbei International Airport (ZUCK)", "Celsius")


def daily_course(moment):
    """From 10°C at 07:00 UTC to 20°C, which is 68°F, at 19:00."""
    return round(15 + 5 * math.cos((moment.hour + moment.minute / 60 - 19) * math.pi / 12), 1)


@pytest.fixture
def weather(sources):
    sources.forecast_c = sources.read_c = daily_course
    return sources


async def chances(weather, rules, outcomes, as_of, title=TITLE):
    forecast = (await weather.run_formula(brief(title, rules, outcomes, as_of))).forecast
    return forecast.declined or list(forecast.probabilities.values())


@pytest.mark.parametrize(
    ("question", "rules", "station", "starts", "span"),
    [
        ("be between 72-73°F on", station_readings(), "KLGA", "06T04", Span(71.5, 73.5)),
        ("be -1°C on", station_readings("eglc", "Celsius"), "EGLC", "05T23", Span(-1.5, -0.5)),
        ("be between 72-73°F on", routine_readings(), "KLGA", "06T04", Span(71.5, 73.5)),
        ("be 21°C or higher on", IN_CHONGQING, "ZUCK", "05T16", Span(low=20.5)),
        ("be 70°F on", routine_readings("St. Louis (KSTL)"), "KSTL", "06T05", Span(69.5, 70.5)),
        ("be 9°C or below on", UNDERGROUND, "RKSI", "05T15", Span(high=9.5)),
        ("", climate_report("greater than 82"), "KNYC", "06T05", Span(low=82.5)),
        ("", climate_report("less than 3", place="X (CLIMDW)"), "KMDW", "06T06", Span(high=2.5)),
        ("", OLDER_REPORT, "KNYC", "06T05", Span(-2.5, -0.5)),
    ],
)
def test_the_station_day_and_rounding_are_the_venues_own(question, rules, station, starts, span):
    terms = read(brief(f"Will the highest temperature {question} October 6?", rules))
    assert (terms.station.code, terms.spans) == (station, {"Yes": span})
    assert (terms.starts_at, terms.ends_at - terms.starts_at) == (
        at(f"2026-10-{starts}:00"),
        timedelta(hours=24),
    )


def test_a_day_by_the_clock_has_25_hours_when_the_clocks_go_back():
    by_clock = read(brief(TITLE, station_readings(day="1 Nov '26"), RANGES))
    standard = read(brief(TITLE, REPORT.replace("Oct 6", "Nov 1"), LABELS))
    lengths = [each.ends_at - each.starts_at for each in (by_clock, standard)]
    assert lengths == [timedelta(hours=25), timedelta(hours=24)]


@pytest.mark.parametrize(
    ("rules", "outcomes", "reason"),
    [
        (station_readings("zzzz"), RANGES, "not a known airport"),
        (station_readings("hko"), RANGES, "exactly one station"),
        (station_readings() + " weather.gov/wrh/timeseries?site=kjfk", RANGES, "one station"),
        (station_readings(unit="Celsius"), RANGES, "different units"),
        (station_readings().replace("whole degrees", "a tenth of"), RANGES, "whole degrees"),
        (routine_readings().replace("ids=KLGA", "ids=KJFK"), RANGES, "one station"),
        (routine_readings(unit="Celsius"), RANGES, "different units"),
        (routine_readings().replace("Each market", "No market"), RANGES, "one unit"),
        (routine_readings().replace("half rounded up", "half rounded down"), RANGES, "rounded"),
        (routine_readings().replace("does not count", "counts"), RANGES, "special reports"),
        (routine_readings().replace("the station's local", "Greenwich"), RANGES, "which hours"),
        (routine_readings().replace("is the highest", "is the lowest"), RANGES, "which readings"),
        (routine_readings() + " Night readings do not count.", RANGES, "add a condition"),
        (station_readings(), ["70.5-71.5°F", "72°F or higher"], "not a range"),
        (climate_report("less than 3", place="Chicago"), ["Yes", "No"], "which station"),
        (f"{REPORT}\n{REPORT.replace('CLINYC', 'CLIMDW')}", LABELS, "more than one way"),
    ],
)
def test_anything_uncertain_is_declined(rules, outcomes, reason):
    with pytest.raises(Declined, match=reason):
        read(brief(TITLE, rules, outcomes))


def test_the_peak_agrees_with_simulated_days():
    random, count = np.random.default_rng(3), 200_000
    sizes = 2 * np.exp(0.4 * random.choice([-1, 0, 0, 1], count)) / math.cosh(0.4)
    parts = [np.full(count, 67), 66.9 + random.exponential(0.7, count), random.normal(66, sizes)]
    settled = np.floor(np.max(parts, axis=0) + 0.5)
    peak = Peak(read=67, sampled=66.9, unseen=0.7, to_come=66, error=2)
    for degree in range(65, 73):
        share = (settled == degree).mean()
        assert peak.chance_of(Span(degree - 0.5, degree + 0.5)) == pytest.approx(share, abs=0.004)


async def test_a_day_ahead_it_spreads_around_the_forecast(weather):
    found = await chances(weather, station_readings(), RANGES, EVE)
    assert (sum(found), found.index(max(found))) == (pytest.approx(1), 3)
    assert 0.25 < max(found) < 0.3
    assert any(each.path == "/nws/points/40.7772,-73.8726" for each in weather.requests)


async def test_readings_rule_out_lower_ranges_and_reach_the_models(weather):
    weather.read_c = lambda moment: daily_course(moment) + 0.6
    findings = await weather.run_formula(
        brief(TITLE, station_readings(), RANGES, "2026-10-06T17:00")
    )
    assert [(each.number, each.title) for each in numbered(findings.evidence, None)] == [
        (1, "The highest reading so far at KLGA is 68°F at 12:51"),
        (2, "The highest still forecast for 2026-10-06 at the station is 68°F at 14:00"),
        (3, "What the temperature formula gives"),
    ]
    assert "scored worse than the price" in findings.evidence[-1].text
    found = list(findings.forecast.probabilities.values())
    assert (sum(found[:3]), found[3] > found[4] > 0.15) == (pytest.approx(0.005), True)


async def test_a_special_report_counts_unless_the_rules_want_routine_ones(weather):
    weather.specials = {at("2026-10-06T19:20"): 22.5}
    assert (await chances(weather, routine_readings(), RANGES, NIGHT))[3] > 0.98
    assert (await chances(weather, station_readings(), RANGES, NIGHT))[5] > 0.98


@pytest.mark.parametrize(
    ("unit", "extreme", "celsius", "counts_as"),
    [
        ("Fahrenheit", "highest", 18.3, "65°F"),
        ("Fahrenheit", "lowest", -22.5, "-8°F"),
        ("Celsius", "highest", 16.5, "17°C"),
        ("Celsius", "lowest", -1.7, "-2°C"),
        ("Celsius", "lowest", -8.5, "-8°C"),
    ],
)
async def test_the_rules_own_examples_of_rounding(weather, unit, extreme, celsius, counts_as):
    weather.read_c = lambda _: celsius
    title = f"Will the {extreme} temperature in NYC be {counts_as} on October 6?"
    rules = routine_readings(unit=unit, extreme=extreme)
    assert (await chances(weather, rules, ["Yes", "No"], "2026-10-07T04:30", title))[0] > 0.99


async def test_the_spread_is_the_fitted_one_until_a_reading_narrows_it(weather):
    degrees = range(50, 87)
    ranges = ["49°F or below", *(f"{each}°F" for each in degrees), "87°F or higher"]

    async def deviation(as_of):
        found = np.array(await chances(weather, routine_readings(), ranges, as_of))
        return np.sqrt(np.cov(degrees, aweights=abs(found[1:-1] - 0.01 / len(ranges)), ddof=0))

    assert await deviation("2026-10-06T04:00") == pytest.approx(3.0, abs=0.1)
    assert await deviation("2026-10-06T17:00") < 2


async def test_a_climate_report_counts_peaks_between_readings(weather):
    weather.read_c = lambda moment: daily_course(moment) + 0.6
    assert (await chances(weather, station_readings(), RANGES, NIGHT))[3] > 0.98
    assert 0.3 < (await chances(weather, REPORT, LABELS, NIGHT))[2] < 0.7
    for peak_c, winner in ((20.6, 1), (21.1, 2)):
        weather.six_hours = {
            at("2026-10-06T05:51"): {"maxT": 30},
            at("2026-10-06T17:51"): {"maxT": 20.6},
            at("2026-10-06T23:51"): {"maxT": peak_c},
        }
        assert (await chances(weather, REPORT, LABELS, NIGHT))[winner] > 0.98


async def test_the_first_hour_of_a_summer_day_belongs_to_the_climate_day_before(weather):
    weather.read_c = lambda moment: 25 if moment == at("2026-10-06T04:51") else daily_course(moment)
    assert (await chances(weather, station_readings(), RANGES, NIGHT))[-1] > 0.98
    assert (await chances(weather, REPORT, LABELS, NIGHT))[-1] < 0.2


async def test_a_low_abroad_uses_met_norway_and_rounds_a_half_up(weather):
    weather.read_c = lambda moment: -2.5 if moment.hour == 5 else daily_course(moment)
    rules, title = station_readings("eglc", "Celsius", "lowest"), "Lowest temperature in London?"
    outcomes = ["-3°C or below", "-2°C", "-1°C or higher"]
    assert (await chances(weather, rules, outcomes, "2026-10-06T15:00", title))[1] > 0.99
    assert {each.path.split("/")[1] for each in weather.requests} == {"awc", "met"}
    assert "does not cover" in await chances(weather, rules, outcomes, "2026-10-03T15:00", title)


@pytest.mark.parametrize(
    ("change", "reason", "sources_shown"),
    [
        ({"forecast_age": timedelta(hours=19)}, "stale", ["NOAA"]),
        ({"broken": {"nws": Reply({}, 403)}}, "HTTP 403", ["NOAA"]),
        ({"broken": {"awc": Reply(b"", 204)}}, "readings at KLGA are missing", ["US N"]),
        ({"read_c": lambda t: None if 9 < t.hour < 13 else 9}, "are missing", ["NOAA", "US N"]),
    ],
)
async def test_stale_or_missing_data_gives_no_number(weather, change, reason, sources_shown):
    vars(weather).update(change)
    findings = await weather.run_formula(
        brief(TITLE, station_readings(), RANGES, "2026-10-06T17:00")
    )
    assert (reason in findings.forecast.declined, findings.forecast.probabilities) == (True, {})
    assert [each.source[:4] for each in findings.evidence] == sources_shown


async def test_a_replay_asks_no_source(weather):
    findings = await weather.run_formula(brief(TITLE, station_readings(), RANGES), is_replay=True)
    assert ("replayed" in findings.forecast.declined, weather.requests) == (True, [])
