import { h } from "../../core/dom.js";
import {
  assumedParts,
  capitalised,
  cost,
  counted,
  inWords,
  number,
  percent,
  points,
  usd,
} from "../../core/format.js";
import { badge, card, notice, outsideLink, stats } from "../../ui/parts.js";
import { modelName, toneOf, wonBadge } from "./badges.js";
import { briefOf } from "./brief.js";

/** @param {Api.DuelReport} duel @param {NonNullable<Api.DuelReport["verdict"]>} ruling */
export function verdict(duel, { winner, confidence, reasoning }) {
  const { assessment, advice, bet } = duel;
  const result = winner === "inconclusive" ? "Neither side won" : `The ${winner} won the debate`;
  return card(
    {
      title: "Verdict",
      class: "verdict",
      aside:
        assessment &&
        (assessment.proven ? badge("Proven", "good", "check") : badge("Unproven", "warn")),
    },
    duel.result && h("div.row", null, wonBadge(duel.result), ended(duel.result)),
    advice && headline(advice),
    duel.brief && briefOf(duel.brief),
    assessment && advice && figures(duel, assessment, advice),
    assessment?.untradable_reason &&
      notice("warn", `Not tradable: ${assessment.untradable_reason}. No bet, and no trust earned.`),
    duel.missing.map((line) => h("p.note", null, h("strong", null, "Missing. "), line)),
    h(
      "blockquote",
      null,
      h("p.prose", null, reasoning),
      h(
        "p.note",
        null,
        `${result}, with ${percent(confidence)} confidence · ${duel.deliberation.judges.length > 1 ? "by a majority of three judges" : modelName(duel.models.judge)}`,
      ),
    ),
    duel.market.url && h("p", null, outsideLink(duel.market.url, "Open the market")),
    bet && h("p.note", null, betLine(bet)),
  );
}

/** @param {Api.MarketResult} result */
const ended = ({ in_words }) =>
  h("p", null, h("strong", null, `${capitalised(in_words)}. `), "This is what was advised before.");

/** @param {Api.VerdictAnswer} answer */
const headline = (answer) => [
  answer.warning && notice("warn", answer.warning),
  h(
    "div",
    null,
    h("p.headline", { class: toneOf(answer) }, answer.headline),
    h("p.prose", null, answer.reason),
  ),
];

/** @param {Api.DuelReport} duel @param {Api.Assessment} assessment @param {Api.VerdictAnswer} answer */
function figures({ cost_usd, spend }, assessment, { side: shown, edge }) {
  const { proven, weight, stake_usd, stake_reason } = assessment;
  const used =
    cost_usd === null
      ? `${number(spend.tokens)} tokens, unpriced`
      : counted(spend.calls, "model call");
  return stats(
    ["Forecast", percent(shown.probability, 1), `for ${shown.outcome}`],
    ["Price", percent(shown.price, 1), shown.price === null ? "it has none" : "at the verdict"],
    [
      "Fair probability",
      percent(shown.fair_probability, 1),
      `forecaster's weight ${percent(weight)}`,
    ],
    [
      "Edge",
      points(edge),
      edge !== null && `after costs${proven ? "" : ", if the forecast is right"}`,
    ],
    ["Stake", usd(stake_usd), stake_reason],
    ["Cost", cost(cost_usd), [used, assumedParts(spend)].filter(Boolean).join("; ")],
  );
}

/** @param {Api.Bet} bet */
function betLine({ position, error }) {
  if (!position) return `No paper bet: ${error}.`;
  const { book, cost, backs, outcome, payout, status, priced_by } = position;
  const side = `${backs ? "on" : "against"} ${outcome}`;
  return `${inWords(book)} book: ${usd(cost)} ${side}, to return ${usd(payout)} (${status}). Priced by ${priced_by}. No real money.`;
}
