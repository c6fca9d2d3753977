import { remove, withQuery } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { duration, moment, number, percent } from "../../core/format.js";
import { watch } from "../../core/poll.js";
import { command } from "../../ui/buttons.js";
import { card, disclosure, empty, when } from "../../ui/parts.js";
import { duelLink, positionBadge } from "./marks.js";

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
function watched({ market_id, question, duel_id, every_s, move, price, advice, trouble }) {
  const unwatch = () => remove(withQuery("/api/watches", { market_id }));
  const terms = `every ${duration(every_s).replace(/^1 /, "")}, or on a ${number(100 * move)}-point move`;
  return h(
    "li",
    { key: market_id },
    h("p", null, duel_id ? duelLink(duel_id, question) : question),
    h(
      "div.row",
      null,
      advice && positionBadge(advice.recommended_position, advice.proven),
      h("span.note.grow", null, price === null ? "Not yet checked" : percent(price), ` · ${terms}`),
      command("Stop watching", unwatch, { key: market_id, class: "quiet small" }),
    ),
    trouble && h("p.problem", null, trouble),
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
