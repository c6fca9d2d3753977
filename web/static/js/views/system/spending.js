import { h } from "../../core/dom.js";
import { assumedParts, cost, number, usd, utcDay } from "../../core/format.js";
import { setup, spend } from "../../core/state.js";
import { axisOver, barChart } from "../../ui/chart.js";
import { card, empty, stats, when } from "../../ui/parts.js";
import { table } from "../../ui/table.js";

const DAYS = 30;

export function spending() {
  return card(
    { title: "Model spend", note: `The last ${DAYS} days, in UTC.` },
    when(spend(DAYS), ({ days, models }) =>
      Object.keys(models).length
        ? [
            totals(Object.values(days)),
            h("div.grid", null, byDay(Object.entries(days)), byModel(Object.entries(models))),
          ]
        : empty("Nothing has been spent", "No model has been called in this time."),
    ),
  );
}

/** @param {Api.Spend[]} days */
const totals = (days) =>
  stats(
    [
      "Today",
      cost(days.at(-1)?.priced_usd),
      `of a budget of ${usd(setup().data?.daily_budget_usd)}`,
    ],
    [`In ${DAYS} days`, cost(days.reduce((sum, { priced_usd }) => sum + priced_usd, 0))],
  );

/** @param {[string, Api.Spend][]} days */
const byDay = (days) =>
  barChart({
    label: "Dollars spent on models each day",
    y: axisOver([0, ...days.map(([, { priced_usd }]) => priced_usd)], usd),
    bars: days.map(([date, spend]) => [
      utcDay(date),
      spend.priced_usd,
      [`${utcDay(date)}: ${cost(spend.priced_usd)}`, assumedParts(spend)]
        .filter(Boolean)
        .join("; "),
    ]),
  });

/** @param {Api.Spend} spend */
function costOf({ priced_usd, assumed_usd, unpriced_tokens }) {
  if (assumed_usd) return `${cost(priced_usd)}, assumed`;
  return unpriced_tokens && !priced_usd ? "Unpriced" : cost(priced_usd);
}

/** @param {[string, Api.Spend][]} models */
const byModel = (models) =>
  table("Spend by model", models, ([name]) => name, [
    ["Model", ([name]) => name, "prose"],
    ["Cost", ([, spend]) => costOf(spend), "number"],
    ["Calls", ([, { calls }]) => number(calls), "number"],
    ["Tokens", ([, { tokens }]) => number(tokens), "number"],
    ["Of which unreported", ([, { unreported_usd }]) => cost(unreported_usd), "number"],
  ]);
