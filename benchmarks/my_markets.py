"""500 holdings: `uv run --group ci python -m benchmarks.my_markets [DUELS]`.

It gives the most requests that a venue got in any ten seconds, and how long the view takes to open
once DUELS of the holdings, or all, have a forecast. The page needs Chromium on PATH.
"""

import sys
import tempfile
import time
from bisect import bisect_left
from statistics import median

from tests.support.browser import Visit, chromium
from tests.support.holdings import WALLET, numbered
from tests.support.kalshi import kalshi_market
from tests.support.product import LOCAL, Product, eventually
from tests.support.venues import polymarket_position, quoted_at

AT_POLYMARKET, AT_KALSHI, ROUNDS = 400, 100, 7


def hold(product: Product) -> list[str]:
    """Follow a wallet and import a file, and return the ids of their markets."""
    gamma, tickers = product.gamma, [f"KXRAIN-{n}-A" for n in range(AT_KALSHI)]
    gamma.markets.clear()
    rows = [
        numbered(product, n, question=f"Will thing {n} happen?", **quoted_at(0.2 + n / 1000))
        for n in range(1, AT_POLYMARKET + 1)
    ]
    gamma.wallets[WALLET] = WALLET
    gamma.positions[WALLET] = [polymarket_position(row, 0, 100) for row in rows]
    for ticker in tickers:
        product.kalshi.add(kalshi_market(ticker))
    text = "\n".join(["market,outcome,shares", *(f"kalshi:{each},Yes,50" for each in tickers)])
    for path, body in (("follow", {"account": WALLET}), ("import", {"text": text})):
        began = time.monotonic()
        product.http.post(f"/api/holdings/{path}", json=body, timeout=600).raise_for_status()
        print(f"{path}: {time.monotonic() - began:.0f} s")
    return [each["market_id"] for each in product.get("/api/holdings").json()["holdings"]]


def note_times(venue) -> list[float]:
    times, answer = [], venue.answer
    venue.receive = lambda request: times.append(time.monotonic()) or answer(request)
    return times


def forecast(product: Product, market_ids: list[str]) -> None:
    for market_id in market_ids:
        product.post("/api/start-duel", market_id=market_id, depth="quick", turns=2)
        eventually(lambda: len(product.sql("SELECT 1 FROM duels WHERE status = 'running'")) < 4)
    eventually(lambda: not product.sql("SELECT 1 FROM duels WHERE status = 'running'"))


def seconds(step) -> str:
    def once() -> float:
        began = time.perf_counter()
        step()
        return time.perf_counter() - began

    times = [once() for _ in range(ROUNDS)]
    return f"{median(times):.2f} s (median of {ROUNDS}; the slowest {max(times):.2f} s)"


def main() -> None:
    with tempfile.TemporaryDirectory() as home, Product(home) as product:
        times = {"Polymarket": note_times(product.gamma), "Kalshi": note_times(product.kalshi)}
        env = {"KALSHI_REQUESTS_PER_S": "3", "MESH_DAILY_BUDGET_TOKENS": str(10**10)}
        product.start(env=LOCAL | env)
        market_ids = hold(product)
        for name, each in times.items():
            most = max(bisect_left(each, at + 10) - n for n, at in enumerate(each))
            print(f"{name}: {len(each)} requests, at most {most} in 10 s")
        forecast(product, market_ids[: int(sys.argv[1]) if sys.argv[1:] else None])
        lines = product.get("/api/holdings").json()["holdings"]
        print(f"{len(lines)} holdings, {sum(bool(each['advice']) for each in lines)} with advice")
        print("GET /api/holdings:", seconds(lambda: product.get("/api/holdings")))
        with chromium() as browser, Visit(browser, product.url) as visit:

            def open_view() -> None:
                visit.page.goto("about:blank")
                visit.open("today/markets")

            print("The page, from a blank tab (target: 1 s):", seconds(open_view))


if __name__ == "__main__":
    main()
