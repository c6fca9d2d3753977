# Generated from the OpenAPI document by `uv run --group ci .ci/generate.py`. Do not edit.

from __future__ import annotations

from typing import Annotated, Any, Literal

from pydantic import AwareDatetime, ConfigDict, Field
from typing_extensions import TypeAliasType

from ._base import Model


class Account(Model):
    venue: str
    name: str
    id: str


class AccountOrder(Model):
    model_config = ConfigDict(
        extra="forbid",
    )
    account: Annotated[
        str, Field(description="An account's address or name, or its profile's link.")
    ]


class Adjustment(Model):
    kind: str
    key: str | None = None
    delta: float


class AgentHealth(Model):
    name: str
    pid: int | None
    state: Literal["running", "idle", "restarting", "crash loop", "needs restart", "not connected"]
    restarts: int
    last_error: str | None


class AgentLink(Model):
    reachable: bool
    public_key: str
    peering: bool


class Alert(Model):
    id: str
    event: str
    market_id: str
    message: str
    at: AwareDatetime
    duel_id: str | None
    action: str | None
    outcome: str | None
    position: Literal["strong YES", "moderate YES", "neutral", "moderate NO", "strong NO"] | None
    previous: Literal["strong YES", "moderate YES", "neutral", "moderate NO", "strong NO"] | None
    stake_usd: float | None
    resolution: str | None
    trouble: str | None


class ArtifactDocument(Model):
    """
    A commit or a reveal.
    """

    model_config = ConfigDict(
        extra="allow",
    )
    session_id: Annotated[str, Field(alias="sessionId")]
    decision_id: Annotated[str, Field(alias="decisionId")]
    game_id: Annotated[str, Field(alias="gameId")]
    bot_user: Annotated[str, Field(alias="botUser")]
    schema_: Annotated[str, Field(alias="schema")]
    version: int
    created_at: Annotated[str, Field(alias="createdAt")]


class ArtifactReference(Model):
    schema_: Annotated[str, Field(alias="schema")]
    sha256_hex: Annotated[str, Field(alias="sha256Hex")]
    cid: str
    ipfs_uri: Annotated[str, Field(alias="ipfsUri")]
    bytes: int


class AssetFlow(Model):
    """
    One asset's stakes and returns, in base units.
    """

    out: str
    pending: str
    in_: Annotated[str, Field(alias="in")]
    net: str


class AssetMeta(Model):
    asset: str
    symbol: str
    decimals: int


class AssetPlan(Model):
    asset: str
    allowed: bool
    blocked: bool
    reasons: list[
        Literal[
            "cooldown",
            "per_game_cap",
            "session_cap",
            "target_profit",
            "target_balance",
            "asset_not_allowed",
            "asset_blocked",
            "reserve_balance",
            "no_balance_for_amounts",
            "missing_price_basis",
            "below_game_min_throw",
            "below_min_throw_usd",
            "above_max_throw_usd",
            "above_max_single_throw_usd",
            "above_game_exposure",
            "no_candidates_after_filter",
            "search_budget_stop",
            "below_min_game_stake",
            "no_game",
            "stop_loss",
            "waiting_for_close",
        ]
    ]
    balance_base: Annotated[str, Field(alias="balanceBase")]
    reserve_base: Annotated[str, Field(alias="reserveBase")]
    usable_balance_base: Annotated[str, Field(alias="usableBalanceBase")]
    price_basis_usd_per_base: Annotated[float | None, Field(alias="priceBasisUsdPerBase")]
    price_source: Annotated[str | None, Field(alias="priceSource")]
    price_age_seconds: Annotated[float | None, Field(alias="priceAgeSeconds")]
    requested_usd_targets: Annotated[list[float], Field(alias="requestedUsdTargets")]
    generated_amounts: Annotated[list[str], Field(alias="generatedAmounts")]
    usable_amounts: Annotated[list[str], Field(alias="usableAmounts")]
    keep_priority: Annotated[bool, Field(alias="keepPriority")]
    dispose_priority: Annotated[bool, Field(alias="disposePriority")]


class Assets(Model):
    assets: dict[str, AssetMeta]


class AuditOrder(Model):
    """
    A log to audit, with the file's text. Only a command may name a file to read.
    """

    model_config = ConfigDict(
        extra="forbid",
    )
    text: Annotated[str, Field(description="A CSV, or JSON Lines.")]
    name: Annotated[str | None, Field(description="What to call it in the report.")] = None
    columns: Annotated[
        dict[str, str] | None,
        Field(
            description="The log's own name for any column, such as `est_prob` for `probability`."
        ),
    ] = None
    venue: Annotated[str | None, Field(description="The venue of market ids that name none.")] = (
        None
    )
    fee: Annotated[
        float | None,
        Field(description="The venue's fee rate: a share at p pays this * p * (1 - p)."),
    ] = None


class AuditRow(Model):
    key: str
    state: Literal["implemented", "partial", "missing"]
    current_value: Annotated[Any, Field(alias="currentValue")]
    summary: str
    evidence: list[str]
    gaps: list[str]


class AutopilotPause(Model):
    part: str
    code: str
    reason: str
    since: AwareDatetime
    tries: int
    retry_at: AwareDatetime | None


class BacktestOrder(Model):
    """
    An order for a backtest, with the file's text. Only a command may name a file to read.
    """

    model_config = ConfigDict(
        extra="forbid",
    )
    model: Annotated[str | None, Field(description="For every role that has none of its own.")] = (
        None
    )
    bull_model: str | None = None
    bear_model: str | None = None
    judge_model: str | None = None
    second_judge_model: Annotated[str | None, Field(description="For a deep duel.")] = None
    third_judge_model: Annotated[str | None, Field(description="For a deep duel.")] = None
    turns: int | None = None
    depth: Annotated[
        Literal["quick", "standard", "deep"] | None,
        Field(
            description="quick only debates and judges, so its answer is always pass until its forecaster is proven. standard also researches, and reviews the verdict against the price. deep adds more searches, a fact-check and two more judges."
        ),
    ] = None
    limit: Annotated[
        int | None, Field(description="The most rows; those after the cut-off first.")
    ] = None
    cutoff: Annotated[str | None, Field(description="When the model's training ended.")] = None
    at_once: int | None = None
    text: Annotated[str, Field(description="A CSV, or JSON Lines.")]
    name: Annotated[str | None, Field(description="Its ending says which.")] = None


class Balances(Model):
    balances: dict[str, str]


PathItem = TypeAliasType(
    "PathItem", Annotated[tuple[float, float, float], Field(max_length=3, min_length=3)]
)


class BallPath(Model):
    """
    A ball's x, y and radius, at every `stride`-th frame from `firstFrame`.
    """

    user: str
    own: bool
    symbol: str
    value_usd: Annotated[float, Field(alias="valueUsd")]
    mass_usd: Annotated[float, Field(alias="massUsd")]
    hole_type: Annotated[int, Field(alias="holeType")]
    end_frame: Annotated[int, Field(alias="endFrame")]
    first_frame: Annotated[int | None, Field(alias="firstFrame")]
    path: list[PathItem]


class BallPosition(Model):
    throw: int
    x: float
    y: float
    angle: float
    radius: float


class Bar(Model):
    """
    What it takes to be proven.
    """

    markets: int
    wealth: int


class BaselineProgress(Model):
    status: Literal["insufficient_rows", "stabilizing", "stabilized"]
    rows_consumed: Annotated[int, Field(alias="rowsConsumed")]
    stable_at: Annotated[int | None, Field(alias="stableAt")]
    stabilized_metrics: Annotated[int, Field(alias="stabilizedMetrics")]
    total_metrics: Annotated[int, Field(alias="totalMetrics")]


class Bin(Model):
    low: float
    high: float
    n: int
    forecast: float
    happened: float


class BlackHole(Model):
    anchor: tuple[float, float]
    control_point: Annotated[tuple[float, float], Field(alias="controlPoint")]


class BookSettingsInput(Model):
    """
    The paper and shadow books' settings. One that is None is left to the mesh's.
    """

    model_config = ConfigDict(
        extra="forbid",
    )
    auto_bet: bool | None = None
    bet_size_usdc: float | str | None = None
    min_confidence: float | None = None
    bankroll_usd: float | str | None = None
    max_market_usd: float | str | None = None
    max_event_usd: float | str | None = None
    max_day_usd: float | str | None = None


class BookSettings(Model):
    """
    The paper and shadow books' settings. One that is None is left to the mesh's.
    """

    auto_bet: bool | None
    bet_size_usdc: float | None
    min_confidence: float | None
    bankroll_usd: float | None
    max_market_usd: float | None
    max_event_usd: float | None
    max_day_usd: float | None


class BookSettingsInForce(Model):
    settings: BookSettings
    path: str


class BookTotals(Model):
    open: int
    closed: int
    won: int
    staked_usd: float
    realised_usd: float
    unrealised_usd: float


class BrierChange(Model):
    n: int
    before: float
    after: float
    change: float


class Camel(Model):
    model_config = ConfigDict(
        extra="forbid",
    )


PathItem1 = TypeAliasType(
    "PathItem1", Annotated[tuple[float, float], Field(max_length=2, min_length=2)]
)


class CandidatePath(Model):
    rank: int
    candidate_hash: Annotated[str, Field(alias="candidateHash")]
    path: list[PathItem1]


class CandidateStanding(Model):
    """
    How one offered throw fares, in the live game that suits it best.
    """

    id: str
    refusals: list[
        Literal[
            "cooldown",
            "per_game_cap",
            "session_cap",
            "target_profit",
            "target_balance",
            "asset_not_allowed",
            "asset_blocked",
            "reserve_balance",
            "no_balance_for_amounts",
            "missing_price_basis",
            "below_game_min_throw",
            "below_min_throw_usd",
            "above_max_throw_usd",
            "above_max_single_throw_usd",
            "above_game_exposure",
            "no_candidates_after_filter",
            "search_budget_stop",
            "below_min_game_stake",
            "no_game",
            "stop_loss",
            "waiting_for_close",
        ]
    ]
    moved_to: Annotated[dict[str, float], Field(alias="movedTo")]


class CandidateThrow(Model):
    x: float
    y: float
    angle_deg: Annotated[float, Field(alias="angleDeg")]
    speed_pct: Annotated[float, Field(alias="speedPct")]
    spin_pct: Annotated[float, Field(alias="spinPct")]
    asset: str
    amount: str
    source: Literal["grid", "history", "manual", "manager", "copy-seed"]
    tags: list[str] | None = None


class ChatText(Model):
    model_config = ConfigDict(
        extra="forbid",
    )
    message: str


class ChosenWeightsInput(Model):
    model_config = ConfigDict(
        extra="forbid",
    )
    profit_maxing: Annotated[float | None, Field(alias="profitMaxing")] = None
    ladder_maxing: Annotated[float | None, Field(alias="ladderMaxing")] = None
    self_awareness_maxing: Annotated[float | None, Field(alias="selfAwarenessMaxing")] = None
    discovery_mapping: Annotated[float | None, Field(alias="discoveryMapping")] = None


class ChosenWeights(Model):
    profit_maxing: Annotated[float | None, Field(alias="profitMaxing")]
    ladder_maxing: Annotated[float | None, Field(alias="ladderMaxing")]
    self_awareness_maxing: Annotated[float | None, Field(alias="selfAwarenessMaxing")]
    discovery_mapping: Annotated[float | None, Field(alias="discoveryMapping")]


class Citation(Model):
    number: int
    source: str
    url: str | None
    published_at: AwareDatetime | None
    in_words: str


class Claim(Model):
    round: int
    text: str
    mark: Literal["supported", "contradicted", "unsourced"]
    evidence: list[int]
    why: str


class CommitCoverage(Model):
    """
    How much of the game a commit forecasts.
    """

    known_existing_throws_total: Annotated[int, Field(alias="knownExistingThrowsTotal")]
    predicted_tracked_throws_total: Annotated[int, Field(alias="predictedTrackedThrowsTotal")]
    predicted_users_total: Annotated[int, Field(alias="predictedUsersTotal")]
    snapshot_count: Annotated[int, Field(alias="snapshotCount")]
    predicted_game_totals: Annotated[bool, Field(alias="predictedGameTotals")]
    predicted_temporal: Annotated[bool, Field(alias="predictedTemporal")]
    predicted_dynamic_updates: Annotated[int, Field(alias="predictedDynamicUpdates")]
    known_future_unknown_throws_mode: Annotated[str, Field(alias="knownFutureUnknownThrowsMode")]


class CommittedPrediction(Model):
    scenario_count: Annotated[int, Field(alias="scenarioCount")]
    winner_scenario_count: Annotated[int, Field(alias="winnerScenarioCount")]
    pnl_usd: Annotated[float, Field(alias="pnlUsd")]
    best_pnl_usd: Annotated[float, Field(alias="bestPnlUsd")]
    worst_pnl_usd: Annotated[float, Field(alias="worstPnlUsd")]
    hole_type: Annotated[int, Field(alias="holeType")]
    hole_type_counts: Annotated[dict[str, int], Field(alias="holeTypeCounts")]
    value_usd: Annotated[float, Field(alias="valueUsd")]
    value_usd_e8: Annotated[str, Field(alias="valueUsdE8")]
    mass_usd: Annotated[float, Field(alias="massUsd")]
    winner_value_pct: Annotated[float, Field(alias="winnerValuePct")]
    prediction_commit: Annotated[ArtifactReference, Field(alias="predictionCommit")]
    coverage: CommitCoverage


class ControlAction(Model):
    model_config = ConfigDict(
        extra="forbid",
    )
    action: (
        Literal["start", "stop", "target_game", "clear_target_game", "end_window"]
        | Literal["calibrate", "full_clean", "baseline_reset"]
    )
    throws_target: Annotated[int | None, Field(alias="throwsTarget")] = None
    exclusive: bool | None = None
    game_id: Annotated[str | None, Field(alias="gameId")] = None


class CostPerDuel(Model):
    usd: float
    unpriced_tokens: int


class DailyBudget(Model):
    usd: float
    tokens: int


class DeadLetter(Model):
    sender: str
    recipient: str
    type: str
    thread: str | None
    reason: str


class DecidingFact(Model):
    """
    A fact that would decide the market, and how much of it research found.
    """

    question: str
    status: Literal["found", "partly_found", "unknown"]
    sources: list[int]


class Desks(Model):
    duel: bool
    collider: bool


class Detection(Model):
    model_config = ConfigDict(
        extra="forbid",
    )
    prefer: Literal["any", "ollama", "local"] | None = None


Interval95 = TypeAliasType(
    "Interval95", Annotated[tuple[float, float], Field(max_length=2, min_length=2)]
)


class Difference(Model):
    """
    A mean difference in Brier score by market. Below zero, the first forecaster did better.
    """

    n: int
    events: int
    mean: float
    interval_95: Interval95 | None


class DigestForecast(Model):
    market_id: str
    question: str
    forecaster: str
    duel_id: str | None
    side: str
    probability: float
    price: float
    is_reviewed: bool
    advice: str | None
    happened: bool | None


class DigestMoney(Model):
    """
    The holdings in real money.
    """

    holdings: int
    worth_usd: float
    day_change_usd: float | None


