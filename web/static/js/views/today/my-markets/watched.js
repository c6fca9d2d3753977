// A watch, as the list of my markets shows it.

import { remove, withQuery } from "../../../core/api.js";
import { h } from "../../../core/dom.js";
import { number, percent, period } from "../../../core/format.js";
import { command } from "../../../ui/buttons.js";
import { answerBadge, duelLink } from "../../../ui/duel-badges.js";
import { forecastBox } from "../../../ui/forecast-box.js";
import { badge, disclosure } from "../../../ui/parts.js";

/** @param {Api.WatchLine} watch */
export function watched(watch) {
  const { job_id, question, outcome, duel_id, every_s, move, price, advice, mine, trouble } = watch;
  const yours = mine !== null && ` · your ${percent(mine)} goes into its next duel`;
  const terms = `With a model, it is debated every ${period(every_s)}, or on a ${number(100 * move)}-cent move`;
  return h(
    "li",
    { key: job_id },
    h(
      "div.line",
      null,
      h(
        "div",
        null,
        h("p.quoted", null, duel_id ? duelLink(duel_id, question) : question),
        h("div.row", null, badge("Watched"), advice && answerBadge(advice)),
      ),
      h(
        "div.end",
        null,
        price === null
          ? h("span.note", null, "no price yet")
          : h("span.figure", null, percent(price)),
        h("span.note.quoted", null, outcome),
      ),
    ),
    advice && h("p", null, advice.reason),
    trouble && h("p.problem", null, trouble),
    disclosure(
      "Details",
      h("p.note", null, terms, yours),
      forecastBox(watch.market_id, job_id),
      h("div.row", null, stopWatching(watch)),
    ),
  );
}

/** @param {Api.WatchLine} watch */
export function stopWatching({ job_id, market_id, outcome }) {
  const unwatch = () => remove(withQuery("/api/watches", { market_id, champion_outcome: outcome }));
  return command("Stop watching", unwatch, { key: job_id, class: "small" });
}

/** Returns the holdings, and then the watches on markets in which nothing is held.
 * @param {Api.HoldingLine[]} holdings @param {Api.WatchLine[]} watches */
export function heldAndWatched(holdings, watches) {
  const heldIn = new Set(holdings.map(({ market_id }) => market_id));
  return [...holdings, ...watches.filter(({ market_id }) => !heldIn.has(market_id))];
}
