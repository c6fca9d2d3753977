import { hrefTo } from "../core/address.js";
import { h } from "../core/dom.js";
import { inWords } from "../core/format.js";
import { manager, setup } from "../core/state.js";
import { code, empty, notice, pageHead, tabs, when } from "../ui/parts.js";
import { bank } from "./collider/bank.js";
import { gamePage } from "./collider/game.js";
import { games } from "./collider/games.js";
import { isTestMoney } from "./collider/labels.js";
import { play } from "./collider/play.js";
import { honestScore } from "./collider/score.js";
import { settings } from "./collider/settings.js";
import { settledThrows } from "./collider/throws.js";

/** @type {Map<string, (state: Api.ManagerState) => Child>} */
const TABS = new Map(
  Object.entries({ play, games, score: honestScore, bank, throws: settledThrows, settings }),
);

/** @param {string} [tab] @param {string} [gameId] */
export function view(tab = "play", gameId = undefined) {
  const state = manager();
  const seat = state.data?.planner.seat;
  return [
    pageHead(
      "Collider",
      seat
        ? `${inWords(seat)}.${isTestMoney() ? " Every dollar here is test money." : ""}`
        : "A planner simulates throws, and plays the best.",
    ),
    tabs(
      "Collider",
      [...TABS.keys()].map((name) => [
        name === "score" ? "Honest score" : inWords(name),
        hrefTo("collider", name),
        name === tab,
      ]),
    ),
    when(state, (found) => {
      const { practice, running, problem } = found.planner;
      if (practice === null) return h("div.card", null, neverRun(problem));
      const body = gameId ? gamePage(gameId, found) : TABS.get(tab)?.(found);
      return [
        !running &&
          notice("warn", "The planner is not running. This is what it last stored. ", howToRun()),
        problem && notice("bad", h("strong", null, "It cannot play. "), problem),
        h("div.stack", { key: `${tab} ${gameId}` }, body ?? empty("There is no such page")),
      ];
    }),
  ];
}

const howToRun = () =>
  setup().data?.desks.collider
    ? [
        "It starts by itself; if it does not, ",
        h("a", { href: hrefTo("system") }, "System"),
        " says why.",
      ]
    : ["To run it, stop Oddsmesh and start it again with just ", code("mesh start"), "."];

/** @param {string | null} problem */
const neverRun = (problem) =>
  empty("The planner has not run in this home", problem, h("p", null, howToRun()));
