"""Another user of this machine: our own curl, run with no privilege, against our own mesh."""

import asyncio
import json
import os
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path

import pytest
from starlette.responses import PlainTextResponse

from shared.config.home import Home
from shared.config.settings import Settings
from shared.config.tokens import token_for
from shared.http import http_client
from shared.loopback import Access, serving
from shared.socket_owner import can_tell_users, owner
from tests.support.product import Product, eventually, free_port
from web.listener import link

NOBODY = 65534
needs_linux = pytest.mark.skipif(not can_tell_users(), reason="only Linux tells a socket's user")


def as_another(*command):
    return subprocess.run(
        command, user=NOBODY, group=NOBODY, extra_groups=[], cwd="/", capture_output=True, text=True
    )


def status_for_another(url, *options, token=None):
    bearer = ["-H", f"Authorization: Bearer {token}"] if token else []
    curl = ("curl", "-qs", "--noproxy", "*", "-o", "/dev/null", "-w", "%{http_code}")
    return int(as_another(*curl, *bearer, *options, url).stdout)


@pytest.fixture(scope="module")
def mesh():
    if not (can_tell_users() and os.geteuid() == 0 and shutil.which("curl")):
        pytest.skip("acting as another user needs Linux, root and curl")
    # pytest's own folders are private, which would hide a home that is not.
    with tempfile.TemporaryDirectory() as folder, Product(folder) as product:
        Path(folder).chmod(0o755)
        for name in ("public.txt", ".env.local", "data.db"):
            (product.home / name).touch()
            (product.home / name).chmod(0o644)
        product.start(only="collider", env={"MESH_ARENA_BLOCK_MS": "60000"})
        # Its first cycle asks the faucet, and notes that in the settings.
        eventually(lambda: product.get("/api/logs/runs").json())
        yield product


def test_another_user_needs_the_token_and_the_meshs_own_does_not(mesh):
    url, token = f"{mesh.url}/api/settings", mesh.run("mesh", "token").stdout.strip()
    post = ("-H", "Content-Type: application/json", "-d", json.dumps({"stopLossUsd": 1_000_000}))
    before = mesh.get("/api/settings").text
    for given in (None, token[:-1]):
        assert status_for_another(url, *post, token=given) == 401
        assert status_for_another(url, token=given) == 401
    assert mesh.get("/api/settings").text == before
    assert status_for_another(f"{mesh.url}/") == status_for_another(url, token=token) == 200
    assert mesh.post("/api/settings", stopLossUsd=7).status_code == 200
    assert token not in mesh.log() + mesh.run("mesh", "status", "--json").stdout


def test_a_bridge_has_a_token_of_its_own(mesh):
    port = free_port()
    bridge = mesh.spawn("mesh", "bridge", "ann", "--port", str(port))
    eventually(lambda: " is on " in bridge.output())
    url = f"http://127.0.0.1:{port}/recv"
    own, gateways = (mesh.run("mesh", "token", *name).stdout.strip() for name in (["ann"], []))
    assert [status_for_another(url, token=each) for each in (None, gateways)] == [401, 401]
    assert status_for_another(url, token=own) == mesh.http.get(url).status_code == 204
    assert status_for_another(f"{mesh.url}/api/settings", token=own) == 401


def test_another_user_cannot_play_in_the_arena(mesh):
    url = Home(mesh.home).runtime.locate("arena")
    assert status_for_another(url, "-d", "{}") == 403
    assert mesh.http.post(url, content=b"{}").status_code == 200
    assert mesh.http.post(url, content=b" " * 70_000).status_code == 413


def test_another_user_can_read_none_of_the_homes_files(mesh):
    files = [path for path in mesh.home.rglob("*") if path.is_file() and "output" not in path.name]
    assert {"data.db", "data.db-wal", "mailbox.db", "mesh.log"} <= {path.name for path in files}
    readable = [path.name for path in files if not as_another("head", "-c1", path).returncode]
    assert readable == ["public.txt"]


@needs_linux
def test_a_caller_that_has_hung_up_is_nobody():
    """The kernel lists its socket as root's."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        with socket.create_connection(server.getsockname()) as caller:
            near = caller.getsockname()
            assert owner(near, server.getsockname()) == os.geteuid()
        assert owner(near, server.getsockname()) is None
        assert owner(server.getsockname(), ("127.0.0.1", 1)) is None


async def test_where_users_cannot_be_told_the_printed_link_has_the_token(tmp_path, monkeypatch):
    for module in ("shared.loopback", "shared.socket_owner"):
        monkeypatch.setattr(f"{module}.owner", lambda *_: None)
    home, settings = Home(tmp_path), Settings()
    address, _, token = link(home, settings).partition("/#token=")
    assert (address, len(token) > 40) == ("http://localhost:8787", True)
    access = Access(token_for("gateway", home, settings))
    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}/api/setup"
        async with serving(PlainTextResponse("in"), listener, access, 9), http_client() as client:
            assert "`mesh token`" in (await client.get(url)).json()["error"]
            assert (
                await client.get(url, headers={"Authorization": f"Bearer {token}"})
            ).text == "in"


@pytest.mark.parametrize("is_length_stated", [True, False])
async def test_a_body_over_the_limit_is_refused_before_any_route_acts(is_length_stated):
    acted = []

    async def delete(scope, receive, send):
        acted.append(scope["path"])
        await PlainTextResponse("deleted")(scope, receive, send)

    async def chunks():
        yield b"12345"
        yield b"67890"

    with socket.create_server(("127.0.0.1", 0)) as listener:
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        async with serving(delete, listener, Access(), 9), http_client(base_url=url) as client:
            body = b"1234567890" if is_length_stated else chunks()
            reply = await client.request("DELETE", "/large", content=body)
            await client.request("DELETE", "/small", content=b"123456789")
    assert (reply.status_code, reply.json()["error"]) == (413, "The body is larger than 9 bytes.")
    assert acted == ["/small"]


async def test_a_client_that_holds_its_connection_open_makes_no_error_at_the_stop(caplog):
    with socket.create_server(("127.0.0.1", 0)) as listener:
        address = listener.getsockname()
        async with serving(PlainTextResponse("x" * 20_000_000), listener, Access(), 9):
            reader, writer = await asyncio.open_connection(*address)
            writer.write(f"GET / HTTP/1.1\r\nHost: localhost:{address[1]}\r\n\r\n".encode())
            assert b"200" in await reader.readline()
        writer.close()
    assert caplog.text == ""
