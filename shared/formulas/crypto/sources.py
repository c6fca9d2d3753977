"""Binance's candles and Deribit's volatility index, as they stood at the moment of the forecast."""

import asyncio
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Annotated

from pydantic import BaseModel, BeforeValidator, Field, TypeAdapter

from mesh.errors import MeshError
from shared.clock import Moment
from shared.formulas.crypto.model import Candle
from shared.formulas.feeds import Feed, Feeds
from shared.formulas.formula import in_utc

MINUTE, FIVE_MINUTES = timedelta(minutes=1), timedelta(minutes=5)
HOUR, DAY = timedelta(hours=1), timedelta(days=1)
WITH_AN_INDEX = ("BTC", "ETH")
_INTERVALS = {MINUTE: "1m", FIVE_MINUTES: "5m", HOUR: "1h", DAY: "1d"}
_MOST_ROWS = 1000
_FRESH_PRICE, _FRESH_INDEX = timedelta(minutes=3), timedelta(hours=3)
_EPOCH = datetime.fromtimestamp(0, UTC)
_TICK = timedelta(milliseconds=1)

_Positive = Annotated[float, Field(gt=1e-12, lt=1e12)]
_Row = Annotated[
    tuple[Moment, _Positive, _Positive, _Positive, _Positive],
    BeforeValidator(lambda row: row[:5] if isinstance(row, list) else row),
]


class _Index(BaseModel):
    data: list[_Row]


class _IndexReply(BaseModel):
    result: _Index


_ROWS, _INDEX_REPLY = TypeAdapter(list[_Row]), TypeAdapter(_IndexReply)


def floor(moment: datetime, size: timedelta) -> datetime:
    return moment - (moment - _EPOCH) % size


@dataclass(frozen=True)
class Pair:
    """A coin's price in USDT."""

    feeds: Feeds
    coin: str

    async def latest(self) -> tuple[Candle, datetime]:
        """Return the newest minute, and when its last price held.

        Live, that minute is still forming.
        """
        at = self.feeds.at
        end = floor(at, MINUTE) + MINUTE * (not self.feeds.is_replay)
        candles = await self._candles(MINUTE, end - _FRESH_PRICE, end)
        if not candles:
            raise MeshError(f"Binance has no current price for {self.coin}.")
        return candles[-1], min(at, candles[-1].opens_at + MINUTE - _TICK)

    async def history(self, size: timedelta, most: int) -> list[Candle]:
        end = floor(self.feeds.at, size)
        candles = await self._candles(size, end - most * size, end, keep_s=300)
        if not candles or candles[-1].opens_at < end - 2 * size:
            raise MeshError(f"Binance has no recent candles for {self.coin}.")
        return candles

    async def minute_before(self, moment: datetime) -> Candle:
        if candles := await self._candles(MINUTE, moment - MINUTE, moment):
            return candles[0]
        raise MeshError(f"Binance has no price for {self.coin} at {in_utc(moment)}.")

    async def since(self, start: datetime) -> list[Candle]:
        """Return candles that cover exactly the finished minutes from `start` on."""
        if self.feeds.at - start > _MOST_ROWS * DAY:
            raise MeshError(f"The market has run for over {_MOST_ROWS} days.")
        return await self._cover(start, floor(self.feeds.at, MINUTE), [DAY, HOUR, MINUTE])

    async def _cover(self, start: datetime, end: datetime, sizes: list[timedelta]) -> list[Candle]:
        if start >= end or not sizes:
            return []
        size, *finer = sizes
        first, last = floor(start + size - _TICK, size), floor(end, size)
        if first >= last:
            return await self._cover(start, end, finer)
        head, middle, tail = await asyncio.gather(
            self._cover(start, first, finer),
            self._candles(size, first, last, keep_s=300),
            self._cover(last, end, finer),
        )
        if len(middle) < (last - first) / size:
            raise MeshError(
                f"Binance's candles for {self.coin} have a gap, so a touch may be lost."
            )
        return head + middle + tail

    async def _candles(
        self, size: timedelta, start: datetime, end: datetime, keep_s: float = 0
    ) -> list[Candle]:
        rows = await self.feeds.get(
            Feed("Binance", self.feeds.settings.binance_api_url, per_s=40),
            "/api/v3/klines",
            _ROWS,
            keep_s,
            symbol=f"{self.coin}USDT",
            interval=_INTERVALS[size],
            startTime=_ms(start),
            endTime=_ms(end - _TICK),
            limit=_MOST_ROWS,
        )
        return _between(rows, start, end - size)


async def implied_volatility(feeds: Feeds, coin: str) -> tuple[float, datetime]:
    """Return the DVOL index, which is the next 30 days' volatility as options price it."""
    end = floor(feeds.at, HOUR)
    reply = await feeds.get(
        Feed("Deribit", feeds.settings.deribit_api_url, per_s=10),
        "/public/get_volatility_index_data",
        _INDEX_REPLY,
        keep_s=300,
        currency=coin,
        start_timestamp=_ms(end - _FRESH_INDEX),
        end_timestamp=_ms(end - _TICK),
        resolution="3600",
    )
    candles = _between(reply.result.data, end - _FRESH_INDEX, end - HOUR)
    if not candles or not 5 < candles[-1].close < 500:
        raise MeshError("Deribit has no current figure.")
    return candles[-1].close / 100, candles[-1].opens_at + HOUR - _TICK


async def sample_candles(feeds: Feeds) -> list[bool]:
    """Return whether each of Bitcoin's last 24 hourly candles was there."""
    found = {each.opens_at for each in await Pair(feeds, "BTC").history(HOUR, 24)}
    return [floor(feeds.at, HOUR) - back * HOUR in found for back in range(1, 25)]


async def sample_index(feeds: Feeds) -> list[bool]:
    return [bool(await implied_volatility(feeds, "BTC"))]


def _between(rows: list[_Row], first: datetime, last: datetime) -> list[Candle]:
    """Return the candles that open in a range, since the source's own filter is not trusted."""
    return sorted(Candle(*row) for row in rows if first <= row[0] <= last)


def _ms(moment: datetime) -> int:
    return (moment - _EPOCH) // _TICK
