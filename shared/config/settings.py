"""Every setting, with its default. `loader.py` reads them.

A field's docstring is its line in docs/settings.md, where fields that say the same share a row.
"""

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
PLANNER_FILES = ("settings.json", "rpc-settings.json", "rc1-settings.json")
"""An outside chain has a file of its own, so that no limit raised for practice is raised there."""
PLANNER_FILE, RPC_PLANNER_FILE, RC1_PLANNER_FILE = PLANNER_FILES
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
    """The port of the monitor and the HTTP API."""
    mesh_host: IPvAnyAddress = IPv4Address("127.0.0.1")
    """Their address. Any but loopback needs `MESH_TOKEN`."""
    mesh_token: Key | None = Field(None, min_length=TOKEN_LENGTH)
    """A token of 16 or more characters, which every API call then needs."""
    mesh_listen: HostPort | None = None
    """The `IP:PORT` where agents on other machines may join."""
    mesh_idle_agent_s: float = Field(600, ge=0, allow_inf_nan=False)
    """How long an idle agent waits before it exits until needed; 0 for never."""
    mesh_view_only: bool = False
    """The monitor and the API change nothing."""
    mesh_detect_ports: Annotated[list[Port], BeforeValidator(from_json)] = [11434, 1234, 8000]
    """Where the co-manager looks for a local model."""

    mesh_model: str | None = None
    """`provider:model`, or `baseline`. Unset, the provider that has a key is used."""
    mesh_bull_model: str | None = None
    """One role's model, in place of `MESH_MODEL`."""
    mesh_bear_model: str | None = None
    """One role's model, in place of `MESH_MODEL`."""
    mesh_judge_model: str | None = None
    """One role's model, in place of `MESH_MODEL`."""
    mesh_second_judge_model: str | None = None
    """A deep duel's other judges, in place of the judge's model."""
    mesh_third_judge_model: str | None = None
    """A deep duel's other judges, in place of the judge's model."""
    mesh_temperature: float | None = Field(None, ge=0, le=2)
    """From 0 to 2. Current Claude models reject it."""
    mesh_max_output_tokens: int = Field(8000, ge=1, le=200_000)
    """For one call, thinking included. A cut-off answer's retry gets double."""
    mesh_effort: Annotated[Effort, BeforeValidator(lambda text: str(text).lower())] | None = None
    """How long models think: `low`, `medium`, `high`, `xhigh` or `max`."""
    mesh_max_concurrent_calls: int = Field(64, ge=1, le=256)
    """For each role and provider."""
    mesh_call_timeout_s: float = Field(180, gt=0, le=3600)
    """For one model call."""
    mesh_turn_timeout_s: float = Field(600, gt=0, le=86_400)
    """For one turn or verdict, with its retries."""

    mesh_daily_budget_usd: Dollars = Decimal(5)
    """For hosted models, and any that you price."""
    mesh_daily_budget_tokens: int = Field(2_000_000, ge=0, le=10**12)
    """For unpriced models on your own machines."""
    mesh_prices: Annotated[dict[str, ModelPrice], BeforeValidator(from_json)] = {}
    """A table from model to `input_usd_per_million` and `output_usd_per_million`."""

    anthropic_api_key: Key | None = None
    """A model provider's key."""
    anthropic_base_url: Url | None = None
    """A model provider's address, in place of the usual one."""
    openai_api_key: Key | None = None
    """A model provider's key."""
    openai_base_url: Url | None = None
    """A model provider's address, in place of the usual one."""
    gemini_api_key: Key | None = None
    """A model provider's key."""
    gemini_base_url: Url | None = None
    """A model provider's address, in place of the usual one."""
    openrouter_api_key: Key | None = None
    """A model provider's key."""
    openrouter_base_url: Url | None = None
    """A model provider's address, in place of the usual one."""
    venice_api_key: Key | None = None
    """A model provider's key."""
    venice_base_url: Url | None = None
    """A model provider's address, in place of the usual one."""
    hf_token: Key | None = None
    """A model provider's key."""
    hf_base_url: Url | None = None
    """A model provider's address, in place of the usual one."""
    ollama_api_key: Key | None = None
    """A model provider's key."""
    ollama_base_url: Url | None = None
    """A model provider's address, in place of the usual one."""
    local_api_key: Key | None = None
    """A model provider's key."""
    local_base_url: Url | None = None
    """A model provider's address, in place of the usual one."""

    mesh_depth: Annotated[DuelDepth, BeforeValidator(lambda text: str(text).lower())] = "standard"
    """`quick`, `standard` or `deep`."""
    mesh_research: Annotated[Research, BeforeValidator(lambda text: str(text).lower())] = "on"
    """`off` means `quick`, and starts no built-in specialist."""
    mesh_search: Annotated[SearchChoice, BeforeValidator(lambda text: str(text).lower())] = "auto"
    """Or `provider`, `tavily`, `exa`, `searxng` or `keyless`."""
    mesh_web_search_model: str | None = Field(
        None, pattern=r"^(anthropic|openai|openrouter)(:.+)?$"
    )
    """The `anthropic`, `openai` or `openrouter` model that does research."""
    tavily_api_key: Key | None = None
    """A search engine's key."""
    tavily_api_url: Url = "https://api.tavily.com"
    """A search engine."""
    exa_api_key: Key | None = None
    """A search engine's key."""
    exa_api_url: Url = "https://api.exa.ai"
    """A search engine."""
    searxng_url: Url | None = None
    """Your own SearXNG search engine."""
    mesh_source_timeout_s: float = Field(4, gt=0, le=60)
    """For Wikipedia, a news feed or a formula's request."""
    mesh_gdelt_timeout_s: float = Field(30, gt=0, le=45)
    """For GDELT."""
    mesh_contact: str | None = Field(None, pattern=r"^[ -'*-~]{1,200}$")
    """Your email or site, sent to keyless sources. Wikipedia slows callers with none."""
    gdelt_api_url: Url = "https://api.gdeltproject.org/api/v2/doc/doc"
    """Keyless news."""
    news_rss_url: Url | None = None
    """A news feed of your own."""
    wikipedia_api_url: Url = "https://en.wikipedia.org/w/api.php"
    """Keyless background."""
    mesh_formulas: Annotated[
        list[Literal["crypto", "temperature"]], NoDecode, BeforeValidator(listed)
    ] = [
        "crypto",
        "temperature",
    ]
    """The formulas that run; `[]` for none."""
    binance_api_url: Url = "https://data-api.binance.vision"
    """Crypto prices."""
    deribit_api_url: Url = "https://www.deribit.com/api/v2"
    """Crypto options."""
    nws_api_url: Url = "https://api.weather.gov"
    """US weather forecasts."""
    aviation_weather_api_url: Url = "https://aviationweather.gov/api/data"
    """Airport temperatures."""
    met_norway_api_url: Url = "https://api.met.no/weatherapi"
    """Other weather forecasts."""

    mesh_watch_every_s: float = Field(60, ge=0.05)
    """How often your markets and the autopilot's pace are checked."""
    mesh_webhook_url: Url | None = None
    """Receives alerts and the daily summary."""
    mesh_notify_urls: Annotated[
        tuple[NotifyAddress, ...], NoDecode, BeforeValidator(notify_addresses)
    ] = ()
    """Apprise addresses that receive them too."""
    mesh_digest_at: TimeOfDay = time(7)
    """When the daily summary is sent, or `off`."""
    mesh_timezone: ZoneInfo | None = None
    """Such as `Europe/Paris`, in place of the machine's."""

    mesh_lean_margin: Share = Decimal("0.05")
    """A forecast this near the price has no edge."""
    mesh_unproven_margin: Share = Decimal("0.10")
    """The edge that an unproven forecaster needs for "worth a look"."""
    mesh_moderate_margin: Share = Decimal("0.03")
    """The edge that a proven one needs to advise buying."""
    mesh_strong_margin: Share = Decimal("0.08")
    """The edge at which that advice is strong."""
    mesh_long_shot_price: Share = Decimal("0.10")
    """No side priced below this is advised."""
    mesh_proven_markets: int = Field(100, ge=1)
    """The fewest independent events that can prove a forecaster."""
    mesh_kelly_fraction: Share = Decimal("0.25")
    """The stake, as a fraction of the Kelly stake."""
    mesh_max_stake_share: Share = Decimal("0.02")
    """The largest stake, as a share of the bankroll."""

    mesh_bankroll_usd: Dollars = Decimal(1000)
    """The bankroll that stakes are sized for."""
    mesh_max_market_usd: Dollars = Decimal(50)
    """The cap on paper bets in one market."""
    mesh_max_event_usd: Dollars = Decimal(100)
    """The cap in one event."""
    mesh_max_day_usd: Dollars = Decimal(200)
    """The cap in one day."""
    mesh_resolve_every_s: float = Field(600, ge=0.1)
    """How often markets are read for results."""
    mesh_correction_days: float = Field(30, ge=0, le=3650)
    """How long a result is reread for corrections."""
    mesh_timestamp_urls: Annotated[tuple[Url, ...], NoDecode, BeforeValidator(listed)] = (
        TIMESTAMP_URLS
    )
    """The authorities that stamp the record; empty or `off` for none."""
    mesh_timestamp_roots: Path | None = None
    """A PEM file with your own authorities' roots."""
    mesh_cutoffs: Annotated[dict[str, date], BeforeValidator(from_json)] = {}
    """A table from model to the date that its training ended, for backtests."""

    # The reference duel's own variables. Each venue's are in its package.
    delphi_duel_turns: int = Field(4, ge=2, le=MAX_TURNS)
    """The turns in a debate."""
    delphi_duel_model: str | None = None
    """A Claude model, used if `MESH_MODEL` is unset."""
    delphi_duel_db: Path | None = None
    """The database, in place of the home's `data.db`."""
    delphi_duel_id: Token | None = None
    """An unused id for the next duel."""
    delphi_bull_outcome: str | None = None
    """The outcome that each debater backs."""
    delphi_bear_outcome: str | None = None
    """The outcome that each debater backs."""

    # Each of the first eleven overrides a setting in the planner's own file, and is checked there.
    collider_rpc_url: Url | None = None
    """Overrides the planner's `rpc`, `wasm` or `user`."""
    collider_sim_wasm: Path | None = None
    """Overrides the planner's `rpc`, `wasm` or `user`."""
    collider_bot_user: str | None = None
    """Overrides the planner's `rpc`, `wasm` or `user`."""
    collider_default_asset: str | None = None
    """Overrides `asset` (then the only one allowed) or `amount`."""
    collider_default_amount: str | int | None = None
    """Overrides `asset` (then the only one allowed) or `amount`."""
    collider_max_candidates: int | None = None
    """Overrides the planner's limit of that name."""
    collider_max_ms: int | None = None
    """Overrides the planner's limit of that name."""
    collider_poll_ms: int | None = None
    """Overrides the planner's limit of that name."""
    collider_max_throws_per_game: int | None = None
    """Overrides the planner's limit of that name."""
    collider_max_throws_per_session: int | None = None
    """Overrides the planner's limit of that name."""
    collider_min_ms_between_live_throws: int | None = None
    """Overrides the planner's limit of that name."""
    collider_data_dir: Path | None = None
    """The folder for `settings.json`."""
    collider_live: bool = False
    """Stake on an outside chain."""
    collider_dry_run: bool = False
    """Stake nowhere, not even in practice."""
    collider_keep_practice: bool = False
    """Put practice throws on the record, and drop none."""
    collider_max_cycles: int | None = Field(None, ge=1)
    """End the mesh after this many cycles."""
    collider_stop_on_winner: bool = False
    """Stop searching once a throw gains $20."""
    collider_workers: int = Field(default_factory=lambda: min(os.cpu_count() or 1, 8), ge=1, le=256)
    """Search threads. By default, one for each core, up to 8."""
    collider_cluster: Annotated[str, AfterValidator(cluster_address)] | None = None
    """A Dask scheduler to search on."""
    collider_passphrase_file: Path | None = None
    """A file that holds the wallet's passphrase."""
    collider_network_domain: Hex32 | None = None
    """The one network to sign for, in place of RC1's."""
    collider_evm_chain_id: int | None = Field(None, ge=1, lt=2**63)
    """Its EVM chain, in place of 43113."""
    collider_tokens: Annotated[dict[Hex32, Hex20], BeforeValidator(from_json)] = {}
    """Its table from asset id to token contract. An asset left out must have none."""
    collider_rc1: bool = False
    """Play on the public RC1 test network."""
    collider_rc1_url: Url = "https://v2.cryptocollider.com:8443"
    """RC1's node, faucet and bridge status."""
    collider_evm_rpc_url: Url = "https://api.avax-test.network/ext/bc/C/rpc"
    """A node of its EVM chain."""
    collider_bridge: Annotated[dict[str, Any], BeforeValidator(from_json)] = {}
    """A table that replaces fields of `Bridge`, in `shared/collider/rc1/bridge.py`."""
    mesh_arena_protocol: Annotated[Protocol, BeforeValidator(lambda text: str(text).lower())] = (
        "beta"
    )
    """The practice chain's protocol, `beta` or `rc1`."""
    mesh_arena_port: int = Field(0, ge=0, le=65535)
    """Its port; 0 for any free one."""
    mesh_arena_block_ms: int = Field(1000, ge=20, le=3_600_000)
    """The length of its blocks."""
    mesh_arena_map: Path | None = None
    """A saved board whose map replaces its own."""
    mesh_arena_seed: int | None = None
    """Fixes a new practice chain's rivals."""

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
        if self.collider_rc1:
            return RC1_PLANNER_FILE
        return RPC_PLANNER_FILE if self.collider_rpc_url else PLANNER_FILE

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
