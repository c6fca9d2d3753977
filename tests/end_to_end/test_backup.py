import json
import sqlite3
import tomllib
import zipfile
from contextlib import closing

from tests.support.manager import write_settings
from tests.support.product import MODEL_KEY, Product, eventually
from tests.support.record import Scribe


def test_a_backup_of_a_busy_mesh_plays_on_in_another_home_and_holds_no_api_key(product, tmp_path):
    secrets = f"# was sk-old\nOPENAI_API_KEY={MODEL_KEY}\nOTHER_PASSWORD=sk-theirs\n"
    secrets += "GENSYN_RPC_URL=http://127.0.0.1:1/a-token-in-the-path\n"
    (product.home / ".env.local").write_text(f"{secrets}MESH_CUTOFFS='{{\n}}'\n")
    (product.home / "mesh.toml").write_text(
        f'"Venice-API-key" = "sk-1"\ndaily_budget_usd = 1.5\n'
        f'delphi_duel_db = "{product.home}/data.db"'
    )
    write_settings(product, pollMs=200, maxCandidates=30)
    env = {"MESH_ARENA_BLOCK_MS": "150", "COLLIDER_KEEP_PRACTICE": "1", "MESH_MODEL": "baseline"}
    product.start("--no-monitor", only=None, env=env)
    duel = product.json("run-duel", "example", env=env)
    eventually(lambda: product.sql("SELECT 1 FROM collider_throws WHERE is_open"))
    file = tmp_path / "home.zip"
    assert "OPENAI_API_KEY" in product.run("mesh", "backup", str(file)).stdout
    assert "mesh stop" in product.refuses("mesh", "restore", str(file))
    product.run("mesh", "stop")
    with zipfile.ZipFile(file) as archive:
        kept = tomllib.loads(archive.read("mesh.toml").decode())
        assert kept == {"mesh_daily_budget_usd": 1.5, "mesh_cutoffs": "{\n}"}
        assert ".env.local" not in archive.namelist()
    assert file.stat().st_mode & 0o077 == 0

    with Product(tmp_path / "new") as new:
        assert new.run("mesh", "restore", str(file)).returncode == 0
        assert new.json("mesh", "duels", "show", duel["duel_id"])["verdict"] == duel["verdict"]
        assert new.json("mesh", "keys") == product.json("mesh", "keys")
        assert new.json("mesh", "doctor")["ok"]
        new.start("--no-monitor", only="collider", env=env)
        eventually(lambda: new.sql("SELECT 1 FROM record WHERE type = 'reveal'"))
        new.run("mesh", "record", "export", "all.jsonl")
        assert new.json("mesh", "record", "verify", "all.jsonl")["by_type"]["forecast"] == 1


def test_a_restore_deletes_nothing_and_refuses_a_bad_file_untouched(product):
    with Scribe(product.home) as scribe:
        scribe.history(1)
    assert "not an earlier backup" in product.refuses("mesh", "backup", "data.db")
    product.run("mesh", "backup", "good.zip")
    product.sql("CREATE TABLE later (x)")
    whole = (product.home / "good.zip").read_bytes()
    (product.home / "cut.zip").write_bytes(whole[:-99])
    flipped = whole[:200] + bytes(each ^ 255 for each in whole[200:202]) + whole[202:]
    (product.home / "flipped.zip").write_bytes(flipped)
    with zipfile.ZipFile(product.home / "newer.zip", "w") as archive:
        archive.writestr("oddsmesh-backup.json", json.dumps({"version": 99}))
    for name, complaint in {"cut": "damaged", "flipped": "damaged", "newer": "newer"}.items():
        assert complaint in product.refuses("mesh", "restore", f"{name}.zip", "--replace")
    assert "--replace" in product.refuses("mesh", "restore", "good.zip")
    later = "SELECT name FROM sqlite_master WHERE name = 'later'"
    assert product.sql(later)

    assert product.run("mesh", "restore", "good.zip", "--replace").returncode == 0
    assert (product.sql(later), product.sql("SELECT COUNT(*) FROM record")) == ([], [(2,)])
    (aside,) = product.home.glob("before-restore-*")
    with closing(sqlite3.connect(aside / "data.db")) as db:
        assert db.execute(later).fetchall()
