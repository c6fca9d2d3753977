import { hrefTo } from "../core/address.js";
import { h } from "../core/dom.js";
import { pageHead, tabs } from "../ui/parts.js";
import { autopilot } from "./duels/autopilot.js";
import { myMarkets } from "./holdings/list.js";

/** @param {string} [place] */
export function view(place = "") {
  return [
    pageHead("Today"),
    tabs("Today", [
      ["My markets", hrefTo("today", "markets"), place !== "autopilot"],
      ["Autopilot", hrefTo("today", "autopilot"), place === "autopilot"],
    ]),
    h("div.stack", { key: place }, place === "autopilot" ? autopilot() : myMarkets()),
  ];
}
