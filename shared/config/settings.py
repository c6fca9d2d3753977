"""Every setting, with its default. `loader.py` reads them."""

import os
from datetime import date, time
from decimal import Decimal
from ipaddress import IPv4Address
from pathlib import Path
from typing import Annotated, Any, Literal
from zoneinfo import ZoneInfo

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    IPvAnyAddress,
    PrivateAttr,
    SecretStr,
)
from pydantic_settings import (
    BaseSettings,
    InitSettingsSource,
    NoDecode,
    PydanticBaseSettingsSource,
    SettingsConfigDict,
)

from mesh.envelope import Token
from mesh.text import Redactor
from shared.config.home import Home
from shared.config.secrets import TOKEN_LENGTH, parts_of, tokens_in
from shared.config.values import (
    Dollars,
    Hex20,
    Hex32,
    HostPort,
    Key,
    NotifyAddress,
    Port,
    Share,
    TimeOfDay,
    Url,
    cluster_address,
    from_json,
    listed,
    notify_addresses,
)
from shared.config.venues import VenueSettings

MAX_TURNS = 100
TIMESTAMP_URLS = (
    "https://timestamp.sigstore.dev/api/v1/timestamp",
    "http://timestamp.identrust.com",
)
PLANNER_FILE, RC1_PLANNER_FILE = PLANNER_FILES = ("settings.json", "rc1-settings.json")
"""The public RC1 network has its own, so that no limit raised for practice is raised there."""
OFF_WHEN_EMPTY = ("mesh_timestamp_urls",)
"""For any other setting, an empty value is the same as none."""


Effort = Literal["low", "medium", "high", "xhigh", "max"]
DuelDepth = Literal["quick", "standard", "deep"]
Protocol = Literal["beta", "rc1"]
Research = Literal["on", "off"]
SearchChoice = Literal["auto", "provider", "tavily", "exa", "searxng", "keyless"]


