// The brief under a verdict's answer. Each of its figures is of the answer's outcome.

import { h } from "../../core/dom.js";
import { counted, day, moment, percent, utcDay } from "../../core/format.js";
import { duelLink } from "../../ui/duel-badges.js";
import { outsideLink } from "../../ui/parts.js";
import { formulaChances } from "./chances.js";

/** Formats the day in UTC, which is the day that a brief names. @param {string} at */
export const calendarDay = (at) => day(`${at.slice(0, 10)}T12:00`);

/** @param {Api.DuelReport} duel @param {Api.VerdictAnswer} answer */
export function briefOf(duel, answer) {
  const { brief, missing, since_last_duel: last } = duel;
  if (!brief) return null;
  const { facts, unknown, price, next_date } = brief;
  const hasEvidence = duel.baseline || duel.evidence.length > 0;
  /** @type {[string, Child][]} */
  const rows = [
    ["Turns on", brief.decided_by],
    ["Trap in the rules", brief.rules_trap],
    ["Facts", facts.length > 0 && h("ul", null, facts.map(fact))],
    ["Unknown", !answer.reason.includes(unknown) && unknown],
    ["Price", price && priceMove(price)],
    ["Watch for", brief.would_change],
    ["Next", next_date && [h("strong", null, `${calendarDay(next_date)}. `), brief.next_event]],
    ["Formula", listed(formulaChances(duel).map((found) => formula(found, answer)))],
    ["Last duel", last && change(last, answer)],
    ["Missing", listed(hasEvidence ? missing : ["This duel had no evidence.", ...missing])],
  ];
  return h(
    "dl.brief",
    null,
    rows.map(
      ([label, value]) =>
        value && h("div", null, h("dt", null, label), h("dd.quoted", null, value)),
    ),
  );
}

/** @param {string[]} lines */
const listed = (lines) => lines.length > 0 && lines.map((line) => h("p", null, line));

/** @param {Api.PriceMove} move */
function priceMove({ outcome, price, earlier }) {
  const before = earlier.map((past) => `${percent(past.price, 1)} on ${utcDay(past.at)}`);
  return [
    h("strong", null, `${outcome} at ${percent(price, 1)}`),
    ", before costs.",
    before.length > 0 && ` It was ${before.join(", ")}.`,
  ];
}

/** @param {{ chance: number, caveat?: string | null }} found @param {Api.VerdictAnswer} answer */
const formula = ({ chance, caveat }, { side }) =>
  `${side.outcome} at ${percent(chance, 1)}, from public data alone. ${caveat ?? ""}`;

/** @param {Api.SinceLastDuel} last @param {Api.VerdictAnswer} answer */
function change(last, { side }) {
  const moved = (/** @type {(number | null)[]} */ ...pair) =>
    pair.map((share) => percent(share, 1)).join(" → ");
  const fresh = last.new_evidence.length;
  return [
    duelLink(last.duel_id, moment(last.at)),
    `. The chance of ${side.outcome} went ${moved(last.side_probability, side.probability)}`,
    side.price !== null && `, and its price ${moved(last.side_price, side.price)}`,
    `, with ${fresh ? `${counted(fresh, "new item")} of` : "no new"} evidence.`,
  ];
}

/** @param {Api.KeyFact} fact */
const fact = ({ text, citations }) =>
  h(
    "li",
    null,
    `${text} `,
    h("span.note", null, citations.length ? cited(citations) : "No source."),
  );

/** @param {Api.Citation[]} citations */
export const cited = (citations) =>
  citations.map(({ number, source, url, published_at }, index) => [
    index > 0 && "; ",
    outsideLink(
      url,
      `[${number}] ${source}, ${published_at ? calendarDay(published_at) : "undated"}`,
    ),
  ]);
