// The latest forecasts of the trader and their bots, which no duel lists.

import { h } from "../../core/dom.js";
import { inWords, moment, percent } from "../../core/format.js";
import { card } from "../../ui/parts.js";
import { table } from "../../ui/table.js";

/** @param {Api.ForecastRow[]} rows */
export const latestFromOutside = (rows) =>
  rows.length > 0 &&
  card(
    { title: "Your latest forecasts", note: "Yours and your bots', newest first." },
    table("Latest forecasts from outside", rows, (row) => `${row.seq} ${row.outcome}`, [
      ["Market", market, "prose"],
      ["Outcome", (row) => row.outcome],
      ["Forecast", (row) => percent(row.final), "number"],
      ["Price", (row) => percent(row.price), "number"],
      ["Result", result],
    ]),
  );

/** @param {Api.ForecastRow} row */
const market = ({ question, forecaster, made_at, note }) => [
  question,
  h("p.note", null, [forecaster, moment(made_at), note].filter(Boolean).join(" · ")),
];

/** @param {Api.ForecastRow} row */
function result({ result, happened }) {
  if (happened === null) return inWords(result ?? "open");
  return happened ? "It happened" : "It did not happen";
}
