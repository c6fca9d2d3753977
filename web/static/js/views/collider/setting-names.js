// The one name of each setting, style and strategy, wherever the monitor shows it.

import { capitalised, inWords, number, usd } from "../../core/format.js";
import { manager } from "../../core/state.js";

/** By the setting's path in the API. @type {Record<string, string>} */
const LABELS = {
  doctrinePack: "Style",
  stopLossUsd: "Stop-loss",
  minThrowUsd: "Smallest throw",
  maxThrowUsd: "Largest throw tried",
  maxSingleThrowUsd: "Hard cap on a throw",
  maxGameExposureUsd: "Most staked in a game",
  minGameStakeUsd: "Skip games smaller than",
  maxThrowsPerGame: "Most throws in a game",
  maxThrowsPerSession: "Most throws in a session",
  targetProfitUsd: "Pause at a profit of",
  targetBalanceUsd: "Stop at a balance of",
  riskMode: "Risk",
  customStrategy: "Strategy",
  copySlammerWhenSameHoleType: "Copy quick winners",
  "goalWeights.profitMaxing": "Weight on profit",
  "goalWeights.ladderMaxing": "Weight on the ladder",
  "goalWeights.selfAwarenessMaxing": "Weight on foresight",
  "goalWeights.discoveryMapping": "Weight on discovery",
  asset: "Usual asset",
  amount: "Usual amount",
  reserveBalanceBase: "Reserve",
  allowedAssets: "May be staked",
  blockedAssets: "Never staked",
  keepAssets: "Staked last",
  disposeAssets: "Staked first",
  maxCandidates: "Candidates in a search",
  maxMs: "Time for a search",
  pollMs: "Between cycles",
  minMillisBetweenLiveThrows: "Rest between throws",
  baselineResetThrows: "Throws in a starting score",
  monitorPort: "Monitor port",
  "humanLearning.enabled": "Try people's throws",
  "humanLearning.learnOwnManualThrows": "Include your own",
  "humanLearning.maxSeedsPerCycle": "Most in a cycle",
  "humanLearning.addresses": "Addresses to follow",
};
const IN_MILLISECONDS = ["maxMs", "pollMs", "minMillisBetweenLiveThrows"];

export const STRATEGIES = new Map([
  ["peanut_safe_flow", "Safe flow"],
  ["toughnut_never_lose", "Never lose"],
  ["nutjob_discovery", "Discovery"],
  ["prof_meta_rotator", "Blend of the three"],
  ["copy_slammers", "Copy winners"],
]);

/** @param {string} path */
export const labelOf = (path) => LABELS[path] ?? path;

/** Returns a sentence with each setting's key replaced by its label. @param {string} sentence */
export const withLabels = (sentence) =>
  sentence.replace(/\b[a-z]+[A-Z]\w*/g, (key) => (LABELS[key] ? `“${LABELS[key]}”` : key));

/** @param {string | undefined} pack */
export function styleName(pack) {
  // Collider's own name for it means something else in a duel.
  if (pack === "baseline") return "Neutral";
  const styles = manager().data?.onboarding?.starterStyles;
  const style = styles?.find((each) => each.doctrinePack === pack);
  return style ? capitalised(style.promptLabel) : pack;
}

/** @param {string} name */
export const strategyName = (name) => STRATEGIES.get(name) ?? `${name} (only a label)`;

/** Returns a setting's value in the units of its field. @param {string} path @param {unknown} value */
export function settingValue(path, value) {
  if (typeof value === "boolean") return value ? "Yes" : "No";
  const text = String(value);
  if (path === "doctrinePack") return styleName(text) ?? text;
  if (path === "customStrategy") return strategyName(text);
  if (path === "riskMode") return inWords(text);
  if (typeof value !== "number") return text;
  if (IN_MILLISECONDS.includes(path)) return `${value / 1000} s`;
  if (path.endsWith("Usd")) return dollars(value);
  return Number.isInteger(value) ? number(value) : text;
}

/** Formats dollars to the cent, or finer if that would hide a digit. @param {number} value */
export const dollars = (value) => usd(value, Number(value.toFixed(2)) === value ? 2 : 6);
