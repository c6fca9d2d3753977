"""A stand-in for Kalshi's trade API and its site's search. Its own markets are made up."""

from tests.support.server import NOT_FOUND, Reply, StandIn
from tests.support.venues import hours_on, page_of


def kalshi_market(ticker="KXRAIN-99-LIS", **changes):
    return {
        "ticker": ticker,
        "event_ticker": "-".join(ticker.split("-")[:2]),
        "market_type": "binary",
        "title": "Where will it rain?",
        "yes_sub_title": ticker.rpartition("-")[2].title(),
        "rules_primary": f"{ticker} resolves Yes on 1 mm or more.",
        "status": "active",
        "result": "",
        "close_time": "2099-01-01T00:00:00Z",
        "yes_bid_dollars": "0.4000",
        "yes_ask_dollars": "0.5000",
        "last_price_dollars": "0.4200",
        "volume_fp": "1200.50",
        "open_interest_fp": "800.00",
        "liquidity_dollars": "0.0000",
    } | changes


def kalshi_game(ends_in_hours, ticker="KXCUPGAME-99-LIS"):
    """As recorded games are: it closes two weeks after its answer is expected."""
    expected, limit = hours_on(ends_in_hours), hours_on(ends_in_hours + 14 * 24)
    return kalshi_market(ticker, expected_expiration_time=expected, close_time=limit)


class Kalshi(StandIn):
    def __init__(self):
        super().__init__()
        self.reset()

    def reset(self):
        self.events, self.markets, self.archive, self.upcoming = {}, [], [], []
        self.series, self.books, self.candles = {}, {}, {}
        self.site_search, self.milestones = NOT_FOUND, []

    def add(self, *markets, **changes):
        """One event, with its markets."""
        ticker = markets[0]["event_ticker"]
        series = ticker.partition("-")[0]
        about = {"event_ticker": ticker, "series_ticker": series, "title": "Rain in 2099"}
        self.events[ticker] = about | {"mutually_exclusive": False} | changes
        self.series.setdefault(series, {"fee_type": "quadratic", "fee_multiplier": 1})
        self.markets += markets

    def answer(self, request):
        if request.path == "/v1/search/series":
            return self.site_search
        if request.path.endswith("/milestones"):
            event = request.query["related_event_ticker"]
            rows = [each for each in self.milestones if event in each["related_event_tickers"]]
            return Reply({"milestones": rows, "cursor": ""})
        return self._trade(request)

    def _trade(self, request):
        query = request.query
        match request.path.removeprefix("/trade-api/v2/").split("/"):
            case ["markets", ticker]:
                return _one(self.markets, ticker)
            case ["historical", "markets", ticker]:
                return _one(self.archive, ticker)
            case ["historical", "markets"]:
                return Reply({"markets": _within(self.archive, query["event_ticker"])})
            case ["markets", ticker, "orderbook"] if ticker in self.books:
                return Reply(self.books[ticker])
            case ["events", ticker] if ticker in self.events:
                rows = _within(self.markets, ticker)
                return Reply({"event": self.events[ticker], "markets": rows})
            case ["events"]:
                return self._list({"limit": 200} | query)
            case ["series", series] if series in self.series:
                return Reply({"series": self.series[series]})
            case ["series", series, "markets", ticker, "candlesticks"] if series in self.series:
                return Reply({"candlesticks": self.candles.get(ticker, [])})
        return NOT_FOUND

    def _list(self, query):
        if int(query["limit"]) > 200:
            return Reply({"error": "limit is at most 200"}, 400)
        events = [
            event
            for ticker, event in self.events.items()
            if ticker in query.get("tickers", ticker).split(",")
            and query.get("series_ticker") in (None, event["series_ticker"])
        ]
        rows, cursor = page_of(events, query, "cursor", 200)
        if query.get("with_nested_markets"):
            rows = [row | {"markets": _within(self.markets, row["event_ticker"])} for row in rows]
        milestones = {"milestones": self.milestones} if query.get("with_milestones") else {}
        return Reply({"events": rows, "cursor": cursor} | milestones)


def _one(markets, ticker):
    return next((Reply({"market": row}) for row in markets if row["ticker"] == ticker), NOT_FOUND)


def _within(markets, event_ticker):
    return [row for row in markets if row["event_ticker"] == event_ticker]
