from decimal import Decimal

import pytest

from mesh.errors import MeshError
from shared.config.home import Home
from shared.config.loader import load_settings
from shared.config.settings import Settings
from shared.duel.lineup import BASELINE_LINEUP, choose_lineup
from shared.llm.providers import PROVIDERS


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path)


def test_the_environment_beats_the_env_file_which_beats_the_toml(home, monkeypatch):
    home.settings_file.write_text("port = 1\ndaily_budget_usd = 0.1\ndelphi_duel_turns = 8")
    home.env_file.write_text("MESH_PORT=2\nDELPHI_DUEL_TURNS=6\nSOMEONE_ELSES=1\nMESH_MODEL=")
    monkeypatch.setenv("MESH_PORT", "3")
    settings = load_settings(home)
    assert (settings.mesh_port, settings.delphi_duel_turns) == (3, 6)
    assert (settings.mesh_daily_budget_usd, settings.mesh_model) == (Decimal("0.1"), None)


def test_a_table_in_the_shell_adds_to_the_homes_and_a_list_replaces_it(home, monkeypatch):
    home.settings_file.write_text('detect_ports = [1]\ncutoffs = {a = "2020-01-01"}')
    monkeypatch.setenv("MESH_DETECT_PORTS", "[2]")
    monkeypatch.setenv("MESH_CUTOFFS", '{"b": "2021-01-01"}')
    settings = load_settings(home)
    assert (settings.mesh_detect_ports, set(settings.mesh_cutoffs)) == ([2], {"a", "b"})
    monkeypatch.setenv("MESH_CUTOFFS", "{")
    with pytest.raises(MeshError, match="MESH_CUTOFFS is invalid"):
        load_settings(home)


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffANTHROPIC_API_KEY=sk-1\r\n",
        '\n# mine\nexport ANTHROPIC_API_KEY = "sk-1" # note\n\n',
        "anthropic_api_key='sk-1 '",
    ],
)
def test_an_env_file_is_read_as_people_save_it(home, content):
    home.env_file.write_bytes(content.encode())
    assert load_settings(home).anthropic_api_key.get_secret_value() == "sk-1"


@pytest.mark.parametrize(
    ("file", "content", "complaint"),
    [
        (".env.local", b"A=1\n\nMESH_DAILY_BUDGET_USD: 1", "Line 3 of"),
        (".env.local", "A=1".encode("utf-16"), "not UTF-8"),
        (".env.local", "A=1".encode("utf-16-le"), "UTF-8"),
        (".env.local", b"MESH_DAILY_BUDGET=1", "did you mean MESH_DAILY_BUDGET_USD"),
        (".env.local", b"MESH_BUDGET_USD=1", "did you mean MESH_DAILY_BUDGET_USD"),
        (".env.local", b"MESH_PRICES={", "MESH_PRICES is invalid"),
        (".env.local", b"MESH_DAILY_BUDGET_USD=nan", "MESH_DAILY_BUDGET_USD is invalid"),
        (".env.local", b"MESH_DAILY_BUDGET_USD=-1", "MESH_DAILY_BUDGET_USD is invalid"),
        (".env.local", "OPENAI_API_KEY=“sk-hidden”".encode(), "paste it again"),
        (".env.local", b"GENSYN_RPC_URL=ftp://h/sk-hidden", "http:// or https://"),
        (".env.local", b"DELPHI_DUEL_TURNS=1", "greater than or equal to 2"),
        ("mesh.toml", b"daily_budget = 1", "did you mean daily_budget_usd"),
        ("mesh.toml", b"port = ", "not valid TOML"),
        ("mesh.toml", b"port = 1\nPORT = 2", "given twice"),
        ("mesh.toml", b"a = " + b"[" * 5000, "nested too deeply"),
    ],
)
def test_a_bad_setting_is_named_without_its_value(home, file, content, complaint):
    (home.root / file).write_bytes(content)
    with pytest.raises(MeshError, match=complaint) as error:
        load_settings(home)
    assert "sk-hidden" not in str(error.value)


def test_only_a_near_miss_in_the_environment_is_refused(home, monkeypatch):
    monkeypatch.setenv("MESH_ID", "another program's")
    load_settings(home)
    monkeypatch.setenv("MESH_DAILY_BUDGET", "1")
    with pytest.raises(MeshError, match="did you mean MESH_DAILY_BUDGET_USD"):
        load_settings(home)


def test_keys_and_tokens_in_addresses_are_masked():
    settings = Settings(
        hf_token="hf_secret_1",
        gensyn_rpc_url="http://me:password1@127.0.0.1/v2/abcdefghijklmnop?key=querytoken",
    )
    told = settings.redactor()("hf_secret_1 password1 /v2/abcdefghijklmnop querytoken")
    assert told == "[secret] [secret] /v2/[secret] [secret]"
    assert "hf_secret_1" not in repr(settings)


def test_the_home_is_the_flag_then_the_variable_then_a_marked_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert Home.find().root.name == "oddsmesh"
    (tmp_path / "mesh.toml").touch()
    assert Home.find().root == tmp_path
    monkeypatch.setenv("MESH_HOME", "b")
    assert Home.find().root == tmp_path / "b"
    assert Home.find(tmp_path / "a").root == tmp_path / "a"


@pytest.mark.parametrize("id", [id for id in PROVIDERS if id != "huggingface"])
def test_one_setting_is_all_that_a_provider_needs(id):
    provider = PROVIDERS[id]
    lineup = choose_lineup(Settings(**{provider.switch.lower(): "http://127.0.0.1"}))
    assert lineup.judge == f"{provider.id}:{provider.default_model}"


def test_each_role_can_have_its_own_model_and_flags_win():
    settings = Settings(delphi_duel_model="claude-haiku-5-5", mesh_bear_model="ollama:qwen3:8b")
    assert choose_lineup(settings, by_role={"judge": "OpenAI"}).model_dump() == {
        "bull": "anthropic:claude-haiku-5-5",
        "bear": "ollama:qwen3:8b",
        "judge": "openai:gpt-5.4-mini",
    }
    assert choose_lineup(settings, "baseline") == BASELINE_LINEUP
    assert choose_lineup(Settings()) is None


@pytest.mark.parametrize(
    ("settings", "complaint"),
    [
        ({"mesh_model": "antropic:x"}, "did you mean anthropic"),
        ({"mesh_bull_model": "local"}, "The bear has no model"),
        ({"mesh_model": "local", "mesh_bull_model": "baseline"}, "cannot share a duel"),
    ],
)
def test_a_lineup_that_cannot_work_is_refused(settings, complaint):
    with pytest.raises(MeshError, match=complaint):
        choose_lineup(Settings(**settings))
