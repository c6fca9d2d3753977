// A forecaster's latest forecasts, each beside the price and its result.

import { h } from "../../core/dom.js";
import { capitalised, inWords, moment, percent } from "../../core/format.js";
import { duelLink } from "../../ui/duel-badges.js";
import { card, disclosure } from "../../ui/parts.js";

const MOST_SHOWN = 3;

/** @param {Api.ForecasterRecord} record */
export function latestForecasts({ summary, latest, scores }) {
  const shown = scores.n ? MOST_SHOWN : latest.length;
  const list = (/** @type {Api.ForecastRow[]} */ rows) =>
    h(
      "ul.feed.forecasts",
      null,
      rows.map((row) => item(row, summary.runs_duels)),
    );
  return card(
    { title: "Its latest forecasts" },
    list(latest.slice(0, shown)),
    latest.length > shown && disclosure("Earlier ones", list(latest.slice(shown))),
  );
}

/** @param {Api.ForecastRow} row @param {boolean} isFromADuel */
function item(row, isFromADuel) {
  const { question, price, note } = row;
  return h(
    "li",
    { key: `${row.seq} ${row.outcome}` },
    h(
      "div",
      null,
      h("p.quoted", null, isFromADuel ? duelLink(row.id, question) : question),
      h("p.note", null, moment(row.made_at), note && [" · ", h("q", null, note)]),
    ),
    h(
      "p",
      null,
      h("strong.quoted", null, `${capitalised(row.outcome)} ${percent(row.final)}`),
      h("span.muted", null, price === null ? ", no price" : `, priced at ${percent(price)}`),
    ),
    h("p.muted", null, result(row)),
  );
}

/** @param {Api.ForecastRow} row */
function result({ result, happened, is_repeat }) {
  if (is_repeat) return "A repeat, so not scored";
  if (happened === null) return inWords(result ?? "no result yet");
  return happened ? "It happened" : "It did not happen";
}
