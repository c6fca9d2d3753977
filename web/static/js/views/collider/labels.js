// The game's own labels and names, as every Collider view shows them.

import { hrefTo } from "../../core/address.js";
import { h } from "../../core/dom.js";
import { MISSING, short } from "../../core/format.js";
import { watch } from "../../core/poll.js";
import { manager } from "../../core/state.js";
import { badge } from "../../ui/parts.js";

export const WIN = 3;
/** @type {Map<string, Map<number, string>>} */
const holesDrawn = new Map();
const ASSETS_EVERY_MS = 300_000;

/** @type {Record<string, string>} */
export const MEANINGS = {
  READY: "It found a throw worth making.",
  "NO-EDGE": "It searched, and no throw beat passing.",
  CHECK: "No cycle has finished yet.",
  COOLDOWN: "It is resting between throws.",
  WAIT: "It is waiting for a game to close, since the last throw decides it.",
  "TARGET/BAL": "The wallet has reached its target.",
  "TARGET/PNL": "The session has reached its profit target.",
  "MAX/S": "The session has made its most throws.",
  "MAX/G": "It has made its most throws in each game.",
  "NO-CAND/BAL": "The wallet cannot cover a throw.",
  "NO-CAND/MIN": "No size fits both your range and the game's minimum.",
  "NO-CAND/RISK": "Every size would break a risk limit.",
  "NO-CAND/SEARCH": "The search ran out of time.",
  "NO-CAND/FILTER": "No allowed asset can be staked.",
  "STAKE/MIN": "Every live game holds too little.",
  "NO-CAND": "No candidate: it has no throw to make just now.",
};

/** @type {Record<string, string>} */
const REASONS = {
  cooldown: "the rest between throws was not over",
  per_game_cap: "the game had its most throws",
  session_cap: "the session had its most throws",
  target_profit: "the profit target was reached",
  target_balance: "the target balance was reached",
  asset_not_allowed: "the asset is not among those that may be staked",
  asset_blocked: "the asset is never staked",
  reserve_balance: "the wallet holds no more than its reserve",
  no_balance_for_amounts: "the wallet cannot cover the stake",
  missing_price_basis: "the asset has no price",
  below_game_min_throw: "the stake is under the game's minimum",
  below_min_throw_usd: "the stake is under your smallest throw",
  above_max_throw_usd: "the stake is over your largest throw",
  above_max_single_throw_usd: "the stake is over your hard cap",
  above_game_exposure: "the stake would pass the most for one game",
  no_candidates_after_filter: "no size was allowed",
  search_budget_stop: "the search ran out of time",
  below_min_game_stake: "the game held too little",
  no_game: "no game could be played",
  stop_loss: "the stake could take the session past its stop-loss",
  waiting_for_close: "it is waiting for the close, since the last throw decides the game",
};

/** Shows a label exactly as the planner spells it. @param {string | null} code */
export function label(code) {
  if (!code) return MISSING;
  const tone = code === "READY" ? "good" : code.includes("/") ? "warn" : "plain";
  return h("span.label", { title: MEANINGS[code] }, badge(code, tone));
}

export const isTestMoney = () => !!manager().data?.planner.isTestMoney;

/** The heading of a sum, which says so if it is not real. @param {string} heading */
export const ofMoney = (heading) => (isTestMoney() ? `${heading} (test money)` : heading);

/** @param {string} gameId @param {Child} [text] */
export const gameLink = (gameId, text = h("code", null, short(gameId))) =>
  h("a", { href: hrefTo("collider", "games", gameId) }, text);

/** A hole's name, as the board gives it. @param {number | null | undefined} type @param {string} [gameId] */
export function hole(type, gameId = undefined) {
  if (type === null || type === undefined) return MISSING;
  const name =
    (gameId && holesDrawn.get(gameId)?.get(type)) || manager().data?.planner.holeNames[type];
  return name ? holeName(name) : `Type ${type}`;
}

/** @param {string} name */
export const holeName = (name) => name.replace(/^-/, "−");

/** A map may have holes of its own, whose names come only with its replay. @param {string} gameId @param {Api.Scene} scene */
export function noteHoles(gameId, { holes }) {
  holesDrawn.set(gameId, new Map(holes.map(({ type, name }) => [type, name])));
}

/** @param {string[]} reasons */
export const inPlainWords = (reasons) =>
  reasons.map((reason) => REASONS[reason] ?? reason.replaceAll("_", " ")).join("; ");

/** @param {Api.GameBonus} bonus */
export const bonusName = ({ kind }) => (typeof kind === "string" ? kind : Object.keys(kind).join());

/** The chain's list, which only a running planner can fetch, over those in the wallet. @param {Api.PlannerView} planner @returns {Assets} */
export function assetsOf({ running, problem, balances }) {
  /** @type {Resource<{ assets: Assets }>} */
  const listed = running && !problem ? watch("/api/assets-meta", ASSETS_EVERY_MS) : {};
  return {
    ...Object.fromEntries(balances.map((each) => [each.asset, each])),
    ...listed.data?.assets,
  };
}
