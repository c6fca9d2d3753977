import { h } from "../../core/dom.js";
import { cost, counted, inWords, number, percent, points, usd } from "../../core/format.js";
import { badge, card, notice, outsideLink, stats } from "../../ui/parts.js";
import { leadOf } from "./event.js";
import { modelName } from "./marks.js";

/** @param {Api.DuelReport} duel @param {NonNullable<Api.DuelReport["verdict"]>} ruling */
export function verdict(duel, { winner, confidence, reasoning }) {
  const { assessment, bet } = duel;
  const result = winner === "inconclusive" ? "Neither side won" : `The ${winner} won the debate`;
  return card(
    {
      title: "Verdict",
      class: "verdict",
      aside:
        assessment &&
        (assessment.proven ? badge("Proven", "good", "check") : badge("Unproven", "warn")),
    },
    assessment && [headline(assessment), figures(duel, assessment)],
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

/** @param {Api.Assessment} assessment */
function headline(assessment) {
  const { recommended_position: position, position_reason, suggested_lean, buy_up_to } = assessment;
  const tone = position.endsWith("YES") ? "bull" : position.endsWith("NO") ? "bear" : null;
  const limit = buy_up_to === null ? "" : ` Buy up to ${percent(buy_up_to, 1)}.`;
  return h(
    "div",
    null,
    h("p.headline", { class: tone }, inWords(position), tone && onWhat(assessment)),
    h("p.muted", null, `${inWords(suggested_lean)}: ${position_reason}.${limit}`),
  );
}

/** YES and NO stand for the two sides, whatever their outcomes are called. @param {Api.Assessment} assessment */
function onWhat({ recommended_position: position, yes, no, contracts }) {
  if (contracts.length) return ` on ${yes.outcome}`;
  const { outcome } = position.endsWith("YES") ? yes : no;
  return position.endsWith(` ${outcome.toUpperCase()}`) ? "" : ` (${outcome})`;
}

/** @param {Api.DuelReport} duel @param {Api.Assessment} assessment */
function figures({ cost_usd, spend }, assessment) {
  const { yes, no, proven, weight, stake_usd, stake_reason } = assessment;
  const [best] = [yes, no]
    .flatMap((side) => {
      const lead = leadOf(side, proven);
      return lead === null ? [] : { outcome: side.outcome, lead };
    })
    .sort((a, b) => b.lead - a.lead);
  const calls = counted(spend.calls, "model call");
  return stats(
    ["Forecast", percent(yes.probability, 1), `on ${yes.outcome}`],
    ["Price", percent(yes.price, 1), yes.price === null ? "it has none" : "at the verdict"],
    [
      "Fair probability",
      percent(yes.fair_probability, 1),
      `forecaster's weight ${percent(weight)}`,
    ],
    [
      "Edge",
      points(best?.lead),
      best && `on ${best.outcome}${proven ? "" : ", if the forecast is right"}`,
    ],
    ["Stake", usd(stake_usd), stake_reason],
    [
      "Cost",
      cost(cost_usd),
      cost_usd === null ? `${number(spend.tokens)} tokens, unpriced` : calls,
    ],
  );
}

/** @param {Api.Bet} bet */
function betLine({ position, error }) {
  if (!position) return `No paper bet: ${error}.`;
  const { book, cost, backs, outcome, payout, status } = position;
  const side = `${backs ? "on" : "against"} ${outcome}`;
  return `${inWords(book)} book: ${usd(cost)} ${side}, to return ${usd(payout)} (${status}). No real money.`;
}
