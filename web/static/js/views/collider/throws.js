import { withQuery } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { moment, number, signedUsd, usd } from "../../core/format.js";
import { watch } from "../../core/poll.js";
import { amount, amounts } from "../../core/units.js";
import { badge, card, empty, lines, profit, when } from "../../ui/parts.js";
import { Pager, table } from "../../ui/table.js";
import { bonusName, gameLink, hole } from "./labels.js";

const pager = new Pager(15);

export function settledThrows() {
  /** @type {Resource<Api.Reveals>} */
  const page = watch(withQuery("/api/manager/reveals", pager.query));
  return card(
    {
      title: "Settled throws",
      note: "Profit and bonuses belong to a whole game. They stand once, beside our last throw in it.",
    },
    when(page, ({ rows, lastInGame }) =>
      rows.length
        ? table("Settled throws", pager.shown(rows), (row) => row.decisionId, [
            ["Game", (row) => [gameLink(row.gameId), h("p.note", null, moment(row.ts))]],
            ["Hole", landing],
            [
              "Game profit",
              once(lastInGame, gain, h("span.note", null, "with its last throw")),
              "number",
            ],
            [
              "Stake",
              ({ actual: { throwMatch: own, wholeGame, matched } }) => [
                amount(own.amount, wholeGame.asset_meta[own.asset]),
                h("p.note", null, matched ? "matched on chain" : badge("Unmatched", "bad")),
              ],
              "number",
            ],
            [
              "Returned",
              ({ actual }) =>
                lines(amounts(actual.throwMatch.returned_by_asset, actual.wholeGame.asset_meta)),
              "number",
            ],
            ["Game in → out", once(lastInGame, inAndOut), "number"],
            ["Bonuses", once(lastInGame, bonuses), "prose"],
          ])
        : empty("No throw has settled yet", "A throw is listed once its game is over."),
    ),
    pager.controls(page.data?.rows),
  );
}

/**
 * @param {string[]} lastInGame
 * @param {(result: Api.ResultEntry) => Child} cell
 * @param {Child} [otherwise]
 * @returns {(result: Api.ResultEntry) => Child}
 */
const once =
  (lastInGame, cell, otherwise = "") =>
  (result) =>
    lastInGame.includes(result.decisionId) ? cell(result) : otherwise;

/** @param {Api.ResultEntry} result */
const inAndOut = ({ actual: { wholeGame } }) =>
  `${usd(wholeGame.stake_usd)} → ${usd(wholeGame.returned_usd)}`;

/** @param {Api.ResultEntry} result */
function landing({ gameId, actual }) {
  const { actualHoleType, predictedHoleType } = actual.expectationVsActual;
  const note =
    actualHoleType === predictedHoleType
      ? "as predicted"
      : `predicted ${hole(predictedHoleType, gameId)}`;
  return [hole(actualHoleType, gameId), h("p.note", null, note)];
}

/** @param {Api.ResultEntry} result */
function gain({ actual }) {
  const { actualPnlUsd, predictedPnlUsd } = actual.expectationVsActual;
  return [profit(actualPnlUsd), h("p.note", null, `simulated ${signedUsd(predictedPnlUsd)}`)];
}

/** @param {Api.ResultEntry} result */
const bonuses = ({ actual: { bonuses } }) =>
  bonuses.length > 0
    ? [
        `${number(bonuses.reduce((sum, { points }) => sum + points, 0))} points`,
        h("p.note", null, [...new Set(bonuses.map(bonusName))].join(", ")),
      ]
    : null;
