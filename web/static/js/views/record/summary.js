// The short answer on a forecaster. Its words are the service's.

import { h } from "../../core/dom.js";
import { badge, card, notice } from "../../ui/parts.js";

const COLOURS = { good: "gain", bad: "loss", plain: null };

/** @param {Api.ForecasterSummary} summary */
export const standingBadge = ({ word, tone }) =>
  badge(word, tone, tone === "good" ? "check" : undefined);

/** @param {Api.ForecasterSummary} summary */
export function summaryCard(summary) {
  const { name, about, word, tone, sentence, caveat, accuracy, certainty, profit, cost } = summary;
  return card(
    { title: h("span.quoted", null, name), note: about },
    h("p.sentence", null, h("span", { class: COLOURS[tone] }, `${word}.`), " ", sentence),
    caveat && notice("warn", caveat),
    findings([accuracy, certainty, profit, cost]),
  );
}

/** @param {Api.Finding[]} every */
export const findings = (every) =>
  h(
    "dl.findings",
    null,
    every.map(({ question, figure, tone, sentence }) =>
      h(
        "div",
        null,
        h("dt", null, question),
        h("dd.figure", { class: COLOURS[tone] }, figure),
        h("dd.note", null, sentence),
      ),
    ),
  );
