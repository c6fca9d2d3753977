// How a verdict was worked out, folded away: its figures, its judges, its searches and its costs.

import { h } from "../../core/dom.js";
import { assumedParts, cost, counted, number, percent, points, usd } from "../../core/format.js";
import { isAtQuote } from "../../core/venues.js";
import { modelName } from "../../ui/duel-badges.js";
import { card, disclosure, facts, stats } from "../../ui/parts.js";
import { deliberation } from "./deliberation.js";
import { formulas } from "./formula.js";
import { meshTraffic } from "./progress.js";
import { research } from "./research.js";
import { specialists } from "./specialist-notes.js";

/** @param {Api.DuelReport} duel */
export const workings = (duel) =>
  disclosure(
    duel.advice ? "How this was worked out" : "The work so far",
    figures(duel),
    deliberation(duel),
    formulas(duel),
    research(duel),
    specialists(duel),
    duel.status === "running" && meshTraffic(duel),
  );

/** @param {Api.DuelReport} duel */
function figures(duel) {
  const { assessment, advice, cost_usd, spend, bet, models, since_last_duel: last } = duel;
  if (!assessment || !advice) return null;
  const { proven, weight, stake_usd, stake_reason } = assessment;
  const { side, edge, lean } = advice;
  const used = `${counted(spend.calls, "model call")}, ${number(spend.tokens)} tokens`;
  const paid = [used, cost_usd === null && "unpriced", assumedParts(spend)];
  /** @type {[string, Child][]} */
  const rows = [
    [
      "Side the forecast favours",
      lean === "too close to call" ? "no edge" : lean.replace(/^lean /, ""),
    ],
    ["Paper bet", bet && betLine(bet)],
    ["Earlier paper bets", duel.earlier_bets.map(({ sentence }) => sentence).join(" ")],
    ["The last duel's answer", last && `${last.advice.sentence} By ${last.forecaster_name}.`],
    ["Bull", modelName(models.bull)],
    ["Bear", modelName(models.bear)],
    ["Judge", modelName(models.judge)],
    ["On the signed record", duel.recorded ? "yes" : "no"],
  ];
  return card(
    { title: "Figures", note: `Each is for ${side.outcome}.` },
    !proven && h("p", null, untilProven(weight)),
    stats(
      ["Forecast", percent(side.probability, 1)],
      ["Price", percent(side.price, 1), side.price === null ? "it has none" : "at the verdict"],
      [
        "Fair probability",
        percent(side.fair_probability, 1),
        weight ? `the price, with the forecast weighing ${percent(weight)}` : "the price, for now",
      ],
      [
        "Edge",
        points(edge),
        edge !== null && `after costs${proven ? "" : ", if the forecast is right"}`,
      ],
      ["Stake", usd(stake_usd), stake_reason],
      ["Cost", cost(cost_usd), paid.filter(Boolean).join("; ")],
    ),
    facts(rows.filter(([, value]) => value)),
  );
}

/** @param {number} weight */
const untilProven = (weight) =>
  `Until this forecaster is proven, Oddsmesh ${weight ? "moves from the price only as far as its results have earned" : "goes by the price"}, and suggests no stake.`;

/** @param {Api.Bet} bet */
function betLine({ position, error }) {
  if (!position) return `None: ${error}.`;
  const { book, cost, backs, outcome, payout, status, priced_by } = position;
  const side = `${backs ? "on" : "against"} ${outcome}`;
  const kind = book === "shadow" ? "A flat bet, to test an unproven forecaster" : "The advised bet";
  return `${kind}: ${usd(cost)} ${side}, to return ${usd(payout)} (${status}). Priced by ${isAtQuote(priced_by) ? "the best offer, whose size is not known" : priced_by}. No real money.`;
}
