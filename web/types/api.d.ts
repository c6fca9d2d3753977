// Generated from the OpenAPI document by `uv run --group ci .ci/generate.py`. Do not edit.

export as namespace Api;

export type Schema =
  | Account
  | AccountOrder
  | Actual
  | Adjustment
  | AgentHealth
  | AgentLink
  | Alert
  | AlertList
  | AlertTest
  | AnsweredQuestion
  | Appraisal
  | ArtifactDocument
  | ArtifactReference
  | Assessment
  | AssetFlow
  | AssetMeta
  | AssetPlan
  | Assets
  | Audit
  | AuditEntry
  | AuditFigures
  | AuditOrder
  | AuditPart
  | AuditRow
  | AuditRows
  | AutopilotOrder
  | AutopilotPause
  | AutopilotStatus
  | BacktestOrder
  | BacktestReport
  | Balances
  | BallPath
  | BallPosition
  | Bar
  | BaselineProgress
  | Bet
  | Bets
  | Bin
  | BlackHole
  | BookSettingsInput
  | BookSettings
  | BookSettingsInForce
  | BookTotals
  | BrierChange
  | Camel
  | CandidatePath
  | CandidateSetInput
  | CandidateSet
  | CandidateSpecInput
  | CandidateSpec
  | CandidateStanding
  | CandidateThrow
  | ChainGame
  | ChatReply
  | ChatState
  | ChatText
  | ChosenWeightsInput
  | ChosenWeights
  | Citation
  | Claim
  | CommitCoverage
  | CommittedPrediction
  | ConfigView
  | Contract
  | Control
  | ControlAction
  | Conversation
  | CostPerDuel
  | CurrentCandidateSet
  | CurrentCandidates
  | CurrentEligibility
  | CurrentOverlay
  | DailyBudget
  | DeadLetter
  | Decided
  | DecidingFact
  | Deliberation
  | DepthCosts
  | Desks
  | DetailedLeader
  | Detected
  | Detection
  | Difference
  | Digest
  | DigestForecast
  | DigestMoney
  | DigestProgress
  | DigestScore
  | Dismissal
  | Draft
  | DrawnReplay
  | DryRunChoice
  | DryRunResult
  | DuelAgents
  | DuelBet
  | DuelHistory
  | DuelLine
  | DuelOptions
  | DuelQuestion
  | DuelReport
  | DuelToCancel
  | EarlierBet
  | Eligibility
  | Error
  | EventExposure
  | EventPick
  | Evidence
  | ExaminedGame
  | Expected
  | ExpectedAndActual
  | FilterSummary
  | Finding
  | Findings
  | Flattery
  | Flows
  | ForecastOrder
  | ForecastReceipt
  | ForecastRow
  | ForecastRows
  | ForecasterAudit
  | ForecasterProgress
  | ForecasterRecord
  | ForecasterSummary
  | FormulaForecast
  | FoundMarket
  | FrameChoice
  | Framing
  | FutureScenarioInput
  | FutureScenario
  | FutureThrowInput
  | FutureThrow
  | Gain
  | Game
  | GameBonus
  | GameEligibility
  | GameLayer
  | GamePayout
  | GamePayouts
  | GameSummary
  | GameTotals
  | Games
  | GoalWeights
  | Guidance
  | Heatmap
  | HeatmapCell
  | Holding
  | HoldingAdvice
  | HoldingLine
  | HoldingOrder
  | HoldingSource
  | HoldingTotals
  | HoldingsChange
  | HoldingsReport
  | HoleOutline
  | HonestPerformance
  | HonestScore
  | HumanLearning
  | HumanLearningPatch
  | ImportOrder
  | Item
  | Job
  | JobList
  | JobReport
  | JobToStop
  | unknown
  | JudgeOpinion
  | KeyFact
  | LandedThrow
  | LastAction
  | LaterPrice
  | LatestSearch
  | LayerLifts
  | LayerMeans
  | Lead
  | Leader
  | League
  | LeagueMember
  | LeaguePair
  | LeagueStep
  | LearningFrom
  | Lift
  | LikelyCost
  | Lineup
  | ListedMarket
  | LocalModel
  | LogAudit
  | ManagerState
  | Market
  | MarketDetail
  | MarketList
  | MarketResult
  | MarketView
  | MatchList
  | MatchOrder
  | MatchSummary
  | MeshHealth
  | ModelConfig
  | NewDuel
  | NewestScan
  | NewsItem
  | NoDryRun
  | NoteRecord
  | Ok
  | Onboarding
  | OnboardingPatch
  | OpenMarkets
  | Opinion
  | Order
  | OtherPrice
  | Outcome
  | OutcomeExposure
  | OutcomeReceipt
  | Outline
  | OverlayInput
  | Overlay
  | OverlayEffect
  | Overview
  | PageFound
  | Panel
  | Passage
  | PastPrice
  | PatchedSettings
  | Payout
  | PaysOn
  | Picture
  | PlannerSettings
  | PlannerSettingsPatch
  | PlannerView
  | PlayerTakings
  | Pose
  | Position
  | Posture
  | Prediction
  | PriceMove
  | PricedOutcome
  | Profile
  | ProfitPoint
  | ProperScore
  | Proposal
  | ProposalDecision
  | Proposed
  | ProposedDuel
  | ProposedJob
  | ProviderConfig
  | ProviderHint
  | ProviderView
  | QuestionExposure
  | RankedCandidate
  | RankedDuel
  | Rejection
  | RejudgedCase
  | RejudgingOrder
  | RejudgingReport
  | Replay
  | ResearchSearch
  | ResultEntry
  | ResumeOrder
  | RevealCoverage
  | RevealLayers
  | Reveals
  | Review
  | RosterKey
  | RouterHealth
  | RunEligibility
  | RunEntry
  | RunningDuel
  | RunningDuels
  | Said
  | Scale
  | ScanFilters
  | ScanOrder
  | ScanReport
  | Scene
  | Score
  | ScoreBaseline
  | ScoreCounts
  | ScorePoint
  | ScoreRange
  | ScoreSummary
  | Scoreboard
  | ScoredThrow
  | ScoredWindow
  | Scores
  | SearchEffort
  | SeenGame
  | Sent
  | SentThrow
  | Session
  | SettingInForce
  | SettingsAudit
  | SettingsList
  | Setup
  | ShownPrice
  | ShownSettings
  | Side
  | SimInput
  | SinceLastDuel
  | Span
  | Spend
  | SpendHistory
  | Stamping
  | Standing
  | StartedBacktest
  | StartedDuel
  | StartedWatch
  | StarterStyle
  | StepReport
  | StoredSettings
  | Storyboard
  | Suggestion
  | Summary
  | Target
  | TargetMiss
  | Targeted
  | Team
  | TemporalLayer
  | ThrowEntry
  | ThrowLayer
  | ThrowScore
  | Timeline
  | TimelinePoint
  | TranscriptReply
  | TurnRecord
  | Vec2
  | VenueLine
  | VenueList
  | VenueListing
  | VerdictAnswer
  | VerdictBrief
  | VerdictRecord
  | VerdictReply
  | WatchLine
  | WatchOrder
  | Watchlist
  | Welcome
  | WholeEvent
  | WholeGame
  | Window;

export interface Account {
  venue: string;
  name: string;
  id: string;
}
export interface AccountOrder {
  /**
   * An account's address or name, or its profile's link.
   */
  account: string;
}
export interface Actual {
  matched: boolean;
  userHex: string;
  throwMatch: LandedThrow;
  wholeGame: WholeGame;
  payouts: GamePayouts;
  bonuses: GameBonus[];
  bonus_timeline: GameBonus[];
  expectationVsActual: ExpectedAndActual;
}
export interface LandedThrow {
  throw_id: string;
  accepted_at_height: number;
  enter_frame: number;
  asset: string;
  amount: string;
  value_usd_e8: string;
  mass_usd: number;
  hole_type: number | null;
  hole_i: number | null;
  endFrame: number | null;
  returned_by_asset: {
    [k: string]: string;
  };
}
export interface WholeGame {
  stake_usd: number;
  returned_usd: number;
  pnl_usd: number;
  inputs_by_asset: {
    [k: string]: string;
  };
  outputs_by_asset: {
    [k: string]: string;
  };
  asset_meta: {
    [k: string]: AssetMeta;
  };
  per_user_scoreboard: PlayerTakings[];
  hole_type_counts: {
    [k: string]: number;
  };
  user_hole_type_counts: {
    [k: string]: number;
  };
}
export interface AssetMeta {
  asset: string;
  symbol: string;
  decimals: number;
}
export interface PlayerTakings {
  stake_usd: number;
  returned_usd: number;
  pnl_usd: number;
  user: string;
}
export interface GamePayouts {
  by_kind: {
    [k: string]: {
      [k: string]: string;
    };
  };
  by_asset: {
    [k: string]: string;
  };
  timeline: GamePayout[];
}
export interface GamePayout {
  user: string;
  throw_id: string | null;
  frame: number | null;
  asset: string;
  amount: string;
  kind: string;
}
export interface GameBonus {
  user: string;
  throw_id: string | null;
  frame: number | null;
  kind:
    | string
    | {
        [k: string]: unknown;
      };
  points: number;
}
export interface ExpectedAndActual {
  predictedHoleType: number;
  actualHoleType: number | null;
  predictedPnlUsd: number;
  actualPnlUsd: number | null;
}
export interface Adjustment {
  kind: string;
  key?: string | null;
  delta: number;
}
export interface AgentHealth {
  name: string;
  pid: number | null;
  state: "running" | "idle" | "restarting" | "crash loop" | "needs restart" | "not connected";
  restarts: number;
  last_error: string | null;
}
export interface AgentLink {
  reachable: boolean;
  public_key: string;
  peering: boolean;
}
export interface Alert {
  id: string;
  event: string;
  market_id: string;
  message: string;
  at: string;
  duel_id: string | null;
  action: string | null;
  outcome: string | null;
  position: ("strong YES" | "moderate YES" | "neutral" | "moderate NO" | "strong NO") | null;
  previous: ("strong YES" | "moderate YES" | "neutral" | "moderate NO" | "strong NO") | null;
  stake_usd: number | null;
  resolution: string | null;
  trouble: string | null;
}
export interface AlertList {
  alerts: NewsItem[];
  undelivered: string | null;
}
export interface NewsItem {
  id: string;
  event:
    | "position"
    | "resolved"
    | "holding"
    | "move"
    | "reason"
    | "rules"
    | "proposed"
    | "disputed"
    | "closing"
    | "redeem"
    | "more"
    | "proven"
    | "suspended"
    | "worse"
    | "paused"
    | "replaced"
    | "digest";
  market_id: string | null;
  message: string;
  at: string;
  duel_id: string | null;
  forecaster: string | null;
  reason: string | null;
  trouble: string | null;
}
export interface AlertTest {
  sent: Sent[];
}
export interface Sent {
  channel: string;
  trouble: string | null;
}
export interface AnsweredQuestion {
  id: string;
  question: string;
  asked_at: string;
  answer: string;
  citations: Citation[];
  searched_for: string | null;
  found: Evidence[];
  search_problem: string | null;
  cost_usd: number | null;
  spend: Spend;
}
export interface Citation {
  number: number;
  source: string;
  url: string | null;
  published_at: string | null;
  in_words: string;
}
export interface Evidence {
  title: string;
  text: string;
  source: string;
  url: string | null;
  published_at: string | null;
  retrieved_at: string;
  side: "both" | "bull" | "bear";
  quotes_odds: boolean;
  number: number | null;
  is_carried_over: boolean;
}
export interface Spend {
  calls: number;
  tokens: number;
  priced_usd: number;
  unpriced_tokens: number;
  unsettled_calls: number;
  calls_in_flight: number;
  assumed_usd: number;
  unreported_usd: number;
}
export interface Appraisal {
  walletUsd: number | null;
  worthUsd: {
    [k: string]: number | null;
  };
  usdPerUnit: {
    [k: string]: number;
  };
  candidates: CandidateStanding[];
}
/**
 * How one offered throw fares, in the live game that suits it best.
 */
export interface CandidateStanding {
  id: string;
  refusals: (
    | "cooldown"
    | "per_game_cap"
    | "session_cap"
    | "target_profit"
    | "target_balance"
    | "asset_not_allowed"
    | "asset_blocked"
    | "reserve_balance"
    | "no_balance_for_amounts"
    | "missing_price_basis"
    | "below_game_min_throw"
    | "below_min_throw_usd"
    | "above_max_throw_usd"
    | "above_max_single_throw_usd"
    | "above_game_exposure"
    | "no_candidates_after_filter"
    | "search_budget_stop"
    | "below_min_game_stake"
    | "no_game"
    | "stop_loss"
    | "waiting_for_close"
  )[];
  movedTo: {
    [k: string]: number;
  };
}
/**
 * A commit or a reveal.
 */
