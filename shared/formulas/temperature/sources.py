"""A station's readings and its hourly forecast, in degrees Celsius."""

import math
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Annotated, Literal, NamedTuple

from pydantic import AliasPath, BaseModel, Field, TypeAdapter

from shared.clock import Moment
from shared.formulas.feeds import Feed, Feeds
from shared.formulas.temperature.rules import Station, station_of

NWS, MET_NORWAY = "US National Weather Service", "MET Norway (CC BY 4.0)"
AVIATION_WEATHER = "NOAA Aviation Weather Center"
_FORECAST_KEEP_S = 1800
"""How long a forecast is cached. MET Norway's terms forbid fetching it before it expires."""

_Celsius = Annotated[float, Field(gt=-95, lt=65)]


class Point(NamedTuple):
    at: datetime
    celsius: float


@dataclass(frozen=True)
class Outlook:
    source: str
    issued_at: datetime
    hours: list[Point]


class StationReport(BaseModel):
    """A METAR. In the US, four a day also give the extremes of the six hours before."""

    station: str = Field(alias="icaoId")
    at: Moment = Field(alias="obsTime")
    celsius: _Celsius | None = Field(None, alias="temp")
    six_hour_high: _Celsius | None = Field(None, alias="maxT")
    six_hour_low: _Celsius | None = Field(None, alias="minT")
    line: str = Field(alias="rawOb")

    @property
    def is_special(self) -> bool:
        return self.line.startswith("SPECI")


class _Grid(BaseModel):
    office: str = Field(validation_alias=AliasPath("properties", "gridId"), pattern="^[A-Z]{3}$")
    x: int = Field(validation_alias=AliasPath("properties", "gridX"))
    y: int = Field(validation_alias=AliasPath("properties", "gridY"))


class _NwsHour(BaseModel):
    at: Moment = Field(alias="startTime")
    fahrenheit: float = Field(alias="temperature", gt=-140, lt=150)
    unit: Literal["F"] = Field(alias="temperatureUnit")


class _NwsForecast(BaseModel):
    issued_at: Moment = Field(validation_alias=AliasPath("properties", "updateTime"))
    hours: list[_NwsHour] = Field(validation_alias=AliasPath("properties", "periods"))


class _MetHour(BaseModel):
    time: Moment
    celsius: _Celsius = Field(
        validation_alias=AliasPath("data", "instant", "details", "air_temperature")
    )


class _MetForecast(BaseModel):
    issued_at: Moment = Field(validation_alias=AliasPath("properties", "meta", "updated_at"))
    hours: list[_MetHour] = Field(validation_alias=AliasPath("properties", "timeseries"))


_REPORTS, _GRID = TypeAdapter(list[StationReport]), TypeAdapter(_Grid)
_NWS_FORECAST, _MET_FORECAST = TypeAdapter(_NwsForecast), TypeAdapter(_MetForecast)


async def reports(feeds: Feeds, station: Station, since: datetime) -> list[StationReport]:
    """Return a station's reports, oldest first, from `since` and for at least two hours."""
    found = await feeds.get(
        Feed(AVIATION_WEATHER, feeds.settings.aviation_weather_api_url, per_s=1.5),
        "/metar",
        _REPORTS,
        keep_s=60,
        ids=station.code,
        format="json",
        hours=max(math.ceil((feeds.at - since) / timedelta(hours=1)), 2),
    )
    ours = (each for each in found if each.station == station.code and each.at <= feeds.at)
    return sorted(ours, key=lambda each: each.at)


async def outlook(feeds: Feeds, station: Station) -> Outlook:
    return await (_from_nws if station.country == "US" else _from_met_norway)(feeds, station)


async def sample_reports(feeds: Feeds) -> list[bool]:
    """Return whether each of a day's reports from one airport gave a temperature."""
    found = await reports(feeds, station_of("KLGA"), feeds.at - timedelta(days=1))
    return [each.celsius is not None for each in found]


async def sample_outlook(feeds: Feeds, station: str) -> list[bool]:
    """Return True for each forecast hour, since one bad hour fails the whole forecast."""
    return [True for _ in (await outlook(feeds, station_of(station))).hours]


async def _from_nws(feeds: Feeds, station: Station) -> Outlook:
    feed = Feed(NWS, feeds.settings.nws_api_url, per_s=4)
    grid = await feeds.get(feed, f"/points/{station.latitude},{station.longitude}", _GRID, 86_400)
    path = f"/gridpoints/{grid.office}/{grid.x},{grid.y}/forecast/hourly"
    found = await feeds.get(feed, path, _NWS_FORECAST, _FORECAST_KEEP_S)
    hours = (Point(each.at, (each.fahrenheit - 32) / 1.8) for each in found.hours)
    return Outlook(NWS, found.issued_at, sorted(hours))


async def _from_met_norway(feeds: Feeds, station: Station) -> Outlook:
    found = await feeds.get(
        Feed("MET Norway", feeds.settings.met_norway_api_url, per_s=4),
        "/locationforecast/2.0/compact",
        _MET_FORECAST,
        _FORECAST_KEEP_S,
        lat=str(station.latitude),
        lon=str(station.longitude),
    )
    hours = (Point(each.time, each.celsius) for each in found.hours)
    return Outlook(MET_NORWAY, found.issued_at, sorted(hours))
