// Names that will be read from the generated types.

type DuelReport = Api.DuelReport;
type Assessment = Api.Assessment;
interface Scan {
  about: string;
  started_at: string;
  measure: string;
  budget_usd: number;
  spend: { priced_usd: number };
  unfinished: number;
  results: Api.DuelLine[];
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
type Bet = Api.Bet;
type Overview = Api.Overview;
type Scoreboard = Api.Scoreboard;
type Standing = Api.Standing;
interface Timeline {
  points: { n: number; made_at: string; judge: number; price: number }[];
}
type Outlay = Api.Outlay;
