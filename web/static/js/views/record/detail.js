// The figures behind a forecaster's summary, folded away.

import { h } from "../../core/dom.js";
import { disclosure, facts, lines } from "../../ui/parts.js";
import { league, steps } from "./league.js";
import { bets } from "./paper-bets.js";
import { calibrationChart, GAIN, gainOverTime, partsTable, scoreTable } from "./scores.js";
import { stamps } from "./stamps.js";
import { progress } from "./trust.js";

const LATER =
  "Each call's cost is set against the price a day later, or at its game's start. Each end of a range holds at 95% however often you look. It is an early sign, and never grants a stake.";
const MOST_UNREAD = 20;

/** @param {Api.ForecasterRecord} record @param {Api.Overview} overview */
export function detail(record, { duels, unread_markets }) {
  const { summary, scores, later_prices } = record;
  const unread = Object.entries(unread_markets);
  /** @type {[title: string, body: Child][]} */
  const parts = [
    ["Its way to proven", scores.trust && progress(summary.name, scores.trust)],
    ["Its accuracy, over time and by forecast", scores.n > 0 && charts(record)],
    ["Its scores, by category", scores.n > 0 && tables(record)],
    [
      "An early sign: where the price went next",
      later_prices.length > 0 && [
        lines(later_prices.map(({ sentence }) => sentence)),
        h("p.note", null, LATER),
      ],
    ],
    ["Which steps of its duels earn their cost", steps(summary.forecaster)],
    ["Beside the other forecasters", league(summary.forecaster)],
    ["Its paper bets", summary.runs_duels && bets(record)],
    ["Proof of when it forecast", record.stamps.forecasts > 0 && stamps(record.stamps)],
    [
      "The chances that you gave with duels",
      duels.overall.scores.mine && [
        scoreTable("Your scores", duels.overall, ["mine"]),
        h("p.note", null, GAIN),
      ],
    ],
    [
      `Markets whose results could not be read (${unread.length})`,
      unread.length > 0 && facts(unread.slice(0, MOST_UNREAD)),
    ],
  ];
  const folds = parts.map(([title, body]) => body && disclosure(title, body));
  return folds.some(Boolean) && h("section.card.folds", { "aria-label": "The detail" }, folds);
}

/** @param {Api.ForecasterRecord} record */
const charts = ({ timeline, calibration }) => [
  h("div.grid", null, gainOverTime(timeline), calibrationChart(calibration)),
  h(
    "p.note",
    null,
    "Above zero, it is ahead of the price. On the diagonal, things happen as often as was said.",
  ),
];

/** @param {Api.ForecasterRecord} record */
const tables = ({ scores, by_category, by_prompt }) => [
  scoreTable("Scores", scores, Object.keys(scores.scores)),
  partsTable("Category", by_category),
  partsTable("Prompt", by_prompt),
  h("p.note", null, GAIN),
];
