"""The planner's settings, in a JSON file that the operator may edit at any time."""

import json
import re
from collections.abc import Mapping
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator, Field, PlainSerializer, StrictBool, ValidationError

from mesh.errors import MeshError, cause_of
from mesh.files import replace_file
from shared.clock import Moment
from shared.collider.camel_models import Camel, Count, Label, Omissible, Usd
from shared.collider.doctrine import ChosenWeights, PackId, Profile, RiskMode, resolve_profile
from shared.collider.rc1.bridge import node_url
from shared.collider.units import CLC, USDC, AssetId, Id, Units
from shared.config.json_toml import nearest, read_document, read_text
from shared.config.secrets import without_secrets
from shared.config.settings import Settings
from shared.config.values import Url


def _blank_is_unset(written: object) -> object:
    return written.strip() or None if isinstance(written, str) else written


def _lower(written: object) -> object:
    return written.strip().lower() if isinstance(written, str) else written


def _in_digits(reserve: int | dict[str, int]) -> str | dict[str, str]:
    """Write the reserve as digits.

    Left to the union, a table would be written as one amount: its Python text.
    """
    if isinstance(reserve, dict):
        return {asset: str(units) for asset, units in reserve.items()}
    return str(reserve)


_Reserve = Annotated[Units | dict[AssetId, Units], PlainSerializer(_in_digits, when_used="json")]
_Unset = BeforeValidator(_blank_is_unset)
_Lower = BeforeValidator(_lower)
_Ids = Annotated[list[Id], Field(max_length=100)]
_Assets = Annotated[list[AssetId], Field(max_length=100)]


class HumanLearning(Camel):
    enabled: StrictBool = Field(
        True, description="Also try copies of people's throws, which are those with no commit."
    )
    learn_own_manual_throws: StrictBool = Field(
        True, description="Include those from the planner's own address."
    )
    addresses: _Ids = Field([], description="Other people to copy.")
    max_seeds_per_cycle: Count = Field(12, ge=1, le=48, description="The most to copy.")


class Onboarding(Camel):
    profile: Literal["beta_auto"] = "beta_auto"
    bootstrap_version: Literal[1] = 1
    auto_generated_user: StrictBool = False
    bootstrapped_at: Moment | None = None
    requested_test_tokens_at: Moment | None = None
    request_test_tokens_failed_at: Moment | None = None
    request_test_tokens_failure: str | None = None
    welcome_dismissed_at: Moment | None = None
    suited_to_rc1_at: Omissible[Moment] = None


class PlannerSettings(Camel):
    """The planner's settings.

    A limit that is left out takes its default. One set to null is no limit.
    """

    rpc: Annotated[Url | None, _Unset] = Field(
        None, description="An outside chain, in place of the practice one."
    )
    wasm: Annotated[Path | None, _Unset] = Field(None, description="The real engine's file.")
    user: Annotated[Id | None, _Unset] = Field(None, description="The address to play as.")
    monitor_port: Count = Field(8787, ge=1, le=65_535, description="Used if `MESH_PORT` is unset.")

    asset: AssetId = Field(USDC, description="The asset played when `allowedAssets` is empty.")
    amount: Units = Field(
        11_000_000, gt=0, description="The size tried when `minThrowUsd` is null."
    )
    allowed_assets: _Assets = Field([USDC], description="What may be staked.")
    blocked_assets: _Assets = Field([], description="What may never be staked.")
    keep_assets: _Assets = Field([CLC], description="Staked last, and valued 10% higher when won.")
    dispose_assets: _Assets = Field([], description="Staked first, on boards rich in kept assets.")
    reserve_balance_base: _Reserve = Field(
        0, description="What must stay in the wallet: an amount of `asset`, or a table by asset."
    )
    """One figure is for `asset` alone, since base units mean nothing across assets."""

    max_candidates: Count = Field(
        600, ge=1, le=100_000, description="The throws that a search may try."
    )
    max_ms: Count = Field(10_000, ge=1, le=600_000, description="The time that a search may take.")
    poll_ms: Count = Field(15_000, ge=100, le=86_400_000, description="The wait between cycles.")
    min_millis_between_live_throws: Count | None = Field(
        20_000, description="The least time between throws."
    )
    max_throws_per_game: Count | None = Field(50, description="The most throws in one game.")
    max_throws_per_session: Count | None = Field(
        5000, description="It pauses after this many throws."
    )

    min_game_stake_usd: Usd | None = Field(Decimal(0), description="Smaller games are left alone.")
    min_throw_usd: Usd | None = Field(Decimal(2), description="The smallest size tried.")
    max_throw_usd: Usd | None = Field(Decimal(12), description="The largest size tried.")
    max_single_throw_usd: Usd | None = Field(Decimal(12), description="A hard cap on any throw.")
    max_game_exposure_usd: Usd | None = Field(
        Decimal(20_000), description="The most staked in one game."
    )
    target_balance_usd: Usd | None = Field(
        None, description="No throws while the wallet is worth this much."
    )
    target_profit_usd: Usd | None = Field(None, description="It pauses at this realised profit.")
    stop_loss_usd: Usd | None = Field(
        Decimal(100), description="The most that a session may lose, counting open stakes as lost."
    )

    doctrine_pack: Annotated[PackId, _Lower] = Field(
        "baseline",
        description="The style of play, which decides the next four where they are null.",
    )
    goal_weights: ChosenWeights | None = Field(
        None, description="The weights of profit and the other goals."
    )
    risk_mode: Annotated[RiskMode | None, _Lower, _Unset] = Field(
        None, description="The appetite for risk: `defensive`, `balanced` or `aggressive`."
    )
    custom_strategy: Annotated[Label | None, _Unset] = Field(
        None, description="A built-in strategy's name."
    )
    copy_slammer_when_same_hole_type: StrictBool | None = Field(
        None, description="Also try copies of quick winners, and of its own past ones."
    )

    baseline_reset_throws: Count = Field(
        24, ge=1, description="The throws that measure a new starting score."
    )
    human_learning: HumanLearning = HumanLearning()
    onboarding: Onboarding = Onboarding()

    @property
    def profile(self) -> Profile:
        return resolve_profile(
            self.doctrine_pack,
            self.goal_weights,
            self.risk_mode,
            self.custom_strategy,
            self.copy_slammer_when_same_hole_type,
        )

    @property
    def assets_to_stake(self) -> list[str]:
        """The allowed assets, or `asset` alone if none is listed."""
        return self.allowed_assets or [self.asset]

    def neutral(self) -> "PlannerSettings":
        """Return these settings for a baseline reset: no doctrine, no seeds, the same limits."""
        unset = ("goal_weights", "risk_mode", "custom_strategy", "copy_slammer_when_same_hole_type")
        plain = {"doctrine_pack": "baseline", "human_learning": HumanLearning(enabled=False)}
        return self.model_copy(update=dict.fromkeys(unset) | plain)

    def advice_if_none_allowed(self, balances: Mapping[str, int]) -> str | None:
        held = [asset for asset, amount in balances.items() if amount]
        if not held or set(held) & set(self.assets_to_stake):
            return None
        return f"The wallet holds nothing that may be staked; add {held[0]} to allowedAssets."

    def reserve_of(self, asset: str) -> int:
        reserve = self.reserve_balance_base
        return (
            reserve.get(asset, 0) if isinstance(reserve, dict) else reserve * (asset == self.asset)
        )

    def reserve_on_switching_to(self, asset: object) -> dict[str, str] | None:
        """Return the reserve that keeps a single figure with its asset, or None for no change."""
        reserve = self.reserve_balance_base
        if asset == self.asset or not reserve or isinstance(reserve, dict):
            return None
        return {self.asset: str(reserve)}


