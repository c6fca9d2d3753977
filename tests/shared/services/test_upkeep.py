"""Lost keys and damaged files, through the `mesh` command, run in this process where it can be."""

import json
import logging
import os
import shutil
import sqlite3
import subprocess
import zipfile
from contextlib import closing
from pathlib import Path

import pytest

from mesh.mailbox import Mailbox
from scripts.runtime.session import prepare
from shared.config.home import Home
from shared.config.settings import Settings
from tests.support.command import mesh, refusal
from tests.support.product import free_port
from tests.support.record import Scribe

PAGE = 4096


@pytest.fixture
def home(tmp_path, monkeypatch):
    """Six entries on the record, and a backup that has the first four."""
    home = tmp_path / "home"
    monkeypatch.setenv("MESH_HOME", str(home))
    monkeypatch.setenv("MESH_PORT", str(free_port()))
    monkeypatch.setattr(logging.root, "handlers", [])
    monkeypatch.chdir(tmp_path)
    scribe = Scribe(home)
    (home / "data").mkdir()
    with scribe:
        scribe.history(2)
    mesh("backup", "early.zip")
    with scribe:
        scribe.forecast("later", 0.7)
        scribe.resolve("later", "Yes")
    mesh("backup", "good.zip")
    mesh("record", "export", "good.jsonl")
    mesh("record", "export", "good.csv", "--csv")
    return home


def failures():
    checks = json.loads(mesh("doctor", "--json"))["checks"]
    return {each["check"]: each["detail"] for each in checks if each["level"] == "fail"}


def verified_entries():
    mesh("record", "export", "now.jsonl")
    return json.loads(mesh("record", "verify", "now.jsonl", "--json"))["entries"]


def require_good_files_kept(home, complaint):
    for name, words in {
        "good.zip": ["backup"],
        "good.jsonl": ["record", "export"],
        "good.csv": ["record", "export", "--csv"],
    }.items():
        before = (home.parent / name).read_bytes()
        assert complaint in refusal(*words, name)
        assert (home.parent / name).read_bytes() == before


def zero_a_page(path, table):
    with closing(sqlite3.connect(path)) as db:
        (page,) = db.execute(
            "SELECT rootpage FROM sqlite_master WHERE name = ?", [table]
        ).fetchone()
    with path.open("r+b") as file:
        file.seek((page - 1) * PAGE)
        file.write(bytes(PAGE))


def swap_keys(home):
    shutil.rmtree(home / "keys")
    Scribe(home.parent / "other")
    shutil.copytree(home.parent / "other/keys", home / "keys")


def lose_roster_and_a_key(home):
    (home / "keys/public-keys.json").unlink()
    (home / "keys/moderator.pem").unlink()


def lose_a_retired_key(home):
    mesh("keys", "rotate", "bookkeeper")
    (home / "keys/public-keys.json").unlink()


@pytest.mark.parametrize(
    "mishap",
    [
        lambda home: shutil.rmtree(home / "keys"),
        swap_keys,
        lose_roster_and_a_key,
        lose_a_retired_key,
    ],
)
def test_lost_keys_are_never_replaced_unasked_and_come_back_from_a_backup(home, mishap):
    keys = mesh("keys", "--json")
    mishap(home)
    left = sorted(home.glob("keys/*"))
    assert "--keys-only" in failures()["keys"]
    require_good_files_kept(home, "--keys-only")
    assert sorted(home.glob("keys/*")) == left

    mesh("restore", "early.zip", "--keys-only")
    assert (failures(), mesh("keys", "--json"), verified_entries()) == ({}, keys, 6)


def test_a_roster_alone_is_rebuilt_from_the_key_files(home):
    (home / "keys/public-keys.json").unlink()
    assert (failures(), verified_entries()) == ({}, 6)


