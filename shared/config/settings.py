"""Every setting. The environment beats `.env.local`, which beats `mesh.toml`."""

import io
import json
import os
import re
from datetime import date
from decimal import Decimal
from ipaddress import IPv4Address
from pathlib import Path
from typing import Annotated, Any, Literal
from urllib.parse import parse_qsl, urlsplit

from dotenv.parser import parse_stream
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    HttpUrl,
    IPvAnyAddress,
    SecretStr,
    ValidationError,
)
from pydantic_settings import BaseSettings, PydanticBaseSettingsSource, SettingsConfigDict

from mesh.envelope import Token
from mesh.errors import MeshError
from mesh.text import Redactor
from shared.config.documents import fold_keys, nearest, read_document, read_text
from shared.config.home import Home

MAX_TURNS = 100
_OUR_PREFIX = "mesh_"
_TOKEN_LENGTH = 16


def _header_safe(key: SecretStr) -> SecretStr:
    text = key.get_secret_value().strip()
    if not (text.isascii() and text.isprintable()) or " " in text:
        raise ValueError("a key has no spaces, curly quotes or line breaks; paste it again")
    return SecretStr(text)


def _web_address(text: str) -> str:
    text = text.strip()
    if not text.isprintable():
        raise ValueError("an address has no line breaks or control characters")
    try:
        HttpUrl(text)
    except ValidationError:
        raise ValueError("it must be an http:// or https:// address") from None
    return text.rstrip("/")


def host_and_port(text: str) -> str:
    found = re.fullmatch(r"(?:tcp://)?([A-Za-z0-9][A-Za-z0-9.-]{0,252}):([0-9]{1,5})", text.strip())
    if not found or not 0 < int(found[2]) < 2**16:
        raise ValueError("it must be HOST:PORT, such as 192.168.1.20:7878")
    return f"{found[1]}:{found[2]}"


def cluster_address(text: str) -> str:
    found = re.fullmatch(r"(?:tcp://|tls://)?(?:[\w.-]+|\[[0-9a-fA-F:]+\]):(\d{1,5})", text, re.A)
    if not found or not 0 < int(found[1]) < 65_536:
        raise ValueError("give a Dask scheduler's address, as tcp://HOST:PORT or tls://HOST:PORT")
    return text


def _from_json(written: object) -> object:
    return json.loads(written) if isinstance(written, str) else written


Key = Annotated[SecretStr, AfterValidator(_header_safe)]
Url = Annotated[str, AfterValidator(_web_address)]
HostPort = Annotated[str, AfterValidator(host_and_port)]
Port = Annotated[int, Field(ge=1, le=65535)]
Share = Annotated[Decimal, Field(ge=0, le=1)]
Dollars = Annotated[Decimal, Field(ge=0, le=1_000_000)]
Research = Literal["on", "off"]
Network = Annotated[Literal["mainnet", "testnet"], BeforeValidator(lambda text: str(text).lower())]


