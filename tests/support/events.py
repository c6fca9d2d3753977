"""Made-up ladders, in the wording that each venue uses for Bitcoin."""

from tests.support.kalshi import kalshi_market
from tests.support.venues import gamma_market, hours_on

LADDER = {"60,000": 0.9, "64,000": 0.7, "68,000": 0.45, "72,000": 0.2, "76,000": 0.12}
_NOON = (
    'This market will resolve to "Yes" if the Binance 1 minute candle for BTC/USDT 12:00 in the ET '
    'timezone (noon) on the date specified in the title has a final "Close" price higher than the '
    'price specified in the title. Otherwise, this market will resolve to "No".'
)


def gamma_event(product, id, title, parts, **changes):
    """`parts` has each contract's label, question and price. Gives its id and their rows."""
    rows = [
        gamma_market(
            id=f"{id}{index:03}",
            slug=f"{id}-{index}",
            clobTokenIds=[f"{id}{index:03}1", f"{id}{index:03}2"],
            groupItemTitle=label,
            question=question,
            description=_NOON,
            outcomePrices=[price, round(1 - price, 4)],
            bestBid=round(price - 0.005, 4),
            bestAsk=round(price + 0.005, 4),
            endDate=hours_on(24),
            events=[{"id": str(id)}],
        )
        for index, (label, question, price) in enumerate(parts)
    ]
    product.gamma.markets += rows
    about = {"id": str(id), "slug": f"event-{id}", "title": title, "endDate": hours_on(24)}
    product.gamma.events.append(about | {"markets": rows} | changes)
    return f"polymarket:event/{id}", rows


def polymarket_ladder(product, id=70, prices=LADDER):
    asks = "Will the price of Bitcoin be above ${} on March 11?".format
    parts = [(level, asks(level), price) for level, price in prices.items()]
    return gamma_event(product, id, "Bitcoin above ___ on March 11?", parts)


def kalshi_ladder(product, prices, ticker="KXBTCD-99"):
    """`prices` is by the lowest price in dollars that pays."""
    rows = [
        kalshi_market(
            f"{ticker}-T{level - 0.01}",
            title="Bitcoin price on Mar 11 at 5pm EDT?",
            yes_sub_title=f"${level:,} or above",
            strike_type="greater",
            floor_strike=level - 0.01,
            rules_primary="If the simple average of the sixty seconds of CF Benchmarks' Bitcoin "
            f"Real-Time Index (BRTI) before 5 PM EDT is above {level - 0.01} at 5 PM EDT on "
            "Mar 11, 2099, then the market resolves to Yes.",
            rules_secondary="Not all price data is the same.",
            yes_bid_dollars=f"{max(price - 0.01, 0):.4f}",
            yes_ask_dollars=f"{min(price + 0.01, 1):.4f}",
            last_price_dollars=f"{price:.4f}",
            close_time=hours_on(24),
        )
        for level, price in prices.items()
    ]
    product.kalshi.add(*rows, title="Bitcoin price on Mar 11 at 5pm EDT?")
    return f"kalshi:event/{ticker}", rows