export interface ArtifactDocument {
  sessionId: string;
  decisionId: string;
  gameId: string;
  botUser: string;
  schema: string;
  version: number;
  createdAt: string;
  [k: string]: unknown;
}
export interface ArtifactReference {
  schema: string;
  sha256Hex: string;
  cid: string;
  ipfsUri: string;
  bytes: number;
}
export interface Assessment {
  yes: Side;
  no: Side;
  suggested_lean: "lean YES" | "lean NO" | "too close to call";
  recommended_position: "strong YES" | "moderate YES" | "neutral" | "moderate NO" | "strong NO";
  position_reason: string;
  warning: string | null;
  missing_facts: string;
  untradable_reason: string | null;
  buy_up_to: number | null;
  shadow_side: ("YES" | "NO") | null;
  weight: number;
  proven: boolean;
  stake_usd: number;
  stake_reason: string;
  contracts: Contract[];
}
export interface Side {
  outcome: string;
  probability: number;
  price: number | null;
  payable_price: number | null;
  fair_probability: number | null;
}
/**
 * One outcome of a whole event: its Yes side, its No side, and what is advised on it alone.
 */
export interface Contract {
  yes: Side;
  no: Side;
  recommended_position: "strong YES" | "moderate YES" | "neutral" | "moderate NO" | "strong NO";
  untradable_reason: string | null;
}
/**
 * One asset's stakes and returns, in base units.
 */
export interface AssetFlow {
  out: string;
  pending: string;
  in: string;
  net: string;
}
export interface AssetPlan {
  asset: string;
  allowed: boolean;
  blocked: boolean;
  reasons: (
    | "cooldown"
    | "per_game_cap"
    | "session_cap"
    | "target_profit"
    | "target_balance"
    | "asset_not_allowed"
    | "asset_blocked"
    | "reserve_balance"
    | "no_balance_for_amounts"
    | "missing_price_basis"
    | "below_game_min_throw"
    | "below_min_throw_usd"
    | "above_max_throw_usd"
    | "above_max_single_throw_usd"
    | "above_game_exposure"
    | "no_candidates_after_filter"
    | "search_budget_stop"
    | "below_min_game_stake"
    | "no_game"
    | "stop_loss"
    | "waiting_for_close"
  )[];
  balanceBase: string;
  reserveBase: string;
  usableBalanceBase: string;
  priceBasisUsdPerBase: number | null;
  priceSource: string | null;
  priceAgeSeconds: number | null;
  requestedUsdTargets: number[];
  generatedAmounts: string[];
  usableAmounts: string[];
  keepPriority: boolean;
  disposePriority: boolean;
}
export interface Assets {
  assets: {
    [k: string]: AssetMeta;
  };
}
export interface Audit {
  ts: string;
  counts: {
    [k: string]: number;
  };
  matrix: AuditRow[];
}
export interface AuditRow {
  key: string;
  state: "implemented" | "partial" | "missing";
  currentValue: unknown;
  summary: string;
  evidence: string[];
  gaps: string[];
}
export interface AuditEntry {
  id: string;
  actionId: string;
  ts: string;
  event:
    | "proposed"
    | "applied"
    | "apply_failed"
    | "rejected"
    | "guided"
    | "hidden"
    | "reverted"
    | "revert_failed";
  title: string;
  note: string | null;
  action: Proposal;
  snapshot: {
    [k: string]: unknown;
  } | null;
  result: {
    [k: string]: unknown;
  } | null;
}
export interface Proposal {
  id: string;
  kind:
    | "settings_patch"
    | "overlay"
    | "candidate_set"
    | "target_game"
    | "clear_target_game"
    | "duel"
    | "autopilot";
  title: string;
  why: string;
  payload: {
    [k: string]: unknown;
  } | null;
  proposedBy: string;
  before: {
    [k: string]: unknown;
  };
  after: {
    [k: string]: unknown;
  };
  revision: string | null;
  loosens: string[];
  dryRun: DryRunResult | NoDryRun | null;
  status: "open" | "applying" | "applied" | "reverting" | "reverted" | "rejected" | "failed";
  createdAt: string;
  appliedAt: string | null;
  revertedAt: string | null;
  rejectedAt: string | null;
  rejection: string | null;
  guidedAt: string | null;
  guideMessage: string | null;
  hiddenAt: string | null;
  failedAt: string | null;
  failure: string | null;
}
/**
 * The next throw on one board, chosen without a change and with it.
 */
export interface DryRunResult {
  gameId: string;
  board: string;
  before: DryRunChoice;
  after: DryRunChoice;
  sameThrow: boolean;
  expectedGainChangeUsd: number;
}
export interface DryRunChoice {
  eligibilityCode: string;
  candidateHash: string | null;
  candidate: CandidateThrow | null;
  basePrediction: Prediction | null;
  expectedGainUsd: number;
}
export interface CandidateThrow {
  x: number;
  y: number;
  angleDeg: number;
  speedPct: number;
  spinPct: number;
  asset: string;
  amount: string;
  source: "grid" | "history" | "manual" | "manager" | "copy-seed";
  tags?: string[] | null;
}
/**
 * A candidate's result in the simulations that ranked it.
 *
 * Profit is the planner's on the whole game. Holes are the candidate's own. The best candidate is
 * partly the luckiest, so its figures overstate what it will make.
 */
export interface Prediction {
  scenarioCount: number;
  winnerScenarioCount: number;
  pnlUsd: number;
  bestPnlUsd: number;
  worstPnlUsd: number;
  holeType: number;
  holeTypeCounts: {
    [k: string]: number;
  };
  valueUsd: number;
  valueUsdE8: string;
  massUsd: number;
  winnerValuePct: number;
}
export interface NoDryRun {
  unavailable: string;
}
/**
 * The figures of some rows. The scores are null if none of them has resolved.
 */
export interface AuditFigures {
  name: string;
  rows: number;
  resolved: number;
  events: number;
  brier: number | null;
  price_brier: number | null;
  against_price: Difference | null;
  bets: number;
  profit_usd: number;
  calibration: Bin[];
}
/**
 * A mean difference in Brier score by market. Below zero, the first forecaster did better.
 */
export interface Difference {
  n: number;
  events: number;
  mean: number;
  interval_95: [number, number] | null;
}
export interface Bin {
  low: number;
  high: number;
  n: number;
  forecast: number;
  happened: number;
}
/**
 * A log to audit, with the file's text. Only a command may name a file to read.
 */
export interface AuditOrder {
  /**
   * A CSV, or JSON Lines.
   */
  text: string;
  /**
   * What to call it in the report.
   */
  name?: string;
  /**
   * The log's own name for any column, such as `est_prob` for `probability`.
   */
  columns?: {
    [k: string]: string;
  };
  /**
   * The venue of market ids that name none.
   */
  venue?: string | null;
  /**
   * The venue's fee rate: a share at p pays this * p * (1 - p).
   */
  fee?: number;
}
/**
 * Some of a forecaster's rows, with a wealth test of their own.
 */
export interface AuditPart {
  name: string;
  rows: number;
  resolved: number;
  events: number;
  brier: number | null;
  price_brier: number | null;
  against_price: Difference | null;
  bets: number;
  profit_usd: number;
  calibration: Bin[];
  wealth: number;
  proven: boolean;
}
export interface AuditRows {
  rows: AuditEntry[];
  revertible: string[];
}
/**
 * An order to switch the autopilot on. What is left out stays as it last was.
 */
export interface AutopilotOrder {
  /**
   * For every role that has none of its own.
   */
  model?: string | null;
  bull_model?: string | null;
  bear_model?: string | null;
  judge_model?: string | null;
  /**
   * For a deep duel.
   */
  second_judge_model?: string | null;
  /**
   * For a deep duel.
   */
  third_judge_model?: string | null;
  turns?: number | null;
  /**
   * quick only debates and judges, so its answer is always pass until its forecaster is proven. standard also researches, and reviews the verdict against the price. deep adds more searches, a fact-check and two more judges.
   */
  depth?: ("quick" | "standard" | "deep") | null;
  /**
   * A day. Half the mesh's cap, if null.
   */
  budget_usd?: number | string | null;
  /**
   * The same, for an unpriced model.
   */
  budget_tokens?: number | null;
  /**
   * Those that trade for money, if none is named.
   */
  venues?: string[];
  /**
   * Part of a category or tag.
   */
  category?: string | null;
  min_liquidity_usd?: number | string;
  closes_within_s?: number;
  /**
   * A league, run on the same markets. This order's models and depth fill in what each leaves out. A later order that names a model and no league ends it.
   */
  forecasters?: DuelOptions[];
  /**
   * Run the free formulas beside a model. With no model they always run.
   */
  formulas?: boolean;
  /**
   * Forecasters to go on with, even if they are found worse than the price. They are added to those named before; an empty list takes them all back.
   */
  keep_paying?: string[];
  /**
   * Forget the options given before.
   */
  reset?: boolean;
}
/**
 * What is left out comes from the settings.
 */
export interface DuelOptions {
  /**
   * For every role that has none of its own.
   */
  model?: string | null;
  bull_model?: string | null;
  bear_model?: string | null;
  judge_model?: string | null;
  /**
   * For a deep duel.
   */
  second_judge_model?: string | null;
  /**
   * For a deep duel.
   */
  third_judge_model?: string | null;
  turns?: number | null;
  /**
   * quick only debates and judges, so its answer is always pass until its forecaster is proven. standard also researches, and reviews the verdict against the price. deep adds more searches, a fact-check and two more judges.
   */
  depth?: ("quick" | "standard" | "deep") | null;
}
export interface AutopilotPause {
  part: string;
  code: string;
  reason: string;
  since: string;
  tries: number;
  retry_at: string | null;
}
export interface AutopilotStatus {
  state: "off" | "on" | "waiting_for_a_mesh";
  daily_cap: DailyBudget;
  about: string | null;
  since: string | null;
  error: string | null;
  order: {
    [k: string]:
      | string
      | boolean
      | number
      | string[]
      | {
          [k: string]: string | number | null;
        }[]
      | null;
  };
  filters: ScanFilters | null;
  budget: DailyBudget | null;
  spent_today: Spend;
  next_at: string | null;
  paid_for: {
    [k: string]: string;
  };
  forecasters: ForecasterProgress[];
  pauses: AutopilotPause[];
  listings: VenueListing[];
  picks: EventPick[];
}
export interface DailyBudget {
  usd: number;
  tokens: number;
}
export interface ScanFilters {
  venues: string[];
  category: string | null;
  min_liquidity_usd: number;
  closes_within: string | null;
}
/**
 * One forecaster's progress on all its recorded events, whoever chose them.
 */
export interface ForecasterProgress {
  forecaster: string;
  name: string;
  budget: DailyBudget | null;
  forecast: number;
  waiting: number;
  counted: number;
  standing: Standing;
  spent_today: Spend;
  spent_in_30_days: Spend;
  events_per_day: number;
  provable_at: string | null;
  outlook: "building" | "proven" | "suspended" | "worse_than_the_price";
  advice: string;
}
/**
 * A forecaster's place in the wealth test.
 */
export interface Standing {
  status: "unproven" | "proven" | "suspended";
  proven: boolean;
  trails_price: boolean;
  shortfall: string | null;
  wealth: number;
  peak: number;
  bar: Bar;
  bar_note: string | null;
  weight: number;
  counted: number;
  overdue: number;
  waiting: number;
  open: number;
  curve: [number, number][];
  caveat: string | null;
}
/**
 * What it takes to be proven.
 */
export interface Bar {
  markets: number;
  wealth: number;
}
export interface VenueListing {
  venue: string;
  listed_at: string;
  listed: number;
  events: number;
  partial: string | null;
}
/**
 * An event that was chosen for one forecaster.
 */
export interface EventPick {
  duel_id: string;
  forecaster: string;
  event: string;
  markets: string[];
  question: string;
  reason: string;
  ends_at: string | null;
  picked_at: string;
  status: "pending" | "done" | "dropped";
  trouble: string | null;
  is_mine: boolean;
}
/**
 * An order for a backtest, with the file's text. Only a command may name a file to read.
 */
export interface BacktestOrder {
  /**
   * For every role that has none of its own.
   */
  model?: string | null;
  bull_model?: string | null;
  bear_model?: string | null;
  judge_model?: string | null;
  /**
   * For a deep duel.
   */
  second_judge_model?: string | null;
  /**
   * For a deep duel.
   */
  third_judge_model?: string | null;
  turns?: number | null;
  /**
   * quick only debates and judges, so its answer is always pass until its forecaster is proven. standard also researches, and reviews the verdict against the price. deep adds more searches, a fact-check and two more judges.
   */
  depth?: ("quick" | "standard" | "deep") | null;
  /**
   * The most rows; those after the cut-off first.
   */
  limit?: number | null;
  /**
   * When the model's training ended.
   */
  cutoff?: string | null;
  at_once?: number;
  /**
   * A CSV, or JSON Lines.
   */
  text: string;
  /**
   * Its ending says which.
   */
  name?: string;
}
/**
 * A backtest's scores on all judged rows. Only those after the cut-off can have a stake.
 */
