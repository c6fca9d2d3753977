import { withQuery } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { counted, inWords, moment, number, short, signedUsd, usd } from "../../core/format.js";
import { watch } from "../../core/poll.js";
import { amounts } from "../../core/units.js";
import { axisAlong, axisOver, lineChart } from "../../ui/chart.js";
import { badge, card, code, empty, facts, lines, profit, stats, when } from "../../ui/parts.js";
import { Pager, table } from "../../ui/table.js";
import { assetsOf, gameLink, inPlainWords, label } from "./labels.js";
import { closing, lastUrgentThrow, restLeft, targetNotice, urgentThrow } from "./target.js";

const pager = new Pager(10);

/** @param {Api.ManagerState} state */
export function games(state) {
  /** @type {Resource<Api.Games>} */
  const page = watch(withQuery("/api/manager/games", pager.query));
  /** @type {Resource<Api.Games>} */
  const summary = watch("/api/manager/games?limit=1", 5000);
  const assets = assetsOf(state.planner);
  return [
    when(summary, ({ totals }) => [
      figures(totals, state),
      h("div.grid.lead", null, curve(totals), health(state)),
    ]),
    targetNotice(state),
    lastUrgentThrow(state),
    card(
      {
        title: "Games",
        note: `Live games first. Throws and value are ours / everyone's. ${restLeft(state.planner)}`,
      },
      when(page, ({ games }) =>
        games.length
          ? table("Games", pager.shown(games), (game) => game.gameId, [
              [
                "Game",
                (game) => [
                  gameLink(game.gameId, game.board ?? "Not searched"),
                  h("p.note", null, code(short(game.gameId))),
                  game.status === "live" && closing(game.gameId, state),
                ],
                "prose",
              ],
              [
                "Profit",
                (game) => [
                  profit(game.pnlUsd),
                  game.predictedPnlUsd !== null &&
                    h("p.note", null, `simulated ${signedUsd(game.predictedPnlUsd)}`),
                  game.points !== null && h("p.note", null, `${number(game.points)} points`),
                ],
                "number",
              ],
              ["Status", (game) => [gameStatus(game), h("p.note", null, moment(game.lastSeenAt))]],
              ["Label", (game) => label(game.eligibilityCode)],
              [
                "Scans",
                (game) => [
                  number(game.scans),
                  h("p.note", null, `${number(game.candidates)} tried`),
                ],
                "number",
              ],
              [
                "Throws",
                (game) => [
                  `${game.ownThrows} / ${game.throws}`,
                  h("p.note", null, `${usd(game.ownStakeUsd, 0)} / ${usd(game.stakeUsd, 0)}`),
                ],
                "number",
              ],
              ["Staked", (game) => lines(amounts(game.assetsIn, assets)), "number"],
              [
                "Returned",
                (game) =>
                  game.status === "live"
                    ? urgentThrow(game, state)
                    : lines(amounts(game.assetsOut, assets)),
                "number",
              ],
            ])
          : empty("No games yet", "Each game that the planner sees is listed here."),
      ),
      pager.controls(page.data?.games),
    ),
  ];
}

/** @param {Api.SeenGame} game */
export const gameStatus = ({ status }) =>
  badge(status === "live" ? "In play" : inWords(status), status === "live" ? "accent" : "plain");

/** @param {Api.Games["totals"]} totals @param {Api.ManagerState} state */
function figures({ tracked, resolved, pnlUsd, liveStakeUsd }, { planner: { session } }) {
  return h(
    "div.card",
    null,
    stats(
      ["Games tracked", number(tracked)],
      ["Resolved", number(resolved), "with a stake of ours"],
      ["Profit", profit(pnlUsd), "over every session"],
      ["Pending", usd(session?.openUsd), session && `in ${counted(session.openThrows, "throw")}`],
      ["In live games", usd(liveStakeUsd), "everyone's stakes"],
    ),
  );
}

/** @param {Api.Games["totals"]} totals */
const curve = ({ curve }) =>
  card(
    { title: "Profit, game by game" },
    curve.length
      ? lineChart({
          label: "Total profit after each settled game",
          class: "low",
          x: axisAlong(curve.map(({ ts }) => moment(ts))),
          y: axisOver([0, ...curve.map(({ pnlUsd }) => pnlUsd)], usd),
          series: [
            { name: "Profit", tone: "judge", points: curve.map(({ pnlUsd }, at) => [at, pnlUsd]) },
          ],
        })
      : empty("No game has settled yet"),
  );

/** @param {Api.ManagerState} state */
const health = ({ planner, latestEligibility: cycle, eligibilityCode, audit }) =>
  card(
    { title: "Health" },
    facts([
      [
        "Planner",
        planner.running ? badge("Running", "good", "check") : badge("Not running", "bad", "cross"),
      ],
      ["Last look for a throw", moment(cycle?.ts)],
      ["Label", label(eligibilityCode)],
      ["Reasons", cycle && lines([inPlainWords(cycle.globalReasons) || "None", ...cycle.notes])],
      [
        "Settings",
        audit &&
          Object.entries(audit.counts)
            .map(([name, count]) => `${count} ${name}`)
            .join(", "),
      ],
    ]),
  );