def test_keys_that_are_lost_for_good_need_a_new_record(home):
    prepare(Home(home), Settings())
    assert "nothing was changed" in refusal("keys", "start-over")
    with Scribe(home.parent / "stranger") as scribe:
        scribe.history(1)
    mesh("backup", "other.zip", "--home", str(home.parent / "stranger"))
    shutil.rmtree(home / "keys")
    assert "start-over" in refusal("keys")
    assert "try another backup" in refusal("restore", "other.zip", "--keys-only")
    database = (home / "data.db").read_bytes()
    mesh("keys", "start-over")
    (aside,) = home.glob("lost-keys-*")
    assert (aside / "data.db").read_bytes() == database
    assert (failures(), verified_entries()) == ({}, 0)
    require_good_files_kept(home, "6 ")


def change_an_entry(path):
    content = path.read_bytes()
    assert b'"sent_ms":0' in content
    path.write_bytes(content.replace(b'"sent_ms":0', b'"sent_ms":1'))


@pytest.mark.parametrize(
    "mishap",
    [
        lambda path: zero_a_page(path, "duels"),
        lambda path: zero_a_page(path, "record"),
        lambda path: os.truncate(path, path.stat().st_size // 2),
        lambda path: path.write_text("not a database, but long enough to have a header" * 9),
        change_an_entry,
    ],
)
def test_a_damaged_database_is_not_backed_up_exported_or_restored(home, mishap):
    mishap(home / "data.db")
    assert "mesh restore" in failures()["database"]
    require_good_files_kept(home, "is damaged")
    assert "mesh restore" in refusal("repair")

    with zipfile.ZipFile("good.zip") as good, zipfile.ZipFile("bad.zip", "w") as bad:
        for name in good.namelist():
            bad.writestr(name, (home / name).read_bytes() if name == "data.db" else good.read(name))
    assert "earlier backup" in refusal("restore", "bad.zip", "--replace")
    mesh("restore", "good.zip", "--replace")
    assert (failures(), verified_entries()) == ({}, 6)


@pytest.mark.parametrize(("field", "value"), [("flag_bits", 1), ("compress_type", 99)])
def test_a_backup_whose_index_is_damaged_is_refused_by_name(home, field, value):
    with zipfile.ZipFile("good.zip", "a") as archive:
        setattr(archive.getinfo("data.db"), field, value)
        archive.writestr("so that the index is written again", "")
    assert "good.zip is damaged" in refusal("restore", "good.zip", "--replace")


def test_a_command_that_runs_into_damage_points_to_the_doctor(home):
    zero_a_page(home / "data.db", "forecasts")
    assert "damaged. See `mesh doctor`" in refusal("record", "show")


def test_an_emptied_database_replaces_no_good_file(home):
    os.truncate(home / "data.db", 0)
    require_good_files_kept(home, "so it was kept")


@pytest.mark.parametrize("has_mailbox", [True, False])
def test_a_home_that_has_run_does_not_begin_again_on_an_emptied_database(home, has_mailbox):
    if has_mailbox:
        Mailbox(home / "data/mailbox.db").close()
    else:
        prepare(Home(home), Settings())
    os.truncate(home / "data.db", 0)
    assert "it is empty" in failures()["database"]
    assert "it is empty" in refusal("record", "show")
    mesh("restore", "good.zip", "--replace")
    assert verified_entries() == 6


def test_a_deleted_database_begins_no_new_record_unasked(home):
    prepare(Home(home), Settings())
    (home / "data.db").unlink()
    assert "data.db is missing" in failures()["database"]
    assert "data.db is missing" in refusal("record", "show")
    assert "is not running" in mesh("stop")
    assert not (home / "data.db").exists()
    mesh("restore", "good.zip", "--replace")
    assert verified_entries() == 6

    (home / "data.db").unlink()
    (home / "data/has-record").unlink()
    assert failures() == {}
    require_good_files_kept(home, "so it was kept")


def test_a_database_that_was_moved_is_not_missed(home):
    prepare(Home(home), Settings())
    moved = (home / "data.db").rename(home / "moved.db")
    prepare(Home(home), Settings(delphi_duel_db=moved))
    assert failures() == {}


def test_git_is_offered_no_private_key_from_a_checkout_that_is_a_home(home):
    shutil.copy(Path(__file__).parents[3] / ".gitignore", home)
    mesh("backup", str(home / "oddsmesh.zip"))
    mesh("restore", "good.zip", "--replace")
    (home / "keys/public-keys.json").unlink()
    (home / "keys/bookkeeper.pem").unlink()
    mesh("keys", "start-over")
    assert len(list(home.glob("*/keys/bull.pem"))) == 2
    subprocess.run(["git", "init", "-q"], cwd=home, check=True)
    offered = subprocess.check_output(["git", "status", "--porcelain"], cwd=home, text=True)
    assert offered == "?? .gitignore\n"


def test_the_doctor_asks_for_the_contact_that_wikipedia_wants(home, monkeypatch):
    assert "MESH_CONTACT" in mesh("doctor")
    monkeypatch.setenv("MESH_CONTACT", "me@example.org")
    assert "MESH_CONTACT" not in mesh("doctor")


def test_a_warning_about_time_stamps_leads_to_the_file_to_change(home):
    shown = " ".join(mesh("record", "show").split())
    assert "a stranger cannot check" in shown
    assert "`mesh doctor` says more" in shown
    assert str(home / ".env.local") in "".join(mesh("doctor").split())


def test_a_restore_first_says_how_many_entries_it_discards(home):
    warning = "Restoring discards 2 entries"
    assert warning in refusal("restore", "early.zip")
    assert "discards" not in refusal("restore", "good.zip")
    assert mesh("restore", "early.zip", "--replace").startswith(warning)
    assert verified_entries() == 4
    require_good_files_kept(home, "holds 2 ")


def test_a_file_is_replaced_by_one_that_continues_it_and_a_signed_one_by_no_sheet(home):
    mesh("backup", "early.zip")
    assert "discards" not in refusal("restore", "early.zip")
    mesh("record", "export", "good.csv", "--csv")
    mesh("record", "export", "good.jsonl")
    assert "signed export" in refusal("record", "export", "good.jsonl", "--csv")


def test_a_damaged_practice_chain_is_set_aside(home):
    (home / "data/arena.db").write_bytes(b"x" * PAGE)
    assert "mesh repair" in failures()["arena"]
    assert "mesh repair" in refusal("backup", "good.zip")
    mesh("repair")
    assert [path.name for path in home.glob("damaged-*/*")] == ["arena.db"]
    assert (failures(), "nothing was changed" in mesh("repair")) == ({}, True)


def test_open_files_are_closed_and_the_doctor_names_one_behind_a_link(home):
    shared = home.parent / "shared.env"
    shared.touch()
    (home / ".env.local").symlink_to(shared)
    own = [home, home / "data.db", home / "keys/bull.pem"]
    for path in [*own, shared]:
        path.chmod(0o755)
    assert ".env.local; run `chmod" in failures()["privacy"]
    assert [path.stat().st_mode & 0o777 for path in [*own, shared]] == [0o700] * 3 + [0o755]


def test_a_duel_names_the_remedy_for_a_cut_mailbox_and_for_lost_keys(product):
    assert product.json("run-duel", "example")["recorded"]
    os.truncate(product.home / "data/mailbox.db", PAGE + 100)
    assert "mesh repair" in product.refuses("run-duel", "example")
    assert not product.json("mesh", "doctor", status=1)["ok"]
    assert product.run("mesh", "repair").returncode == 0
    assert product.json("run-duel", "example")["recorded"]
    assert product.sql("SELECT COUNT(*) FROM record") == [(2,)]

    shutil.rmtree(product.home / "keys")
    assert "--keys-only" in product.refuses("run-duel", "example")
    assert not (product.home / "keys").exists()
