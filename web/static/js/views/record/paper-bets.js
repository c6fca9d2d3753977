// A forecaster's paper bets. No money moves.

import { hrefTo } from "../../core/address.js";
import { withQuery } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { inWords, moment, number, usd } from "../../core/format.js";
import { watch } from "../../core/poll.js";
import { isAtQuote } from "../../core/venues.js";
import { segmented } from "../../ui/buttons.js";
import { duelLink } from "../../ui/duel-badges.js";
import { profit, stats, when } from "../../ui/parts.js";
import { Pager, table } from "../../ui/table.js";

/** @type {Record<string, string>} */
const ABOUT = {
  paper: "The paper book: the stakes that it advised once proven.",
  shadow: "The shadow book: a flat bet on each forecast far from the price, while unproven.",
  "self-reported": "On market files, whose results are your own word.",
};
const SCOPES = /** @type {const} */ (["Placed", "With skipped"]);
const pager = new Pager(8);
/** @type {(typeof SCOPES)[number]} */
let scope = "Placed";
let pagedFor = "";

/** @param {Api.ForecasterRecord} record */
export function bets({ summary: { forecaster }, books }) {
  if (forecaster !== pagedFor) [pagedFor, pager.offset] = [forecaster, 0];
  const query = { ...pager.query, forecaster, include_skipped: scope === "Placed" ? null : 1 };
  /** @type {Resource<{ bets: Api.Bet[] }>} */
  const page = watch(withQuery("/api/bets", query), 10_000);
  return [
    Object.entries(books).map(([name, book]) => book.open + book.closed > 0 && totals(name, book)),
    h(
      "div.row.apart",
      null,
      segmented("Which bets", SCOPES, scope, (chosen) => {
        [scope, pager.offset] = [chosen, 0];
      }),
      h("a", { href: hrefTo("system", "settings") }, "Change the stakes"),
    ),
    when(page, ({ bets }) =>
      bets.length
        ? list(pager.shown(bets))
        : h("p.muted", null, "No bets yet. A forecast that is far from the price opens one."),
    ),
    pager.controls(page.data?.bets),
  ];
}

/** @param {string} name @param {Api.BookTotals} book */
const totals = (name, book) => [
  h("p.note", null, `${ABOUT[name]} No real money.`),
  stats(
    ["Realised", profit(book.realised_usd), `${number(book.won)} won of ${number(book.closed)}`],
    ["Unrealised", profit(book.unrealised_usd), `${number(book.open)} open`],
    ["Staked", usd(book.staked_usd, 0)],
  ),
];

/** @param {Api.Bet[]} bets */
const list = (bets) =>
  table("Bets", bets, (bet) => bet.duel_id, [
    ["Market", (bet) => duelLink(bet.duel_id, bet.question ?? bet.market_id), "prose"],
    ["Profit", ({ position }) => profit(position && position.worth - position.cost), "number"],
    [
      "Side",
      ({ position: held, error }) => (held ? `${held.backs ? "" : "Not "}${held.outcome}` : error),
      "prose",
    ],
    ["Stake", ({ position }) => position && staked(position), "number"],
    ["Book", ({ position }) => position && inWords(position.book)],
    ["Status", (bet) => inWords(bet.position?.status ?? bet.status)],
    ["Placed", (bet) => moment(bet.timestamp)],
  ]);

/** @param {Api.Position} position */
const staked = ({ cost, priced_by }) => [
  usd(cost),
  isAtQuote(priced_by) && h("p.note", null, "if enough was on offer"),
];
