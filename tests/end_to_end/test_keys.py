"""Rotating and revoking keys, and agents that join from another home."""

import shutil

from tests.support.product import LOCAL, Product, eventually, free_port
from tests.support.record import Scribe


def test_old_entries_verify_after_every_key_is_replaced(product):
    with Scribe(product.home) as scribe:
        scribe.history(2)
    old = product.json("mesh", "keys")["bookkeeper"]["fingerprint"]
    (product.home / "keys" / "moderator.pem").unlink()
    for name in ("bookkeeper", "moderator", "router"):
        assert product.run("mesh", "keys", "rotate", name).returncode == 0
    product.run("mesh", "keys", "revoke", "judge")
    assert "judge's key is revoked" in product.refuses("run-duel", "example")
    product.run("mesh", "keys", "rotate", "judge")
    assert product.json("run-duel", "example")["recorded"]

    product.run("mesh", "record", "export", "all.jsonl")
    new = product.json("mesh", "keys")["bookkeeper"]["fingerprint"]
    verify = ("mesh", "record", "verify", "all.jsonl", "--expect-key")
    assert product.json(*verify, new)["entries"] == 5
    assert "has replaced that one" in product.refuses(*verify, old)


def test_a_remote_judge_needs_only_its_own_key_and_is_shut_out_when_revoked(product, tmp_path):
    address = f"127.0.0.1:{free_port()}"
    joining = ("mesh", "agent", "judge", "--connect", address)
    with Product(tmp_path / "far") as far:
        key = far.run("mesh", "keys", "new", "judge").stdout.strip()
        assert "does not list this judge's key" in far.refuses(*joining)
        product.run("mesh", "keys", "add", "judge", key)
        shutil.copy(product.home / "keys" / "public-keys.json", far.home / "keys")
        judge = far.spawn(*joining, env=LOCAL)
        eventually(lambda: "no answer from" in judge.output())
        product.start("--no-monitor", "--listen", address, env=LOCAL)
        assert product.json("run-duel", "example")["status"] == "done"
        assert (far.model.steps(), len(product.model.calls)) == (["verdict"], 4)
        assert [path.name for path in far.home.rglob("*.pem")] == ["judge.pem"]
        assert not (product.home / "keys" / "judge.pem").exists()
        assert not (far.home / "data.db").exists()

        assert "mesh stop" in product.refuses("mesh", "keys", "rotate", "bull")
        product.run("mesh", "keys", "revoke", "judge")
        eventually(lambda: judge.poll() is not None)
        assert "does not know judge's key" in judge.output()


def test_bad_requests_change_no_key(product):
    before = product.json("mesh", "keys")
    for words, complaint in {
        ("add", "judge", "abc"): "64 hexadecimal digits",
        ("add", "judge", "00" * 32): "not an ed25519 key",
        ("add", "judge", before["bull"]["pubkey"]): "twice",
        ("add", "planner", "ab" * 32): "cannot run on another machine",
        ("revoke", "bookkeeper"): "No mesh runs without",
        ("rotate", "juge"): "has no 'juge'",
    }.items():
        assert complaint in product.refuses("mesh", "keys", *words)
    assert product.json("mesh", "keys") == before
    assert (product.home / "keys" / "judge.pem").exists()
    assert "HOST:PORT" in product.refuses("mesh", "start", "--listen", "7878")
