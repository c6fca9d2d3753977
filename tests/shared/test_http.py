"""Proxies. Each one here is a stand-in on loopback, and no outside name is ever looked up."""

import asyncio
import os
import re
from pathlib import Path

import pytest

from mesh.errors import MeshError
from shared.http import http_client, user_agent
from tests.support.product import CLAUDE, LOCAL
from tests.support.server import StandIn

OUTSIDE = "http://venue.invalid/markets"


@pytest.fixture
def proxy(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with StandIn() as proxy:
        yield proxy


@pytest.mark.parametrize("variable", ["HTTP_PROXY", "all_proxy"])
async def test_only_outside_calls_go_through_the_proxy(proxy, monkeypatch, variable):
    monkeypatch.setenv(variable, proxy.url)
    with StandIn() as local:
        async with http_client() as client:
            for host in ("127.0.0.1", "localhost", "LOCALHOST", "[::ffff:127.0.0.1]"):
                await client.get(local.url.replace("127.0.0.1", host))
            await client.get(OUTSIDE)
    assert len(local.requests) == 4
    assert [request.headers["host"] for request in proxy.requests] == ["venue.invalid"]


async def test_a_socks_proxy_carries_outside_calls(proxy, monkeypatch):
    async def answer(reader, writer):
        await reader.readexactly(3)
        writer.write(b"\x05\x00")
        await reader.readuntil(b"venue.invalid\x00\x50")
        writer.write(b"\x05\x00\x00\x01" + bytes(6))
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 8\r\n\r\nby socks")
        writer.close()

    async with await asyncio.start_server(answer, "127.0.0.1", 0) as server:
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{server.sockets[0].getsockname()[1]}")
        async with http_client() as client:
            assert (await client.get(OUTSIDE)).text == "by socks"


@pytest.mark.parametrize("address", ["socks4://127.0.0.1:1", "http://127.0.0.1:port"])
async def test_an_unusable_proxy_is_named_and_never_gone_round(proxy, monkeypatch, address):
    monkeypatch.setenv("ALL_PROXY", address)
    async with http_client() as client:
        assert (await client.get(proxy.url)).status_code == 404
        with pytest.raises(MeshError, match="ALL_PROXY is not"):
            await client.get(OUTSIDE)


def test_a_duel_on_this_machine_tells_the_proxy_nothing(proxy, product):
    env = CLAUDE | LOCAL | {"MESH_JUDGE_MODEL": "anthropic", "NO_PROXY": "", "no_proxy": ""}
    env |= {"HTTP_PROXY": proxy.url, "ALL_PROXY": proxy.url.replace("http", "socks5")}
    assert product.json("run-duel", "example", env=env)["status"] == "done"
    assert product.model.requests
    assert proxy.requests == []


def test_nothing_else_makes_a_client():
    root = Path(__file__).parents[2]
    makers = [
        path.relative_to(root).as_posix()
        for package in ("agents", "mesh", "scripts", "shared", "web")
        for path in (root / package).rglob("*.py")
        if "client" not in path.relative_to(root).parts
        and re.search(r"httpx2\.(\w*Client|get|post|stream)\(|urlopen\(", path.read_text("utf-8"))
    ]
    assert makers == ["shared/http.py"]


@pytest.mark.parametrize("contact", [None, "me@example.org"])
def test_the_user_agent_has_wikimedias_form_and_no_contact_but_the_users(contact):
    form = re.fullmatch(r"OddsmeshBot/\S+ \((.+)\) httpx2/\S+", user_agent(contact))
    assert form[1] == contact if contact else form[1].endswith("has set no contact")
