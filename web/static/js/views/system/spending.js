import { h } from "../../core/dom.js";
import { assumedParts, cost, number, usd, utcDay } from "../../core/format.js";
import { setup, spend } from "../../core/state.js";
import { axisOver, barChart } from "../../ui/chart.js";
import { card, empty, when } from "../../ui/parts.js";
import { table } from "../../ui/table.js";

const DAYS = 30;

export function spending() {
  const budget = usd(setup().data?.daily_budget_usd);
  return card(
    { title: "Model spend", note: `The last ${DAYS} days, in UTC. The budget is ${budget} a day.` },
    when(spend(DAYS), ({ days, models }) =>
      Object.keys(models).length
        ? h("div.grid", null, byDay(Object.entries(days)), byModel(Object.entries(models)))
        : empty("Nothing has been spent", "No model has been called in this time."),
    ),
  );
}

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
    ["Calls", ([, { calls }]) => number(calls), "number"],
    ["Tokens", ([, { tokens }]) => number(tokens), "number"],
    ["Cost", ([, spend]) => costOf(spend), "number"],
    ["Of which unreported", ([, { unreported_usd }]) => cost(unreported_usd), "number"],
  ]);
