// The fields that the monitor reads from the duel desk's routes.

type Role = "bull" | "bear";

interface Listed {
  id: string;
  venue: string;
  question: string;
  category: string | null;
  outcomes: string[];
  implied_probabilities: (number | null)[];
  close_date: string | null;
  status: string;
  url: string | null;
  volume_usd: number | null;
  play_money: boolean;
  untradable_reason: string | null;
}

interface Found extends Listed {
  market_type: "binary" | "multi_outcome";
}

interface Listing {
  markets: Listed[];
  errors: Record<string, string>;
}

interface DuelReport {
  duel_id: string;
  status: string;
  error: string | null;
  waiting: string | null;
  market_id: string;
  market: {
    venue: string;
    question: string;
    rules: string;
    url: string | null;
    closes_at: string | null;
    play_money: boolean;
    outcomes: { name: string; price: number | null }[];
  };
  framing: { mode: string; bull_index: number; bull_outcome: string; bear_outcome: string };
  models: Record<Role | "judge", string>;
  baseline: boolean;
  notice: string | null;
  planned_turns: number;
  turns: Turn[];
  notes: Note[];
  evidence: Evidence[];
  claims: Claim[];
  verdict: { winner: string; confidence: number; reasoning: string } | null;
  assessment: Assessment | null;
  market_price: number | null;
  cost_usd: number | null;
  spend: { calls: number; tokens: number };
  mine: number | null;
  recorded: boolean;
  bet: Bet | null;
  started_at: string;
}

interface Turn {
  round: number;
  role: Role;
  probability: number;
  confidence: number;
  reasoning: string;
  message_to_peer: string;
}

interface Note {
  specialist: string;
  title: string;
  fires: string;
  status: "due" | "done" | "skipped";
  error: string | null;
  findings: {
    for_models: string;
    for_trader: string;
    figures: Record<string, string>;
    evidence: unknown[];
    claims: unknown[];
  } | null;
}

interface Evidence {
  number: number | null;
  title: string;
  text: string;
  source: string;
  url: string | null;
  published_at: string | null;
  side: Role | "both";
}

interface Claim {
  round: number;
  text: string;
  mark: "supported" | "contradicted" | "unsourced";
  evidence: number[];
  why: string;
}

interface Side {
  outcome: string;
  probability: number;
  price: number | null;
  payable_price: number | null;
  fair_probability: number | null;
}

interface Assessment {
  yes: Side;
  no: Side;
  suggested_lean: string;
  recommended_position: string;
  position_reason: string;
  untradable_reason: string | null;
  buy_up_to: number | null;
  weight: number;
  proven: boolean;
  stake_usd: number;
  stake_reason: string;
}

interface DuelLine {
  duel_id: string;
  question: string;
  status: string;
  error: string | null;
  started_at: string;
  model: string;
  outcome?: string;
  probability?: number;
  price?: number | null;
  recommended_position?: string;
  proven?: boolean;
  stake_usd?: number;
  side?: Side;
  lead?: number | null;
}

interface Scan {
  about: string;
  started_at: string;
  measure: string;
  budget_usd: number;
  spend: { priced_usd: number };
  unfinished: number;
  results: DuelLine[];
}

interface Watchlist {
  watches: {
    market_id: string;
    question: string;
    every_s: number;
    move: number;
    duel_id: string | null;
    price: number | null;
    advice: { recommended_position: string; proven: boolean } | null;
    trouble: string | null;
  }[];
  alerts: { id: string; message: string; at: string; trouble: string | null }[];
}

interface Bet {
  duel_id: string;
  market_id: string;
  status: string;
  error: string | null;
  timestamp: string;
  amount_usdc: number;
  position: {
    book: string;
    outcome: string;
    backs: boolean;
    cost: number;
    payout: number;
    worth: number;
    status: string;
  } | null;
}

interface Overview {
  entries: number;
  bar: { markets: number; z: number };
  forecasts: Record<string, number>;
  duels: Scoreboard;
  unread_markets: Record<string, string>;
  books: Record<string, BookTotals>;
}

interface Scoreboard {
  sentence: string;
  overall: Panel;
  calibration: Record<string, { n: number; forecast: number; happened: number }[]>;
  by_model: Record<string, Panel>;
}

interface Panel {
  n: number;
  scores: Record<string, { n: number; brier: number; log: number }>;
  against_price: Record<string, { mean: number; interval_95: [number, number] | null }>;
  trust: Standing | null;
}

interface Standing {
  resolved: number;
  weight: number;
  z: number | null;
  proven: boolean;
  shortfall: string | null;
}

interface BookTotals {
  open: number;
  closed: number;
  won: number;
  staked_usd: number;
  realised_usd: number;
  unrealised_usd: number;
}

interface Timeline {
  points: { n: number; made_at: string; judge: number; price: number }[];
}

interface Outlay {
  calls: number;
  tokens: number;
  priced_usd: number;
  unpriced_tokens: number;
}

interface SpendHistory {
  days: Record<string, Outlay>;
  models: Record<string, Outlay>;
}
