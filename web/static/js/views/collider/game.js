// One game: its replay, our throws in it, and how it was settled.

import { withQuery } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { clock, inWords, moment, number, short, signedUsd, usd } from "../../core/format.js";
import { watch } from "../../core/poll.js";
import { axisAlong, axisOver, lineChart } from "../../ui/chart.js";
import { card, code, empty, facts, profit, when } from "../../ui/parts.js";
import { table } from "../../ui/table.js";
import { aim } from "./candidates.js";
import { gameStatus } from "./games.js";
import { hole, label } from "./labels.js";
import { replay } from "./replay.js";
import { settlement } from "./settlement.js";
import { closing, lastUrgentThrow, restLeft, targetNotice, urgentThrow } from "./target.js";

/** @param {string} gameId @param {Api.ManagerState} state */
export function gamePage(gameId, state) {
  /** @type {Resource<Api.Games>} */
  const listed = watch(withQuery("/api/manager/games", { gameId }));
  /** @type {Resource<Api.ThrowEntry[]>} */
  const thrown = watch(withQuery("/api/logs/throws", { gameId }));
  /** @type {Resource<{ rows: Api.ResultEntry[] }>} */
  const revealed = watch(withQuery("/api/manager/reveals", { gameId, limit: 100 }), 5000);
  const results = revealed.data?.rows ?? [];
  return when(listed, ({ games: [game] }) =>
    game
      ? [
          h(
            "div.grid.lead",
            null,
            replay(gameId, state.planner, { version: `${game.throws} ${game.scans}` }),
            h("div.stack", null, context(game, state), thrown.data && ribbon(thrown.data)),
          ),
          card(
            { title: "Our throws" },
            when(thrown, (throws) => history(throws, results)),
          ),
          results[0] && settlement(results[0]),
        ]
      : empty("The planner has not seen this game", "It may belong to another chain."),
  );
}

/** @param {Api.SeenGame} game @param {Api.ManagerState} state */
const context = (game, state) =>
  card(
    {
      title: game.board ?? "Game",
      note: code(short(game.gameId, 16), game.gameId),
      aside: gameStatus(game),
    },
    facts([
      ["Label", label(game.eligibilityCode)],
      ["Throws", `${game.ownThrows} ours, of ${game.throws}`],
      ["Staked", `${usd(game.ownStakeUsd)} of ${usd(game.stakeUsd)}`],
      ["Simulated profit", profit(game.predictedPnlUsd)],
      ["Profit", profit(game.pnlUsd)],
      ["Last seen", moment(game.lastSeenAt)],
    ]),
    [state.control?.targetGameId, state.control?.targetMiss?.gameId].includes(game.gameId)
      ? targetNotice(state)
      : game.status === "live" &&
          h("div", null, closing(game.gameId, state), h("p.note", null, restLeft(state.planner))),
    game.status === "live" && [urgentThrow(game, state), lastUrgentThrow(state)],
  );

/** @param {Api.ThrowEntry[]} throws */
function ribbon(throws) {
  const forecasts = throws.map(({ basePrediction }) => basePrediction);
  /** @param {"bestPnlUsd" | "pnlUsd" | "worstPnlUsd"} name @returns {[number, number, string][]} */
  const points = (name) => forecasts.map((each, at) => [at, each[name], signedUsd(each[name])]);
  return (
    throws.length > 0 &&
    card(
      {
        title: "Simulated profit, at each throw",
        note: "Each throw was the best of many simulated, so real profit tends to be lower.",
      },
      lineChart({
        label: "The best, mean and worst profit on the game, as simulated at each of our throws",
        class: "low",
        x: axisAlong(throws.map(({ ts }) => clock(ts))),
        y: axisOver([0, ...forecasts.flatMap((each) => [each.bestPnlUsd, each.worstPnlUsd])], usd),
        series: [
          {
            name: "Best",
            tone: "bull",
            marker: "up",
            line: "dashed",
            points: points("bestPnlUsd"),
          },
          { name: "Mean", tone: "judge", marker: "dot", points: points("pnlUsd") },
          {
            name: "Worst",
            tone: "bear",
            marker: "down",
            line: "dashed",
            points: points("worstPnlUsd"),
          },
        ],
      }),
    )
  );
}

/** @param {Api.ThrowEntry[]} throws @param {Api.ResultEntry[]} results */
function history(throws, results) {
  if (!throws.length) return empty("None", "The planner has not thrown in this game.");
  const landed = (/** @type {Api.ThrowEntry} */ { decisionId }) =>
    results.find((each) => each.decisionId === decisionId)?.actual.expectationVsActual
      .actualHoleType;
  return table("Our throws", throws, (each) => each.decisionId, [
    ["Time", (each) => clock(each.ts)],
    ["Fate", (each) => inWords(each.fate)],
    ["Aim", aim],
    ["Value", (each) => usd(each.basePrediction.valueUsd), "number"],
    ["Mass", (each) => number(each.basePrediction.massUsd, 2), "number"],
    ["Base score", (each) => number(each.baseScore.final), "number"],
    ["Adjusted", (each) => number(each.adjustedScore.final), "number"],
    ["Predicted hole", (each) => hole(each.basePrediction.holeType, each.gameId)],
    ["Actual hole", (each) => hole(landed(each), each.gameId)],
  ]);
}
