import { remove, withQuery } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { duration, moment, number, percent } from "../../core/format.js";
import { watch } from "../../core/poll.js";
import { command } from "../../ui/buttons.js";
import { card, disclosure, empty, when } from "../../ui/parts.js";
import { answerBadge, duelLink } from "./badges.js";

export function watchlist() {
  /** @type {Resource<Api.Watchlist>} */
  const listed = watch("/api/watches", 5000);
  return card(
    { title: "Watchlist" },
    when(listed, ({ watches, alerts }) => [
      watches.length
        ? h("ul.feed", null, watches.map(watched))
        : empty("Nothing is watched", "A watched market is debated again when its price moves."),
      alerts.length > 0 &&
        disclosure(`Alerts (${alerts.length})`, h("ul.feed", null, alerts.map(alerted))),
    ]),
  );
}

/** @param {Api.Watchlist["watches"][number]} watch */
function watched(watch) {
  const { job_id, market_id, question, outcome, duel_id, every_s, move, price, advice, mine } =
    watch;
  const unwatch = () => remove(withQuery("/api/watches", { market_id, champion_outcome: outcome }));
  const standing =
    price === null
      ? `Watching ${outcome}, not yet checked`
      : `Watching ${outcome} at ${percent(price)}`;
  const yours = mine !== null && ` · your ${percent(mine)} goes into its next duel`;
  const terms = `every ${duration(every_s).replace(/^1 /, "")}, or on a ${number(100 * move)}-point move`;
  return h(
    "li",
    { key: job_id },
    h("p", null, duel_id ? duelLink(duel_id, question) : question),
    advice && h("p", null, answerBadge(advice), ` ${advice.reason}`),
    h(
      "div.row",
      null,
      h("span.note.grow", null, standing, ` · ${terms}`, yours),
      command("Stop watching", unwatch, { key: job_id, class: "quiet small" }),
    ),
    watch.trouble && h("p.problem", null, watch.trouble),
  );
}

/** @param {Api.Watchlist["alerts"][number]} alert */
const alerted = ({ id, message, at, trouble }) =>
  h(
    "li",
    { key: id },
    h("p", null, message),
    h("p.note", null, moment(at), trouble && ` · ${trouble}`),
  );
