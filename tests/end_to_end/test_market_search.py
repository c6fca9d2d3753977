import re

from tests.support.kalshi import kalshi_market
from tests.support.manifold import manifold_market
from tests.support.server import Reply

SEARCH = ("mesh", "markets", "search")


def test_search_names_the_venues_that_fail_and_its_finds_can_be_debated(product):
    product.kalshi.add(kalshi_market())
    product.manifold.markets = [manifold_market(question="[red]Rain\x1b[2J?"), manifold_market("b")]
    product.gamma.upcoming = [Reply(b"<html>")]
    found = product.json(*SEARCH, "rain", "--limit", "1")
    refs = [market["ref"] for market in found["markets"]]
    assert refs == ["kalshi:KXRAIN-99-LIS", "manifold:rain1"]
    assert list(found["errors"]) == ["polymarket", "delphi"]

    shown = product.run(*SEARCH, "rain")
    assert re.search(r"manifold:rain1 +\[red\]Rain.*Yes 25.*play money", shown.stdout)
    assert "\x1b" not in shown.stdout
    assert "Delphi is optional" in shown.stderr
    assert "No open market" in product.run(*SEARCH, "deep", "snow", "--venue", "Kalshi").stdout
    assert "until it has a key" in product.refuses(*SEARCH, "rain", "--venue", "delphi")
    misspelt = product.run(*SEARCH, "rain", "--venue", "kalsi")
    assert (misspelt.returncode, "did you mean kalshi" in misspelt.stderr) == (2, True)

    event = {"id": "9", "title": "Rain", "markets": product.gamma.markets}
    broken_off = [Reply({"events": [event], "pagination": {"hasMore": True}}), Reply({}, 400)]
    product.gamma.upcoming = [*broken_off, *broken_off]
    assert list(product.json(*SEARCH, "rain")["partial"]) == ["polymarket"]
    assert "Polymarket's listing is partial" in product.run(*SEARCH, "rain").stderr

    assert [product.json("run-duel", ref)["market_price"] for ref in refs] == [0.45, 0.25]
