// What another venue charges for the same side, and the pairs that wait for the trader's word.

import { post } from "../../../core/api.js";
import { h } from "../../../core/dom.js";
import { moment } from "../../../core/format.js";
import { command } from "../../../ui/buttons.js";
import { card, notice, outsideLink } from "../../../ui/parts.js";

/** @param {Api.DuelReport} duel */
export const pricesElsewhere = ({ other_prices }) =>
  other_prices.length > 0 && card({ title: "On another venue" }, other_prices.map(otherPrice));

/** @param {Api.OtherPrice} price */
export const otherPrice = ({ sentence, crosses, differences, url, question, outcome, read_at }) => [
  crosses ? notice("warn", sentence) : h("p", null, sentence),
  h(
    "p.note",
    null,
    `${outcome} on `,
    h("span.quoted", null, outsideLink(url, question)),
    `, read ${moment(read_at)}. ${differences.join(" ")}`,
  ),
];

/** @param {Api.MatchSummary} match */
export function proposedMatch(match) {
  const { market_id, other_id, is_opposite } = match;
  const props = { key: `${market_id} ${other_id}`, class: "small" };
  /** @param {object} order @returns {Promise<Api.MatchList>} */
  const send = (order) => post("/api/matches", { market_id, other_id, ...order });
  /** @param {string} label @param {object} order */
  const decide = (label, order) => command(label, () => send(order), props);
  async function compare() {
    if (!(await send({})).matches[0]?.compared_by) {
      throw new Error("No model is connected, so read both markets' rules yourself.");
    }
  }
  return [
    h(
      "p",
      null,
      `Perhaps the same on ${match.venue_title}: `,
      h("span.quoted", null, outsideLink(match.url, match.question)),
    ),
    h("p.note", null, [match.sides, ...match.differences].join(" ")),
    h(
      "div.row",
      null,
      !match.compared_by && command("Compare the rules", compare, props),
      decide("Swap the sides", { opposite: !is_opposite }),
      decide("Same contract", { decision: "confirm" }),
      decide("Not the same", { decision: "reject" }),
    ),
  ];
}