class ModelPrice(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    input_usd_per_million: Dollars
    output_usd_per_million: Dollars


class Settings(BaseSettings, VenueSettings):
    """The settings, each named as its environment variable. `mesh.toml` may omit `mesh_`."""

    model_config = SettingsConfigDict(
        frozen=True, env_ignore_empty=True, str_strip_whitespace=True, allow_inf_nan=False
    )

    mesh_port: Port = 8787
    mesh_host: IPvAnyAddress = IPv4Address("127.0.0.1")
    mesh_token: Key | None = Field(None, min_length=TOKEN_LENGTH)
    mesh_listen: HostPort | None = None
    mesh_idle_agent_s: float = Field(600, ge=0, allow_inf_nan=False)
    mesh_view_only: bool = False
    mesh_detect_ports: Annotated[list[Port], BeforeValidator(from_json)] = [11434, 1234, 8000]

    mesh_model: str | None = None
    mesh_bull_model: str | None = None
    mesh_bear_model: str | None = None
    mesh_judge_model: str | None = None
    mesh_second_judge_model: str | None = None
    mesh_third_judge_model: str | None = None
    mesh_temperature: float | None = Field(None, ge=0, le=2)
    mesh_max_output_tokens: int = Field(8000, ge=1, le=200_000)
    mesh_effort: Annotated[Effort, BeforeValidator(lambda text: str(text).lower())] | None = None
    mesh_max_concurrent_calls: int = Field(64, ge=1, le=256)
    mesh_call_timeout_s: float = Field(180, gt=0, le=3600)
    mesh_turn_timeout_s: float = Field(600, gt=0, le=86_400)

    mesh_daily_budget_usd: Dollars = Decimal(5)
    mesh_daily_budget_tokens: int = Field(2_000_000, ge=0, le=10**12)
    mesh_prices: Annotated[dict[str, ModelPrice], BeforeValidator(from_json)] = {}

    mesh_depth: Annotated[DuelDepth, BeforeValidator(lambda text: str(text).lower())] = "standard"
    mesh_research: Annotated[Research, BeforeValidator(lambda text: str(text).lower())] = "on"
    mesh_search: Annotated[SearchChoice, BeforeValidator(lambda text: str(text).lower())] = "auto"
    mesh_web_search_model: str | None = Field(
        None, pattern=r"^(anthropic|openai|openrouter)(:.+)?$"
    )
    tavily_api_key: Key | None = None
    tavily_api_url: Url = "https://api.tavily.com"
    exa_api_key: Key | None = None
    exa_api_url: Url = "https://api.exa.ai"
    searxng_url: Url | None = None
    mesh_source_timeout_s: float = Field(4, gt=0, le=60)
    mesh_gdelt_timeout_s: float = Field(30, gt=0, le=45)
    mesh_contact: str | None = Field(None, pattern=r"^[ -'*-~]{1,200}$")
    mesh_watch_every_s: float = Field(60, ge=0.05)
    mesh_webhook_url: Url | None = None
    mesh_notify_urls: Annotated[
        tuple[NotifyAddress, ...], NoDecode, BeforeValidator(notify_addresses)
    ] = ()
    mesh_digest_at: TimeOfDay = time(7)
    mesh_timezone: ZoneInfo | None = None
    gdelt_api_url: Url = "https://api.gdeltproject.org/api/v2/doc/doc"
    news_rss_url: Url | None = None
    wikipedia_api_url: Url = "https://en.wikipedia.org/w/api.php"
    mesh_formulas: Annotated[
        list[Literal["crypto", "temperature"]], NoDecode, BeforeValidator(listed)
    ] = [
        "crypto",
        "temperature",
    ]
    binance_api_url: Url = "https://data-api.binance.vision"
    deribit_api_url: Url = "https://www.deribit.com/api/v2"
    nws_api_url: Url = "https://api.weather.gov"
    aviation_weather_api_url: Url = "https://aviationweather.gov/api/data"
    met_norway_api_url: Url = "https://api.met.no/weatherapi"

    mesh_lean_margin: Share = Decimal("0.05")
    mesh_unproven_margin: Share = Decimal("0.10")
    mesh_moderate_margin: Share = Decimal("0.03")
    mesh_strong_margin: Share = Decimal("0.08")
    mesh_long_shot_price: Share = Decimal("0.10")
    mesh_proven_markets: int = Field(100, ge=1)
    mesh_kelly_fraction: Share = Decimal("0.25")
    mesh_max_stake_share: Share = Decimal("0.02")

    mesh_bankroll_usd: Dollars = Decimal(1000)
    mesh_max_market_usd: Dollars = Decimal(50)
    mesh_max_event_usd: Dollars = Decimal(100)
    mesh_max_day_usd: Dollars = Decimal(200)
    mesh_resolve_every_s: float = Field(600, ge=0.1)
    mesh_correction_days: float = Field(30, ge=0, le=3650)
    mesh_timestamp_urls: Annotated[tuple[Url, ...], NoDecode, BeforeValidator(listed)] = (
        TIMESTAMP_URLS
    )
    mesh_timestamp_roots: Path | None = None
    mesh_cutoffs: Annotated[dict[str, date], BeforeValidator(from_json)] = {}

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

    # The reference duel's own variables. Each venue's are in its package.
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
    collider_keep_practice: bool = False
    collider_max_cycles: int | None = Field(None, ge=1)
    collider_stop_on_winner: bool = False
    collider_workers: int = Field(default_factory=lambda: min(os.cpu_count() or 1, 8), ge=1, le=256)
    collider_cluster: Annotated[str, AfterValidator(cluster_address)] | None = None
    collider_passphrase_file: Path | None = None
    collider_network_domain: Hex32 | None = None
    collider_evm_chain_id: int | None = Field(None, ge=1, lt=2**63)
    collider_tokens: Annotated[dict[Hex32, Hex20], BeforeValidator(from_json)] = {}
    collider_rc1: bool = False
    collider_rc1_url: Url = "https://v2.cryptocollider.com:8443"
    collider_evm_rpc_url: Url = "https://api.avax-test.network/ext/bc/C/rpc"
    collider_bridge: Annotated[dict[str, Any], BeforeValidator(from_json)] = {}
    mesh_arena_protocol: Annotated[Protocol, BeforeValidator(lambda text: str(text).lower())] = (
        "beta"
    )
    mesh_arena_port: int = Field(0, ge=0, le=65535)
    mesh_arena_block_ms: int = Field(1000, ge=20, le=60_000)
    mesh_arena_map: Path | None = None
    mesh_arena_seed: int | None = None

    _in_home: frozenset[str] = PrivateAttr(frozenset())
    _runtime_folder: Path | None = PrivateAttr(None)

    def __init__(self, **in_home: Any) -> None:
        """Take the values in the home's two files. The environment beats them."""
        super().__init__(**in_home)
        self._in_home = frozenset(in_home)

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[PydanticBaseSettingsSource, ...]:
        emptied = {name: "" for name in OFF_WHEN_EMPTY if os.environ.get(name.upper()) == ""}
        return InitSettingsSource(settings_cls, emptied), env_settings, init_settings

    def is_in_home(self, name: str) -> bool:
        """Whether the home's own files set it, and not only the shell."""
        return name.lower() in self._in_home

    @property
    def depth(self) -> DuelDepth:
        """The depth of a duel that names none."""
        return "quick" if self.mesh_research == "off" else self.mesh_depth

    @property
    def chosen_depth(self) -> DuelDepth | None:
        """The depth if one was set, or else None, so that a running mesh's can hold."""
        return self.depth if {"mesh_depth", "mesh_research"} & self.model_fields_set else None

    def set_home(self, home: Home) -> None:
        """Note the home that these settings were loaded for."""
        self._runtime_folder = home.runtime.folder

    def pace_file(self, service: str) -> Path | None:
        """Return the file by which the home's processes share a service's rate limit."""
        return self._runtime_folder / f"{service}.pace" if self._runtime_folder else None

    def database(self, home: Home) -> Path:
        return home.root / (self.delphi_duel_db or Path("data.db")).expanduser()

    @property
    def planner_file_name(self) -> str:
        return RC1_PLANNER_FILE if self.collider_rc1 else PLANNER_FILE

    def passphrase_file(self, home: Home) -> Path | None:
        named = self.collider_passphrase_file
        return named and home.root / named.expanduser()

    def redactor(self) -> Redactor:
        secrets: list[str] = []
        for name, value in self:
            if isinstance(value, SecretStr):
                secrets.append(value.get_secret_value())
            elif value and name.endswith("_url"):
                secrets += tokens_in(value)
            elif name == "mesh_notify_urls":
                secrets += [part for url in value for part in parts_of(url.get_secret_value())]
            elif name.endswith("_urls"):
                secrets += [token for url in value for token in tokens_in(url)]
        return Redactor(secrets)
