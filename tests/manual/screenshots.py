"""Renews the pictures in `docs/images/`, from made-up markets: `-m tests.manual.screenshots`."""

import tempfile
from datetime import timedelta
from random import Random

from shared.clock import now
from tests.manual.steps import ROOT
from tests.support.browser import Visit, chromium
from tests.support.holdings import WALLET
from tests.support.manager import write_settings
from tests.support.product import Product, eventually
from tests.support.record import Scribe, unrelated_question
from tests.support.venues import gamma_market, hours_on, polymarket_position, quoted_at

_HELD = (
    ("Will Valdoria's central bank cut rates at its next meeting?", 0.73, 400),
    ("Will the Port Sable ferry strike end this month?", 0.31, 250),
    ("Will Orrin Motors deliver its first truck by June?", 0.55, 120),
)
_PLACES = {"today": "today", "duel": "duels/~example", "record": "record", "collider": "collider"}
_SIZE = {"width": 1360, "height": 780}
_ENV = {
    "MESH_ARENA_BLOCK_MS": "200",
    "MESH_ARENA_SEED": "3",
    "MESH_WATCH_EVERY_S": "0.5",
}


def _write_record(home):
    """Give a bot 80 results. It knows nothing that the price does not."""
    rng = Random(2)
    with Scribe(home) as scribe:
        for n in range(80):
            price, at = round(rng.uniform(0.25, 0.75), 2), now() - timedelta(days=81 - n)
            chance = round(price + rng.uniform(-0.15, 0.15), 2)
            scribe.outside(
                "my-bot", f"m{n}", chance, at, price=price, question=unrelated_question(n)
            )
            scribe.resolve(f"m{n}", "Yes" if rng.random() < price else "No")


def _list_markets(gamma):
    gamma.markets = [
        gamma_market(
            id=str(n),
            slug=f"market-{n}",
            conditionId="0x" + f"{n:02}" * 32,
            clobTokenIds=f'["{n}1", "{n}2"]',
            question=question,
            endDate=hours_on(500),
            liquidity="50000",
            **quoted_at(price),
        )
        for n, (question, price, _) in enumerate(_HELD, 1)
    ]
    gamma.wallets[WALLET] = WALLET
    gamma.positions[WALLET] = [
        polymarket_position(market, 0, shares, 0.45)
        for market, (*_, shares) in zip(gamma.markets, _HELD, strict=True)
    ]


def main():
    with tempfile.TemporaryDirectory() as home, Product(home) as product:
        _write_record(product.home)
        _list_markets(product.gamma)
        write_settings(product, pollMs=300)
        product.start(only=None, env=_ENV)
        product.post("/api/holdings/follow", account=WALLET).raise_for_status()
        product.json("run-duel", "polymarket:2")
        eventually(lambda: product.sql("SELECT 1 FROM collider_throws"), 120)
        product.gamma.markets[0] |= quoted_at(0.61)
        eventually(lambda: product.get("/api/alerts").json()["alerts"], 300)
        with chromium() as browser, Visit(browser, product.url, viewport=_SIZE) as visit:
            for name, place in _PLACES.items():
                page = visit.open(place)
                if name == "collider":
                    page.get_by_role("button", name="Got it").click()
                page.wait_for_timeout(5000)
                page.screenshot(path=ROOT / "docs" / "images" / f"{name}.png")


if __name__ == "__main__":
    main()
