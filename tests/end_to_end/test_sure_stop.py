"""Commands that stop spending, with a mistyped setting or a full disk; rescuing a home."""

import shutil
import signal
import sqlite3
import subprocess
import threading
from contextlib import closing, contextmanager, suppress

import psutil
import pytest

from tests.support.product import LOCAL, Product, eventually


@contextmanager
def small_disk(folder):
    folder.mkdir()
    command = ["mount", "-t", "tmpfs", "-o", "size=24m", "none", folder]
    if not shutil.which("mount") or subprocess.run(command, capture_output=True).returncode:
        pytest.skip("this user cannot mount a file system")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def fill(disk):
    with suppress(OSError), (disk / "filler").open("wb", buffering=0) as file:
        while True:
            file.write(bytes(4096))


def cancel_over_http_while_full(product, disk):
    release = threading.Event()
    product.model.reset()
    product.model.script = lambda call: release.wait(120) and None
    product.post("/api/start-duel", market_id="example", duel_id="held").raise_for_status()
    try:
        eventually(lambda: len(product.model.calls) == 2)
        fill(disk)
        # A full disk may still take one small write, so the lock makes sure that it fails.
        with closing(sqlite3.connect(product.home / "data.db", timeout=30)) as store:
            store.execute("BEGIN IMMEDIATE")
            assert "The stop is noted" in product.post("/api/cancel-duel", duel_id="held").text
        (disk / "filler").unlink()
        eventually(lambda: product.get("/api/duel?duel_id=held").json()["status"] == "cancelled")
        eventually(lambda: not list(product.home.glob("data/stop-*")))
    finally:
        release.set()


def test_the_autopilot_goes_off_despite_a_mistyped_setting(product):
    product.env |= LOCAL
    product.start("--no-monitor")
    for has_mesh in (True, False):
        product.json("mesh", "autopilot", "on")
        (product.home / ".env.local").write_text("MESH_BUDGET=1")
        if not has_mesh:
            product.run("mesh", "stop").check_returncode()
        assert product.json("mesh", "autopilot", "off")["state"] == "off"
        assert product.json("mesh", "status")["running"] == has_mesh
        (product.home / ".env.local").unlink()
        assert product.json("mesh", "autopilot", "status")["state"] == "off"


def test_a_full_or_read_only_disk_keeps_nothing_from_being_stopped_or_rescued(tmp_path):
    with small_disk(tmp_path / "disk") as disk, Product(disk / "home") as product:
        product.env |= LOCAL
        product.start("--no-monitor", only=None)
        product.json("run-duel", "polymarket:" + str(product.gamma.markets[0]["id"]))
        product.json("mesh", "autopilot", "on")
        fill(disk)
        assert product.json("mesh", "autopilot", "off")["state"] == "off"
        # The database's log may have room, and then the scheduler stores the stop itself.
        running = "SELECT 1 FROM jobs WHERE status = 'running'"
        eventually(lambda: not (product.processes() and product.sql(running)))
        product.run("mesh", "stop")
        product.run("mesh", "backup", str(tmp_path / "full.zip")).check_returncode()

        (disk / "filler").unlink()
        product.start(only=None)
        assert product.json("mesh", "autopilot", "status")["state"] == "off"
        cancel_over_http_while_full(product, disk)
        fill(disk)
        assert product.run("mesh", "collider", "pause").returncode == 0
        (disk / "filler").unlink()
        # The mesh was stopped, unless the planner found room to store the pause itself.
        product.run("mesh", "stop")
        supervisor = product.start("--no-monitor", only=None)
        assert product.sql("SELECT control FROM collider_state")[0][0].startswith('{"state":"pau')

        # Killed, it leaves the newest duel in the database's log alone.
        duel = product.json("run-duel", "example")
        # The supervisor goes last, since agents that outlive it close the database in good order.
        supervisor.send_signal(signal.SIGSTOP)
        for process in [*product.processes(), *product.processes("template"), supervisor]:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        eventually(lambda: not product.processes())
        assert (product.home / "data.db-wal").stat().st_size
        eventually(lambda: not subprocess.run(["mount", "-o", "remount,ro", disk]).returncode)
        backup, export = str(tmp_path / "home.zip"), str(tmp_path / "record.jsonl")
        product.run("mesh", "backup", backup).check_returncode()
        product.run("mesh", "record", "export", export).check_returncode()
        assert product.json("mesh", "record", "verify", export)["by_type"]["forecast"] >= 1
        elsewhere = ("--home", str(tmp_path / "new"))
        product.run("mesh", "restore", backup, *elsewhere).check_returncode()
        shown = product.json("mesh", "duels", "show", duel["duel_id"], *elsewhere)
        assert shown["verdict"] == duel["verdict"]
        assert not list(tmp_path.glob(".rescue-*"))
