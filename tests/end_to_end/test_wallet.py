"""The wallet through its commands: made, kept secret, backed up, played with and checked."""

import errno
import json
import logging
import os
import pty
import subprocess
import zipfile

from pydantic import SecretStr

from mesh.roster import ROSTER_FILE
from scripts.runtime.session import prepare
from shared.collider.rc1.network import ARENA
from shared.collider.rc1.wallet import Keystore
from shared.collider.units import CLC
from shared.config.home import Home
from shared.config.settings import Settings
from tests.support.collider import WASM, ChainServer, needs_wasm
from tests.support.command import mesh, refusal
from tests.support.product import eventually
from tests.support.rc1 import ADDRESS, KEY, PASSPHRASE, USER, needs_wallet, write_keystore
from tests.support.server import Reply

pytestmark = needs_wallet


def holds_a_secret(content):
    secrets = (KEY.encode(), KEY.upper().encode(), bytes.fromhex(KEY), PASSPHRASE.encode())
    return any(secret in content for secret in secrets)


def test_a_wallet_is_imported_backed_up_encrypted_and_never_written_over(tmp_path, monkeypatch):
    home, other, backup = Home(tmp_path / "home"), Home(tmp_path / "other"), tmp_path / "backup.zip"
    monkeypatch.setenv("MESH_HOME", str(home.root))
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.chdir(tmp_path)
    assert KEY not in refusal("wallet", "import", KEY)
    assert "at least 12" in refusal("wallet", "create", input="short\n")
    assert ADDRESS in mesh("wallet", "import", input=f" 0X{KEY.upper()}\r\n{PASSPHRASE}\r\n")
    stored = home.wallet.read_bytes()
    assert Keystore.read(home.wallet).open(SecretStr(PASSPHRASE)).user == USER
    assert "never written over" in refusal("wallet", "create")

    (home.keys / "passphrase").write_text(PASSPHRASE, "utf-8")
    (home.keys / "passphrase").chmod(0o600)
    careless = {"COLLIDER_PASSPHRASE_FILE": "keys/passphrase"}
    mesh("backup", backup, env=careless)
    with zipfile.ZipFile(backup) as archive:
        assert not any(holds_a_secret(archive.read(name)) for name in archive.namelist())
    mesh("restore", backup, "--home", other.root)
    assert (
        json.loads(mesh("wallet", "address", "--json", "--home", other.root))["address"] == ADDRESS
    )

    cut = stored.replace(json.loads(stored)["crypto"]["ciphertext"].encode(), b"")
    for damaged in (b"", cut):
        home.wallet.write_bytes(damaged)
        checks = json.loads(mesh("doctor", "--json"))["checks"]
        assert [each["check"] for each in checks if each["level"] == "fail"] == ["wallet"]
        assert "wallet is damaged" in refusal("backup", tmp_path / "new.zip")
        assert "wallet is damaged" in refusal("wallet", "create")
        mesh("restore", backup, "--keys-only")
        assert home.wallet.read_bytes() == stored
    for path in (home.keys / "planner.pem", home.keys / ROSTER_FILE, home.data / "settings.json"):
        path.write_bytes(b"")
        assert not json.loads(mesh("doctor", "--json"))["ok"]
        assert path.name in refusal("backup", tmp_path / "new.zip")
        mesh("restore", backup, "--replace")
        assert json.loads(mesh("doctor", "--json"))["ok"]
    home.provider_keys.touch(0o600)
    assert not json.loads(mesh("doctor", "--json"))["ok"]

    home.wallet.unlink()
    mesh("wallet", "create", input=f"{PASSPHRASE}\n")
    assert (made := home.wallet.read_bytes()) != stored
    assert "holds a wallet that this home lacks" in refusal("backup", backup)
    assert "was not restored" in mesh("restore", backup, "--replace")
    assert (home.wallet.read_bytes(), home.wallet.stat().st_mode & 0o77) == (made, 0)


