"""A league, its digest and its addresses, on a real mesh."""

import zipfile
from datetime import timedelta

import pytest

from oddsmesh import Client
from shared.clock import now, stamp
from tests.support.inboxes import Inbox
from tests.support.mcp_client import mcp_client
from tests.support.product import CLAUDE, MODEL_KEY, Product, eventually
from tests.support.server import Reply
from tests.support.venues import gamma_market

SECRET = "a-secret-path-0123456789"
FORECASTERS = ("anthropic,deep", "anthropic", "quick")


@pytest.fixture(scope="module")
def league(tmp_path_factory):
    with Product(tmp_path_factory.mktemp("home")) as product, Inbox() as inbox:
        product.inbox = inbox
        product.env |= CLAUDE | {
            "OPENAI_API_KEY": MODEL_KEY,
            "MESH_RESEARCH": "on",
            "MESH_MODEL": "anthropic",
            "MESH_DAILY_BUDGET_USD": "100",
            "MESH_WATCH_EVERY_S": "0.2",
            "MESH_DIGEST_AT": "0",
        }
        (product.home / ".env.local").write_text(f"MESH_WEBHOOK_URL={inbox.url}/hook/{SECRET}\n")
        ends = stamp(now() + timedelta(days=2))
        product.gamma.markets = [gamma_market(endDate=ends, liquidity="9000")]
        product.start()
        options = [word for each in FORECASTERS for word in ("--forecaster", each)]
        product.json("mesh", "autopilot", "on", "--venue", "polymarket", *options)
        eventually(lambda: product.sql("SELECT SUM(is_recorded) FROM duels") == [(3,)])
        yield product


def test_research_is_paid_for_once_and_counted_for_each_that_used_it(league):
    paid = (
        "SELECT DISTINCT depth, step FROM model_calls JOIN duels USING (duel_id) WHERE step GLOB ?"
    )
    assert league.sql(paid, "note-*search*") == [("standard", "note-researcher")]
    found = "SELECT json_extract(note, '$.findings') FROM notes WHERE step = 'researcher'"
    lent, borrowed = league.sql(found)
    assert lent == borrowed
    assert league.sql("SELECT COUNT(DISTINCT market) FROM duels") == [(1,)]
    table = league.json("mesh", "league")
    assert table == league.get("/api/league").json()
    quick, standard, deep = (
        (each["cost_alone"]["usd"], each["paid"]["usd"]) for each in table["members"]
    )
    cost = "SELECT SUM(cost_micro_usd) / 1e6 FROM model_calls WHERE step GLOB ?"
    assert (quick[0], standard[0]) == (quick[1], standard[1])
    assert deep[0] - deep[1] == pytest.approx(league.sql(cost, "note-researcher")[0][0])
    assert quick[1] + standard[1] + deep[1] == pytest.approx(league.sql(cost, "*")[0][0])
    assert "Too early to choose" in league.run("mesh", "league").stdout


def test_the_first_day_has_a_digest(league):
    (sent, *_) = eventually(lambda: [b for b in league.inbox.bodies("/hook") if "digest" in b])
    stored = league.get(f"/api/digest?day={sent['digest']['day']}").json()
    assert stored["text"] == sent["message"]
    tested = league.post("/api/alerts/test").json()["sent"]
    assert {"channel": "The webhook", "trouble": None} in tested
    assert len(stored["progress"]) == 3
    fresh = league.json("mesh", "digest")
    assert (fresh["forecasts"], fresh["disagreements"][0]["is_reviewed"]) == (3, True)
    with Client(league.url) as client:
        assert client.digest(stored["day"]).text == sent["message"]
        assert (client.digest().forecasts, len(client.league().members)) == (3, 3)
    assert league.get("/api/digest?day=2001-01-01").status_code == 404


async def test_mcp_reads_both(league):
    async with mcp_client(league) as client:
        digest = (await client.call_tool("get_digest", {})).structured_content
        table = (await client.call_tool("get_league", {})).structured_content
    assert "Largest disagreements" in str(digest)
    assert "Too early to choose" in str(table)


def test_a_holding_that_the_forecast_is_against_is_told_of_at_once(league):
    held = {"market_id": "polymarket:1", "outcome": "No", "shares": "10"}
    league.post("/api/holdings", **held).raise_for_status()
    bodies = league.inbox.bodies
    (alert,) = eventually(lambda: [b for b in bodies("/hook") if b["event"] == "holding"])
    assert (alert["action"], alert["market_id"]) == ("look", "polymarket:1")
    assert league.get("/api/digest").json()["attention"][0] == alert["message"]


def test_addresses_are_tested_and_leak_nowhere(league, tmp_path):
    with Inbox() as service:
        service.upcoming = [Reply({}, 403)]
        env = {"MESH_NOTIFY_URLS": f"{service.address('json', '/' + SECRET)} nosuch://{SECRET}"}
        sent = league.run("mesh", "digest", "--send", env=env)
    assert sent.returncode == 1
    assert sent.stderr.splitlines() == [
        "The webhook took it.",
        "Address 1 (json) cannot be reached, or refused the message.",
        "Address 2 (nosuch) in MESH_NOTIFY_URLS is not one that Apprise can read; "
        "see docs/my-markets.md.",
    ]
    own = f"{league.inbox.url}/own/{SECRET}"
    league.json("mesh", "markets", "watch", "polymarket:1", "--webhook", own)
    backup = league.run("mesh", "backup", str(tmp_path / "home.zip"))
    assert "the watches' own webhooks" in backup.stdout
    with zipfile.ZipFile(tmp_path / "home.zip") as archive:
        kept = b"".join(map(archive.read, archive.namelist()))
    assert SECRET.encode() not in kept
    assert SECRET not in sent.stdout + league.log()
