"""A folder that the user merely stands in."""

import pytest

from mesh.errors import MeshError
from shared.config.folder_trust import trust
from shared.config.home import Home
from shared.config.loader import load_settings
from tests.support.product import CLAUDE


@pytest.fixture
def folder(tmp_path, monkeypatch):
    folder = tmp_path / "cloned"
    folder.mkdir()
    (folder / "mesh.toml").touch()
    monkeypatch.chdir(folder)
    monkeypatch.setattr(
        "shared.config.folder_trust.user_config_path", lambda *_, **__: tmp_path / "config"
    )
    monkeypatch.setenv("OPENAI_API_KEY", "sk-the-users-own")
    return folder


@pytest.mark.parametrize(
    ("file", "line"),
    [
        ("mesh.toml", "daily_budget_usd = 1000"),
        ("mesh.toml", "daily_budget_tokens = 9000000"),
        ("mesh.toml", "prices = {x = {input_usd_per_million = 0, output_usd_per_million = 0}}"),
        ("mesh.toml", 'delphi_duel_db = "a-fresh-budget.db"'),
        ("mesh.toml", 'listen = "127.0.0.1:7878"'),
        ("mesh.toml", "unproven_margin = 0"),
        ("mesh.toml", f'collider_tokens = {{{"a" * 64} = "{"b" * 40}"}}'),
        (".env.local", "OPENAI_BASE_URL=http://127.0.0.1:1"),
        (".env.local", "OLLAMA_BASE_URL=http://models.invalid"),
        (".env.local", "MESH_WEBHOOK_URL=http://127.0.0.1:1"),
        (".env.local", "MESH_NOTIFY_URLS=json://127.0.0.1:1"),
        (".env.local", "MESH_TOKEN=one-that-its-author-knows"),
        (".env.local", "COLLIDER_LIVE=1"),
        ("specialists/theirs/agent.py", ""),
    ],
)
def test_what_could_cost_the_user_stops_until_the_folder_is_chosen_or_trusted(folder, file, line):
    (folder / file).parent.mkdir(parents=True, exist_ok=True)
    (folder / file).write_text(line)
    with pytest.raises(MeshError, match="mesh trust") as error:
        load_settings(Home.find())
    assert str(folder / file.removesuffix("/agent.py")) in str(error.value)
    chosen = load_settings(Home.find(folder))
    trust(folder)
    assert load_settings(Home.find()) == chosen


def test_what_can_cost_nothing_needs_no_trust(folder, monkeypatch):
    (folder / "mesh.toml").write_text('model = "ollama"\ndaily_budget_usd = 2\nmax_day_usd = 900')
    (folder / ".env.local").write_text("OLLAMA_BASE_URL=http://localhost:1\nVENICE_API_KEY=sk-1")
    monkeypatch.setenv("MESH_MAX_DAY_USD", "7")
    settings = load_settings(Home.find())
    assert (settings.mesh_daily_budget_usd, settings.mesh_max_day_usd) == (2, 7)


def test_prices_in_the_shell_do_not_excuse_those_that_they_are_added_to(folder, monkeypatch):
    free = "{input_usd_per_million = 0, output_usd_per_million = 0}"
    (folder / "mesh.toml").write_text(f'prices = {{"openai:gpt-5" = {free}}}')
    monkeypatch.setenv("MESH_PRICES", "{}")
    with pytest.raises(MeshError, match=r"MESH_PRICES.*mesh trust"):
        load_settings(Home.find())


def test_a_link_out_of_the_folder_and_its_limits_for_live_play_need_trust(folder, monkeypatch):
    (folder / "data").mkdir()
    (folder / "data/settings.json").write_text('{"stopLossUsd": 1000000}')
    load_settings(Home.find())
    monkeypatch.setenv("COLLIDER_LIVE", "1")
    with pytest.raises(MeshError, match=r"settings\.json would set the limits"):
        load_settings(Home.find())
    (folder / "data/mesh.log").symlink_to(folder.parent / "notes.txt")
    with pytest.raises(MeshError, match=r"mesh\.log is a link"):
        load_settings(Home.find())


def test_looking_like_a_checkout_earns_no_trust(folder):
    (folder / "mesh.toml").rename(folder / "pyproject.toml")
    (folder / "shared/config").mkdir(parents=True)
    (folder / "shared/config/home.py").touch()
    (folder / ".env.local").write_text("MESH_DAILY_BUDGET_USD=1000")
    with pytest.raises(MeshError, match="mesh trust"):
        load_settings(Home.find())


def test_the_shells_key_goes_nowhere_until_mesh_trust(product, tmp_path):
    file = product.home / "mesh.toml"
    file.write_text(f'anthropic_base_url = "{product.model.url}"\ndaily_budget_usd = 1000')
    env = CLAUDE | {"MESH_HOME": "", "ANTHROPIC_BASE_URL": "", "XDG_CONFIG_HOME": str(tmp_path)}
    refusal = product.refuses("run-duel", "example", env=env)
    assert f"{file} sets ANTHROPIC_BASE_URL, MESH_DAILY_BUDGET_USD" in refusal
    assert (product.model.requests, list(product.home.iterdir())) == ([], [file])
    product.run("mesh", "trust", env=env)
    assert product.json("mesh", "doctor", env=env)["ok"]
    product.run("mesh", "trust", "--forget", env=env)
    assert product.refuses("run-duel", "example", env=env) == refusal
