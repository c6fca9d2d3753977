"""Many open markets, for scans."""

from datetime import timedelta

from shared.clock import now, stamp
from tests.support.venues import gamma_market


def listed(count):
    """Later numbers close sooner. Prices run from 5 to 94 cents."""
    return [
        gamma_market(
            id=str(n),
            slug=f"m{n}",
            question=f"Will {n} happen?",
            outcomePrices=[str(price := (5 + n * 7 % 90) / 100), str(round(1 - price, 2))],
            bestBid=round(price - 0.01, 2),
            bestAsk=round(price + 0.01, 2),
            liquidity=str(n),
            endDate=stamp(now() + timedelta(hours=count + 2.5 - n)),
        )
        for n in range(1, count + 1)
    ]