class DigestProgress(Model):
    forecaster: str
    counted: int
    waiting: int
    wealth: float
    advice: str


class DigestScore(Model):
    """
    One forecaster's Brier score on the period's priced results. Lower is better.
    """

    forecaster: str
    markets: int
    brier: float
    price_brier: float


class DuelAgents(Model):
    bull: bool
    bear: bool
    judge: bool
    detail: dict[str, AgentLink]


class DuelOptions(Model):
    """
    What is left out comes from the settings.
    """

    model_config = ConfigDict(
        extra="forbid",
    )
    model: Annotated[str | None, Field(description="For every role that has none of its own.")] = (
        None
    )
    bull_model: str | None = None
    bear_model: str | None = None
    judge_model: str | None = None
    second_judge_model: Annotated[str | None, Field(description="For a deep duel.")] = None
    third_judge_model: Annotated[str | None, Field(description="For a deep duel.")] = None
    turns: int | None = None
    depth: Annotated[
        Literal["quick", "standard", "deep"] | None,
        Field(
            description="quick only debates and judges, so its answer is always pass until its forecaster is proven. standard also researches, and reviews the verdict against the price. deep adds more searches, a fact-check and two more judges."
        ),
    ] = None


class DuelQuestion(Model):
    model_config = ConfigDict(
        extra="forbid",
    )
    duel_id: str
    question: str


class DuelToCancel(Model):
    model_config = ConfigDict(
        extra="forbid",
    )
    duel_id: str


class Error(Model):
    ok: Literal[False]
    error: str
    code: str | None


class EventPick(Model):
    """
    An event that was chosen for one forecaster.
    """

    duel_id: str
    forecaster: str
    event: str
    markets: list[str]
    question: str
    reason: str
    ends_at: AwareDatetime | None
    picked_at: AwareDatetime
    status: Literal["pending", "done", "dropped"]
    trouble: str | None
    is_mine: bool


class Evidence(Model):
    title: str
    text: str
    source: str
    url: str | None
    published_at: AwareDatetime | None
    retrieved_at: AwareDatetime
    side: Literal["both", "bull", "bear"]
    quotes_odds: bool
    number: int | None
    is_carried_over: bool


class ExaminedGame(Model):
    throws: int
    stake: str
    min_throw_value: Annotated[str, Field(alias="minThrowValue")]
    status: int


class ExpectedAndActual(Model):
    predicted_hole_type: Annotated[int, Field(alias="predictedHoleType")]
    actual_hole_type: Annotated[int | None, Field(alias="actualHoleType")]
    predicted_pnl_usd: Annotated[float, Field(alias="predictedPnlUsd")]
    actual_pnl_usd: Annotated[float | None, Field(alias="actualPnlUsd")]


class FilterSummary(Model):
    reason_counts: Annotated[dict[str, int], Field(alias="reasonCounts")]
    total_raw_candidates: Annotated[int, Field(alias="totalRawCandidates")]
    total_eligible_candidates: Annotated[int, Field(alias="totalEligibleCandidates")]
    limited_candidates: Annotated[int, Field(alias="limitedCandidates")]
    planned_candidates: Annotated[int, Field(alias="plannedCandidates")]


class Finding(Model):
    """
    A trader's question, one figure that answers it, and what the figure means.
    """

    question: str
    figure: str
    tone: Literal["good", "bad", "plain"]
    sentence: str


class Flows(Model):
    flows: dict[str, AssetFlow] | None


class ForecastOrder(Model):
    """
    One `probability`, or several `probabilities`. It has no field for a time or a price.
    """

    model_config = ConfigDict(
        extra="forbid",
    )
    market_id: str
    probability: float | None = None
    outcome: str | None = None
    probabilities: dict[str, float] | None = None
    name: str | None = None
    note: str | None = None
    client_id: str | None = None


class ForecastRow(Model):
    """
    One forecast of one `outcome`. `counts` says whether the scoreboard may use the row.
    """

    seq: int
    id: str
    mode: str
    made_at: AwareDatetime
    market_id: str
    question: str
    category: str | None
    outcome: str
    forecaster: str
    event: str
    ends_at: AwareDatetime | None
    price: float | None
    cost_to_back: float | None
    cost_to_oppose: float | None
    final: float
    blend: float | None
    judge: float | None
    bull_opening: float | None
    bear_opening: float | None
    mine: float | None
    note: str | None
    later_price: float | None
    result: str | None
    happened: bool | None
    self_reported: bool | None
    counts: bool
    is_repeat: bool


class ForecastRows(Model):
    forecasts: list[ForecastRow]
    next_after: int | None


class ForecasterSummary(Model):
    """
    A forecaster's record in plain words. Its figures are text, for display.
    """

    forecaster: str
    name: str
    about: str
    runs_duels: bool
    word: str
    tone: Literal["good", "bad", "plain"]
    sentence: str
    caveat: str | None
    accuracy: Finding
    certainty: Finding
    profit: Finding
    cost: Finding


class FormulaForecast(Model):
    """
    What a formula gives, with no model and no sight of the price; or why it gives nothing.
    """

    formula: str
    probabilities: dict[str, float]
    reading: str
    data_at: AwareDatetime | None
    caveat: str | None
    declined: str | None


class FrameChoice(Model):
    model_config = ConfigDict(
        extra="forbid",
    )
    game_id: Annotated[str, Field(alias="gameId")]
    frames: list[float]
    exact: bool | None = None


class FutureThrowInput(Model):
    model_config = ConfigDict(
        extra="forbid",
    )
    id: str | None = None
    label: str | None = None
    notes: list[str] | None = None
    x: float
    y: float
    angle_deg: Annotated[float, Field(alias="angleDeg")]
    speed_pct: Annotated[float, Field(alias="speedPct")]
    spin_pct: Annotated[float, Field(alias="spinPct")]
    asset: str
    amount: str
    enabled: bool | None = None
    tags: list[str] | None = None
    user: str | None = None
    enter_frame_offset: Annotated[int | None, Field(alias="enterFrameOffset")] = None
    accepted_at_height_offset: Annotated[int | None, Field(alias="acceptedAtHeightOffset")] = None


class FutureThrow(Model):
    id: str
    label: str | None
    notes: list[str]
    x: float
    y: float
    angle_deg: Annotated[float, Field(alias="angleDeg")]
    speed_pct: Annotated[float, Field(alias="speedPct")]
    spin_pct: Annotated[float, Field(alias="spinPct")]
    asset: str
    amount: str
    enabled: bool
    tags: list[str]
    user: str | None
    enter_frame_offset: Annotated[int | None, Field(alias="enterFrameOffset")]
    accepted_at_height_offset: Annotated[int | None, Field(alias="acceptedAtHeightOffset")]


Interval = TypeAliasType(
    "Interval", Annotated[tuple[float, float], Field(max_length=2, min_length=2)]
)


class Gain(Model):
    """
    A mean gain in Brier score, with one vote an event. Above zero, the first did better.
    """

    events: int
    mean: float
    interval: Interval | None


class GameEligibility(Model):
    game_id: Annotated[str, Field(alias="gameId")]
    eligible: bool
    reasons: list[
        Literal[
            "cooldown",
            "per_game_cap",
            "session_cap",
            "target_profit",
            "target_balance",
            "asset_not_allowed",
            "asset_blocked",
            "reserve_balance",
            "no_balance_for_amounts",
            "missing_price_basis",
            "below_game_min_throw",
            "below_min_throw_usd",
            "above_max_throw_usd",
            "above_max_single_throw_usd",
            "above_game_exposure",
            "no_candidates_after_filter",
            "search_budget_stop",
            "below_min_game_stake",
            "no_game",
            "stop_loss",
            "waiting_for_close",
        ]
    ]
    throws: int
    stake: str
    stake_usd: Annotated[float, Field(alias="stakeUsd")]
    min_throw_value: Annotated[str, Field(alias="minThrowValue")]
    status: int
    close_deadline_height: Annotated[int | None, Field(alias="closeDeadlineHeight")]
    closes_at: Annotated[AwareDatetime | None, Field(alias="closesAt")]
    throws_to_start: Annotated[int, Field(alias="throwsToStart")]
    quiet_decision: Annotated[str | None, Field(alias="quietDecision")]


class GameLayer(Model):
    score: float | None
    error: float | None
    predicted_final_frame: Annotated[float, Field(alias="predictedFinalFrame")]
    predicted_bot_pnl_usd: Annotated[float, Field(alias="predictedBotPnlUsd")]
    predicted_returned_usd_sum: Annotated[float, Field(alias="predictedReturnedUsdSum")]
    actual_final_frame: Annotated[int, Field(alias="actualFinalFrame")]
    actual_bot_pnl_usd: Annotated[float, Field(alias="actualBotPnlUsd")]
    actual_returned_usd_sum: Annotated[float, Field(alias="actualReturnedUsdSum")]


class GamePayout(Model):
    user: str
    throw_id: str | None
    frame: int | None
    asset: str
    amount: str
    kind: str


class GamePayouts(Model):
    by_kind: dict[str, dict[str, str]]
    by_asset: dict[str, str]
    timeline: list[GamePayout]


class GameSummary(Model):
    game_id: str
    status: int
    name: str
    throws: int
    stake: str
    min_throws: int
    throw_min_value: str
    created_height: int | None
    last_throw_height: int | None
    close_deadline_height: int | None


class GoalWeights(Model):
    profit_maxing: Annotated[float, Field(alias="profitMaxing")]
    ladder_maxing: Annotated[float, Field(alias="ladderMaxing")]
    self_awareness_maxing: Annotated[float, Field(alias="selfAwarenessMaxing")]
    discovery_mapping: Annotated[float, Field(alias="discoveryMapping")]


class Guidance(Model):
    model_config = ConfigDict(
        extra="forbid",
    )
    action_id: Annotated[str, Field(alias="actionId")]
    message: str


class HeatmapCell(Model):
    covered: int
    possible: int
    pct: float | None


class Holding(Model):
    asset: str
    symbol: str
    decimals: int
    amount: str


class HoldingAdvice(Model):
    action: Literal["hold", "look", "add", "sell"]
    warning: str | None
    headline: str
    reason: str
    proven: bool
    duel_id: str
    forecast_at: AwareDatetime
    probability: float
    is_against: bool
    remark: str | None
    is_outdated: bool
    awaits_price: bool
    sell_shares: float | None
    sell_down_to: float | None
    add_usd: float | None
    buy_up_to: float | None
    sentence: Annotated[
        str,
        Field(
            description="The warning, the headline and the reason, as a person should read them."
        ),
    ]


class HoldingOrder(Model):
    """
    A holding entered by hand. It replaces what was given by hand for the same side.
    """

    model_config = ConfigDict(
        extra="forbid",
    )
    market_id: str
    outcome: Annotated[str, Field(description="`Not` and an outcome is against it.")]
    shares: str | float
    price: Annotated[
        str | float | None, Field(description="The average paid: 0.42, 42% or 42c.")
    ] = None
    cost: Annotated[str | float | None, Field(description="Or else what was paid in all.")] = None


class HoldingSource(Model):
    name: str
    account: Account | None
    read_at: AwareDatetime
    trouble: str | None
    skipped: list[str]
    notes: list[str]


class HoldingTotals(Model):
    """
    Totals of the holdings in real money. The profit leaves out those with no known cost.
    """

    count: int
    worth_usd: float
    profit_usd: float


class HoldingsChange(Model):
    source: str | None
    stored: int
    removed: int
    skipped: list[str]
    notes: list[str]


Point = TypeAliasType("Point", Annotated[tuple[float, float], Field(max_length=2, min_length=2)])


class HoleOutline(Model):
    points: list[Point]
    radius: float
    type: int
    center: tuple[float, float]
    name: str


class HumanLearning(Model):
    enabled: Annotated[
        bool,
        Field(description="Also try copies of people's throws, which are those with no commit."),
    ]
    learn_own_manual_throws: Annotated[
        bool,
        Field(
            alias="learnOwnManualThrows",
            description="Include those from the planner's own address.",
        ),
    ]
    addresses: Annotated[list[str], Field(description="Other people to copy.")]
    max_seeds_per_cycle: Annotated[
        int, Field(alias="maxSeedsPerCycle", description="The most to copy.")
    ]


class HumanLearningPatch(Model):
    model_config = ConfigDict(
        extra="forbid",
    )
    enabled: bool | None = None
    learn_own_manual_throws: Annotated[bool | None, Field(alias="learnOwnManualThrows")] = None
    addresses: list[str] | None = None
    max_seeds_per_cycle: Annotated[int | None, Field(alias="maxSeedsPerCycle")] = None


class ImportOrder(Model):
    """
    A holdings file to import. It replaces the last import of the same name.
    """

    model_config = ConfigDict(
        extra="forbid",
    )
    text: Annotated[str, Field(description="What the CSV file holds.")]
    name: Annotated[str | None, Field(description="To keep several files side by side.")] = None


class Item(Model):
    """
    One piece of evidence.
    """

    title: str
    text: str
    source: str
    url: str | None
    published_at: AwareDatetime | None
    retrieved_at: AwareDatetime
    side: Literal["both", "bull", "bear"]
    quotes_odds: bool


class Job(Model):
    job_id: str
    kind: Literal["scan", "watch", "backtest", "rejudging", "autopilot"]
    about: str
    status: Literal["running", "stopping", "done", "failed", "stopped"]
    done: int
    total: int | None
    notices: list[str]
    error: str | None
    failure_code: str | None
    started_at: AwareDatetime
    asked_at: AwareDatetime
    ended_at: AwareDatetime | None


class JobList(Model):
    jobs: list[Job]


class JobToStop(Model):
    model_config = ConfigDict(
        extra="forbid",
    )
    job_id: str


class JudgeOpinion(Model):
    decided_by: str
    rules_trap: str
    key_facts: list[str]
    missing_facts: str
    would_change: str
    next_date: str
    next_event: str
    winner: Literal["bull", "bear", "inconclusive"]
    confidence: float
    reasoning: str
    had_facts: bool | None
    probabilities: dict[str, float]
    seat: int
    model: str


class KeyFact(Model):
    text: str
    citations: list[Citation]


class LandedThrow(Model):
    throw_id: str
    accepted_at_height: int
    enter_frame: int
    asset: str
    amount: str
    value_usd_e8: str
    mass_usd: float
    hole_type: int | None
    hole_i: int | None
    end_frame: Annotated[int | None, Field(alias="endFrame")]
    returned_by_asset: dict[str, str]


class LastAction(Model):
    action: (
        Literal["start", "stop", "target_game", "clear_target_game", "end_window"]
        | Literal["calibrate", "full_clean", "baseline_reset"]
        | Literal["auto_pause_target_profit", "auto_pause_max_throws", "auto_pause_stop_loss"]
    )
    ts: AwareDatetime
    throws_target: Annotated[int | None, Field(alias="throwsTarget")]
    exclusive: bool
    game_id: Annotated[str | None, Field(alias="gameId")]


Range = TypeAliasType("Range", Annotated[tuple[float, float], Field(max_length=2, min_length=2)])


class LaterPrice(Model):
    """
    An early sign of skill, which grants no stake. Figures are in points, after costs.
    """

    id: str
    name: str
    events: int
    points: float | None
    range: Range | None
    sign: Literal["good", "bad", "unclear"]
    waiting: int
    late: int
    overdue: int
    play_money: bool
    sentence: str


