import { hrefTo } from "../core/address.js";
import { h } from "../core/dom.js";
import { watch } from "../core/poll.js";
import { setup } from "../core/state.js";
import { notice, pageHead, tabs, when } from "../ui/parts.js";
import { autopilot } from "./duels/autopilot.js";
import { duelPage } from "./duels/duel.js";
import { history } from "./duels/history.js";
import { picker } from "./duels/picker.js";
import { scanTab } from "./duels/scan.js";
import { myMarkets } from "./holdings/list.js";

/** No duel's id can hold a tilde, so every other page of the desk begins with one. */
const EXAMPLE = "~example";

/** The desk's tabs, by the part of the address that follows `duels`.
 * @type {Map<string, { title: string, body: (...rest: string[]) => Child }>} */
const TABS = new Map([
  ["", { title: "Debate", body: () => [picker(), history()] }],
  ["~holdings", { title: "My markets", body: myMarkets }],
  ["~autopilot", { title: "Autopilot", body: autopilot }],
  ["~scan", { title: "Scan", body: scanTab }],
]);

/** @param {string} [place] a tab, or a duel's id @param {string[]} rest */
export function view(place = "", ...rest) {
  if (place === EXAMPLE) {
    return when(watch("/api/example-duel", 60_000), (duel) => duelPage(duel, { isExample: true }));
  }
  const tab = TABS.get(place);
  if (!tab) {
    const path = `/api/duel?duel_id=${encodeURIComponent(place)}`;
    return when(watch(path, 1000), (duel) => duelPage(duel, { isExample: false }));
  }
  const how = setup().data;
  return [
    pageHead(
      "Duels",
      "A bull and a bear debate a market. A judge rules, and code sets that against the price.",
      h("a.button", { href: hrefTo("duels", EXAMPLE) }, "View example duel"),
    ),
    tabs(
      "Duels",
      [...TABS].map(([name, { title }]) => [title, hrefTo("duels", name), name === place]),
    ),
    how && !how.desks.duel && notice("warn", "The duel desk is off, so no duel can be started."),
    h("div.stack", { key: place }, tab.body(...rest)),
  ];
}