_OVERRIDES = {
    "collider_rpc_url": "rpc",
    "collider_sim_wasm": "wasm",
    "collider_bot_user": "user",
    "collider_default_asset": "asset",
    "collider_default_amount": "amount",
    "collider_max_candidates": "max_candidates",
    "collider_max_ms": "max_ms",
    "collider_poll_ms": "poll_ms",
    "collider_max_throws_per_game": "max_throws_per_game",
    "collider_max_throws_per_session": "max_throws_per_session",
    "collider_min_ms_between_live_throws": "min_millis_between_live_throws",
}


def read_settings(path: Path) -> PlannerSettings:
    """Read the settings file. A file that cannot be read is an error, and is left as it is."""
    try:
        return PlannerSettings.model_validate(read_document(path) if path.exists() else {})
    except ValidationError as error:
        raise MeshError(_locate(path, error)) from None


def in_force(stored: PlannerSettings, environment: Settings) -> PlannerSettings:
    """Return the stored settings, overridden by any flags and `COLLIDER_*` variables."""
    settings = stored
    if environment.collider_rc1:
        settings = stored.model_copy(update={"rpc": node_url(environment)})
    for variable, field in _OVERRIDES.items():
        if (value := getattr(environment, variable)) is None:
            continue
        changes = {field: value}
        if field == "asset":
            # Naming an asset means playing it.
            changes["allowed_assets"] = [value]
            if reserve := stored.reserve_on_switching_to(value):
                changes["reserve_balance_base"] = reserve
        try:
            settings = PlannerSettings.model_validate(dict(settings) | changes)
        except ValidationError as error:
            cause = cause_of(error.errors()[0])
            raise MeshError(f"{variable.upper()}, or its flag, is invalid: {cause}.") from None
    return settings


def shown(settings: PlannerSettings) -> dict[str, Any]:
    """Return the settings as JSON, without any token that the chain's address holds."""
    return settings.as_json() | {"rpc": settings.rpc and without_secrets(settings.rpc)}


def write_settings(path: Path, changes: dict[str, Any]) -> None:
    """Change some top-level keys, keeping the rest as the operator wrote them."""
    read_settings(path)
    document = json.loads(read_text(path)) if path.exists() else PlannerSettings().as_json()
    replace_file(path, json.dumps(document | changes, indent=2).encode() + b"\n")


def _locate(path: Path, error: ValidationError) -> str:
    problem = error.errors()[0]
    text, at = read_text(path), 0
    keys = []
    for part in problem["loc"]:
        if found := re.compile(f'"{re.escape(str(part))}"\\s*:').search(text, at):
            keys.append(str(part))
            at = found.start()
    cause = cause_of(problem)
    if problem["type"] == "extra_forbidden":
        known = [
            field.alias or name
            for model in (PlannerSettings, HumanLearning, ChosenWeights)
            for name, field in model.model_fields.items()
        ]
        guess = nearest(str(problem["loc"][-1])[:60], known)
        cause = "there is no such setting" + (f"; did you mean {guess}" if guess else "")
    return f"Line {text.count(chr(10), 0, at) + 1} of {path}, {'.'.join(keys)}: {cause}."
