// A watch, as the list of my markets shows it.

import { remove, withQuery } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { duration, number, percent } from "../../core/format.js";
import { command } from "../../ui/buttons.js";
import { forecastBox } from "../../ui/forecast-box.js";
import { answerBadge, duelLink } from "../duels/badges.js";

/** @param {Api.WatchLine} watch */
export function watched(watch) {
  const { job_id, question, outcome, duel_id, every_s, move, price, advice, mine, trouble } = watch;
  const standing =
    price === null
      ? `Watching ${outcome}, not yet checked`
      : `Watching ${outcome} at ${percent(price)}`;
  const yours = mine !== null && ` · your ${percent(mine)} goes into its next duel`;
  const terms = `debated every ${duration(every_s).replace(/^1 /, "")}, or on a ${number(100 * move)}-point move`;
  return h(
    "li",
    { key: job_id },
    h("p", null, duel_id ? duelLink(duel_id, question) : question),
    advice && h("p", null, answerBadge(advice), ` ${advice.reason}`),
    h(
      "div.row",
      null,
      h("span.note.grow", null, standing, ` · ${terms}`, yours),
      stopWatching(watch),
    ),
    trouble && h("p.problem", null, trouble),
    forecastBox(watch.market_id, job_id),
  );
}

/** @param {Api.WatchLine} watch */
export function stopWatching({ job_id, market_id, outcome }) {
  const unwatch = () => remove(withQuery("/api/watches", { market_id, champion_outcome: outcome }));
  return command("Stop watching", unwatch, { key: job_id, class: "quiet small" });
}
