"""The bookkeeper's rounds of looking for held markets on another venue."""

from datetime import timedelta
from decimal import Decimal

from agents.bookkeeper.holding_prices import HoldingPricer
from agents.bookkeeper.matcher import Matcher
from shared import clock
from shared.config.settings import Settings
from shared.duel.assessment import Margins
from shared.markets.positions import Lot
from shared.markets.venues import Venues
from shared.services.holdings.report import holdings_report
from shared.store import holdings
from shared.store.database import Database
from tests.support.games import Fixture
from tests.support.kalshi import Kalshi, kalshi_market
from tests.support.server import Reply
from tests.support.venues import Gamma


async def test_it_proposes_unasked_and_hides_a_price_that_it_cannot_read(tmp_path, monkeypatch):
    with Gamma() as gamma, Kalshi() as kalshi:
        urls = {f"polymarket_{api}_url": gamma.url for api in ("gamma", "clob")}
        settings = Settings(
            kalshi_api_url=f"{kalshi.url}/trade-api/v2", kalshi_requests_per_s=1000, **urls
        )
        game = Fixture(clock.now() + timedelta(days=1))
        id, _ = game.list_on_polymarket(gamma)["id"], game.list_on_kalshi(kalshi)
        question = gamma.markets[0]["question"]
        kalshi.add(kalshi_market(title=question), title=question)
        lots = [
            Lot(market=f"polymarket:{id}", outcome="Chiefs", shares=99),
            Lot(market="polymarket:1", outcome="No", shares=5),
        ]
        async with Database.open(tmp_path / "data.db") as database, Venues.open(settings) as venues:
            priced = await HoldingPricer(venues, Margins.of(settings, Decimal(1))).price_lots(
                "mine", lots
            )
            async with database.writing() as tx:
                await holdings.save_source(
                    tx, holdings.HoldingSource(name="mine", read_at=clock.now())
                )
                await holdings.replace(tx, [], priced.holdings)
            matcher = Matcher(settings, database, venues)

            async def after_a_round():
                await matcher.price_once()
                await matcher.propose_once()
                async with database.reading() as tx:
                    lines = (await holdings_report(tx)).holdings
                return [(len(each.other_prices), len(each.proposed_matches)) for each in lines]

            assert await after_a_round() == [(1, 0), (0, 1)]
            later = clock.now_ms() + 600_000
            monkeypatch.setattr(clock, "now_ms", lambda: later)
            with monkeypatch.context() as outage:
                outage.setattr(kalshi, "answer", lambda request: Reply({}, 400))
                assert await after_a_round() == [(0, 0), (0, 1)]
            assert await after_a_round() == [(1, 0), (0, 1)]