class LayerMeans(Model):
    outcome: float | None
    value: float | None
    game: float | None
    temporal: float | None


class Lead(Model):
    """
    Where to look next for a missing fact. Its author has seen odds, so no debater reads it.
    """

    fact: str
    query: str
    is_news: bool
    link: str | None


class Leader(Model):
    weighted_total: Annotated[float, Field(alias="weightedTotal")]
    worst_case_total: Annotated[float, Field(alias="worstCaseTotal")]
    best_case_total: Annotated[float, Field(alias="bestCaseTotal")]
    fragility_penalty: Annotated[float, Field(alias="fragilityPenalty")]
    final: float
    x: float
    y: float
    angle_deg: Annotated[float, Field(alias="angleDeg")]
    speed_pct: Annotated[float, Field(alias="speedPct")]
    spin_pct: Annotated[float, Field(alias="spinPct")]
    rank: int


class LeagueMember(Model):
    forecaster: str
    name: str
    is_formula: bool
    is_outside: bool
    caveat: str | None
    forecasts: int
    cost_alone: CostPerDuel
    paid: CostPerDuel
    against_price: Gain | None


class LeaguePair(Model):
    """
    Two forecasters, on the markets that both forecast within an hour.

    Each cost is that of running alone.
    """

    dearer: str
    cheaper: str
    dearer_cost: CostPerDuel
    cheaper_cost: CostPerDuel
    gain: Gain
    worth: Literal["earns_its_cost", "does_not", "too_early"]
    sentence: str


class LeagueStep(Model):
    """
    One forecaster's probability after a step of its duels, against the one before.
    """

    forecaster: str
    step: Literal["debate", "further_judges", "review"]
    cost: CostPerDuel
    gain: Gain
    worth: Literal["earns_its_cost", "does_not", "too_early"]
    sentence: str


class LearningFrom(Model):
    tracked_addresses: Annotated[list[str], Field(alias="trackedAddresses")]
    enabled: bool
    learn_own_manual_throws: Annotated[bool, Field(alias="learnOwnManualThrows")]
    max_seeds_per_cycle: Annotated[int, Field(alias="maxSeedsPerCycle")]


class Lift(Model):
    """
    One score now, against what it was over the first throws.
    """

    baseline_score_pct: Annotated[float | None, Field(alias="baselineScorePct")]
    current_score_pct: Annotated[float | None, Field(alias="currentScorePct")]
    delta_pct: Annotated[float | None, Field(alias="deltaPct")]
    lift_pct: Annotated[float | None, Field(alias="liftPct")]
    since_baseline_score_pct: Annotated[float | None, Field(alias="sinceBaselineScorePct")]
    sample_count_used: Annotated[int, Field(alias="sampleCountUsed")]
    stable_at: Annotated[int | None, Field(alias="stableAt")]
    stabilized: bool


class LikelyCost(Model):
    depth: Literal["quick", "standard", "deep"]
    steps: str
    caveat: str | None
    model_calls: int
    web_searches: int
    tokens: int
    cost_usd: float | None
    is_price_assumed: bool
    worst_usd: float | None
    own_median_usd: float | None


class Lineup(Model):
    """
    Each role's `provider:model`, or `baseline` for all three.
    """

    bull: str
    bear: str
    judge: str
    second_judge: str | None = None
    third_judge: str | None = None


class ListedMarket(Model):
    id: str
    venue: str
    question: str
    category: str | None
    outcomes: list[str]
    implied_probabilities: list[float | None]
    close_date: AwareDatetime | None
    status: Literal["open", "closed", "resolved", "split", "void"]
    resolution: str | None
    url: str | None
    volume_usd: float | None
    play_money: bool
    starts_at: AwareDatetime | None
    tradable: bool
    untradable_reason: str | None
    exclusive: bool


class LocalModel(Model):
    provider: str
    model: str
    endpoint_url: Annotated[str, Field(alias="endpointUrl")]


class MarketList(Model):
    markets: list[ListedMarket]
    skipped: list[str]
    errors: dict[str, str]
    partial: dict[str, str]


class MarketResult(Model):
    status: Literal["resolved", "split", "void"]
    in_words: str
    closed_at: AwareDatetime | None
    advice_won: bool | None


class MatchOrder(Model):
    """
    With only `market_id` it searches. With `other_id` it compares the two, with any model.
    """

    model_config = ConfigDict(
        extra="forbid",
    )
    market_id: str
    other_id: str | None = None
    decision: Literal["confirm", "reject"] | None = None
    opposite: Annotated[
        bool | None,
        Field(description="Whether the first outcome of one pays with the second of the other."),
    ] = None


class NewDuel(Model):
    """
    An order with what only the trader may add. A proposal has none of it.
    """

    model_config = ConfigDict(
        extra="forbid",
    )
    model: Annotated[str | None, Field(description="For every role that has none of its own.")] = (
        None
    )
    bull_model: str | None = None
    bear_model: str | None = None
    judge_model: str | None = None
    second_judge_model: Annotated[str | None, Field(description="For a deep duel.")] = None
    third_judge_model: Annotated[str | None, Field(description="For a deep duel.")] = None
    turns: int | None = None
    depth: Annotated[
        Literal["quick", "standard", "deep"] | None,
        Field(
            description="quick only debates and judges, so its answer is always pass until its forecaster is proven. standard also researches, and reviews the verdict against the price. deep adds more searches, a fact-check and two more judges."
        ),
    ] = None
    market_id: str
    bull_outcome: str | None = None
    bear_outcome: str | None = None
    champion_outcome: str | None = None
    mine: float | None = None
    note: str | None = None
    duel_id: str | None = None
    mine_for: str | None = None
    unless_running: bool | None = None


class NewsItem(Model):
    id: str
    event: Literal[
        "position",
        "resolved",
        "holding",
        "move",
        "reason",
        "rules",
        "proposed",
        "disputed",
        "closing",
        "redeem",
        "more",
        "proven",
        "suspended",
        "worse",
        "paused",
        "replaced",
        "digest",
    ]
    market_id: str | None
    message: str
    at: AwareDatetime
    duel_id: str | None
    forecaster: str | None
    reason: str | None
    trouble: str | None


class NoDryRun(Model):
    unavailable: str


class Ok(Model):
    """
    What the reply to every write has, beside its own fields.
    """

    ok: Literal[True]


class Onboarding(Model):
    profile: Literal["beta_auto"]
    bootstrap_version: Annotated[Literal[1], Field(alias="bootstrapVersion")]
    auto_generated_user: Annotated[bool, Field(alias="autoGeneratedUser")]
    bootstrapped_at: Annotated[AwareDatetime | None, Field(alias="bootstrappedAt")]
    requested_test_tokens_at: Annotated[AwareDatetime | None, Field(alias="requestedTestTokensAt")]
    request_test_tokens_failed_at: Annotated[
        AwareDatetime | None, Field(alias="requestTestTokensFailedAt")
    ]
    request_test_tokens_failure: Annotated[str | None, Field(alias="requestTestTokensFailure")]
    welcome_dismissed_at: Annotated[AwareDatetime | None, Field(alias="welcomeDismissedAt")]
    suited_to_rc1_at: Annotated[AwareDatetime | None, Field(alias="suitedToRc1At")] = None


class OnboardingPatch(Model):
    """
    The one onboarding field that a patch may set. The planner writes the rest.
    """

    model_config = ConfigDict(
        extra="forbid",
    )
    welcome_dismissed_at: Annotated[AwareDatetime | None, Field(alias="welcomeDismissedAt")] = None


class OpenMarkets(Model):
    markets: list[ListedMarket]
    skipped: list[str]
    errors: dict[str, str]
    partial: dict[str, str]
    cached: bool
    fetched_at: AwareDatetime


class Opinion(Model):
    """
    A verdict that was given without sight of the price.
    """

    decided_by: str
    rules_trap: str
    key_facts: list[str]
    missing_facts: str
    would_change: str
    next_date: str
    next_event: str
    winner: Literal["bull", "bear", "inconclusive"]
    confidence: float
    reasoning: str
    had_facts: bool | None
    probabilities: dict[str, float]


class OtherPrice(Model):
    """
    One side of a market, and the cheapest way to buy the same side on another venue.
    """

    side: str
    venue: str
    market_id: str
    question: str
    url: str | None
    outcome: str
    matched_by: Literal["game", "you"]
    price: float
    cost: float
    cost_here: float
    cheaper: Literal["here", "there", "neither"]
    crosses: bool
    differences: list[str]
    read_at: AwareDatetime
    sentence: str


Books = TypeAliasType("Books", Annotated[tuple[str, str], Field(max_length=2, min_length=2)])


class OutcomeExposure(Model):
    outcome: str
    pays_usd: float
    gain_usd: float
    profit_usd: float | None


class OutcomeReceipt(Model):
    outcome: str
    probability: float
    price: float | None
    side: str
    cost: float | None
    break_even_price: float | None
    kelly_share: float
    is_scored: bool
    sentence: str


class Outline(Model):
    points: list[Point]
    radius: float


class OverlayInput(Model):
    model_config = ConfigDict(
        extra="forbid",
    )
    updated_at: Annotated[AwareDatetime | None, Field(alias="updatedAt")] = None
    expires_at: Annotated[AwareDatetime | None, Field(alias="expiresAt")] = None
    notes: list[str] | None = None
    id: str | None = None
    preferred_hole_types: Annotated[list[int] | None, Field(alias="preferredHoleTypes")] = None
    preferred_hole_type_bonus: Annotated[float | None, Field(alias="preferredHoleTypeBonus")] = None
    blocked_hole_types: Annotated[list[int] | None, Field(alias="blockedHoleTypes")] = None
    blocked_hole_type_penalty: Annotated[float | None, Field(alias="blockedHoleTypePenalty")] = None
    hole_type_score_deltas: Annotated[
        dict[str, float] | None, Field(alias="holeTypeScoreDeltas")
    ] = None
    asset_score_deltas: Annotated[dict[str, float] | None, Field(alias="assetScoreDeltas")] = None
    candidate_source_score_deltas: Annotated[
        dict[str, float] | None, Field(alias="candidateSourceScoreDeltas")
    ] = None
    candidate_score_deltas: Annotated[
        dict[str, float] | None, Field(alias="candidateScoreDeltas")
    ] = None
    pnl_bias_usd: Annotated[float | None, Field(alias="pnlBiasUsd")] = None
    winner_value_pct_bias: Annotated[float | None, Field(alias="winnerValuePctBias")] = None


class Overlay(Model):
    updated_at: Annotated[AwareDatetime, Field(alias="updatedAt")]
    expires_at: Annotated[AwareDatetime | None, Field(alias="expiresAt")]
    notes: list[str]
    id: str
    preferred_hole_types: Annotated[list[int], Field(alias="preferredHoleTypes")]
    preferred_hole_type_bonus: Annotated[float, Field(alias="preferredHoleTypeBonus")]
    blocked_hole_types: Annotated[list[int], Field(alias="blockedHoleTypes")]
    blocked_hole_type_penalty: Annotated[float, Field(alias="blockedHoleTypePenalty")]
    hole_type_score_deltas: Annotated[dict[str, float], Field(alias="holeTypeScoreDeltas")]
    asset_score_deltas: Annotated[dict[str, float], Field(alias="assetScoreDeltas")]
    candidate_source_score_deltas: Annotated[
        dict[str, float], Field(alias="candidateSourceScoreDeltas")
    ]
    candidate_score_deltas: Annotated[dict[str, float], Field(alias="candidateScoreDeltas")]
    pnl_bias_usd: Annotated[float, Field(alias="pnlBiasUsd")]
    winner_value_pct_bias: Annotated[float, Field(alias="winnerValuePctBias")]


class OverlayEffect(Model):
    active: bool
    score_delta: Annotated[float, Field(alias="scoreDelta")]
    adjustments: list[Adjustment]


class PageFound(Model):
    title: str
    source: str
    url: str | None
    published_at: AwareDatetime | None
    retrieved_at: AwareDatetime
    passages: list[str]


class Passage(Model):
    """
    One envelope that reached the router. Of one that cannot be read, little is known.
    """

    at_ms: int
    sender: str
    recipient: str | None
    type: str | None
    thread: str | None
    bytes: int
    outcome: str


class PastPrice(Model):
    at: AwareDatetime
    price: float


class Payout(Model):
    per_share: float | None
    closed_at: AwareDatetime | None


class PaysOn(Model):
    """
    The result of a whole game on which an outcome pays.
    """

    kind: Literal["win", "win_in_regular_time", "draw", "margin_over", "total_over"]
    team: str | None
    line: str | None


class Picture(Model):
    frame: int
    visible_throws: Annotated[int, Field(alias="visibleThrows")]
    resolved_throws: Annotated[int, Field(alias="resolvedThrows")]
    svg: str
    balls: list[BallPosition] | None = None


class PlannerSettings(Model):
    """
    The planner's settings.

    A limit that is left out takes its default. One set to null is no limit.
    """

    rpc: Annotated[str | None, Field(description="An outside chain, in place of the practice one.")]
    wasm: Annotated[str | None, Field(description="The real engine's file.")]
    user: Annotated[str | None, Field(description="The address to play as.")]
    monitor_port: Annotated[
        int, Field(alias="monitorPort", description="Used if `MESH_PORT` is unset.")
    ]
    asset: Annotated[str, Field(description="The asset played when `allowedAssets` is empty.")]
    amount: Annotated[str, Field(description="The size tried when `minThrowUsd` is null.")]
    allowed_assets: Annotated[
        list[str], Field(alias="allowedAssets", description="What may be staked.")
    ]
    blocked_assets: Annotated[
        list[str], Field(alias="blockedAssets", description="What may never be staked.")
    ]
    keep_assets: Annotated[
        list[str],
        Field(alias="keepAssets", description="Staked last, and valued 10% higher when won."),
    ]
    dispose_assets: Annotated[
        list[str],
        Field(alias="disposeAssets", description="Staked first, on boards rich in kept assets."),
    ]
    reserve_balance_base: Annotated[
        str | dict[str, str],
        Field(
            alias="reserveBalanceBase",
            description="What must stay in the wallet: an amount of `asset`, or a table by asset.",
        ),
    ]
    max_candidates: Annotated[
        int, Field(alias="maxCandidates", description="The throws that a search may try.")
    ]
    max_ms: Annotated[int, Field(alias="maxMs", description="The time that a search may take.")]
    poll_ms: Annotated[int, Field(alias="pollMs", description="The wait between cycles.")]
    min_millis_between_live_throws: Annotated[
        int | None,
        Field(alias="minMillisBetweenLiveThrows", description="The least time between throws."),
    ]
    max_throws_per_game: Annotated[
        int | None, Field(alias="maxThrowsPerGame", description="The most throws in one game.")
    ]
    max_throws_per_session: Annotated[
        int | None,
        Field(alias="maxThrowsPerSession", description="It pauses after this many throws."),
    ]
    min_game_stake_usd: Annotated[
        float | None, Field(alias="minGameStakeUsd", description="Smaller games are left alone.")
    ]
    min_throw_usd: Annotated[
        float | None, Field(alias="minThrowUsd", description="The smallest size tried.")
    ]
    max_throw_usd: Annotated[
        float | None, Field(alias="maxThrowUsd", description="The largest size tried.")
    ]
    max_single_throw_usd: Annotated[
        float | None, Field(alias="maxSingleThrowUsd", description="A hard cap on any throw.")
    ]
    max_game_exposure_usd: Annotated[
        float | None, Field(alias="maxGameExposureUsd", description="The most staked in one game.")
    ]
    target_balance_usd: Annotated[
        float | None,
        Field(
            alias="targetBalanceUsd", description="No throws while the wallet is worth this much."
        ),
    ]
    target_profit_usd: Annotated[
        float | None,
        Field(alias="targetProfitUsd", description="It pauses at this realised profit."),
    ]
    stop_loss_usd: Annotated[
        float | None,
        Field(
            alias="stopLossUsd",
            description="The most that a session may lose, counting open stakes as lost.",
        ),
    ]
    doctrine_pack: Annotated[
        Literal["baseline", "nutjob", "tough_nut", "peanut", "prof_deez_nutz"],
        Field(
            alias="doctrinePack",
            description="The style of play, which decides the next four where they are null.",
        ),
    ]
    goal_weights: Annotated[
        ChosenWeights | None,
        Field(alias="goalWeights", description="The weights of profit and the other goals."),
    ]
    risk_mode: Annotated[
        Literal["defensive", "balanced", "aggressive"] | None,
        Field(
            alias="riskMode",
            description="The appetite for risk: `defensive`, `balanced` or `aggressive`.",
        ),
    ]
    custom_strategy: Annotated[
        str | None, Field(alias="customStrategy", description="A built-in strategy's name.")
    ]
    copy_slammer_when_same_hole_type: Annotated[
        bool | None,
        Field(
            alias="copySlammerWhenSameHoleType",
            description="Also try copies of quick winners, and of its own past ones.",
        ),
    ]
    baseline_reset_throws: Annotated[
        int,
        Field(
            alias="baselineResetThrows", description="The throws that measure a new starting score."
        ),
    ]
    human_learning: Annotated[HumanLearning, Field(alias="humanLearning")]
    onboarding: Onboarding