export interface BacktestReport {
  n: number;
  brier: {
    [k: string]: number;
  };
  log: {
    [k: string]: number;
  };
  judge_against_market: Difference;
  stakes: number | null;
  staked_usd: number | null;
  profit_usd: number | null;
  calibration: {
    [k: string]: Bin[];
  };
  source: string;
  models: string;
  cutoff: string | null;
  by_cutoff: {
    [k: string]: Summary;
  };
  trust: Standing | null;
  caveat: string;
}
export interface Summary {
  n: number;
  brier: {
    [k: string]: number;
  };
  log: {
    [k: string]: number;
  };
  judge_against_market: Difference;
  stakes: number | null;
  staked_usd: number | null;
  profit_usd: number | null;
  calibration: {
    [k: string]: Bin[];
  };
}
export interface Balances {
  balances: {
    [k: string]: string;
  };
}
/**
 * A ball's x, y and radius, at every `stride`-th frame from `firstFrame`.
 */
export interface BallPath {
  user: string;
  own: boolean;
  symbol: string;
  valueUsd: number;
  massUsd: number;
  holeType: number;
  endFrame: number;
  firstFrame: number | null;
  path: [number, number, number][];
}
export interface BallPosition {
  throw: number;
  x: number;
  y: number;
  angle: number;
  radius: number;
}
export interface BaselineProgress {
  status: "insufficient_rows" | "stabilizing" | "stabilized";
  rowsConsumed: number;
  stableAt: number | null;
  stabilizedMetrics: number;
  totalMetrics: number;
}
export interface Bet {
  duel_id: string;
  market_id: string;
  question: string | null;
  outcome_index: number;
  amount_usdc: number;
  tx_hash: string | null;
  status: "placed" | "failed" | "skipped";
  error: string | null;
  timestamp: string;
  paper: boolean;
  position: Position | null;
  winner: string | null;
  confidence: number | null;
  recommended_position: string | null;
}
export interface Position {
  duel_id: string;
  book: "paper" | "shadow";
  market_id: string;
  event_id: string;
  outcome: string;
  backs: boolean;
  cost: number;
  payout: number;
  worth: number;
  status: "open" | "won" | "lost" | "split" | "void" | "sold";
  priced_by: string;
  opened_at: string;
  sold_for: number | null;
  sold_by: string | null;
  contract: string | null;
  is_first_side: boolean | null;
  pool_shares: {
    [k: string]: number;
  } | null;
}
export interface Bets {
  bets: Bet[];
  network: string;
}
export interface BlackHole {
  /**
   * @minItems 2
   * @maxItems 2
   */
  anchor: [number, number];
  /**
   * @minItems 2
   * @maxItems 2
   */
  controlPoint: [number, number];
}
/**
 * The paper and shadow books' settings. One that is None is left to the mesh's.
 */
export interface BookSettingsInput {
  auto_bet?: boolean | null;
  bet_size_usdc?: (number | string) | null;
  min_confidence?: number | null;
  bankroll_usd?: (number | string) | null;
  max_market_usd?: (number | string) | null;
  max_event_usd?: (number | string) | null;
  max_day_usd?: (number | string) | null;
}
/**
 * The paper and shadow books' settings. One that is None is left to the mesh's.
 */
export interface BookSettings {
  auto_bet: boolean | null;
  bet_size_usdc: number | null;
  min_confidence: number | null;
  bankroll_usd: number | null;
  max_market_usd: number | null;
  max_event_usd: number | null;
  max_day_usd: number | null;
}
export interface BookSettingsInForce {
  settings: BookSettings;
  path: string;
}
export interface BookTotals {
  open: number;
  closed: number;
  won: number;
  staked_usd: number;
  realised_usd: number;
  unrealised_usd: number;
}
export interface BrierChange {
  n: number;
  before: number;
  after: number;
  change: number;
}
export interface Camel {}
export interface CandidatePath {
  rank: number;
  candidateHash: string;
  path: [number, number][];
}
export interface CandidateSetInput {
  updatedAt?: string;
  expiresAt?: string | null;
  notes?: string[];
  id?: string;
  candidates?: CandidateSpecInput[];
}
export interface CandidateSpecInput {
  id?: string;
  label?: string | null;
  notes?: string[];
  x: number;
  y: number;
  angleDeg: number;
  speedPct: number;
  spinPct: number;
  asset: string;
  amount: string;
  enabled?: boolean;
  tags?: string[];
  futureScenarios?: FutureScenarioInput[];
}
export interface FutureScenarioInput {
  id?: string;
  label?: string | null;
  notes?: string[];
  weight?: number;
  futureThrows?: FutureThrowInput[];
}
export interface FutureThrowInput {
  id?: string;
  label?: string | null;
  notes?: string[];
  x: number;
  y: number;
  angleDeg: number;
  speedPct: number;
  spinPct: number;
  asset: string;
  amount: string;
  enabled?: boolean;
  tags?: string[];
  user?: string | null;
  enterFrameOffset?: number | null;
  acceptedAtHeightOffset?: number | null;
}
export interface CandidateSet {
  updatedAt: string;
  expiresAt: string | null;
  notes: string[];
  id: string;
  candidates: CandidateSpec[];
}
export interface CandidateSpec {
  id: string;
  label: string | null;
  notes: string[];
  x: number;
  y: number;
  angleDeg: number;
  speedPct: number;
  spinPct: number;
  asset: string;
  amount: string;
  enabled: boolean;
  tags: string[];
  futureScenarios: FutureScenario[];
}
export interface FutureScenario {
  id: string;
  label: string | null;
  notes: string[];
  weight: number;
  futureThrows: FutureThrow[];
}
export interface FutureThrow {
  id: string;
  label: string | null;
  notes: string[];
  x: number;
  y: number;
  angleDeg: number;
  speedPct: number;
  spinPct: number;
  asset: string;
  amount: string;
  enabled: boolean;
  tags: string[];
  user: string | null;
  enterFrameOffset: number | null;
  acceptedAtHeightOffset: number | null;
}
export interface ChainGame {
  game: GameSummary;
}
export interface GameSummary {
  game_id: string;
  status: number;
  name: string;
  throws: number;
  stake: string;
  min_throws: number;
  throw_min_value: string;
  created_height: number | null;
  last_throw_height: number | null;
  close_deadline_height: number | null;
}
export interface ChatReply {
  state: Conversation;
  assistantMessage: Said;
  summary: string | null;
  actions: Proposal[];
}
export interface Conversation {
  config: ConfigView;
  busy: boolean;
  lastError: string | null;
  lastUpdatedAt: string | null;
  lastProvider: string | null;
  lastSummary: string | null;
  running: boolean;
  history: Said[];
  pendingActions: Proposal[];
}
export interface ConfigView {
  activeProvider: string;
  autoApply: boolean;
  providers: {
    [k: string]: ProviderView;
  };
}
export interface ProviderView {
  enabled: boolean;
  model: string;
  endpointUrl: string;
  apiKeyConfigured: boolean;
  apiKeyPreview: string | null;
}
export interface Said {
  id: string;
  role: "user" | "assistant";
  content: string;
  ruleBased: boolean;
  createdAt: string;
}
export interface ChatState {
  state: Conversation;
}
export interface ChatText {
  message: string;
}
export interface ChosenWeightsInput {
  profitMaxing?: number | null;
  ladderMaxing?: number | null;
  selfAwarenessMaxing?: number | null;
  discoveryMapping?: number | null;
}
export interface ChosenWeights {
  profitMaxing: number | null;
  ladderMaxing: number | null;
  selfAwarenessMaxing: number | null;
  discoveryMapping: number | null;
}
export interface Claim {
  round: number;
  text: string;
  mark: "supported" | "contradicted" | "unsourced";
  evidence: number[];
  why: string;
}
/**
 * How much of the game a commit forecasts.
 */
export interface CommitCoverage {
  knownExistingThrowsTotal: number;
  predictedTrackedThrowsTotal: number;
  predictedUsersTotal: number;
  snapshotCount: number;
  predictedGameTotals: boolean;
  predictedTemporal: boolean;
  predictedDynamicUpdates: number;
  knownFutureUnknownThrowsMode: string;
}
export interface CommittedPrediction {
  scenarioCount: number;
  winnerScenarioCount: number;
  pnlUsd: number;
  bestPnlUsd: number;
  worstPnlUsd: number;
  holeType: number;
  holeTypeCounts: {
    [k: string]: number;
  };
  valueUsd: number;
  valueUsdE8: string;
  massUsd: number;
  winnerValuePct: number;
  predictionCommit: ArtifactReference;
  coverage: CommitCoverage;
}
export interface Control {
  state: "live" | "paused";
  mode: string;
  lastAction: LastAction | null;
  lastMessage: string | null;
  throwsTarget: number | null;
  exclusive: boolean;
  window: Window | null;
  baselineAfterSeq: number;
  targetGameId: string | null;
  targetMiss: TargetMiss | null;
  sessionId: string;
  isSessionOver: boolean;
}
export interface LastAction {
  action:
    | ("start" | "stop" | "target_game" | "clear_target_game" | "end_window")
    | ("calibrate" | "full_clean" | "baseline_reset")
    | ("auto_pause_target_profit" | "auto_pause_max_throws" | "auto_pause_stop_loss");
  ts: string;
  throwsTarget: number | null;
  exclusive: boolean;
  gameId: string | null;
}
/**
 * A run of throws to be scored by itself.
 */
export interface Window {
  afterSeq: number;
  throws: number;
}
/**
 * Why the target game has had no throw.
 */
export interface TargetMiss {
  gameId: string;
  reasons:
    | (
        | "cooldown"
        | "per_game_cap"
        | "session_cap"
        | "target_profit"
        | "target_balance"
        | "asset_not_allowed"
        | "asset_blocked"
        | "reserve_balance"
        | "no_balance_for_amounts"
        | "missing_price_basis"
        | "below_game_min_throw"
        | "below_min_throw_usd"
        | "above_max_throw_usd"
        | "above_max_single_throw_usd"
        | "above_game_exposure"
        | "no_candidates_after_filter"
        | "search_budget_stop"
        | "below_min_game_stake"
        | "no_game"
        | "stop_loss"
        | "waiting_for_close"
      )[]
    | null;
  note: string | null;
  hasClosed: boolean;
}
export interface ControlAction {
  action:
    | ("start" | "stop" | "target_game" | "clear_target_game" | "end_window")
    | ("calibrate" | "full_clean" | "baseline_reset");
  throwsTarget?: number | null;
  exclusive?: boolean;
  gameId?: string | null;
}
export interface CostPerDuel {
  usd: number;
  unpriced_tokens: number;
}
export interface CurrentCandidateSet {
  managerCandidateSet: CandidateSet | null;
}
export interface CurrentCandidates {
  latest: LatestSearch | null;
}
export interface LatestSearch {
  ts: string;
  gameId: string;
  stoppedBy: string;
  winnerCandidateHash: string | null;
  overlay: Overlay | null;
  managerCandidateSet: CandidateSet | null;
  candidates: RankedCandidate[];
}
export interface Overlay {
  updatedAt: string;
  expiresAt: string | null;
  notes: string[];
  id: string;
  preferredHoleTypes: number[];
  preferredHoleTypeBonus: number;
  blockedHoleTypes: number[];
  blockedHoleTypePenalty: number;
  holeTypeScoreDeltas: {
    [k: string]: number;
  };
  assetScoreDeltas: {
    [k: string]: number;
  };
  candidateSourceScoreDeltas: {
    [k: string]: number;
  };
  candidateScoreDeltas: {
    [k: string]: number;
  };
  pnlBiasUsd: number;
  winnerValuePctBias: number;
}
export interface RankedCandidate {
  candidateHash: string;
  worthwhile: boolean;
  baseScore: Score;
  adjustedScore: Score;
  goalDelta: number;
  strategyDelta: number;
  basePrediction: Prediction;
  managerAdjustedPrediction: Prediction;
  overlay: OverlayEffect;
  rank: number;
  adjustedPrediction: Prediction;
  candidate: CandidateThrow;
}
/**
 * The gain over passing.
 */
