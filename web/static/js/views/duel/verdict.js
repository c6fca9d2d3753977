// A verdict: the answer beside its chart, and then the brief.

import { h } from "../../core/dom.js";
import { capitalised } from "../../core/format.js";
import { toneOf, wonBadge } from "../../ui/duel-badges.js";
import { notice, outsideLink } from "../../ui/parts.js";
import { briefOf } from "./brief.js";
import { chanceChart } from "./chance-chart.js";

/** @param {Api.DuelReport} duel @param {Api.VerdictAnswer} answer */
export function verdict(duel, answer) {
  const { result, market } = duel;
  const untradable = duel.assessment?.untradable_reason;
  const why = answer.reason.slice(answer.figures.length).trim();
  return h(
    "section.card.verdict",
    null,
    h(
      "div.verdict-top",
      null,
      h(
        "div.verdict-answer",
        null,
        h("h2", null, "Verdict"),
        result && h("div.row", null, wonBadge(result), ended(result)),
        answer.warning && notice("warn", answer.warning),
        h("p.headline", { class: toneOf(answer) }, answer.headline),
        h("p.figures", null, answer.figures),
        why && h("p.muted", null, why),
        untradable &&
          !why.toLowerCase().includes(untradable.toLowerCase()) &&
          notice("warn", `It cannot be traded: ${untradable}.`),
        answer.action === "buy" &&
          h("p.muted", null, "This forecaster is proven: it has beaten the market over time."),
        market.url && h("p", null, outsideLink(market.url, "Open the market")),
      ),
      chanceChart(duel),
    ),
    briefOf(duel, answer),
  );
}

/** @param {Api.MarketResult} result */
const ended = ({ in_words }) =>
  h("p", null, h("strong", null, `${capitalised(in_words)}. `), "This is what was said before.");