class PlannerSettingsPatch(Model):
    model_config = ConfigDict(
        extra="forbid",
    )
    monitor_port: Annotated[int | None, Field(alias="monitorPort")] = None
    asset: str | None = None
    amount: str | None = None
    allowed_assets: Annotated[list[str] | None, Field(alias="allowedAssets")] = None
    blocked_assets: Annotated[list[str] | None, Field(alias="blockedAssets")] = None
    keep_assets: Annotated[list[str] | None, Field(alias="keepAssets")] = None
    dispose_assets: Annotated[list[str] | None, Field(alias="disposeAssets")] = None
    reserve_balance_base: Annotated[
        str | dict[str, str] | None, Field(alias="reserveBalanceBase")
    ] = None
    max_candidates: Annotated[int | None, Field(alias="maxCandidates")] = None
    max_ms: Annotated[int | None, Field(alias="maxMs")] = None
    poll_ms: Annotated[int | None, Field(alias="pollMs")] = None
    min_millis_between_live_throws: Annotated[
        int | None, Field(alias="minMillisBetweenLiveThrows")
    ] = None
    max_throws_per_game: Annotated[int | None, Field(alias="maxThrowsPerGame")] = None
    max_throws_per_session: Annotated[int | None, Field(alias="maxThrowsPerSession")] = None
    min_game_stake_usd: Annotated[float | None, Field(alias="minGameStakeUsd")] = None
    min_throw_usd: Annotated[float | None, Field(alias="minThrowUsd")] = None
    max_throw_usd: Annotated[float | None, Field(alias="maxThrowUsd")] = None
    max_single_throw_usd: Annotated[float | None, Field(alias="maxSingleThrowUsd")] = None
    max_game_exposure_usd: Annotated[float | None, Field(alias="maxGameExposureUsd")] = None
    target_balance_usd: Annotated[float | None, Field(alias="targetBalanceUsd")] = None
    target_profit_usd: Annotated[float | None, Field(alias="targetProfitUsd")] = None
    stop_loss_usd: Annotated[float | None, Field(alias="stopLossUsd")] = None
    doctrine_pack: Annotated[
        Literal["baseline", "nutjob", "tough_nut", "peanut", "prof_deez_nutz"] | None,
        Field(alias="doctrinePack"),
    ] = None
    goal_weights: Annotated[ChosenWeightsInput | None, Field(alias="goalWeights")] = None
    risk_mode: Annotated[
        Literal["defensive", "balanced", "aggressive"] | None, Field(alias="riskMode")
    ] = None
    custom_strategy: Annotated[str | None, Field(alias="customStrategy")] = None
    copy_slammer_when_same_hole_type: Annotated[
        bool | None, Field(alias="copySlammerWhenSameHoleType")
    ] = None
    baseline_reset_throws: Annotated[int | None, Field(alias="baselineResetThrows")] = None
    human_learning: Annotated[HumanLearningPatch | None, Field(alias="humanLearning")] = None
    onboarding: OnboardingPatch | None = None


class PlayerTakings(Model):
    stake_usd: float
    returned_usd: float
    pnl_usd: float
    user: str


class Position(Model):
    duel_id: str
    book: Literal["paper", "shadow"]
    market_id: str
    event_id: str
    outcome: str
    backs: bool
    cost: float
    payout: float
    worth: float
    status: Literal["open", "won", "lost", "split", "void", "sold"]
    priced_by: str
    opened_at: str
    sold_for: float | None
    sold_by: str | None
    contract: str | None
    is_first_side: bool | None
    pool_shares: dict[str, float] | None


class Posture(Model):
    risk_mode: Annotated[Literal["defensive", "balanced", "aggressive"], Field(alias="riskMode")]
    custom_strategy: Annotated[str | None, Field(alias="customStrategy")]
    copy_slammer_when_same_hole_type: Annotated[bool, Field(alias="copySlammerWhenSameHoleType")]


class Prediction(Model):
    """
    A candidate's result in the simulations that ranked it.

    Profit is the planner's on the whole game. Holes are the candidate's own. The best candidate is
    partly the luckiest, so its figures overstate what it will make.
    """

    scenario_count: Annotated[int, Field(alias="scenarioCount")]
    winner_scenario_count: Annotated[int, Field(alias="winnerScenarioCount")]
    pnl_usd: Annotated[float, Field(alias="pnlUsd")]
    best_pnl_usd: Annotated[float, Field(alias="bestPnlUsd")]
    worst_pnl_usd: Annotated[float, Field(alias="worstPnlUsd")]
    hole_type: Annotated[int, Field(alias="holeType")]
    hole_type_counts: Annotated[dict[str, int], Field(alias="holeTypeCounts")]
    value_usd: Annotated[float, Field(alias="valueUsd")]
    value_usd_e8: Annotated[str, Field(alias="valueUsdE8")]
    mass_usd: Annotated[float, Field(alias="massUsd")]
    winner_value_pct: Annotated[float, Field(alias="winnerValuePct")]


class PriceMove(Model):
    outcome: str
    price: float
    earlier: list[PastPrice]
    in_words: str


class PricedOutcome(Model):
    name: str
    probability: float | None
    market_id: str | None


class Profile(Model):
    doctrine_pack: Annotated[
        Literal["baseline", "nutjob", "tough_nut", "peanut", "prof_deez_nutz"],
        Field(alias="doctrinePack"),
    ]
    doctrine_label: Annotated[str, Field(alias="doctrineLabel")]
    doctrine_summary: Annotated[str, Field(alias="doctrineSummary")]
    goal_weights: Annotated[GoalWeights, Field(alias="goalWeights")]
    goal_weights_pct: Annotated[GoalWeights, Field(alias="goalWeightsPct")]
    effective: Posture
    defaults_applied: Annotated[dict[str, bool], Field(alias="defaultsApplied")]
    notes: list[str]


class ProfitPoint(Model):
    ts: AwareDatetime
    pnl_usd: Annotated[float, Field(alias="pnlUsd")]


class ProperScore(Model):
    candidate_brier: Annotated[float | None, Field(alias="candidateBrier")]
    mean_brier: Annotated[float | None, Field(alias="meanBrier")]


class ProposalDecision(Model):
    model_config = ConfigDict(
        extra="forbid",
    )
    action_id: Annotated[str, Field(alias="actionId")]


class ProposedDuel(Model):
    duel_id: str


class ProposedJob(Model):
    job_id: str


class ProviderConfig(Model):
    model_config = ConfigDict(
        extra="forbid",
    )
    enabled: bool | None = None
    model: str | None = None
    endpoint_url: Annotated[str | None, Field(alias="endpointUrl")] = None
    api_key: Annotated[str | None, Field(alias="apiKey")] = None
    clear_api_key: Annotated[bool | None, Field(alias="clearApiKey")] = None


class ProviderHint(Model):
    """
    The setting that connects a provider.
    """

    id: str
    name: str
    is_local: bool
    setting: str
    example: str


class ProviderView(Model):
    enabled: bool
    model: str
    endpoint_url: Annotated[str, Field(alias="endpointUrl")]
    api_key_configured: Annotated[bool, Field(alias="apiKeyConfigured")]
    api_key_preview: Annotated[str | None, Field(alias="apiKeyPreview")]


class QuestionExposure(Model):
    """
    The endings of one question, of which exactly one happens.
    """

    question: str
    outcomes: list[OutcomeExposure]


class Rejection(Model):
    model_config = ConfigDict(
        extra="forbid",
    )
    action_id: Annotated[str, Field(alias="actionId")]
    note: str | None = None


class RejudgedCase(Model):
    duel_id: str
    question: str
    winner: str
    probability: float | None
    happened: int | None
    new_winner: str | None
    new_probability: float | None
    new_reasoning: str | None
    error: str | None


class RejudgingOrder(Model):
    model_config = ConfigDict(
        extra="forbid",
    )
    duel_ids: Annotated[list[str] | None, Field(description="Else the newest duels.")] = None
    limit: Annotated[int | None, Field(description="How many of the newest.")] = None
    examples: Annotated[bool | None, Field(description="Use the bundled debates instead.")] = None
    prompt: str | None = None
    model: str | None = None


class RejudgingReport(Model):
    model: str
    n: int
    flips: int
    brier: BrierChange | None
    cases: list[RejudgedCase]


Flipper = TypeAliasType(
    "Flipper", Annotated[tuple[float, float, float], Field(max_length=3, min_length=3)]
)


class ResearchSearch(Model):
    id: str
    about: str
    engine: str
    side: Literal["both", "bull", "bear"]
    query: str
    fact: str
    is_news: bool
    link: str | None
    status: Literal["due", "done", "failed"]
    attempt: int
    problem: str | None
    pages: list[PageFound]


class ResumeOrder(Model):
    """
    An order to resume a duel. A role that is given no model keeps the one that it had.
    """

    model_config = ConfigDict(
        extra="forbid",
    )
    model: Annotated[str | None, Field(description="For every role that has none of its own.")] = (
        None
    )
    bull_model: str | None = None
    bear_model: str | None = None
    judge_model: str | None = None
    second_judge_model: Annotated[str | None, Field(description="For a deep duel.")] = None
    third_judge_model: Annotated[str | None, Field(description="For a deep duel.")] = None
    duel_id: str


class RevealCoverage(Model):
    evaluated_throws: Annotated[int, Field(alias="evaluatedThrows")]
    predicted_throws: Annotated[int, Field(alias="predictedThrows")]
    known_existing_throws_total: Annotated[int, Field(alias="knownExistingThrowsTotal")]
    predicted_tracked_throws_total: Annotated[int, Field(alias="predictedTrackedThrowsTotal")]
    predicted_users_total: Annotated[int, Field(alias="predictedUsersTotal")]
    snapshot_count: Annotated[int, Field(alias="snapshotCount")]
    predicted_game_totals: Annotated[bool, Field(alias="predictedGameTotals")]
    predicted_temporal: Annotated[bool, Field(alias="predictedTemporal")]
    predicted_dynamic_updates: Annotated[int, Field(alias="predictedDynamicUpdates")]
    known_future_unknown_throws_mode: Annotated[str, Field(alias="knownFutureUnknownThrowsMode")]
    outcome_coverage_pct: Annotated[float, Field(alias="outcomeCoveragePct")]
    value_coverage_pct: Annotated[float, Field(alias="valueCoveragePct")]
    temporal_coverage_pct: Annotated[float, Field(alias="temporalCoveragePct")]
    game_coverage_pct: Annotated[float, Field(alias="gameCoveragePct")]


class Review(Model):
    model: str
    reasoning: str
    probabilities: dict[str, float]


class RosterKey(Model):
    name: str
    public_key: str
    fingerprint: str


class RouterHealth(Model):
    waiting: dict[str, int]
    refused: dict[str, int]
    dead_letter_count: int
    dead_letters: list[DeadLetter]
    traffic: list[Passage]


class RunEligibility(Model):
    global_reasons: Annotated[
        list[
            Literal[
                "cooldown",
                "per_game_cap",
                "session_cap",
                "target_profit",
                "target_balance",
                "asset_not_allowed",
                "asset_blocked",
                "reserve_balance",
                "no_balance_for_amounts",
                "missing_price_basis",
                "below_game_min_throw",
                "below_min_throw_usd",
                "above_max_throw_usd",
                "above_max_single_throw_usd",
                "above_game_exposure",
                "no_candidates_after_filter",
                "search_budget_stop",
                "below_min_game_stake",
                "no_game",
                "stop_loss",
                "waiting_for_close",
            ]
        ],
        Field(alias="globalReasons"),
    ]
    per_game: Annotated[list[GameEligibility], Field(alias="perGame")]
    asset_planning: Annotated[list[AssetPlan], Field(alias="assetPlanning")]
    notes: list[str]


class RunningDuel(Model):
    duel_id: str
    market_id: str
    started_at: AwareDatetime
    alive: bool


class RunningDuels(Model):
    active: RunningDuel | None
    running: list[RunningDuel]


class Said(Model):
    id: str
    role: Literal["user", "assistant"]
    content: str
    rule_based: Annotated[bool, Field(alias="ruleBased")]
    created_at: Annotated[AwareDatetime, Field(alias="createdAt")]


class ScanFilters(Model):
    venues: list[str]
    category: str | None
    min_liquidity_usd: float
    closes_within: str | None


class ScanOrder(Model):
    model_config = ConfigDict(
        extra="forbid",
    )
    model: Annotated[str | None, Field(description="For every role that has none of its own.")] = (
        None
    )
    bull_model: str | None = None
    bear_model: str | None = None
    judge_model: str | None = None
    second_judge_model: Annotated[str | None, Field(description="For a deep duel.")] = None
    third_judge_model: Annotated[str | None, Field(description="For a deep duel.")] = None
    turns: int | None = None
    depth: Annotated[
        Literal["quick", "standard", "deep"] | None,
        Field(
            description="quick only debates and judges, so its answer is always pass until its forecaster is proven. standard also researches, and reviews the verdict against the price. deep adds more searches, a fact-check and two more judges."
        ),
    ] = None
    venues: Annotated[list[str] | None, Field(description="All of them, if none is named.")] = None
    category: Annotated[str | None, Field(description="Part of a category or tag.")] = None
    min_liquidity_usd: float | str | None = None
    closes_within_s: float | None = None
    budget_usd: float | str | None = None
    budget_tokens: Annotated[int | None, Field(description="For an unpriced model.")] = None
    limit: Annotated[int | None, Field(description="The most duels.")] = None
    new: Annotated[
        bool | None, Field(description="Do not go on with an unfinished scan like it.")
    ] = None


