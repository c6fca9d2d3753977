// The brief under a verdict's answer.

import { h } from "../../core/dom.js";
import { facts, outsideLink } from "../../ui/parts.js";

/** @param {Api.VerdictBrief} brief */
export function briefOf(brief) {
  /** @type {[string, Child][]} */
  const rows = [
    ["Decided by", brief.decided_by],
    ["Trap", brief.rules_trap],
    ["Facts", brief.facts.length > 0 && h("ul", null, brief.facts.map(fact))],
    ["Unknown", brief.unknown],
    ["Price", brief.price?.earlier.length ? brief.price.in_words : ""],
    ["Would change it", brief.would_change],
    ["Next", brief.next_date && [h("strong", null, brief.next_date), ` ${brief.next_event}`]],
  ];
  const shown = rows.filter(([, value]) => value);
  return shown.length > 0 && h("div.brief", null, facts(shown));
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
  citations.map((each, index) => [index > 0 && "; ", outsideLink(each.url, each.in_words)]);
