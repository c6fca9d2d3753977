"""What an edit to the home's files does to the settings that a mesh started with."""

from decimal import Decimal

import pytest

from scripts.runtime.agent_settings import pack, unpack
from shared.config.home import Home
from shared.config.in_force import for_command, with_mesh_values
from shared.config.loader import load_settings
from shared.config.settings import Settings
from shared.services.limits import differing
from shared.services.live_settings import FileFollower, for_agent_run_by_hand

ONE, TWO = "http://127.0.0.1:1/hidden-hidden-hidden", "http://127.0.0.1:2/b"


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.delenv("MESH_TIMESTAMP_URLS")
    return Home(tmp_path)


def following(home, text):
    home.env_file.write_text(text)
    return FileFollower(home, load_settings(home))


def edit(home, follower, text):
    home.env_file.write_text(text + "\n# edited")
    assert [follower.poll(), follower.poll(), follower.poll()] == [False, True, False]
    return follower.published()


@pytest.mark.parametrize(
    ("name", "loose", "strict"),
    [
        ("MESH_DAILY_BUDGET_USD", "", "0"),
        ("MESH_DAILY_BUDGET_TOKENS", "9", "1"),
        ("MESH_MAX_DAY_USD", "900", ""),
        ("MESH_MAX_OUTPUT_TOKENS", "", "10"),
        ("MESH_KELLY_FRACTION", "", "0.1"),
        ("MESH_TIMESTAMP_URLS", TWO, ""),
        ("MESH_TIMESTAMP_URLS", f"{ONE},{TWO}", ONE),
        ("MESH_NOTIFY_URLS", "json://127.0.0.1/hidden,json://127.0.0.1/b", "json://127.0.0.1/b"),
        ("MESH_WEBHOOK_URL", ONE, ""),
        ("MESH_DIGEST_AT", "8:30", "off"),
        ("MESH_RESEARCH", "on", "off"),
        ("MESH_SEARCH", "provider", "keyless"),
        ("MESH_FORMULAS", "", "crypto"),
        ("MESH_FORMULAS", "", "off"),
        ("TAVILY_API_KEY", "hidden", ""),
        ("NEWS_RSS_URL", TWO, ""),
        ("MESH_VIEW_ONLY", "", "true"),
        ("COLLIDER_LIVE", "true", ""),
        ("COLLIDER_DRY_RUN", "", "true"),
        ("COLLIDER_MAX_THROWS_PER_GAME", "", "49"),
        ("COLLIDER_DEFAULT_AMOUNT", "10", "9"),
        ("COLLIDER_MIN_MS_BETWEEN_LIVE_THROWS", "", "20001"),
    ],
)
def test_a_stricter_setting_binds_and_a_looser_one_waits_for_a_restart(home, name, loose, strict):
    follower = following(home, f"{name}={loose}")
    first, _ = unpack(pack(follower.settings, None))
    mesh = edit(home, follower, f"{name}={strict}")
    wanted = load_settings(home)
    assert (mesh.tightened, mesh.warnings) == ([name.lower()], [])
    assert differing(with_mesh_values(first, mesh, mesh.tightened), wanted) == []
    assert "hidden" not in mesh.model_dump_json()

    mesh = edit(home, follower, f"{name}={loose}")
    assert differing(follower.settings, wanted) == []
    (warning,) = mesh.warnings
    assert f"restart is due, for {name}:" in warning
    assert "hidden" not in mesh.model_dump_json()


@pytest.mark.parametrize(
    "text", ["MESH_TOKEN=", "COLLIDER_MAX_THROWS_PER_GAME=51", "MESH_PORT=9", "HF_TOKEN=hidden"]
)
def test_any_other_edit_changes_nothing_and_is_named(home, text):
    start = "MESH_TOKEN=hidden-hidden-hidden\nHF_TOKEN=old\n"
    mesh = edit(home, following(home, start), start + text)
    assert mesh.tightened == []
    assert text.partition("=")[0] in mesh.warnings[0]
    assert "hidden" not in mesh.model_dump_json()


def test_an_invalid_file_is_said_and_loosens_nothing(home):
    follower = following(home, "MESH_DAILY_BUDGET_USD=1")
    mesh = edit(home, follower, "MESH_DAILY_BUDGET=9")
    assert "did you mean MESH_DAILY_BUDGET_USD" in mesh.warnings[0]
    assert follower.settings.mesh_daily_budget_usd == 1
    assert edit(home, follower, "MESH_DAILY_BUDGET_USD=1").warnings == []


def test_an_edit_that_the_meshs_shell_beats_is_said(home, monkeypatch):
    monkeypatch.setenv("MESH_DAILY_BUDGET_USD", "3")
    (warning,) = edit(home, following(home, ""), "MESH_DAILY_BUDGET_USD=0").warnings
    assert "MESH_DAILY_BUDGET_USD has no effect" in warning


def test_a_key_that_is_taken_away_does_not_pass_duels_to_another_model(home):
    follower = following(home, "ANTHROPIC_API_KEY=a\nOPENAI_API_KEY=b")
    edit(home, follower, "OPENAI_API_KEY=b")
    assert (follower.settings.anthropic_api_key, follower.settings.mesh_model) == (
        None,
        "anthropic",
    )


def test_every_kind_of_value_is_published_whole(home):
    prices = '{"a:b": {"input_usd_per_million": 0.1, "output_usd_per_million": 2}}'
    follower = following(
        home,
        f"MESH_PRICES={prices}\nMESH_TIMEZONE=Asia/Tokyo\nMESH_DIGEST_AT=6:05\nMESH_HOST=::1\n"
        'MESH_CUTOFFS={"a": "2020-01-01"}\nDELPHI_DUEL_DB=x.db\nMESH_EFFORT=low\nMESH_PORT=1',
    )
    for own, mesh in [(Settings(), follower), (follower.settings, following(home, ""))]:
        adopted = with_mesh_values(own, mesh.published(), Settings.model_fields)
        assert differing(adopted, mesh.settings) == []


def test_commands_and_agents_run_by_hand_get_the_meshs_limits(home, monkeypatch):
    follower = following(home, "MESH_MAX_DAY_USD=7\nMESH_DAILY_BUDGET_USD=2")
    mesh = edit(home, follower, "MESH_MAX_DAY_USD=8\nMESH_DAILY_BUDGET_USD=3\nMESH_MODEL=openai")
    shown = for_command(load_settings(home), mesh)
    assert (shown.mesh_max_day_usd, shown.mesh_daily_budget_usd) == (7, 2)
    monkeypatch.setenv("MESH_DAILY_BUDGET_USD", "50")
    monkeypatch.setenv("MESH_KELLY_FRACTION", "0.1")
    agent = for_agent_run_by_hand(home, load_settings(home), mesh)
    assert (agent.mesh_daily_budget_usd, agent.mesh_max_day_usd, agent.mesh_model) == (2, 7, None)
    assert agent.mesh_kelly_fraction == Decimal("0.1")


def test_a_command_with_no_budget_of_its_own_takes_the_meshs_larger_one(home, monkeypatch):
    monkeypatch.setenv("MESH_DAILY_BUDGET_USD", "50")
    mesh = edit(home, following(home, ""), "")
    monkeypatch.delenv("MESH_DAILY_BUDGET_USD")
    assert for_command(load_settings(home), mesh).mesh_daily_budget_usd == 50
    monkeypatch.setenv("MESH_DAILY_BUDGET_USD", "5")
    assert for_command(load_settings(home), mesh).mesh_daily_budget_usd == 5