Flipper1 = TypeAliasType(
    "Flipper1", Annotated[tuple[float, float], Field(max_length=2, min_length=2)]
)


class Scene(Model):
    """
    The fixed parts of a map.
    """

    name: str
    width: float
    height: float
    input_band: Annotated[tuple[float, float, float, float], Field(alias="inputBand")]
    solids: list[Outline]
    holes: list[HoleOutline]
    flippers: list[list[Flipper1]]
    blackhole: BlackHole | None


class Score(Model):
    """
    The gain over passing.
    """

    weighted_total: Annotated[float, Field(alias="weightedTotal")]
    worst_case_total: Annotated[float, Field(alias="worstCaseTotal")]
    best_case_total: Annotated[float, Field(alias="bestCaseTotal")]
    fragility_penalty: Annotated[float, Field(alias="fragilityPenalty")]
    final: float


class ScoreCounts(Model):
    reveal_rows: Annotated[int, Field(alias="revealRows")]
    scored_rows: Annotated[int, Field(alias="scoredRows")]
    unique_games: Annotated[int, Field(alias="uniqueGames")]


class ScorePoint(Model):
    ts: AwareDatetime
    honest_score: Annotated[float | None, Field(alias="honestScore")]
    predicted_pnl_usd: Annotated[float | None, Field(alias="predictedPnlUsd")]
    actual_pnl_usd: Annotated[float | None, Field(alias="actualPnlUsd")]


class ScoreRange(Model):
    honest_score: Annotated[float | None, Field(alias="honestScore")]
    candidate_brier: Annotated[float | None, Field(alias="candidateBrier")]
    layers: LayerMeans
    counts: ScoreCounts
    points: list[ScorePoint]


class ScoredWindow(Model):
    after_seq: Annotated[int, Field(alias="afterSeq")]
    throws: int
    honest_score: Annotated[float | None, Field(alias="honestScore")]
    candidate_brier: Annotated[float | None, Field(alias="candidateBrier")]
    layers: LayerMeans
    scored_rows: Annotated[int, Field(alias="scoredRows")]
    exclusive: bool


class Scores(Model):
    n: int
    brier: float
    log: float


class SearchEffort(Model):
    generated_candidates: Annotated[int, Field(alias="generatedCandidates")]
    eligible_candidates: Annotated[int, Field(alias="eligibleCandidates")]
    limited_candidates: Annotated[int, Field(alias="limitedCandidates")]
    planned_candidates: Annotated[int, Field(alias="plannedCandidates")]
    examined_count: Annotated[int, Field(alias="examinedCount")]
    simulations: int
    seconds: float
    seed: str
    max_candidates: Annotated[int, Field(alias="maxCandidates")]
    max_millis: Annotated[int, Field(alias="maxMillis")]
    include_slip1: Annotated[bool, Field(alias="includeSlip1")]
    candidate_filter_summary: Annotated[FilterSummary, Field(alias="candidateFilterSummary")]


class SeenGame(Model):
    game_id: Annotated[str, Field(alias="gameId")]
    board: str | None
    status: Literal["live", "settling", "closed", "settled"]
    eligibility_code: Annotated[str | None, Field(alias="eligibilityCode")]
    scans: int
    candidates: int
    throws: int
    stake_usd: Annotated[float, Field(alias="stakeUsd")]
    own_throws: Annotated[int, Field(alias="ownThrows")]
    own_stake_usd: Annotated[float, Field(alias="ownStakeUsd")]
    predicted_pnl_usd: Annotated[float | None, Field(alias="predictedPnlUsd")]
    pnl_usd: Annotated[float | None, Field(alias="pnlUsd")]
    points: float | None
    assets_in: Annotated[dict[str, str], Field(alias="assetsIn")]
    assets_out: Annotated[dict[str, str], Field(alias="assetsOut")]
    last_seen_at: Annotated[AwareDatetime, Field(alias="lastSeenAt")]


class Sent(Model):
    channel: str
    trouble: str | None


class SentThrow(Model):
    asset: str
    amount: str
    x: float
    y: float
    angle_rad: float
    vx: float
    vy: float
    ang_vel: Annotated[float, Field(alias="angVel")]


class Session(Model):
    throws: int
    games_settled: Annotated[int, Field(alias="gamesSettled")]
    realised_usd: Annotated[float, Field(alias="realisedUsd")]
    open_throws: Annotated[int, Field(alias="openThrows")]
    open_usd: Annotated[float, Field(alias="openUsd")]


class SettingInForce(Model):
    name: str
    value: str | None
    is_secret: bool
    is_default: bool


class SettingsList(Model):
    settings: list[SettingInForce]


class Setup(Model):
    version: str
    home: str
    view_only: bool
    desks: Desks
    models: str | None
    baseline: bool
    daily_budget_usd: float
    check_every_s: float
    alert_addresses: int
    settings_warnings: list[str]
    providers: list[ProviderHint]


class ShownPrice(Model):
    price: float
    spread: float | None
    week_change: float | None
    history: list[PastPrice]


class ShownSettings(Model):
    """
    The settings as stored, and as in force under any flags, less any token in `rpc`.
    """

    settings: PlannerSettings
    runtime: PlannerSettings


class Side(Model):
    outcome: str
    probability: float
    price: float | None
    payable_price: float | None
    fair_probability: float | None


class SimInput(Model):
    """
    A board as the chain sent it, which is what an engine takes.
    """

    model_config = ConfigDict(
        extra="allow",
    )
    game: dict[str, Any]
    map: dict[str, Any]
    throws: list[dict[str, Any]]
    assets: list[dict[str, Any]]


class Span(Model):
    """
    The values for which one outcome happens. None is an open end.
    """

    outcome: str
    low: float | None
    high: float | None
    is_strict: bool


class Spend(Model):
    calls: int
    tokens: int
    priced_usd: float
    unpriced_tokens: int
    unsettled_calls: int
    calls_in_flight: int
    assumed_usd: float
    unreported_usd: float


class SpendHistory(Model):
    days: dict[str, Spend]
    models: dict[str, Spend]


class Stamping(Model):
    """
    How far outside authorities have dated the record.
    """

    is_on: bool
    forecasts: int
    stamped: int
    predating: int
    last_at: str | None
    last_by: str | None
    is_root_unknown: bool
    trouble: str | None
    warning: str | None
    remedy: Annotated[
        str | None, Field(description="Which setting to change, where that would end the warning.")
    ]
    sentence: str


CurveItem = TypeAliasType(
    "CurveItem", Annotated[tuple[int, float], Field(max_length=2, min_length=2)]
)


class Standing(Model):
    """
    A forecaster's place in the wealth test.
    """

    status: Literal["unproven", "proven", "suspended"]
    proven: bool
    trails_price: bool
    shortfall: str | None
    wealth: float
    peak: float
    bar: Bar
    bar_note: str | None
    weight: float
    counted: int
    overdue: int
    waiting: int
    open: int
    curve: list[CurveItem]
    caveat: str | None


class StartedBacktest(Model):
    job_id: str
    kind: Literal["scan", "watch", "backtest", "rejudging", "autopilot"]
    about: str
    status: Literal["running", "stopping", "done", "failed", "stopped"]
    done: int
    total: int | None
    notices: list[str]
    error: str | None
    failure_code: str | None
    started_at: AwareDatetime
    asked_at: AwareDatetime
    ended_at: AwareDatetime | None
    skipped: list[str]


class StartedDuel(Model):
    duel_id: str
    market_id: str
    started_at: AwareDatetime


class StarterStyle(Model):
    prompt_label: Annotated[str, Field(alias="promptLabel")]
    doctrine_pack: Annotated[str, Field(alias="doctrinePack")]
    doctrine_label: Annotated[str, Field(alias="doctrineLabel")]
    summary: str


class StepReport(Model):
    name: str
    label: str
    stage: int
    status: Literal["not_reached", "due", "done", "skipped"]
    waiting_for: list[str]
    rounds: list[int]


class StoredSettings(Model):
    settings: PlannerSettings


class Storyboard(Model):
    game_id: Annotated[str, Field(alias="gameId")]
    mode: Literal["exact_replay_v1", "forecast_storyboard_v1"]
    exact_physics: Annotated[bool, Field(alias="exactPhysics")]
    generated_at: Annotated[AwareDatetime, Field(alias="generatedAt")]
    final_frame: Annotated[int, Field(alias="finalFrame")]
    selected_frames: Annotated[list[int], Field(alias="selectedFrames")]
    notes: list[str]
    frames: list[Picture]


class Suggestion(Model):
    model_config = ConfigDict(
        extra="forbid",
    )
    kind: Literal[
        "settings_patch",
        "overlay",
        "candidate_set",
        "target_game",
        "clear_target_game",
        "duel",
        "autopilot",
    ]
    payload: dict[str, Any] | None = None
    title: str
    why: str | None = None


class Summary(Model):
    n: int
    brier: dict[str, float]
    log: dict[str, float]
    judge_against_market: Difference
    stakes: int | None
    staked_usd: float | None
    profit_usd: float | None
    calibration: dict[str, list[Bin]]


class Target(Model):
    model_config = ConfigDict(
        extra="forbid",
    )
    game_id: Annotated[str | None, Field(alias="gameId")] = None
    clear: bool | None = None


class TargetMiss(Model):
    """
    Why the target game has had no throw.
    """

    game_id: Annotated[str, Field(alias="gameId")]
    reasons: (
        list[
            Literal[
                "cooldown",
                "per_game_cap",
                "session_cap",
                "target_profit",
                "target_balance",
                "asset_not_allowed",
                "asset_blocked",
                "reserve_balance",
                "no_balance_for_amounts",
                "missing_price_basis",
                "below_game_min_throw",
                "below_min_throw_usd",
                "above_max_throw_usd",
                "above_max_single_throw_usd",
                "above_game_exposure",
                "no_candidates_after_filter",
                "search_budget_stop",
                "below_min_game_stake",
                "no_game",
                "stop_loss",
                "waiting_for_close",
            ]
        ]
        | None
    )
    note: str | None
    has_closed: Annotated[bool, Field(alias="hasClosed")]


class Team(Model):
    code: str
    names: list[str]


class TemporalLayer(Model):
    evaluated_throws: Annotated[int, Field(alias="evaluatedThrows")]
    predicted_throws: Annotated[int, Field(alias="predictedThrows")]
    score: float | None
    horizon_accuracy: Annotated[float, Field(alias="horizonAccuracy")]
    end_frame_mae: Annotated[float | None, Field(alias="endFrameMae")]
    dynamic_shift_error: Annotated[float, Field(alias="dynamicShiftError")]
    certainty_breach: Annotated[float | None, Field(alias="certaintyBreach")]
    history_points: Annotated[int, Field(alias="historyPoints")]
    dynamic_updates: Annotated[int, Field(alias="dynamicUpdates")]


class ThrowLayer(Model):
    evaluated_throws: Annotated[int, Field(alias="evaluatedThrows")]
    predicted_throws: Annotated[int, Field(alias="predictedThrows")]
    score: float | None
    error: float | None


class TimelinePoint(Model):
    """
    Mean Brier scores over the first `n` markets.
    """

    n: int
    made_at: AwareDatetime
    judge: float
    price: float


class TurnRecord(Model):
    duel_id: str
    round: int
    role: Literal["bull", "bear"]
    market_id: str
    champion_outcome_idx: int
    probability: float
    confidence: float
    reasoning: str
    message_to_peer: str
    is_final: bool
    produced_at: str
    bull_outcome: str | None
    bear_outcome: str | None


class Vec2(Model):
    x: float
    y: float


class VenueLine(Model):
    name: str
    title: str
    play_money: bool
    lacks_key: bool
    account: str | None


class VenueList(Model):
    venues: list[VenueLine]


class VenueListing(Model):
    venue: str
    listed_at: AwareDatetime
    listed: int
    events: int
    partial: str | None


class VerdictAnswer(Model):
    action: Literal["pass", "look", "buy"]
    warning: str | None
    headline: str
    reason: str
    proven: bool
    side: Side
    figures: str
    edge: float | None
    lean: str
    recommended_position: Literal[
        "strong YES", "moderate YES", "neutral", "moderate NO", "strong NO"
    ]
    sentence: Annotated[
        str,
        Field(
            description="The warning, the headline and the reason, as a person should read them."
        ),
    ]


class VerdictBrief(Model):
    """
    What is worth knowing about the market, whatever the answer. A part it lacks is empty.
    """

    decided_by: str
    rules_trap: str
    facts: list[KeyFact]
    unknown: str
    price: PriceMove | None
    would_change: str
    next_date: str | None
    next_event: str


class VerdictRecord(Model):
    duel_id: str
    market_id: str
    winner: Literal["bull", "bear", "inconclusive"]
    confidence: float
    reasoning: str
    suggested_lean: Literal["lean YES", "lean NO", "too close to call"]
    recommended_position: Literal[
        "strong YES", "moderate YES", "neutral", "moderate NO", "strong NO"
    ]
    produced_at: str
    outcome: str | None
    probability: float
    bear_probability: float | None


class WatchLine(Model):
    duel_id: str | None
    debated_at: AwareDatetime | None
    debated_price: float | None
    price: float | None
    position: Literal["strong YES", "moderate YES", "neutral", "moderate NO", "strong NO"]
    is_order: bool
    trouble: str | None
    misses: int
    job_id: str
    market_id: str
    question: str
    outcome: str
    mine: float | None
    every_s: float
    move: float
    advice: VerdictAnswer | None


class WatchOrder(Model):
    """
    An order to watch a market.

    Watching an outcome again changes only what is given. `mine` and `note` go into one duel.
    """

    model_config = ConfigDict(
        extra="forbid",
    )
    model: Annotated[str | None, Field(description="For every role that has none of its own.")] = (
        None
    )
    bull_model: str | None = None
    bear_model: str | None = None
    judge_model: str | None = None
    second_judge_model: Annotated[str | None, Field(description="For a deep duel.")] = None
    third_judge_model: Annotated[str | None, Field(description="For a deep duel.")] = None
    turns: int | None = None
    depth: Annotated[
        Literal["quick", "standard", "deep"] | None,
        Field(
            description="quick only debates and judges, so its answer is always pass until its forecaster is proven. standard also researches, and reviews the verdict against the price. deep adds more searches, a fact-check and two more judges."
        ),
    ] = None
    mine: float | None = None
    note: str | None = None
    market_id: str
    champion_outcome: str | None = None
    every_s: Annotated[float | None, Field(description="A day at first.")] = None
    move: Annotated[float | None, Field(description="In price; 0.05 at first.")] = None


class Watchlist(Model):
    watches: list[WatchLine]
    alerts: list[Alert]


