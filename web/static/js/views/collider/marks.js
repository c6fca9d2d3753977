// The game's own labels and names, as every Collider view shows them.

import { hrefTo } from "../../core/address.js";
import { h } from "../../core/dom.js";
import { MISSING, short } from "../../core/format.js";
import { watch } from "../../core/poll.js";
import { badge } from "../../ui/parts.js";

export const WIN = 3;
const ASSETS_EVERY_MS = 300_000;

/** @type {Record<string, string>} */
export const MEANINGS = {
  READY: "It found a throw worth making.",
  "NO-EDGE": "It searched, and no throw beat passing.",
  CHECK: "No cycle has finished yet.",
  COOLDOWN: "It is resting between throws.",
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
  "NO-CAND": "No game can be played just now.",
};

/** Exactly as the planner spells it. @param {string | null} code */
export function label(code) {
  if (!code) return MISSING;
  const tone = code === "READY" ? "good" : code.includes("/") ? "warn" : "plain";
  return h("span.label", { title: MEANINGS[code] }, badge(code, tone));
}

/** @param {string} gameId @param {Child} [text] */
export const gameLink = (gameId, text = h("code", null, short(gameId))) =>
  h("a", { href: hrefTo("collider", "games", gameId) }, text);

/** @param {number | null | undefined} type */
export const hole = (type) => (type === WIN ? `${WIN} (win)` : String(type ?? MISSING));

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