def test_a_full_disk_leaves_no_wallet(tmp_path, monkeypatch):
    def full(_):
        raise OSError(errno.ENOSPC, "No space left on device")

    prepare(Home(tmp_path), Settings())
    monkeypatch.setattr(os, "fsync", full)
    monkeypatch.setattr(logging.root, "handlers", [])
    said = refusal("wallet", "create", "--home", tmp_path, input=f"{PASSPHRASE}\n")
    assert "No wallet was saved" in said
    assert list(tmp_path.rglob("*wallet*")) == []


def test_a_typed_passphrase_reaches_the_planner_alone_and_outlasts_its_crash(product, tmp_path):
    write_keystore(Home(product.home).wallet)
    env = {"MESH_ARENA_PROTOCOL": "RC1", "MESH_ARENA_BLOCK_MS": "300", "MESH_ARENA_SEED": "3"}
    brisk = ("--poll-ms", "200", "--min-ms-between-live-throws", "0", "--max-candidates", "20")
    keyboard, terminal = pty.openpty()
    with (output := tmp_path / "output").open("wb") as file:
        running = subprocess.Popen(
            [product.scripts / "mesh", "start", "--only", "collider", *brisk],
            env=product.environment(env),
            stdin=terminal,
            stdout=file,
            stderr=file,
            start_new_session=True,
        )

    def placed():
        return len(
            product.sql("SELECT 1 FROM collider_throws WHERE fate = 'placed' AND user = ?", USER)
        )

    try:
        eventually(lambda: b"passphrase: " in output.read_bytes())
        os.write(keyboard, f"{PASSPHRASE}\n".encode())
        eventually(lambda: b"The mesh is up" in output.read_bytes())
        eventually(placed, 120)
        seen = [
            each.environ() | {"": each.cmdline()}
            for each in product.processes() + product.processes("template")
        ]
        product.processes("planner")[0].kill()
        before = placed()
        eventually(lambda: placed() > before, 120)
        status = product.get("/api/manager/state").content
    finally:
        running.terminate()
        running.wait()
        os.close(keyboard)
        os.close(terminal)
    assert (len(seen) > 4, USER.encode() in status) == (True, True)
    files = [path.read_bytes() for path in tmp_path.rglob("*") if path.is_file()]
    assert not any(
        map(holds_a_secret, [json.dumps(seen, ensure_ascii=False).encode(), status, *files])
    )


@needs_wasm
def test_the_doctor_checks_a_node_and_stakes_nothing(product):
    def levels(env, status):
        report = product.json(
            "mesh", "doctor", "--rpc", chain.url, "--wasm", WASM, env=env, status=status
        )
        checks = [(each["check"], each["level"]) for each in report["checks"]]
        return [each for each in checks if each[0] in names], json.dumps(report)

    names = ("protocol", "network", "methods", "engine", "engine", "wallet", "intent", "replay")
    pins = {"COLLIDER_NETWORK_DOMAIN": f"0x{ARENA.domain}", "COLLIDER_EVM_CHAIN_ID": "31337"}
    with ChainServer(product.home, WASM, is_signed=True) as chain:
        chain.settle_all()
        assert levels({}, 1)[0] == [("network", "fail")]
        write_keystore(Home(product.home).wallet)
        chain.call("mirrorDeposit", CLC, USER, str(10**22), "01" * 32)
        found, text = levels(pins, 0)
        passed = [(name, "ok") for name in names]
        # It holds only CLC, which the default settings do not stake.
        assert found == [*passed[:6], ("wallet", "note"), *passed[6:]]
        assert f"{ADDRESS} holds 10,000.00 CLC, worth $100.00" in text
        found, text = levels(pins | {"COLLIDER_TOKENS": json.dumps({CLC: "05" * 20})}, 1)
        assert (("intent", "fail") in found, "message.token differs" in text) == (True, True)
        needed = ("prepareSignedIntent", "getGameReport", "getHoleRules")
        denial = Reply({"error": {"code": -32601, "message": "Method not found"}})
        chain.script = lambda method, serve: denial if method in needed else serve()
        _, text = levels(pins, 1)
        assert [method for method in needed if f"refused {method}:" not in text] == []
        assert chain.calls_of("submitSignedIntent") == chain.calls_of("mirrorDeposit") == []