class Welcome(Model):
    """
    How the first start went, and what to offer a newcomer.
    """

    profile: Literal["beta_auto"]
    bootstrap_version: Annotated[Literal[1], Field(alias="bootstrapVersion")]
    auto_generated_user: Annotated[bool, Field(alias="autoGeneratedUser")]
    bootstrapped_at: Annotated[AwareDatetime | None, Field(alias="bootstrappedAt")]
    requested_test_tokens_at: Annotated[AwareDatetime | None, Field(alias="requestedTestTokensAt")]
    request_test_tokens_failed_at: Annotated[
        AwareDatetime | None, Field(alias="requestTestTokensFailedAt")
    ]
    request_test_tokens_failure: Annotated[str | None, Field(alias="requestTestTokensFailure")]
    welcome_dismissed_at: Annotated[AwareDatetime | None, Field(alias="welcomeDismissedAt")]
    suited_to_rc1_at: Annotated[AwareDatetime | None, Field(alias="suitedToRc1At")] = None
    user: str | None
    asset: str
    amount: str
    startup_mode: Annotated[str, Field(alias="startupMode")]
    token_state: Annotated[Literal["pending", "requested", "failed"], Field(alias="tokenState")]
    start_command: Annotated[str, Field(alias="startCommand")]
    starter_question: Annotated[str, Field(alias="starterQuestion")]
    starter_styles: Annotated[list[StarterStyle], Field(alias="starterStyles")]
    welcome_pending: Annotated[bool, Field(alias="welcomePending")]
    human_learning: Annotated[LearningFrom, Field(alias="humanLearning")]


class WholeGame(Model):
    stake_usd: float
    returned_usd: float
    pnl_usd: float
    inputs_by_asset: dict[str, str]
    outputs_by_asset: dict[str, str]
    asset_meta: dict[str, AssetMeta]
    per_user_scoreboard: list[PlayerTakings]
    hole_type_counts: dict[str, int]
    user_hole_type_counts: dict[str, int]


class Window(Model):
    """
    A run of throws to be scored by itself.
    """

    after_seq: Annotated[int, Field(alias="afterSeq")]
    throws: int


class AlertList(Model):
    alerts: list[NewsItem]
    undelivered: str | None


class AlertTest(Model):
    sent: list[Sent]


class AnsweredQuestion(Model):
    id: str
    question: str
    asked_at: AwareDatetime
    answer: str
    citations: list[Citation]
    searched_for: str | None
    found: list[Evidence]
    search_problem: str | None
    cost_usd: float | None
    spend: Spend


class Appraisal(Model):
    wallet_usd: Annotated[float | None, Field(alias="walletUsd")]
    worth_usd: Annotated[dict[str, float | None], Field(alias="worthUsd")]
    usd_per_unit: Annotated[dict[str, float], Field(alias="usdPerUnit")]
    candidates: list[CandidateStanding]


class Audit(Model):
    ts: AwareDatetime
    counts: dict[str, int]
    matrix: list[AuditRow]


class AuditFigures(Model):
    """
    The figures of some rows. The scores are null if none of them has resolved.
    """

    name: str
    rows: int
    resolved: int
    events: int
    brier: float | None
    price_brier: float | None
    against_price: Difference | None
    bets: int
    profit_usd: float
    calibration: list[Bin]


class AuditPart(Model):
    """
    Some of a forecaster's rows, with a wealth test of their own.
    """

    name: str
    rows: int
    resolved: int
    events: int
    brier: float | None
    price_brier: float | None
    against_price: Difference | None
    bets: int
    profit_usd: float
    calibration: list[Bin]
    wealth: float
    proven: bool


class AutopilotOrder(Model):
    """
    An order to switch the autopilot on. What is left out stays as it last was.
    """

    model_config = ConfigDict(
        extra="forbid",
    )
    model: Annotated[str | None, Field(description="For every role that has none of its own.")] = (
        None
    )
    bull_model: str | None = None
    bear_model: str | None = None
    judge_model: str | None = None
    second_judge_model: Annotated[str | None, Field(description="For a deep duel.")] = None
    third_judge_model: Annotated[str | None, Field(description="For a deep duel.")] = None
    turns: int | None = None
    depth: Annotated[
        Literal["quick", "standard", "deep"] | None,
        Field(
            description="quick only debates and judges, so its answer is always pass until its forecaster is proven. standard also researches, and reviews the verdict against the price. deep adds more searches, a fact-check and two more judges."
        ),
    ] = None
    budget_usd: Annotated[
        float | str | None, Field(description="A day. Half the mesh's cap, if null.")
    ] = None
    budget_tokens: Annotated[int | None, Field(description="The same, for an unpriced model.")] = (
        None
    )
    venues: Annotated[
        list[str] | None, Field(description="Those that trade for money, if none is named.")
    ] = None
    category: Annotated[str | None, Field(description="Part of a category or tag.")] = None
    min_liquidity_usd: float | str | None = None
    closes_within_s: float | None = None
    forecasters: Annotated[
        list[DuelOptions] | None,
        Field(
            description="A league, run on the same markets. This order's models and depth fill in what each leaves out. A later order that names a model and no league ends it."
        ),
    ] = None
    formulas: Annotated[
        bool | None,
        Field(description="Run the free formulas beside a model. With no model they always run."),
    ] = None
    keep_paying: Annotated[
        list[str] | None,
        Field(
            description="Forecasters to go on with, even if they are found worse than the price. They are added to those named before; an empty list takes them all back."
        ),
    ] = None
    reset: Annotated[bool | None, Field(description="Forget the options given before.")] = None


class BacktestReport(Model):
    """
    A backtest's scores on all judged rows. Only those after the cut-off can have a stake.
    """

    n: int
    brier: dict[str, float]
    log: dict[str, float]
    judge_against_market: Difference
    stakes: int | None
    staked_usd: float | None
    profit_usd: float | None
    calibration: dict[str, list[Bin]]
    source: str
    models: str
    cutoff: str | None
    by_cutoff: dict[str, Summary]
    trust: Standing | None
    caveat: str


class Bet(Model):
    duel_id: str
    market_id: str
    question: str | None
    outcome_index: int
    amount_usdc: float
    tx_hash: str | None
    status: Literal["placed", "failed", "skipped"]
    error: str | None
    timestamp: str
    paper: bool
    position: Position | None
    winner: str | None
    confidence: float | None
    recommended_position: str | None


class Bets(Model):
    bets: list[Bet]
    network: str


class ChainGame(Model):
    game: GameSummary


class ConfigView(Model):
    active_provider: Annotated[str, Field(alias="activeProvider")]
    auto_apply: Annotated[bool, Field(alias="autoApply")]
    providers: dict[str, ProviderView]


class Contract(Model):
    """
    One outcome of a whole event: its Yes side, its No side, and what is advised on it alone.
    """

    yes: Side
    no: Side
    recommended_position: Literal[
        "strong YES", "moderate YES", "neutral", "moderate NO", "strong NO"
    ]
    untradable_reason: str | None


class Control(Model):
    state: Literal["live", "paused"]
    mode: str
    last_action: Annotated[LastAction | None, Field(alias="lastAction")]
    last_message: Annotated[str | None, Field(alias="lastMessage")]
    throws_target: Annotated[int | None, Field(alias="throwsTarget")]
    exclusive: bool
    window: Window | None
    baseline_after_seq: Annotated[int, Field(alias="baselineAfterSeq")]
    target_game_id: Annotated[str | None, Field(alias="targetGameId")]
    target_miss: Annotated[TargetMiss | None, Field(alias="targetMiss")]
    session_id: Annotated[str, Field(alias="sessionId")]
    is_session_over: Annotated[bool, Field(alias="isSessionOver")]


class CurrentOverlay(Model):
    overlay: Overlay | None


class DepthCosts(Model):
    """
    Each depth's likely cost, for a market with rules of the usual length.
    """

    default: Literal["quick", "standard", "deep"]
    models: str
    depths: list[LikelyCost]
    suggested_models: list[str]


class DetailedLeader(Model):
    candidate_hash: Annotated[str, Field(alias="candidateHash")]
    worthwhile: bool
    base_score: Annotated[Score, Field(alias="baseScore")]
    adjusted_score: Annotated[Score, Field(alias="adjustedScore")]
    goal_delta: Annotated[float, Field(alias="goalDelta")]
    strategy_delta: Annotated[float, Field(alias="strategyDelta")]
    base_prediction: Annotated[Prediction, Field(alias="basePrediction")]
    manager_adjusted_prediction: Annotated[Prediction, Field(alias="managerAdjustedPrediction")]
    overlay: OverlayEffect
    rank: int
    adjusted_prediction: Annotated[Prediction, Field(alias="adjustedPrediction")]
    x: float
    y: float
    angle_deg: Annotated[float, Field(alias="angleDeg")]
    speed_pct: Annotated[float, Field(alias="speedPct")]
    spin_pct: Annotated[float, Field(alias="spinPct")]
    asset: str
    amount: str
    source: Literal["grid", "history", "manual", "manager", "copy-seed"]
    tags: list[str] | None = None


class Digest(Model):
    day: str
    since: AwareDatetime
    made_at: AwareDatetime
    last_entry: int
    money: DigestMoney | None
    moves: list[str]
    ending: list[str]
    autopilot: str
    attention: list[str]
    forecasts: int
    markets_ended: int
    scores: list[DigestScore]
    results: list[DigestForecast]
    changes: list[str]
    disagreements: list[DigestForecast]
    progress: list[DigestProgress]
    league: str | None
    later_prices: list[LaterPrice]
    spent_usd: float
    unreported_usd: float
    assumed_usd: float
    unpriced_tokens: int
    book_profits_usd: dict[str, float]
    text: str


class Dismissal(Model):
    model_config = ConfigDict(
        extra="forbid",
    )
    onboarding: OnboardingPatch | None = None


class DrawnReplay(Model):
    replay: Storyboard


class DryRunChoice(Model):
    eligibility_code: Annotated[str, Field(alias="eligibilityCode")]
    candidate_hash: Annotated[str | None, Field(alias="candidateHash")]
    candidate: CandidateThrow | None
    base_prediction: Annotated[Prediction | None, Field(alias="basePrediction")]
    expected_gain_usd: Annotated[float, Field(alias="expectedGainUsd")]


class DryRunResult(Model):
    """
    The next throw on one board, chosen without a change and with it.
    """

    game_id: Annotated[str, Field(alias="gameId")]
    board: str
    before: DryRunChoice
    after: DryRunChoice
    same_throw: Annotated[bool, Field(alias="sameThrow")]
    expected_gain_change_usd: Annotated[float, Field(alias="expectedGainChangeUsd")]


class DuelBet(Model):
    duel_id: str
    bet: Bet | None
    auto_bet_enabled: bool
    network: str


class DuelLine(Model):
    """
    A duel in one line. The fields from `advice` on are null until there is a verdict.
    """

    duel_id: str
    market_id: str
    status: Literal["running", "done", "failed", "cancelled"]
    error: str | None
    failure_code: str | None
    started_at: AwareDatetime
    question: str
    closes_at: AwareDatetime | None
    model: str
    advice: VerdictAnswer | None
    outcome: str | None
    probability: float | None
    price: float | None
    recommended_position: (
        Literal["strong YES", "moderate YES", "neutral", "moderate NO", "strong NO"] | None
    )
    proven: bool | None
    stake_usd: float | None
    side: Side | None
    lead: float | None
    result: MarketResult | None


class EarlierBet(Model):
    position: Position
    probability: float | None
    price: float | None
    has_turned: bool
    sentence: str


class Eligibility(Model):
    ts: AwareDatetime
    global_reasons: Annotated[
        list[
            Literal[
                "cooldown",
                "per_game_cap",
                "session_cap",
                "target_profit",
                "target_balance",
                "asset_not_allowed",
                "asset_blocked",
                "reserve_balance",
                "no_balance_for_amounts",
                "missing_price_basis",
                "below_game_min_throw",
                "below_min_throw_usd",
                "above_max_throw_usd",
                "above_max_single_throw_usd",
                "above_game_exposure",
                "no_candidates_after_filter",
                "search_budget_stop",
                "below_min_game_stake",
                "no_game",
                "stop_loss",
                "waiting_for_close",
            ]
        ],
        Field(alias="globalReasons"),
    ]
    selected_game_id: Annotated[str | None, Field(alias="selectedGameId")]
    per_game: Annotated[list[GameEligibility], Field(alias="perGame")]
    asset_planning: Annotated[list[AssetPlan], Field(alias="assetPlanning")]
    candidate_filter_summary: Annotated[FilterSummary, Field(alias="candidateFilterSummary")]
    notes: list[str]
    finding: Literal["throw", "pass"] | None


class EventExposure(Model):
    event_id: str
    title: str
    market_ids: list[str]
    worth_usd: float
    at_risk_usd: float
    questions: list[QuestionExposure]


class Expected(Model):
    prediction: CommittedPrediction
    payload: SentThrow


class Findings(Model):
    for_models: str
    for_trader: str
    figures: dict[str, str]
    evidence: list[Item]
    claims: list[Claim]
    forecast: FormulaForecast | None
    deciding_facts: list[DecidingFact]
    trap: str
    leads: list[Lead]
    incomplete: str


class Flattery(Model):
    kind: Literal["quotes", "late", "repeats", "open", "one_event"]
    rows: int
    sentence: str
    without: AuditFigures


class ForecastReceipt(Model):
    forecast_id: str
    seq: int
    is_new: bool
    forecaster: str
    market_id: str
    question: str
    made_at: AwareDatetime
    outcomes: list[OutcomeReceipt]
    caution: str
    bar: Bar | None
    proof: str


class ForecasterAudit(Model):
    name: str
    rows: int
    resolved: int
    events: int
    brier: float | None
    price_brier: float | None
    against_price: Difference | None
    bets: int
    profit_usd: float
    calibration: list[Bin]
    verdict: str
    findings: list[Finding]
    proven: bool
    won: int
    lost: int
    open: int
    void: int
    trust: Standing
    by_gap: list[AuditPart]
    by_category: list[AuditPart]
    flattery: list[Flattery]


class ForecasterProgress(Model):
    """
    One forecaster's progress on all its recorded events, whoever chose them.
    """

    forecaster: str
    name: str
    budget: DailyBudget | None
    forecast: int
    waiting: int
    counted: int
    standing: Standing
    spent_today: Spend
    spent_in_30_days: Spend
    events_per_day: float
    provable_at: AwareDatetime | None
    outlook: Literal["building", "proven", "suspended", "worse_than_the_price"]
    advice: str


class FutureScenarioInput(Model):
    model_config = ConfigDict(
        extra="forbid",
    )
    id: str | None = None
    label: str | None = None
    notes: list[str] | None = None
    weight: float | None = None
    future_throws: Annotated[list[FutureThrowInput] | None, Field(alias="futureThrows")] = None


class FutureScenario(Model):
    id: str
    label: str | None
    notes: list[str]
    weight: float
    future_throws: Annotated[list[FutureThrow], Field(alias="futureThrows")]


class Game(Model):
    id: str
    league: (
        Literal[
            "nfl",
            "college_football",
            "cfl",
            "nba",
            "wnba",
            "college_basketball",
            "mlb",
            "nhl",
            "mls",
            "premier_league",
            "champions_league",
            "la_liga",
            "serie_a",
            "bundesliga",
            "ligue_1",
            "world_cup",
            "atp",
            "wta",
            "ufc",
        ]
        | None
    )
    teams: tuple[Team, Team]
    starts_at: AwareDatetime
    start_error_s: int
    number: int | None
    shared_ids: dict[str, str]