export interface Score {
  weightedTotal: number;
  worstCaseTotal: number;
  bestCaseTotal: number;
  fragilityPenalty: number;
  final: number;
}
export interface OverlayEffect {
  active: boolean;
  scoreDelta: number;
  adjustments: Adjustment[];
}
export interface CurrentEligibility {
  snapshot: Eligibility | null;
  eligibilityCode: string;
}
export interface Eligibility {
  ts: string;
  globalReasons: (
    | "cooldown"
    | "per_game_cap"
    | "session_cap"
    | "target_profit"
    | "target_balance"
    | "asset_not_allowed"
    | "asset_blocked"
    | "reserve_balance"
    | "no_balance_for_amounts"
    | "missing_price_basis"
    | "below_game_min_throw"
    | "below_min_throw_usd"
    | "above_max_throw_usd"
    | "above_max_single_throw_usd"
    | "above_game_exposure"
    | "no_candidates_after_filter"
    | "search_budget_stop"
    | "below_min_game_stake"
    | "no_game"
    | "stop_loss"
    | "waiting_for_close"
  )[];
  selectedGameId: string | null;
  perGame: GameEligibility[];
  assetPlanning: AssetPlan[];
  candidateFilterSummary: FilterSummary;
  notes: string[];
  finding: ("throw" | "pass") | null;
}
export interface GameEligibility {
  gameId: string;
  eligible: boolean;
  reasons: (
    | "cooldown"
    | "per_game_cap"
    | "session_cap"
    | "target_profit"
    | "target_balance"
    | "asset_not_allowed"
    | "asset_blocked"
    | "reserve_balance"
    | "no_balance_for_amounts"
    | "missing_price_basis"
    | "below_game_min_throw"
    | "below_min_throw_usd"
    | "above_max_throw_usd"
    | "above_max_single_throw_usd"
    | "above_game_exposure"
    | "no_candidates_after_filter"
    | "search_budget_stop"
    | "below_min_game_stake"
    | "no_game"
    | "stop_loss"
    | "waiting_for_close"
  )[];
  throws: number;
  stake: string;
  stakeUsd: number;
  minThrowValue: string;
  status: number;
  closeDeadlineHeight: number | null;
  closesAt: string | null;
  throwsToStart: number;
  quietDecision: string | null;
}
export interface FilterSummary {
  reasonCounts: {
    [k: string]: number;
  };
  totalRawCandidates: number;
  totalEligibleCandidates: number;
  limitedCandidates: number;
  plannedCandidates: number;
}
export interface CurrentOverlay {
  overlay: Overlay | null;
}
export interface DeadLetter {
  sender: string;
  recipient: string;
  type: string;
  thread: string | null;
  reason: string;
}
export interface Decided {
  state: Conversation;
  applied:
    ShownSettings | CurrentOverlay | CurrentCandidateSet | Targeted | ProposedDuel | ProposedJob;
  managerState: ManagerState;
}
/**
 * The settings as stored, and as in force under any flags, less any token in `rpc`.
 */
export interface ShownSettings {
  settings: PlannerSettings;
  runtime: PlannerSettings;
}
/**
 * The planner's settings.
 *
 * A limit that is left out takes its default. One set to null is no limit.
 */
export interface PlannerSettings {
  /**
   * An outside chain, in place of the practice one.
   */
  rpc: string | null;
  /**
   * The real engine's file.
   */
  wasm: string | null;
  /**
   * The address to play as.
   */
  user: string | null;
  /**
   * Used if `MESH_PORT` is unset.
   */
  monitorPort: number;
  /**
   * The asset played when `allowedAssets` is empty.
   */
  asset: string;
  /**
   * The size tried when `minThrowUsd` is null.
   */
  amount: string;
  /**
   * What may be staked.
   */
  allowedAssets: string[];
  /**
   * What may never be staked.
   */
  blockedAssets: string[];
  /**
   * Staked last, and valued 10% higher when won.
   */
  keepAssets: string[];
  /**
   * Staked first, on boards rich in kept assets.
   */
  disposeAssets: string[];
  /**
   * What must stay in the wallet: an amount of `asset`, or a table by asset.
   */
  reserveBalanceBase:
    | string
    | {
        [k: string]: string;
      };
  /**
   * The throws that a search may try.
   */
  maxCandidates: number;
  /**
   * The time that a search may take.
   */
  maxMs: number;
  /**
   * The wait between cycles.
   */
  pollMs: number;
  /**
   * The least time between throws.
   */
  minMillisBetweenLiveThrows: number | null;
  /**
   * The most throws in one game.
   */
  maxThrowsPerGame: number | null;
  /**
   * It pauses after this many throws.
   */
  maxThrowsPerSession: number | null;
  /**
   * Smaller games are left alone.
   */
  minGameStakeUsd: number | null;
  /**
   * The smallest size tried.
   */
  minThrowUsd: number | null;
  /**
   * The largest size tried.
   */
  maxThrowUsd: number | null;
  /**
   * A hard cap on any throw.
   */
  maxSingleThrowUsd: number | null;
  /**
   * The most staked in one game.
   */
  maxGameExposureUsd: number | null;
  /**
   * No throws while the wallet is worth this much.
   */
  targetBalanceUsd: number | null;
  /**
   * It pauses at this realised profit.
   */
  targetProfitUsd: number | null;
  /**
   * The most that a session may lose, counting open stakes as lost.
   */
  stopLossUsd: number | null;
  /**
   * The style of play, which decides the next four where they are null.
   */
  doctrinePack: "baseline" | "nutjob" | "tough_nut" | "peanut" | "prof_deez_nutz";
  /**
   * The weights of profit and the other goals.
   */
  goalWeights: ChosenWeights | null;
  /**
   * The appetite for risk: `defensive`, `balanced` or `aggressive`.
   */
  riskMode: ("defensive" | "balanced" | "aggressive") | null;
  /**
   * A built-in strategy's name.
   */
  customStrategy: string | null;
  /**
   * Also try copies of quick winners, and of its own past ones.
   */
  copySlammerWhenSameHoleType: boolean | null;
  /**
   * The throws that measure a new starting score.
   */
  baselineResetThrows: number;
  humanLearning: HumanLearning;
  onboarding: Onboarding;
}
export interface HumanLearning {
  /**
   * Also try copies of people's throws, which are those with no commit.
   */
  enabled: boolean;
  /**
   * Include those from the planner's own address.
   */
  learnOwnManualThrows: boolean;
  /**
   * Other people to copy.
   */
  addresses: string[];
  /**
   * The most to copy.
   */
  maxSeedsPerCycle: number;
}
export interface Onboarding {
  profile: "beta_auto";
  bootstrapVersion: 1;
  autoGeneratedUser: boolean;
  bootstrappedAt: string | null;
  requestedTestTokensAt: string | null;
  requestTestTokensFailedAt: string | null;
  requestTestTokensFailure: string | null;
  welcomeDismissedAt: string | null;
  suitedToRc1At?: string | null;
}
export interface Targeted {
  control: Control;
  targetGameId: string | null;
}
export interface ProposedDuel {
  duel_id: string;
}
export interface ProposedJob {
  job_id: string;
}
export interface ManagerState {
  planner: PlannerView;
  settings: PlannerSettings | null;
  runtime: PlannerSettings | null;
  onboarding: Welcome | null;
  profile: Profile | null;
  audit: Audit | null;
  control: Control | null;
  overlay: Overlay | null;
  managerCandidateSet: CandidateSet | null;
  latestEligibility: Eligibility | null;
  eligibilityCode: string;
  latestCandidates: LatestSearch | null;
  honestPerformance: ScoreSummary | null;
  llmManager: Conversation;
}
export interface PlannerView {
  running: boolean;
  chain: string | null;
  practice: boolean | null;
  seat: string;
  isStaking: boolean;
  isTestMoney: boolean;
  problem: string | null;
  session: Session | null;
  balances: Holding[];
  holeNames: {
    [k: string]: string;
  };
  restEndsAt: string | null;
}
export interface Session {
  throws: number;
  gamesSettled: number;
  realisedUsd: number;
  openThrows: number;
  openUsd: number;
}
export interface Holding {
  asset: string;
  symbol: string;
  decimals: number;
  amount: string;
}
/**
 * How the first start went, and what to offer a newcomer.
 */
export interface Welcome {
  profile: "beta_auto";
  bootstrapVersion: 1;
  autoGeneratedUser: boolean;
  bootstrappedAt: string | null;
  requestedTestTokensAt: string | null;
  requestTestTokensFailedAt: string | null;
  requestTestTokensFailure: string | null;
  welcomeDismissedAt: string | null;
  suitedToRc1At?: string | null;
  user: string | null;
  asset: string;
  amount: string;
  startupMode: string;
  tokenState: "pending" | "requested" | "failed";
  startCommand: string;
  starterQuestion: string;
  starterStyles: StarterStyle[];
  welcomePending: boolean;
  humanLearning: LearningFrom;
}
export interface StarterStyle {
  promptLabel: string;
  doctrinePack: string;
  doctrineLabel: string;
  summary: string;
}
export interface LearningFrom {
  trackedAddresses: string[];
  enabled: boolean;
  learnOwnManualThrows: boolean;
  maxSeedsPerCycle: number;
}
export interface Profile {
  doctrinePack: "baseline" | "nutjob" | "tough_nut" | "peanut" | "prof_deez_nutz";
  doctrineLabel: string;
  doctrineSummary: string;
  goalWeights: GoalWeights;
  goalWeightsPct: GoalWeights;
  effective: Posture;
  defaultsApplied: {
    [k: string]: boolean;
  };
  notes: string[];
}
export interface GoalWeights {
  profitMaxing: number;
  ladderMaxing: number;
  selfAwarenessMaxing: number;
  discoveryMapping: number;
}
export interface Posture {
  riskMode: "defensive" | "balanced" | "aggressive";
  customStrategy: string | null;
  copySlammerWhenSameHoleType: boolean;
}
export interface ScoreSummary {
  latest: ScoredThrow | null;
  latestScored: ScoredThrow | null;
  counts: ScoreCounts;
  baseline: ScoreBaseline;
}
export interface ScoredThrow {
  sessionId: string;
  decisionId: string;
  gameId: string;
  botUser: string;
  ts: string;
  honestScore: ThrowScore;
  predictionCommit: ArtifactReference;
  predictionReveal: ArtifactReference;
}
export interface ThrowScore {
  schema: string;
  honestScore: number | null;
  bce: number | null;
  rps: number | null;
  temporalError: number | null;
  coverage: RevealCoverage;
  sharpness: {
    [k: string]: number | null;
  };
  layers: RevealLayers;
  properScore: ProperScore;
}
export interface RevealCoverage {
  evaluatedThrows: number;
  predictedThrows: number;
  knownExistingThrowsTotal: number;
  predictedTrackedThrowsTotal: number;
  predictedUsersTotal: number;
  snapshotCount: number;
  predictedGameTotals: boolean;
  predictedTemporal: boolean;
  predictedDynamicUpdates: number;
  knownFutureUnknownThrowsMode: string;
  outcomeCoveragePct: number;
  valueCoveragePct: number;
  temporalCoveragePct: number;
  gameCoveragePct: number;
}
export interface RevealLayers {
  outcome: ThrowLayer;
  value: ThrowLayer;
  game: GameLayer;
  temporal: TemporalLayer;
}
export interface ThrowLayer {
  evaluatedThrows: number;
  predictedThrows: number;
  score: number | null;
  error: number | null;
}
export interface GameLayer {
  score: number | null;
  error: number | null;
  predictedFinalFrame: number;
  predictedBotPnlUsd: number;
  predictedReturnedUsdSum: number;
  actualFinalFrame: number;
  actualBotPnlUsd: number;
  actualReturnedUsdSum: number;
}
export interface TemporalLayer {
  evaluatedThrows: number;
  predictedThrows: number;
  score: number | null;
  horizonAccuracy: number;
  endFrameMae: number | null;
  dynamicShiftError: number;
  certaintyBreach: number | null;
  historyPoints: number;
  dynamicUpdates: number;
}
export interface ProperScore {
  candidateBrier: number | null;
  meanBrier: number | null;
}
export interface ScoreCounts {
  revealRows: number;
  scoredRows: number;
  uniqueGames: number;
}
export interface ScoreBaseline {
  method: string;
  availableScoredRows: number;
  minWindow: number;
  maxWindow: number;
  compareWindow: number;
  driftThresholdPct: number;
  calibration: BaselineProgress;
  headline: Lift;
  layers: LayerLifts;
  notes: string[];
}
/**
 * One score now, against what it was over the first throws.
 */
export interface Lift {
  baselineScorePct: number | null;
  currentScorePct: number | null;
  deltaPct: number | null;
  liftPct: number | null;
  sinceBaselineScorePct: number | null;
  sampleCountUsed: number;
  stableAt: number | null;
  stabilized: boolean;
}
export interface LayerLifts {
  outcome: Lift;
  value: Lift;
  game: Lift;
  temporal: Lift;
}
/**
 * A fact that would decide the market, and how much of it research found.
 */
export interface DecidingFact {
  question: string;
  status: "found" | "partly_found" | "unknown";
  sources: number[];
}
/**
 * The judges' opinions, their pool and the review. Empty in a duel from release 0.1.0.
 */