class ModelPrice(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    input_usd_per_million: Dollars
    output_usd_per_million: Dollars


class Settings(BaseSettings):
    """Each field is named as its environment variable. `mesh.toml` may leave out `mesh_`."""

    model_config = SettingsConfigDict(
        frozen=True, env_ignore_empty=True, str_strip_whitespace=True, allow_inf_nan=False
    )

    mesh_port: Port = 8787
    mesh_host: IPvAnyAddress = IPv4Address("127.0.0.1")
    mesh_token: Key | None = Field(None, min_length=_TOKEN_LENGTH)
    mesh_listen: HostPort | None = None
    mesh_view_only: bool = False
    mesh_detect_ports: Annotated[list[Port], BeforeValidator(_from_json)] = [11434, 1234, 8000]

    mesh_model: str | None = None
    mesh_bull_model: str | None = None
    mesh_bear_model: str | None = None
    mesh_judge_model: str | None = None
    mesh_temperature: float | None = Field(None, ge=0, le=2)
    mesh_max_output_tokens: int = Field(3000, ge=1, le=200_000)
    mesh_max_concurrent_calls: int = Field(64, ge=1, le=256)
    mesh_call_timeout_s: float = Field(120, gt=0, le=3600)
    mesh_turn_timeout_s: float = Field(300, gt=0, le=86_400)

    mesh_daily_budget_usd: Dollars = Decimal(5)
    mesh_daily_budget_tokens: int = Field(2_000_000, ge=0, le=10**12)
    mesh_prices: Annotated[dict[str, ModelPrice], BeforeValidator(_from_json)] = {}

    mesh_research: Annotated[Research, BeforeValidator(lambda text: str(text).lower())] = "on"
    mesh_web_search_model: str | None = Field(None, pattern=r"^anthropic(:.+)?$")
    mesh_source_timeout_s: float = Field(4, gt=0, le=60)
    mesh_contact: str | None = Field(None, pattern=r"^[ -'*-~]{1,200}$")
    mesh_watch_every_s: float = Field(60, ge=0.05)
    mesh_webhook_url: Url | None = None
    gdelt_api_url: Url = "https://api.gdeltproject.org/api/v2/doc/doc"
    news_rss_url: Url = "https://news.google.com/rss/search"
    wikipedia_api_url: Url = "https://en.wikipedia.org/w/api.php"

    mesh_lean_margin: Share = Decimal("0.05")
    mesh_unproven_margin: Share = Decimal("0.10")
    mesh_moderate_margin: Share = Decimal("0.03")
    mesh_strong_margin: Share = Decimal("0.08")
    mesh_long_shot_price: Share = Decimal("0.10")
    mesh_proven_markets: int = Field(100, ge=1)
    mesh_proven_z: float = Field(2, ge=0)
    mesh_kelly_fraction: Share = Decimal("0.25")
    mesh_max_stake_share: Share = Decimal("0.02")

    mesh_bankroll_usd: Dollars = Decimal(1000)
    mesh_max_market_usd: Dollars = Decimal(50)
    mesh_max_event_usd: Dollars = Decimal(100)
    mesh_max_day_usd: Dollars = Decimal(200)
    mesh_resolve_every_s: float = Field(600, ge=0.1)
    mesh_cutoffs: Annotated[dict[str, date], BeforeValidator(_from_json)] = {}

    anthropic_api_key: Key | None = None
    anthropic_base_url: Url | None = None
    openai_api_key: Key | None = None
    openai_base_url: Url | None = None
    gemini_api_key: Key | None = None
    gemini_base_url: Url | None = None
    openrouter_api_key: Key | None = None
    openrouter_base_url: Url | None = None
    venice_api_key: Key | None = None
    venice_base_url: Url | None = None
    hf_token: Key | None = None
    hf_base_url: Url | None = None
    ollama_api_key: Key | None = None
    ollama_base_url: Url | None = None
    local_api_key: Key | None = None
    local_base_url: Url | None = None

    polymarket_gamma_url: Url = "https://gamma-api.polymarket.com"
    polymarket_clob_url: Url = "https://clob.polymarket.com"
    kalshi_api_url: Url = "https://api.elections.kalshi.com/trade-api/v2"
    manifold_api_url: Url = "https://api.manifold.markets/v0"
    delphi_network: Network = "mainnet"
    delphi_api_access_key: Key | None = None
    delphi_api_base_url: Url | None = None
    delphi_gateway_contract: str | None = Field(None, pattern=r"^0x[0-9a-fA-F]{40}$")
    gensyn_rpc_url: Url | None = None

    delphi_duel_turns: int = Field(4, ge=2, le=MAX_TURNS)
    delphi_duel_model: str | None = None
    delphi_duel_db: Path | None = None
    delphi_duel_id: Token | None = None
    delphi_bull_outcome: str | None = None
    delphi_bear_outcome: str | None = None

    # Each of the first eleven overrides a setting in the planner's own file, and is checked there.
    collider_rpc_url: Url | None = None
    collider_sim_wasm: Path | None = None
    collider_bot_user: str | None = None
    collider_default_asset: str | None = None
    collider_default_amount: str | int | None = None
    collider_max_candidates: int | None = None
    collider_max_ms: int | None = None
    collider_poll_ms: int | None = None
    collider_max_throws_per_game: int | None = None
    collider_max_throws_per_session: int | None = None
    collider_min_ms_between_live_throws: int | None = None
    collider_data_dir: Path | None = None
    collider_live: bool = False
    collider_dry_run: bool = False
    collider_max_cycles: int | None = Field(None, ge=1)
    collider_stop_on_winner: bool = False
    collider_workers: int = Field(default_factory=lambda: min(os.cpu_count() or 1, 8), ge=1, le=256)
    collider_cluster: Annotated[str, AfterValidator(cluster_address)] | None = None
    mesh_arena_port: int = Field(0, ge=0, le=65535)
    mesh_arena_block_ms: int = Field(1000, ge=20, le=60_000)
    mesh_arena_seed: int | None = None

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        # `load_settings` passes the two files' values as arguments, and they rank lowest.
        return env_settings, init_settings

    def database(self, home: Home) -> Path:
        return home.root / (self.delphi_duel_db or Path("data.db")).expanduser()

    def redactor(self) -> Redactor:
        secrets: list[str] = []
        for name, value in self:
            if isinstance(value, SecretStr):
                secrets.append(value.get_secret_value())
            elif value and name.endswith("_url"):
                secrets += _tokens_in(value)
        return Redactor(secrets)


def load_settings(home: Home) -> Settings:
    for name in os.environ:
        _refuse_misspelling(name.lower(), "The environment")
    try:
        return Settings(**stored_settings(home))
    except ValidationError as error:
        problem = error.errors()[0]
        name, *inner = map(str, problem["loc"])
        cause = problem["msg"].removeprefix("Value error, ")
        where = ".".join([name.upper(), *inner])
        raise MeshError(f"The setting {where} is invalid: {cause}.") from None
    except ValueError as error:
        raise MeshError(f"A setting is invalid: {error}.") from None


def stored_settings(home: Home) -> dict[str, Any]:
    """What the home's two files say, as written."""
    return _from_toml(home.settings_file) | _from_env_file(home.env_file)


def _from_toml(path: Path) -> dict[str, Any]:
    values = {}
    for key, value in fold_keys(read_document(path) if path.exists() else {}).items():
        name = key if key in Settings.model_fields else _OUR_PREFIX + key
        if name not in Settings.model_fields:
            guess = nearest(key, [name.removeprefix(_OUR_PREFIX) for name in Settings.model_fields])
            hint = f"did you mean {guess}?" if guess else "see docs/settings.md."
            raise MeshError(f"{path} has an unknown setting, {key}; {hint}")
        if value != "":
            values[name] = value
    return values


def _from_env_file(path: Path) -> dict[str, Any]:
    """Other programs share this file, so a name that is not ours is passed over."""
    values = {}
    for line in parse_stream(io.StringIO(read_text(path) if path.exists() else "")):
        # A skipped line could be the budget or the key, so it is an error, not a warning.
        if line.error or (line.key and line.value is None) or "\0" in line.original.string:
            blank_lines = line.original.string.partition(line.original.string.strip())[0]
            number = line.original.line + blank_lines.count("\n")
            raise MeshError(f"Line {number} of {path} is not NAME=value in UTF-8 text.")
        name = (line.key or "").lower()
        if name in Settings.model_fields and line.value:
            values[name] = line.value
        _refuse_misspelling(name, str(path))
    return values


def _refuse_misspelling(name: str, where: str) -> None:
    """Other programs may use our prefixes, but a near miss would leave a limit at its default."""
    prefix, underscore, rest = name.partition("_")
    if prefix in ("mesh", "collider") and name not in Settings.model_fields:
        ours = [each.partition("_")[2] for each in Settings.model_fields if each.startswith(prefix)]
        if guess := nearest(rest, ours, cutoff=0.75):
            meant = (prefix + underscore + guess).upper()
            raise MeshError(f"{where} sets {name.upper()}; did you mean {meant}?")


def is_secret(name: str, value: object) -> bool:
    if name.endswith("_url"):
        return name == "mesh_webhook_url" or without_secrets(str(value)) != value
    return name.endswith(("_key", "_token"))


def without_secrets(url: str) -> str:
    parts = urlsplit(url)
    bare = parts._replace(netloc=parts.netloc.rpartition("@")[2], query="", fragment="").geturl()
    return Redactor(_tokens_in(url))(bare)


def _tokens_in(url: str) -> list[str]:
    """RPC hosts and proxies put their keys in the path, the query or the user part."""
    parts = urlsplit(url)
    segments = [segment for segment in parts.path.split("/") if len(segment) >= _TOKEN_LENGTH]
    values = [value for _, value in parse_qsl(parts.query)]
    return [parts.username or "", parts.password or "", parts.query, *segments, *values]
