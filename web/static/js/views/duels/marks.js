// How a duel's standing is shown, wherever it is listed.

import { hrefTo } from "../../core/address.js";
import { h } from "../../core/dom.js";
import { capitalised, inWords } from "../../core/format.js";
import { badge } from "../../ui/parts.js";

/** @param {Api.PlainAdvice} advice @returns {"bull" | "bear" | null} */
export const sideOf = ({ recommended_position: position }) =>
  position === "neutral" ? null : position.endsWith("YES") ? "bull" : "bear";

/** @param {Api.PlainAdvice} advice */
export function adviceBadge(advice) {
  const side = sideOf(advice);
  if (!side) return badge("Neutral");
  // An arrow down would say "sell" of an outcome that is to be bought.
  const sign = side === "bear" && !advice.position.includes(": ") ? "down" : "up";
  return [
    h("span.wraps", null, badge(capitalised(advice.position), side, sign)),
    !advice.proven && h("p.note", null, "unproven"),
  ];
}

/** @param {Api.MarketResult} result */
export const wonBadge = ({ advice_won }) =>
  advice_won !== null &&
  (advice_won ? badge("Won", "good", "check") : badge("Lost", "bad", "cross"));

/** Of a duel or a job. @param {string} status */
export function statusBadge(status) {
  if (status === "done") return badge("Done", "good", "check");
  if (status === "failed") return badge("Failed", "bad", "cross");
  const isOver = status === "cancelled" || status === "stopped";
  return isOver ? badge("Stopped") : badge(inWords(status), "accent", "clock");
}

/** @param {string} model */
export const modelName = (model) => (model === "baseline" ? "baseline, no model" : model);

/** @param {string} duelId @param {Child} text */
export const duelLink = (duelId, text) => h("a", { href: hrefTo("duels", duelId) }, text);
