"""The gateway of a running mesh, over a real socket."""

import threading

import psutil
import pytest

from tests.support.product import eventually
from tests.support.server import Reply
from tests.support.venues import RAIN_LINK, gamma_market

JSON = {"content-type": "application/json"}


def test_a_duel_from_start_to_verdict(mesh):
    release = threading.Event()
    mesh.model.script = lambda call: call.role == "judge" and release.wait(60) and None
    started = mesh.post("/api/start-duel", market_id=RAIN_LINK).json()
    assert (started.pop("ok"), started["market_id"]) == (True, "polymarket:1")
    query = f"?duel_id={started['duel_id']}"

    eventually(lambda: len(mesh.get(f"/api/transcript{query}").json()["turns"]) == 4)
    assert mesh.get("/api/start-duel").json()["active"] == started | {"alive": True}
    assert mesh.get(f"/api/verdict{query}").json()["verdict"] is None
    release.set()

    verdict = eventually(lambda: mesh.get(f"/api/verdict{query}").json()["verdict"])
    assert (verdict["winner"], verdict["suggested_lean"]) == ("bull", "lean YES")
    assert mesh.get(f"/api/transcript{query}").json()["turns"][3]["is_final"] is True
    eventually(lambda: mesh.get(f"/api/duel{query}").json()["recorded"])
    assert mesh.get(f"/api/duel{query}").json() == mesh.json(
        "mesh", "duels", "show", started["duel_id"]
    )
    assert mesh.get("/api/start-duel").json()["active"] is None
    again = mesh.post("/api/start-duel", market_id="example", duel_id=started["duel_id"])
    assert again.status_code == 409


def test_markets_are_listed_cached_and_looked_up(mesh, monkeypatch):
    listing = mesh.get("/api/markets?refresh=1").json()
    (market,) = listing["markets"]
    assert (market["id"], market["outcomes"]) == ("polymarket:1", ["Yes", "No"])
    assert "DELPHI_API_ACCESS_KEY" in listing["errors"]["delphi"]
    assert (listing["cached"], mesh.get("/api/markets").json()["cached"]) == (False, True)
    assert mesh.get("/api/markets?venue=delphi").status_code == 503

    detail = mesh.get("/api/market/polymarket:1").json()["market"]
    assert (detail["implied_probabilities"], detail["market_type"]) == ([0.437, 0.563], "binary")
    assert mesh.get("/api/market/polymarket:404").status_code == 404
    assert mesh.get(f"/api/market/0x{'a' * 40}").status_code == 503
    for venue in (mesh.gamma, mesh.kalshi, mesh.manifold):
        monkeypatch.setattr(venue, "answer", lambda _: Reply(b"<html>"))
    assert mesh.get("/api/markets?refresh=1").status_code == 502


def test_mesh_status_gives_each_agents_key(mesh):
    status = mesh.get("/api/mesh-status").json()
    assert (status["bull"], status["bear"], status["judge"]) == (True, True, True)
    assert status["detail"]["bear"]["public_key"] == mesh.json("mesh", "keys")["bear"]["pubkey"]


@pytest.mark.parametrize(
    ("body", "status", "complaint"),
    [
        (b"{", 400, "not JSON"),
        (b"\xff", 400, "UTF-8"),
        (b"[" * 5000, 400, "not JSON"),
        (b"{}", 400, "market_id"),
        (b'{"market_id": "example", "turns": 1}', 400, "turns"),
        (b'{"market_id": "example", "bul_outcome": "Yes"}', 400, "bul_outcome"),
        (b'{"market_id": "example", "bull_outcome": "Yes"}', 400, "needs both"),
        (b'{"market_id": "example", "bull_outcome": "No", "bear_outcome": "No"}', 400, "different"),
        (b'{"market_id": "polymarket:2"}', 400, "already resolved"),
        (b'{"market_id": "mesh.toml"}', 400, "only to a command"),
        (b'{"market_id": "polymarket:404"}', 404, "no market"),
        (b" " * 300_000, 413, "larger than"),
    ],
    ids=lambda value: str(value)[:40],
)
def test_a_bad_request_is_named_and_starts_nothing(mesh, body, status, complaint):
    mesh.gamma.markets.append(gamma_market(id="2", closed=True, outcomePrices=[0, 1]))
    before = mesh.sql("SELECT COUNT(*) FROM duels")
    response = mesh.http.post("/api/start-duel", content=body, headers=JSON)
    assert (response.status_code, complaint in response.json()["error"]) == (status, True)
    assert mesh.sql("SELECT COUNT(*) FROM duels") == before


def test_queries_for_what_is_not_there(mesh):
    assert mesh.get("/api/transcript").status_code == mesh.get("/api/verdict").status_code == 400
    assert mesh.get("/api/transcript?duel_id=' OR 1=1 --").json()["turns"] == []
    assert mesh.get("/api/duel?duel_id=nope").status_code == 404
    assert mesh.get("/nope").json() == {"ok": False, "error": "Not Found", "code": None}


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"host": "rebound.invalid:PORT"}, 403),
        ({"host": "localhost.invalid:PORT"}, 403),
        ({"origin": "https://elsewhere.invalid"}, 403),
        ({"origin": "null"}, 403),
        ({"origin": "http://localhost:1"}, 403),
        ({"sec-fetch-site": "cross-site", "sec-fetch-mode": "no-cors"}, 403),
        ({"content-type": "text/plain"}, 415),
        ({"host": "localhost:PORT", "origin": "http://localhost:PORT"}, 400),
    ],
)
def test_other_sites_are_kept_out(mesh, headers, status):
    headers = {name: value.replace("PORT", str(mesh.port)) for name, value in headers.items()}
    response = mesh.http.post("/api/start-duel", content=b"{}", headers=JSON | headers)
    assert response.status_code == status
    assert response.headers["x-content-type-options"] == "nosniff"


def test_nothing_listens_beyond_loopback(mesh):
    listening = [
        connection.laddr.ip
        for process in mesh.processes()
        for connection in process.net_connections()
        if connection.status == psutil.CONN_LISTEN
    ]
    assert listening == ["127.0.0.1"] * 2


def test_a_view_only_gateway_starts_no_duel(product):
    product.start(env={"MESH_VIEW_ONLY": "1"})
    assert product.post("/api/start-duel", market_id="example").status_code == 503