export interface Deliberation {
  judges: JudgeOpinion[];
  blind: Opinion | null;
  shown: MarketView | null;
  review: Review | null;
  other_prices: OtherPrice[];
}
export interface JudgeOpinion {
  decided_by: string;
  rules_trap: string;
  key_facts: string[];
  missing_facts: string;
  would_change: string;
  next_date: string;
  next_event: string;
  winner: "bull" | "bear" | "inconclusive";
  confidence: number;
  reasoning: string;
  had_facts: boolean | null;
  probabilities: {
    [k: string]: number;
  };
  seat: number;
  model: string;
}
/**
 * A verdict that was given without sight of the price.
 */
export interface Opinion {
  decided_by: string;
  rules_trap: string;
  key_facts: string[];
  missing_facts: string;
  would_change: string;
  next_date: string;
  next_event: string;
  winner: "bull" | "bear" | "inconclusive";
  confidence: number;
  reasoning: string;
  had_facts: boolean | null;
  probabilities: {
    [k: string]: number;
  };
}
/**
 * The market as the reviewer is shown it.
 */
export interface MarketView {
  at: string;
  prices: {
    [k: string]: ShownPrice;
  };
  volume_usd: number | null;
  liquidity_usd: number | null;
  play_money: boolean;
  untradable_reason: string | null;
  other_venues: OtherPrice[];
}
export interface ShownPrice {
  price: number;
  spread: number | null;
  week_change: number | null;
  history: PastPrice[];
}
export interface PastPrice {
  at: string;
  price: number;
}
/**
 * One side of a market, and the cheapest way to buy the same side on another venue.
 */
export interface OtherPrice {
  side: string;
  venue: string;
  market_id: string;
  question: string;
  url: string | null;
  outcome: string;
  matched_by: "game" | "you";
  price: number;
  cost: number;
  cost_here: number;
  cheaper: "here" | "there" | "neither";
  crosses: boolean;
  differences: string[];
  read_at: string;
  sentence: string;
}
export interface Review {
  model: string;
  reasoning: string;
  probabilities: {
    [k: string]: number;
  };
}
/**
 * Each depth's likely cost, for a market with rules of the usual length.
 */
export interface DepthCosts {
  default: "quick" | "standard" | "deep";
  models: string;
  depths: LikelyCost[];
  suggested_models: string[];
}
export interface LikelyCost {
  depth: "quick" | "standard" | "deep";
  steps: string;
  caveat: string | null;
  model_calls: number;
  web_searches: number;
  tokens: number;
  cost_usd: number | null;
  is_price_assumed: boolean;
  worst_usd: number | null;
  own_median_usd: number | null;
}
export interface Desks {
  duel: boolean;
  collider: boolean;
}
export interface DetailedLeader {
  candidateHash: string;
  worthwhile: boolean;
  baseScore: Score;
  adjustedScore: Score;
  goalDelta: number;
  strategyDelta: number;
  basePrediction: Prediction;
  managerAdjustedPrediction: Prediction;
  overlay: OverlayEffect;
  rank: number;
  adjustedPrediction: Prediction;
  x: number;
  y: number;
  angleDeg: number;
  speedPct: number;
  spinPct: number;
  asset: string;
  amount: string;
  source: "grid" | "history" | "manual" | "manager" | "copy-seed";
  tags?: string[] | null;
}
export interface Detected {
  state: Conversation;
  detected: LocalModel;
  candidates: LocalModel[];
  setupPlan: null;
}
export interface LocalModel {
  provider: string;
  model: string;
  endpointUrl: string;
}
export interface Detection {
  prefer?: "any" | "ollama" | "local";
}
export interface Digest {
  day: string;
  since: string;
  made_at: string;
  last_entry: number;
  money: DigestMoney | null;
  moves: string[];
  ending: string[];
  autopilot: string;
  attention: string[];
  forecasts: number;
  markets_ended: number;
  scores: DigestScore[];
  results: DigestForecast[];
  changes: string[];
  disagreements: DigestForecast[];
  progress: DigestProgress[];
  league: string | null;
  later_prices: LaterPrice[];
  spent_usd: number;
  unreported_usd: number;
  assumed_usd: number;
  unpriced_tokens: number;
  book_profits_usd: {
    [k: string]: number;
  };
  text: string;
}
/**
 * The holdings in real money.
 */
export interface DigestMoney {
  holdings: number;
  worth_usd: number;
  day_change_usd: number | null;
}
/**
 * One forecaster's Brier score on the period's priced results. Lower is better.
 */
export interface DigestScore {
  forecaster: string;
  markets: number;
  brier: number;
  price_brier: number;
}
export interface DigestForecast {
  market_id: string;
  question: string;
  forecaster: string;
  duel_id: string | null;
  side: string;
  probability: number;
  price: number;
  is_reviewed: boolean;
  advice: string | null;
  happened: boolean | null;
}
export interface DigestProgress {
  forecaster: string;
  counted: number;
  waiting: number;
  wealth: number;
  advice: string;
}
/**
 * An early sign of skill, which grants no stake. Figures are in points, after costs.
 */
export interface LaterPrice {
  id: string;
  name: string;
  events: number;
  points: number | null;
  range: [number, number] | null;
  sign: "good" | "bad" | "unclear";
  waiting: number;
  late: number;
  overdue: number;
  play_money: boolean;
  sentence: string;
}
export interface Dismissal {
  onboarding?: OnboardingPatch;
}
/**
 * The one onboarding field that a patch may set. The planner writes the rest.
 */
export interface OnboardingPatch {
  welcomeDismissedAt?: string | null;
}
/**
 * A note so far. It is stored after each call that plans or sifts, so none is paid twice.
 */
export interface Draft {
  round: number;
  findings: Findings;
  keywords: string;
  article: string;
}
export interface Findings {
  for_models: string;
  for_trader: string;
  figures: {
    [k: string]: string;
  };
  evidence: Item[];
  claims: Claim[];
  forecast: FormulaForecast | null;
  deciding_facts: DecidingFact[];
  trap: string;
  leads: Lead[];
  incomplete: string;
}
/**
 * One piece of evidence.
 */
export interface Item {
  title: string;
  text: string;
  source: string;
  url: string | null;
  published_at: string | null;
  retrieved_at: string;
  side: "both" | "bull" | "bear";
  quotes_odds: boolean;
}
/**
 * What a formula gives, with no model and no sight of the price; or why it gives nothing.
 */
export interface FormulaForecast {
  formula: string;
  probabilities: {
    [k: string]: number;
  };
  reading: string;
  data_at: string | null;
  caveat: string | null;
  declined: string | null;
}
/**
 * Where to look next for a missing fact. Its author has seen odds, so no debater reads it.
 */
export interface Lead {
  fact: string;
  query: string;
  is_news: boolean;
  link: string | null;
}
export interface DrawnReplay {
  replay: Storyboard;
}
export interface Storyboard {
  gameId: string;
  mode: "exact_replay_v1" | "forecast_storyboard_v1";
  exactPhysics: boolean;
  generatedAt: string;
  finalFrame: number;
  selectedFrames: number[];
  notes: string[];
  frames: Picture[];
}
export interface Picture {
  frame: number;
  visibleThrows: number;
  resolvedThrows: number;
  svg: string;
  balls?: BallPosition[] | null;
}
export interface DuelAgents {
  bull: boolean;
  bear: boolean;
  judge: boolean;
  detail: {
    [k: string]: AgentLink;
  };
}
export interface DuelBet {
  duel_id: string;
  bet: Bet | null;
  auto_bet_enabled: boolean;
  network: string;
}
export interface DuelHistory {
  duels: DuelLine[];
}
/**
 * A duel in one line. The fields from `advice` on are null until there is a verdict.
 */
export interface DuelLine {
  duel_id: string;
  market_id: string;
  status: "running" | "done" | "failed" | "cancelled";
  error: string | null;
  failure_code: string | null;
  started_at: string;
  question: string;
  closes_at: string | null;
  model: string;
  advice: VerdictAnswer | null;
  outcome: string | null;
  probability: number | null;
  price: number | null;
  recommended_position:
    ("strong YES" | "moderate YES" | "neutral" | "moderate NO" | "strong NO") | null;
  proven: boolean | null;
  stake_usd: number | null;
  side: Side | null;
  lead: number | null;
  result: MarketResult | null;
}
export interface VerdictAnswer {
  action: "pass" | "look" | "buy";
  warning: string | null;
  headline: string;
  reason: string;
  proven: boolean;
  side: Side;
  figures: string;
  edge: number | null;
  lean: string;
  recommended_position: "strong YES" | "moderate YES" | "neutral" | "moderate NO" | "strong NO";
  /**
   * The warning, the headline and the reason, as a person should read them.
   */
  sentence: string;
}
export interface MarketResult {
  status: "resolved" | "split" | "void";
  in_words: string;
  closed_at: string | null;
  advice_won: boolean | null;
}
export interface DuelQuestion {
  duel_id: string;
  question: string;
}
export interface DuelReport {
  duel_id: string;
  status: "running" | "done" | "failed" | "cancelled";
  advice: VerdictAnswer | null;
  brief: VerdictBrief | null;
  error: string | null;
  failure_code: string | null;
  waiting: string | null;
  market_id: string;
  market: Market;
  framing: Framing;
  models: Lineup;
  depth: "quick" | "standard" | "deep";
  baseline: boolean;
  notice: string | null;
  prompt_hashes: {
    [k: string]: string;
  };
  steps: StepReport[];
  no_research: string | null;
  planned_turns: number;
  turns: TurnRecord[];
  notes: NoteRecord[];
  evidence: Evidence[];
  missing: string[];
  claims: Claim[];
  deliberation: Deliberation;
  no_review_reason: string | null;
  since_last_duel: SinceLastDuel | null;
  verdict: VerdictRecord | null;
  assessment: Assessment | null;
  result: MarketResult | null;
  market_price: number | null;
  fair_probability: number | null;
  stake_usd: number | null;
  cost_usd: number | null;
  spend: Spend;
  mine: number | null;
  recorded: boolean;
  bet: Bet | null;
  other_prices: OtherPrice[];
  earlier_bets: EarlierBet[];
  holdings: HoldingLine[];
  questions: AnsweredQuestion[];
  started_at: string;
  ended_at: string | null;
}
/**
 * What is worth knowing about the market, whatever the answer. A part it lacks is empty.
 */
export interface VerdictBrief {
  decided_by: string;
  rules_trap: string;
  facts: KeyFact[];
  unknown: string;
  price: PriceMove | null;
  would_change: string;
  next_date: string | null;
  next_event: string;
}
export interface KeyFact {
  text: string;
  citations: Citation[];
}
export interface PriceMove {
  outcome: string;
  price: number;
  earlier: PastPrice[];
  in_words: string;
}
export interface Market {
  venue: string;
  id: string;
  question: string;
  rules: string;
  outcomes: Outcome[];
  exclusive: boolean;
  ladders: string[][];
  left_out: Outcome[];
  exhaustive: boolean;
  status: "open" | "closed" | "resolved" | "split" | "void";
  resolution: string | null;
  opened_at: string | null;
  starts_at: string | null;
  game: Game | null;
  closes_at: string | null;
  closed_at: string | null;
  event_id: string | null;
  category: string | null;
  tags: string[];
  url: string | null;
  fee_rate: number | null;
  fee_exponent: number;
  liquidity_usd: number | null;
  volume_usd: number | null;
  play_money: boolean;
  fetched_at: string;
  tradable: boolean;
  /**
   * Why the favourite outcome could not be traded at `fetched_at`, or None.
   */
  untradable_reason: string | null;
}
/**
 * One outcome of a market. A figure that the venue did not give is None, never guessed.
 */
export interface Outcome {
  name: string;
  price: number | null;
  cost_to_back: number | null;
  cost_to_oppose: number | null;
  spread: number | null;
  week_change: number | null;
  books: [string, string] | null;
  contract: string | null;
  question: string | null;
  rules: string;
  opened_at: string | null;
  closes_at: string | null;
  payout: Payout | null;
  pays_on: PaysOn | null;
  is_catch_all: boolean;
  added_at: string | null;
  halt:
    | (
        | "closed"
        | "disputed"
        | "proposed"
        | "over"
        | "in_play"
        | "paused"
        | "untraded"
        | "wide"
        | "one_sided"
        | "unread"
        | "unpriced"
      )
    | null;
}
export interface Payout {
  per_share: number | null;
  closed_at: string | null;
}
/**
 * The result of a whole game on which an outcome pays.
 */
export interface PaysOn {
  kind: "win" | "win_in_regular_time" | "draw" | "margin_over" | "total_over";
  team: string | null;
  line: string | null;
}
export interface Game {
  id: string;
  league:
    | (
        | "nfl"
        | "college_football"
        | "cfl"
        | "nba"
        | "wnba"
        | "college_basketball"
        | "mlb"
        | "nhl"
        | "mls"
        | "premier_league"
        | "champions_league"
        | "la_liga"
        | "serie_a"
        | "bundesliga"
        | "ligue_1"
        | "world_cup"
        | "atp"
        | "wta"
        | "ufc"
      )
    | null;
  /**
   * @minItems 2
   * @maxItems 2
   */
  teams: [Team, Team];
  starts_at: string;
  start_error_s: number;
  number: number | null;
  shared_ids: {
    [k: string]: string;
  };
}
export interface Team {
  code: string;
  names: string[];
}
/**
 * Which outcome each side backs. In a verdict, YES is the bull's and NO is the bear's.
 */
