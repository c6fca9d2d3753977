import { hrefTo } from "../core/address.js";
import { h } from "../core/dom.js";
import { EXAMPLE_DUEL, setup } from "../core/state.js";
import { notice, pageHead, tabs } from "../ui/parts.js";
import { history } from "./markets/history.js";
import { picker } from "./markets/picker.js";
import { scanTab } from "./markets/scan.js";

/** @param {string} [place] @param {string[]} rest */
export function view(place = "", ...rest) {
  const [how, isScan] = [setup().data, place === "scan"];
  return [
    pageHead(
      "Markets",
      "A duel is one debate about a market: a bull and a bear argue, and a judge gives a verdict.",
      h("a.button", { href: hrefTo("duels", EXAMPLE_DUEL) }, "View example duel"),
    ),
    tabs("Markets", [
      ["Find a market", hrefTo("markets"), !isScan],
      ["Scan many", hrefTo("markets", "scan"), isScan],
    ]),
    how && !how.desks.duel && notice("warn", "Duels are switched off, so none can be started."),
    h("div.stack", { key: place }, isScan ? scanTab(...rest) : [picker(), history()]),
  ];
}
