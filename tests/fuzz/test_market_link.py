import asyncio
from contextlib import chdir

import httpx2
import pytest
from hypothesis import given
from hypothesis import strategies as st

from mesh.errors import MeshError
from mesh.text import printable
from shared.config.settings import Settings
from shared.markets.market import Market
from shared.markets.venues import Venues
from tests.support.fuzz import cleanly, examples
from tests.support.venues import DELPHI_KEY

STARTS = (
    *("", "https://", "0x", "polymarket:", "polymarket:event/", "kalshi:", "manifold:", "delphi:"),
    *("https://polymarket.com/event/", "polymarket.com/es/sports/", "www.polymarket.com"),
    *("https://kalshi.com/markets/", "manifold.markets/ana/", "https://app.delphi.fyi/market/"),
)
PIECES = (*"/.:?#@%[]\\ \n\0\x1b\ud800\u202e\u2100\u0130\u00b2a1-", "..", "%2F", "event", "f" * 40)
RESTS = st.lists(st.sampled_from([*PIECES, "9" * 5000]) | st.text(max_size=3), max_size=6).map(
    "".join
)
API_PATHS = (
    *("/markets", "/events/", "/api/markets", "/rpc/", "/v0/market/", "/v0/slug/"),
    *(f"/trade-api/v2/{kind}" for kind in ("markets/", "events", "historical/markets")),
)


def checker(product, runner, client):
    urls = {name.lower(): url for name, url in product.env.items() if name.endswith("_URL")}

    async def opened():
        return Venues(Settings(**urls, delphi_api_access_key=DELPHI_KEY), client)

    venues = runner.run(opened())

    def check(typed, may_read_files=False):
        found = cleanly(runner.run, venues.find(typed, may_read_files=may_read_files))
        if isinstance(found, MeshError):
            assert str(found) == printable(str(found)).replace("\n", "")[:2000]
        else:
            assert Market.model_validate_json(found.model_dump_json()).id == found.id
        for venue in (product.gamma, product.kalshi, product.manifold, product.delphi):
            while venue.requests:
                path = venue.requests.pop().path
                assert path.startswith(API_PATHS)
                assert ".." not in path.split("/")
        return found

    return check


@pytest.fixture
def check(product):
    with chdir(product.home), asyncio.Runner() as runner:
        client = httpx2.AsyncClient(trust_env=False)
        yield checker(product, runner, client)
        runner.run(client.aclose())


@examples(800)
@given(st.sampled_from(STARTS), RESTS)
def test_anything_typed_is_a_market_or_a_refusal(check, start, rest):
    check(start + rest)


@examples(150)
@given(st.sampled_from(["x", "~nobody-here"]), RESTS, st.sampled_from([".json", ".toml"]))
def test_any_name_of_a_missing_file_is_refused(check, start, rest, suffix):
    assert isinstance(check(start + rest + suffix, may_read_files=True), MeshError)


@pytest.mark.parametrize(
    ("typed", "cause"),
    [
        ("a\0.json", '"a\ufffd.json" is too long or is not plain text'),
        ("\ud800.toml", '"\ufffd.toml" is too long or is not plain text'),
        ("~nobody-here/a.json", "no known home folder"),
        ("polymarket:\x1b[2J", '"\ufffd[2J" is not a Polymarket id'),
        ("0x" + "f" * 500, f'"0x{"f" * 77}…" is not a Delphi market address'),
    ],
    ids=["nul", "surrogate", "home", "escape", "long"],
)
def test_a_refusal_names_the_cause_and_quotes_safely(check, typed, cause):
    assert cause in str(check(typed, may_read_files=True))