class GameBonus(Model):
    user: str
    throw_id: str | None
    frame: int | None
    kind: str | dict[str, Any]
    points: float


class GameTotals(Model):
    tracked: int
    resolved: int
    pnl_usd: Annotated[float, Field(alias="pnlUsd")]
    live_stake_usd: Annotated[float, Field(alias="liveStakeUsd")]
    curve: list[ProfitPoint]


class Games(Model):
    totals: GameTotals
    games: list[SeenGame]


class Heatmap(Model):
    """
    How many forecasts were made, whether or not they were right.
    """

    outcome: Annotated[dict[str, HeatmapCell], Field(alias="Outcome")]
    value: Annotated[dict[str, HeatmapCell], Field(alias="Value")]
    temporal: Annotated[dict[str, HeatmapCell], Field(alias="Temporal")]
    game: Annotated[HeatmapCell, Field(alias="Game")]


class LayerLifts(Model):
    outcome: Lift
    value: Lift
    game: Lift
    temporal: Lift


class League(Model):
    sentence: str
    members: list[LeagueMember]
    pairs: list[LeaguePair]
    steps: list[LeagueStep]
    later_prices: list[LaterPrice]


class LogAudit(Model):
    source: str
    caveat: str
    notes: list[str]
    doubts: list[str]
    forecasters: list[ForecasterAudit]
    skipped_rows: int
    skipped: list[str]


class MarketDetail(Model):
    id: str
    venue: str
    question: str
    category: str | None
    outcomes: list[str]
    implied_probabilities: list[float | None]
    close_date: AwareDatetime | None
    status: Literal["open", "closed", "resolved", "split", "void"]
    resolution: str | None
    url: str | None
    volume_usd: float | None
    play_money: bool
    starts_at: AwareDatetime | None
    tradable: bool
    untradable_reason: str | None
    exclusive: bool
    prompt: str
    market_type: Literal["binary", "multi_outcome"]
    outcomes_list: list[PricedOutcome]
    event: ListedMarket | None
    event_error: str | None


class MarketView(Model):
    """
    The market as the reviewer is shown it.
    """

    at: AwareDatetime
    prices: dict[str, ShownPrice]
    volume_usd: float | None
    liquidity_usd: float | None
    play_money: bool
    untradable_reason: str | None
    other_venues: list[OtherPrice]


class MatchSummary(Model):
    """
    A market, and one on another venue that is or may be the same contract.
    """

    market_id: str
    other_id: str
    venue_title: str
    question: str
    url: str | None
    state: Literal["game", "proposed", "confirmed", "rejected"]
    is_opposite: bool
    sides: str
    differences: list[str]
    compared_by: str | None
    prices: list[OtherPrice]


class MeshHealth(Model):
    started_at: AwareDatetime | None
    version: str | None
    code_warning: str | None
    agents: list[AgentHealth]
    keys: list[RosterKey]
    router: RouterHealth | None


class ModelConfig(Model):
    model_config = ConfigDict(
        extra="forbid",
    )
    active_provider: Annotated[str | None, Field(alias="activeProvider")] = None
    auto_apply: Annotated[bool | None, Field(alias="autoApply")] = None
    providers: dict[str, ProviderConfig] | None = None


class Outcome(Model):
    """
    One outcome of a market. A figure that the venue did not give is None, never guessed.
    """

    name: str
    price: float | None
    cost_to_back: float | None
    cost_to_oppose: float | None
    spread: float | None
    week_change: float | None
    books: Books | None
    contract: str | None
    question: str | None
    rules: str
    opened_at: AwareDatetime | None
    closes_at: AwareDatetime | None
    payout: Payout | None
    pays_on: PaysOn | None
    is_catch_all: bool
    added_at: AwareDatetime | None
    halt: (
        Literal[
            "closed",
            "disputed",
            "proposed",
            "over",
            "in_play",
            "paused",
            "untraded",
            "wide",
            "one_sided",
            "unread",
            "unpriced",
        ]
        | None
    )


class Panel(Model):
    """
    A set of scores. Each probability is scored on the markets that have it.
    """

    name: str
    n: int
    scores: dict[str, Scores]
    against_price: dict[str, Difference]
    judge_against_openings: Difference | None
    trust: Standing | None


class PatchedSettings(Model):
    settings: PlannerSettings
    runtime: PlannerSettings
    runtime_sync_pending: Annotated[bool, Field(alias="runtimeSyncPending")]
    runtime_sync_error: Annotated[str | None, Field(alias="runtimeSyncError")]


class PlannerView(Model):
    running: bool
    chain: str | None
    practice: bool | None
    seat: str
    is_staking: Annotated[bool, Field(alias="isStaking")]
    is_test_money: Annotated[bool, Field(alias="isTestMoney")]
    problem: str | None
    session: Session | None
    balances: list[Holding]
    hole_names: Annotated[dict[str, str], Field(alias="holeNames")]
    rest_ends_at: Annotated[AwareDatetime | None, Field(alias="restEndsAt")]


class Pose(Model):
    pos: Vec2
    angle_rad: float


class Proposal(Model):
    id: str
    kind: Literal[
        "settings_patch",
        "overlay",
        "candidate_set",
        "target_game",
        "clear_target_game",
        "duel",
        "autopilot",
    ]
    title: str
    why: str
    payload: dict[str, Any] | None
    proposed_by: Annotated[str, Field(alias="proposedBy")]
    before: dict[str, Any]
    after: dict[str, Any]
    revision: str | None
    loosens: list[str]
    dry_run: Annotated[DryRunResult | NoDryRun | None, Field(alias="dryRun")]
    status: Literal["open", "applying", "applied", "reverting", "reverted", "rejected", "failed"]
    created_at: Annotated[AwareDatetime, Field(alias="createdAt")]
    applied_at: Annotated[AwareDatetime | None, Field(alias="appliedAt")]
    reverted_at: Annotated[AwareDatetime | None, Field(alias="revertedAt")]
    rejected_at: Annotated[AwareDatetime | None, Field(alias="rejectedAt")]
    rejection: str | None
    guided_at: Annotated[AwareDatetime | None, Field(alias="guidedAt")]
    guide_message: Annotated[str | None, Field(alias="guideMessage")]
    hidden_at: Annotated[AwareDatetime | None, Field(alias="hiddenAt")]
    failed_at: Annotated[AwareDatetime | None, Field(alias="failedAt")]
    failure: str | None


class RankedCandidate(Model):
    candidate_hash: Annotated[str, Field(alias="candidateHash")]
    worthwhile: bool
    base_score: Annotated[Score, Field(alias="baseScore")]
    adjusted_score: Annotated[Score, Field(alias="adjustedScore")]
    goal_delta: Annotated[float, Field(alias="goalDelta")]
    strategy_delta: Annotated[float, Field(alias="strategyDelta")]
    base_prediction: Annotated[Prediction, Field(alias="basePrediction")]
    manager_adjusted_prediction: Annotated[Prediction, Field(alias="managerAdjustedPrediction")]
    overlay: OverlayEffect
    rank: int
    adjusted_prediction: Annotated[Prediction, Field(alias="adjustedPrediction")]
    candidate: CandidateThrow


class RankedDuel(Model):
    """
    A duel in a scan's ranking, with `lead` repeated under the name of the scan's measure.
    """

    duel_id: str
    market_id: str
    status: Literal["running", "done", "failed", "cancelled"]
    error: str | None
    failure_code: str | None
    started_at: AwareDatetime
    question: str
    closes_at: AwareDatetime | None
    model: str
    advice: VerdictAnswer | None
    outcome: str | None
    probability: float | None
    price: float | None
    recommended_position: (
        Literal["strong YES", "moderate YES", "neutral", "moderate NO", "strong NO"] | None
    )
    proven: bool | None
    stake_usd: float | None
    side: Side | None
    lead: float | None
    result: MarketResult | None
    edge: float | None
    disagreement: float | None


class Replay(Model):
    game_id: Annotated[str, Field(alias="gameId")]
    scene: Scene
    engine: str
    final_frame: Annotated[int, Field(alias="finalFrame")]
    frame_ms: Annotated[int, Field(alias="frameMs")]
    stride: int
    balls: list[BallPath]
    flippers: list[list[Flipper]]
    candidates: list[CandidatePath]


class RevealLayers(Model):
    outcome: ThrowLayer
    value: ThrowLayer
    game: GameLayer
    temporal: TemporalLayer


class Scale(Model):
    """
    Outcomes that one number decides.
    """

    kind: Literal["buckets", "levels", "deadlines"]
    unit: str | None
    spans: list[Span]


class ScanReport(Model):
    scan_id: str
    about: str
    budget_usd: float
    budget_tokens: int
    started_at: AwareDatetime
    candidates: int | None
    stopped_at_budget: bool
    partial: dict[str, str]
    measure: Literal["edge", "disagreement"]
    spend: Spend
    failure: str | None
    why_nothing: str | None
    unfinished: int
    failed: list[DuelLine]
    results: list[RankedDuel]


class ScoreBaseline(Model):
    method: str
    available_scored_rows: Annotated[int, Field(alias="availableScoredRows")]
    min_window: Annotated[int, Field(alias="minWindow")]
    max_window: Annotated[int, Field(alias="maxWindow")]
    compare_window: Annotated[int, Field(alias="compareWindow")]
    drift_threshold_pct: Annotated[float, Field(alias="driftThresholdPct")]
    calibration: BaselineProgress
    headline: Lift
    layers: LayerLifts
    notes: list[str]


class Scoreboard(Model):
    sentence: str
    forecaster: str | None
    overall: Panel
    calibration: dict[str, list[Bin]]
    by_category: dict[str, Panel]
    by_model: dict[str, Panel]
    by_prompt: dict[str, Panel]
    self_reported: Panel


class SettingsAudit(Model):
    settings: PlannerSettings
    audit: Audit


class SinceLastDuel(Model):
    """
    The previous duel's figures. `probability` and `price` are of this duel's YES outcome.
    """

    duel_id: str
    at: AwareDatetime
    forecaster: str
    forecaster_name: str
    probability: float | None
    price: float | None
    side_probability: float | None
    side_price: float | None
    recommended_position: Literal[
        "strong YES", "moderate YES", "neutral", "moderate NO", "strong NO"
    ]
    position_on: str
    advice: VerdictAnswer
    new_evidence: list[int]


class StartedWatch(Model):
    watches: list[WatchLine]
    alerts: list[Alert]
    job_id: str


class Targeted(Model):
    control: Control
    target_game_id: Annotated[str | None, Field(alias="targetGameId")]


class ThrowScore(Model):
    schema_: Annotated[str, Field(alias="schema")]
    honest_score: Annotated[float | None, Field(alias="honestScore")]
    bce: float | None
    rps: float | None
    temporal_error: Annotated[float | None, Field(alias="temporalError")]
    coverage: RevealCoverage
    sharpness: dict[str, float | None]
    layers: RevealLayers
    proper_score: Annotated[ProperScore, Field(alias="properScore")]


class Timeline(Model):
    points: list[TimelinePoint]


class TranscriptReply(Model):
    duel_id: str
    status: Literal["running", "done", "failed", "cancelled"] | None
    failure: str | None
    failure_code: str | None
    waiting: str | None
    models: Lineup | None
    turns: list[TurnRecord]


class WholeEvent(Model):
    kind: Literal["exclusive", "ladder", "separate"]
    outcomes: list[str]
    debated: str
    ladders: list[list[str]]
    leaves_room: bool
    unpriced: int
    scales: list[Scale]


class Actual(Model):
    matched: bool
    user_hex: Annotated[str, Field(alias="userHex")]
    throw_match: Annotated[LandedThrow, Field(alias="throwMatch")]
    whole_game: Annotated[WholeGame, Field(alias="wholeGame")]
    payouts: GamePayouts
    bonuses: list[GameBonus]
    bonus_timeline: list[GameBonus]
    expectation_vs_actual: Annotated[ExpectedAndActual, Field(alias="expectationVsActual")]


class Assessment(Model):
    yes: Side
    no: Side
    suggested_lean: Literal["lean YES", "lean NO", "too close to call"]
    recommended_position: Literal[
        "strong YES", "moderate YES", "neutral", "moderate NO", "strong NO"
    ]
    position_reason: str
    warning: str | None
    missing_facts: str
    untradable_reason: str | None
    buy_up_to: float | None
    shadow_side: Literal["YES", "NO"] | None
    weight: float
    proven: bool
    stake_usd: float
    stake_reason: str
    contracts: list[Contract]


class AuditEntry(Model):
    id: str
    action_id: Annotated[str, Field(alias="actionId")]
    ts: AwareDatetime
    event: Literal[
        "proposed",
        "applied",
        "apply_failed",
        "rejected",
        "guided",
        "hidden",
        "reverted",
        "revert_failed",
    ]
    title: str
    note: str | None
    action: Proposal
    snapshot: dict[str, Any] | None
    result: dict[str, Any] | None


class AuditRows(Model):
    rows: list[AuditEntry]
    revertible: list[str]


class AutopilotStatus(Model):
    state: Literal["off", "on", "waiting_for_a_mesh"]
    daily_cap: DailyBudget
    about: str | None
    since: AwareDatetime | None
    error: str | None
    order: dict[
        str, str | bool | int | float | list[str] | list[dict[str, str | int | None]] | None
    ]
    filters: ScanFilters | None
    budget: DailyBudget | None
    spent_today: Spend
    next_at: AwareDatetime | None
    paid_for: dict[str, str]
    forecasters: list[ForecasterProgress]
    pauses: list[AutopilotPause]
    listings: list[VenueListing]
    picks: list[EventPick]


class CandidateSpecInput(Model):
    model_config = ConfigDict(
        extra="forbid",
    )
    id: str | None = None
    label: str | None = None
    notes: list[str] | None = None
    x: float
    y: float
    angle_deg: Annotated[float, Field(alias="angleDeg")]
    speed_pct: Annotated[float, Field(alias="speedPct")]
    spin_pct: Annotated[float, Field(alias="spinPct")]
    asset: str
    amount: str
    enabled: bool | None = None
    tags: list[str] | None = None
    future_scenarios: Annotated[
        list[FutureScenarioInput] | None, Field(alias="futureScenarios")
    ] = None


class CandidateSpec(Model):
    id: str
    label: str | None
    notes: list[str]
    x: float
    y: float
    angle_deg: Annotated[float, Field(alias="angleDeg")]
    speed_pct: Annotated[float, Field(alias="speedPct")]
    spin_pct: Annotated[float, Field(alias="spinPct")]
    asset: str
    amount: str
    enabled: bool
    tags: list[str]
    future_scenarios: Annotated[list[FutureScenario], Field(alias="futureScenarios")]


class Conversation(Model):
    config: ConfigView
    busy: bool
    last_error: Annotated[str | None, Field(alias="lastError")]
    last_updated_at: Annotated[AwareDatetime | None, Field(alias="lastUpdatedAt")]
    last_provider: Annotated[str | None, Field(alias="lastProvider")]
    last_summary: Annotated[str | None, Field(alias="lastSummary")]
    running: bool
    history: list[Said]
    pending_actions: Annotated[list[Proposal], Field(alias="pendingActions")]


