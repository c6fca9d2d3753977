// How a duel's standing is shown, wherever it is listed.

import { hrefTo } from "../core/address.js";
import { h } from "../core/dom.js";
import { inWords } from "../core/format.js";
import { badge } from "./parts.js";

const TONES = /** @type {const} */ ({
  pass: "plain",
  hold: "plain",
  look: "warn",
  buy: "bull",
  add: "bull",
  sell: "bear",
});

/** @typedef {Api.VerdictAnswer | Api.HoldingAdvice} Answer */

/** @param {Answer} answer */
export const toneOf = ({ action }) => TONES[action];

/** Shows an answer's headline, after any warning. @param {Answer} answer */
export const answerBadge = (answer) => [
  answer.warning && h("span.problem", null, h("span.wraps", null, answer.warning)),
  h("span.wraps", null, badge(answer.headline, toneOf(answer))),
];

/** @param {Api.MarketResult} result */
export const wonBadge = ({ advice_won }) =>
  advice_won !== null &&
  (advice_won ? badge("Won", "good", "check") : badge("Lost", "bad", "cross"));

/** Shows the status of a duel or a job. @param {string} status */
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
