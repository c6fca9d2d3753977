// What a proposal changes, under the labels and in the units of the page that it would change.

import { h } from "../core/dom.js";
import { inWords, short } from "../core/format.js";
import { manager } from "../core/state.js";
import { fromUnits } from "../core/units.js";
import { candidateTerms } from "../views/collider/candidate-set.js";
import { assetsOf } from "../views/collider/labels.js";
import { overlayTerms } from "../views/collider/overlay.js";
import { labelOf, settingValue } from "../views/collider/setting-names.js";

/** @typedef {[label: string, value: string][]} Terms */

/** @param {Pick<Api.Proposal, "before" | "after">} change */
export function difference({ before, after }) {
  const state = manager().data;
  if (!state) return null;
  const [was, is] = [new Map(termsOf(before, state)), new Map(termsOf(after, state))];
  const changed = [...new Set([...is.keys(), ...was.keys()])].filter(
    (label) => was.get(label) !== is.get(label),
  );
  const line = (/** @type {string} */ label) =>
    h(
      "li",
      null,
      h("span", null, label),
      h(
        "span",
        null,
        was.has(label) ? [h("del", null, was.get(label)), " → "] : "set to ",
        h("ins", null, is.get(label) ?? "unset"),
      ),
    );
  return h(
    "ul.difference",
    { "aria-label": "What it changes" },
    changed.length ? changed.map(line) : h("li", null, "Only names, notes or finer details."),
  );
}

/** @param {Record<string, any>} side @param {Api.ManagerState} state @returns {Terms} */
function termsOf(side, state) {
  const assets = assetsOf(state.planner);
  const usual = side.asset ?? state.settings?.asset;
  const symbol = (/** @type {string} */ id) =>
    assets[id] ? `${assets[id].symbol} (${short(id)})` : id;
  /** @param {string} units @param {string} id */
  const tokens = (units, id) =>
    assets[id]
      ? `${fromUnits(units, assets[id].decimals)} ${assets[id].symbol}`
      : `${units} base units`;

  /** @param {string} path @param {any} value @returns {Terms} */
  function terms(path, value) {
    if (value === null) return [];
    if (path === "overlay") return overlayTerms(value, assets);
    if (path === "managerCandidateSet") return candidateTerms(value, state);
    if (path === "targetGameId") return [["Target game", short(value, 16)]];
    if (path === "amount") return [[labelOf(path), tokens(value, usual)]];
    if (path === "asset") return [[labelOf(path), symbol(value)]];
    if (path === "reserveBalanceBase") {
      return Object.entries(typeof value === "object" ? value : { [usual]: value })
        .filter(([, units]) => units !== "0")
        .map(([id, units]) => [`${symbol(id)} reserve`, tokens(String(units), id)]);
    }
    if (Array.isArray(value))
      return value.length ? [[named(path), value.map(symbol).join(", ")]] : [];
    if (typeof value !== "object") return [[named(path), settingValue(path, value)]];
    return Object.entries(value).flatMap(([key, inner]) => terms(`${path}.${key}`, inner));
  }
  return Object.entries(side).flatMap(([key, value]) => terms(key, value));
}

/** A duel's and the autopilot's terms are not settings, and have no label. @param {string} path */
const named = (path) =>
  labelOf(path) === path ? inWords(path.replaceAll(".", ": ")) : labelOf(path);
