// How a game ended, as the chain reported it.

import { h } from "../../core/dom.js";
import { MISSING, number, short, usd } from "../../core/format.js";
import { amount, amounts } from "../../core/units.js";
import { badge, card, code, empty, facts, lines, meter, profit } from "../../ui/parts.js";
import { table } from "../../ui/table.js";
import { bonusName, hole } from "./labels.js";

/** @param {Api.ResultEntry} result */
export const settlement = (result) => [
  h("div.grid", null, players(result), holes(result)),
  h("div.grid", null, returns(result), breakdown(result)),
];

/** @param {Api.ResultEntry} result */
const players = ({ actual, botUser }) =>
  card(
    { title: "Players" },
    table(
      "Players",
      actual.wholeGame.per_user_scoreboard.toSorted((a, b) => b.pnl_usd - a.pnl_usd),
      ({ user }) => user,
      [
        [
          "Player",
          ({ user }) => [code(short(user), user), " ", user === botUser && badge("Us", "accent")],
        ],
        ["Staked", (row) => usd(row.stake_usd), "number"],
        ["Returned", (row) => usd(row.returned_usd), "number"],
        ["Profit", (row) => profit(row.pnl_usd), "number"],
      ],
    ),
  );

/** @param {Api.ResultEntry} result */
function holes({ gameId, actual: { wholeGame } }) {
  const most = Math.max(...Object.values(wholeGame.hole_type_counts));
  const rows = Object.entries(wholeGame.hole_type_counts).map(([type, count]) =>
    h(
      "li",
      null,
      h("span", null, hole(Number(type), gameId)),
      meter(count / most, `${count} balls`),
      h("strong", null, `${wholeGame.user_hole_type_counts[type] ?? 0} / ${count}`),
    ),
  );
  return card(
    { title: "Where the balls landed", note: "Ours / everyone's" },
    h("ul.outcomes", null, rows),
  );
}

/** @param {Api.ResultEntry} result */
const returns = ({ actual: { payouts, wholeGame } }) =>
  card(
    { title: "Our returns, by frame" },
    payouts.timeline.length
      ? table("Our returns", payouts.timeline, (each) => `${each.frame} ${each.kind}`, [
          ["Frame", (each) => each.frame ?? "At the end"],
          ["Kind", (each) => each.kind],
          ["Amount", (each) => amount(each.amount, wholeGame.asset_meta[each.asset]), "number"],
        ])
      : empty("Nothing came back"),
  );

/** @param {Api.ResultEntry} result */
const breakdown = ({ actual: { payouts, wholeGame, bonuses } }) =>
  card(
    { title: "Payouts and bonuses" },
    Object.keys(payouts.by_kind).length > 0 &&
      facts(
        Object.entries(payouts.by_kind).map(([kind, paid]) => [
          kind,
          lines(amounts(paid, wholeGame.asset_meta)),
        ]),
      ),
    facts(
      bonuses.length
        ? bonuses.map((each) => [bonusName(each), `${number(each.points)} points`])
        : [["Bonuses", MISSING]],
    ),
  );