export interface Framing {
  mode: "binary" | "champion" | "head-to-head" | "event";
  bull_index: number;
  bull_outcome: string;
  bear_outcome: string;
  event: WholeEvent | null;
}
export interface WholeEvent {
  kind: "exclusive" | "ladder" | "separate";
  outcomes: string[];
  debated: string;
  ladders: string[][];
  leaves_room: boolean;
  unpriced: number;
  scales: Scale[];
}
/**
 * Outcomes that one number decides.
 */
export interface Scale {
  kind: "buckets" | "levels" | "deadlines";
  unit: string | null;
  spans: Span[];
}
/**
 * The values for which one outcome happens. None is an open end.
 */
export interface Span {
  outcome: string;
  low: number | null;
  high: number | null;
  is_strict: boolean;
}
/**
 * Each role's `provider:model`, or `baseline` for all three.
 */
export interface Lineup {
  bull: string;
  bear: string;
  judge: string;
  second_judge?: string | null;
  third_judge?: string | null;
}
export interface StepReport {
  name: string;
  label: string;
  stage: number;
  status: "not_reached" | "due" | "done" | "skipped";
  waiting_for: string[];
  rounds: number[];
}
export interface TurnRecord {
  duel_id: string;
  round: number;
  role: "bull" | "bear";
  market_id: string;
  champion_outcome_idx: number;
  probability: number;
  confidence: number;
  reasoning: string;
  message_to_peer: string;
  is_final: boolean;
  produced_at: string;
  bull_outcome: string | null;
  bear_outcome: string | null;
}
export interface NoteRecord {
  specialist: string;
  step: string;
  title: string;
  fires: "before_debate" | "before_verdict" | "after_openings";
  timeout_s: number;
  sees_prices: boolean;
  status: "due" | "done" | "skipped";
  error: string | null;
  findings: Findings | null;
  searches: ResearchSearch[];
  draft: Draft | null;
}
export interface ResearchSearch {
  id: string;
  about: string;
  engine: string;
  side: "both" | "bull" | "bear";
  query: string;
  fact: string;
  is_news: boolean;
  link: string | null;
  status: "due" | "done" | "failed";
  attempt: number;
  problem: string | null;
  pages: PageFound[];
}
export interface PageFound {
  title: string;
  source: string;
  url: string | null;
  published_at: string | null;
  retrieved_at: string;
  passages: string[];
}
/**
 * The previous duel's figures. `probability` and `price` are of this duel's YES outcome.
 */
export interface SinceLastDuel {
  duel_id: string;
  at: string;
  forecaster: string;
  forecaster_name: string;
  probability: number | null;
  price: number | null;
  side_probability: number | null;
  side_price: number | null;
  recommended_position: "strong YES" | "moderate YES" | "neutral" | "moderate NO" | "strong NO";
  position_on: string;
  advice: VerdictAnswer;
  new_evidence: number[];
}
export interface VerdictRecord {
  duel_id: string;
  market_id: string;
  winner: "bull" | "bear" | "inconclusive";
  confidence: number;
  reasoning: string;
  suggested_lean: "lean YES" | "lean NO" | "too close to call";
  recommended_position: "strong YES" | "moderate YES" | "neutral" | "moderate NO" | "strong NO";
  produced_at: string;
  outcome: string | null;
  probability: number;
  bear_probability: number | null;
}
export interface EarlierBet {
  position: Position;
  probability: number | null;
  price: number | null;
  has_turned: boolean;
  sentence: string;
}
/**
 * One holding, with its worth and advice. Sums are in dollars, unless it is `play_money`.
 */
export interface HoldingLine {
  key: string;
  source: string;
  market_id: string;
  question: string;
  url: string | null;
  closes_at: string | null;
  side: string;
  shares: number;
  cost: number | null;
  play_money: boolean;
  status: "open" | "closed" | "won" | "lost" | "split" | "void";
  price: number | null;
  sell_price: number | null;
  unsold_shares: number;
  priced_by: string | null;
  worth: number | null;
  profit: number | null;
  priced_at: string;
  is_price_old: boolean;
  trouble: string | null;
  advice: HoldingAdvice | null;
  other_prices: OtherPrice[];
  proposed_matches: MatchSummary[];
  running_duel_id: string | null;
  day_move: number | null;
  is_confirming_move: boolean;
}
export interface HoldingAdvice {
  action: "hold" | "look" | "add" | "sell";
  warning: string | null;
  headline: string;
  reason: string;
  proven: boolean;
  duel_id: string;
  forecast_at: string;
  probability: number;
  is_against: boolean;
  remark: string | null;
  is_outdated: boolean;
  awaits_price: boolean;
  sell_shares: number | null;
  sell_down_to: number | null;
  add_usd: number | null;
  buy_up_to: number | null;
  /**
   * The warning, the headline and the reason, as a person should read them.
   */
  sentence: string;
}
/**
 * A market, and one on another venue that is or may be the same contract.
 */
export interface MatchSummary {
  market_id: string;
  other_id: string;
  venue_title: string;
  question: string;
  url: string | null;
  state: "game" | "proposed" | "confirmed" | "rejected";
  is_opposite: boolean;
  sides: string;
  differences: string[];
  compared_by: string | null;
  prices: OtherPrice[];
}
export interface DuelToCancel {
  duel_id: string;
}
export interface Error {
  ok: false;
  error: string;
  code: string | null;
}
export interface EventExposure {
  event_id: string;
  title: string;
  market_ids: string[];
  worth_usd: number;
  at_risk_usd: number;
  questions: QuestionExposure[];
}
/**
 * The endings of one question, of which exactly one happens.
 */
export interface QuestionExposure {
  question: string;
  outcomes: OutcomeExposure[];
}
export interface OutcomeExposure {
  outcome: string;
  pays_usd: number;
  gain_usd: number;
  profit_usd: number | null;
}
export interface ExaminedGame {
  throws: number;
  stake: string;
  minThrowValue: string;
  status: number;
}
export interface Expected {
  prediction: CommittedPrediction;
  payload: SentThrow;
}
export interface SentThrow {
  asset: string;
  amount: string;
  x: number;
  y: number;
  angle_rad: number;
  vx: number;
  vy: number;
  angVel: number;
}
/**
 * A trader's question, one figure that answers it, and what the figure means.
 */
export interface Finding {
  question: string;
  figure: string;
  tone: "good" | "bad" | "plain";
  sentence: string;
}
export interface Flattery {
  kind: "quotes" | "late" | "repeats" | "open" | "one_event";
  rows: number;
  sentence: string;
  without: AuditFigures;
}
export interface Flows {
  flows: {
    [k: string]: AssetFlow;
  } | null;
}
/**
 * One `probability`, or several `probabilities`. It has no field for a time or a price.
 */
export interface ForecastOrder {
  market_id: string;
  probability?: number | null;
  outcome?: string | null;
  probabilities?: {
    [k: string]: number;
  } | null;
  name?: string;
  note?: string | null;
  client_id?: string | null;
}
export interface ForecastReceipt {
  forecast_id: string;
  seq: number;
  is_new: boolean;
  forecaster: string;
  market_id: string;
  question: string;
  made_at: string;
  outcomes: OutcomeReceipt[];
  caution: string;
  bar: Bar | null;
  proof: string;
}
export interface OutcomeReceipt {
  outcome: string;
  probability: number;
  price: number | null;
  side: string;
  cost: number | null;
  break_even_price: number | null;
  kelly_share: number;
  is_scored: boolean;
  sentence: string;
}
/**
 * One forecast of one `outcome`. `counts` says whether the scoreboard may use the row.
 */
export interface ForecastRow {
  seq: number;
  id: string;
  mode: string;
  made_at: string;
  market_id: string;
  question: string;
  category: string | null;
  outcome: string;
  forecaster: string;
  event: string;
  ends_at: string | null;
  price: number | null;
  cost_to_back: number | null;
  cost_to_oppose: number | null;
  final: number;
  blend: number | null;
  judge: number | null;
  bull_opening: number | null;
  bear_opening: number | null;
  mine: number | null;
  note: string | null;
  later_price: number | null;
  result: string | null;
  happened: boolean | null;
  self_reported: boolean | null;
  counts: boolean;
  is_repeat: boolean;
}
export interface ForecastRows {
  forecasts: ForecastRow[];
  next_after: number | null;
}
export interface ForecasterAudit {
  name: string;
  rows: number;
  resolved: number;
  events: number;
  brier: number | null;
  price_brier: number | null;
  against_price: Difference | null;
  bets: number;
  profit_usd: number;
  calibration: Bin[];
  verdict: string;
  findings: Finding[];
  proven: boolean;
  won: number;
  lost: number;
  open: number;
  void: number;
  trust: Standing;
  by_gap: AuditPart[];
  by_category: AuditPart[];
  flattery: Flattery[];
}
export interface ForecasterRecord {
  summary: ForecasterSummary;
  latest: ForecastRow[];
  scores: Panel;
  calibration: {
    [k: string]: Bin[];
  };
  timeline: TimelinePoint[];
  by_category: {
    [k: string]: Panel;
  };
  by_prompt: {
    [k: string]: Panel;
  };
  later_prices: LaterPrice[];
  books: {
    [k: string]: BookTotals;
  };
  stamps: Stamping;
}
/**
 * A forecaster's record in plain words. Its figures are text, for display.
 */
export interface ForecasterSummary {
  forecaster: string;
  name: string;
  about: string;
  runs_duels: boolean;
  word: string;
  tone: "good" | "bad" | "plain";
  sentence: string;
  caveat: string | null;
  accuracy: Finding;
  certainty: Finding;
  profit: Finding;
  cost: Finding;
}
/**
 * A set of scores. Each probability is scored on the markets that have it.
 */
export interface Panel {
  name: string;
  n: number;
  scores: {
    [k: string]: Scores;
  };
  against_price: {
    [k: string]: Difference;
  };
  judge_against_openings: Difference | null;
  trust: Standing | null;
}
export interface Scores {
  n: number;
  brier: number;
  log: number;
}
/**
 * Mean Brier scores over the first `n` markets.
 */
export interface TimelinePoint {
  n: number;
  made_at: string;
  judge: number;
  price: number;
}
/**
 * How far outside authorities have dated the record.
 */
export interface Stamping {
  is_on: boolean;
  forecasts: number;
  stamped: number;
  predating: number;
  last_at: string | null;
  last_by: string | null;
  is_root_unknown: boolean;
  trouble: string | null;
  warning: string | null;
  /**
   * Which setting to change, where that would end the warning.
   */
  remedy: string | null;
  sentence: string;
}
export interface FoundMarket {
  market: MarketDetail;
  already_forecast: string[];
}
export interface MarketDetail {
  id: string;
  venue: string;
  question: string;
  category: string | null;
  outcomes: string[];
  implied_probabilities: (number | null)[];
  close_date: string | null;
  status: "open" | "closed" | "resolved" | "split" | "void";
  resolution: string | null;
  url: string | null;
  volume_usd: number | null;
  play_money: boolean;
  starts_at: string | null;
  tradable: boolean;
  untradable_reason: string | null;
  exclusive: boolean;
  prompt: string;
  market_type: "binary" | "multi_outcome";
  outcomes_list: PricedOutcome[];
  event: ListedMarket | null;
  event_error: string | null;
}
export interface PricedOutcome {
  name: string;
  probability: number | null;
  market_id: string | null;
}
export interface ListedMarket {
  id: string;
  venue: string;
  question: string;
  category: string | null;
  outcomes: string[];
  implied_probabilities: (number | null)[];
  close_date: string | null;
  status: "open" | "closed" | "resolved" | "split" | "void";
  resolution: string | null;
  url: string | null;
  volume_usd: number | null;
  play_money: boolean;
  starts_at: string | null;
  tradable: boolean;
  untradable_reason: string | null;
  exclusive: boolean;
}
export interface FrameChoice {
  gameId: string;
  frames: number[];
  exact?: boolean;
}
/**
 * A mean gain in Brier score, with one vote an event. Above zero, the first did better.
 */
