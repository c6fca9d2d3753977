import { hrefTo } from "../core/address.js";
import { h } from "../core/dom.js";
import { empty, pageHead, tabs } from "../ui/parts.js";
import { mesh } from "./system/mesh.js";
import { settings } from "./system/settings.js";
import { spending } from "./system/spending.js";

/** @type {Map<string, { title: string, body: () => Child }>} */
const TABS = new Map([
  ["", { title: "Mesh", body: mesh }],
  ["spend", { title: "Spend", body: spending }],
  ["settings", { title: "Settings", body: settings }],
]);

/** @param {string} [place] */
export const view = (place = "") => [
  pageHead("System", "What is running, what it costs, and how it is set."),
  tabs(
    "System",
    [...TABS].map(([name, { title }]) => [title, hrefTo("system", name), name === place]),
  ),
  h("div.stack", { key: place }, TABS.get(place)?.body() ?? empty("There is no such page")),
];
