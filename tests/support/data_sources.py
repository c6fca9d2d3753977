"""One stand-in for the formulas' five sources, each under a path of its own.

The shapes follow replies recorded by ccxt (Binance), OpenBB (Deribit), pynws (the NWS) and other
public projects (the Aviation Weather Center and MET Norway). The figures are made up.
"""

from datetime import UTC, timedelta, timezone

from shared.clock import now
from tests.support.server import NOT_FOUND, Reply, StandIn

HOUR = timedelta(hours=1)
SIZES_MS = {"1m": 60_000, "5m": 300_000, "1h": 3_600_000, "1d": 86_400_000}
SWING = 0.0209
"""Half a day's range in log price, which makes a volatility of 48% a year."""


def ms(moment):
    return round(moment.timestamp() * 1000)


class DataSources(StandIn):
    """A price stands still between `moves`, apart from its swing and any `wicks`."""

    def __init__(self):
        super().__init__()
        self.env = {
            "BINANCE_API_URL": f"{self.url}/binance",
            "DERIBIT_API_URL": f"{self.url}/deribit/api/v2",
            "NWS_API_URL": f"{self.url}/nws",
            "AVIATION_WEATHER_API_URL": f"{self.url}/awc/api/data",
            "MET_NORWAY_API_URL": f"{self.url}/met/weatherapi",
        }
        self.reset()

    def reset(self):
        self.requests, self.broken, self.clock = [], {}, now
        self.prices = {"BTCUSDT": 66_000, "ETHUSDT": 2000, "SOLUSDT": 80, "USDCUSDT": 1}
        self.moves, self.wicks, self.dvol, self.ignores_the_end = [], [], 48.0, False
        self.forecast_c = self.read_c = lambda at: 10.0
        self.forecast_age, self.forecast_hours, self.six_hours = HOUR, 60, {}
        self.specials = {}

    def answer(self, request):
        source, _, path = request.path[1:].partition("/")
        if source in self.broken:
            return self.broken[source]
        if "Oddsmesh" not in request.headers["user-agent"]:
            return Reply({}, 403)
        match source, path.split("/"):
            case "binance", ["api", "v3", "klines"]:
                return self._klines(request.query)
            case "deribit", ["api", "v2", "public", "get_volatility_index_data"]:
                first, last = (int(request.query[f"{n}_timestamp"]) for n in ("start", "end"))
                rows = [[at, *[self.dvol] * 4] for at in self._opens(first, last, SIZES_MS["1h"])]
                return Reply({"jsonrpc": "2.0", "result": {"data": rows, "continuation": None}})
            case "awc", ["api", "data", "metar"]:
                return self._metars(request.query)
            case "nws", ["points", _]:
                return Reply({"properties": {"gridId": "OKX", "gridX": 37, "gridY": 46}})
            case "nws", ["gridpoints", "OKX", "37,46", "forecast", "hourly"]:
                return self._nws()
            case "met", ["weatherapi", "locationforecast", "2.0", "compact"]:
                return self._met()
        return NOT_FOUND

    def _opens(self, first, last, size):
        last = ms(self.clock()) if self.ignores_the_end else min(last, ms(self.clock()))
        return range(first + -first % size, last + 1, size)[:1000]

    def _klines(self, query):
        if query["symbol"] not in self.prices:
            return Reply({"code": -1121, "msg": "Invalid symbol."}, 400)
        size, rows = SIZES_MS[query["interval"]], []
        swing = 1 + SWING * (size / SIZES_MS["1d"]) ** 0.5

        def price_before(at):
            moved = [price for when, price in self.moves if ms(when) < at]
            return moved[-1] if moved and "USDC" not in query["symbol"] else base

        base = self.prices[query["symbol"]]
        for at in self._opens(int(query["startTime"]), int(query["endTime"]), size):
            first, last = price_before(at), price_before(at + size)
            seen = [first, last * swing, last / swing]
            seen += [price for when, price in self.wicks if at <= ms(when) < at + size]
            prices = [f"{each:.8f}" for each in (first, max(seen), min(seen), last)]
            rows.append([at, *prices, "12.5", at + size - 1, "1.0", 7, "1.0", "1.0", "0"])
        return Reply(rows)

    def _hours(self):
        first = self.clock().astimezone(UTC).replace(minute=0, second=0, microsecond=0)
        return [first + n * HOUR for n in range(self.forecast_hours)]

    def _metars(self, query):
        clock, rows = self.clock(), []
        for back in range(-1, int(query["hours"]) + 1):
            at = self._hours()[0] - back * HOUR - timedelta(minutes=9)
            if clock - int(query["hours"]) * HOUR <= at <= clock:
                row = {"icaoId": query["ids"], "obsTime": ms(at) // 1000, "metarType": "METAR"}
                rows.append(row | {"temp": self.read_c(at)} | self.six_hours.get(at, {}))
        for at, celsius in self.specials.items():
            row = {"icaoId": query["ids"], "obsTime": ms(at) // 1000, "metarType": "SPECI"}
            rows.append(row | {"temp": celsius})
        rows = [row | {"rawOb": f"{row['metarType']} {row['icaoId']} AUTO"} for row in rows]
        return Reply(rows) if rows else Reply(b"", 204)

    def _nws(self):
        periods = [
            {
                "startTime": at.astimezone(timezone(-5 * HOUR)).isoformat(),
                "temperature": round(self.forecast_c(at) * 1.8 + 32),
                "temperatureUnit": "F",
            }
            for at in self._hours()
        ]
        issued = (self.clock() - self.forecast_age).isoformat()
        return Reply({"properties": {"updateTime": issued, "units": "us", "periods": periods}})

    def _met(self):
        hours = self._hours()
        series = [
            {
                "time": f"{at:%Y-%m-%dT%H:%M:%SZ}",
                "data": {"instant": {"details": {"air_temperature": self.forecast_c(at)}}},
            }
            for at in hours + [hours[-1] + 6 * n * HOUR for n in range(1, 28)]
        ]
        meta = {"updated_at": (self.clock() - self.forecast_age).isoformat()}
        return Reply({"type": "Feature", "properties": {"meta": meta, "timeseries": series}})