export interface Gain {
  events: number;
  mean: number;
  interval: [number, number] | null;
}
export interface GameTotals {
  tracked: number;
  resolved: number;
  pnlUsd: number;
  liveStakeUsd: number;
  curve: ProfitPoint[];
}
export interface ProfitPoint {
  ts: string;
  pnlUsd: number;
}
export interface Games {
  totals: GameTotals;
  games: SeenGame[];
}
export interface SeenGame {
  gameId: string;
  board: string | null;
  status: "live" | "settling" | "closed" | "settled";
  eligibilityCode: string | null;
  scans: number;
  candidates: number;
  throws: number;
  stakeUsd: number;
  ownThrows: number;
  ownStakeUsd: number;
  predictedPnlUsd: number | null;
  pnlUsd: number | null;
  points: number | null;
  assetsIn: {
    [k: string]: string;
  };
  assetsOut: {
    [k: string]: string;
  };
  lastSeenAt: string;
}
export interface Guidance {
  actionId: string;
  message: string;
}
/**
 * How many forecasts were made, whether or not they were right.
 */
export interface Heatmap {
  Outcome: {
    [k: string]: HeatmapCell;
  };
  Value: {
    [k: string]: HeatmapCell;
  };
  Temporal: {
    [k: string]: HeatmapCell;
  };
  Game: HeatmapCell;
}
export interface HeatmapCell {
  covered: number;
  possible: number;
  pct: number | null;
}
/**
 * A holding entered by hand. It replaces what was given by hand for the same side.
 */
export interface HoldingOrder {
  market_id: string;
  /**
   * `Not` and an outcome is against it.
   */
  outcome: string;
  shares: string | number;
  /**
   * The average paid: 0.42, 42% or 42c.
   */
  price?: string | number | null;
  /**
   * Or else what was paid in all.
   */
  cost?: string | number | null;
}
export interface HoldingSource {
  name: string;
  account: Account | null;
  read_at: string;
  trouble: string | null;
  skipped: string[];
  notes: string[];
}
/**
 * Totals of the holdings in real money. The profit leaves out those with no known cost.
 */
export interface HoldingTotals {
  count: number;
  worth_usd: number;
  profit_usd: number;
}
export interface HoldingsChange {
  source: string | null;
  stored: number;
  removed: number;
  skipped: string[];
  notes: string[];
}
/**
 * All that is held or watched.
 */
export interface HoldingsReport {
  holdings: HoldingLine[];
  sources: HoldingSource[];
  totals: HoldingTotals;
  later_prices: LaterPrice[];
  watches: WatchLine[];
  day_change_usd: number | null;
  news: NewsItem[];
  exposure: EventExposure[];
}
export interface WatchLine {
  duel_id: string | null;
  debated_at: string | null;
  debated_price: number | null;
  price: number | null;
  position: "strong YES" | "moderate YES" | "neutral" | "moderate NO" | "strong NO";
  is_order: boolean;
  trouble: string | null;
  misses: number;
  job_id: string;
  market_id: string;
  question: string;
  outcome: string;
  mine: number | null;
  every_s: number;
  move: number;
  advice: VerdictAnswer | null;
}
export interface HoleOutline {
  points: [number, number][];
  radius: number;
  type: number;
  /**
   * @minItems 2
   * @maxItems 2
   */
  center: [number, number];
  name: string;
}
export interface HonestPerformance {
  honestScore: number | null;
  candidateBrier: number | null;
  layers: LayerMeans;
  counts: ScoreCounts;
  baseline: ScoreBaseline;
  window: ScoredWindow | null;
  heatmap: Heatmap;
}
export interface LayerMeans {
  outcome: number | null;
  value: number | null;
  game: number | null;
  temporal: number | null;
}
export interface ScoredWindow {
  afterSeq: number;
  throws: number;
  honestScore: number | null;
  candidateBrier: number | null;
  layers: LayerMeans;
  scoredRows: number;
  exclusive: boolean;
}
export interface HonestScore {
  latest: ScoredThrow | null;
  latestScored: ScoredThrow | null;
  honestScore: number | null;
  candidateBrier: number | null;
  layers: LayerMeans;
  counts: ScoreCounts;
  baseline: ScoreBaseline;
  window: ScoredWindow | null;
  heatmap: Heatmap;
  profile: Profile;
  recent: ResultEntry[];
}
export interface ResultEntry {
  sessionId: string;
  decisionId: string;
  gameId: string;
  botUser: string;
  ts: string;
  honestScore: ThrowScore;
  predictionCommit: ArtifactReference;
  predictionReveal: ArtifactReference;
  expected: Expected;
  actual: Actual;
  commitPayload?: ArtifactDocument | null;
  revealPayload?: ArtifactDocument | null;
}
export interface HumanLearningPatch {
  enabled?: boolean | null;
  learnOwnManualThrows?: boolean | null;
  addresses?: string[] | null;
  maxSeedsPerCycle?: number | null;
}
/**
 * A holdings file to import. It replaces the last import of the same name.
 */
export interface ImportOrder {
  /**
   * What the CSV file holds.
   */
  text: string;
  /**
   * To keep several files side by side.
   */
  name?: string | null;
}
export interface Job {
  job_id: string;
  kind: "scan" | "watch" | "backtest" | "rejudging" | "autopilot";
  about: string;
  status: "running" | "stopping" | "done" | "failed" | "stopped";
  done: number;
  total: number | null;
  notices: string[];
  error: string | null;
  failure_code: string | null;
  started_at: string;
  asked_at: string;
  ended_at: string | null;
}
export interface JobList {
  jobs: Job[];
}
/**
 * A job, with what it has found so far in the field named for its kind.
 */
export interface JobReport {
  job_id: string;
  kind: "scan" | "watch" | "backtest" | "rejudging" | "autopilot";
  about: string;
  status: "running" | "stopping" | "done" | "failed" | "stopped";
  done: number;
  total: number | null;
  notices: string[];
  error: string | null;
  failure_code: string | null;
  started_at: string;
  asked_at: string;
  ended_at: string | null;
  scan: ScanReport | null;
  watch: WatchLine | null;
  backtest: BacktestReport | null;
  rejudging: RejudgingReport | null;
}
export interface ScanReport {
  scan_id: string;
  about: string;
  budget_usd: number;
  budget_tokens: number;
  started_at: string;
  candidates: number | null;
  stopped_at_budget: boolean;
  partial: {
    [k: string]: string;
  };
  measure: "edge" | "disagreement";
  spend: Spend;
  failure: string | null;
  why_nothing: string | null;
  unfinished: number;
  failed: DuelLine[];
  results: RankedDuel[];
}
/**
 * A duel in a scan's ranking, with `lead` repeated under the name of the scan's measure.
 */
export interface RankedDuel {
  duel_id: string;
  market_id: string;
  status: "running" | "done" | "failed" | "cancelled";
  error: string | null;
  failure_code: string | null;
  started_at: string;
  question: string;
  closes_at: string | null;
  model: string;
  advice: VerdictAnswer | null;
  outcome: string | null;
  probability: number | null;
  price: number | null;
  recommended_position:
    ("strong YES" | "moderate YES" | "neutral" | "moderate NO" | "strong NO") | null;
  proven: boolean | null;
  stake_usd: number | null;
  side: Side | null;
  lead: number | null;
  result: MarketResult | null;
  edge: number | null;
  disagreement: number | null;
}
export interface RejudgingReport {
  model: string;
  n: number;
  flips: number;
  brier: BrierChange | null;
  cases: RejudgedCase[];
}
export interface RejudgedCase {
  duel_id: string;
  question: string;
  winner: string;
  probability: number | null;
  happened: number | null;
  new_winner: string | null;
  new_probability: number | null;
  new_reasoning: string | null;
  error: string | null;
}
export interface JobToStop {
  job_id: string;
}
export interface Leader {
  weightedTotal: number;
  worstCaseTotal: number;
  bestCaseTotal: number;
  fragilityPenalty: number;
  final: number;
  x: number;
  y: number;
  angleDeg: number;
  speedPct: number;
  spinPct: number;
  rank: number;
}
export interface League {
  sentence: string;
  members: LeagueMember[];
  pairs: LeaguePair[];
  steps: LeagueStep[];
  later_prices: LaterPrice[];
}
export interface LeagueMember {
  forecaster: string;
  name: string;
  is_formula: boolean;
  is_outside: boolean;
  caveat: string | null;
  forecasts: number;
  cost_alone: CostPerDuel;
  paid: CostPerDuel;
  against_price: Gain | null;
}
/**
 * Two forecasters, on the markets that both forecast within an hour.
 *
 * Each cost is that of running alone.
 */
export interface LeaguePair {
  dearer: string;
  cheaper: string;
  dearer_cost: CostPerDuel;
  cheaper_cost: CostPerDuel;
  gain: Gain;
  worth: "earns_its_cost" | "does_not" | "too_early";
  sentence: string;
}
/**
 * One forecaster's probability after a step of its duels, against the one before.
 */
export interface LeagueStep {
  forecaster: string;
  step: "debate" | "further_judges" | "review";
  cost: CostPerDuel;
  gain: Gain;
  worth: "earns_its_cost" | "does_not" | "too_early";
  sentence: string;
}
export interface LogAudit {
  source: string;
  caveat: string;
  notes: string[];
  doubts: string[];
  forecasters: ForecasterAudit[];
  skipped_rows: number;
  skipped: string[];
}
export interface MarketList {
  markets: ListedMarket[];
  skipped: string[];
  errors: {
    [k: string]: string;
  };
  partial: {
    [k: string]: string;
  };
}
export interface MatchList {
  matches: MatchSummary[];
}
/**
 * With only `market_id` it searches. With `other_id` it compares the two, with any model.
 */
export interface MatchOrder {
  market_id: string;
  other_id?: string | null;
  decision?: ("confirm" | "reject") | null;
  /**
   * Whether the first outcome of one pays with the second of the other.
   */
  opposite?: boolean | null;
}
export interface MeshHealth {
  started_at: string | null;
  version: string | null;
  code_warning: string | null;
  agents: AgentHealth[];
  keys: RosterKey[];
  router: RouterHealth | null;
}
export interface RosterKey {
  name: string;
  public_key: string;
  fingerprint: string;
}
export interface RouterHealth {
  waiting: {
    [k: string]: number;
  };
  refused: {
    [k: string]: number;
  };
  dead_letter_count: number;
  dead_letters: DeadLetter[];
  traffic: Passage[];
}
/**
 * One envelope that reached the router. Of one that cannot be read, little is known.
 */
export interface Passage {
  at_ms: number;
  sender: string;
  recipient: string | null;
  type: string | null;
  thread: string | null;
  bytes: number;
  outcome: string;
}
export interface ModelConfig {
  activeProvider?: string | null;
  autoApply?: boolean | null;
  providers?: {
    [k: string]: ProviderConfig;
  };
}
export interface ProviderConfig {
  enabled?: boolean | null;
  model?: string | null;
  endpointUrl?: string | null;
  apiKey?: string | null;
  clearApiKey?: boolean;
}
/**
 * An order with what only the trader may add. A proposal has none of it.
 */
export interface NewDuel {
  /**
   * For every role that has none of its own.
   */
  model?: string | null;
  bull_model?: string | null;
  bear_model?: string | null;
  judge_model?: string | null;
  /**
   * For a deep duel.
   */
  second_judge_model?: string | null;
  /**
   * For a deep duel.
   */
  third_judge_model?: string | null;
  turns?: number | null;
  /**
   * quick only debates and judges, so its answer is always pass until its forecaster is proven. standard also researches, and reviews the verdict against the price. deep adds more searches, a fact-check and two more judges.
   */
  depth?: ("quick" | "standard" | "deep") | null;
  market_id: string;
  bull_outcome?: string | null;
  bear_outcome?: string | null;
  champion_outcome?: string | null;
  mine?: number | null;
  note?: string | null;
  duel_id?: string | null;
  mine_for?: string | null;
  unless_running?: boolean;
}
export interface NewestScan {
  scan: ScanReport | null;
}
/**
 * What the reply to every write has, beside its own fields.
 */
export interface Ok {
  ok: true;
}
export interface OpenMarkets {
  markets: ListedMarket[];
  skipped: string[];
  errors: {
    [k: string]: string;
  };
  partial: {
    [k: string]: string;
  };
  cached: boolean;
  fetched_at: string;
}
/**
 * The arguments of `placeThrow`.
 */
