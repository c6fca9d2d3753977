// One holding and the advice on it, as the list and a duel's page both show it.

import { h } from "../../../core/dom.js";
import { duration, inWords, moment, number, signed, usd } from "../../../core/format.js";
import { isAtQuote } from "../../../core/venues.js";
import { answerBadge } from "../../../ui/duel-badges.js";
import { forecastBox } from "../../../ui/forecast-box.js";
import { badge, card, disclosure, profit } from "../../../ui/parts.js";
import { otherPrice, proposedMatch } from "./elsewhere.js";

/** @param {number} price */
const cents = (price) => `${number(100 * price, 1)}¢`;
/** @param {number} shares */
const count = (shares) => number(shares, Number.isInteger(shares) ? 0 : 2);

/** @param {Api.HoldingLine} line */
export const priceAge = ({ priced_at }) => duration((Date.now() - Date.parse(priced_at)) / 1000);

/** What the trader holds in a duel's market. @param {Api.DuelReport} duel */
export const heldHere = ({ holdings, market_id }) =>
  holdings.length > 0 &&
  card(
    { title: "What you hold" },
    h(
      "ul.feed",
      null,
      holdings.map((line) => held(line, line.market_id !== market_id && line.question)),
    ),
  );

/** @param {Api.HoldingLine} line @param {Child} title @param {Child} [actions] @param {Child} [folded] */
export function held(line, title, actions, folded) {
  const { advice, trouble } = line;
  const isDoubted = line.status === "open" && advice?.is_against && advice.action === "hold";
  return h(
    "li",
    { key: line.key },
    h(
      "div.line",
      null,
      h(
        "div",
        null,
        title && h("p.quoted", null, title),
        h(
          "div.row",
          null,
          h("strong.quoted", null, `${count(line.shares)} ${line.side}`),
          standing(line),
          isDoubted && badge("The forecast is against it"),
        ),
      ),
      h("div.end", null, worth(line)),
    ),
    advice && h("p", null, advice.reason),
    line.other_prices.map(otherPrice),
    line.proposed_matches.map(proposedMatch),
    line.is_price_old && h("p.problem", null, `This price is from ${priceAge(line)} ago.`),
    trouble && h("p.problem", null, trouble),
    actions && h("div.row", null, actions),
    disclosure(
      "Details",
      h("p.note", null, particulars(line).filter(Boolean).join(" · ")),
      title && line.status === "open" && forecastBox(line.market_id, line.key),
      folded && h("div.row", null, folded),
    ),
  );
}

/** Shows how its market ended, or else the answer on it. @param {Api.HoldingLine | Api.WatchLine} line */
export function standing(line) {
  if ("status" in line && line.status !== "open") {
    return badge(line.status === "closed" ? "No result yet" : inWords(line.status));
  }
  return line.advice ? answerBadge(line.advice) : badge("No duel yet");
}

/** @param {Api.HoldingLine} line */
function worth({ worth, profit: gain, play_money }) {
  if (worth === null) return h("span.note", null, "no price");
  const change = gain !== null && [play_money ? signed(gain) : profit(gain), " so far"];
  return [
    h(
      "span.figure",
      null,
      h("span.unseen", null, "worth "),
      play_money ? number(worth) : usd(worth),
    ),
    play_money && h("span.note", null, "in play money"),
    change && h("span.note", null, change),
  ];
}

/** @param {Api.HoldingLine} line */
const particulars = ({ cost, shares, sell_price, priced_by, unsold_shares, source, priced_at }) => [
  cost !== null && `bought at ${cents(cost / shares)}`,
  sell_price !== null &&
    `sells for ${cents(sell_price)} after fees${isAtQuote(priced_by) ? ", if the best bid is large enough" : ""}`,
  unsold_shares > 0 && `nobody bids for ${count(unsold_shares)}`,
  `priced ${moment(priced_at)}`,
  source,
];
