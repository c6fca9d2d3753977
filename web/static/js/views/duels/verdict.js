import { h } from "../../core/dom.js";
import {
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
import { leadOf } from "./event.js";
import { modelName, sideOf, wonBadge } from "./marks.js";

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
    assessment && advice && [headline(duel, assessment, advice), figures(duel, assessment, advice)],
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

/** @param {Api.DuelReport} duel @param {Api.Assessment} assessment @param {Api.PlainAdvice} advice */
function headline({ result }, { position_reason, buy_up_to }, advice) {
  const limit = buy_up_to === null || result ? "" : ` Buy up to ${percent(buy_up_to, 1)}.`;
  return h(
    "div",
    null,
    h("p.headline", { class: sideOf(advice) }, capitalised(advice.position)),
    h("p.muted", null, `${capitalised(advice.lean)}: ${position_reason}.${limit}`),
  );
}

/** @param {Api.DuelReport} duel @param {Api.Assessment} assessment @param {Api.PlainAdvice} advice */
function figures({ cost_usd, spend }, assessment, advice) {
  const { yes, no, proven, weight, stake_usd, stake_reason } = assessment;
  const { side: shown } = advice;
  const [best] = (sideOf(advice) ? [shown] : [yes, no])
    .flatMap((side) => {
      const lead = leadOf(side, proven);
      return lead === null ? [] : { outcome: side.outcome, lead };
    })
    .sort((a, b) => b.lead - a.lead);
  const calls = counted(spend.calls, "model call");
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
      points(best?.lead),
      best && `for ${best.outcome}${proven ? "" : ", if the forecast is right"}`,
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
  const { book, cost, backs, outcome, payout, status, priced_by } = position;
  const side = `${backs ? "on" : "against"} ${outcome}`;
  return `${inWords(book)} book: ${usd(cost)} ${side}, to return ${usd(payout)} (${status}). Priced by ${priced_by}. No real money.`;
}
