// One holding and the advice on it, as the list and a duel's page both show it.

import { h } from "../../core/dom.js";
import { inWords, moment, number, signed, usd } from "../../core/format.js";
import { forecastBox } from "../../ui/forecast-box.js";
import { badge, card, notice, profit } from "../../ui/parts.js";
import { answerBadge } from "../duels/badges.js";
import { otherPrice, proposedMatch } from "./elsewhere.js";

/** @param {number} price */
const cents = (price) => `${number(100 * price, 1)}¢`;
/** @param {number} shares */
const count = (shares) => number(shares, Number.isInteger(shares) ? 0 : 2);

/** What the trader holds in a duel's market, and the paper bets that it found there.
 * @param {Api.DuelReport} duel */
export function heldHere({ holdings, earlier_bets, market_id }) {
  return (
    holdings.length + earlier_bets.length > 0 &&
    card(
      { title: holdings.length ? "What you hold" : "Earlier paper bets" },
      holdings.length > 0 &&
        h(
          "ul.feed",
          null,
          holdings.map((line) => held(line, line.market_id !== market_id && line.question)),
        ),
      earlier_bets.map(({ has_turned, sentence }) =>
        notice(has_turned ? "warn" : "plain", sentence),
      ),
    )
  );
}

/** @param {Api.HoldingLine} line @param {Child} title @param {Child} [aside] */
export function held(line, title, aside) {
  const { advice, trouble } = line;
  return h(
    "li",
    { key: line.key },
    title && h("p", null, title),
    h(
      "div.row",
      null,
      standing(line),
      h("strong", null, `${count(line.shares)} ${line.side}`),
      h("span.grow", null, worth(line)),
      aside,
    ),
    advice && h("p", null, advice.reason),
    h("p.note", null, particulars(line).filter(Boolean).join(" · ")),
    line.other_prices.map(otherPrice),
    line.proposed_matches.map(proposedMatch),
    trouble && h("p.problem", null, trouble),
    title && line.status === "open" && forecastBox(line.market_id, line.key),
  );
}

/** @param {Api.HoldingLine} line */
function standing({ status, advice }) {
  if (status !== "open") {
    return badge(status === "closed" ? "Awaiting its result" : inWords(status));
  }
  if (!advice) return badge("No forecast yet");
  const isDoubted = advice.is_against && advice.action !== "sell";
  return [answerBadge(advice), isDoubted && badge("The forecast is against it")];
}

/** @param {Api.HoldingLine} line */
function worth({ worth, profit: gain, play_money }) {
  if (worth === null) return "no price";
  if (play_money) {
    return [`worth ${number(worth)} in play money`, gain !== null && ` (${signed(gain)})`];
  }
  return [`worth ${usd(worth)}`, gain !== null && [" (", profit(gain), ")"]];
}

/** @param {Api.HoldingLine} line */
const particulars = ({ cost, shares, sell_price, priced_by, unsold_shares, source, priced_at }) => [
  cost !== null && `bought at ${cents(cost / shares)}`,
  sell_price !== null && `sells for ${cents(sell_price)} after fees, by ${priced_by}`,
  unsold_shares > 0 && `nobody bids for ${count(unsold_shares)}`,
  `priced ${moment(priced_at)}`,
  source,
];
