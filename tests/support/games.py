"""Made-up games, listed at each venue in the shapes of its recorded ones."""

import itertools
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import NamedTuple
from zoneinfo import ZoneInfo

from shared.clock import stamp
from tests.support.kalshi import kalshi_market
from tests.support.venues import gamma_market

_EASTERN = ZoneInfo("America/New_York")
_ids = itertools.count(9_000_000)
POLYMARKET_RULES = (
    "If the game is postponed, this market will remain open until it is played. "
    "If the game is canceled, this market will resolve 50-50."
)
KALSHI_RULES = (
    "If the game is postponed by over 48 hours, or cancelled, it will resolve to a fair price."
)


class Side(NamedTuple):
    code: str
    city: str
    nickname: str


DENVER, KANSAS_CITY = Side("DEN", "Denver", "Broncos"), Side("KC", "Kansas City", "Chiefs")


@dataclass(frozen=True)
class Fixture:
    starts_at: datetime
    first: Side = DENVER
    second: Side = KANSAS_CITY
    league: str = "nfl"
    price: float = 0.44
    """The first side's chance. Each book is a cent either side of it."""
    number: int | None = None
    sportradar: str | None = None

    def polymarket(self, *, is_dated_locally=False):
        """Its event, whose one market names the event as a market fetched alone does."""
        day = self.starts_at.astimezone(_EASTERN) if is_dated_locally else self.starts_at
        slug = f"{self.league}-{self.first.code}-{self.second.code}-{day:%Y-%m-%d}".lower()
        slug += f"-dh{self.number}" if self.number else ""
        names, id = [self.first.nickname, self.second.nickname], next(_ids)
        event = {"id": str(id), "slug": slug, "title": " vs. ".join(names), "gameId": id}
        event["eventMetadata"] = {"sportradarGameId": self.sportradar}
        market = gamma_market(
            id=str(id),
            slug=slug,
            question=event["title"],
            description=POLYMARKET_RULES,
            outcomes=names,
            outcomePrices=[f"{self.price:.2f}", f"{1 - self.price:.2f}"],
            clobTokenIds=[f"{id}1", f"{id}2"],
            bestBid=round(self.price - 0.01, 2),
            bestAsk=round(self.price + 0.01, 2),
            liquidity="50000",
            sportsMarketType="moneyline",
            gameStartTime=stamp(self.starts_at),
            endDate=stamp(self.starts_at + timedelta(hours=3)),
            events=[event],
        )
        return event | {"markets": [market], "endDate": market["endDate"]}

    def kalshi(self):
        """Its event, with a market for each side. A baseball ticker has the time in New York."""
        local = self.starts_at.astimezone(_EASTERN)
        when = f"{local:%y%b%d%H%M}" if self.league == "mlb" else f"{local:%y%b%d}"
        series, number = f"KX{self.league}GAME".upper(), f"G{self.number}" if self.number else ""
        ticker = f"{series}-{when}{self.first.code}{self.second.code}{number}".upper()
        title = f"{self.first.city} vs {self.second.city}"
        markets = [
            kalshi_market(
                f"{ticker}-{side.code}",
                title=f"{title} Winner?",
                yes_sub_title=side.city,
                rules_primary=KALSHI_RULES,
                expected_expiration_time=stamp(self.starts_at + timedelta(hours=3)),
                close_time=stamp(self.starts_at + timedelta(days=2)),
                yes_bid_dollars=f"{price - 0.01:.4f}",
                yes_ask_dollars=f"{price + 0.01:.4f}",
                open_interest_fp="20000.00",
            )
            for side, price in ((self.first, self.price), (self.second, 1 - self.price))
        ]
        about = {"event_ticker": ticker, "series_ticker": series, "title": title}
        return about | {"category": "Sports", "mutually_exclusive": True, "markets": markets}

    def milestone(self):
        return {
            "start_date": stamp(self.starts_at),
            "source_ids": {"source_3_id": self.sportradar} if self.sportradar else {},
            "related_event_tickers": [self.kalshi()["event_ticker"]],
        }

    def list_on_polymarket(self, gamma, **options):
        """Return its market's row."""
        event = self.polymarket(**options)
        gamma.events.append(event)
        gamma.markets += event["markets"]
        return event["markets"][0]

    def list_on_kalshi(self, kalshi):
        """Return its markets' rows, the first side's first."""
        event = self.kalshi()
        markets = event.pop("markets")
        kalshi.add(*markets, **event)
        return markets
