import pytest

from mesh.errors import MeshError
from shared.config.home import Home
from shared.config.loader import load_settings
from shared.config.settings import Settings

NEAR_MISSES = {
    "DAILY_BUDGET_USD": "MESH_DAILY_BUDGET_USD",
    "MESH_BUDGET": "MESH_DAILY_BUDGET_USD",
    "MESH_MAX_BUDGET": "MESH_DAILY_BUDGET_USD",
    "BUDGET": "MESH_DAILY_BUDGET_USD",
    "MESH-DAILY-BUDGET": "MESH_DAILY_BUDGET_USD",
    "ODDSMESH_DAILY_BUDGET_USD": "MESH_DAILY_BUDGET_USD",
    "MSEH_DAILY_BUDGET_USD": "MESH_DAILY_BUDGET_USD",
    "MAX_DAY_USD": "MESH_MAX_DAY_USD",
    "BANKROLL": "MESH_BANKROLL_USD",
    "VIEW_ONLY": "MESH_VIEW_ONLY",
    "JUDGE_MODEL": "MESH_JUDGE_MODEL",
    "MESH_ANTHROPIC_API_KEY": "ANTHROPIC_API_KEY",
    "ANTROPIC_API_KEY": "ANTHROPIC_API_KEY",
    "ANTHROPIC_KEY": "ANTHROPIC_API_KEY",
    "OPENAI_API_BASE": "OPENAI_BASE_URL",
    "OLLAMA_URL": "OLLAMA_BASE_URL",
    "COLLIDER_RPC": "COLLIDER_RPC_URL",
}
OTHER_PROGRAMS = "PORT HOST TOKEN MODEL API_KEY DATABASE_URL MESH_ID MESH_HOME MESH_URL OLLAMA_HOST"


@pytest.mark.parametrize(("written", "meant"), NEAR_MISSES.items())
def test_a_near_miss_in_the_env_file_is_named(tmp_path, written, meant):
    (tmp_path / ".env.local").write_text(f"{written}=0.5")
    with pytest.raises(MeshError, match=rf"\.env\.local sets .*; did you mean {meant}\?"):
        load_settings(Home(tmp_path))


def test_other_programs_names_are_passed_over(tmp_path, monkeypatch):
    names = [*OTHER_PROGRAMS.split(), "AZURE_OPENAI_API_KEY", "KALSHI_API_KEY", "MAX_DAY_USD"]
    (tmp_path / ".env.local").write_text("".join(f"{name}=1\n" for name in names))
    with (tmp_path / ".env.local").open("a") as file:
        file.write("MESH_MAX_DAY_USD=9")
    monkeypatch.setenv("BUDGET", "1")
    assert dict(load_settings(Home(tmp_path))) == dict(Settings(mesh_max_day_usd=9))


@pytest.mark.parametrize("name", ["DAILY_BUDGET_USD", "MESH_BUDGET"])
def test_a_command_stops_at_a_near_miss_in_the_shell(product, name):
    assert "MESH_DAILY_BUDGET_USD?" in product.refuses("run-duel", "example", env={name: "0.5"})