class CurrentEligibility(Model):
    snapshot: Eligibility | None
    eligibility_code: Annotated[str, Field(alias="eligibilityCode")]


class Deliberation(Model):
    """
    The judges' opinions, their pool and the review. Empty in a duel from release 0.1.0.
    """

    judges: list[JudgeOpinion]
    blind: Opinion | None
    shown: MarketView | None
    review: Review | None
    other_prices: list[OtherPrice]


class Detected(Model):
    state: Conversation
    detected: LocalModel
    candidates: list[LocalModel]
    setup_plan: Annotated[None, Field(alias="setupPlan")]


class Draft(Model):
    """
    A note so far. It is stored after each call that plans or sifts, so none is paid twice.
    """

    round: int
    findings: Findings
    keywords: str
    article: str


class DuelHistory(Model):
    duels: list[DuelLine]


class ForecasterRecord(Model):
    summary: ForecasterSummary
    latest: list[ForecastRow]
    scores: Panel
    calibration: dict[str, list[Bin]]
    timeline: list[TimelinePoint]
    by_category: dict[str, Panel]
    by_prompt: dict[str, Panel]
    later_prices: list[LaterPrice]
    books: dict[str, BookTotals]
    stamps: Stamping


class FoundMarket(Model):
    market: MarketDetail
    already_forecast: list[str]


class Framing(Model):
    """
    Which outcome each side backs. In a verdict, YES is the bull's and NO is the bear's.
    """

    mode: Literal["binary", "champion", "head-to-head", "event"]
    bull_index: int
    bull_outcome: str
    bear_outcome: str
    event: WholeEvent | None


class HoldingLine(Model):
    """
    One holding, with its worth and advice. Sums are in dollars, unless it is `play_money`.
    """

    key: str
    source: str
    market_id: str
    question: str
    url: str | None
    closes_at: AwareDatetime | None
    side: str
    shares: float
    cost: float | None
    play_money: bool
    status: Literal["open", "closed", "won", "lost", "split", "void"]
    price: float | None
    sell_price: float | None
    unsold_shares: float
    priced_by: str | None
    worth: float | None
    profit: float | None
    priced_at: AwareDatetime
    is_price_old: bool
    trouble: str | None
    advice: HoldingAdvice | None
    other_prices: list[OtherPrice]
    proposed_matches: list[MatchSummary]
    running_duel_id: str | None
    day_move: float | None
    is_confirming_move: bool


class HoldingsReport(Model):
    """
    All that is held or watched.
    """

    holdings: list[HoldingLine]
    sources: list[HoldingSource]
    totals: HoldingTotals
    later_prices: list[LaterPrice]
    watches: list[WatchLine]
    day_change_usd: float | None
    news: list[NewsItem]
    exposure: list[EventExposure]


class HonestPerformance(Model):
    honest_score: Annotated[float | None, Field(alias="honestScore")]
    candidate_brier: Annotated[float | None, Field(alias="candidateBrier")]
    layers: LayerMeans
    counts: ScoreCounts
    baseline: ScoreBaseline
    window: ScoredWindow | None
    heatmap: Heatmap


class JobReport(Model):
    """
    A job, with what it has found so far in the field named for its kind.
    """

    job_id: str
    kind: Literal["scan", "watch", "backtest", "rejudging", "autopilot"]
    about: str
    status: Literal["running", "stopping", "done", "failed", "stopped"]
    done: int
    total: int | None
    notices: list[str]
    error: str | None
    failure_code: str | None
    started_at: AwareDatetime
    asked_at: AwareDatetime
    ended_at: AwareDatetime | None
    scan: ScanReport | None
    watch: WatchLine | None
    backtest: BacktestReport | None
    rejudging: RejudgingReport | None


class Market(Model):
    venue: str
    id: str
    question: str
    rules: str
    outcomes: list[Outcome]
    exclusive: bool
    ladders: list[list[str]]
    left_out: list[Outcome]
    exhaustive: bool
    status: Literal["open", "closed", "resolved", "split", "void"]
    resolution: str | None
    opened_at: AwareDatetime | None
    starts_at: AwareDatetime | None
    game: Game | None
    closes_at: AwareDatetime | None
    closed_at: AwareDatetime | None
    event_id: str | None
    category: str | None
    tags: list[str]
    url: str | None
    fee_rate: float | None
    fee_exponent: float
    liquidity_usd: float | None
    volume_usd: float | None
    play_money: bool
    fetched_at: AwareDatetime
    tradable: bool
    untradable_reason: Annotated[
        str | None,
        Field(
            description="Why the favourite outcome could not be traded at `fetched_at`, or None."
        ),
    ]


class MatchList(Model):
    matches: list[MatchSummary]


class NewestScan(Model):
    scan: ScanReport | None


class NoteRecord(Model):
    specialist: str
    step: str
    title: str
    fires: Literal["before_debate", "before_verdict", "after_openings"]
    timeout_s: float
    sees_prices: bool
    status: Literal["due", "done", "skipped"]
    error: str | None
    findings: Findings | None
    searches: list[ResearchSearch]
    draft: Draft | None


class Order(Model):
    """
    The arguments of `placeThrow`.
    """

    init_pose: Pose
    init_linvel: Vec2
    init_angvel: float
    game_id: str
    user: str
    asset: str
    amount: str
    data_commit: str | None


class Overview(Model):
    entries: int
    forecasts: dict[str, int]
    summaries: list[ForecasterSummary]
    duels: Scoreboard
    bar: Bar
    stamps: Stamping
    later_prices: list[LaterPrice]
    latest_from_outside: list[ForecastRow]
    unread_markets: dict[str, str]
    books: dict[str, BookTotals]
    collider: dict[str, HonestPerformance]


class Proposed(Model):
    state: Conversation
    action: Proposal


class ResultEntry(Model):
    session_id: Annotated[str, Field(alias="sessionId")]
    decision_id: Annotated[str, Field(alias="decisionId")]
    game_id: Annotated[str, Field(alias="gameId")]
    bot_user: Annotated[str, Field(alias="botUser")]
    ts: AwareDatetime
    honest_score: Annotated[ThrowScore, Field(alias="honestScore")]
    prediction_commit: Annotated[ArtifactReference, Field(alias="predictionCommit")]
    prediction_reveal: Annotated[ArtifactReference, Field(alias="predictionReveal")]
    expected: Expected
    actual: Actual
    commit_payload: Annotated[ArtifactDocument | None, Field(alias="commitPayload")] = None
    reveal_payload: Annotated[ArtifactDocument | None, Field(alias="revealPayload")] = None


class Reveals(Model):
    count: int
    returned: int
    rows: list[ResultEntry]
    last_in_game: Annotated[list[str], Field(alias="lastInGame")]


class RunEntry(Model):
    """
    One look at one game. The fields from `decisionId` on are there if it chose a throw.
    """

    ts: AwareDatetime
    session_id: Annotated[str, Field(alias="sessionId")]
    game_id: Annotated[str | None, Field(alias="gameId")]
    bot_user: Annotated[str, Field(alias="botUser")]
    mode: Literal["live", "dry-run"]
    submitted: bool
    stopped_by: Annotated[str, Field(alias="stoppedBy")]
    eligibility_code: Annotated[str, Field(alias="eligibilityCode")]
    game: ExaminedGame | None
    eligibility: RunEligibility
    search: SearchEffort | None
    top: list[Leader]
    top_detailed: Annotated[list[DetailedLeader], Field(alias="topDetailed")]
    decision_id: Annotated[str | None, Field(alias="decisionId")] = None
    prediction: CommittedPrediction | None = None
    base_prediction: Annotated[CommittedPrediction | None, Field(alias="basePrediction")] = None
    manager_adjusted_prediction: Annotated[
        Prediction | None, Field(alias="managerAdjustedPrediction")
    ] = None
    base_score: Annotated[Score | None, Field(alias="baseScore")] = None
    adjusted_score: Annotated[Score | None, Field(alias="adjustedScore")] = None
    goal_delta: Annotated[float | None, Field(alias="goalDelta")] = None
    strategy_delta: Annotated[float | None, Field(alias="strategyDelta")] = None
    overlay: OverlayEffect | None = None
    prediction_commit: Annotated[ArtifactReference | None, Field(alias="predictionCommit")] = None
    chosen_payload: Annotated[Order | None, Field(alias="chosenPayload")] = None


class ScoredThrow(Model):
    session_id: Annotated[str, Field(alias="sessionId")]
    decision_id: Annotated[str, Field(alias="decisionId")]
    game_id: Annotated[str, Field(alias="gameId")]
    bot_user: Annotated[str, Field(alias="botUser")]
    ts: AwareDatetime
    honest_score: Annotated[ThrowScore, Field(alias="honestScore")]
    prediction_commit: Annotated[ArtifactReference, Field(alias="predictionCommit")]
    prediction_reveal: Annotated[ArtifactReference, Field(alias="predictionReveal")]


class ThrowEntry(Model):
    session_id: Annotated[str, Field(alias="sessionId")]
    decision_id: Annotated[str, Field(alias="decisionId")]
    game_id: Annotated[str, Field(alias="gameId")]
    bot_user: Annotated[str, Field(alias="botUser")]
    candidate_hash: Annotated[str, Field(alias="candidateHash")]
    worthwhile: bool
    base_score: Annotated[Score, Field(alias="baseScore")]
    adjusted_score: Annotated[Score, Field(alias="adjustedScore")]
    goal_delta: Annotated[float, Field(alias="goalDelta")]
    strategy_delta: Annotated[float, Field(alias="strategyDelta")]
    base_prediction: Annotated[CommittedPrediction, Field(alias="basePrediction")]
    manager_adjusted_prediction: Annotated[Prediction, Field(alias="managerAdjustedPrediction")]
    overlay: OverlayEffect
    ts: AwareDatetime
    dry_run: Annotated[bool, Field(alias="dryRun")]
    eligibility_code: Annotated[str, Field(alias="eligibilityCode")]
    candidate: CandidateThrow
    payload: Order
    score: Score
    prediction: CommittedPrediction
    prediction_commit: Annotated[ArtifactReference, Field(alias="predictionCommit")]
    fate: str
    fate_detail: Annotated[str | None, Field(alias="fateDetail")]
    throw_id: Annotated[str | None, Field(alias="throwId")]
    submitted: bool


class VerdictReply(Model):
    duel_id: str
    status: Literal["running", "done", "failed", "cancelled"] | None
    failure: str | None
    failure_code: str | None
    waiting: str | None
    models: Lineup | None
    advice: VerdictAnswer | None
    brief: VerdictBrief | None
    verdict: VerdictRecord | None
    assessment: Assessment | None


class CandidateSetInput(Model):
    model_config = ConfigDict(
        extra="forbid",
    )
    updated_at: Annotated[AwareDatetime | None, Field(alias="updatedAt")] = None
    expires_at: Annotated[AwareDatetime | None, Field(alias="expiresAt")] = None
    notes: list[str] | None = None
    id: str | None = None
    candidates: list[CandidateSpecInput] | None = None


class CandidateSet(Model):
    updated_at: Annotated[AwareDatetime, Field(alias="updatedAt")]
    expires_at: Annotated[AwareDatetime | None, Field(alias="expiresAt")]
    notes: list[str]
    id: str
    candidates: list[CandidateSpec]


class ChatReply(Model):
    state: Conversation
    assistant_message: Annotated[Said, Field(alias="assistantMessage")]
    summary: str | None
    actions: list[Proposal]


class ChatState(Model):
    state: Conversation


class CurrentCandidateSet(Model):
    manager_candidate_set: Annotated[CandidateSet | None, Field(alias="managerCandidateSet")]


class DuelReport(Model):
    duel_id: str
    status: Literal["running", "done", "failed", "cancelled"]
    advice: VerdictAnswer | None
    brief: VerdictBrief | None
    error: str | None
    failure_code: str | None
    waiting: str | None
    market_id: str
    market: Market
    framing: Framing
    models: Lineup
    depth: Literal["quick", "standard", "deep"]
    baseline: bool
    notice: str | None
    prompt_hashes: dict[str, str]
    steps: list[StepReport]
    no_research: str | None
    planned_turns: int
    turns: list[TurnRecord]
    notes: list[NoteRecord]
    evidence: list[Evidence]
    missing: list[str]
    claims: list[Claim]
    deliberation: Deliberation
    no_review_reason: str | None
    since_last_duel: SinceLastDuel | None
    verdict: VerdictRecord | None
    assessment: Assessment | None
    result: MarketResult | None
    market_price: float | None
    fair_probability: float | None
    stake_usd: float | None
    cost_usd: float | None
    spend: Spend
    mine: float | None
    recorded: bool
    bet: Bet | None
    other_prices: list[OtherPrice]
    earlier_bets: list[EarlierBet]
    holdings: list[HoldingLine]
    questions: list[AnsweredQuestion]
    started_at: AwareDatetime
    ended_at: AwareDatetime | None


class HonestScore(Model):
    latest: ScoredThrow | None
    latest_scored: Annotated[ScoredThrow | None, Field(alias="latestScored")]
    honest_score: Annotated[float | None, Field(alias="honestScore")]
    candidate_brier: Annotated[float | None, Field(alias="candidateBrier")]
    layers: LayerMeans
    counts: ScoreCounts
    baseline: ScoreBaseline
    window: ScoredWindow | None
    heatmap: Heatmap
    profile: Profile
    recent: list[ResultEntry]


class LatestSearch(Model):
    ts: AwareDatetime
    game_id: Annotated[str, Field(alias="gameId")]
    stopped_by: Annotated[str, Field(alias="stoppedBy")]
    winner_candidate_hash: Annotated[str | None, Field(alias="winnerCandidateHash")]
    overlay: Overlay | None
    manager_candidate_set: Annotated[CandidateSet | None, Field(alias="managerCandidateSet")]
    candidates: list[RankedCandidate]


class ScoreSummary(Model):
    latest: ScoredThrow | None
    latest_scored: Annotated[ScoredThrow | None, Field(alias="latestScored")]
    counts: ScoreCounts
    baseline: ScoreBaseline


class CurrentCandidates(Model):
    latest: LatestSearch | None


class ManagerState(Model):
    planner: PlannerView
    settings: PlannerSettings | None
    runtime: PlannerSettings | None
    onboarding: Welcome | None
    profile: Profile | None
    audit: Audit | None
    control: Control | None
    overlay: Overlay | None
    manager_candidate_set: Annotated[CandidateSet | None, Field(alias="managerCandidateSet")]
    latest_eligibility: Annotated[Eligibility | None, Field(alias="latestEligibility")]
    eligibility_code: Annotated[str, Field(alias="eligibilityCode")]
    latest_candidates: Annotated[LatestSearch | None, Field(alias="latestCandidates")]
    honest_performance: Annotated[ScoreSummary | None, Field(alias="honestPerformance")]
    llm_manager: Annotated[Conversation, Field(alias="llmManager")]


class Decided(Model):
    state: Conversation
    applied: (
        ShownSettings | CurrentOverlay | CurrentCandidateSet | Targeted | ProposedDuel | ProposedJob
    )
    manager_state: Annotated[ManagerState, Field(alias="managerState")]