export interface Order {
  init_pose: Pose;
  init_linvel: Vec2;
  init_angvel: number;
  game_id: string;
  user: string;
  asset: string;
  amount: string;
  data_commit: string | null;
}
export interface Pose {
  pos: Vec2;
  angle_rad: number;
}
export interface Vec2 {
  x: number;
  y: number;
}
export interface Outline {
  points: [number, number][];
  radius: number;
}
export interface OverlayInput {
  updatedAt?: string;
  expiresAt?: string | null;
  notes?: string[];
  id?: string;
  preferredHoleTypes?: number[];
  preferredHoleTypeBonus?: number;
  blockedHoleTypes?: number[];
  blockedHoleTypePenalty?: number;
  holeTypeScoreDeltas?: {
    [k: string]: number;
  };
  assetScoreDeltas?: {
    [k: string]: number;
  };
  candidateSourceScoreDeltas?: {
    [k: string]: number;
  };
  candidateScoreDeltas?: {
    [k: string]: number;
  };
  pnlBiasUsd?: number;
  winnerValuePctBias?: number;
}
export interface Overview {
  entries: number;
  forecasts: {
    [k: string]: number;
  };
  summaries: ForecasterSummary[];
  duels: Scoreboard;
  bar: Bar;
  stamps: Stamping;
  later_prices: LaterPrice[];
  latest_from_outside: ForecastRow[];
  unread_markets: {
    [k: string]: string;
  };
  books: {
    [k: string]: BookTotals;
  };
  collider: {
    [k: string]: HonestPerformance;
  };
}
export interface Scoreboard {
  sentence: string;
  forecaster: string | null;
  overall: Panel;
  calibration: {
    [k: string]: Bin[];
  };
  by_category: {
    [k: string]: Panel;
  };
  by_model: {
    [k: string]: Panel;
  };
  by_prompt: {
    [k: string]: Panel;
  };
  self_reported: Panel;
}
export interface PatchedSettings {
  settings: PlannerSettings;
  runtime: PlannerSettings;
  runtimeSyncPending: boolean;
  runtimeSyncError: string | null;
}
export interface PlannerSettingsPatch {
  monitorPort?: number | null;
  asset?: string | null;
  amount?: string | null;
  allowedAssets?: string[] | null;
  blockedAssets?: string[] | null;
  keepAssets?: string[] | null;
  disposeAssets?: string[] | null;
  reserveBalanceBase?:
    | string
    | {
        [k: string]: string;
      }
    | null;
  maxCandidates?: number | null;
  maxMs?: number | null;
  pollMs?: number | null;
  minMillisBetweenLiveThrows?: number | null;
  maxThrowsPerGame?: number | null;
  maxThrowsPerSession?: number | null;
  minGameStakeUsd?: number | null;
  minThrowUsd?: number | null;
  maxThrowUsd?: number | null;
  maxSingleThrowUsd?: number | null;
  maxGameExposureUsd?: number | null;
  targetBalanceUsd?: number | null;
  targetProfitUsd?: number | null;
  stopLossUsd?: number | null;
  doctrinePack?: ("baseline" | "nutjob" | "tough_nut" | "peanut" | "prof_deez_nutz") | null;
  goalWeights?: ChosenWeightsInput | null;
  riskMode?: ("defensive" | "balanced" | "aggressive") | null;
  customStrategy?: string | null;
  copySlammerWhenSameHoleType?: boolean | null;
  baselineResetThrows?: number | null;
  humanLearning?: HumanLearningPatch | null;
  onboarding?: OnboardingPatch | null;
}
export interface ProposalDecision {
  actionId: string;
}
export interface Proposed {
  state: Conversation;
  action: Proposal;
}
/**
 * The setting that connects a provider.
 */
export interface ProviderHint {
  id: string;
  name: string;
  is_local: boolean;
  setting: string;
  example: string;
}
export interface Rejection {
  actionId: string;
  note?: string | null;
}
export interface RejudgingOrder {
  /**
   * Else the newest duels.
   */
  duel_ids?: string[];
  /**
   * How many of the newest.
   */
  limit?: number;
  /**
   * Use the bundled debates instead.
   */
  examples?: boolean;
  prompt?: string | null;
  model?: string | null;
}
export interface Replay {
  gameId: string;
  scene: Scene;
  engine: string;
  finalFrame: number;
  frameMs: number;
  stride: number;
  balls: BallPath[];
  flippers: [number, number, number][][];
  candidates: CandidatePath[];
}
/**
 * The fixed parts of a map.
 */
export interface Scene {
  name: string;
  width: number;
  height: number;
  /**
   * @minItems 4
   * @maxItems 4
   */
  inputBand: [number, number, number, number];
  solids: Outline[];
  holes: HoleOutline[];
  flippers: [number, number][][];
  blackhole: BlackHole | null;
}
/**
 * An order to resume a duel. A role that is given no model keeps the one that it had.
 */
export interface ResumeOrder {
  /**
   * For every role that has none of its own.
   */
  model?: string | null;
  bull_model?: string | null;
  bear_model?: string | null;
  judge_model?: string | null;
  /**
   * For a deep duel.
   */
  second_judge_model?: string | null;
  /**
   * For a deep duel.
   */
  third_judge_model?: string | null;
  duel_id: string;
}
export interface Reveals {
  count: number;
  returned: number;
  rows: ResultEntry[];
  lastInGame: string[];
}
export interface RunEligibility {
  globalReasons: (
    | "cooldown"
    | "per_game_cap"
    | "session_cap"
    | "target_profit"
    | "target_balance"
    | "asset_not_allowed"
    | "asset_blocked"
    | "reserve_balance"
    | "no_balance_for_amounts"
    | "missing_price_basis"
    | "below_game_min_throw"
    | "below_min_throw_usd"
    | "above_max_throw_usd"
    | "above_max_single_throw_usd"
    | "above_game_exposure"
    | "no_candidates_after_filter"
    | "search_budget_stop"
    | "below_min_game_stake"
    | "no_game"
    | "stop_loss"
    | "waiting_for_close"
  )[];
  perGame: GameEligibility[];
  assetPlanning: AssetPlan[];
  notes: string[];
}
/**
 * One look at one game. The fields from `decisionId` on are there if it chose a throw.
 */
export interface RunEntry {
  ts: string;
  sessionId: string;
  gameId: string | null;
  botUser: string;
  mode: "live" | "dry-run";
  submitted: boolean;
  stoppedBy: string;
  eligibilityCode: string;
  game: ExaminedGame | null;
  eligibility: RunEligibility;
  search: SearchEffort | null;
  top: Leader[];
  topDetailed: DetailedLeader[];
  decisionId?: string | null;
  prediction?: CommittedPrediction | null;
  basePrediction?: CommittedPrediction | null;
  managerAdjustedPrediction?: Prediction | null;
  baseScore?: Score | null;
  adjustedScore?: Score | null;
  goalDelta?: number | null;
  strategyDelta?: number | null;
  overlay?: OverlayEffect | null;
  predictionCommit?: ArtifactReference | null;
  chosenPayload?: Order | null;
}
export interface SearchEffort {
  generatedCandidates: number;
  eligibleCandidates: number;
  limitedCandidates: number;
  plannedCandidates: number;
  examinedCount: number;
  simulations: number;
  seconds: number;
  seed: string;
  maxCandidates: number;
  maxMillis: number;
  includeSlip1: boolean;
  candidateFilterSummary: FilterSummary;
}
export interface RunningDuel {
  duel_id: string;
  market_id: string;
  started_at: string;
  alive: boolean;
}
export interface RunningDuels {
  active: RunningDuel | null;
  running: RunningDuel[];
}
export interface ScanOrder {
  /**
   * For every role that has none of its own.
   */
  model?: string | null;
  bull_model?: string | null;
  bear_model?: string | null;
  judge_model?: string | null;
  /**
   * For a deep duel.
   */
  second_judge_model?: string | null;
  /**
   * For a deep duel.
   */
  third_judge_model?: string | null;
  turns?: number | null;
  /**
   * quick only debates and judges, so its answer is always pass until its forecaster is proven. standard also researches, and reviews the verdict against the price. deep adds more searches, a fact-check and two more judges.
   */
  depth?: ("quick" | "standard" | "deep") | null;
  /**
   * All of them, if none is named.
   */
  venues?: string[];
  /**
   * Part of a category or tag.
   */
  category?: string | null;
  min_liquidity_usd?: number | string;
  closes_within_s?: number | null;
  budget_usd?: number | string;
  /**
   * For an unpriced model.
   */
  budget_tokens?: number;
  /**
   * The most duels.
   */
  limit?: number;
  /**
   * Do not go on with an unfinished scan like it.
   */
  new?: boolean;
}
export interface ScorePoint {
  ts: string;
  honestScore: number | null;
  predictedPnlUsd: number | null;
  actualPnlUsd: number | null;
}
export interface ScoreRange {
  honestScore: number | null;
  candidateBrier: number | null;
  layers: LayerMeans;
  counts: ScoreCounts;
  points: ScorePoint[];
}
export interface SettingInForce {
  name: string;
  value: string | null;
  is_secret: boolean;
  is_default: boolean;
}
export interface SettingsAudit {
  settings: PlannerSettings;
  audit: Audit;
}
export interface SettingsList {
  settings: SettingInForce[];
}
export interface Setup {
  version: string;
  home: string;
  view_only: boolean;
  desks: Desks;
  models: string | null;
  baseline: boolean;
  daily_budget_usd: number;
  check_every_s: number;
  alert_addresses: number;
  settings_warnings: string[];
  providers: ProviderHint[];
}
/**
 * A board as the chain sent it, which is what an engine takes.
 */
export interface SimInput {
  game: {
    [k: string]: unknown;
  };
  map: {
    [k: string]: unknown;
  };
  throws: {
    [k: string]: unknown;
  }[];
  assets: {
    [k: string]: unknown;
  }[];
  [k: string]: unknown;
}
export interface SpendHistory {
  days: {
    [k: string]: Spend;
  };
  models: {
    [k: string]: Spend;
  };
}
export interface StartedBacktest {
  job_id: string;
  kind: "scan" | "watch" | "backtest" | "rejudging" | "autopilot";
  about: string;
  status: "running" | "stopping" | "done" | "failed" | "stopped";
  done: number;
  total: number | null;
  notices: string[];
  error: string | null;
  failure_code: string | null;
  started_at: string;
  asked_at: string;
  ended_at: string | null;
  skipped: string[];
}
export interface StartedDuel {
  duel_id: string;
  market_id: string;
  started_at: string;
}
export interface StartedWatch {
  watches: WatchLine[];
  alerts: Alert[];
  job_id: string;
}
export interface StoredSettings {
  settings: PlannerSettings;
}
export interface Suggestion {
  kind:
    | "settings_patch"
    | "overlay"
    | "candidate_set"
    | "target_game"
    | "clear_target_game"
    | "duel"
    | "autopilot";
  payload?: {
    [k: string]: unknown;
  } | null;
  title: string;
  why?: string;
}
export interface Target {
  gameId?: string | null;
  clear?: boolean;
}
export interface ThrowEntry {
  sessionId: string;
  decisionId: string;
  gameId: string;
  botUser: string;
  candidateHash: string;
  worthwhile: boolean;
  baseScore: Score;
  adjustedScore: Score;
  goalDelta: number;
  strategyDelta: number;
  basePrediction: CommittedPrediction;
  managerAdjustedPrediction: Prediction;
  overlay: OverlayEffect;
  ts: string;
  dryRun: boolean;
  eligibilityCode: string;
  candidate: CandidateThrow;
  payload: Order;
  score: Score;
  prediction: CommittedPrediction;
  predictionCommit: ArtifactReference;
  fate: string;
  fateDetail: string | null;
  throwId: string | null;
  submitted: boolean;
}
export interface Timeline {
  points: TimelinePoint[];
}
export interface TranscriptReply {
  duel_id: string;
  status: ("running" | "done" | "failed" | "cancelled") | null;
  failure: string | null;
  failure_code: string | null;
  waiting: string | null;
  models: Lineup | null;
  turns: TurnRecord[];
}
export interface VenueLine {
  name: string;
  title: string;
  play_money: boolean;
  lacks_key: boolean;
  account: string | null;
}
export interface VenueList {
  venues: VenueLine[];
}
export interface VerdictReply {
  duel_id: string;
  status: ("running" | "done" | "failed" | "cancelled") | null;
  failure: string | null;
  failure_code: string | null;
  waiting: string | null;
  models: Lineup | null;
  advice: VerdictAnswer | null;
  brief: VerdictBrief | null;
  verdict: VerdictRecord | null;
  assessment: Assessment | null;
}
/**
 * An order to watch a market.
 *
 * Watching an outcome again changes only what is given. `mine` and `note` go into one duel.
 */
export interface WatchOrder {
  /**
   * For every role that has none of its own.
   */
  model?: string | null;
  bull_model?: string | null;
  bear_model?: string | null;
  judge_model?: string | null;
  /**
   * For a deep duel.
   */
  second_judge_model?: string | null;
  /**
   * For a deep duel.
   */
  third_judge_model?: string | null;
  turns?: number | null;
  /**
   * quick only debates and judges, so its answer is always pass until its forecaster is proven. standard also researches, and reviews the verdict against the price. deep adds more searches, a fact-check and two more judges.
   */
  depth?: ("quick" | "standard" | "deep") | null;
  mine?: number | null;
  note?: string | null;
  market_id: string;
  champion_outcome?: string | null;
  /**
   * A day at first.
   */
  every_s?: number | null;
  /**
   * In price; 0.05 at first.
   */
  move?: number | null;
}
export interface Watchlist {
  watches: WatchLine[];
  alerts: Alert[];
}
