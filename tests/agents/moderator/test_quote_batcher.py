import asyncio

from agents.moderator.final_quote import fresh_quote
from agents.moderator.quote_batcher import QuoteBatcher
from shared.config.settings import Settings
from shared.markets.venues import Venues
from tests.support.venues import Gamma, gamma_market


async def test_duels_that_end_together_share_a_request_and_a_lost_market_costs_only_itself():
    with Gamma() as gamma:
        gamma.markets = [gamma_market(id=str(id)) for id in range(1, 9)]
        async with Venues.open(Settings(polymarket_gamma_url=gamma.url)) as venues:
            markets = [await venues.find(f"polymarket:{id}") for id in range(1, 9)]
            moved = {"outcomePrices": [0.6, 0.4], "bestBid": 0.59, "bestAsk": 0.61}
            gamma.markets = [gamma_market(id=str(id), **moved) for id in range(1, 8)]
            quoter, before = QuoteBatcher(venues), len(gamma.requests)
            *quotes, lost = await asyncio.gather(*(fresh_quote(quoter, each) for each in markets))
            assert len(gamma.requests) - before <= 3
            alone = await fresh_quote(quoter, markets[0])
    assert lost is None
    assert [(each.id, float(each.outcomes[0].price)) for each in quotes] == [
        (str(id), 0.6) for id in range(1, 8)
    ]
    assert alone.outcomes == quotes[0].outcomes
