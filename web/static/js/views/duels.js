import { hrefTo } from "../core/address.js";
import { h } from "../core/dom.js";
import { watch } from "../core/poll.js";
import { setup } from "../core/state.js";
import { notice, pageHead, when } from "../ui/parts.js";
import { duelPage } from "./duels/duel.js";
import { history, scan } from "./duels/history.js";
import { picker } from "./duels/picker.js";
import { watchlist } from "./duels/watchlist.js";

/** No duel's id can hold a tilde. */
const EXAMPLE = "~example";

/** @param {string} [duelId] */
export function view(duelId) {
  if (duelId === EXAMPLE) {
    return when(watch("/api/example-duel", 60_000), (duel) => duelPage(duel, { isExample: true }));
  }
  if (duelId) {
    const path = `/api/duel?duel_id=${encodeURIComponent(duelId)}`;
    return when(watch(path, 1000), (duel) => duelPage(duel, { isExample: false }));
  }
  const how = setup().data;
  return [
    pageHead(
      "Duels",
      "A bull and a bear debate a market. A judge rules, and code sets that against the price.",
      h("a.button", { href: hrefTo("duels", EXAMPLE) }, "View example duel"),
    ),
    how && !how.desks.duel && notice("warn", "The duel desk is off, so no duel can be started."),
    picker(),
    history(),
    h("div.grid", null, scan(), watchlist()),
  ];
}
